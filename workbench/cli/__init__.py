"""The commands. Exit status 0 is success, 1 a refusal or a failed check, and 2 wrong usage."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

from workbench.cli import browse, check, export, listen, mqsc, new, process, put, read, requeue, run
from workbench.cli.output import complain
from workbench.model.errors import WorkbenchError
from workbench.model.wording import suggestion

COMMANDS = {
    "new": new,
    "put": put,
    "process": process,
    "browse": browse,
    "read": read,
    "export": export,
    "requeue": requeue,
    "run": run,
    "check": check,
    "mqsc": mqsc,
    "listen": listen,
}
_INTERRUPTED = 130


def dispatch(arguments: Sequence[str], open_window: Callable[[Sequence[Path]], int]) -> int:
    _let_any_text_be_printed()
    parser = _parser()
    try:
        if arguments and (arguments[0] in COMMANDS or arguments[0].startswith("-")):
            options = parser.parse_args(arguments)
            status: int = COMMANDS[options.command].run(options)
            sys.stdout.flush()
            return status
        return open_window(_files_to_open(parser, arguments))
    except WorkbenchError as error:
        complain(str(error))
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        if _is_closed_pipe(error):
            _drop_output()  # The reader, such as `head`, has seen enough.
            return 0
        cause = error.strerror or error
        complain(f"{error.filename}: {cause}." if error.filename else f"{cause}.")
        if error.errno == errno.ENOSPC:
            _drop_output()
        return 1


def _let_any_text_be_printed() -> None:
    """Windows would write to a file or a pipe in a code page that lacks most letters."""
    is_narrow = os.name == "nt" and "PYTHONIOENCODING" not in os.environ
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if is_narrow else None, errors="backslashreplace")


def _is_closed_pipe(error: OSError) -> bool:
    as_windows_says = os.name == "nt" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or as_windows_says


def _drop_output() -> None:
    """Python would otherwise try again at exit, and complain again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="queue-workbench",
        usage="%(prog)s [FILE ...]\n       %(prog)s COMMAND ...",
        description="With no command, opens the window on a workspace, a scenario or messages.",
    )
    parser.add_argument("--version", action="version", version=version("queue-workbench"))
    commands = parser.add_subparsers(
        dest="command", required=True, title="commands", prog=parser.prog, metavar="COMMAND"
    )
    for name, module in COMMANDS.items():
        module.configure(commands.add_parser(name, help=module.SUMMARY, description=module.SUMMARY))
    return parser


def _files_to_open(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> list[Path]:
    files = [Path(argument) for argument in arguments]
    for file in files:
        if not file.exists() and file.suffix.lower() != ".qwb":
            parser.error(
                f"{file} is neither a command nor a file.{suggestion(str(file), COMMANDS)}"
            )
    return files
