"""Compares two messages field by field, or line by line where they have no fields."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.formats.fields import leaves
from workbench.formats.registry import FORMATS
from workbench.model.message import Message


@dataclass(frozen=True)
class Difference:
    """A side that lacks the field is None."""

    path: str
    left: str | None
    right: str | None


def differences(left: Message, right: Message) -> list[Difference]:
    one, other = _values(left), _values(right)
    if left.format == right.format == "hl7":
        one, other = _as_deep_as(one, other), _as_deep_as(other, one)
    return [
        Difference(path, one.get(path), other.get(path))
        for path in _interleaved(one, other)
        if one.get(path) != other.get(path)
    ]


def _as_deep_as(values: dict[str, str], other: dict[str, str]) -> dict[str, str]:
    """In HL7 a value with no components is its own first one: `A` is `A^B` without the `B`."""
    parents = {path.rsplit(".", up)[0] for path in other for up in range(1, path.count(".") + 1)}

    def deepened(path: str) -> str:
        return deepened(f"{path}.1") if path in parents else path

    return {deepened(path): value for path, value in values.items()}


def _interleaved(one: dict[str, str], other: dict[str, str]) -> Iterator[str]:
    """Every path. One that only `other` has stays after the shared path that it follows there."""
    following: defaultdict[str | None, list[str]] = defaultdict(list)
    shared = None
    for path in other:
        if path in one:
            shared = path
        else:
            following[shared].append(path)
    yield from following[None]
    for path in one:
        yield path
        yield from following.get(path, ())


def _values(message: Message) -> dict[str, str]:
    text = message.text
    values: dict[str, str] = {}
    for field in leaves(FORMATS[message.format].fields(text)):
        # JSON may repeat a key, and each of its values counts.
        values[field.path] = (
            f"{values[field.path]}, {field.value}" if field.path in values else field.value
        )
    return values or {
        f"line {number}": line for number, line in enumerate(text.splitlines(), start=1)
    }
