"""An import, from the folders to the report. The window, the command line and `Library.add` all run this one."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

from organizer.engine.cores import single_threaded_blas
from organizer.engine.errors import ModelError
from organizer.library.db import jobs
from organizer.library.db.clauses import Clause, under
from organizer.library.db.store import Store
from organizer.library.edits.corrections import Corrections, check_speaker_count
from organizer.library.errors import LibraryError
from organizer.library.ingest import catalog, headers
from organizer.library.ingest.digests import Digests
from organizer.library.ingest.folders import Folders
from organizer.library.ingest.models import Models
from organizer.library.ingest.steering import Steered, Stopped
from organizer.library.ingest.walk import look, sidecars_in
from organizer.library.ingest.workload import Task
from organizer.library.paths import AnyPath, absolute, prefix, stored_path
from organizer.library.query.filters import Filter
from organizer.library.query.recordings import Recordings
from organizer.library.readers.labels import is_labels
from organizer.library.readers.sidecars import is_subtitles
from organizer.library.values import Entry, Progress, Report
from organizer.library.words import sidecars

Watch: TypeAlias = Callable[[Progress], object]

_WAITING = """
SELECT files.id, path, size, recording IS NOT NULL FROM jobs JOIN files ON files.id = subject
WHERE kind = ? AND presence = 'present' ORDER BY taken > ?, recording IS NOT NULL, path
"""


class Import(Steered):
    """Ask it for things, and `run` it. Any method may be called from any thread, also while it runs.

    Its queue is in the library, and outlives it.
    """

    def __init__(self, store: Store, models: Models, jobs: int | None = None, *, only_added: bool = False) -> None:
        """With `only_added`, files that are waiting outside the paths given to `add` are left waiting."""
        super().__init__(jobs)
        self._store, self._models, self._folders, self._only_added = store, models, Folders(store, models), only_added
        self._running = threading.Lock()
        self._roots: list[Path] = []
        self._after_download: list[Callable[[], object]] = []
        self._download: tuple[str, int, int] | None = None
        self._scans: list[object] = []
        self._unscanned: list[Path] = []
        self._labels: list[Path] = []
        self._strays: list[Path] = []
        self._known_faults: set[tuple[bytes, int, str]] = set()
        self._cancelled = False

    def add(self, paths: Iterable[AnyPath], speakers: int | None = None) -> None:
        """List the files there now, so that they can be played while the models arrive and they wait their turn.

        Subtitles stand for the recordings that they lie beside. Files of labels are only passed on, in the report.
        """
        check_speaker_count(speakers)
        with self._scanning() as stopped:
            roots = self._folders.add(list(self._media(paths)), stopped=stopped)
            self._roots += roots
            if stopped():
                self._unscanned += roots
        if speakers and roots:
            Corrections(self._store).expect_speakers(Filter(folders=tuple(roots)), speakers, with_forgotten=True)

    def _media(self, paths: Iterable[AnyPath]) -> Iterator[AnyPath]:
        listed = cache(sidecars_in)
        for given in map(Path, paths):
            if is_subtitles(given.name) and look(given):
                beside = listed(given.parent).items()
                owners = [name for name, own in beside if given.name in (stored_path(one.path).name for one in own)]
                if not owners:
                    self._strays.append(absolute(given))
                yield from map(given.with_name, owners)
            elif is_labels(given):
                self._labels.append(absolute(given))
            else:
                yield given

    def rescan(self) -> None:
        with self._scanning() as stopped:
            self._folders.rescan(stopped=stopped)

    @contextmanager
    def _scanning(self) -> Iterator[Callable[[], bool]]:
        self._scans.append(None)
        try:
            yield lambda: self._steering.stopped
        finally:
            self._scans.pop()
            if self._cancelled:
                self._give_up(only_own=True)

    def fetch_models(self) -> None:
        """Have `run` try every missing download, even one that has just failed."""
        self._after_download.append(bool)

    def analyse_again(self, paths: Iterable[AnyPath] = ()) -> None:
        """`fetch_models`, and then `Folders.analyse_again`."""
        self._after_download.append(partial(self._folders.analyse_again, list(paths)))

    def run(self, watch: Watch = bool) -> Report:
        """Work until the queue is empty, telling `watch` a few times a second. Calls at one time take turns."""
        with self._running:
            self._known_faults = sidecars.problems(self._store, Clause("1"))
            with suppress(Stopped):
                self._run(lambda: watch(self.progress()))
            watch(self.progress())
            return self._report()

    def progress(self) -> Progress:
        with self._steering:
            progress = self._steering.workload.progress(paused=self._steering.paused)
        return replace(progress, scanning=bool(self._scans), download=self._download)

    def cancel(self) -> None:
        """Stop, and give up what is left. It stays out until it is added again; a rescan does not bring it back."""
        self._cancelled = True
        self.stop()
        self._give_up(only_own=self._only_added)

    def _give_up(self, *, only_own: bool) -> None:
        store = self._store
        with store.write():
            catalog.give_up(store, [task.entry for task in self._waiting(only_own=only_own)])
            for root in self._unscanned:
                if not catalog.holds(store, root):
                    catalog.drop_folders(store, root)

    def _run(self, tick: Callable[[], object]) -> None:
        asked, self._after_download = self._after_download, []
        if asked:
            self._fetch(tick, retry=True)
        for request in asked:
            request()
        digests = Digests(self._steering.pace)
        for task in self._waiting()[:1] if self.jobs > 1 else ():
            digests.begin(task.path)
        for attempt in reversed(range(1 + len(self._models.wanted()))):
            try:
                self._analyse(tick, digests)
                break
            except ModelError as error:  # a damaged download has been discarded, and is fetched again
                if not attempt:
                    raise LibraryError(str(error)) from error
        headers.catch_up(self._store, self._steering.pace)
        if self._folders.waiting():
            self._settle()

    def _fetch(self, tick: Callable[[], object], *, retry: bool = False) -> None:
        def arrived(title: str, done: int, size: int) -> None:
            if self._steering.stopped:
                raise Stopped
            self._download = title, done, size
            tick()

        try:
            self._models.fetch(arrived, retry=retry)
        finally:
            self._download = None

    def _analyse(self, tick: Callable[[], object], digests: Digests) -> None:
        if not self._waiting():
            return
        from organizer.library.ingest.workers import Workers  # these bring the engine
        from organizer.library.people import enrolment

        self._fetch(tick)
        store, steering, method = self._store, self._steering, self._models.method()
        enrolment.enrol_confirmed(store, method.speakers, steering.pace)
        steering.set(working=True)
        try:
            with single_threaded_blas():
                Workers(store, method, self.jobs, steering, self._waiting, digests).run(tick)
        finally:
            steering.set(working=False)

    def _settle(self) -> None:
        """What can be decided only when all the files are in."""
        from organizer.library.ingest import inheriting  # these bring the engine
        from organizer.library.people import linking

        store, pace = self._store, self._steering.pace
        with single_threaded_blas():
            inheriting.settle(store, pace)
            jobs.catch_up(store, *jobs.TIMELINES, jobs.RELEASE, pace=pace)
            linking.settle(store, pace)
            jobs.catch_up(store, pace=pace)

    def _waiting(self, began: float = 0.0, *, only_own: bool = False) -> list[Task]:
        """New paths come first, and last those that another process has taken since this pass `began`."""
        tasks = [Task(*row) for row in self._store.rows(_WAITING, [jobs.READ, began])]
        if not (self._only_added or only_own):
            return tasks
        files, folders = set(map(os.fsencode, self._roots)), tuple(map(prefix, filter(os.path.isdir, self._roots)))
        return [task for task in tasks if task.path in files or task.path.startswith(folders)]

    def _report(self) -> Report:
        recordings, roots, there = Recordings(self._store), self._roots, Filter(folders=tuple(self._roots))
        ids = recordings.search(there & Filter(problems=True), sort="path") if roots else []
        entries = recordings.entries(list(dict.fromkeys(ids + self._steering.workload.failed)))
        problems = sorted((entry for entry in entries if entry.problem), key=lambda entry: entry.path)
        for root in (root for root in roots if not (os.path.isdir(root) or look(root))):  # noqa: PTH112
            problem = "is not an ordinary file" if os.path.exists(root) else "is not there"  # noqa: PTH110
            problems.append(Entry(0, root, "missing", datetime.now(), problem=problem))
        problems += (Entry(0, path, "problem", datetime.now(), problem=cause) for path, cause in self._unusable())
        labels, self._labels = tuple(dict.fromkeys(self._labels)), []
        return Report(
            progress=self.progress(),
            stopped=self._steering.stopped,
            problems=problems,
            listed=len(recordings.search(there)) if roots else None,
            models=self._models.missing(),
            outdated=self._folders.outdated(),
            to_review=len(recordings.ids(Filter(review=True))),
            labels=labels,
        )

    def _unusable(self) -> Iterator[tuple[Path, str]]:
        """Subtitles that were asked for, or whose problem is new."""
        faults = sidecars.problems(self._store, Clause("1")) - self._known_faults
        faults |= sidecars.problems(self._store, under(*self._roots)) if self._roots else set()
        yield from ((stored_path(path), fault) for path, _, fault in sorted(faults))
        yield from ((path, "has no recording of its name beside it") for path in self._strays)
