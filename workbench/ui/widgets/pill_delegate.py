"""Paints a table's cell as a pill, if its model gives one."""

from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex, QPointF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from workbench.ui.theme import Theme
from workbench.ui.widgets.painting import PILL_HEIGHT, Pill

PILL_ROLE = Qt.ItemDataRole.UserRole + 1


class PillDelegate(QStyledItemDelegate):
    def __init__(self, parent: QObject, theme: Theme) -> None:
        super().__init__(parent)
        self._theme = theme

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        pill, theme = index.data(PILL_ROLE), self._theme
        if not isinstance(pill, Pill):
            super().paint(painter, option, index)
            return
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.colour("selection"))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(option.rect.left(), option.rect.center().y() + 1)
        painter.scale(theme.scale, theme.scale)
        room = option.rect.width() / theme.scale - 10
        pill.paint(painter, theme, pill.area(theme, QPointF(4, -PILL_HEIGHT / 2), room))
        painter.restore()
