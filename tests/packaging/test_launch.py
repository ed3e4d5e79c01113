import ast
import importlib.util
import os
import runpy
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.packaging.installed import (
    PROJECT,
    commit_the_project,
    installs,
    outside_the_checkout,
    run,
)

SCRIPT = PROJECT / "packaging" / "launch.py"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is offered packages")


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """The launcher of a project in `tmp_path`, on a system that has all of Qt's libraries."""
    (tmp_path / "packaging").mkdir()
    (tmp_path / "pyproject.toml").touch()
    script = shutil.copy(SCRIPT, tmp_path / "packaging")
    spec = importlib.util.spec_from_file_location("launch", script)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.QT_LIBRARIES = {}
    monkeypatch.chdir(tmp_path / "packaging")
    return module


@pytest.fixture
def system(launch):
    """Notes what the launcher would run. A command fails if it has a word that is `failing`."""
    noted = SimpleNamespace(commands=[], started=[], failing=set())

    def succeeds(*command):
        words = list(map(str, command))
        noted.commands.append(words)
        if noted.failing.intersection(words):
            return False
        if "venv" in words:
            launch.PYTHON.parent.mkdir(parents=True, exist_ok=True)
            launch.PYTHON.touch()
        return True

    launch.succeeds, launch.hand_over = succeeds, noted.started.append
    noted.installed = lambda: [words[-1] for words in noted.commands if "install" in words]
    return noted


@pytest.fixture
def lacks_a_library(launch, monkeypatch):
    launch.QT_LIBRARIES = {"libc.so.6": "libc6", "libabsent.so.0": "libabsent0"}
    monkeypatch.setattr(shutil, "which", lambda name: name)


@installs
def test_a_fresh_clone_sets_itself_up_once_and_keeps_a_commands_output_clean(tmp_path):
    run("git", "clone", commit_the_project(tmp_path / "origin"), tmp_path / "my clone")
    script = tmp_path / "my clone" / "packaging" / "launch.py"
    command = [sys.executable, script, "new", "site.qwb"]
    options = {"cwd": tmp_path, "env": outside_the_checkout(), "capture_output": True}
    first, second = subprocess.run(command, **options), subprocess.run(command, **options)
    assert (first.returncode, second.returncode) == (0, 1), first.stderr
    assert (b"Setting up" in first.stderr, b"Setting up" in second.stderr) == (True, False)
    assert first.stdout.startswith(b"Made site.qwb")
    assert (tmp_path / "site.qwb").is_file()


@pytest.mark.parametrize(
    ("arguments", "requirement", "started"),
    [
        ([], ".", [["workbench"]]),
        (["read", "a b.hl7"], ".", [["workbench", "read", "a b.hl7"]]),
        (["test", "-k", "pump"], ".[dev]", [["pytest", "-k", "pump"]]),
        (["soak"], ".[dev]", [["tests.soak"]]),
        (["bundle"], ".[dev]", [["PyInstaller", "--noconfirm", "packaging/queue-workbench.spec"]]),
        (["setup"], ".[dev]", []),
    ],
)
def test_it_installs_what_is_needed_and_starts_it(launch, system, arguments, requirement, started):
    launch.main(arguments)
    assert (system.installed(), system.started) == ([requirement], started)


def test_it_installs_again_only_for_more_or_changed_requirements(launch, system, tmp_path):
    for arguments in ([], [], ["test"], ["test"], []):
        launch.main(arguments)
    assert system.installed() == [".", ".[dev]"]
    (tmp_path / "pyproject.toml").write_bytes(b"[project]")
    launch.main([])
    assert system.installed() == [".", ".[dev]", "."]


def test_a_failed_installation_starts_nothing_and_is_tried_again(launch, system):
    system.failing = {"pip"}
    with pytest.raises(SystemExit, match="The installation failed"):
        launch.main([])
    system.failing = set()
    launch.main([])
    assert (system.installed(), system.started) == ([".", "."], [["workbench"]])


def test_an_old_python_gets_as_far_as_being_told_so(launch):
    ast.parse(SCRIPT.read_bytes(), feature_version=(3, 7))
    launch.OLDEST_PYTHON = (sys.version_info.major + 1, 0)
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 or newer"):
        launch.main([])


@on_linux
@pytest.mark.usefixtures("lacks_a_library")
@pytest.mark.parametrize(("user", "through"), [(0, "env"), (1000, "sudo")])
def test_a_missing_library_is_installed_as_root_or_by_consent(
    launch, system, monkeypatch, user, through
):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    launch.agrees = lambda question: bool(user)
    launch.main([])
    [apt] = [words for words in system.commands if "-y" in words]
    assert (apt[0], apt[-2:]) == (through, ["-y", "libabsent0"])


@on_linux
@pytest.mark.usefixtures("lacks_a_library")
def test_without_consent_it_names_the_package_and_the_commands_still_work(
    launch, system, monkeypatch, capsys
):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match="Install them and try again"):
        launch.main(["site.qwb"])
    assert "sudo apt-get install libabsent0\n" in capsys.readouterr().err
    launch.main(["read", "a.hl7"])
    assert (system.installed(), system.started) == (["."], [["workbench", "read", "a.hl7"]])


def test_the_manual_lists_every_library_that_the_launcher_asks_for():
    packages = runpy.run_path(str(SCRIPT))["QT_LIBRARIES"].values()
    manual = (PROJECT / "resources" / "docs" / "installing.md").read_text("utf-8")
    assert set(packages) - set(manual.split()) == set()
