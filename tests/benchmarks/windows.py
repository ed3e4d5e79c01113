"""A main window outside pytest."""

from contextlib import contextmanager

from PySide6.QtWidgets import QApplication

from workbench.ui.application import keep_python_responsive
from workbench.ui.main_window import MainWindow


@contextmanager
def window_on(workspace, home):
    application = QApplication.instance() or QApplication([])
    keep_python_responsive()
    window = MainWindow(home, workspace)
    window.resize(1366, 768)
    window.show()
    application.processEvents()
    try:
        yield window
    finally:
        window.close()
