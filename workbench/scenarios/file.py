"""Reads scenario files."""

from pathlib import Path
from typing import Annotated, Any, NoReturn

from pydantic import Field

from workbench.model.errors import DefinitionError, Problem
from workbench.model.validated import Validated
from workbench.model.wording import suggestion
from workbench.scenarios.document import (
    FORMAT_VERSION,
    PARTS,
    ScenarioError,
    definitions_in,
    reading,
)
from workbench.scenarios.scenario import Scenario
from workbench.scenarios.steps import AnyStep
from workbench.scenarios.steps.calls import Sample

__all__ = ["ScenarioError", "read_scenario"]


class _Contents(Validated):
    format: Annotated[int, Field(ge=1)] = FORMAT_VERSION
    title: str = ""
    description: str = ""
    message: tuple[Sample, ...] = ()
    step: tuple[AnyStep, ...] = ()


def read_scenario(path: Path) -> Scenario:
    with reading(path) as values:
        known = [*PARTS, *_Contents.model_fields]
        for key in values.keys() - set(known):
            _refuse((key,), f"A scenario has no such part.{suggestion(key, known)}")
        if not values:
            _refuse((), "The file is empty.")
        for step in _tables(values.get("step")):
            step.setdefault("do", "look")
        contents = _Contents.of({key: value for key, value in values.items() if key not in PARTS})
        definitions = definitions_in(values)
        for index, sample in enumerate(contents.message):
            if not definitions.base_queue(sample.queue):
                hint = suggestion(sample.queue, definitions.by_name)
                _refuse(("message", index, "queue"), f"No queue is named {sample.queue}.{hint}")
    title = contents.title or path.stem
    return Scenario(
        path.stem, title, contents.description, definitions, contents.message, contents.step, path
    )


def _tables(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _refuse(path: tuple[str | int, ...], text: str) -> NoReturn:
    raise DefinitionError(text, [Problem(path, text)])
