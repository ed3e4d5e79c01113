"""A table of text in which a long cell takes more lines."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget

from workbench.ui.theme import Theme
from workbench.ui.widgets.text_table import TextTable

_PADDING_ACROSS, _PADDING_DOWN, _ICON = 22, 8, 24
_SLACK = 4  # Qt rounds a text's width down, and then finds that it does not fit.


class WrappingTable(TextTable):
    """With a theme, the first column is muted, as the label of its row."""

    def __init__(
        self,
        name: str,
        spoken: str,
        titles: Sequence[str],
        theme: Theme | None,
        *,
        headed: bool = False,
    ) -> None:
        super().__init__(name, spoken, titles, headed=headed)
        self._theme = theme
        self.setUniformRowHeights(False)
        self.setWordWrap(True)
        self.setItemDelegate(_WrappingDelegate(self))
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.header().sectionResized.connect(self._wrap_again)
        if theme:
            theme.changed.connect(self._follow_theme)

    def show_rows(self, rows: Iterable[Sequence[str]]) -> None:
        super().show_rows(rows)
        self._follow_theme()

    def _wrap_again(self) -> None:
        self.scheduleDelayedItemsLayout()

    def _follow_theme(self) -> None:
        if self._theme:
            self._colour(self._theme)
            self._size_columns()

    def _colour(self, theme: Theme) -> None:
        for item in self._items():
            item.setForeground(0, theme.colour("muted"))


class _WrappingDelegate(QStyledItemDelegate):
    """A tree asks for a row's height without saying how wide its columns are."""

    def __init__(self, table: QTreeWidget) -> None:
        super().__init__(table)
        self._table = table

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        metrics, text = self._table.fontMetrics(), index.data() or ""
        taken = _PADDING_ACROSS + (_ICON if index.data(Qt.ItemDataRole.DecorationRole) else 0)
        room = QRect(0, 0, max(1, self._table.columnWidth(index.column()) - taken), 0)
        height = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()
        return QSize(metrics.horizontalAdvance(text) + taken + _SLACK, height + _PADDING_DOWN)
