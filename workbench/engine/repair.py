"""Changes to many stored messages at once. Each is one store transaction, whatever its size."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from workbench.engine.catalog import Catalog
from workbench.engine.events import MessagesChanged
from workbench.engine.guard import Guard
from workbench.engine.ledger import Ledger
from workbench.engine.watermarks import Watermarks
from workbench.model.filters import MessageFilter
from workbench.model.journey import Happening
from workbench.model.message import Header, State, place_in_line
from workbench.store.changes import Changes, Tally
from workbench.store.writer import Writer

_CHUNK = 2_000


@dataclass(frozen=True)
class Repaired:
    """How many messages were dealt with, and how many were left because they are locked."""

    done: int
    locked: int = 0


@dataclass
class _Job:
    """What a repair has written so far. Memory learns of it only once it is committed."""

    done: int = 0
    locked: int = 0
    counts: Tally = field(default_factory=Counter)


class Repair:
    def __init__(
        self, store: Writer, catalog: Catalog, ledger: Ledger, watermarks: Watermarks, guard: Guard
    ) -> None:
        self._store = store
        self._catalog = catalog
        self._ledger = ledger
        self._watermarks = watermarks
        self._guard = guard

    def requeue(self, name: str, wanted: MessageFilter) -> int:
        """Moves error messages back to the tail of their queue, and returns how many."""
        wanted = replace(wanted, queue=self._catalog.base(name).name, state=State.ERROR)
        marked = self._set_again(wanted)
        self._ledger.require_usable()
        queue = self._catalog.base(name)
        count = 0
        with self._store.transaction():
            for headers in self._chunks(wanted):
                changes = Changes()
                for header in headers:
                    self._requeue_one(marked.get(header.key, header), changes)
                count += sum(header.state is State.QUEUED for header in changes.altered)
                self._store.write(changes)
            if count:
                queue.require_room(count)
        queue.errors -= count
        queue.queued += count
        queue.lineup.forget()
        self._guard.announce(MessagesChanged(frozenset([queue.name])))
        return count

    def _set_again(self, wanted: MessageFilter) -> dict[int, Header]:
        """Runs Set for the messages on which it had failed. Its hooks run without the lock."""
        failed = [each.key for chunk in self._chunks(wanted) for each in chunk if each.set_failed]
        marked: dict[int, Header] = {}
        for key in failed:
            self._ledger.require_usable()
            if message := self._store.queries.message(key):
                definition = self._catalog.base(message.queue).definition
                result = self._watermarks.set(definition, replace(message, set_failed=False))
                marked[key] = replace(result, body=b"")
        return marked

    def _requeue_one(self, header: Header, changes: Changes) -> None:
        if header.set_failed:
            changes.altered.append(header)
            return
        changes.events.append(
            self._ledger.event(header.message_id, Happening.REQUEUED, header.queue)
        )
        position = place_in_line(header.priority, self._ledger.next_sequence())
        changes.altered.append(
            replace(
                header, state=State.QUEUED, position=position, error=None, backout_count=0, hops=0
            )
        )

    def delete(self, wanted: MessageFilter) -> Repaired:
        job = _Job()
        with self._store.transaction():
            for headers in self._unlocked_chunks(wanted, job):
                self._store.write(Changes(removed=headers))
                job.counts.subtract((header.queue, header.state) for header in headers)
                job.done += len(headers)
        return self._finish(job)

    def _unlocked_chunks(self, wanted: MessageFilter, job: _Job) -> Iterator[list[Header]]:
        """A message that an open unit of work has got is left to it."""
        queues = self._catalog.queues
        for headers in self._chunks(wanted):
            free = [each for each in headers if each.key not in queues[each.queue].lineup.locked]
            job.locked += len(headers) - len(free)
            yield free

    def _finish(self, job: _Job) -> Repaired:
        for (name, state), change in job.counts.items():
            self._catalog.queues[name].count_in(state, change)
            self._catalog.queues[name].lineup.forget()
        self._guard.announce(MessagesChanged(frozenset(name for name, _ in job.counts)))
        return Repaired(job.done, job.locked)

    def _chunks(self, wanted: MessageFilter) -> Iterator[Sequence[Header]]:
        queries = self._store.queries
        keys = queries.keys(wanted)
        for start in range(0, len(keys), _CHUNK):
            chunk = keys[start : start + _CHUNK]
            yield queries.headers(queries.containing(chunk, wanted.text) if wanted.text else chunk)
