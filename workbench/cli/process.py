"""The `process` command."""

import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from workbench.cli import options
from workbench.cli.interrupt import interruptible
from workbench.cli.output import complain, say
from workbench.model.devices import Queue
from workbench.model.wording import counted
from workbench.workspace import Workspace

SUMMARY = "pump messages along the links until nothing more can move"
_WATCH_SECONDS = 0.1


def configure(parser: ArgumentParser) -> None:
    options.add_workspace(parser)
    options.add_allow_code(parser)
    parser.add_argument("--watch", action="store_true", help="keep pumping until interrupted")


def run(given: Namespace) -> int:
    with options.open_workspace(given) as workspace, interruptible() as interrupted:
        if given.watch:
            _watch(workspace, interrupted)
        else:
            workspace.pump.run_until_idle(interrupted)
            for line in sorted(_troubles(workspace)):
                complain(line)
        for queue in workspace.definitions.all(Queue):
            counts = workspace.engine.counts(queue.name)
            errors = counted(counts.error, "error")
            say(f"{queue.name}: {counts.queued:,} queued, {counts.processed:,} processed, {errors}")
    return 0


def _watch(workspace: Workspace, interrupted: Callable[[], bool]) -> None:
    workspace.runner.start()
    say("Pumping. Press Ctrl+C to stop.", at_once=True)
    told: set[str] = set()
    while not interrupted():
        time.sleep(_WATCH_SECONDS)
        troubles = _troubles(workspace)
        for line in sorted(troubles - told):
            complain(line)
        told = troubles
    workspace.runner.stop()


def _troubles(workspace: Workspace) -> set[str]:
    holdups = dict(workspace.pump.holdups)
    waits = {f"{name} waits. {holdup.reason}" for name, holdup in holdups.items()}
    return waits | set(filter(None, [workspace.runner.failure]))
