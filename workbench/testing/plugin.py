"""The pytest plugin. It loads Qt only when a test asks for a window."""

import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from workbench.manager import QueueManager, workspace_of
from workbench.model.clock import ManualClock
from workbench.model.errors import WorkbenchError
from workbench.testing.evidence import describe_journeys, describe_queues, keep_workspace
from workbench.testing.running import run_scenario

if TYPE_CHECKING:
    from workbench.testing.window import WindowDriver


@pytest.fixture
def workbench_clock() -> ManualClock:
    """A clock that moves only by `advance(seconds)`. Asking for it makes `queue_manager` use it."""
    return ManualClock()


@pytest.fixture
def _workbench_home(
    tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> Path:
    """So that a test neither reads nor leaves any of the user's own settings."""
    home = tmp_path_factory.mktemp("workbench")
    monkeypatch.setenv("WORKBENCH_HOME", str(home))
    return home


@pytest.fixture
def queue_manager(request: pytest.FixtureRequest, _workbench_home: Path) -> Iterator[QueueManager]:
    """A fresh queue manager in a temporary folder."""
    clock = (
        request.getfixturevalue("workbench_clock")
        if "workbench_clock" in request.fixturenames
        else None
    )
    with QueueManager.open(_workbench_home / "test.qwb", clock=clock) as manager:
        yield manager


@pytest.fixture
def workbench_window(
    request: pytest.FixtureRequest, _workbench_home: Path
) -> Iterator["WindowDriver"]:
    """A driver for a fresh, paused main window on an empty workspace."""
    from workbench.ui.display import has_display

    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    qtbot = request.getfixturevalue("qtbot")

    from workbench.testing.window import WindowDriver

    driver = WindowDriver(qtbot, _workbench_home)
    yield driver
    driver.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    fixtures: dict[str, Any] = getattr(item, "funcargs", None) or {}
    if report.when == "call" and report.failed and "_workbench_home" in fixtures:
        with suppress(WorkbenchError):  # The test may have closed its workspace.
            report.sections += _evidence(fixtures)
    return report


def _evidence(fixtures: dict[str, Any]) -> Iterator[tuple[str, str]]:
    home, window = fixtures["_workbench_home"], fixtures.get("workbench_window")
    workspace = workspace_of(window.queue_manager if window else fixtures["queue_manager"])
    kept = [keep_workspace(workspace, home)]
    if window:
        kept.append(home / "failed.png")
        window.screenshot(kept[-1])
        yield "Queue Workbench: steps so far", "\n".join(window.hands.log)
    yield "Queue Workbench: journeys", describe_journeys(workspace)
    yield "Queue Workbench: queues", describe_queues(workspace)
    yield "Queue Workbench: kept", "\n".join(map(str, kept))


def pytest_collect_file(parent: pytest.Collector, file_path: Path) -> pytest.Collector | None:
    """A file named `*.scenario.toml` is a test."""
    return (
        ScenarioFile.from_parent(parent, path=file_path)
        if file_path.name.endswith(".scenario.toml")
        else None
    )


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield ScenarioItem.from_parent(self, name="steps")


class ScenarioItem(pytest.Item):
    def runtest(self) -> None:
        try:
            run_scenario(self.path)
        except (AssertionError, WorkbenchError) as error:
            failure = str(error)
        else:
            return
        pytest.fail(failure, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name
