"""Presents a scenario in large type, a step at a time, on the keys that a clicker sends."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from workbench.model.filters import MessageFilter
from workbench.model.wording import sentence_case
from workbench.scenarios.runner import Performance, StepResult
from workbench.scenarios.scenario import Scenario
from workbench.ui.canvas.scene import FlowScene
from workbench.ui.canvas.traffic import Traffic
from workbench.ui.canvas.zooming_view import ZoomingView
from workbench.ui.selection import Selection
from workbench.ui.session import Session
from workbench.ui.tester.diagram_view import DiagramView
from workbench.ui.tester.playback import Playback
from workbench.ui.theme import Theme
from workbench.ui.widgets.basics import (
    STRETCH,
    action,
    button_for,
    column,
    framed,
    label,
    named,
    row,
    styled,
)
from workbench.ui.widgets.painting import Pill
from workbench.ui.widgets.remarks import PillLabel, Remark
from workbench.ui.widgets.text_table import TextTable

_SMALLEST_SCALE = 1.4
_MESSAGES_SHOWN = 2


class Presenter(QFrame):
    """A window of its own, with its own session on a scratch workspace."""

    def __init__(self, parent: QWidget, owner: Session, scenario: Scenario) -> None:
        super().__init__(parent.window(), Qt.WindowType.Window)
        styled(named(self, "presenter", scenario.title), role="panel")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(scenario.title)
        self._scenario = scenario
        self._performance = Performance(scenario)
        theme = Theme(self)
        theme.apply(
            "dark" if owner.theme.is_dark else "light", max(_SMALLEST_SCALE, owner.theme.scale)
        )
        self.session = Session(
            self, owner.home, theme, owner.preferences, self._performance.play.workspace
        )
        self._next = action(
            self,
            "presenter_next",
            "Next",
            self._advance,
            "PgDown",
            "Right",
            "Down",
            "Space",
            "Return",
        )
        self._back = action(
            self,
            "presenter_back",
            "Back",
            lambda: self._replay(len(self._performance.results) - 1),
            "PgUp",
            "Left",
            "Up",
            "Backspace",
        )
        self._reset = action(self, "presenter_reset", "Reset", partial(self._replay, 0), "Home")
        self._fill = action(
            self,
            "presenter_full_screen",
            "Full screen",
            self._toggle_full_screen,
            "F5",
            "Shift+F5",
            "F11",
        )
        self._leave = action(self, "presenter_close", "Close", self.close, "Esc")
        self._lay_out()
        self.resize(parent.window().size())
        self._show()

    def _lay_out(self) -> None:
        theme = self.session.theme
        self._count = PillLabel(theme, "presenter_position")
        self._narration = named(label(role="title", wrap=True), "presenter_narration", "Narration")
        self._narration.setMinimumHeight(theme.scaled(42))
        self._result = Remark(theme, "presenter_result")
        scene = FlowScene(self, self.session)
        Traffic(scene, self.session)
        self.view = ZoomingView(scene, theme)
        self._playback = Playback(self, self.session)
        self._diagram = DiagramView(theme, self._playback)
        self._picture = QStackedWidget()
        self._picture.addWidget(self.view)
        self._picture.addWidget(self._diagram)
        self._messages = TextTable(
            "presenter_messages",
            "The latest messages there",
            ["Latest on", "State", "Sending facility", "Message"],
            headed=True,
        )
        self._messages.setFixedHeight(theme.scaled(34 + 21 * _MESSAGES_SHOWN))
        self._messages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        buttons = [
            button_for(theme, self._leave, "close"),
            button_for(theme, self._fill, "fullscreen"),
            button_for(theme, self._reset, "restore"),
            button_for(theme, self._back, "step-backward"),
            button_for(theme, self._next, "step-forward", primary=True),
        ]
        for each in (*buttons, self.view, self._messages, self._diagram.rows):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keys belong to the presentation.
        words = framed(
            column(self._narration, self._result, margins=(22, 12, 22, 10), spacing=4), "bar"
        )
        footer = framed(row(self._count, STRETCH, *buttons, margins=(22, 8, 16, 8)), "footer")
        whole = column(words, self._picture, self._messages, footer, spacing=0)
        whole.setStretchFactor(self._picture, 1)
        self.setLayout(whole)

    def _advance(self) -> None:
        self._performance.advance()
        self._show()

    def _replay(self, steps: int) -> None:
        """Going back is performing it again from the start, which gives the same result."""
        earlier, self._performance = self._performance, Performance(self._scenario)
        for _ in range(steps):
            self._performance.advance()
        self._show()
        earlier.close()

    def _show(self) -> None:
        performance, session = self._performance, self.session
        if session.workspace is not performance.play.workspace:
            session.switch_to(performance.play.workspace)
        session.catch_up()
        result = performance.results[-1] if performance.results else None
        self._count.show_pill(
            Pill(f"Step {len(performance.results)} of {len(self._scenario.steps)}", "accent")
        )
        self._next.setEnabled(not performance.is_over)
        for entry in (self._back, self._reset):
            entry.setEnabled(result is not None)
        if result is None:
            self._narration.setText(self._scenario.title)
            self._result.say(self._scenario.description or "Press Next.", "neutral")
        else:
            self._tell(result)
        subject = result.step.subject if result else None
        session.select(Selection.of(*filter(None, [subject])).within(session.definitions, {}))
        self._picture.setCurrentWidget(self._diagram if result and result.exchange else self.view)
        self._list_messages()
        self.view.focus_on(session.selection.device)

    def _tell(self, result: StepResult) -> None:
        step = result.step
        self._narration.setText(step.say or step.title)
        said = (
            f"{sentence_case(step.title)}. {result.happened}"
            if step.say and step.do != "look"
            else result.happened
        )
        if result.faults:
            self._result.say(f"Not as the scenario expects. {' '.join(result.faults)}", "bad")
        else:
            self._result.say(
                said or ("As expected." if step.expect or step.findings is not None else None),
                "warning" if result.reason else "good",
            )
        if result.exchange:
            self._playback.run = result.exchange
            self._playback.go_to(len(result.exchange.steps))

    def _list_messages(self) -> None:
        """The latest on the queue in focus. The path of the very latest is marked."""
        reader, queue = (
            self.session.workspace.reader,
            self.session.definitions.base_queue(self.session.selection.device or ""),
        )
        latest = (
            list(reader.messages(MessageFilter(queue.name, is_descending=True), _MESSAGES_SHOWN))
            if queue
            else []
        )
        self._messages.show_rows(
            (
                each.queue,
                each.state.label,
                each.sending_facility,
                each.error or each.control_id or each.text[:80],
            )
            for each in latest
        )
        self._messages.setVisible(self._picture.currentWidget() is self.view)
        self.session.traced.emit(reader.journey(latest[0].message_id) if latest else [])

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.close()
        self._performance.close()
        super().closeEvent(event)
