"""Reads scenario files, which are TOML."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, NoReturn

import tomlkit
from pydantic import Field
from tomlkit.exceptions import TOMLKitError

from workbench.formats.scripts import read_script
from workbench.model.definitions import Definitions
from workbench.model.errors import DefinitionError, Problem, WorkbenchError
from workbench.model.validated import Validated
from workbench.model.wording import suggestion
from workbench.scenarios.locate import line_of
from workbench.scenarios.scenario import Sample, Scenario

FORMAT_VERSION = 1
# A TOML table is named for one thing, and the definitions hold many.
_PARTS = {
    "manager": "manager",
    "access": "access",
    "system": "systems",
    "device": "devices",
    "link": "links",
}
_TABLES = {part: table for table, part in _PARTS.items()}


class ScenarioError(WorkbenchError):
    """A scenario file cannot be read. The text gives the line of each mistake."""


class _Heading(Validated):
    format: Annotated[int, Field(ge=1)] = FORMAT_VERSION
    title: str = ""
    description: str = ""
    message: tuple[Sample, ...] = ()


def read_scenario(path: Path) -> Scenario:
    text = read_script(path)
    try:
        document = tomlkit.parse(text).unwrap()
    except (TOMLKitError, RecursionError) as error:
        raise ScenarioError(f"{path} is not valid TOML: {error}") from None
    version = document.get("format")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ScenarioError(
            f"{path} was written by a newer Queue Workbench (format {version}; this one reads up "
            f"to {FORMAT_VERSION}). Upgrade to open it."
        )
    try:
        return _scenario(path.stem, document)
    except DefinitionError as error:
        _report(path, text, error.problems)


def _scenario(name: str, document: dict[str, Any]) -> Scenario:
    known = [*_PARTS, *_Heading.model_fields]
    for key in document:
        if key not in known:
            text = f"A scenario has no such part.{suggestion(key, known)}"
            raise DefinitionError(text, [Problem((key,), text)])
    heading = _Heading.of({key: value for key, value in document.items() if key not in _PARTS})
    definitions = _definitions(document)
    for index, sample in enumerate(heading.message):
        if not definitions.base_queue(sample.queue):
            text = (
                f"No queue is named {sample.queue}.{suggestion(sample.queue, definitions.by_name)}"
            )
            raise DefinitionError(text, [Problem(("message", index, "queue"), text)])
    return Scenario(name, heading.title or name, heading.description, definitions, heading.message)


def _definitions(document: dict[str, Any]) -> Definitions:
    try:
        return Definitions.of({_PARTS[key]: document[key] for key in document if key in _PARTS})
    except DefinitionError as error:
        problems = [
            Problem((_TABLES[str(each.path[0])], *each.path[1:]), each.text)
            for each in error.problems
        ]
        raise DefinitionError(str(error), problems) from None


def _report(path: Path, text: str, problems: Iterable[Problem]) -> NoReturn:
    lines = []
    for problem in problems:
        line = line_of(text, problem.path)
        lines.append(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")
    raise ScenarioError("\n".join(lines)) from None
