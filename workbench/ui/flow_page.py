"""The Flow page: the canvas, the settings and the inspector, with the buttons that drive them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.ui.canvas.panel import CanvasPanel
from workbench.ui.inspector.panel import InspectorPanel
from workbench.ui.intake import Intake
from workbench.ui.session import Session
from workbench.ui.settings.panel import SettingsPanel
from workbench.ui.widgets.basics import action, button_for, relabel, row, split
from workbench.ui.widgets.tool_row import ToolRow


class FlowPage(QWidget):
    def __init__(self, session: Session, intake: Intake) -> None:
        super().__init__()
        self._session = session
        self.canvas = CanvasPanel(session)
        self.settings = SettingsPanel(session)
        self.inspector = InspectorPanel(session)
        upper = split(
            "upper_split", Qt.Orientation.Horizontal, (self.canvas, 74), (self.settings, 26)
        )
        self.setLayout(
            row(split("flow_split", Qt.Orientation.Vertical, (upper, 58), (self.inspector, 42)))
        )
        self.setFocusProxy(self.canvas)
        self.run = action(
            self, "run", "&Run", lambda: session.set_running(not session.is_running), "F5"
        )
        self.run.setToolTip("Start or stop moving messages along the links")
        self.step = action(self, "step", "&Step", session.step, "F8")
        self.step.setToolTip("Move one message over one link")
        theme = session.theme
        self._run_button = button_for(theme, self.run, "play", primary=True)
        self.tools = ToolRow(
            self._run_button,
            button_for(theme, self.step, "debug-step-over"),
            button_for(theme, intake.files, "file-import-outline"),
            button_for(theme, self.canvas.add, "plus", "Add device"),
        )
        session.running_changed.connect(self._show_running)
        self._show_running()

    def _show_running(self) -> None:
        text, icon = ("Pause", "pause") if self._session.is_running else ("Run", "play")
        self.run.setText(f"&{text}")
        relabel(self._session.theme, self._run_button, text, icon, "on_accent")
