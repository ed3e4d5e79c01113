"""The table of every failure, tried. A cell opens its run in the stepper."""

from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtWidgets import QAbstractItemView, QFrame, QHeaderView, QTabBar, QTableView

from workbench.scenarios.exchange.settings import Exchange, Moment
from workbench.scenarios.exchange.steps import Outcome
from workbench.scenarios.exchange.survey import CRASHES, Survey, Trial
from workbench.ui.session import Session
from workbench.ui.tasks import Task
from workbench.ui.tester.outcomes import outcome_pill
from workbench.ui.widgets.basics import (
    ElidedLabel,
    column,
    icon_button,
    label,
    named,
    row,
    styled,
    tooltip,
)
from workbench.ui.widgets.focus import keep_arrow_keys
from workbench.ui.widgets.painting import Pill
from workbench.ui.widgets.pill_delegate import PILL_ROLE, PillDelegate

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_ROW_HEIGHT, _COLUMN_WIDTH, _HEADING_HEIGHT = 29, 119, 40


class SurveyTableModel(QAbstractTableModel):
    """Patterns down, calls across, for one victim at a time. The first column has no crash."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.victim = next(iter(CRASHES))
        self.trials: dict[tuple[str, str | None, Moment | None], Trial] = {}
        self._calls: dict[str, list[Moment]] = {}
        self._moments: list[Moment | None] = []

    def lay_out(self, survey: Survey | None) -> None:
        self.beginResetModel()
        self.trials = {}
        self._calls, self._moments = (survey.calls, [None, *survey.moments]) if survey else ({}, [])
        self.endResetModel()

    def trial_at(self, index: Index) -> Trial | None:
        moment = self._moments[index.column()]
        return self.trials.get(
            (list(self._calls)[index.row()], self.victim if moment else None, moment)
        )

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._calls)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._moments)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        titles = (
            [*self._calls]
            if orientation == Qt.Orientation.Vertical
            else [*map(_title, self._moments)]
        )
        return (
            titles[section]
            if role == Qt.ItemDataRole.DisplayRole and section < len(titles)
            else None
        )

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not index.isValid():
            return None
        trial = self.trial_at(index)
        applies = self._moments[index.column()] in (None, *list(self._calls.values())[index.row()])
        pill = outcome_pill(trial.outcome) if trial else Pill("…" if applies else "does not apply")
        answers: dict[int, object] = {
            PILL_ROLE: pill,
            Qt.ItemDataRole.DisplayRole: pill.text,
            Qt.ItemDataRole.ToolTipRole: tooltip(trial.why) if trial else None,
        }
        return answers.get(role)


def _title(moment: Moment | None) -> str:
    if moment is None:
        return "no crash"
    whose, _, what = moment.what.replace(" of the ", " of ").partition(" ")
    return f"after the {whose}\n{what}" + (
        f" ({moment.occurrence})" if moment.occurrence > 1 else ""
    )


class SurveyPanel(QFrame):
    chosen = Signal(object)  # A trial.

    def __init__(self, session: Session) -> None:
        super().__init__()
        styled(named(self, "survey", "Every failure, tried"), role="card")
        self._session = session
        self._task: Task | None = None
        self._size = 0
        self.results = SurveyTableModel(self)
        self._victims = named(
            QTabBar(drawBase=False, expanding=False, usesScrollButtons=False),
            "survey_victims",
            "Who crashes",
        )
        for victim in CRASHES:
            self._victims.addTab(victim)
        self._hint = named(ElidedLabel("caption"), "survey_hint", "")
        self.table = self._make_table()
        close = icon_button(session.theme, "survey_close", "Close", "close", self.dismiss)
        heading = row(
            label("Every failure, tried", "heading"), self._victims, self._hint, close, spacing=12
        )
        heading.setStretchFactor(self._hint, 1)
        self.setLayout(column(heading, self.table, margins=(14, 2, 8, 6), spacing=2))
        keep_arrow_keys(self._victims)
        self._victims.currentChanged.connect(self._show_victim)
        session.theme.changed.connect(self._size_to_text)
        self._size_to_text()
        self.hide()

    def try_everything(self, exchange: Exchange) -> None:
        self.dismiss()
        self.show()
        self.table.setFocus()
        definitions = self._session.definitions

        def work(_is_cancelled: Callable[[], bool]) -> Iterator[Survey | Trial]:
            survey = Survey(definitions, exchange)
            yield survey
            yield from survey.trials()

        self._task = self._session.start(
            work, self._take, lambda: f"Trying every failure: {self._progress}"
        )

    def dismiss(self) -> None:
        """Also when the settings change, since its results would no longer be theirs."""
        if self._task:
            self._task.abandon()
        self.results.lay_out(None)
        self.hide()

    @property
    def _progress(self) -> str:
        return f"{len(self.results.trials)} of {self._size} runs"

    def _make_table(self) -> QTableView:
        table = named(QTableView(showGrid=False), "survey_table", "Outcomes")
        table.setModel(self.results)
        table.setTabKeyNavigation(False)
        table.setCornerButtonEnabled(False)
        table.setItemDelegate(PillDelegate(table, self._session.theme))
        table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        table.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.horizontalHeader().setDefaultAlignment(
            Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom
        )
        table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.clicked.connect(self._open)
        table.activated.connect(self._open)
        keep_arrow_keys(table)
        return styled(table, role="plain")

    def _size_to_text(self) -> None:
        scaled = self._session.theme.scaled
        self.table.verticalHeader().setDefaultSectionSize(scaled(_ROW_HEIGHT))
        self.table.horizontalHeader().setMinimumSectionSize(scaled(_COLUMN_WIDTH))
        self.table.horizontalHeader().setFixedHeight(scaled(_HEADING_HEIGHT))
        self.table.setFixedHeight(scaled(_HEADING_HEIGHT + 4 * _ROW_HEIGHT) + 12)

    def _take(self, result: Survey | Trial) -> None:
        if isinstance(result, Survey):
            self._size = result.size
            self.results.lay_out(result)
        else:
            self.results.trials[result.pattern, result.victim, result.after] = result
        trials = self.results.trials.values()
        for index, victim in enumerate(CRASHES):
            harmed = sum(
                each.victim == victim and each.outcome is not Outcome.ONE_REPLY for each in trials
            )
            self._victims.setTabText(
                index, f"{victim.capitalize()} crashes" + (f" ({harmed})" if harmed else "")
            )
        is_done = len(trials) == self._size
        self._hint.show_text(
            "Click a cell to step through that run." if is_done else self._progress
        )
        self.table.viewport().update()

    def _show_victim(self, index: int) -> None:
        self.results.victim = list(CRASHES)[index]
        self.table.clearSelection()
        self.table.viewport().update()

    def _open(self, index: QModelIndex) -> None:
        if trial := self.results.trial_at(index):
            self.chosen.emit(trial)
