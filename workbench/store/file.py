"""Opening a workspace file: who owns it, whether it is ours, and what to say when it fails."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock
from peewee import PeeweeException, SqliteDatabase

from workbench.model.errors import WorkspaceError
from workbench.store.migrations import FORMAT_VERSION, migrate
from workbench.store.tables import create_tables

APPLICATION_ID = int.from_bytes(b"QWBK")
_OWNER_ONLY = 0o600
_OWNERS_SETTINGS: dict[str, int | str] = {
    "synchronous": "full",
    "journal_size_limit": 16 * 1024 * 1024,
}
# A reader holds the lock for an instant to learn whether there is an owner.
_LOCK_PATIENCE = 0.25

_CAUSES = {
    "SQLITE_FULL": "cannot be written: the disk is full.",
    "SQLITE_READONLY": "cannot be written: the file or its folder is read-only.",
    "SQLITE_CANTOPEN": "cannot be opened: check that you may write to it and to its folder.",
    "SQLITE_NOTADB": "is not a Queue Workbench workspace.",
    "SQLITE_CORRUPT": "is damaged. Restore it from a backup.",
    "SQLITE_BUSY": "is being changed by another program.",
}


FAILURES = (PeeweeException, sqlite3.Error, OSError)


def explanation(path: Path, error: Exception) -> WorkspaceError:
    """What the database or the disk has raised, as a sentence about the workspace."""
    if isinstance(error, OSError):
        return WorkspaceError(f"{path} cannot be used: {error.strerror or error}.")
    original = getattr(error, "orig", error)
    code = "_".join(getattr(original, "sqlite_errorname", "").split("_")[:2])
    return WorkspaceError(f"{path} {_CAUSES.get(code, f'cannot be used: {error}.')}")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        raise explanation(path, error) from error


def connect(path: Path, **pragmas: int | str) -> SqliteDatabase:
    """One connection, which any thread may use so long as only one does at a time."""
    database = SqliteDatabase(
        f"{path.as_uri()}?mode=rw",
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


def is_workspace(path: Path) -> bool:
    """Whether a file under any name is a workspace, of whatever format."""
    try:
        return path.is_file() and _identity(path.resolve())[0] == APPLICATION_ID
    except (sqlite3.Error, OSError):
        return False


def _identity(path: Path) -> tuple[int, int]:
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True)) as peek:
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
        raise WorkspaceError(f"{path} {_CAUSES['SQLITE_NOTADB']}")
    check_version(path, version)


def check_version(path: Path, version: int) -> None:
    if version < 1:
        raise WorkspaceError(f"{path} {_CAUSES['SQLITE_CORRUPT']}")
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


class OwnedFile:
    """A workspace that this process alone may change, until it closes it or dies."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.parent.is_dir():
            raise WorkspaceError(f"{path} cannot be made: its folder does not exist.")
        with explained(path):
            if not self._is_blank():
                check_is_workspace(path)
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
            database.journal_mode = "wal"
            migrate(database, self.path)
        except BaseException:
            database.close()
            raise
        return database

    def _create(self) -> None:
        with drafting(self.path) as database, database.atomic():
            database.application_id = APPLICATION_ID
            database.user_version = FORMAT_VERSION
            create_tables(database)
