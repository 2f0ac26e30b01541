"""The threads of an import, which take files from the library's queue."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from organizer.engine.analysis import Analysis, OtherLength, analyze_source
from organizer.engine.audio.source import Source, UnreadableAudio
from organizer.engine.cores import available_cores
from organizer.engine.errors import ModelError
from organizer.engine.methods import Method
from organizer.library.db import jobs
from organizer.library.db.clauses import Clause
from organizer.library.db.jobs import Job
from organizer.library.db.store import Store
from organizer.library.errors import LibraryError
from organizer.library.ingest import intake
from organizer.library.ingest.digests import Digests
from organizer.library.ingest.intake import Order, Reading
from organizer.library.ingest.processes import Processes
from organizer.library.ingest.scan import scan
from organizer.library.ingest.steering import Steering, Stopped
from organizer.library.ingest.walk import Seen, cause, look
from organizer.library.ingest.workload import Task, bytes_by_kind
from organizer.library.paths import stored_path
from organizer.library.people import enrolment
from organizer.library.results import identity

log = logging.getLogger(__name__)

MOST_TRIES = 4
"""A file that crashes the decoder, or takes all the memory, must not do so at every start."""
REFRESH = 2.0
"""Seconds between looks at the queue, which a scan or another process may have changed."""
MANY_FILES, SHORT_SECONDS, SHORT_BYTES = 100, 120, 50_000_000
"""Other processes repay their start after this many files. They take those too short to need pausing."""
SMALL_BYTES = 1_000_000
"""A larger file takes so long to analyse that the wait for it to be opened and stored does not count."""
SETTLE_TRIES, SETTLE_WAIT = 3, 1.0
"""How often, and how many seconds apart, a file is tried that changes while it is read."""


class Workers:
    """For one pass through the files that `waiting` gives, which is told when the pass began."""

    def __init__(
        self,
        store: Store,
        method: Method,
        count: int,
        steering: Steering,
        waiting: Callable[[float], list[Task]],
        digests: Digests,
    ) -> None:
        self._store, self._method, self._count, self._steering, self._waiting = store, method, count, steering, waiting
        self._workload, self._older = steering.workload, enrolment.older_models(store, method.speakers)
        self._taking, self._processes, self._digests = threading.Lock(), Processes(count), digests
        self._queue: dict[int, Task] = {}
        self._in_hand: list[str] = []
        self._deferred: set[int] = set()
        self._many = self._failed = False
        self._started, self._refreshed = time.time(), -math.inf

    def run(self, tick: Callable[[], object]) -> None:
        """Calls `tick` a few times a second. Raises if the library cannot be written, or a model cannot be loaded."""
        self._steering.interrupt = self._processes.interrupt
        with closing(self._processes), ThreadPoolExecutor(self._count + 1) as pool:
            try:
                threads = [pool.submit(self._work) for _ in range(self._count)]
                while wait(threads, 0.25, FIRST_EXCEPTION).not_done and not (self._failed or self._steering.stopped):
                    tick()
                    if self._many and self._count >= available_cores():
                        self._keep_a_spare(pool, threads)
            except BaseException:
                self._steering.stop()
                raise
        for thread in threads:
            thread.result()
        self._steering.pace()

    def _keep_a_spare(self, pool: ThreadPoolExecutor, threads: list[Future[None]]) -> None:
        """One more thread has a small file ready for each process, which would else be idle while its last is stored.

        Only where every core may be used, so that a smaller count stays a limit. It ends at each larger file.
        """
        if all(spare.done() and not spare.exception() for spare in threads[self._count :]):
            threads[self._count :] = [pool.submit(self._work, SMALL_BYTES)]

    def _work(self, largest: float = math.inf) -> None:
        try:
            with suppress(Stopped):
                while task := self._take(largest=largest):
                    self._do(task)
        except BaseException:
            self._failed = True
            raise

    def _pace(self) -> None:
        self._steering.pace()
        if self._failed:
            raise Stopped

    def _take(self, *, urgent_only: bool = False, largest: float = math.inf) -> Task | None:
        self._pace()
        with self._taking:
            if self._steering.urgent or not self._queue or time.monotonic() > self._refreshed + REFRESH:
                self._refresh()
            with self._steering:
                urgent = self._steering.urgent
                while urgent and urgent[-1] not in self._queue:
                    urgent.pop()
                if not urgent and (urgent_only or not self._queue):
                    return None
                task = self._queue[urgent[-1] if urgent else next(iter(self._queue))]
                if task.size > largest:
                    return None
                del self._queue[task.entry], urgent[-1:]
                task.urgent = urgent_only
                self._workload.begin(task)
                return task

    def _refresh(self) -> None:
        """Reads outside the steering's lock, which the window's thread takes to ask for progress."""
        with self._steering:
            busy = {task.entry for task in self._workload.current}
        queue = {task.entry: task for task in self._waiting(self._started) if task.entry not in busy}
        sizes = bytes_by_kind(queue.values())
        with self._steering:
            self._queue, self._refreshed = queue, time.monotonic()
            self._workload.expect(len(queue), sizes)

    def _do(self, task: Task) -> None:
        """A file that another process has begun on is left until last, and done here only if it is still waiting."""
        store, problem, done = self._store, None, False
        try:
            tries = jobs.begin(
                store, jobs.READ, task.entry, math.inf if task.entry in self._deferred else self._started
            )
            if tries is None:
                self._deferred.add(task.entry)
            for job in jobs.listed(store, jobs.READ, task.entry) if tries else ():
                if (tries or 0) > MOST_TRIES:
                    problem = f"was being read each of the last {MOST_TRIES} times that the program was killed"
                    intake.refuse(store, job, problem, spoiled=False)
                else:
                    problem = self._attempt(task, job)
                done = True
        except (Stopped, ModelError, LibraryError):
            with suppress(LibraryError):
                jobs.hand_back(store, jobs.READ, Clause("subject = ?", (task.entry,)))
            raise
        finally:
            with self._steering:
                self._workload.end(task, done=done, problem=bool(problem))

    def _attempt(self, task: Task, job: Job) -> str | None:
        """Gives the file's problem, if it has one."""
        path, problem, spoiled = stored_path(task.path), "is still being written", False
        for _ in range(SETTLE_TRIES):
            if not (file := look(path)):
                scan(self._store, [path])
                return None
            try:
                if self._read(task, job, file):
                    return None
            except (Stopped, LibraryError, ModelError):
                raise
            except Exception as error:
                if look(path) == file:
                    problem, spoiled = _problem(path, error), isinstance(error, UnreadableAudio)
                    break
            self._steering.rest(SETTLE_WAIT)
        intake.refuse(self._store, job, problem, spoiled=spoiled)
        return problem

    def _read(self, task: Task, job: Job, file: Seen) -> bool:
        """False if the file changed meanwhile."""
        path, store = stored_path(task.path), self._store
        source = Source(path)  # first, so that a huge file is refused without being read
        digest = self._digests.of(file, self._pace)
        with self._alone_with(digest, patient=not task.urgent):
            audio = identity.in_file(store, digest) or (source.scan_digest() if task.held_audio else "")
            recording = identity.with_audio(store, audio)
            redo = next(iter(jobs.listed(store, jobs.REDO, recording or 0)), None)
            reading = Reading(file, digest, audio, source.tags, source.header(), redo)
            for afresh in (False, True):
                with suppress(OtherLength):
                    if order := intake.order(store, task.entry, recording, self._method, redo, afresh=afresh):
                        analysis, heard = self._analyse(task, source, order)
                        reading = replace(reading, audio=audio or heard, order=order, analysis=analysis)
                    break
            if look(path) != file:
                return False
            intake.accept(store, job, reading)
            task.warnings = reading.analysis.warnings if reading.analysis else ()
        return True

    def _analyse(self, task: Task, source: Source, order: Order) -> tuple[Analysis, str]:
        """Gives the hash of the audio too. A file gets as many cores as its share of the work that is left."""
        seconds, answer = source.estimated_duration, None
        with self._steering:
            self._workload.opened(task, seconds)
            workers = max(1, round(self._count * self._workload.share(task) + 0.25))
            self._many |= self._count > 1 and len(self._queue) >= MANY_FILES
        if self._many and 0 < seconds <= SHORT_SECONDS and task.size <= SHORT_BYTES:
            answer = self._processes.analyse(source.path, order.plan, order.known)
        if answer:
            task.heard = answer[0].duration
        else:
            self._pace()
            progress = partial(self._heard, task)
            answer = analyze_source(source, order.plan, order.known, workers=workers, progress=progress), source.digest
        return enrolment.bridged(answer[0], self._older, source.mono), answer[1]

    def _heard(self, task: Task, seconds: float) -> None:
        with self._steering:
            task.heard += seconds
        self._pace()
        if self._steering.urgent and (urgent := self._take(urgent_only=True)):
            self._do(urgent)

    @contextmanager
    def _alone_with(self, digest: str, *, patient: bool) -> Iterator[None]:
        """A copy waits for the worker that has its twin, and is then recognised."""
        with self._steering:
            self._steering.wait_for(lambda: not patient or digest not in self._in_hand)
            self._in_hand.append(digest)
        try:
            yield
        finally:
            with self._steering:
                self._in_hand.remove(digest)
                self._steering.notify_all()


def _problem(path: Path, error: Exception) -> str:
    if isinstance(error, UnreadableAudio):
        return str(error)
    if isinstance(error, OSError):
        return cause(error)
    log.error("Could not analyse %r", str(path), exc_info=error)
    return f"could not be analysed: {type(error).__name__}: {error}"
