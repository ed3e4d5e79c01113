"""Users' handlers for Set and Verify, and how they combine with the built-in rules."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from workbench.model.errors import WorkbenchError
from workbench.model.message import Message
from workbench.model.wording import storable

Action = Literal["set", "verify"]


@dataclass
class WatermarkEvent:
    """What a handler is given. Setting `is_handled` bypasses the queue's built-in logic."""

    queue: str
    message: Message
    sending_facility: str
    is_handled: bool = False


Handler = Callable[[WatermarkEvent], object]


class HeldBackError(WorkbenchError):
    """A hook cannot run now. Its queue must wait, since skipping it could let a message through."""


class HookFailedError(WorkbenchError):
    """Users' code failed on a message. The text is ready for the error queue."""


class Hooks:
    def __init__(self) -> None:
        self._registered: dict[tuple[str, Action], tuple[Handler, ...]] = {}
        # The flow supplies its custom code's handlers.
        self.of_devices: Callable[[str, Action], Sequence[Handler]] = lambda queue, action: ()

    def add(self, queue: str, action: Action, handler: Handler) -> None:
        self._registered[queue, action] = (*self._registered.get((queue, action), ()), handler)

    def follow(self, renames: Mapping[str, str], queues: Container[str]) -> None:
        """Handlers stay with a renamed queue, and go with a deleted one."""
        self._registered = {
            (name, action): handlers
            for (queue, action), handlers in self._registered.items()
            if (name := renames.get(queue, queue)) in queues
        }

    def handlers(self, queue: str, action: Action) -> Sequence[Handler]:
        return (*self._registered.get((queue, action), ()), *self.of_devices(queue, action))


def run_handlers(handlers: Sequence[Handler], message: Message) -> WatermarkEvent:
    """Each in turn, until one handles the event. Any failure comes out as a HookFailedError."""
    event = WatermarkEvent(message.queue, message, message.sending_facility)
    try:
        for handler in handlers:
            handler(event)
            if event.is_handled:
                break
    except (HookFailedError, HeldBackError):
        raise
    except Exception as error:
        raise HookFailedError(
            storable(f"The watermark hook failed: {type(error).__name__}: {error}")
        ) from error
    if not isinstance(event.sending_facility, str):
        raise HookFailedError("The watermark hook failed: the sending facility must be text.")
    event.sending_facility = storable(event.sending_facility)
    return event
