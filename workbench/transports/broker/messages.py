"""A message as AMQP carries it. What AMQP has no field for goes in application properties."""

import hashlib
import json
from typing import Any
from uuid import UUID

import proton

from workbench.engine.draft import Draft, read_body
from workbench.formats.encoding import text_codec
from workbench.model.message import ID_SIZE, MOST_HOPS, NO_ID, MessageType
from workbench.model.names import MAX_NAME_LENGTH
from workbench.model.wording import storable
from workbench.transports.intake import Arrival

_DATA_SECTION = (0x75, "amqp:data:binary")
_HIGHEST_PRIORITY = 255
_LONGEST_LIFE_SECONDS = (2**32 - 1) // 1000


def to_amqp(draft: Draft, transfer_id: str, now: float) -> Any:
    message = proton.Message(
        body=draft.body,
        inferred=True,  # A data section, which every broker passes on untouched.
        id=draft.message_id,
        correlation_id=None if draft.correlation_id == NO_ID else draft.correlation_id,
        reply_to=draft.reply_to,
        priority=min(draft.priority or 0, _HIGHEST_PRIORITY),
        durable=bool(draft.persistent),
        properties={
            "sending_facility": draft.content.sending_facility,
            "workbench_transfer_id": transfer_id,
            "workbench_message_type": str(draft.message_type),
            "workbench_encoding": "" if draft.content.encoding_assumed else draft.content.encoding,
            "workbench_hops": str(draft.hops),
        },
    )
    if draft.expires_at is not None:
        message.ttl = min(max(draft.expires_at - now, 0.001), _LONGEST_LIFE_SECONDS)
    return message


def from_amqp(encoded: bytes, address: str, note: str, now: float) -> Arrival:
    """One that cannot be decoded is stored as it came: neither lost nor in the way."""
    try:
        return _arrival(_decoded(encoded), address, note, now)
    except (proton.ProtonException, ValueError, TypeError):
        body, content = read_body(encoded)
        note = f"{note}, as it came, because its AMQP could not be decoded"
        return Arrival(Draft(body=body, content=content, persistent=True, note=note))


def _decoded(encoded: bytes) -> Any:
    """Proton keeps only one of a body's data sections."""
    message, sections = proton.Message(), []
    message.decode(encoded)
    while encoded:
        data = proton.Data()
        encoded = encoded[data.decode(encoded) :]
        data.rewind()
        data.next()
        section = data.get_object()
        if getattr(section, "descriptor", None) in _DATA_SECTION:
            sections.append(bytes(section.value))
    if sections:
        message.body = b"".join(sections)
    return message


def _arrival(message: Any, address: str, note: str, now: float) -> Arrival:
    """Any program may have sent it, so a value that does not fit is left out or cut to fit."""
    properties = message.properties if isinstance(message.properties, dict) else {}
    texts = {name: storable(each) for name, each in properties.items() if isinstance(each, str)}
    encoding = texts.get("workbench_encoding")
    body, content = read_body(
        _body(message.body),
        texts.get("sending_facility"),
        encoding if encoding and text_codec(encoding) else None,
    )
    reply_to = message.reply_to if len(message.reply_to or "") <= MAX_NAME_LENGTH else None
    hops = texts.get("workbench_hops", "")
    draft = Draft(
        body=body,
        content=content,
        message_id=_id(message.id),
        correlation_id=_id(message.correlation_id) or NO_ID,
        reply_to=reply_to or None,
        message_type=_message_type(texts.get("workbench_message_type"), reply_to),
        priority=message.priority,
        persistent=bool(message.durable),
        expires_at=now + message.ttl if message.ttl else None,
        hops=min(int(hops[:9]), MOST_HOPS) if hops.isdecimal() else 0,
        note=note,
    )
    # A broker may copy one transfer to several queues, and each copy is then wanted.
    transfer_id = texts.get("workbench_transfer_id")
    return Arrival(draft, f"{address}/{transfer_id}" if transfer_id else None)


def _body(value: object) -> bytes | str:
    if isinstance(value, bytes | memoryview):
        return bytes(value)
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, default=str, ensure_ascii=False)
    except TypeError:  # A map whose keys JSON cannot have.
        return repr(value)


def _id(value: object) -> bytes | None:
    """One that is too long is hashed, so that a request and its reply still match."""
    if isinstance(value, UUID):
        value = value.bytes
    if value is None:
        return None
    data = bytes(value) if isinstance(value, bytes | memoryview) else str(value).encode()
    fitted = hashlib.sha256(data).digest()[:ID_SIZE] if len(data) > ID_SIZE else data
    return fitted.ljust(ID_SIZE, b"\0") if any(fitted) else None


def _message_type(said: str | None, reply_to: str | None) -> MessageType:
    default = MessageType.REQUEST if reply_to else MessageType.DATAGRAM
    kind = next((each for each in MessageType if each == said), default)
    return default if kind is MessageType.REQUEST else kind
