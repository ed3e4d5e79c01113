"""Brings a workspace saved by an earlier release up to the present format."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from peewee import SqliteDatabase

Migration = Callable[[SqliteDatabase], None]

# The first takes format 1 to format 2, and so on. A released migration is never edited.
MIGRATIONS: Sequence[Migration] = ()
FORMAT_VERSION = len(MIGRATIONS) + 1


def migrate(
    database: SqliteDatabase, path: Path, migrations: Sequence[Migration] = MIGRATIONS
) -> None:
    """Backs the file up, then commits each migration that is due together with its number."""
    version = database.user_version
    due = migrations[version - 1 :]
    if not due:
        return
    database.execute_sql("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    # Copying opens the file, and closing any handle on it would drop SQLite's own locks.
    database.close()
    shutil.copy(path, path.with_name(f"{path.name}.format{version}.bak"))
    database.connect()
    for number, migration in enumerate(due, start=version + 1):
        with database.atomic():
            migration(database)
            database.user_version = number
