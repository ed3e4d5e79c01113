"""Which control the keyboard reaches next, and which keys are its own."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTabBar, QWidget

_ARROWS = Qt.Key.Key_Left, Qt.Key.Key_Right


def order_tabs_as_laid_out(root: QWidget) -> None:
    """Qt's Tab order is that of creation, which is wrong for parts that are built when needed."""
    widgets = _in_reading_order(root)
    stops = [each for each in widgets if each.focusPolicy() & Qt.FocusPolicy.TabFocus]
    for first, second in pairwise(each for each in stops if each.focusProxy() is None):
        QWidget.setTabOrder(first, second)


def _in_reading_order(parent: QWidget) -> Iterator[QWidget]:
    """Children stand in the order of their layout, which adopted them.

    Asking the layout itself would make wrappers for its items, which outlive them and crash.
    """
    widgets = (each for each in parent.children() if isinstance(each, QWidget))
    children = [each for each in widgets if not each.isWindow()]
    for child in sorted(children, key=lambda each: not isinstance(each, QTabBar)):
        yield child
        yield from _in_reading_order(child)


class _ArrowKeeper(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_asking = event.type() == QEvent.Type.ShortcutOverride
        if is_asking and isinstance(event, QKeyEvent) and event.key() in _ARROWS:
            event.accept()
            return True
        return False


def keep_arrow_keys(widget: QWidget) -> None:
    """While it has the focus, the left and right arrows are its own and no shortcut's."""
    widget.installEventFilter(_ArrowKeeper(widget))
