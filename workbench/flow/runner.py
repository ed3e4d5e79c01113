"""Keeps the pump going until told to stop, and sleeps while there is nothing to do."""

import logging
import threading
import time

from workbench.engine.core import Engine
from workbench.flow.pump import Pump
from workbench.model.errors import WorkbenchError

logger = logging.getLogger(__name__)

_IDLE_SECONDS = 0.05
_AFTER_FAILURE_SECONDS = 1.0
# Python's locks are not fair, so a pump that never paused would starve other threads.
_YIELD_SECONDS = 0.001


class Runner:
    def __init__(self, engine: Engine, pump: Pump) -> None:
        self._engine = engine
        self._pump = pump
        self._stopping = threading.Event()
        self._woken = threading.Event()
        self._thread: threading.Thread | None = None
        self.failure: str | None = None

    @property
    def is_running(self) -> bool:
        return self._thread is not None and not self._stopping.is_set()

    def start(self) -> None:
        if not self.is_running:
            self.stop()
            self._stopping.clear()
            self._thread = threading.Thread(target=self._run, name="pump", daemon=True)
            self._thread.start()

    def stop(self, *, wait: bool = True) -> None:
        """The batch in hand is committed first."""
        self._stopping.set()
        self._woken.set()
        if wait and self._thread:
            self._thread.join()
            self._thread = None

    def _run(self) -> None:
        unsubscribe = self._engine.subscribe(lambda _event: self._woken.set())
        try:
            while not self._stopping.is_set():
                self._turn()
        finally:
            unsubscribe()

    def _turn(self) -> None:
        self._woken.clear()
        try:
            moved = self._pump.round(patient=True, stopping=self._stopping.is_set)
        except Exception as error:
            if not isinstance(error, WorkbenchError):
                logger.exception("The pump failed")
            self.failure = str(error)
            self._stopping.wait(_AFTER_FAILURE_SECONDS)
            return
        self.failure = None
        time.sleep(_YIELD_SECONDS)
        if not moved:
            self._woken.wait(_IDLE_SECONDS)
