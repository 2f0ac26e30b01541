"""The import job, which the window and the command line both run. Its queue is in the library, and outlives it."""

import logging
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from organizer.engine.analysis import Analysis, analyze_source
from organizer.engine.audio.source import Source, UnreadableAudio
from organizer.engine.cores import available_cores
from organizer.engine.methods import Method
from organizer.library import analyses, emotions, intake, linking
from organizer.library.errors import BadRequest, LibraryError
from organizer.library.paths import prefix, stored_path
from organizer.library.processes import Processes
from organizer.library.records import Progress
from organizer.library.scanning import ANALYSE, scan
from organizer.library.store import Store
from organizer.library.walk import Seen, cause, look
from organizer.library.workload import Task, Workload, bytes_by_kind

log = logging.getLogger(__name__)

MOST_JOBS = 256
MOST_TRIES = 4
"""A file that crashes the decoder, or takes all the memory, must not do so at every start."""
REFRESH = 2.0
"""Seconds between looks at the queue, which a scan or another process may have changed."""
MANY_FILES, SHORT_SECONDS, SHORT_BYTES = 100, 120, 50_000_000
"""Other processes repay their start after this many files. They take those too short to need pausing."""
SETTLE_TRIES, SETTLE_WAIT = 3, 1.0
"""How often, and how many seconds apart, a file is tried that changes while it is read."""


class _Stopped(Exception):
    pass


