"""The database of one library, shared safely between threads and processes."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from organizer.library.errors import DamagedLibrary, LibraryError
from organizer.library.text import fold

DATABASE = "library.sqlite"
EVIDENCE = "evidence"
DRAGGED = "dragged clips"
"""The clips stay, since an editor may go on referring to a file that was dropped on it."""
PATIENCE = 60.0
"""Seconds to wait for another process to finish writing."""

Values: TypeAlias = Sequence[Any] | Mapping[str, Any]


class _Connection(sqlite3.Connection):
    """Unlike its base, it can be held weakly, and so closes when its thread ends."""

    durable = True


class Store:
    """Each thread has its own connection. Readers never wait; writers take turns."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / DATABASE
        self.writable = all(os.access(path, os.W_OK) for path in (folder, self.path) if path.exists())
        self.cache: dict[str, Any] = {}
        """For use inside `write`. Emptied when a write fails, or another process has written."""
        self._local = threading.local()
        self._connections: weakref.WeakSet[_Connection] = weakref.WeakSet()
        self._writing = threading.RLock()
        self._written = -1

    @property
    def connection(self) -> _Connection:
        if not hasattr(self._local, "connection"):
            self._local.connection = self._connect()
            self._connections.add(self._local.connection)
        return self._local.connection

    def _connect(self) -> _Connection:
        # Without a log to read, SQLite would have to make one, which a read-only folder does not allow.
        logged = Path(f"{self.path}-wal").exists()
        mode = "mode=rwc" if self.writable else "mode=ro" if logged else "immutable=1"
        uri = f"{self.path.as_uri()}?{mode}"
        db = sqlite3.connect(
            uri, PATIENCE, isolation_level=None, check_same_thread=False, factory=_Connection, uri=True
        )
        db.create_function("fold", 1, fold, deterministic=True)
        db.executescript(
            """PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = FULL;
            PRAGMA temp_store = MEMORY; PRAGMA cache_size = -32000; PRAGMA journal_size_limit = 8000000"""
        )
        return db

    def rows(self, sql: str, values: Values = ()) -> list[Any]:
        try:
            return self.connection.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self.explained(error) from error

    def column(self, sql: str, values: Values = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, values)]

    def value(self, sql: str, values: Values = ()) -> Any:
        """The first value of the first row, or None."""
        rows = self.rows(sql, values)
        return rows[0][0] if rows else None

    def run(self, sql: str, values: Values = ()) -> int:
        """Run a statement, inside `write`. Gives the id of the row, if it inserted one."""
        return self.connection.execute(sql, values).lastrowid or 0

    def run_many(self, sql: str, rows: Iterable[Values]) -> None:
        self.connection.executemany(sql, rows)

    @property
    def has_written(self) -> bool:
        return self._written > 0

    def revision(self) -> int:
        """A number that grows whenever any process changes the library."""
        return self.value("SELECT revision FROM state")

    @contextmanager
    def read(self) -> Iterator[None]:
        """Let several queries see one state of the library."""
        self.rows("SAVEPOINT reading")
        try:
            yield
        finally:
            if self.connection.in_transaction:
                self.rows("RELEASE reading")

    @contextmanager
    def write(self, *, durable: bool = True) -> Iterator[None]:
        """All or nothing; inside another `write`, part of that one.

        Work that can be redone need not be `durable`, that is, on the disk before it returns.
        """
        with self.lock(durable=durable) as outermost:
            if outermost:
                revision = self.value("UPDATE state SET revision = revision + 1 RETURNING revision")
                if revision != self._written + 1:
                    self.cache.clear()
                self._written = revision
            yield

    @contextmanager
    def lock(self, *, durable: bool = True) -> Iterator[bool]:
        """A transaction that keeps every other writer out. Yields False if this thread was already in one."""
        if not self.writable:
            raise LibraryError(f"The library in {self.folder} is read-only, so nothing was changed.")
        with self._writing:
            db = self.connection
            if db.in_transaction:
                yield False
                return
            try:
                if durable != db.durable:
                    db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                    db.durable = durable
                db.execute("BEGIN IMMEDIATE")
                yield True
                db.execute("COMMIT")
            except BaseException as error:
                self._written = -1
                self.cache.clear()
                with suppress(sqlite3.Error):
                    db.rollback()
                if isinstance(error, sqlite3.DatabaseError | OSError):
                    raise self.explained(error) from error
                raise

    def explained(self, error: sqlite3.Error | OSError) -> Exception:
        """The error in the user's words, if the cause lies with the disk or another program."""
        if isinstance(error, OSError):
            return LibraryError(f"The library in {self.folder} could not be written: {error.strerror or error}.")
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                return DamagedLibrary(self.folder)
            case sqlite3.SQLITE_FULL:
                cause = "is on a disk that is full"
            case sqlite3.SQLITE_IOERR:
                cause = "is on a disk that is full, unplugged or failing"
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                cause = "is read-only or cannot be opened"
            case sqlite3.SQLITE_BUSY:
                cause = "is being kept busy by another program"
            case _:
                return error
        return LibraryError(f"The library in {self.folder} {cause}. What was already saved is safe.")

    def close(self) -> None:
        """Close every thread's connection. Their work must have ended."""
        for db in list(self._connections):
            db.close()
        self._local = threading.local()
