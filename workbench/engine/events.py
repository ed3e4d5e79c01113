"""What the engine tells its listeners, after the fact and outside its lock."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from workbench.model.definitions import Definitions


@dataclass(frozen=True)
class MessagesChanged:
    """A commit, a backout or a repair touched these devices."""

    devices: frozenset[str]


@dataclass(frozen=True)
class DefinitionsChanged:
    definitions: Definitions
    renames: Mapping[str, str]


Event = MessagesChanged | DefinitionsChanged
Listener = Callable[[Event], None]
