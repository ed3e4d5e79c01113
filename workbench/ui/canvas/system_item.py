"""A system's frame."""

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from workbench.ui.theme import Theme
from workbench.ui.widgets.painting import paint_box, paint_text

_TITLE_HEIGHT, _GRIP = 36, 20


class SystemItem(QGraphicsItem):
    def __init__(self, theme: Theme, name: str) -> None:
        super().__init__()
        self._theme = theme
        self.name = name
        self.box = QRectF()
        self._is_selected = False

    @property
    def scene_box(self) -> QRectF:
        return self.box.translated(self.pos())

    @property
    def name_area(self) -> QRectF:
        return QRectF(14, 8, self.box.width() - 28, 20)

    def resize(self, width: float, height: float) -> None:
        self.prepareGeometryChange()
        self.box = QRectF(0, 0, width, height)

    def show_selected(self, is_selected: bool) -> None:
        if is_selected != self._is_selected:
            self._is_selected = is_selected
            self.update()

    def is_at_title(self, point: QPointF) -> bool:
        return point.y() <= _TITLE_HEIGHT

    def is_at_grip(self, point: QPointF) -> bool:
        return point.x() >= self.box.right() - _GRIP and point.y() >= self.box.bottom() - _GRIP

    def boundingRect(self) -> QRectF:
        return self.box.adjusted(-2, -2, 2, 2)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        theme = self._theme
        edge = QPen(theme.colour("accent"), 2) if self._is_selected else "border"
        paint_box(painter, theme, self.box, "frame", edge, 14)
        paint_text(painter, theme, self.name_area, self.name, "muted", 12, bold=True)
        if self._is_selected:
            painter.setPen(QPen(theme.colour("accent"), 1.5))
            x, y = self.box.right() - 6, self.box.bottom() - 6
            painter.drawLines([QLineF(x - size, y, x, y - size) for size in (5, 10)])
