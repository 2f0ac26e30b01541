"""The folders of a library. Adding and rescanning only queue files; `importing` reads them."""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from organizer.library.errors import BadRequest
from organizer.library.filters import Clause, under
from organizer.library.paths import AnyPath, absolute, prefix, stored_path
from organizer.library.records import Folder
from organizer.library.scanning import ANALYSE, scan
from organizer.library.store import Store
from organizer.library.text import readable


class Folders:
    def __init__(self, store: Store, models: Callable[[], tuple[str, ...]]) -> None:
        self._store, self._models = store, models

    def all(self) -> list[Folder]:
        rows = self._store.rows("SELECT path, watched, online FROM folders ORDER BY path")
        return [Folder(stored_path(path), bool(watched), bool(online)) for path, watched, online in rows]

    def spelled(self, path: AnyPath) -> Path:
        """A path as the library has it: resolved, unless its files were found through a link in a watched folder."""
        given, resolved = Path(path).absolute(), absolute(path)
        inside = under(given)
        known = given != resolved and self._store.value(
            f"SELECT 1 FROM files WHERE {inside.sql} LIMIT 1", inside.values
        )
        return given if known else resolved

    def waiting(self) -> int:
        """How many files an import would take. One that was broken off in its last steps counts as one."""
        files = "SELECT count(*) FROM files WHERE waiting AND presence = 'present'"
        return self._store.value(f"SELECT max(importing, ({files})) FROM state")

    def add(self, paths: Iterable[AnyPath], *, stopped: Callable[[], bool] = bool) -> list[Path]:
        """Queue what is new or changed in these folders and files, and give their absolute paths.

        Folders are watched from now on. Files that had problems are tried again, and a file that is named here is
        read even if it is in the cloud. The search ends early, changing nothing, once `stopped()` is true.
        """
        roots = list(dict.fromkeys(map(self.spelled, paths)))
        with self._store.write():
            for root in roots:
                inside = under(root)
                self._store.run(f"DELETE FROM left_out WHERE {inside.sql}", inside.values)
                self._store.run(f"UPDATE files SET tries = 0 WHERE tries AND {inside.sql}", inside.values)
                if os.path.isdir(root) and not self._within_folder(root):  # noqa: PTH112 - see `absolute`
                    self._store.run(f"DELETE FROM folders WHERE {inside.sql}", inside.values)
                    self._store.run("INSERT INTO folders (path) VALUES (?)", [os.fsencode(root)])
        scan(self._store, roots, asked=True, stopped=stopped)
        return roots

    def _within_folder(self, path: Path) -> bool:
        return any(path.is_relative_to(folder.path) for folder in self.all())

    def rescan(self, *, stopped: Callable[[], bool] = bool) -> int:
        """Look at the watched folders and the files that were added alone. Gives the number now waiting."""
        folders = self.all()
        starts = tuple(prefix(folder.path) for folder in folders)
        alone = [path for path in self._store.column("SELECT path FROM files") if not path.startswith(starts)]
        roots = [folder.path for folder in folders if folder.watched] + list(map(stored_path, alone))
        scan(self._store, roots, asked=False, stopped=stopped)
        return self.waiting()

    def watch(self, path: AnyPath, watched: bool = True) -> None:
        with self._store.write():
            update = "UPDATE folders SET watched = ? WHERE path = ? RETURNING id"
            if not self._store.rows(update, [watched, os.fsencode(absolute(path))]):
                raise BadRequest(f"{readable(path)} is not one of the folders that were added.")

    def remove(self, path: AnyPath) -> None:
        """Take a folder or file out of the library. What the user said comes back if it is added again."""
        root = self.spelled(path)
        where = under(root)
        with self._store.write():
            folders = self._store.rows(f"DELETE FROM folders WHERE {where.sql} RETURNING id", where.values)
            if not self._delete(where) and not folders:
                raise BadRequest(f"{readable(root)} is not in the library.")
            if self._within_folder(root):
                self._store.run("INSERT OR IGNORE INTO left_out VALUES (?)", [os.fsencode(root)])
        self._tidy()

    def clear_missing(self) -> int:
        """Take out the files that have gone from folders that are still there. Gives their number."""
        with self._store.write():
            count = self._delete(Clause("presence = 'missing'"))
        self._tidy()
        return count

    def outdated(self) -> int:
        """How many recordings were analysed with other models than this library's method now has."""
        query = "SELECT count(*) FROM analyses WHERE models != ?"
        return self._store.value(query, [json.dumps(self._models())])

    def analyse_again(self, paths: Iterable[AnyPath] = ()) -> int:
        """Queue the recordings at these paths, or with none, those that are `outdated`. Gives the number waiting."""
        chosen = list(map(self.spelled, paths))
        outdated = "recording IN (SELECT recording FROM analyses WHERE models != ?)"
        where = under(*chosen) if chosen else Clause(outdated, (json.dumps(self._models()),))
        one_copy = f"""SELECT id FROM (SELECT id, min(presence != 'present') FROM files
            WHERE recording IS NOT NULL AND {where.sql} GROUP BY recording)"""
        with self._store.write():
            self._store.run(f"UPDATE files SET waiting = {ANALYSE} WHERE id IN ({one_copy})", where.values)
        return self.waiting()

    def _delete(self, where: Clause) -> int:
        from organizer.library import analyses

        recordings = self._store.column(f"DELETE FROM files WHERE {where.sql} RETURNING recording", where.values)
        for recording in set(recordings) - {None}:
            analyses.release(self._store, recording)
        return len(recordings)

    def _tidy(self) -> None:
        from organizer.library import analyses, emotions

        emotions.settle(self._store)
        analyses.sweep(self._store)
