"""A unit of work: the puts and gets that will be committed together. It lives only in memory."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from workbench.model.journey import Happening, JourneyEvent
from workbench.model.message import Message, State
from workbench.model.reasons import MQError


@dataclass(eq=False)
class Caller:
    """Whose calls these are. Once `ended` is set, every call raises it."""

    user: str | None = None
    name: str = ""
    ended: MQError | None = None

    @property
    def signature(self) -> str:
        """`by Server as BROKER`, for the journey."""
        return " ".join(
            filter(None, (self.name and f"by {self.name}", self.user and f"as {self.user}"))
        )


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a commit makes of a message that was got."""

    state: State
    happening: Happening
    detail: str = ""


def rejected(error: str) -> Outcome:
    return Outcome(State.ERROR, Happening.REJECTED, error)


def filtered(why: str) -> Outcome:
    return Outcome(State.FILTERED, Happening.FILTERED, why)


EXPIRED = Outcome(State.FILTERED, Happening.EXPIRED)


@dataclass(slots=True)
class Taken:
    message: Message
    outcome: Outcome
    at: float
    sequence: int


@dataclass(frozen=True)
class Uncommitted:
    owner: str
    puts: tuple[Message, ...]
    gets: tuple[Message, ...]


@dataclass(eq=False)
class UnitOfWork:
    caller: Caller
    is_syncpoint: bool = False
    lost_to_closing: bool = False
    puts: dict[int, Message] = field(default_factory=dict)
    # A connection can get its own uncommitted puts, though no other can. These are by queue.
    gettable: dict[str, dict[int, Message]] = field(default_factory=dict)
    gets: dict[int, Taken] = field(default_factory=dict)
    events: list[JourneyEvent] = field(default_factory=list)
    handled: list[tuple[str, State]] = field(default_factory=list)
    receipts: list[str] = field(default_factory=list)  # The transfer ids of its puts.

    @property
    def size(self) -> int:
        return len(self.puts) + len(self.gets)

    @property
    def bytes_held(self) -> int:
        got = sum(taken.message.size for taken in self.gets.values())
        return got + sum(message.size for message in self.puts.values())

    @property
    def queues(self) -> set[str]:
        got = {taken.message.queue for taken in self.gets.values()}
        return got | {message.queue for message in self.puts.values()}

    def gettable_puts(self, queue: str) -> Iterable[Message]:
        return self.gettable.get(queue, {}).values()

    def contents(self) -> Uncommitted:
        gets = tuple(taken.message for taken in self.gets.values())
        return Uncommitted(self.caller.name, tuple(self.puts.values()), gets)

    def clear(self) -> None:
        self.puts, self.gettable, self.gets = {}, {}, {}
        self.events, self.handled, self.receipts = [], [], []
