"""A plain destination takes every message, and counts it."""

from typing import ClassVar

from workbench.engine.draft import Draft
from workbench.flow.trip import Behaviour, Trip, require_running
from workbench.model.devices import Destination, Device
from workbench.model.devices.outside import Outlet
from workbench.model.journey import Happening


class DestinationBehaviour(Behaviour[Device]):
    definition: ClassVar[type[Device]] = Destination

    def receive(self, device: Device, draft: Draft, trip: Trip) -> None:
        require_running(device)
        trip.note(draft, Happening.DELIVERED, device)
        trip.count(device)
        trip.arrivals += 1


class RehearsedDeliveries(DestinationBehaviour):
    """In a scratch workspace nothing is sent outside."""

    definition = Outlet
