"""Saves the drawing as a picture."""

from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem

from workbench.ui.canvas.scene import FlowScene
from workbench.ui.theme import Theme
from workbench.ui.widgets.pictures import save_picture

_MARGIN = 24


def export_drawing(scene: FlowScene, theme: Theme, path: Path) -> None:
    area = scene.drawing
    for device in scene.devices.values():
        area |= device.mapRectToScene(device.childrenBoundingRect())
    area.adjust(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
    page = QRectF(0, 0, area.width(), area.height())

    def paint(painter: QPainter) -> None:
        painter.fillRect(page, theme.colour("backdrop"))
        scene.render(painter, page, area)

    # A cached item would be exported as its bitmap, not as shapes and text.
    for device in scene.devices.values():
        device.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    try:
        save_picture(path, page.size().toSize(), paint)
    finally:
        for device in scene.devices.values():
            device.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
