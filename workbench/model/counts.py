"""How many messages a device holds, and how many it has handled."""

from dataclasses import dataclass

from workbench.model.message import State


@dataclass(frozen=True)
class Counts:
    """`queued` and `error` are committed messages; `processed` and `filtered` are lifetime totals.

    `depth` is IBM's: it includes uncommitted puts and leaves out uncommitted gets.
    """

    depth: int = 0
    queued: int = 0
    error: int = 0
    processed: int = 0
    filtered: int = 0

    def of(self, state: State) -> int:
        number: int = getattr(self, state.value)
        return number
