"""Which stored messages a listing, a count or a repair is about."""

from dataclasses import dataclass

from workbench.model.message import State


@dataclass(frozen=True)
class Wildcard:
    """A pattern for a whole value that ignores case, in which only `*` is special."""

    pattern: str

    def matches(self, value: str) -> bool:
        # Plain searching, since a regular expression with many stars can take exponential time.
        first, *rest = self.pattern.casefold().split("*")
        value = value.casefold()
        if not rest:
            return value == first
        if not value.startswith(first):
            return False
        start = len(first)
        for piece in rest[:-1]:
            found = value.find(piece, start)
            if found < 0:
                return False
            start = found + len(piece)
        return value[start:].endswith(rest[-1])


@dataclass(frozen=True)
class MessageFilter:
    """Every condition that is not None must hold."""

    queue: str | None = None
    state: State | None = None
    facility: str | None = None
    text: str | None = None
    keys: tuple[int, ...] | None = None

    @property
    def is_narrowed(self) -> bool:
        """Whether it asks for less than all the messages of its queue and state."""
        return self != MessageFilter(self.queue, self.state)
