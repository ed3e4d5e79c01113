"""Opening a workspace file: who owns it, whether it is ours, and what to say when it fails."""

import os
import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

import filelock
from peewee import SqliteDatabase

from workbench.model.errors import WorkspaceError
from workbench.store.failures import DAMAGED, FAILURES, FOREIGN, READ_ONLY, explained, refusal
from workbench.store.migrations import FORMAT_VERSION, migrate
from workbench.store.tables import create_tables

APPLICATION_ID = int.from_bytes(b"QWBK")
_OWNER_ONLY = 0o600
_FROZEN = "mode=ro&immutable=1"
_LARGEST_CHECKED = 32 * 1024 * 1024
_OWNERS_SETTINGS: dict[str, int | str] = {
    "synchronous": "full",
    "fullfsync": 1,  # Without it, macOS leaves a commit in the drive's cache.
    "secure_delete": "fast",  # Builds differ. Compacting erases the rest.
    "journal_size_limit": 16 * 1024 * 1024,
}
# A reader holds the lock for an instant to learn whether there is an owner.
_LOCK_PATIENCE = 0.25


def _uri(path: PurePath, options: str) -> str:
    """SQLite refuses a host's name, so that of a Windows share becomes part of the path."""
    address = re.sub("^file://(?!/)", "file:////", path.as_uri())
    return f"{address}?{options}"


def connect(path: Path, **pragmas: int | str) -> SqliteDatabase:
    """One connection, which any thread may use so long as only one does at a time."""
    # Even to read, SQLite would otherwise make files beside it.
    is_frozen = not is_writable(path) and not Path(f"{path}-wal").exists()
    database = SqliteDatabase(
        _uri(path, _FROZEN if is_frozen else "mode=rw"),
        uri=True,
        pragmas=pragmas,
        thread_safe=False,
        check_same_thread=False,
        autoconnect=False,
    )
    database.connect()
    return database


@contextmanager
def drafting(path: Path) -> Iterator[SqliteDatabase]:
    """Builds a file under another name, so that a kill never leaves half a workspace."""
    handle, name = tempfile.mkstemp(".new", path.name[:100], path.parent)
    os.close(handle)
    try:
        with closing(connect(Path(name), journal_mode="memory")) as database:
            yield database
        # SQLite would replay the log of an earlier file of this name into the new one.
        for suffix in ("-wal", "-shm"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def is_writable(path: Path) -> bool:
    return all(os.access(each, os.W_OK) for each in (path, path.parent) if each.exists())


def is_workspace(path: Path) -> bool:
    """Whether a file under any name is a workspace, of whatever format."""
    try:
        return path.is_file() and _identity(path.resolve())[0] == APPLICATION_ID
    except FAILURES:
        return False


def _identity(path: Path) -> tuple[int, int]:
    with closing(sqlite3.connect(_uri(path, _FROZEN), uri=True)) as peek:
        # Without its log, a file that is in the middle of a checkpoint looks cut short.
        peek.execute("PRAGMA writable_schema = ON")
        (application,) = peek.execute("PRAGMA application_id").fetchone()
        (version,) = peek.execute("PRAGMA user_version").fetchone()
    return application, version


def check_is_workspace(path: Path) -> None:
    """Refuses a foreign or newer file, without writing a byte to it or beside it."""
    if not path.is_file():
        cause = "is a folder, not a workspace" if path.is_dir() else "does not exist"
        raise WorkspaceError(f"{path} {cause}.")
    application, version = _identity(path)
    if application != APPLICATION_ID:
        raise refusal(path, FOREIGN)
    check_version(path, version)


def check_version(path: Path, version: int) -> None:
    if version < 1:
        raise refusal(path, DAMAGED)
    if version > FORMAT_VERSION:
        raise WorkspaceError(
            f"{path} was saved by a newer Queue Workbench (format {version}; this one reads up "
            f"to {FORMAT_VERSION}). Upgrade to open it."
        )


def _lock_for(path: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(f"{path}.lock", mode=_OWNER_ONLY, thread_local=False)


def has_owner(path: Path) -> bool:
    try:
        with _lock_for(path).acquire(blocking=False):
            return False
    except filelock.Timeout:
        return True
    except OSError:
        return False  # The folder is read-only, so nothing owns it.


class OwnedFile:
    """A workspace that this process alone may change, until it closes it or dies."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.parent.is_dir():
            raise WorkspaceError(f"{path} cannot be made: its folder does not exist.")
        with explained(path):
            if not self._is_blank():
                check_is_workspace(path)
            if not is_writable(path):
                raise refusal(path, READ_ONLY)
            self._lock = self._take_ownership()
            try:
                self.database = self._open()
            except BaseException:
                self._lock.release()
                raise

    def close(self) -> None:
        try:
            self.database.close()
        finally:
            self._lock.release()

    def _is_blank(self) -> bool:
        return not self.path.exists() or (self.path.is_file() and not self.path.stat().st_size)

    def _take_ownership(self) -> filelock.BaseFileLock:
        lock = _lock_for(self.path)
        try:
            lock.acquire(timeout=_LOCK_PATIENCE)
        except filelock.Timeout:
            raise WorkspaceError(
                f"{self.path} is in use: another window or program has it open. "
                "Close it there first."
            ) from None
        return lock

    def _open(self) -> SqliteDatabase:
        if self._is_blank():
            self._create()
        database = connect(self.path, **_OWNERS_SETTINGS)
        try:
            check_version(self.path, database.user_version)
            self._check_soundness(database)
            database.journal_mode = "wal"
            migrate(database, self.path)
        except BaseException:
            database.close()
            raise
        return database

    def _check_soundness(self, database: SqliteDatabase) -> None:
        """A larger file would take too long, so its damage shows when that part is read."""
        is_small = self.path.stat().st_size <= _LARGEST_CHECKED
        if is_small and list(database.execute_sql("PRAGMA quick_check(1)")) != [("ok",)]:
            raise refusal(self.path, DAMAGED)

    def _create(self) -> None:
        with drafting(self.path) as database, database.atomic():
            database.application_id = APPLICATION_ID
            database.user_version = FORMAT_VERSION
            create_tables(database)
