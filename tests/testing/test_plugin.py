"""The plugin as a tester meets it: from pytest, in a project of their own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from workbench import QueueManager
from workbench.scenarios.examples import example_files


@pytest.fixture
def run_pytest(tmp_path):
    def run(files, *arguments):
        for name, text in files.items():
            (tmp_path / name).write_text(text, "utf-8")
        command = [sys.executable, "-m", "pytest", f"--basetemp={tmp_path / 'kept'}", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    return run


def test_a_failing_test_shows_its_steps_and_queues_and_keeps_the_evidence(run_pytest):
    source = """
def test_it(workbench_window):
    workbench_window.open_example("watermark")
    workbench_window.run_until_idle()
    assert False
"""
    printed = run_pytest({"test_it.py": source})
    assert "run_button" in printed
    assert "DC.OUT: depth 0, 0 queued, 3 in error" in printed
    assert Path(re.search(r"\S+failed\.png", printed)[0]).read_bytes().startswith(b"\x89PNG")
    with QueueManager.open(re.search(r"\S+failed\.qwb", printed)[0]) as kept:
        assert kept.count("DC.OUT", state="error") == 3


def test_a_scenario_file_is_a_test(run_pytest):
    good = example_files()["watermark"].read_text("utf-8")
    bad = good + '\n[[step]]\nexpect = [{ queue = "DC.OUT", depth = 99 }]\n'
    printed = run_pytest({"good.scenario.toml": good, "bad.scenario.toml": bad})
    assert "1 failed, 1 passed" in printed
    assert "should be 99" in printed


def test_tests_leave_no_thread_or_setting_behind(run_pytest, home):
    source = """
import threading

def test_window(workbench_window):
    workbench_window.open_example("watermark")
    workbench_window.run_until_idle()
    workbench_window.hands.menu("theme_dark")

def test_afterwards():
    assert threading.enumerate() == [threading.main_thread()]
"""
    assert "2 passed" in run_pytest({"test_it.py": source})
    assert list(home.iterdir()) == []


def test_a_test_without_a_window_does_not_load_qt(run_pytest):
    source = """
import sys

def test_it(queue_manager):
    assert "PySide6" not in sys.modules
"""
    assert "1 passed" in run_pytest({"test_it.py": source}, "-p", "no:pytest-qt")


def test_the_clock_moves_only_when_told(queue_manager, workbench_clock):
    queue_manager.define_queue("Q")
    app = queue_manager.connect()
    app.put("Q", "soon gone", expiry=60)
    workbench_clock.advance(59)
    assert len(app.browse("Q")) == 1
    workbench_clock.advance(2)
    assert app.browse("Q") == []
