"""Asks where to save a scenario, as TOML or as a pytest file, and saves it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from workbench.scenarios.as_test import as_test, function_name
from workbench.scenarios.file import read_scenario
from workbench.scenarios.saving import scenario_text
from workbench.scenarios.scenario import Scenario
from workbench.ui.session import Session
from workbench.ui.widgets.dialogs import choose_new_file, save_file

Report = Callable[[str], object]


def save_scenario(parent: QWidget, session: Session, scenario: Scenario, report: Report) -> None:
    """One with no steps changes only the definitions of a file that is there."""

    def save(path: Path) -> None:
        merged = scenario
        if path.exists() and path.stat().st_size and not scenario.steps:
            merged = replace(read_scenario(path), definitions=scenario.definitions)
        save_file(path, scenario_text(merged, over=path).encode())
        report(f"Saved {path}.")

    choose_new_file(
        parent,
        "Save the scenario",
        f"{scenario.name}.toml",
        "Scenarios (*.toml)",
        session.guarded(save),
    )


def save_test(parent: QWidget, session: Session, scenario: Scenario, report: Report) -> None:
    def save(path: Path) -> None:
        save_file(path, as_test(scenario).encode())
        report(f"Saved {path}. Run it with pytest.")

    choose_new_file(
        parent,
        "Save as test",
        f"{function_name(scenario.title)}.py",
        "Python files (*.py)",
        session.guarded(save),
    )
