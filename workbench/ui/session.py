"""What the panels share: the open workspace, the selection, and news of both.

Panels know the session and not each other.
"""

from collections import deque
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ParamSpec

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from workbench.engine.core import Edit
from workbench.engine.events import DefinitionsChanged, Event, MessagesChanged
from workbench.flow.route_check.findings import RouteCheck
from workbench.model import layout
from workbench.model.definitions import Definitions
from workbench.model.errors import WorkbenchError
from workbench.model.message import Message
from workbench.model.wording import listed
from workbench.scenarios.steps.base import Step
from workbench.scenarios.steps.traffic import Pump
from workbench.ui.commands import Change, History
from workbench.ui.notices import Notice, Question, loss_warning, why_nothing_moves
from workbench.ui.preferences import Preferences
from workbench.ui.right_of_way import RightOfWay
from workbench.ui.selection import Selection
from workbench.ui.tasks import Task, Work
from workbench.ui.theme import Theme
from workbench.workspace import Workspace

Arguments = ParamSpec("Arguments")

_REPAINT_MS = 80


class Session(QObject):
    # News
    opened = Signal()
    renamed = Signal(object)  # New names by old, just before `redefined`.
    redefined = Signal()
    messages_changed = Signal(object)  # The names of the devices concerned.
    ticked = Signal()
    selection_changed = Signal()
    running_changed = Signal()
    approved = Signal()
    did = Signal(object)  # While recording, the step that the user has just taken.
    traced = Signal(object)  # The journey of the message that the inspector shows.
    # Requests, for whichever part of the window can meet them
    noticed = Signal(object)
    asked = Signal(object)
    job_started = Signal(object, object)  # A task, and a function that describes its progress.
    inspection_wanted = Signal(object)  # The state to show.
    reveal_wanted = Signal(str)
    settings_wanted = Signal(str)  # The setting to go to, if any.
    paste_wanted = Signal()
    scripts_dropped = Signal(object)
    files_dropped = Signal(object, object)  # A queue or None, and paths.

    def __init__(
        self,
        parent: QWidget,
        home: Path,
        theme: Theme,
        preferences: Preferences,
        workspace: Workspace,
    ) -> None:
        super().__init__(parent)
        self.home = home
        self.theme = theme
        self.preferences = preferences
        self.right_of_way = RightOfWay()
        self.right_of_way.take_for_frames_of(parent)
        self._events: deque[Event] = deque()
        self.is_recording = False
        self._adopt(workspace)
        self._timer = QTimer(self, interval=_REPAINT_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    # The workspace

    def switch_to(self, workspace: Workspace, *, is_recording: bool = False) -> None:
        self._release()
        self._adopt(workspace)
        self.is_recording = is_recording
        self.opened.emit()
        self.redefined.emit()
        self.selection_changed.emit()
        self.running_changed.emit()

    def close(self) -> None:
        self._timer.stop()
        self._release()

    def _adopt(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.selection = Selection()
        self.unapplied: list[str] = []  # What has edits waiting in the settings panel.
        self.message: Message | None = None  # The one that the inspector last showed.
        self.user: str | None = None  # Whom the window puts messages as.
        self.history = History()
        self._events.clear()
        self._show(workspace.definitions)
        workspace.engine.subscribe(self._events.append)
        workspace.pump.onlooker = self.right_of_way

    def _release(self) -> None:
        tasks = self.findChildren(Task)
        for task in tasks:
            task.abandon()
        self.workspace.runner.stop(wait=False)
        self.workspace.pump.close()  # This frees a step that waits for a peer or for users' code.
        for task in tasks:
            task.wait()
        self.workspace.close()

    def _show(self, stored: Definitions) -> None:
        self._stored = stored
        self.definitions = layout.completed(stored)
        self.route_check = RouteCheck(stored)

    def _tick(self) -> None:
        """Counts and lists hold still during a drag, which repainting them would make jerky."""
        with self.right_of_way:
            if not self.right_of_way.is_steering:
                self.catch_up()

    def catch_up(self) -> None:
        """Turns the engine's events, however many have come, into one repaint."""
        events = [self._events.popleft() for _ in range(len(self._events))]
        for event in events:
            if isinstance(event, DefinitionsChanged) and event.definitions is not self._stored:
                after = layout.completed(event.definitions)
                label = "MQSC or a program's change"
                self.history.record(Change(label, self.definitions, after, event.renames))
                self._announce_definitions(event.definitions, event.renames)
        if touched := [event.devices for event in events if isinstance(event, MessagesChanged)]:
            self.messages_changed.emit(frozenset[str]().union(*touched))
        self.ticked.emit()

    # Pumping

    @property
    def is_running(self) -> bool:
        return self.workspace.runner.is_running

    def set_running(self, running: bool) -> None:
        if running and self.is_recording:
            # A pump that ran beside the user's other steps would never run the same way twice.
            pump = self.workspace.pump
            self.start(
                lambda is_cancelled: [pump.run_until_idle(is_cancelled)],
                lambda _: self.record(Pump()),
                lambda: "Pumping…",
            )
        elif running:
            self.workspace.runner.start()
        else:
            self.workspace.runner.stop(wait=False)
        self.running_changed.emit()

    def step(self) -> None:
        self.set_running(False)
        pump = self.workspace.pump

        def report(moved: bool) -> None:
            self.catch_up()
            if moved:
                self.record(Pump(moves=1))
            else:
                self.tell(why_nothing_moves(dict(pump.holdups)))

        self.start(lambda is_cancelled: [pump.step(is_cancelled)], report, lambda: "Stepping…")

    def unless_edits_are_kept(self, leave: Callable[[], object]) -> None:
        """Leaves the workspace, after asking if that would lose settings that were not applied."""
        if not self.unapplied:
            leave()
            return
        text = f"Your edits to {listed(self.unapplied)} have not been applied, and will be lost."
        self.asked.emit(Question("Discard the edits?", text, "Discard", leave))

    def approve(self, code: str) -> None:
        self.workspace.approvals.approve(code)
        self.workspace.pump.forget_holdups()
        self.approved.emit()

    # Editing

    def select(self, selection: Selection) -> None:
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def edit(
        self,
        label: str,
        edit: Edit,
        *,
        renames: Mapping[str, str] | None = None,
        then_select: Selection | None = None,
    ) -> None:
        """Changes the definitions, as one step to undo. A refusal is shown, not raised."""
        self.catch_up()
        try:
            after = layout.completed(edit(self.definitions))
        except WorkbenchError as error:
            self.refuse(str(error))
            return
        change = Change(label, self.definitions, after, renames or {})
        if change.after != change.before:
            self._carry_out(change, lambda: self.history.record(change), then_select)

    def undo(self) -> None:
        self.catch_up()
        if self.history.done:
            self._carry_out(self.history.done[-1].reversed, self.history.step_back)

    def redo(self) -> None:
        self.catch_up()
        if self.history.undone:
            self._carry_out(self.history.undone[-1], self.history.step_forward)

    def _carry_out(
        self, change: Change, record: Callable[[], None], then_select: Selection | None = None
    ) -> None:
        def apply() -> None:
            try:
                self.workspace.redefine(lambda _: change.after, change.renames)
            except WorkbenchError as error:
                self.refuse(str(error))
                return
            record()
            self._announce_definitions(change.after, change.renames, then_select)

        doomed = change.deleted_queues
        if warning := loss_warning(self.workspace, doomed):
            self.asked.emit(Question(f"Delete {listed(doomed)}?", warning, "Delete", apply))
        else:
            apply()

    def _announce_definitions(
        self, stored: Definitions, renames: Mapping[str, str], selection: Selection | None = None
    ) -> None:
        self._show(stored)
        before = self.selection
        wanted = before if selection is None else selection
        self.selection = wanted.within(self.definitions, renames)
        self.renamed.emit(renames)
        self.redefined.emit()
        if self.selection != before:
            self.selection_changed.emit()

    # Telling and working

    def record(self, step: Step) -> None:
        if self.is_recording:
            self.did.emit(step)

    def tell(self, notice: Notice) -> None:
        self.noticed.emit(notice)

    def refuse(self, why: str) -> None:
        first, *rest = why.split("\n")
        self.tell(Notice(first, "bad", rest))

    def guarded(self, function: Callable[Arguments, object]) -> Callable[Arguments, None]:
        """The same function, with any refusal shown instead of raised."""

        def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> None:
            try:
                function(*arguments, **options)
            except WorkbenchError as error:
                self.refuse(str(error))

        return call

    def start(
        self,
        work: Work,
        on_result: Callable[[Any], object],
        progress: Callable[[], str] | None = None,
        *,
        on_refusal: Callable[[str], object] | None = None,
    ) -> Task:
        """Runs `work` on a thread. With `progress`, the status bar shows it and can cancel it."""

        def report(error: Exception) -> None:
            if not isinstance(error, WorkbenchError):
                raise error
            (on_refusal or self.refuse)(str(error))

        task = Task(self, work)
        task.produced.connect(on_result)
        task.failed.connect(report)
        if progress:
            self.job_started.emit(task, progress)
        return task
