"""Offers completions under a box as the user types. Any other text will still do."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QLineEdit, QStyledItemDelegate

from workbench.ui.theme import Theme


class Suggestions(QObject):
    def __init__(self, box: QLineEdit, theme: Theme) -> None:
        super().__init__(box)
        self._box = box
        self._theme = theme
        self._choices = QStandardItemModel(self)
        self._completer = QCompleter(self._choices, self)
        self._completer.setCompletionRole(Qt.ItemDataRole.UserRole)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._completer.setFilterMode(Qt.MatchFlag.MatchContains)
        box.setCompleter(self._completer)
        box.installEventFilter(self)

    def offer(self, texts: Sequence[str], labels: Sequence[str] = ()) -> None:
        self._choices.clear()
        for text, label in zip(texts, labels or texts, strict=True):
            item = QStandardItem(label)
            item.setData(text, Qt.ItemDataRole.UserRole)
            self._choices.appendRow(item)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn:
            self._dress_the_list()
        elif _is_down(event):
            self._drop_down()
            return True
        return False

    def _drop_down(self) -> None:
        """Those that contain the text; or all, if that would offer nothing new."""
        completer, typed = self._completer, self._box.text()
        completer.setCompletionPrefix(typed)
        is_whole = completer.currentCompletion().casefold() == typed.casefold()
        if completer.completionCount() <= (1 if is_whole else 0):
            completer.setCompletionPrefix("")
        completer.complete()

    def _dress_the_list(self) -> None:
        """It has no parent, and so does not inherit the window's look."""
        edge = self._theme.colour("border_strong").name()
        look = f"{self._box.window().styleSheet()} QListView {{ border: 1px solid {edge}; }}"
        popup = self._completer.popup()
        if popup and popup.styleSheet() != look:
            popup.setStyleSheet(look)
            popup.setItemDelegate(QStyledItemDelegate(popup))


def _is_down(event: QEvent) -> bool:
    is_press = event.type() == QEvent.Type.KeyPress
    return is_press and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Down