class Import:
    """Call `run`, or `work` on each of `jobs` threads. The other methods may be called from any thread."""

    def __init__(
        self, store: Store, method: Callable[[], Method], jobs: int | None = None, within: Sequence[Path] = ()
    ) -> None:
        if jobs is not None and not 1 <= jobs <= MOST_JOBS:
            raise BadRequest(f"The number of jobs must be from 1 to {MOST_JOBS}.")
        self.jobs = jobs or available_cores()
        self._store, self._method = store, method
        self._files = set(map(os.fsencode, within))
        self._folders = tuple(map(prefix, filter(os.path.isdir, within)))
        self._state = threading.Condition()
        self._taking, self._finishing = threading.Lock(), threading.Lock()
        self._workload = Workload()
        self._queue: dict[int, Task] = {}
        self._urgent: list[int] = []
        self._digests: list[str] = []
        self._deferred: set[int] = set()
        self._paused = self._stopped = self._many = False
        self._processes = Processes()
        self._workers = 0
        self._started, self._refreshed = time.time(), -math.inf

    def run(self, watch: Callable[[Progress], object] = bool) -> None:
        """Work until the queue is empty, telling `watch` a few times a second."""
        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                workers = [pool.submit(self.work) for _ in range(self.jobs)]
                while wait(workers, 0.25, FIRST_EXCEPTION).not_done and not self._stopped:
                    watch(self.progress())
            except BaseException:
                self.stop()
                raise
        for worker in workers:
            worker.result()
        watch(self.progress())

    def work(self) -> None:
        """Take files until none is left. Raises only if the library cannot be written, which stops every worker."""
        self._count_worker(+1)
        try:
            while task := self._take():
                self._do(task)
            self._finish()
        except _Stopped:
            pass
        except BaseException:
            self.stop()
            raise
        finally:
            self._count_worker(-1)

    def progress(self) -> Progress:
        with self._state:
            return self._workload.progress(paused=self._paused)

    def pause(self, paused: bool = True) -> None:
        with self._state:
            self._paused = paused
            self._count_worker(0)
            self._state.notify_all()

    def resume(self) -> None:
        self.pause(False)

    def first(self, entry: int) -> None:
        """Take this file now, breaking off a long one for it if need be."""
        with self._state:
            self._urgent.append(entry)

    def stop(self) -> None:
        """End this job within a moment. What is left stays queued for the next."""
        with self._state:
            self._stopped = True
            self._state.notify_all()
        self._processes.interrupt()

    def cancel(self) -> None:
        """Stop, and give up what is left. It stays out until it is added again; a rescan does not bring it back."""
        self.stop()
        intake.give_up(self._store, [task.entry for task in self._tasks()])

    def _finish(self) -> None:
        """The last worker looks again at the people whom the import brought, and deletes evidence that was replaced."""
        with self._finishing:
            if self._workload.current or not self._store.value("SELECT importing FROM state"):
                return
            linking.settle(self._store, self._pace)
            emotions.settle(self._store, self._pace)
            analyses.sweep(self._store)
            with self._store.write(durable=False):
                self._store.run("UPDATE state SET importing = 0")

    def _count_worker(self, more: int) -> None:
        with self._state:
            self._workers += more
            self._workload.clock(self._workers > 0 and not self._paused)
            if not self._workers:
                self._many = False
                self._processes.close()

    def _tasks(self) -> list[Task]:
        """New paths come first, so that a renamed file is recognised before its old name gets other audio."""
        rows = self._store.rows(
            """SELECT id, path, size FROM files WHERE waiting AND presence = 'present'
            ORDER BY taken > ?, recording IS NOT NULL, path""",
            [self._started],
        )
        return [
            Task(*row) for row in rows if not self._files or row[1] in self._files or row[1].startswith(self._folders)
        ]

    def _take(self, *, urgent_only: bool = False) -> Task | None:
        self._pace()
        with self._taking:
            if self._urgent or not self._queue or time.monotonic() > self._refreshed + REFRESH:
                self._refresh()
            return self._next(urgent_only)

    def _next(self, urgent_only: bool) -> Task | None:
        with self._state:
            while self._urgent and self._urgent[-1] not in self._queue:
                self._urgent.pop()
            if not self._urgent and (urgent_only or not self._queue):
                return None
            task = self._queue.pop(self._urgent.pop() if self._urgent else next(iter(self._queue)))
            task.urgent = urgent_only
            self._workload.begin(task)
            return task

    def _refresh(self) -> None:
        """Reads outside `_state`, which the window's thread takes to ask for progress."""
        with self._state:
            busy = {task.entry for task in self._workload.current}
        queue = {task.entry: task for task in self._tasks() if task.entry not in busy}
        sizes = bytes_by_kind(queue.values())
        with self._state:
            self._queue, self._refreshed = queue, time.monotonic()
            self._workload.expect(len(queue), sizes)

    def _pace(self) -> None:
        with self._state:
            self._state.wait_for(lambda: self._stopped or not self._paused)
            if self._stopped:
                raise _Stopped

    def _do(self, task: Task) -> None:
        """A file that another process has begun on is left until last, and done here only if it is still waiting."""
        problem, done = None, False
        try:
            tries = intake.claim(self._store, task.entry, math.inf if task.entry in self._deferred else self._started)
            if tries is None:
                self._deferred.add(task.entry)
            elif tries > MOST_TRIES:
                problem, done = f"was being read each of the last {MOST_TRIES} times that the program was killed", True
                intake.refuse(self._store, task.entry, problem, spoiled=False)
            else:
                problem, done = self._attempt(task), True
        except _Stopped:
            intake.hand_back(self._store, task.entry)
            raise
        finally:
            with self._state:
                self._workload.end(task, done=done, problem=bool(problem))

    def _attempt(self, task: Task) -> str | None:
        """Gives the file's problem, if it has one."""
        path, store = stored_path(task.path), self._store
        problem, spoiled = "is still being written", False
        for _ in range(SETTLE_TRIES):
            if not (rows := store.rows("SELECT speakers, recording FROM files WHERE id = ? AND waiting", [task.entry])):
                return None
            if not (file := look(path)):
                scan(store, [path], thorough=False)
                return None
            try:
                if self._read(task, file, *rows[0]):
                    return None
            except (_Stopped, LibraryError):
                raise
            except Exception as error:
                if look(path) == file:
                    problem, spoiled = _problem(path, error), isinstance(error, UnreadableAudio)
                    break
            with self._state:
                self._state.wait_for(lambda: self._stopped, SETTLE_WAIT)
            self._pace()
        intake.refuse(store, task.entry, problem, spoiled=spoiled)
        return problem

    def _read(self, task: Task, file: Seen, speakers: int | None, earlier: int | None) -> bool:
        """False if the file changed meanwhile."""
        path, store = stored_path(task.path), self._store
        source = Source(path)  # first, so that a huge file is refused without being read
        digest = intake.content_digest(path, self._pace)
        with self._alone_with(digest, patient=not task.urgent):
            audio = intake.audio_in(store, digest) or (source.scan_digest() if earlier else None)
            again = store.value("SELECT waiting FROM files WHERE id = ?", [task.entry]) == ANALYSE
            if audio and not again and intake.models_of(store, audio):
                reading = intake.Reading(file, digest, audio, source.tags)
            else:
                said = "SELECT count FROM speaker_counts JOIN recordings ON id = recording WHERE audio = ?"
                speakers = speakers or store.value(said, [audio])
                analysis, heard = self._analyse(task, source, speakers)
                reading = intake.Reading(file, digest, audio or heard, source.tags, analysis, speakers)
            if look(path) != file:
                return False
            intake.accept(store, task.entry, reading, again=again)
            task.warnings = reading.analysis.warnings if reading.analysis else ()
        return True

    def _analyse(self, task: Task, source: Source, speakers: int | None) -> tuple[Analysis, str]:
        """Gives the hash of the audio too. A file gets as many cores as its share of the work that is left."""
        method, seconds = self._method(), source.estimated_duration
        with self._state:
            self._workload.opened(task, seconds)
            workers = max(1, round(self.jobs * self._workload.share(task) + 0.25))
            self._many |= self.jobs > 1 and len(self._queue) >= MANY_FILES
        short = 0 < seconds <= SHORT_SECONDS and task.size <= SHORT_BYTES
        if self._many and short and (answer := self._processes.analyse(source.path, method.models, speakers)):
            task.heard = answer[0].duration
            return answer
        self._pace()
        progress = partial(self._heard, task)
        return analyze_source(source, method, speakers=speakers, workers=workers, progress=progress), source.digest

    def _heard(self, task: Task, seconds: float) -> None:
        with self._state:
            task.heard += seconds
        self._pace()
        if self._urgent and (urgent := self._take(urgent_only=True)):
            self._do(urgent)

    @contextmanager
    def _alone_with(self, digest: str, *, patient: bool) -> Iterator[None]:
        """A copy waits for the worker that has its twin, and is then recognised."""
        with self._state:
            self._state.wait_for(lambda: not patient or digest not in self._digests)
            self._digests.append(digest)
        try:
            yield
        finally:
            with self._state:
                self._digests.remove(digest)
                self._state.notify_all()


def _problem(path: Path, error: Exception) -> str:
    if isinstance(error, UnreadableAudio):
        return str(error)
    if isinstance(error, OSError):
        return cause(error)
    log.error("Could not analyse %r", str(path), exc_info=error)
    return f"could not be analysed: {type(error).__name__}: {error}"
