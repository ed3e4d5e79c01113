"""The tables of a workspace. They are bound to no database: each query is handed its own."""

from peewee import (
    SQL,
    BlobField,
    BooleanField,
    CompositeKey,
    Database,
    FloatField,
    IntegerField,
    Model,
    SchemaManager,
    TextField,
)


class WorkspaceRow(Model):
    """The only row of its table."""

    definitions = TextField()
    reserved_sequence = IntegerField()

    class Meta:
        table_name = "workspace"


class QueueRow(Model):
    """Gives a queue an id, so that renaming it touches no message."""

    id = IntegerField(primary_key=True)
    name = TextField(unique=True)

    class Meta:
        table_name = "queue"


class FacilityRow(Model):
    """Few enough to match a wildcard against, which spares a scan of the messages."""

    id = IntegerField(primary_key=True)
    name = TextField(unique=True)

    class Meta:
        table_name = "facility"


class TallyRow(Model):
    """A lifetime total, which outlives the messages that it counts."""

    device = TextField()
    state = TextField()
    total = IntegerField()

    class Meta:
        table_name = "tally"
        primary_key = CompositeKey("device", "state")
        without_rowid = True


class BodyRow(Model):
    """Shared by the copies of a message for as long as nothing changes the bytes."""

    key = IntegerField(primary_key=True)
    has_zero_bytes = BooleanField()  # SQLite's own search would stop at the first.
    data = BlobField()

    class Meta:
        table_name = "body"


class HeaderRow(Model):
    key = IntegerField(primary_key=True)
    queue_id = IntegerField()
    state = TextField()
    position = IntegerField()
    facility_id = IntegerField()
    body_key = IntegerField()
    message_id = BlobField()
    correlation_id = BlobField(null=True)
    reply_to = TextField(null=True)
    message_type = TextField()
    priority = IntegerField()
    persistent = BooleanField()
    backout_count = IntegerField()
    hops = IntegerField()
    put_at = FloatField()
    expires_at = FloatField(null=True)
    format = TextField()
    encoding = TextField()
    encoding_assumed = BooleanField()
    type = TextField()
    control_id = TextField()
    size = IntegerField()
    set_failed = BooleanField()
    dead_letter_reason = IntegerField(null=True)
    original_queue = TextField(null=True)
    error = TextField(null=True)

    class Meta:
        table_name = "header"


class JourneyRow(Model):
    message_id = BlobField()
    sequence = IntegerField()
    at = FloatField()
    kind = TextField()
    device = TextField()
    detail = TextField()
    related_id = BlobField(null=True)

    class Meta:
        table_name = "journey"
        primary_key = CompositeKey("message_id", "sequence")
        without_rowid = True


class ReceiptRow(Model):
    """A transfer that has been put. It outlives its message, so that a late repeat is known."""

    number = IntegerField(primary_key=True)
    transfer_id = TextField(unique=True)

    class Meta:
        table_name = "receipt"


IS_VOLATILE = "persistent = 0 AND state = 'queued'"


def _index_headers(name: str, *columns: str, where: str | None = None) -> None:
    fields = [getattr(HeaderRow, column) for column in columns]
    HeaderRow.add_index(*fields, name=name, where=SQL(where) if where else None)


# With the body's key in it, a text search need not read the headers themselves.
_index_headers("in_order", "queue_id", "state", "position", "body_key")
_index_headers("by_facility", "queue_id", "state", "facility_id", "position")
_index_headers("by_message_id", "message_id")
_index_headers(
    "by_correlation_id",
    *("correlation_id", "queue_id", "state", "position"),
    where="correlation_id IS NOT NULL",
)
_index_headers("volatile", "persistent", where=IS_VOLATILE)


def create_tables(database: Database) -> None:
    of_messages = (BodyRow, HeaderRow, JourneyRow, ReceiptRow)
    for table in (WorkspaceRow, QueueRow, FacilityRow, TallyRow, *of_messages):
        SchemaManager(table, database).create_all(safe=False)
    WorkspaceRow.insert(definitions="{}", reserved_sequence=0).execute(database)
