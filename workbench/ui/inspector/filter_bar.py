"""The boxes that narrow the table, and the filters that the user has saved."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeyEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QMenu, QWidget

from workbench.model.errors import WorkbenchError
from workbench.model.filters import MessageFilter, read_period
from workbench.model.wording import printable
from workbench.ui.session import Session
from workbench.ui.widgets.basics import (
    action,
    column,
    framed,
    icon_button,
    line_edit,
    literal,
    named,
    row,
    styled,
)
from workbench.ui.widgets.dialogs import ask_for_text
from workbench.ui.widgets.remarks import Remark

_TYPING_PAUSE_MS = 150
_MOST_COMPLETIONS = 500
BOXES = {
    "facility": ("Filter by sending facility", "Sending facility: SHM*"),
    "text": ("Search the messages' text", "Search text…"),
    "type": ("Filter by type", "Type: ADT*"),
    "control_id": ("Filter by control id", "Control id"),
    "id": ("Filter by message id or correlation id", "Msg or correl id"),
    "since": ("Put at or after", "From 10:15"),
    "until": ("Put at or before", "To 2031-04-05"),
}
_ALWAYS_SHOWN = ("facility", "text")


class FilterBar(QWidget):
    changed = Signal()

    def __init__(self, session: Session, tools: Sequence[QWidget]) -> None:
        super().__init__()
        self._session = session
        self.scope = MessageFilter()
        self._boxes = {key: line_edit(f"{key}_filter", *words) for key, words in BOXES.items()}
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing.timeout.connect(self.changed)
        for box in self._boxes.values():
            box.setClearButtonEnabled(True)
            box.textChanged.connect(lambda: self._typing.start())
        self._fault = Remark(session.theme, "filter_fault")
        self._saved = named(QMenu("Sa&ved filters", self), "saved_filters", "Saved filters")
        self._list_saved()
        self._more = framed(
            row(*(box for key, box in self._boxes.items() if key not in _ALWAYS_SHOWN), spacing=6)
        )
        self._more.hide()
        more = icon_button(
            session.theme,
            "more_filters_button",
            "More filters",
            "filter-variant",
            self._toggle_more,
        )
        saved = icon_button(
            session.theme,
            "saved_filters_button",
            "Saved filters",
            "bookmark-outline",
            lambda: self._saved.popup(saved.mapToGlobal(saved.rect().bottomLeft())),
        )
        first = row(*(self._boxes[key] for key in _ALWAYS_SHOWN), more, saved, *tools, spacing=6)
        self.setLayout(column(first, self._more, self._fault, margins=(14, 8, 10, 8), spacing=6))
        self._offer_facilities()
        self.entries: list[QAction | QMenu] = [
            action(self, "filter", "&Filter by facility", self._take_focus, "Ctrl+F"),
            action(self, "more_filters", "More filte&rs", self._toggle_more, "Ctrl+Shift+F"),
            self._saved,
        ]

    @property
    def is_settled(self) -> bool:
        return not self._typing.isActive()

    def narrowed(self) -> MessageFilter | None:
        """Its scope, narrowed by the boxes; None while one of them cannot be understood."""
        self._typing.stop()
        typed = {
            key: (box.text() if key == "text" else box.text().strip()) or None
            for key, box in self._boxes.items()
        }
        times, fault = {}, None
        for side, key in enumerate(("since", "until")):
            try:
                times[key] = read_period(text)[side] if (text := typed.pop(key)) else None
            except WorkbenchError as error:
                fault = str(error)
            styled(self._boxes[key], invalid=key not in times)
        self._fault.say(fault)
        conditions: dict[str, Any] = {**typed, **times}
        return None if fault else replace(self.scope, **conditions)

    def fill(self, texts: Mapping[str, str]) -> None:
        for key, box in self._boxes.items():
            box.setText(str(texts.get(key, "")))
        if any(texts.get(key) for key in BOXES if key not in _ALWAYS_SHOWN):
            self._more.show()

    def _take_focus(self) -> None:
        self._boxes["facility"].setFocus()
        self._boxes["facility"].selectAll()

    def _toggle_more(self) -> None:
        """Hiding them empties them: a filter that cannot be seen would mislead."""
        self._more.setVisible(self._more.isHidden())
        if self._more.isHidden():
            self.fill({key: self._boxes[key].text() for key in _ALWAYS_SHOWN})
        else:
            self._boxes["type"].setFocus()

    # Completion

    def _offer_facilities(self) -> None:
        self._facilities = QStandardItemModel(self)
        self._completer = QCompleter(self._facilities, self)
        self._completer.setCompletionRole(Qt.ItemDataRole.UserRole)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._boxes["facility"].setCompleter(self._completer)
        self._boxes["facility"].installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            reader, scope = self._session.workspace.reader, self.scope
            self._session.start(
                lambda _: [reader.facilities(scope)[:_MOST_COMPLETIONS]], self._list_facilities
            )
        elif (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() == Qt.Key.Key_Down
        ):
            self._completer.setCompletionPrefix(self._boxes["facility"].text())
            self._completer.complete()
        return False

    def _list_facilities(self, counts: Sequence[tuple[str, int]]) -> None:
        self._facilities.clear()
        for name, count in counts:
            item = QStandardItem(f"{printable(name) or '(none)'}  ({count:,})")
            item.setData(name, Qt.ItemDataRole.UserRole)
            self._facilities.appendRow(item)

    # Saved filters

    @property
    def _saved_filters(self) -> dict[str, dict[str, str]]:
        return self._session.preferences.mapping("filters")

    def _list_saved(self) -> None:
        self._saved.clear()
        for index, (name, texts) in enumerate(self._saved_filters.items()):
            action(self._saved, f"saved_filter_{index}", literal(name), partial(self.fill, texts))
        self._saved.addSeparator()
        action(
            self._saved,
            "save_filter",
            "Save this filter…",
            lambda: ask_for_text(
                self, self._session.theme, "Save this filter", "Its name", self._save
            ),
        )
        for index, name in enumerate(self._saved_filters):
            action(
                self._saved,
                f"forget_filter_{index}",
                f"Forget {literal(name)}",
                partial(self._keep, name, None),
            )

    def _save(self, name: str) -> None:
        self._keep(name, {key: box.text() for key, box in self._boxes.items() if box.text()})

    def _keep(self, name: str, texts: Mapping[str, str] | None) -> None:
        filters = {
            each: kept
            for each, kept in {**self._saved_filters, name: texts}.items()
            if kept is not None
        }
        self._session.preferences.remember("filters", json.dumps(filters))
        QTimer.singleShot(0, self, self._list_saved)  # The menu is still handling its click.
