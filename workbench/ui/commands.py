"""Changes of definition as steps to undo and redo. Message traffic is never among them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from workbench.model.definitions import Definitions
from workbench.model.devices import Queue

_MOST_STEPS = 200


@dataclass(frozen=True)
class Change:
    label: str
    before: Definitions
    after: Definitions
    renames: Mapping[str, str] = field(default_factory=dict)

    @property
    def reversed(self) -> "Change":
        back = {new: old for old, new in self.renames.items()}
        return Change(self.label, self.after, self.before, back)

    @property
    def deleted_queues(self) -> list[str]:
        kept = {queue.name for queue in self.after.all(Queue)}
        names = (queue.name for queue in self.before.all(Queue))
        return [name for name in names if self.renames.get(name, name) not in kept]


class History:
    """Not a QUndoStack, whose commands cannot be refused or wait for the user's consent."""

    def __init__(self) -> None:
        self.done: list[Change] = []
        self.undone: list[Change] = []

    def record(self, change: Change) -> None:
        self.done = [*self.done[1 - _MOST_STEPS :], change]
        self.undone = []

    def step_back(self) -> None:
        self.undone.append(self.done.pop())

    def step_forward(self) -> None:
        self.done.append(self.undone.pop())
