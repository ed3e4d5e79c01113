"""A plain destination takes every message, and counts it."""

from workbench.engine.draft import Draft
from workbench.flow.trip import Behaviour, Trip, require_running
from workbench.model.devices import Destination
from workbench.model.journey import Happening


class DestinationBehaviour(Behaviour[Destination]):
    definition = Destination

    def receive(self, device: Destination, draft: Draft, trip: Trip) -> None:
        require_running(device)
        trip.note(draft, Happening.DELIVERED, device)
        trip.count(device)
        trip.arrivals += 1
