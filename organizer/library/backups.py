"""Copies of the database, which holds all that the user said. Evidence is left out, since it can be remade."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from organizer.library.errors import DamagedLibrary, LibraryError
from organizer.library.paths import AnyPath, absolute, stored_path
from organizer.library.store import DATABASE, Store

KEPT = 7
"""Of each kind: daily, made by hand, and made before a migration."""
DAMAGED = "damaged"
_BACKUPS = "library-????-??-??-????????????-*.sqlite"
_CHOICE = "backup-folder"  # a file of its own, since it is needed when the database cannot be read


class Backups:
    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def folder(self) -> Path:
        choice = self._store.folder / _CHOICE
        return stored_path(choice.read_bytes()) if choice.exists() else self._store.folder / "backups"

    def all(self) -> list[Path]:
        """Newest first."""
        return sorted(self.folder.glob(_BACKUPS), reverse=True)

    def daily(self) -> Path | None:
        """Make today's backup, unless there is one, or the user has said nothing yet and so all can be remade."""
        today = self.folder.glob(f"library-{datetime.now():%Y-%m-%d}-*.sqlite")
        due = (
            self._store.writable
            and not any(today)
            and (self.all() or self._store.value("SELECT 1 FROM history LIMIT 1"))
        )
        return self.make("daily") if due else None

    def check(self) -> None:
        """Read the whole database, and raise `DamagedLibrary` if it is."""
        if self._store.value("PRAGMA quick_check(1)") != "ok":
            raise DamagedLibrary(self._store.folder)

    def make(self, kind: str = "manual") -> Path:
        self.check()  # damage must not displace a sound backup
        # Under the lock, so that a person who is being forgotten cannot slip into a backup afterwards.
        with self._store.lock():
            target = self.folder / f"library-{datetime.now():%Y-%m-%d-%H%M%S%f}-{kind}.sqlite"
            try:
                self._copy(target)
                for old in [path for path in self.all() if path.stem.endswith(kind)][KEPT:]:
                    old.unlink()
            except (OSError, sqlite3.OperationalError) as error:
                cause = getattr(error, "strerror", None) or error
                raise LibraryError(f"No backup could be written to {self.folder}: {cause}.") from error
        return target

    def _copy(self, target: Path) -> None:
        target.parent.mkdir(0o700, exist_ok=True)
        draft = target.with_name("library-backup.part")
        draft.unlink(missing_ok=True)
        draft.touch(0o600)
        try:
            with closing(sqlite3.connect(self._store.path)) as source, closing(sqlite3.connect(draft)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                source.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")
            _flush(draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def move_to(self, folder: AnyPath) -> Path:
        """Keep the backups, old and new, in a folder of their own inside this one, which is given."""
        target = absolute(folder) / f"audio-organizer-backups-{os.urandom(3).hex()}"
        with self._store.lock():
            earlier, draft = self.all(), self._store.folder / f"{_CHOICE}.part"
            try:
                target.mkdir(0o700, parents=True)
                for path in earlier:
                    shutil.copy2(path, target)
            except OSError as error:
                shutil.rmtree(target, ignore_errors=True)
                raise LibraryError(f"Backups cannot be kept in {target.parent}: {error.strerror}.") from error
            draft.write_bytes(os.fsencode(target))
            draft.replace(self._store.folder / _CHOICE)
            for path in earlier:
                path.unlink()
        return target

    def replace_all(self) -> None:
        """Leave one new backup, and no older copy of the database."""
        newest = self.make()
        for path in set(self.all()) - {newest}:
            path.unlink()
        for aside in (self._store.folder / DAMAGED).glob("????-??-??-????????????"):
            shutil.rmtree(aside)


def available(folder: Path) -> list[Path]:
    """The backups of the library in a folder, newest first, without opening it."""
    return Backups(Store(absolute(folder))).all()


def recover(folder: Path, backup: Path | None = None) -> Path | None:
    """Set the database aside, and put `backup` or the newest sound one in its place. Gives the one that was used.

    With no sound backup the library starts empty. No program may have it open.
    """
    folder = absolute(folder)
    chosen = next(filter(_is_sound, [backup] if backup else available(folder)), None)
    if backup and not chosen:
        raise LibraryError(f"{backup} is not a sound backup of a library.")
    aside, draft = folder / DAMAGED / f"{datetime.now():%Y-%m-%d-%H%M%S%f}", folder / "library-recovered.part"
    try:
        if chosen:
            draft.touch(0o600)
            shutil.copyfile(chosen, draft)
            _flush(draft)
        aside.mkdir(parents=True)
        for path in [*sorted(folder.glob(f"{DATABASE}*")), *([] if chosen else available(folder))]:
            shutil.move(path, aside)
        if chosen:
            draft.replace(folder / DATABASE)
    except OSError as error:
        raise LibraryError(f"The library in {folder} could not be recovered: {error.strerror}.") from error
    return chosen


def _is_sound(backup: Path) -> bool:
    uri = f"{backup.absolute().as_uri()}?immutable=1"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as db:
        return db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",) and bool(db.execute("SELECT * FROM state"))
    return False


def _flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())
