"""A scenario file as TOML: its format version, its definitions, and the lines of its mistakes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError, TOMLKitError

from workbench.formats.scripts import read_script
from workbench.model.definitions import Definitions
from workbench.model.errors import DefinitionError, Problem, WorkbenchError
from workbench.scenarios.locate import line_of

FORMAT_VERSION = 1
# A TOML table is named for one thing, and the definitions hold many.
PARTS = {
    "manager": "manager",
    "access": "access",
    "system": "systems",
    "device": "devices",
    "link": "links",
}
# What web pages, word processors and chats leave in text that is copied from them.
_PASTED = {
    "[\u00a0\u202f]": "The line has a no-break space. Type an ordinary space in its place.",
    "[\u2018\u2019\u201c\u201d]": "The line has curly quotes. Put straight ones around a value.",
    "^```": "Remove the lines of backticks around the text.",
}
_TABLES = {part: table for table, part in PARTS.items()}


class ScenarioError(WorkbenchError):
    """A scenario file cannot be read. The text gives the line of each mistake."""


def parse(path: Path, text: str) -> tomlkit.TOMLDocument:
    try:
        document = tomlkit.parse(text)
    except (TOMLKitError, RecursionError) as error:
        raise ScenarioError(f"{path} is not valid TOML: {error}{_hint(text, error)}") from None
    version = document.get("format")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ScenarioError(
            f"{path} was written by a newer Queue Workbench (format {version}; this one reads up "
            f"to {FORMAT_VERSION}). Upgrade to open it."
        )
    return document


def _hint(text: str, error: Exception) -> str:
    if not isinstance(error, ParseError):
        return ""
    line = "".join(text.split("\n")[error.line - 1 : error.line])
    # Inside a text that is properly quoted, any character is at home.
    line = re.sub(r"""'[^']*'|"[^"]*"|#.*""", "", line)
    return next((f". {hint}" for mark, hint in _PASTED.items() if re.search(mark, line)), "")


@contextmanager
def reading(path: Path) -> Iterator[dict[str, Any]]:
    """Gives the file's values. A DefinitionError inside comes out with its lines."""
    text = read_script(path)
    try:
        yield parse(path, text).unwrap()
    except DefinitionError as error:
        lines = ((line_of(text, each.path), each) for each in error.problems)
        said = (
            f"{path}, line {line}: {problem}" if line else f"{path}: {problem}"
            for line, problem in lines
        )
        raise ScenarioError("\n".join(said)) from None


def definitions_in(values: dict[str, Any]) -> Definitions:
    try:
        return Definitions.of({PARTS[key]: values[key] for key in values if key in PARTS})
    except DefinitionError as error:
        problems = [
            Problem((_TABLES[str(each.path[0])], *each.path[1:]), each.text)
            for each in error.problems
        ]
        raise DefinitionError(str(error), problems) from None


def read_definitions(path: Path) -> Definitions:
    with reading(path) as values:
        return definitions_in(values)
