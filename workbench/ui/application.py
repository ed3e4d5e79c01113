"""Runs the window as a program of its own."""

import gc
import logging
import signal
import sys
from collections.abc import Sequence
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from workbench import paths
from workbench.model.errors import WorkbenchError, WorkspaceError
from workbench.ui.main_window import MainWindow
from workbench.ui.notices import Notice

logger = logging.getLogger(__name__)

# With Python's usual 5 ms, a busy pump holds up each of the many calls that one frame makes.
_SWITCH_INTERVAL = 0.0005


def run(files: Sequence[Path]) -> int:
    QApplication.setApplicationName("Queue Workbench")
    QApplication.setDesktopFileName(paths.APPLICATION)
    QApplication.setStyle("Fusion")
    keep_python_responsive()
    home = paths.user_folder()
    log = _start_log(home)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, QApplication.closeAllWindows))
    window = MainWindow.start(home, files)

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, WorkbenchError):
            window.session.refuse(str(error))
            return
        logger.error("Unexpected failure", exc_info=(kind, error, trace))
        text = (
            f"Something went wrong ({kind.__name__}). Your workspace is saved, and you can go on."
        )
        window.session.tell(Notice(text, "bad", (str(error), f"The details are in {log}.")))

    sys.excepthook = report
    window.show()
    return QApplication.exec()


def keep_python_responsive() -> None:
    sys.setswitchinterval(_SWITCH_INTERVAL)
    # A full collection would otherwise stall the window while it walks every module's objects.
    gc.freeze()


def _start_log(home: Path) -> Path:
    log = home / "workbench.log"
    try:
        home.mkdir(parents=True, exist_ok=True, mode=0o700)
    except OSError as error:
        raise WorkspaceError(
            f"The folder {home} cannot be made: {error.strerror}. Set WORKBENCH_HOME to another."
        ) from None
    handler = RotatingFileHandler(
        log, maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True
    )
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s %(message)s")
    return log
