import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import admission

PROJECT = Path(__file__).parents[2]
WINDOW_TEST = """
def test_a_misrouted_message_is_caught(workbench_window):
    window = workbench_window
    window.open_example("watermark", messages=False)
    window.put_files("DC.IN", ["misrouted.hl7"])
    window.run_until_idle()
    assert "shield" in window.canvas.overlays("DC.OUT")
    window.canvas.select("DC.OUT")
    window.inspector.filter(state="error", facility="SHM*")
    assert [row.sending_facility for row in window.inspector.rows()] == ["SHM"]
"""


@pytest.mark.skipif(
    not os.environ.get("WORKBENCH_TEST_WHEEL"),
    reason="WORKBENCH_TEST_WHEEL is not set: this test downloads the wheel's dependencies",
)
def test_the_wheel_and_its_test_extra_are_all_that_a_tester_needs(workbench_window, tmp_path):
    def run(*command, status=0):
        done = subprocess.run(command, cwd=tmp_path, env=clean, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    python = tmp_path / ".venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    run(sys.executable, "-m", "venv", ".venv")
    run(python, "-m", "pip", "wheel", "--no-deps", PROJECT)
    [wheel] = tmp_path.glob("*.whl")
    run(python, "-m", "pip", "install", "--no-compile", f"{wheel}[test]")

    (tmp_path / "misrouted.hl7").write_text(admission("SHM", "M1"))
    (tmp_path / "test_window.py").write_text(WINDOW_TEST)
    window, saved = workbench_window, tmp_path / "test_saved.py"
    window.open_example("watermark", messages=False)
    window.hands.menu("record")
    window.put_files("DC.IN", [tmp_path / "misrouted.hl7"])
    window.run_until_idle()
    window.hands.click("recording_stop")
    window.hands.click("steps_save_test")
    window.hands.choose_file(saved)
    window.hands.click("steps_close")
    assert "2 passed" in run(python, "-m", "pytest")

    saved.write_text(saved.read_text().replace('match=["+C21145D0"]', 'match=["SHM"]'))
    assert "1 failed, 1 passed" in run(python, "-m", "pytest", status=1)
