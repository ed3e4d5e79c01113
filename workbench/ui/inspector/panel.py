"""The inspector: follows the selected queue, and joins its filter, its table and its detail."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QTabBar

from workbench.model.filters import MessageFilter
from workbench.model.message import HISTORY_STATES, State
from workbench.model.wording import counted
from workbench.ui.inspector.columns import columns_for
from workbench.ui.inspector.detail import MessageDetail
from workbench.ui.inspector.listing import Listing
from workbench.ui.inspector.table import MessageTable
from workbench.ui.notices import Notice
from workbench.ui.session import Session
from workbench.ui.widgets.basics import (
    ElidedLabel,
    action,
    button_for,
    column,
    framed,
    line_edit,
    named,
    row,
    split,
    styled,
)

_STATES = list(State)
_TYPING_PAUSE_MS = 150
_WHEN_EMPTY = {
    State.QUEUED: "Nothing is waiting on {}. Drop files on it, or use Put files.",
    State.ERROR: "Nothing has failed on {}.",
    State.PROCESSED: "{} keeps no processed message yet.",
    State.FILTERED: "{} keeps no filtered or expired message.",
}


class InspectorPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        styled(named(self, "inspector", "Message inspector"), role="panel")
        self._session = session
        self._queue: str | None = None
        self.table = MessageTable(session)
        self.detail = MessageDetail(session)
        self._listing = Listing(self, session)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._requeue = action(self, "requeue", "Re&queue", self._requeue_selected, "Ctrl+R")
        self._requeue.setToolTip("Put the selected messages back at the tail of the queue")
        self._requeue_all = action(
            self, "requeue_all", "Requeue a&ll", self._requeue_listed, "Ctrl+Shift+R"
        )
        self._requeue_all.setToolTip("Requeue every message that the filter matches")
        find = action(self, "filter", "&Filter by facility", self._focus_filter, "Ctrl+F")
        self.entries = [find, None, self._requeue, self._requeue_all]
        self._lay_out()
        self._connect()
        self._follow_selection()
        self._search()

    @property
    def is_settled(self) -> bool:
        return self._listing.is_settled and not self._typing.isActive()

    def _lay_out(self) -> None:
        theme = self._session.theme
        self._states = named(
            QTabBar(drawBase=False, expanding=False), "inspector_states", "Message states"
        )
        for state in _STATES:
            self._states.addTab(state.title())
        self._title = named(ElidedLabel("heading"), "inspector_queue", "Queue")
        self._facility = line_edit(
            "facility_filter", "Filter by sending facility", "Sending facility: SHM*"
        )
        self._text = line_edit("text_filter", "Search the messages' text", "Search text…")
        for edit in (self._facility, self._text):
            edit.setClearButtonEnabled(True)
        self._tally = named(ElidedLabel("caption"), "inspector_tally", "Messages listed")
        self._tally.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._repairs = [
            button_for(theme, self._requeue, "restore"),
            button_for(theme, self._requeue_all, ""),
        ]
        heading = row(self._title, self._states, self._tally, margins=(14, 0, 14, 0))
        heading.setStretchFactor(self._tally, 1)
        tools = row(self._facility, self._text, *self._repairs, margins=(14, 8, 14, 8))
        listing = framed(column(framed(heading, "bar"), tools, self.table, spacing=0))
        self.setLayout(
            row(
                split(
                    "inspector_split", Qt.Orientation.Horizontal, (listing, 57), (self.detail, 43)
                )
            )
        )

    def _connect(self) -> None:
        session = self._session
        session.opened.connect(self._forget)
        session.selection_changed.connect(self._follow_selection)
        session.redefined.connect(self._follow_definitions)
        session.messages_changed.connect(self._show_counts)
        session.inspection_wanted.connect(self._show_state)
        self._states.currentChanged.connect(self._search)
        self._typing.timeout.connect(self._search)
        for edit in (self._facility, self._text):
            edit.textChanged.connect(lambda: self._typing.start())
        self._listing.found.connect(self.table.append)
        self._listing.refreshed.connect(self.table.refresh)
        self._listing.state_changed.connect(self._show_counts)
        self.table.chosen.connect(self.detail.show_key)
        self.table.chosen.connect(self._enable_repairs)

    @property
    def _state(self) -> State:
        return _STATES[self._states.currentIndex()]

    def _forget(self) -> None:
        self._queue = None
        self._facility.clear()
        self._text.clear()
        self._search()

    def _follow_selection(self) -> None:
        """Stays on its queue while something that holds no messages is selected."""
        definitions = self._session.definitions
        queue = definitions.base_queue(self._session.selection.device or "")
        queue = queue or definitions.base_queue(self._queue or "")
        name = queue.name if queue else None
        if name != self._queue:
            self._queue = name
            self._open_a_state_with_messages()
            self._search()

    def _follow_definitions(self) -> None:
        self._follow_selection()
        self._listing.mark_stale()
        self._show_counts()

    def _open_a_state_with_messages(self) -> None:
        counts = self._session.workspace.engine.counts(self._queue or "")
        if not counts.of(self._state):
            self._states.setCurrentIndex(
                next((index for index, state in enumerate(_STATES) if counts.of(state)), 0)
            )

    def _show_state(self, state: State) -> None:
        """All of it: a count was clicked, and a filter would hide what it counts."""
        self._facility.clear()
        self._text.clear()
        self._states.setCurrentIndex(_STATES.index(state))
        self._search()

    def _focus_filter(self) -> None:
        self._facility.setFocus()
        self._facility.selectAll()

    def _search(self) -> None:
        self._typing.stop()
        self.table.start_afresh(columns_for(self._state))
        wanted = MessageFilter(
            self._queue,
            self._state,
            self._facility.text().strip() or None,
            self._text.text() or None,
        )
        self._listing.show(wanted if self._queue else None)

    def _show_counts(self) -> None:
        counts = self._session.workspace.engine.counts(self._queue or "")
        self._title.show_text(self._queue or "Messages")
        for index, state in enumerate(_STATES):
            self._states.setTabText(index, f"{state.title()} {counts.of(state):,}")
        wanted, listed, total = (
            self._listing.wanted,
            len(self.table.rows.keys),
            counts.of(self._state),
        )
        if wanted is None:
            tally, when_empty = "", "Select a queue on the canvas to see its messages."
        elif self._listing.is_searching:
            tally, when_empty = "Searching…" if wanted.text else "", ""
        elif wanted.is_narrowed:
            tally = counted(listed, "match", "matches")
            when_empty = "Nothing matches. The facility must match whole; * stands for any text."
        else:
            is_trimmed = (
                self._state in HISTORY_STATES and listed < total and self._listing.is_settled
            )
            tally, when_empty = (
                f"last {listed:,} of {total:,}" if is_trimmed else "",
                _WHEN_EMPTY[self._state].format(self._queue),
            )
        self._tally.show_text(tally)
        self.table.say_when_empty(when_empty)
        self._enable_repairs()

    def _enable_repairs(self) -> None:
        is_error = self._state is State.ERROR
        self._requeue.setEnabled(is_error and self.table.selected_count > 0)
        self._requeue_all.setEnabled(is_error and bool(self.table.rows.keys))
        for each in self._repairs:
            each.setVisible(is_error)

    def _requeue_selected(self) -> None:
        self._requeue_matching(MessageFilter(keys=self.table.selected_keys))

    def _requeue_listed(self) -> None:
        if self._listing.wanted:
            self._requeue_matching(self._listing.wanted)

    def _requeue_matching(self, wanted: MessageFilter) -> None:
        session, queue = self._session, self._queue or ""
        engine = session.workspace.engine
        session.start(
            lambda _: [engine.requeue(queue, wanted)],
            lambda count: session.tell(Notice(f"{counted(count, 'message')} requeued on {queue}.")),
            progress=lambda: f"Requeueing on {queue}…",
        )
