"""The tester's page: wires its parts to one playback, and offers its actions."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from workbench.scenarios.exchange.lessons import LESSONS
from workbench.scenarios.exchange.settings import Exchange, Fault, Party
from workbench.scenarios.exchange.stage import exchange_definitions
from workbench.scenarios.exchange.survey import Trial
from workbench.scenarios.scenario import Scenario
from workbench.scenarios.steps.exchange import RunExchange
from workbench.ui.notices import Notice
from workbench.ui.scenario_files import save_test
from workbench.ui.session import Session
from workbench.ui.tester.diagram_view import DiagramView
from workbench.ui.tester.fault_menu import FaultMenu
from workbench.ui.tester.playback import Playback
from workbench.ui.tester.queues_view import QueuesView
from workbench.ui.tester.real_dialog import RealDialog
from workbench.ui.tester.setup import SetupPanel
from workbench.ui.tester.story import CallView, Story
from workbench.ui.tester.survey_panel import SurveyPanel
from workbench.ui.widgets.basics import (
    STRETCH,
    action,
    button,
    button_for,
    column,
    framed,
    icon_button,
    label,
    named,
    relabel,
    row,
    scrolling,
    split,
    styled,
)
from workbench.ui.widgets.fields import ComboBox
from workbench.ui.widgets.pictures import ask_and_export
from workbench.ui.widgets.tool_row import ToolRow

_SPEEDS = [("½×", 0.5), ("1×", 1.0), ("2×", 2.0), ("4×", 4.0)]
_LESSONS = [(lesson.title, name) for name, lesson in LESSONS.items()]
_OWN = "Your own exchange"


class TesterPage(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        styled(named(self, "tester", "Request/reply tester"), role="backdrop")
        self._session = session
        self._is_stale = False
        self._scripted: tuple[Fault, ...] = ()
        theme = session.theme
        self.playback = playback = Playback(self, session)
        self._story = Story(theme, playback)
        self.diagram = DiagramView(theme, playback)
        self.queues = QueuesView(theme, playback)
        self._setup = SetupPanel(session)
        self.survey = SurveyPanel(session)
        self._faults = FaultMenu(self, playback)
        self._make_actions()
        self.tools = self._make_tools()
        self._lay_out()
        self.setFocusProxy(self.diagram)
        self._setup.changed.connect(self._use_settings)
        self.survey.chosen.connect(self._open_trial)
        playback.changed.connect(self._enable_actions)
        playback.playing_changed.connect(self._show_playing)
        session.redefined.connect(self._follow_definitions)
        self._enable_actions()

    def _make_actions(self) -> None:
        playback = self.playback

        def own(name: str, text: str, on_trigger: Callable[[], object], *keys: str) -> QAction:
            """Its keys work while this page shows, unless a field or the table needs them."""
            return action(self, f"tester_{name}", text, on_trigger, *keys)

        self._step = own("step", "&Step", playback.forward, "Right", "PgDown")
        self._back = own("back", "&Back", playback.back, "Left", "PgUp")
        self._play = own(
            "play", "&Play", lambda: playback.set_playing(not playback.is_playing), "Ctrl+P"
        )
        self._reset = own("reset", "&Reset", self._start_again, "Home")
        self._reset.setToolTip("Go back to the start, without any fault that you injected")
        self._end = own("end", "Go to the &end", lambda: playback.go_to(playback.length), "End")
        self._survey = own(
            "survey",
            "&Try every failure",
            lambda: self.survey.try_everything(self._setup.exchange),
            "Ctrl+T",
        )
        self._show_setup = own("setup", "Set &up", self._toggle_setup, "Ctrl+E")
        self._export = own(
            "export",
            "Export the &diagram…",
            lambda: ask_and_export(self, self._session, "exchange", self.diagram.export),
        )
        self._real = own(
            "real",
            "Send for rea&l…",
            lambda: RealDialog(self, self._session, self._setup.exchange).open(),
        )
        self._real.setToolTip("Put one request on the open workspace, and wait for its reply")
        self._save = own("save_test", "Sa&ve as test…", self._save_as_test)
        self.entries: list[QAction | QMenu | None] = [
            *(self._step, self._back, self._play, self._end, self._reset, None),
            *(
                self._faults,
                self._survey,
                self._real,
                None,
                self._show_setup,
                self._export,
                self._save,
            ),
        ]

    def _make_tools(self) -> QWidget:
        theme = self._session.theme
        self._lessons = ComboBox("tester_lesson", "Lesson", _LESSONS)
        self._lessons.setMinimumContentsLength(19)
        self._lessons.activated.connect(self._start_lesson)
        speed = ComboBox("tester_speed", "Speed of play", _SPEEDS)
        speed.setSizeAdjustPolicy(ComboBox.SizeAdjustPolicy.AdjustToContents)
        speed.setMinimumContentsLength(0)
        speed.choose(1.0)
        speed.activated.connect(lambda: self.playback.set_speed(speed.value))
        self._play_button = button_for(theme, self._play, "play")
        faults = button(theme, "tester_faults", "Inject a fault", icon="flash")
        faults.setMenu(self._faults)
        self._setup_button = button_for(theme, self._show_setup, "tune-variant")
        self._setup_button.setCheckable(True)
        return ToolRow(
            self._lessons,
            button_for(theme, self._back, "step-backward"),
            button_for(theme, self._step, "step-forward", primary=True),
            self._play_button,
            speed,
            button_for(theme, self._reset, "restore"),
            faults,
            button_for(theme, self._survey, "table-search"),
            self._setup_button,
        )

    def _lay_out(self) -> None:
        theme = self._session.theme
        viewpoints = [("Everyone", None), *((f"The {party}", party) for party in Party)]
        seen_by = ComboBox("tester_seen_by", "Seen by", viewpoints)
        seen_by.setMinimumContentsLength(8)
        seen_by.activated.connect(lambda: self.queues.show_for(seen_by.value))
        heading = row(
            label("The queues now", "heading"), STRETCH, label("Seen by", "caption"), seen_by
        )
        queues, call = scrolling(self.queues), CallView(theme, self.playback)
        side = column(heading, queues, call, margins=(12, 8, 12, 12))
        side.setStretchFactor(queues, 2)
        side.setStretchFactor(call, 1)
        self._side = framed(side, "card")
        self._story.line.addWidget(button_for(theme, self._real, "send-outline", "Send for real"))
        self._story.line.addWidget(button_for(theme, self._save, "language-python", "Save as test"))
        self._story.line.addWidget(
            icon_button(
                theme,
                "tester_export_button",
                "Export the diagram",
                "export-variant",
                self._export.trigger,
            )
        )
        middle = split(
            "tester_split",
            Qt.Orientation.Horizontal,
            (self._setup, 26),
            (self.diagram, 63),
            (self._side, 37),
        )
        styled(middle, role="gaps").setHandleWidth(10)
        page = column(self._story, middle, self.survey, margins=10, spacing=10)
        page.setStretchFactor(middle, 1)
        # With very large text there is not room for it all, and the window must not grow.
        self.setLayout(row(scrolling(framed(page))))
        theme.changed.connect(self._size_to_text)
        self._size_to_text()

    def _size_to_text(self) -> None:
        scaled = self._session.theme.scaled
        self._side.setMinimumSize(scaled(370), scaled(290))
        self._setup.setMinimumWidth(scaled(270))
        self.diagram.setMinimumWidth(scaled(380))

    def showEvent(self, event: QShowEvent) -> None:
        if self.playback.run is None:
            self._start_lesson()
        elif self._is_stale:
            self._follow_definitions()
        self._enable_actions()

    def hideEvent(self, event: QHideEvent) -> None:
        self.playback.set_playing(False)
        self._enable_actions()

    def _start_lesson(self) -> None:
        if lesson := LESSONS.get(self._lessons.value):
            self.survey.dismiss()
            self._name_the_run(self._lessons.value, lesson.question)
            self._scripted = lesson.faults
            self._setup.show_exchange(lesson.exchange)
            self.playback.load(lesson.exchange, lesson.faults)
        self.diagram.setFocus()

    def _start_again(self) -> None:
        self.playback.load(self.playback.exchange, self._scripted)

    def _use_settings(self, exchange: Exchange) -> None:
        self.survey.dismiss()
        self._name_the_run(_OWN, "Can this exchange lose or repeat a message?")
        self.playback.load(exchange, self.playback.faults, position=self.playback.position)

    def _open_trial(self, trial: Trial) -> None:
        self._name_the_run(trial.pattern, f"{trial.pattern}: what becomes of the request?")
        self._scripted = trial.faults
        self.playback.load(trial.exchange, trial.faults, at_fault=True)

    def _name_the_run(self, name: str, question: str) -> None:
        self._lessons.offer(_LESSONS if name in LESSONS else [*_LESSONS, (name, name)], name)
        self._story.question = question

    def _follow_definitions(self) -> None:
        self._is_stale = not self.isVisible()
        self.survey.dismiss()
        if self.isVisible():
            self._setup.show_exchange(self._setup.exchange)
            self.playback.reload()

    def _save_as_test(self) -> None:
        session = self._session
        if run := self.playback.run:
            definitions = exchange_definitions(session.definitions, run.exchange)
            scenario = Scenario(
                "exchange",
                self._lessons.currentText(),
                "",
                definitions,
                steps=(RunExchange.asserting(run),),
            )
            save_test(self, session, scenario, lambda text: session.tell(Notice(text)))

    def _toggle_setup(self) -> None:
        self._setup.setVisible(not self._setup.isVisible())
        self._setup_button.setChecked(self._setup.isVisible())

    def _show_playing(self) -> None:
        text, icon = ("Pause", "pause") if self.playback.is_playing else ("Play", "play")
        self._play.setText(f"&{text}")
        relabel(self._session.theme, self._play_button, text, icon)

    def _enable_actions(self) -> None:
        playback = self.playback
        is_ready = self.isVisible() and playback.run is not None
        for entry in filter(None, self.entries):
            entry.setEnabled(is_ready)
        self._back.setEnabled(is_ready and playback.position > 0)
        for entry in (self._step, self._end):
            entry.setEnabled(is_ready and playback.position < playback.length)
