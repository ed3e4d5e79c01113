"""The faults that can be injected after the step that is showing."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from workbench.scenarios.exchange.settings import Fault, Party
from workbench.ui.tester.playback import Playback
from workbench.ui.widgets.basics import action, named

_TIMES = {"10 seconds": 10, "A minute": 60, "An hour": 3600}


class FaultMenu(QMenu):
    def __init__(self, parent: QWidget, playback: Playback) -> None:
        super().__init__("Inject a &fault", parent)
        named(self, "fault_menu", "Inject a fault")
        self._playback = playback
        playback.changed.connect(self._fill)

    def _fill(self) -> None:
        run = self._playback.run
        if run is None:
            return
        self.clear()
        now = run.snapshot(self._playback.position)
        for party in Party:
            self._offer(
                f"backout_{party}", f"Back out the {party}", Fault(kind="backout", party=party)
            ).setEnabled(party in now.in_unit_of_work)
        self.addSeparator()
        for party in Party:
            self._offer(f"crash_{party}", f"Crash the {party}", Fault(kind="crash", party=party))
        self._offer("restart", "Crash and restart the queue manager", Fault(kind="restart"))
        self.addSeparator()
        for words, seconds in _TIMES.items():
            self._offer(
                f"time_{seconds}", f"Let {words.lower()} pass", Fault(kind="time", seconds=seconds)
            )
        self.addSeparator()
        for name, queue in now.queues.items():
            if queue.max_depth is not None and queue.depth >= queue.max_depth:
                self._offer(
                    f"make_room_{name}", f"Make room on {name}", Fault(kind="make room", queue=name)
                )
            else:
                self._offer(f"fill_{name}", f"Fill {name}", Fault(kind="fill", queue=name))
        self._offer("stray_reply", "Send a stray reply", Fault(kind="stray reply"))

    def _offer(self, name: str, text: str, fault: Fault) -> QAction:
        return action(self, f"fault_{name}", text, partial(self._playback.inject, fault))
