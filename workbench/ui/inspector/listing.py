"""Keeps the table filled with what a filter matches, searching on another thread."""

import time
from array import array
from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.model.filters import MessageFilter
from workbench.ui.session import Session
from workbench.ui.tasks import Task, Work

# However busy the queue, refreshing takes no more than this share of the time.
_REFRESH_SHARE = 0.2


class Listing(QObject):
    """A new filter's hits are `found` as they come. Later changes come whole, as `refreshed`."""

    found = Signal(object)
    refreshed = Signal(object)
    state_changed = Signal()

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._task: Task | None = None
        self._is_stale = False
        self._started_at = self._rest_until = 0.0
        self.wanted: MessageFilter | None = None
        self.is_searching = False
        self.was_cancelled = False
        session.messages_changed.connect(self._note_change)
        session.ticked.connect(self._refresh_if_due)

    @property
    def is_settled(self) -> bool:
        return self._task is None and (not self._is_stale or self._session.workspace.runner.is_busy)

    def show(self, wanted: MessageFilter | None) -> None:
        self._stop()
        self.wanted, self.was_cancelled, self._rest_until = wanted, False, 0.0
        if wanted:
            reader = self._session.workspace.reader
            self.is_searching = True
            self._run(lambda _: reader.search(wanted), self.found.emit)
        self.state_changed.emit()

    def cancel(self) -> None:
        """Keeps the hits so far."""
        self._stop()
        self.was_cancelled = True
        self.state_changed.emit()

    def _stop(self) -> None:
        if self._task:
            self._task.abandon()
        self._task, self._is_stale, self.is_searching = None, False, False

    def mark_stale(self) -> None:
        self._is_stale = self.wanted is not None and not self.was_cancelled

    def _note_change(self, devices: frozenset[str]) -> None:
        if self.wanted and (self.wanted.queue is None or self.wanted.queue in devices):
            self.mark_stale()

    def _refresh_if_due(self) -> None:
        wanted, reader = self.wanted, self._session.workspace.reader
        if not (
            wanted
            and self._is_stale
            and self._task is None
            and time.monotonic() >= self._rest_until
        ):
            return

        def search(is_cancelled: Callable[[], bool]) -> Iterator["array[int]"]:
            keys = array("q")
            for batch in reader.search(wanted):
                if is_cancelled():
                    return
                keys.extend(batch)
            yield keys

        self._is_stale = False
        self._run(search, self.refreshed.emit)

    def _run(self, work: Work, on_result: Callable[[Any], object]) -> None:
        self._started_at = time.monotonic()
        self._task = self._session.start(work, on_result)
        self._task.finished.connect(self._finish)

    def _finish(self) -> None:
        now = time.monotonic()
        self._rest_until = now + (now - self._started_at) * (1 / _REFRESH_SHARE - 1)
        self._task, self.is_searching = None, False
        self.state_changed.emit()
