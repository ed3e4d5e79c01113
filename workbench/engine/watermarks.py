"""Applies a queue's watermark action to a message, hooks included."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.engine.guard import Guard
from workbench.engine.hooks import (
    Handler,
    HeldBackError,
    HookFailedError,
    Hooks,
    WatermarkEvent,
    run_handlers,
)
from workbench.model.devices import Queue
from workbench.model.message import Message, State
from workbench.model.reasons import MQError, Reason
from workbench.model.watermark import Verdict


class Watermarks:
    """A method that meets a hook lets go of the lock to run it, so callers must check again."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self.hooks = Hooks()

    def set(self, queue: Queue, message: Message) -> Message:
        """The message marked; or unmarked and in error, if a hook fails."""
        if not queue.sets:
            return message
        facility, is_handled = message.sending_facility, False
        if handlers := self.hooks.handlers(queue.name, "set"):
            try:
                event = self._run(handlers, message, Reason.PUT_INHIBITED)
            except HookFailedError as fault:
                return replace(
                    message,
                    state=State.ERROR,
                    error=str(fault),
                    set_failed=True,
                    position=message.key,
                    expires_at=None,
                )
            facility, is_handled = event.sending_facility, event.is_handled
        return replace(
            message, sending_facility=facility if is_handled else queue.sets.mark(facility)
        )

    def verifying_handlers(self, queue: Queue) -> Sequence[Handler]:
        return self.hooks.handlers(queue.name, "verify") if queue.verifies else ()

    def ask(self, handlers: Sequence[Handler], message: Message) -> Verdict | None:
        """The hooks' verdict, or None if they leave it to the match list."""
        try:
            event = self._run(handlers, message, Reason.GET_INHIBITED)
        except HookFailedError as fault:
            return Verdict(passes=False, text=str(fault))
        return Verdict(passes=True, text="accepted by a hook") if event.is_handled else None

    def _run(
        self, handlers: Sequence[Handler], message: Message, if_held: Reason
    ) -> WatermarkEvent:
        try:
            with self._guard.released():
                return run_handlers(handlers, message)
        except HeldBackError as held:
            raise MQError(if_held, str(held)) from None
