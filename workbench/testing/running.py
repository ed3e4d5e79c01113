"""Runs a scenario or an exchange from a test."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from workbench.manager import QueueManager, workspace_of
from workbench.scenarios.examples import find_scenario
from workbench.scenarios.exchange import runner
from workbench.scenarios.exchange.settings import Exchange, Fault
from workbench.scenarios.exchange.steps import Run
from workbench.scenarios.runner import Performance
from workbench.testing.evidence import describe_queues, keep_workspace


def run_scenario(example_or_path: str | os.PathLike[str]) -> None:
    """Fails at the first step that is not as expected. A test's own scenario may run its code."""
    __tracebackhide__ = True
    scenario = find_scenario(os.fspath(example_or_path))
    if not scenario.steps:
        raise AssertionError(f"{example_or_path} has no steps to run.")
    with Performance(scenario, allow_code=True) as performance:
        results = list(performance.until_a_failure())
        if results[-1].faults:
            workspace = performance.play.workspace
            told = [scenario.title, *map(str, results), "", describe_queues(workspace)]
            raise AssertionError(
                "\n".join([*told, f"The workspace is kept in {keep_workspace(workspace)}"])
            )


def run_exchange(
    manager: QueueManager, /, *, faults: Iterable[Mapping[str, Any]] = (), **settings: Any
) -> Run:
    """Plays an exchange on a scratch copy of a queue manager's queues.

    The result has `outcome`, `why` and `attempts`. Fails if a fault never strikes.
    """
    __tracebackhide__ = True
    run = runner.run_exchange(
        workspace_of(manager).definitions,
        Exchange.of(settings),
        [Fault.of(each) for each in faults],
    )
    if run.misses:
        raise AssertionError("\n".join(run.misses))
    return run
