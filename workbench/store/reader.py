"""Reads committed data from any thread or process, and never holds up the owner."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Self

from peewee import SqliteDatabase

from workbench.model.definitions import Definitions
from workbench.model.errors import WorkspaceError
from workbench.model.filters import MessageFilter
from workbench.model.journey import JourneyEvent
from workbench.model.message import Header, Message
from workbench.store.file import check_is_workspace, connect, explained, has_owner
from workbench.store.migrations import FORMAT_VERSION
from workbench.store.queries import Queries

_CHUNK = 2_000


class Reader:
    def __init__(self, path: Path, *, hide_volatile: bool = False) -> None:
        self.path = path
        self._hide_volatile = hide_volatile
        self._idle: list[tuple[SqliteDatabase, Queries]] = []
        self._lock = threading.Lock()
        self._closed = False

    @classmethod
    def beside_owner(cls, path: Path) -> Self:
        """For a process that only looks. With no owner, non-persistent messages count as gone."""
        path = path.resolve()
        with explained(path):
            check_is_workspace(path)
            return cls(path, hide_volatile=not has_owner(path))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            while self._idle:
                self._idle.pop()[0].close()

    def definitions(self) -> Definitions:
        with self._borrowed() as queries:
            return queries.definitions()

    def search(self, wanted: MessageFilter, limit: int | None = None) -> Iterator[Sequence[int]]:
        """The keys of the matching messages, in order, in batches.

        A text search yields after every chunk, hits or none, so that its caller can stop it.
        """
        with self._borrowed() as queries:
            keys = queries.keys(wanted, None if wanted.text else limit)
        if not wanted.text:
            yield keys
            return
        for chunk in _chunks(keys):
            with self._borrowed() as queries:
                hits = queries.containing(chunk, wanted.text)
            yield hits

    def count(self, wanted: MessageFilter) -> int:
        if wanted.text:
            return sum(map(len, self.search(wanted)))
        with self._borrowed() as queries:
            return queries.count(wanted)

    def messages(self, wanted: MessageFilter, limit: int | None = None) -> Iterator[Message]:
        """Loaded one at a time; one that leaves the wanted state meanwhile is left out."""
        loaded = (self.message(key) for batch in self.search(wanted, limit) for key in batch)
        return islice(
            (each for each in loaded if each and wanted.state in (None, each.state)), limit
        )

    def headers(self, keys: Sequence[int]) -> list[Header]:
        with self._borrowed() as queries:
            return queries.headers(keys)

    def message(self, key: int) -> Message | None:
        with self._borrowed() as queries:
            return queries.message(key)

    def journey(self, message_id: bytes) -> list[JourneyEvent]:
        with self._borrowed() as queries:
            return queries.journey(message_id)

    @contextmanager
    def _borrowed(self) -> Iterator[Queries]:
        with self._lock:
            if self._closed:
                raise WorkspaceError(f"{self.path} has been closed.")
            database, queries = self._idle.pop() if self._idle else self._connect()
        try:
            yield queries
        finally:
            with self._lock:
                if self._closed:
                    database.close()
                else:
                    self._idle.append((database, queries))

    def _connect(self) -> tuple[SqliteDatabase, Queries]:
        with explained(self.path):
            database = connect(self.path, query_only=1)
            if database.user_version != FORMAT_VERSION:
                database.close()
                raise WorkspaceError(
                    f"{self.path} has another format. Open it once to bring it up to date."
                )
            return database, Queries(database, self.path, hide_volatile=self._hide_volatile)


def _chunks(keys: Sequence[int]) -> Iterator[Sequence[int]]:
    return (keys[start : start + _CHUNK] for start in range(0, len(keys), _CHUNK))
