"""Between header rows and the values that the rest of the workbench sees."""

from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

from workbench.model.message import NO_ID, Header, Message, MessageType, State

_LOOKED_UP = ("queue", "sending_facility", "correlation_id")
PLAIN_COLUMNS = tuple(field.name for field in fields(Header) if field.name not in _LOOKED_UP)
plain_values = attrgetter(*PLAIN_COLUMNS)

_NAMES = (*_LOOKED_UP, *PLAIN_COLUMNS, "body")
_COLUMNS = "queue.name, facility.name, correlation_id, " + ", ".join(
    f"header.{column}" for column in PLAIN_COLUMNS
)
_TABLES = """header
    CROSS JOIN queue ON queue.id = queue_id
    CROSS JOIN facility ON facility.id = facility_id"""

SELECT_HEADERS = f"SELECT {_COLUMNS} FROM {_TABLES}"
SELECT_MESSAGES = f"SELECT {_COLUMNS}, data FROM {_TABLES} CROSS JOIN body ON body.key = body_key"


def to_header(row: Sequence[Any]) -> Header:
    return Header(**_values(row))


def to_message(row: Sequence[Any]) -> Message:
    return Message(**_values(row))


def _values(row: Sequence[Any]) -> dict[str, Any]:
    values = dict(zip(_NAMES, row, strict=False))
    values["state"] = State(values["state"])
    values["message_type"] = MessageType(values["message_type"])
    values["correlation_id"] = values["correlation_id"] or NO_ID
    for flag in ("persistent", "encoding_assumed", "set_failed"):
        values[flag] = bool(values[flag])
    return values
