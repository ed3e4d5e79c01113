"""Lets the window have Python to itself while it paints.

Painting goes in and out of Python hundreds of times a frame, and each time it would have to wait
for a busy thread to let go of the interpreter's lock.
"""

import threading
import time

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

_LONGEST_WAIT = 0.05
_SHORTEST_TURN = 0.001  # So that work goes on, however much is painted.


class RightOfWay:
    """The main thread takes it with a `with` block."""

    def __init__(self) -> None:
        self._is_free = threading.Event()
        self._is_free.set()
        self._depth = 0
        self._turn_ends = 0.0

    def __enter__(self) -> None:
        self._depth += 1
        self._is_free.clear()

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if not self._depth:
            self._is_free.set()

    def give(self) -> None:
        """For a worker thread to call between two small pieces of work."""
        if not self._is_free.is_set() and time.monotonic() > self._turn_ends:
            self._is_free.wait(_LONGEST_WAIT)
            self._turn_ends = time.monotonic() + _SHORTEST_TURN

    def take_for_frames_of(self, window: QWidget) -> None:
        window.installEventFilter(_FrameWatcher(window, self))


class _FrameWatcher(QObject):
    def __init__(self, window: QWidget, right_of_way: RightOfWay) -> None:
        super().__init__(window)
        self._right_of_way = right_of_way

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.UpdateRequest:
            return False
        with self._right_of_way:
            return watched.event(event)
