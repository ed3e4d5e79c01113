"""Which control the keyboard reaches next, and which keys are its own."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLayout, QMainWindow, QScrollArea, QSplitter, QTabWidget, QWidget


def order_tabs_as_laid_out(root: QWidget) -> None:
    """Qt's Tab order is that of creation, which is wrong for parts that are built when needed."""
    stops = [
        each for each in _in_reading_order(root) if each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    for first, second in pairwise(each for each in stops if each.focusProxy() is None):
        QWidget.setTabOrder(first, second)


def _in_reading_order(part: QWidget | QLayout | None) -> Iterator[QWidget]:
    if isinstance(part, QWidget):
        yield part
    for inner in _inside(part):
        yield from _in_reading_order(inner)


def _inside(part: QWidget | QLayout | None) -> Sequence[QWidget | QLayout | None]:
    if isinstance(part, QLayout):
        items = filter(None, map(part.itemAt, range(part.count())))
        return [item if isinstance(item, QLayout) else item.widget() for item in items]
    if isinstance(part, QTabWidget):
        return [part.tabBar(), *map(part.widget, range(part.count()))]
    if isinstance(part, QSplitter):
        return list(map(part.widget, range(part.count())))
    if isinstance(part, QScrollArea):
        return [part.widget()]
    if isinstance(part, QMainWindow):
        return [part.centralWidget(), part.statusBar()]
    return [] if part is None else [part.layout()]


class _ArrowKeeper(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_asking = event.type() == QEvent.Type.ShortcutOverride
        if (
            is_asking
            and isinstance(event, QKeyEvent)
            and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right)
        ):
            event.accept()
            return True
        return False


def keep_arrow_keys(widget: QWidget) -> None:
    """While it has the focus, the left and right arrows are its own and no shortcut's."""
    widget.installEventFilter(_ArrowKeeper(widget))
