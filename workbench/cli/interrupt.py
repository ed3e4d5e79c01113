"""Lets a long command finish what it has in hand when it is interrupted."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_INTERRUPTS = [signal.SIGINT, signal.SIGTERM]
if sys.platform == "win32":  # No handler sees SIGTERM there. A program sends Ctrl+Break instead.
    _INTERRUPTS.append(signal.SIGBREAK)


@contextmanager
def interruptible() -> Iterator[Callable[[], bool]]:
    """Gives a function that says whether an interrupt has come. A second one acts as usual."""
    received: list[int] = []

    def restore() -> None:
        for number, handler in earlier.items():
            signal.signal(number, handler)

    def note(number: int, _frame: object) -> None:
        received.append(number)
        restore()

    earlier = {number: signal.signal(number, note) for number in _INTERRUPTS}
    try:
        yield lambda: bool(received)
    finally:
        restore()
