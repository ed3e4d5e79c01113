"""The `new` command."""

from argparse import ArgumentParser, Namespace

from workbench.cli import options
from workbench.cli.output import say
from workbench.model.definitions import Definitions
from workbench.model.wording import counted
from workbench.scenarios.examples import find_scenario
from workbench.workspace import Workspace

SUMMARY = "make a workspace with no messages; never overwrites"


def configure(parser: ArgumentParser) -> None:
    options.add_workspace(parser)
    parser.add_argument(
        "--from",
        dest="scenario",
        metavar="EXAMPLE_OR_TOML",
        help="take the definitions from a bundled example or a scenario file",
    )


def run(given: Namespace) -> int:
    definitions = find_scenario(given.scenario).definitions if given.scenario else Definitions()
    Workspace.create(given.workspace, definitions).close()
    say(f"Made {given.workspace}, with {counted(len(definitions.devices), 'device')}.")
    return 0
