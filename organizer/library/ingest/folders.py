"""The folders of a library. Adding and rescanning only queue files; an `Import` reads them."""

import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from organizer.library.db import jobs
from organizer.library.db.clauses import Clause, among, inside, under
from organizer.library.db.store import Store
from organizer.library.errors import BadRequest
from organizer.library.ingest import catalog, locating
from organizer.library.ingest.models import Models
from organizer.library.ingest.scan import scan, without_evidence
from organizer.library.paths import AnyPath, absolute, prefix, stored_path
from organizer.library.text import readable
from organizer.library.values import Folder, Located

EVERYTHING = "everything"
"""The detail of a job to redo a recording that asks for every stage, and not only those that are out of date."""


class Folders:
    def __init__(self, store: Store, models: Models) -> None:
        self._store, self._models = store, models

    def all(self) -> list[Folder]:
        rows = self._store.rows("SELECT path, watched, online FROM folders ORDER BY path")
        return [Folder(stored_path(path), bool(watched), bool(online)) for path, watched, online in rows]

    def spelled(self, path: AnyPath) -> Path:
        """A path as the library has it: resolved, unless its files were found through a link in a watched folder."""
        given, resolved = Path(path).absolute(), absolute(path)
        return given if given != resolved and catalog.holds(self._store, given) else resolved

    def waiting(self) -> int:
        """How many files an import would take. One that was broken off in its last steps counts as one."""
        files = f"SELECT count(*) FROM files WHERE id IN ({jobs.subjects(jobs.READ)}) AND presence = 'present'"
        others = set(jobs.kinds_due(self._store)).difference([jobs.READ], jobs.NOT_FOR_AN_IMPORT)
        return self._store.value(files) or int(bool(others))

    def absent(self) -> dict[str, int]:
        """How many files the last scan found "missing", and how many "offline", if any."""
        query = "SELECT presence, count(*) FROM files WHERE presence IN ('missing', 'offline') GROUP BY presence"
        return dict(self._store.rows(query))

    def add(self, paths: Iterable[AnyPath], *, stopped: Callable[[], bool] = bool) -> list[Path]:
        """Queue what is new or changed in these folders and files, and give their absolute paths.

        Folders are watched from now on. Files that had problems are tried again, and a file that is named here is
        read whatever its suffix, even from the cloud. The search ends early, changing nothing, once `stopped()`.
        """
        store, roots = self._store, list(dict.fromkeys(map(self.spelled, paths)))
        with store.write():
            for root in roots:
                catalog.let_in(store, root)
                jobs.hand_back(store, jobs.READ, inside("subject IN (SELECT id FROM files WHERE {})", under(root)))
                if os.path.isdir(root) and not self._within_folder(root):  # noqa: PTH112 - see `absolute`
                    catalog.add_folder(store, root)
        scan(store, roots, asked=True, stopped=stopped)
        self._measure_again_what_is_lost()
        return roots

    def _within_folder(self, path: Path) -> bool:
        return any(map(path.is_relative_to, catalog.folders(self._store)))

    def rescan(self, *, stopped: Callable[[], bool] = bool) -> int:
        """Look at the watched folders and the files that were added alone. Gives the number now waiting."""
        folders = self.all()
        starts = tuple(prefix(folder.path) for folder in folders)
        alone = [path for path in self._store.column("SELECT path FROM files") if not path.startswith(starts)]
        roots = [folder.path for folder in folders if folder.watched] + list(map(stored_path, alone))
        scan(self._store, roots, stopped=stopped)
        self._measure_again_what_is_lost()
        return self.waiting()

    def _measure_again_what_is_lost(self) -> None:
        """What a missing model measured waits for that model, so that no worse result takes the place of its own."""
        if lost := without_evidence(self._store):
            from organizer.library.results import analyses  # brings the engine

            method = self._models.method()
            self._redo([one for one in lost if analyses.can_redo(self._store, one, method)], EVERYTHING)

    def watch(self, path: AnyPath, watched: bool = True) -> None:
        with self._store.write():
            if not catalog.set_folder(self._store, absolute(path), watched=watched):
                raise BadRequest(f"{readable(path)} is not one of the folders that were added.")

    def remove(self, path: AnyPath) -> None:
        """Take a folder or file out of the library. What the user said comes back if it is added again."""
        store, root = self._store, self.spelled(path)
        with store.write():
            if not catalog.take_out(store, root):
                raise BadRequest(f"{readable(root)} is not in the library.")
            if self._within_folder(root):
                catalog.leave_out(store, [os.fsencode(root)])
        jobs.catch_up(store)

    def lost(self) -> list[Path]:
        """The folders whose files the last scan did not find, and that are not there: unplugged, moved or deleted."""
        return locating.lost(self._store)

    def locate(self, old: AnyPath, new: AnyPath, *, pace: Callable[[], object] = bool) -> Located:
        """Say that a folder is now at another path. Its files, and all that was said of them or it, follow.

        It is refused, changing nothing, unless at least half of the files are there with the same audio, and none is
        left behind at the old path. New and changed files are queued. `pace` is called often, and may raise to give up.
        """
        located = locating.locate(self._store, self.spelled(old), root := absolute(new), pace)
        inside = under(root)
        alone = self._store.column(f"SELECT path FROM files WHERE {inside.sql}", inside.values)
        scan(self._store, [root] if self._within_folder(root) else list(map(stored_path, alone)))
        jobs.catch_up(self._store)
        return located

    def clear_missing(self) -> int:
        """Take out the files that have gone from folders that are still there. Gives their number."""
        with self._store.write():
            count = catalog.delete(self._store, Clause("presence = 'missing'"))
        jobs.catch_up(self._store)
        return count

    def outdated(self) -> int:
        """How many recordings have a result that one of the models at hand would replace."""
        return len(self._outdated())

    def _outdated(self) -> set[int]:
        from organizer.library.results import analyses  # brings the engine

        return analyses.outdated(self._store, self._models.method())

    def analyse_again(self, paths: Iterable[AnyPath] = ()) -> int:
        """Queue the recordings at these paths or, with none, the stages that are out of date. Gives `waiting`."""
        if chosen := list(map(self.spelled, paths)):
            there = inside("SELECT DISTINCT recording FROM files WHERE recording AND {}", under(*chosen))
            self._redo(self._store.column(*there), EVERYTHING, under(*chosen))
        else:
            self._redo(self._outdated(), "")
        return self.waiting()

    def _redo(self, recordings: Collection[int], detail: str, where: Clause = Clause("1")) -> None:  # noqa: B008
        chosen = among("recording", recordings)
        one_copy = (
            f"SELECT id, min(presence != 'present') FROM files WHERE {chosen.sql} AND {where.sql} GROUP BY recording"
        )
        if recordings:
            with self._store.write():
                jobs.put(self._store, jobs.READ, self._store.column(one_copy, chosen.values + where.values))
                jobs.put(self._store, jobs.REDO, recordings, detail)
