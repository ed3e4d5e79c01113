"""The owner's side of a workspace: everything that changes it, and the reads that gets need."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path
from typing import Any

from peewee import fn

from workbench.model.definitions import Definitions
from workbench.model.devices import Queue
from workbench.model.message import HISTORY_STATES, NO_ID, Header, Message, State
from workbench.store import rows
from workbench.store import statements as sql
from workbench.store.changes import Changes, Tally
from workbench.store.file import OwnedFile, explained
from workbench.store.queries import Queries
from workbench.store.tables import HeaderRow, JourneyRow, QueueRow, TallyRow, WorkspaceRow

_SEQUENCE_BLOCK = 1 << 20
_DELETION_CHUNK = 5_000
_MOST_CACHED_FACILITIES = 10_000
_RECEIPTS_KEPT = 1_000_000
_event_row = attrgetter("message_id", "sequence", "at", "kind", "device", "detail", "related_id")


class Writer:
    """Not thread-safe: the engine calls it under its lock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = OwnedFile(path)
        self._database = self._file.database
        self._facility_ids: dict[str, int] = {}
        self.queries = Queries(self._database, path)
        try:
            with explained(path):
                self._reserved: int = WorkspaceRow.select(WorkspaceRow.reserved_sequence).scalar(
                    self._database
                )
                self._queue_ids = self._read_queue_ids()
        except BaseException:
            self._file.close()
            raise
        self._sequence: int = self._reserved

    def close(self) -> None:
        self._file.close()

    def next_sequence(self) -> int:
        """A number above all that this workspace has ever stored: a key, or a place in time."""
        self._sequence += 1
        return self._sequence

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is written inside is on the disk afterwards, or none of it is."""
        connection = self._database.connection()
        with explained(self.path):
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield
                reserved = self._reserve_sequence()
                connection.execute("COMMIT")
            except BaseException:
                self._facility_ids.clear()
                connection.rollback()
                raise
        self._reserved = reserved

    def _reserve_sequence(self) -> int:
        """Numbers are reserved a block at a time, so that most commits need not record them."""
        if self._sequence <= self._reserved:
            return self._reserved
        reserved = self._sequence + _SEQUENCE_BLOCK
        self._database.execute_sql(sql.RESERVE_SEQUENCE, (reserved,))
        return reserved

    def compact(self) -> None:
        """Gives the room that deleted messages took back to the disk, and erases what they held."""
        with self.transaction():
            self._database.execute_sql(sql.DELETE_UNUSED_FACILITIES)
            self._facility_ids.clear()
        with explained(self.path):
            self._database.execute_sql("VACUUM")
            self._fetch("PRAGMA wal_checkpoint(TRUNCATE)", ())

    # Reading

    def waiting(
        self,
        queue: str,
        after: int,
        limit: int,
        message_id: bytes | None = None,
        correlation_id: bytes | None = None,
    ) -> list[tuple[int, int]]:
        """The position and key of each next queued message, in order."""
        if message_id:
            statement = sql.WAITING_BY_MESSAGE_ID
        else:
            statement = sql.WAITING_BY_CORRELATION_ID if correlation_id else sql.WAITING
        values = {
            "queue": self._queue_ids[queue],
            "after": after,
            "limit": limit,
            "message_id": message_id,
            "correlation_id": correlation_id,
        }
        with explained(self.path):
            return self._fetch(statement, values)

    def load(self, key: int) -> Message:
        with explained(self.path):
            return rows.to_message(self._fetch(sql.LOAD_MESSAGE, (key,))[0])

    def has_receipt(self, transfer_id: str) -> bool:
        with explained(self.path):
            return bool(self._fetch(sql.FIND_RECEIPT, (transfer_id,)))

    def stored_counts(self) -> Tally:
        names = {number: name for name, number in self._queue_ids.items()}
        groups = (HeaderRow.queue_id, HeaderRow.state)
        query = HeaderRow.select(*groups, fn.COUNT()).group_by(*groups)
        with explained(self.path):
            found = self._database.execute(query).fetchall()
        return Counter({(names[queue], State(state)): count for queue, state, count in found})

    def handled_counts(self) -> Tally:
        query = TallyRow.select(TallyRow.device, TallyRow.state, TallyRow.total)
        with explained(self.path):
            found = self._database.execute(query).fetchall()
        return Counter({(device, State(state)): total for device, state, total in found})

    # Writing messages, inside a transaction

    def write(self, changes: Changes) -> None:
        added = changes.added
        self._each(
            sql.INSERT_BODY,
            [(new.key, 0 in new.body, new.body) for new in added if new.body_key == new.key],
        )
        self._each(
            sql.INSERT_HEADER, [self._whole_row(message) for message in (*added, *changes.copied)]
        )
        self._each(sql.UPDATE_HEADER, [self._changing_row(header) for header in changes.altered])
        self._each(
            sql.INSERT_EVENT,
            list(map(_event_row, changes.events)),
        )
        self._each(sql.ADD_TO_TALLY, [(*name, count) for name, count in changes.handled.items()])
        self._delete([(old.key, old.message_id, old.body_key) for old in changes.removed])
        if changes.receipts:
            self._each(sql.INSERT_RECEIPT, [(each,) for each in changes.receipts])
            self._database.execute_sql(sql.KEEP_LATEST_RECEIPTS, (_RECEIPTS_KEPT,))
        for queue, surplus in changes.surplus_history.items():
            self._trim_history(self._queue_ids[queue], surplus)

    def forget_receipts(self, prefix: str) -> None:
        self._database.execute_sql(sql.FORGET_RECEIPTS, (prefix, prefix + "\U0010ffff"))

    def set_encoding(self, key: int, encoding: str) -> None:
        update = HeaderRow.update(encoding=encoding, encoding_assumed=False)
        update.where(HeaderRow.key == key).execute(self._database)

    def drop_non_persistent(self) -> None:
        while doomed := self._fetch(sql.SOME_VOLATILE, (_DELETION_CHUNK,)):
            self._delete(doomed)

    def _whole_row(self, header: Header) -> tuple[Any, ...]:
        return (
            self._queue_ids[header.queue],
            self._facility_id(header.sending_facility),
            None if header.correlation_id == NO_ID else header.correlation_id,
            *rows.plain_values(header),
        )

    def _changing_row(self, header: Header) -> tuple[Any, ...]:
        return (
            self._facility_id(header.sending_facility),
            header.state,
            header.position,
            header.backout_count,
            header.hops,
            header.error,
            header.expires_at,
            header.set_failed,
            header.key,
        )

    def _facility_id(self, name: str) -> int:
        if name not in self._facility_ids:
            if len(self._facility_ids) >= _MOST_CACHED_FACILITIES:
                self._facility_ids.clear()
            if found := self._fetch(sql.FIND_FACILITY, (name,)):
                self._facility_ids[name] = found[0][0]
            else:
                inserted = self._database.execute_sql(sql.INSERT_FACILITY, (name,))
                self._facility_ids[name] = inserted.lastrowid
        return self._facility_ids[name]

    def _trim_history(self, queue_id: int, surplus: int) -> None:
        for done in range(0, surplus, _DELETION_CHUNK):
            count = min(surplus - done, _DELETION_CHUNK)
            oldest = []
            for state in HISTORY_STATES:
                oldest += self._fetch(sql.OLDEST, (queue_id, state, count))
            self._delete(sorted(oldest, key=lambda row: row[-1])[:count])

    def _delete(self, doomed: Sequence[Sequence[Any]]) -> None:
        """A body and a journey go with the last header that needs them."""
        shared = [{"id": row[1], "body": row[2]} for row in doomed]
        self._each(sql.DELETE_HEADER, [row[:1] for row in doomed])
        self._each(sql.DELETE_UNUSED_BODY, shared)
        self._each(sql.DELETE_UNUSED_JOURNEY, shared)

    # Writing definitions

    def redefine(
        self, definitions: Definitions, renames: Mapping[str, str], surplus: Mapping[str, int]
    ) -> None:
        """Saves the definitions. A queue that they no longer have goes, with its messages."""
        database = self._database
        with self.transaction():
            text = definitions.model_dump_json()
            WorkspaceRow.update(definitions=text).execute(database)
            for old, new in renames.items():
                QueueRow.update(name=new).where(QueueRow.name == old).execute(database)
                TallyRow.update(device=new).where(TallyRow.device == old).execute(database)
                for mention in (JourneyRow.device, HeaderRow.reply_to, HeaderRow.original_queue):
                    mention.model.update({mention: new}).where(mention == old).execute(database)
            self._keep_only_queues({queue.name for queue in definitions.all(Queue)})
            for gone in {name for name, _ in self.handled_counts()} - set(definitions.by_name):
                TallyRow.delete().where(TallyRow.device == gone).execute(database)
            queue_ids = self._read_queue_ids()
            for queue, count in surplus.items():
                self._trim_history(queue_ids[queue], count)
        self._queue_ids = queue_ids

    def _keep_only_queues(self, names: set[str]) -> None:
        stored = self._read_queue_ids()
        for name in stored.keys() - names:
            while doomed := self._fetch(sql.SOME_OF_QUEUE, (stored[name], _DELETION_CHUNK)):
                self._delete(doomed)
            QueueRow.delete().where(QueueRow.name == name).execute(self._database)
        for name in sorted(names - stored.keys()):
            QueueRow.insert(name=name).execute(self._database)

    def _read_queue_ids(self) -> dict[str, int]:
        return dict(self._database.execute(QueueRow.select(QueueRow.name, QueueRow.id)).fetchall())

    def _fetch(self, statement: str, values: Sequence[Any] | Mapping[str, Any]) -> list[Any]:
        return list(self._database.execute_sql(statement, values))

    def _each(self, statement: str, batch: Iterable[Any]) -> None:
        if batch:
            self._database.cursor().executemany(statement, batch)
