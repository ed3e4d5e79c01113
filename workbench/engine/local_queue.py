"""A local queue while the workspace is open."""

from workbench.engine.lineup import Entry, Lineup
from workbench.model.devices import Queue
from workbench.model.message import State
from workbench.model.reasons import MQError, Reason
from workbench.model.wording import counted
from workbench.store.writer import Writer


class LocalQueue:
    def __init__(self, definition: Queue, store: Writer) -> None:
        self.definition = definition
        # Committed messages: those queued, those in error, and the processed and filtered ones.
        self.queued = self.errors = self.history_size = 0
        self.uncommitted_depth = 0
        self.lineup = Lineup(self._load)
        self._store = store

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def depth(self) -> int:
        return self.queued + self.uncommitted_depth

    def count_in(self, state: State, messages: int) -> None:
        if state is State.QUEUED:
            self.queued += messages
        elif state is State.ERROR:
            self.errors += messages
        else:
            self.history_size += messages

    def require_room(self, messages: int = 1) -> None:
        limit = self.definition.max_depth
        if limit is None or self.depth + messages <= limit:
            return
        problem = "is full" if messages == 1 else f"has no room for {messages:,} more"
        raise MQError(
            Reason.Q_FULL,
            f"{self.name} {problem}: it holds {counted(self.depth, 'message')}, and its maximum "
            f"depth is {limit:,}.",
        )

    def require_fit(self, size: int) -> None:
        limit = self.definition.max_message_size
        if size > limit:
            raise MQError(
                Reason.MSG_TOO_BIG_FOR_Q,
                f"The message has {size:,} bytes, and {self.name} takes at most {limit:,}.",
            )

    def _load(self, after: int, limit: int) -> list[Entry]:
        return self._store.waiting(self.name, after, limit)
