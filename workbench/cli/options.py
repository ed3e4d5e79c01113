"""The arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from workbench.formats.encoding import text_codec
from workbench.model.wording import storable
from workbench.workspace import Workspace


def add_workspace(parser: ArgumentParser) -> None:
    parser.add_argument("workspace", type=Path, metavar="WORKSPACE", help="a .qwb file")


def add_queue(parser: ArgumentParser) -> None:
    add_workspace(parser)
    parser.add_argument("queue", type=storable, metavar="QUEUE")


def add_files(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a file or a folder")
    parser.add_argument(
        "--encoding",
        type=_encoding,
        help="the encoding of files that have no byte-order mark, such as cp1250",
    )


def add_allow_code(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--allow-code",
        action="store_true",
        help="approve the workspace's custom code, as it is now",
    )


def open_workspace(given: Namespace) -> Workspace:
    """For a command that has `add_workspace` and `add_allow_code`."""
    workspace = Workspace.existing(given.workspace)
    try:
        if given.allow_code:
            workspace.approvals.approve_all(workspace.definitions)
    except BaseException:
        workspace.close()
        raise
    return workspace


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def _encoding(name: str) -> str:
    if codec := text_codec(name):
        return codec
    raise ArgumentTypeError(f"{name} is not a known encoding")
