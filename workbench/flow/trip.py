"""One message's passage along the links, from the queue it leaves to wherever it next rests."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic

from workbench.engine.core import Engine
from workbench.engine.draft import Draft
from workbench.engine.unit import UnitOfWork
from workbench.flow.faults import ObstacleError
from workbench.model.definitions import Definitions, DeviceKind, Link
from workbench.model.devices import Device
from workbench.model.journey import Happening
from workbench.model.message import State


class Behaviour(Generic[DeviceKind]):
    """What one kind of device does. It may start moves, take messages in, or both."""

    definition: ClassVar[type[Device]]

    def has_work(self, device: DeviceKind, engine: Engine) -> bool:
        """Whether `move` is worth calling."""
        return False

    def move(self, device: DeviceKind, trip: "Trip") -> bool:
        """Handles one message in the trip's unit of work. False means that there was none."""
        return False

    def receive(self, device: DeviceKind, draft: Draft, trip: "Trip") -> None:
        """Takes a message that arrives over a link."""
        raise NotImplementedError(f"{device.noun}s have no input")


@dataclass
class Trip:
    engine: Engine
    definitions: Definitions
    behaviours: Mapping[type[Device], Behaviour[Any]]
    unit: UnitOfWork
    links_taken: list[Link] = field(default_factory=list)

    def send(self, link: Link, draft: Draft) -> None:
        if link.cut:
            raise ObstacleError(f"The link to {link.target} is cut.")
        target = self.definitions.by_name[link.target]
        self.links_taken.append(link)
        self.behaviours[type(target)].receive(target, draft, self)

    def note(self, draft: Draft, kind: Happening, device: Device, detail: str = "") -> None:
        assert draft.message_id, "a message has its id before it takes a link"
        self.engine.note(self.unit, draft.message_id, kind, device.name, detail)

    def count(self, device: Device, state: State = State.PROCESSED) -> None:
        """Adds to the lifetime total of a device that stores nothing, if the trip commits."""
        self.unit.handled.append((device.name, state))


def require_running(device: Device) -> None:
    """A paused queue still fills. A paused device that stores nothing holds up its feed."""
    if device.paused:
        raise ObstacleError(f"{device.name} is paused.")
