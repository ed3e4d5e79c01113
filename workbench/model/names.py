"""What queues, and the other things on the canvas, may be called."""

import re
from collections.abc import Container
from typing import Annotated

from pydantic import AfterValidator

from workbench.model.errors import DefinitionError

MAX_NAME_LENGTH = 48
_NOT_IN_QUEUE_NAMES = re.compile(r"[^A-Za-z0-9._/%]")


def check_label(name: str) -> str:
    """A name for anything that is not a queue."""
    if not name.strip():
        raise DefinitionError("A name cannot be empty.")
    if len(name) > MAX_NAME_LENGTH:
        raise DefinitionError(
            f"A name has at most {MAX_NAME_LENGTH} characters, and this one has {len(name)}."
        )
    if not name.isprintable() or name != name.strip():
        raise DefinitionError("A name cannot have control characters or outer spaces.")
    return name


def check_queue_name(name: str) -> str:
    """IBM MQ's rule, so that every queue here can also exist there."""
    if found := _NOT_IN_QUEUE_NAMES.search(name):
        character = "a space" if found.group() == " " else repr(found.group())
        raise DefinitionError(
            f"A queue name cannot contain {character}. Use letters, digits and . _ / %"
        )
    return check_label(name)


def check_qualifier(name: str) -> str:
    """One part of a queue's name, such as an organisational unit."""
    if "." in name:
        raise DefinitionError("This is one part of a queue's name, so it cannot contain a dot.")
    return check_queue_name(name)


Qualifier = Annotated[str, AfterValidator(check_qualifier)]
Label = Annotated[str, AfterValidator(check_label)]
QueueName = Annotated[str, AfterValidator(check_queue_name)]


def unused_name(wanted: str, taken: Container[str], separator: str = ".") -> str:
    """`wanted` if it is free, else the same with the first number that makes it so."""
    candidate, number = wanted, 1
    while candidate in taken:
        number += 1
        suffix = f"{separator}{number}"
        candidate = wanted[: MAX_NAME_LENGTH - len(suffix)] + suffix
    return candidate
