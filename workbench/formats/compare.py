"""Compares two messages field by field, or line by line where they have no fields."""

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
    return [
        Difference(path, one.get(path), other.get(path))
        for path in one | other
        if one.get(path) != other.get(path)
    ]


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
