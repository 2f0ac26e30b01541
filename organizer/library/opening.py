"""Opening a library: making it, bringing its format up to date, or refusing it untouched."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from organizer.library import schema
from organizer.library.backups import Backups
from organizer.library.errors import DamagedLibrary, LibraryError, NewerLibrary
from organizer.library.store import Store


def open_store(folder: Path) -> Store:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        store = Store(folder)
        if not store.path.exists():
            _begin(store)
    except OSError as error:
        raise LibraryError(f"A library cannot be kept in {folder}: {error.strerror}.") from error
    try:
        _prepare(store)
    except BaseException:
        store.close()
        raise
    return store


def _begin(store: Store) -> None:
    if Backups(store).all():
        raise DamagedLibrary(store.folder)
    if not any(store.folder.iterdir()):
        with suppress(OSError):  # not every disk has permissions
            store.folder.chmod(0o700)
    store.path.touch(0o600)


def _prepare(store: Store) -> None:
    with store.read():
        version, latest = store.value("PRAGMA user_version"), len(schema.MIGRATIONS)
        if version > latest:
            raise NewerLibrary(
                f"The library in {store.folder} has format {version}, and this version of Audio Organizer reads up to "
                f"format {latest}. It has not been changed. Update Audio Organizer to open it."
            )
        tables = store.value("SELECT count(*) FROM sqlite_master")
        if version < 1 and (tables or Backups(store).all()):
            raise DamagedLibrary(store.folder)
    if store.writable:
        _log_ahead(store)
    if version < latest:
        if version:
            Backups(store).make("migration")
        _migrate(store)
    if store.writable and store.value("SELECT 1 FROM unerased LIMIT 1"):
        from organizer.library import forgetting

        with suppress(LibraryError):  # such as a backup drive that is still unplugged; tried again next time
            forgetting.erase(store)


def _log_ahead(store: Store) -> None:
    """SQLite does not wait for the lock that this switch needs, and two programs may be making the library at once."""
    for _ in range(50):
        with suppress(LibraryError):
            store.rows("PRAGMA journal_mode = WAL")
            return
        time.sleep(0.02)
    store.rows("PRAGMA journal_mode = WAL")


def _migrate(store: Store) -> None:
    """All the steps are one transaction, so a kill leaves the old format or the new."""
    with store.lock():
        for migration in schema.MIGRATIONS[store.value("PRAGMA user_version") :]:
            for statement in _statements(migration()):
                store.run(statement)
        store.run(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit the transaction first."""
    statement = ""
    for part in script.split(";"):
        statement += f"{part};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
