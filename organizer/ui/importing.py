"""Imports: scanning folders, fetching models and analysing files, all in the background."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from organizer.engine import downloads
from organizer.library.filters import Filter
from organizer.library.records import Progress
from organizer.ui import words
from organizer.ui.notices import Notice
from organizer.ui.workspace import Workspace

if TYPE_CHECKING:
    from organizer.library.importing import Import

RESCAN_SECONDS = 15.0
RESCAN_SHARE = 0.02  # of the time, at most, goes on looking at watched folders


class _Interrupted(Exception):
    pass


class Importing(QObject):
    """Files are listed first, so that they can be played while the models arrive and while they wait their turn."""

    changed = Signal()

    def __init__(self, space: Workspace) -> None:
        super().__init__(space)
        self._space, self._library = space, space.library
        self.job: Import | None = None
        self.scans = 0
        self.downloading: tuple[str, int, int] | None = None
        self._workers = 0
        self._preparing = self._again = self._rescanning = self._halted = False
        self._reported = ""
        self._first: int | None = None
        self._closing, self._cancelled = threading.Event(), threading.Event()
        self._rescan = QTimer(self, singleShot=True, interval=round(1000 * RESCAN_SECONDS))
        self._rescan.timeout.connect(self.rescan)
        space.import_asked.connect(self.queue)

    @property
    def busy(self) -> bool:
        return bool(self.job or self.scans or self._preparing)

    def add(self, paths: Sequence[Path]) -> None:
        def enqueue() -> Notice | None:
            there = Filter(folders=tuple(self._library.folders.add(paths, stopped=self._stopping)))
            search = self._library.recordings.search
            if self._stopping() or search(there & Filter(waiting=True)):
                return None
            return Notice("All of that is in the library already." if search(there) else "No audio or video was found.")

        self.queue(enqueue)

    def queue(self, enqueue: Callable[[], object]) -> None:
        """Run something that queues files, and then analyse them. It may give a `Notice` for the user."""

        def finished(outcome: object) -> None:
            self.scans -= 1
            self._space.changed.emit()
            if isinstance(outcome, Exception):
                self._space.report(outcome)
            elif isinstance(outcome, Notice):
                self._space.done.emit(outcome)
            self._start()

        self._cancelled.clear()
        self._halted = False
        self.scans += 1
        self.changed.emit()
        self._space.tasks.job(enqueue, finished, finished)

    def rescan(self) -> None:
        """Look for new, changed, moved and missing files, and go on with an import that was broken off."""

        def finished(waiting: object) -> None:
            self._rescanning = False
            self._rescan.start(round(1000 * max(RESCAN_SECONDS, (time.monotonic() - began) / RESCAN_SHARE)))
            if isinstance(waiting, Exception):
                self._report_once(waiting)
                return
            self._space.tasks.job(self._library.backups.daily, failed=self._report_once)
            if waiting and not self.busy and not self._halted:
                self._start()

        if not self._rescanning:
            self._rescanning, began = True, time.monotonic()
            self._space.tasks.job(
                lambda: self._library.folders.rescan(stopped=self._closing.is_set), finished, finished
            )

    def _report_once(self, error: Exception) -> None:
        """Said once, though every rescan tries again."""
        if str(error) != self._reported:
            self._reported = str(error)
            self._space.report(error)

    def first(self, entry: int) -> None:
        self._first = entry
        if self.job:
            self.job.first(entry)

    def pause(self, paused: bool) -> None:
        if self.job:
            self.job.pause(paused)
            self.changed.emit()

    def cancel(self) -> None:
        self._cancelled.set()
        if self.job:
            self._space.edit(self.job.cancel)

    def close(self) -> None:
        """Stop. What is left stays queued for the next run."""
        self._closing.set()
        self._rescan.stop()
        if self.job:
            self.job.stop()

    def download(self) -> None:
        self._fetch_models(lambda: downloads.fetch_missing(retry=True, progress=self._downloaded))

    def install_from(self, folder: Path) -> None:
        self._fetch_models(lambda: downloads.install_from(folder))

    def offer_upgrade(self) -> None:
        def tell(count: int) -> None:
            verb = "was" if count == 1 else "were"
            text = f"{words.count(count, 'recording')} {verb} analysed with other models. Your edits will be kept."
            self._space.noticed.emit(
                Notice(text if count else "", "upgrade", "Analyse again", self.analyse_outdated, once=True)
            )

        self._space.tasks.job(self._library.folders.outdated, tell)

    def analyse_outdated(self) -> None:
        def enqueue() -> Notice | None:
            with suppress(_Interrupted):
                failures = self._library.fetch_models(self._downloaded, retry=True)
                if not self._library.folders.analyse_again():
                    return Notice(" ".join(failures) or "Every recording was analysed with the newest models.")
            return None

        self._space.notice("", "upgrade")
        self.queue(enqueue)

    def _fetch_models(self, fetch: Callable[[], list]) -> None:
        def finished(outcome: list | Exception) -> None:
            self._preparing, self.downloading = False, None
            if not isinstance(outcome, Exception):
                failures = [notice for notice in outcome if isinstance(notice, str)]
                self._tell_of_models(failures)
                if not failures:
                    self._space.say("The models are ready.")
                self.offer_upgrade()
            elif not isinstance(outcome, _Interrupted):
                self._space.report(outcome)
            self._start()

        if not self._preparing:
            self._preparing = True
            self._cancelled.clear()
            self.changed.emit()
            self._space.tasks.job(fetch, finished, finished)

    def _stopping(self) -> bool:
        return self._closing.is_set() or self._cancelled.is_set()

    def _downloaded(self, title: str, done: int, size: int) -> None:
        if self._stopping():
            raise _Interrupted
        self.downloading = title, done, size

    def _tell_of_models(self, failures: list[str]) -> None:
        if failures:
            self._space.notice(" ".join(failures), "models", "Try again", self.download)

    def _start(self) -> None:
        if self.job or self._preparing:
            self._again = True
        else:
            self._again, self._preparing = False, True
            self._space.tasks.job(self._prepare, self._work, self._failed_to_prepare)
        self.changed.emit()

    def _prepare(self) -> tuple["Import | None", list[str]]:
        if not self._library.folders.waiting():
            return None, []
        failures = []
        with suppress(_Interrupted):
            failures = self._library.fetch_models(self._downloaded)
        job = self._library.importer()
        if self._cancelled.is_set():
            job.cancel()
        return job, failures

    def _failed_to_prepare(self, error: Exception) -> None:
        self._halted = True
        self._work((None, []))
        self._space.report(error)

    def _work(self, prepared: tuple["Import | None", list[str]]) -> None:
        self._preparing, self.downloading = False, None
        self.job, failures = prepared
        self._cancelled.clear()
        self._tell_of_models(failures)
        if self.job:
            if self._first is not None:
                self.job.first(self._first)
            self._workers = self.job.jobs
            for _ in range(self._workers):
                self._space.tasks.job(self.job.work, self._worker_ended, self._worker_ended)
        elif self._again and not self._halted:
            self._start()
        self.changed.emit()

    def _worker_ended(self, error: Exception | None) -> None:
        self._workers -= 1
        if error:
            self._halted = True
            self._space.report(error)
        if self.job and not self._workers:
            progress, self.job = self.job.progress(), None
            self._conclude(progress)
            if self._again and not self._halted:
                self._start()
            self.changed.emit()

    def _conclude(self, progress: Progress) -> None:
        space = self._space
        space.changed.emit()
        text = f"Analysed {words.count(progress.done - progress.problems, 'recording')}."
        if progress.problems:
            text += f" {words.count(progress.problems, 'file')} could not be read."
            space.done.emit(Notice(text, offer="Show", accepted=lambda: space.filter_asked.emit(Filter(problems=True))))
        elif progress.done:
            space.done.emit(Notice(text, offer="See who speaks", accepted=lambda: space.page_asked.emit("people")))
        self.offer_upgrade()
