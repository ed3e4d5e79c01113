"""Wires the panels, the menus and the session together."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Self

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QMenu, QSplitter, QStackedWidget, QTabBar

from workbench import paths
from workbench.ui.appearance import Appearance
from workbench.ui.collector import MainThreadCollector
from workbench.ui.documents import Documents, first_workspace, is_document
from workbench.ui.flow_page import FlowPage
from workbench.ui.intake import Intake
from workbench.ui.manual import Manual
from workbench.ui.preferences import Preferences
from workbench.ui.session import Session
from workbench.ui.status_bar import StatusBar
from workbench.ui.tasks import Task
from workbench.ui.teaching import Teaching
from workbench.ui.tester.page import TesterPage
from workbench.ui.theme import Theme
from workbench.ui.toast import Toast
from workbench.ui.widgets.basics import (
    action,
    column,
    dropped_paths,
    fill_menu,
    framed,
    literal,
    named,
    row,
)
from workbench.ui.widgets.dialogs import ask
from workbench.ui.widgets.focus import order_tabs_as_laid_out
from workbench.ui.workspace_dialog import WorkspaceDialog
from workbench.workspace import Workspace

_FIRST_SIZE = 1440, 900


class MainWindow(QMainWindow):
    def __init__(self, home: Path, workspace: Workspace) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        named(self, "main_window", "Queue Workbench")
        self.setWindowIcon(QIcon(str(paths.resources() / "icons" / "workbench.svg")))
        self._collector = MainThreadCollector(self)
        theme, preferences = Theme(self), Preferences(home)
        self._appearance = Appearance(self, theme, preferences)
        self._appearance.apply()
        self.session = session = Session(self, home, theme, preferences, workspace)
        self._intake = Intake(self, session)
        self.documents = Documents(self, session, self._intake.put_paths)
        self.flow = FlowPage(session, self._intake)
        self.tester = TesterPage(session)
        self._teaching = Teaching(self, session, self.documents)
        self._lay_out()
        self._make_menus()
        self._restore_layout()
        session.asked.connect(partial(ask, self, theme))
        session.redefined.connect(self._follow_workspace)
        self._follow_workspace()

    @classmethod
    def start(cls, home: Path, files: Sequence[Path]) -> Self:
        """The window as a user gets it: running, on the files that were named or the last used."""
        workspace, refusal = first_workspace(home, Preferences(home), files)
        window = cls(home, workspace)
        window.documents.settle_in()
        if refusal:
            window.session.refuse(refusal)
        window.documents.take_files(None, [file for file in files if not is_document(file)])
        return window

    @property
    def is_settled(self) -> bool:
        """Whether all that was asked of it is done and shown. A running pump is not waited for."""
        is_busy = not all(task.is_finished for task in self.findChildren(Task))
        return not is_busy and self.flow.inspector.is_settled

    def _lay_out(self) -> None:
        self._tabs = named(
            QTabBar(drawBase=False, expanding=False, usesScrollButtons=False), "pages", "Pages"
        )
        self._pages, self._tools = QStackedWidget(), QStackedWidget()
        for title, page in (("Flow", self.flow), ("Request/reply tester", self.tester)):
            self._tabs.addTab(title)
            self._pages.addWidget(page)
            self._tools.addWidget(page.tools)
        self._tabs.currentChanged.connect(self._show_page)
        bar = row(self._tabs, self._tools, margins=(8, 2, 12, 6), spacing=14)
        bar.setStretchFactor(self._tools, 1)
        body = column(framed(bar, "bar"), self._teaching.recorder, self._pages, spacing=0)
        body.setStretchFactor(self._pages, 1)
        self._body = framed(body)
        self.setCentralWidget(self._body)
        self.setStatusBar(StatusBar(self.session))
        self.toast = Toast(self._body, self.session)
        order_tabs_as_laid_out(self)
        self.flow.setFocus()

    def _make_menus(self) -> None:
        flow, intake, session = self.flow, self._intake, self.session
        self._undo = action(self, "undo", "&Undo", session.undo, "Ctrl+Z")
        self._redo = action(self, "redo", "&Redo", session.redo, "Ctrl+Shift+Z", "Ctrl+Y")
        leave = action(
            self, "quit", "&Quit", partial(session.unless_edits_are_kept, self.close), "Ctrl+Q"
        )
        on_disk = action(
            self,
            "workspace_file",
            "&Back up or compact…",
            lambda: WorkspaceDialog(self, session).open(),
        )
        manual = action(
            self, "manual", "&Manual", lambda: Manual(self, session.theme).show_beside(), "F1"
        )
        details = action(self, "last_notice", "&Last notice in full", self.toast.show_details)
        session.scripts_dropped.connect(flow.console.import_files)
        pages = [
            action(self, "show_flow", "Flo&w", partial(self._tabs.setCurrentIndex, 0), "Ctrl+1"),
            action(
                self,
                "show_tester",
                "Request/reply &tester",
                partial(self._tabs.setCurrentIndex, 1),
                "Ctrl+2",
            ),
        ]
        menus: dict[str, Sequence[QAction | QMenu | None]] = {
            "&File": [
                *self.documents.entries,
                None,
                *flow.console.entries,
                flow.canvas.export,
                None,
                on_disk,
                None,
                leave,
            ],
            "&Edit": [self._undo, self._redo, None, *flow.canvas.editing],
            "&Messages": [
                flow.run,
                flow.step,
                None,
                intake.files,
                intake.folder,
                intake.paste,
                intake.compose,
                None,
                *flow.inspector.entries,
            ],
            "&Scenarios": self._teaching.entries,
            "&Tester": self.tester.entries,
            "&View": [
                *pages,
                None,
                *flow.drawer_entries,
                None,
                *flow.canvas.zooming,
                None,
                *self._appearance.entries,
            ],
            "&Help": [manual, self._teaching.gallery, details],
        }
        for title, entries in menus.items():
            name = title.replace("&", "")
            self.menuBar().addMenu(
                fill_menu(named(QMenu(title, self), f"{name.lower()}_menu", name), entries)
            )

    def _show_page(self, index: int) -> None:
        self._pages.setCurrentIndex(index)
        self._tools.setCurrentIndex(index)
        (self.flow, self.tester)[index].setFocus()
        self._follow_workspace()

    def _follow_workspace(self) -> None:
        self.setWindowTitle(f"{self.session.workspace.path.stem} – Queue Workbench")
        history = self.session.history
        for entry, verb, steps in (
            (self._undo, "&Undo", history.done),
            (self._redo, "&Redo", history.undone),
        ):
            # The tester's page would not show what was undone.
            entry.setEnabled(bool(steps) and self._pages.currentWidget() is self.flow)
            entry.setText(f"{verb}: {literal(steps[-1].label)}" if steps else verb)

    def _restore_layout(self) -> None:
        preferences, room = self.session.preferences, self.screen().availableSize()
        self.resize(min(_FIRST_SIZE[0], room.width()), min(_FIRST_SIZE[1], room.height() - 30))
        self.restoreGeometry(preferences.state("geometry"))
        for splitter in self.findChildren(QSplitter):
            splitter.restoreState(preferences.state(splitter.objectName()))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.documents.take_files(None, dropped_paths(event.mimeData()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if event.spontaneous() and self.session.unapplied:
            event.ignore()
            self.session.unless_edits_are_kept(self.close)
            return
        preferences = self.session.preferences
        preferences.remember("geometry", self.saveGeometry())
        for splitter in self._body.findChildren(QSplitter):
            preferences.remember(splitter.objectName(), splitter.saveState())
        self.session.close()
        self._teaching.close()
        self._collector.stop()
        super().closeEvent(event)
