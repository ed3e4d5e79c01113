"""The pytest plugin. It loads Qt only when a test asks for a window."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from workbench.manager import QueueManager

if TYPE_CHECKING:
    from workbench.testing.window import WindowDriver


@pytest.fixture
def queue_manager(tmp_path_factory: pytest.TempPathFactory) -> Iterator[QueueManager]:
    """A fresh queue manager in a temporary folder."""
    with QueueManager.open(tmp_path_factory.mktemp("workbench") / "test.qwb") as manager:
        yield manager


@pytest.fixture
def workbench_window(
    request: pytest.FixtureRequest,
    tmp_path_factory: pytest.TempPathFactory,
    monkeypatch: pytest.MonkeyPatch,
) -> Iterator["WindowDriver"]:
    """A driver for a fresh, paused main window on an empty workspace."""
    from workbench.ui.display import has_display

    home: Path = tmp_path_factory.mktemp("workbench")
    monkeypatch.setenv("WORKBENCH_HOME", str(home))
    if sys.platform == "linux" and not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    qtbot = request.getfixturevalue("qtbot")

    from workbench.testing.window import WindowDriver

    driver = WindowDriver(qtbot, home)
    yield driver
    driver.close()
