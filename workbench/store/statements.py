"""The SQL of the put and get path, built once: the query builder is several times slower."""

from workbench.store.rows import PLAIN_COLUMNS, SELECT_MESSAGES
from workbench.store.tables import IS_VOLATILE

_WRITTEN = ("queue_id", "facility_id", "correlation_id", *PLAIN_COLUMNS)

INSERT_BODY = "INSERT INTO body (key, has_zero_bytes, data) VALUES (?, ?, ?)"
INSERT_HEADER = (
    f"INSERT INTO header ({', '.join(_WRITTEN)}) VALUES ({', '.join('?' * len(_WRITTEN))})"
)
INSERT_EVENT = """
    INSERT INTO journey (message_id, sequence, at, kind, device, detail, related_id)
    VALUES (?, ?, ?, ?, ?, ?, ?)
"""
UPDATE_HEADER = """
    UPDATE header SET facility_id = ?, state = ?, position = ?, backout_count = ?, hops = ?,
        error = ?, expires_at = ?, set_failed = ?
    WHERE key = ?
"""
ADD_TO_TALLY = """
    INSERT INTO tally (device, state, total) VALUES (?, ?, ?)
    ON CONFLICT DO UPDATE SET total = total + excluded.total
"""
RESERVE_SEQUENCE = "UPDATE workspace SET reserved_sequence = ?"

FIND_RECEIPT = "SELECT 1 FROM receipt WHERE transfer_id = ?"
INSERT_RECEIPT = "INSERT INTO receipt (transfer_id) VALUES (?)"
FORGET_RECEIPTS = "DELETE FROM receipt WHERE transfer_id >= ? AND transfer_id < ?"
KEEP_LATEST_RECEIPTS = "DELETE FROM receipt WHERE number <= (SELECT max(number) FROM receipt) - ?"

FIND_FACILITY = "SELECT id FROM facility WHERE name = ?"
INSERT_FACILITY = "INSERT INTO facility (name) VALUES (?)"

LOAD_MESSAGE = f"{SELECT_MESSAGES} WHERE header.key = ?"

_WAITING = """
    SELECT position, key FROM header INDEXED BY {index}
    WHERE queue_id = :queue AND state = 'queued' AND position > :after {condition}
    ORDER BY position LIMIT :limit
"""
WAITING = _WAITING.format(index="in_order", condition="")
WAITING_BY_CORRELATION_ID = _WAITING.format(
    index="by_correlation_id", condition="AND correlation_id = :correlation_id"
)
WAITING_BY_MESSAGE_ID = _WAITING.format(
    index="by_message_id",
    condition="""AND message_id = :message_id
        AND (:correlation_id IS NULL OR correlation_id = :correlation_id)""",
)

# Each of these gives the rows that the three deletions below take.
_DOOMED = "SELECT key, message_id, body_key, position FROM header"
OLDEST = f"{_DOOMED} WHERE queue_id = ? AND state = ? ORDER BY position LIMIT ?"
SOME_OF_QUEUE = f"{_DOOMED} WHERE queue_id = ? LIMIT ?"
SOME_VOLATILE = f"{_DOOMED} WHERE {IS_VOLATILE} LIMIT ?"

DELETE_HEADER = "DELETE FROM header WHERE key = ?"
DELETE_UNUSED_BODY = """
    DELETE FROM body WHERE key = :body
    AND NOT EXISTS (SELECT 1 FROM header WHERE message_id = :id AND body_key = :body)
"""
DELETE_UNUSED_JOURNEY = """
    DELETE FROM journey WHERE message_id = :id
    AND NOT EXISTS (SELECT 1 FROM header WHERE message_id = :id)
"""
DELETE_UNUSED_FACILITIES = "DELETE FROM facility WHERE id NOT IN (SELECT facility_id FROM header)"
