"""The real bytes. Only the lines in sight are painted, so any size is as quick as any other."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from workbench.ui.theme import Theme
from workbench.ui.widgets.basics import named

_MARGIN = 12
_OFFSET_CELLS = 9
_SIGNS = {0x0D: "↵", 0x0A: "↓", 0x09: "→"}


class HexView(QAbstractScrollArea):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        named(self, "message_hex", "The message's bytes")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setToolTip("↵ is CR, ↓ is LF, → is a tab, and ▪ is any other control character.")
        self._theme = theme
        self._data = b""
        theme.changed.connect(self._measure)
        self._measure()

    def show_bytes(self, data: bytes) -> None:
        self._data = data
        self.verticalScrollBar().setValue(0)
        self._measure()

    def lines(self) -> list[tuple[int, bytes]]:
        """The offset and the bytes of each line in sight."""
        first = self.verticalScrollBar().value() * self._across
        last = min(
            len(self._data), first + (self.verticalScrollBar().pageStep() + 1) * self._across
        )
        return [
            (start, self._data[start : start + self._across])
            for start in range(first, last, self._across)
        ]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, cell = self._theme, self._cell
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colour("surface"))
            painter.setFont(self._font)
            for row, (offset, line) in enumerate(self.lines()):
                y = (row + 1) * self._height
                painter.setPen(theme.colour("muted"))
                painter.drawText(QPointF(_MARGIN, y), f"{offset:07X}")
                for index, byte in enumerate(line):
                    is_control = byte < 0x20
                    character = (
                        _SIGNS.get(byte, "▪") if is_control else chr(byte) if byte < 0x7F else "·"
                    )
                    painter.setPen(
                        theme.colour(
                            "accent" if is_control else "text" if byte < 0x7F else "warning"
                        )
                    )
                    for place, text in (
                        (3 * index, f"{byte:02X}"),
                        (3 * self._across + 1 + index, character),
                    ):
                        x = _MARGIN + (_OFFSET_CELLS + place) * cell
                        if is_control:
                            painter.fillRect(
                                QRectF(
                                    x - 1,
                                    y - 0.7 * self._height,
                                    len(text) * cell + 2,
                                    0.95 * self._height,
                                ),
                                theme.colour("accent_soft"),
                            )
                        painter.drawText(QPointF(x, y), text)

    def _measure(self) -> None:
        self._font = self._theme.font(self._theme.scaled(12), mono=True)
        metrics = QFontMetricsF(self._font)
        self._cell, self._height = metrics.horizontalAdvance("0"), metrics.height() + 4
        cells = (self.viewport().width() - _MARGIN) / self._cell - _OFFSET_CELLS - 1
        self._across = next((count for count in (32, 16, 8) if 4 * count <= cells), 4)
        in_sight = max(1, int(self.viewport().height() / self._height))
        self.verticalScrollBar().setPageStep(in_sight)
        self.verticalScrollBar().setRange(0, max(0, -(-len(self._data) // self._across) - in_sight))
        self.viewport().update()
