"""From a new process to a usable window on a large workspace, against a bare Qt window."""

import compileall
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import workbench
from tests.benchmarks.data import peak_megabytes

# Each program says when it is ready. Ours is once it has painted its first page of messages.
_BARE = """
from PySide6.QtWidgets import QApplication, QMainWindow
application = QApplication([])
window = QMainWindow()
window.resize(1366, 768)
window.show()
while not window.windowHandle().isExposed():
    application.processEvents()
window.repaint()
print("ready", flush=True)
"""
_OURS = """
import sys, time
from workbench.__main__ import main
from PySide6.QtWidgets import QApplication, QMainWindow

def run_until(condition):
    while not condition():
        QApplication.processEvents()
        time.sleep(0.001)

def until_usable():
    [window] = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)]
    rows = window.flow.inspector.table.model()
    run_until(lambda: window.windowHandle().isExposed() and rows.rowCount())
    window.repaint()
    print("ready", flush=True)
    run_until(lambda: rows.rowCount() == int(sys.argv[2]) and window.is_settled)
    window.close()
    return 0

QApplication.exec = until_usable
assert main([sys.argv[1]]) == 0
"""


def seconds_to_ready(code, *arguments):
    start = time.perf_counter()
    command = [sys.executable, "-c", code, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout.readline() == "ready\n"
        seconds = time.perf_counter() - start
    assert process.returncode == 0
    return seconds


def run(data):
    compileall.compile_dir(Path(workbench.__file__).parent, quiet=1)  # As installing it does.
    arguments = data.large_workspace, data.size
    rounds = [(seconds_to_ready(_OURS, *arguments), seconds_to_ready(_BARE)) for _ in range(9)]
    ours, bare = map(median, zip(*rounds, strict=True))
    yield (
        f"Start with {data.size:,} stored: {ours / bare:.1f} times a bare window's time "
        f"({ours:.2f} to {bare:.2f} s), in {peak_megabytes(_OURS, *arguments):.0f} MB"
    )
