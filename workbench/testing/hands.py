"""Real mouse and key events, aimed at widgets by their object names."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QListView,
    QMenu,
    QPlainTextEdit,
    QScrollArea,
    QTabBar,
    QTabWidget,
    QTextEdit,
    QWidget,
)
from pytestqt.qtbot import QtBot

from workbench.ui.main_window import MainWindow
from workbench.ui.presenter import Presenter

AnyWidget = TypeVar("AnyWidget", bound=QWidget)

_PATIENCE_MS = 60_000
_LAYOUT_DEPTH = 8


class Hands:
    """Each action waits for the window to settle. One that a user could not do fails."""

    def __init__(self, qtbot: QtBot, window: MainWindow) -> None:
        self._qtbot = qtbot
        self.window = window
        self.log: list[str] = []  # For the report of a test that fails.

    def wait_until(self, condition: Callable[[], object]) -> None:
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=_PATIENCE_MS)

    def settle(self) -> None:
        def is_settled() -> bool:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window.session.catch_up()
            return self.window.is_settled

        self.wait_until(is_settled)
        # Each pass tells one more parent that its layout has changed.
        for _ in range(_LAYOUT_DEPTH):
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        # The offscreen platform does not give the keyboard back when a dialog closes.
        front = self._front()
        if self.window.isVisible() and not (
            QApplication.activePopupWidget() or front.isActiveWindow()
        ):
            front.activateWindow()
            QApplication.processEvents()

    def find(self, name: str, kind: type[AnyWidget]) -> AnyWidget:
        for widget in self.window.findChildren(kind, name):
            if widget.isVisible():
                return widget
        raise AssertionError(f"No {kind.__name__} named {name} is showing.")

    def is_showing(self, name: str) -> bool:
        return any(each.isVisible() for each in self.window.findChildren(QWidget, name))

    def text(self, name: str) -> str:
        """What a widget says; nothing, if it is not showing."""
        if not self.is_showing(name):
            return ""
        widget = self.find(name, QWidget)
        if isinstance(widget, QComboBox):
            return widget.currentText()
        if isinstance(widget, QPlainTextEdit | QTextEdit):
            return widget.toPlainText()
        if isinstance(widget, QLabel | QLineEdit):
            return widget.text()
        labels = (each.text() for each in widget.findChildren(QLabel) if each.isVisible())
        return "\n".join(filter(None, labels))

    def click(self, name: str) -> None:
        self.log.append(f"click {name}")
        widget = self.find(name, QWidget)
        assert widget.isEnabled(), f"{name} is disabled."
        where = (
            QPoint(8, widget.height() // 2)
            if isinstance(widget, QCheckBox)
            else widget.rect().center()
        )
        self.click_at(widget, where)

    def click_at(
        self,
        widget: QWidget,
        where: QPoint,
        modifiers: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier,
    ) -> None:
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, modifiers, where)
        self.settle()

    def press(self, keys: str) -> None:
        """A key or a shortcut, such as `Ctrl+Z`, sent to whatever has the focus."""
        self.log.append(f"press {keys}")
        QTest.keySequence(self._focused(), QKeySequence(keys))
        self.settle()

    def type(self, text: str) -> None:
        self.log.append(f"type {text!r}")
        for character in text:
            if character == "\n":
                QTest.keyClick(self._focused(), Qt.Key.Key_Return)
            elif character.isascii():
                QTest.keyClicks(self._focused(), character)
            else:  # QTest has keys for ASCII only.
                event = QKeyEvent(
                    QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, character
                )
                QApplication.sendEvent(self._focused(), event)
        self.settle()

    def fill(self, name: str, value: str | int | bool) -> None:
        """Types into a field, picks from a list, or ticks a box, whichever `name` is."""
        self.log.append(
            f"fill {name}"
            + ("" if isinstance(self.find(name, QWidget), QLineEdit) else f" with {value!r}")
        )
        widget = self.find(name, QWidget)
        assert widget.isEnabled(), f"{name} is disabled."
        if isinstance(widget, QCheckBox):
            if widget.isChecked() != value:
                self.click(name)
        elif isinstance(widget, QComboBox):
            self._pick(widget, str(value))
        else:
            widget.setFocus()
            QTest.keySequence(widget, QKeySequence("Ctrl+A"))
            QTest.keyClick(widget, Qt.Key.Key_Backspace)
            self.type(str(value))
            if isinstance(popup := QApplication.activePopupWidget(), QListView):  # Completions.
                QTest.keyClick(popup, Qt.Key.Key_Escape)

    def tab(self, owner: str, title: str) -> None:
        """Clicks the tab whose title starts with `title`."""
        self.log.append(f"open the tab {title} of {owner}")
        widget = self.find(owner, QWidget)
        bar = widget if isinstance(widget, QTabBar) else widget.findChild(QTabBar)
        assert bar, f"{owner} has no tabs."
        titles = [bar.tabText(index) for index in range(bar.count())]
        matching = [
            index for index, text in enumerate(titles) if text.lower().startswith(title.lower())
        ]
        assert matching, f"{owner} has no tab {title}, only {titles}."
        self.click_at(bar, bar.tabRect(matching[0]).center())

    def reveal(self, tabs_name: str, name: str) -> None:
        """Opens whichever tab has the widget of that name, and scrolls to it."""
        tabs = self.find(tabs_name, QTabWidget)
        for index in range(tabs.count()):
            page = tabs.widget(index)
            if isinstance(page, QScrollArea) and (field := page.findChild(QWidget, name)):
                self.tab(tabs_name, tabs.tabText(index))
                page.ensureWidgetVisible(field)

    def show_page(self, title: str) -> None:
        pages = self.find("pages", QTabBar)
        if not pages.tabText(pages.currentIndex()).startswith(title):
            self.tab("pages", title)
        self.settle()

    def menu(self, name: str) -> None:
        """Opens the menus that lead to the action of that name, and clicks it."""
        self.log.append(f"choose the menu entry {name}")
        bar = self.window.menuBar()
        route = _route_to(name, bar)
        assert route, f"No menu has an entry named {name}."
        assert route[-1][1].isEnabled(), f"{name} is disabled."
        for holder, entry in route:
            assert isinstance(holder, QMenu | type(bar))
            self.wait_until(holder.isVisible)
            QTest.mouseClick(
                holder, Qt.MouseButton.LeftButton, pos=holder.actionGeometry(entry).center()
            )
        self.settle()

    def choose_file(self, path: Path) -> None:
        """Answers the file dialog that is open. A file that is there may be replaced."""
        dialog = self.find("file_dialog", QFileDialog)
        # Qt asks that question in an event loop of its own, from which no test could answer.
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        name = dialog.findChild(QLineEdit, "fileNameEdit")
        assert name, "The system's own file dialog cannot be driven."
        name.setText(str(path))
        QTest.keyClick(name, Qt.Key.Key_Return)
        self.settle()

    def _pick(self, box: QComboBox, text: str) -> None:
        index = box.findText(text)
        assert index >= 0, f"{box.objectName()} does not offer {text}."
        box.setFocus()
        QTest.keyClick(box, Qt.Key.Key_Space)
        for key in (Qt.Key.Key_Home, *[Qt.Key.Key_Down] * index, Qt.Key.Key_Return):
            QTest.keyClick(box.view(), key)
        self.settle()

    def _front(self) -> QWidget:
        presenters = [each for each in self.window.findChildren(Presenter) if each.isVisible()]
        return next(iter(presenters), None) or QApplication.activeModalWidget() or self.window

    def _focused(self) -> QWidget:
        front = QApplication.activePopupWidget() or self._front()
        return front.focusWidget() or front


def _route_to(name: str, holder: QWidget) -> list[tuple[QWidget, QAction]]:
    for entry in holder.actions():
        if entry.objectName() == name:
            return [(holder, entry)]
        menu = QMenu.menuInAction(entry)
        if menu and (rest := _route_to(name, menu)):
            return [(holder, entry), *rest]
    return []
