import csv
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from workbench import QueueManager
from workbench.testing import ManualClock

os.environ["QT_QPA_PLATFORM"] = "offscreen"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WORKBENCH_HOME", str(folder))
    return folder


@pytest.fixture
def clock():
    return ManualClock()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "site.qwb"


@pytest.fixture
def qm(path, clock):
    """A queue manager with one plain queue, Q."""
    with QueueManager.open(path, clock=clock) as manager:
        manager.define_queue("Q")
        yield manager


@pytest.fixture
def display():
    """The name of an X server of the test's own."""
    if not shutil.which("Xvfb") and not os.environ.get("CI"):
        pytest.skip("Xvfb is not installed")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(
        [*command, "-noreset"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def corpus():
    if not os.environ.get("WORKBENCH_CORPUS"):
        pytest.skip("WORKBENCH_CORPUS does not name the folder of public sample files")
    return Path(os.environ["WORKBENCH_CORPUS"])


@pytest.fixture
def expected_rows(corpus):
    def read(name):
        with (corpus / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    return read
