"""Offers the sending facilities that are there, with their counts, under the filter's box."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QLineEdit, QStyledItemDelegate

from workbench.model.filters import MessageFilter
from workbench.model.wording import printable
from workbench.ui.session import Session

_MOST_OFFERED = 500


class FacilityChoices(QObject):
    def __init__(
        self, box: QLineEdit, session: Session, scope: Callable[[], MessageFilter]
    ) -> None:
        super().__init__(box)
        self._box = box
        self._session = session
        self._scope = scope
        self._facilities = QStandardItemModel(self)
        self._completer = QCompleter(self._facilities, self)
        self._completer.setCompletionRole(Qt.ItemDataRole.UserRole)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._completer.setFilterMode(Qt.MatchFlag.MatchContains)
        box.setCompleter(self._completer)
        box.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self._dress_the_list()
            reader, scope = self._session.workspace.reader, self._scope()
            self._session.start(lambda _: [reader.facilities(scope)[:_MOST_OFFERED]], self._list)
        elif isinstance(event, QKeyEvent) and _is_down(event):
            self._completer.setCompletionPrefix(self._box.text())
            self._completer.complete()
        return False

    def _dress_the_list(self) -> None:
        """It has no parent, and so does not inherit the window's look."""
        edge = self._session.theme.colour("border_strong").name()
        look = f"{self._box.window().styleSheet()} QListView {{ border: 1px solid {edge}; }}"
        popup = self._completer.popup()
        if popup and popup.styleSheet() != look:
            popup.setStyleSheet(look)
            popup.setItemDelegate(QStyledItemDelegate(popup))

    def _list(self, counts: Sequence[tuple[str, int]]) -> None:
        self._facilities.clear()
        for name, count in counts:
            if name:  # An empty box means no filter, so it cannot ask for those that have none.
                item = QStandardItem(f"{printable(name)}  ({count:,})")
                item.setData(name, Qt.ItemDataRole.UserRole)
                self._facilities.appendRow(item)


def _is_down(event: QKeyEvent) -> bool:
    return event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Down
