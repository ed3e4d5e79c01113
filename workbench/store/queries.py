"""Questions about committed data, asked on one connection.

Every result is fetched whole: an unfinished cursor would keep the write-ahead log growing.
"""

import json
import re
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from peewee import SQL, Case, Cast, SqliteDatabase, fn

from workbench.model.definitions import Definitions
from workbench.model.errors import DefinitionError, WorkspaceError
from workbench.model.filters import MessageFilter, Wildcard
from workbench.model.journey import Happening, JourneyEvent
from workbench.model.message import Header, Message
from workbench.store import rows
from workbench.store.file import explained
from workbench.store.tables import (
    IS_VOLATILE,
    BodyRow,
    FacilityRow,
    HeaderRow,
    JourneyRow,
    QueueRow,
    WorkspaceRow,
)

_AMONG_KEYS = "WHERE header.key IN (SELECT value FROM json_each(?))"
_LONGEST_LIKE = 1_000


class Queries:
    def __init__(
        self, database: SqliteDatabase, path: Path, *, hide_volatile: bool = False
    ) -> None:
        self._database = database
        self._path = path
        self._hide_volatile = hide_volatile
        database.connection().create_function("has_text", 3, _contains, deterministic=True)

    def definitions(self) -> Definitions:
        try:
            [(text,)] = self._fetch(WorkspaceRow.select(WorkspaceRow.definitions))
            return Definitions.of(json.loads(text))
        except (DefinitionError, ValueError) as error:
            raise WorkspaceError(
                f"{self._path} has definitions that cannot be read. {error}"
            ) from None

    def keys(self, wanted: MessageFilter, limit: int | None = None) -> Sequence[int]:
        """The messages whose headers match, in order. `containing` narrows them by their text."""
        query = self._select(wanted, HeaderRow.key).order_by(HeaderRow.position).limit(limit)
        with explained(self._path):
            return array("q", (key for (key,) in self._database.execute(query)))

    def count(self, wanted: MessageFilter) -> int:
        """How many headers match, whatever their text."""
        return int(self._fetch(self._select(wanted, fn.COUNT()))[0][0])

    def containing(self, keys: Sequence[int], text: str) -> list[int]:
        """Those of `keys` whose body has `text` in it, whatever its case and encoding."""
        query = (
            HeaderRow.select(HeaderRow.key)
            .join(BodyRow, on=BodyRow.key == HeaderRow.body_key)
            .where(_among(HeaderRow.key, keys), _has_text(text))
        )
        found = {key for (key,) in self._fetch(query)}
        return [key for key in keys if key in found]

    def headers(self, keys: Sequence[int]) -> list[Header]:
        """Those that are still stored, in the order asked for."""
        found = {
            each.key: each for each in map(rows.to_header, self._rows(rows.SELECT_HEADERS, keys))
        }
        return [found[key] for key in keys if key in found]

    def message(self, key: int) -> Message | None:
        return next(map(rows.to_message, self._rows(rows.SELECT_MESSAGES, [key])), None)

    def journey(self, message_id: bytes) -> list[JourneyEvent]:
        row = JourneyRow
        query = (
            row.select(row.sequence, row.at, row.kind, row.device, row.detail)
            .where(row.message_id == message_id)
            .order_by(row.sequence)
        )
        return [
            JourneyEvent(message_id, sequence, at, Happening(kind), device, detail)
            for sequence, at, kind, device, detail in self._fetch(query)
        ]

    def _select(self, wanted: MessageFilter, *columns: Any) -> Any:
        conditions: list[Any] = []
        if wanted.queue is not None:
            queue = QueueRow.select(QueueRow.id).where(QueueRow.name == wanted.queue)
            conditions.append(HeaderRow.queue_id == queue)
        if wanted.state is not None:
            conditions.append(HeaderRow.state == wanted.state.value)
        if wanted.facility is not None:
            conditions.append(_among(HeaderRow.facility_id, self._facility_ids(wanted.facility)))
        if wanted.keys is not None:
            conditions.append(_among(HeaderRow.key, wanted.keys))
        if self._hide_volatile:
            conditions.append(SQL(f"NOT ({IS_VOLATILE})"))
        query = HeaderRow.select(*columns)
        return query.where(*conditions) if conditions else query

    def _facility_ids(self, pattern: str) -> list[int]:
        wildcard = Wildcard(pattern)
        facilities = self._fetch(FacilityRow.select(FacilityRow.id, FacilityRow.name))
        return [number for number, name in facilities if wildcard.matches(name)]

    def _rows(self, select: str, keys: Sequence[int]) -> list[Any]:
        with explained(self._path):
            statement = f"{select} {_AMONG_KEYS}"
            return list(self._database.execute_sql(statement, (json.dumps(list(keys)),)))

    def _fetch(self, query: Any) -> list[Any]:
        with explained(self._path):
            return list(self._database.execute(query))


def _among(column: Any, numbers: Sequence[int]) -> Any:
    """One parameter however many numbers there are, since SQLite limits the parameters."""
    return column.in_(SQL("(SELECT value FROM json_each(?))", [json.dumps(list(numbers))]))


def _has_text(text: str) -> Any:
    decoded = fn.has_text(BodyRow.data, HeaderRow.encoding, text.casefold())
    if not (text.isascii() and text.isprintable()) or len(text) > _LONGEST_LIKE:
        return decoded
    # SQLite finds ASCII by itself, and faster, in any body that has no zero bytes.
    pattern = "%" + re.sub(r"[%_\\]", r"\\\g<0>", text) + "%"
    like = Cast(BodyRow.data, "TEXT").ilike(SQL(r"? ESCAPE '\'", [pattern]))
    return Case(None, [(fn.instr(BodyRow.data, SQL("x'00'")), decoded)], like)


def _contains(body: bytes, encoding: str, folded_text: str) -> bool:
    return folded_text in body.decode(encoding, errors="replace").casefold()
