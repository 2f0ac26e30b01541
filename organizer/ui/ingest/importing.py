"""Runs the library's import in the background, looks at the watched folders now and then, and tells what came of it."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from organizer.library import Filter, Import, Report, readable
from organizer.ui.core import wording
from organizer.ui.core.notice import Notice
from organizer.ui.core.signals import Signal
from organizer.ui.core.tasks import nothing
from organizer.ui.core.workspace import Workspace

RESCAN_SECONDS = 15.0
RESCAN_SHARE = 0.02  # of the time, at most, goes on looking at watched folders


class Importing(QObject):
    changed = Signal[()]()
    """An import has begun or ended, or been paused."""
    concluded = Signal[()]()
    """One has come to its end."""
    locate_asked = Signal[Path]()
    labels_added = Signal[Sequence[Path]]()
    """Files of labels that were among its paths."""

    def __init__(self, space: Workspace) -> None:
        super().__init__(space)
        self._space, self._library = space, space.library
        self.job: Import | None = None
        self._requests: list[Import] = []
        self._rescanning = self._halted = self._closing = False
        self._reported = ""
        self._first: int | None = None
        self._rescan = QTimer(self, singleShot=True, interval=round(1000 * RESCAN_SECONDS))
        self._rescan.timeout.connect(self.rescan)
        space.import_asked.connect(self.ask)
        space.located.connect(self.rescan)

    @property
    def busy(self) -> bool:
        return bool(self._requests)

    def add(self, paths: Sequence[Path]) -> None:
        self.ask(lambda job: job.add(paths))

    def download(self) -> None:
        self.ask(Import.fetch_models, "The models are ready.")

    def install_from(self, folder: Path) -> None:
        self.ask(lambda job: self._library.models.install(folder), "The models are ready.")

    def analyse_outdated(self) -> None:
        self._space.notice("", "upgrade")
        self.ask(Import.analyse_again, "Every recording was analysed with the newest models.")

    def ask(self, request: Callable[[Import], object], if_idle: str = "") -> None:
        """Of the import that is running, or of a new one. `if_idle` is said if that leaves nothing to analyse."""

        def run(_: object) -> None:
            self._space.look_for_changes()
            self._space.tasks.background(job.run, ended, halted)

        def halted(error: Exception) -> None:
            self._halted = True
            ended(error)

        def ended(outcome: Report | Exception) -> None:
            self._requests.remove(job)
            if self.job is job and job not in self._requests:
                self.job = None
            self._space.look_for_changes()
            if isinstance(outcome, Exception):
                self._space.report(outcome)
            elif job not in self._requests:
                self._conclude(outcome, if_idle)
            self.changed.emit()

        job = self.job = self.job or self._library.importer()
        if self._first is not None:
            job.first(self._first)
        self._halted = False
        self._requests.append(job)
        # Behind the writes so far, of which one may be giving up an import that was cancelled.
        self._space.tasks.write(nothing, lambda _: self._space.tasks.job(lambda: request(job), run, ended))
        self.changed.emit()

    def _conclude(self, report: Report, if_idle: str) -> None:
        space, progress = self._space, report.progress
        text = f"Analysed {wording.count(progress.done - progress.problems, 'recording')}."
        if progress.problems:
            text += f" {wording.count(progress.problems, 'file')} could not be read."
            space.done.emit(Notice(text, offer="Show", accepted=lambda: space.filter_asked.emit(Filter(problems=True))))
        elif progress.done:
            space.done.emit(Notice(text, offer="See who speaks", accepted=lambda: space.page_asked.emit("people")))
        elif report.listed is not None and not report.stopped:
            space.say("All of that is in the library already." if report.listed else "No audio or video was found.")
        elif if_idle and not report.stopped:
            space.say("Not all of the models could be had." if report.models else if_idle)
        if faults := [entry for entry in report.problems if not entry.id]:  # subtitles, and paths that are not there
            more = f" Also unused: {wording.count(len(faults) - 1, 'other file')}." if len(faults) > 1 else ""
            space.notice(f"{readable(faults[0].path.name)} {faults[0].problem}.{more}", "error")
        self.labels_added.emit(report.labels)
        self._offer_upgrade(report.outdated)
        self._look_for_lost()
        if not report.stopped:
            self.concluded.emit()

    def offer_upgrade(self) -> None:
        self._space.tasks.job(self._library.folders.outdated, self._offer_upgrade)

    def _offer_upgrade(self, count: int) -> None:
        verb = "was" if count == 1 else "were"
        text = f"{wording.count(count, 'recording')} {verb} analysed with other models. Your edits will be kept."
        notice = Notice(text if count else "", "upgrade", "Analyse again", self.analyse_outdated, once=True)
        self._space.noticed.emit(notice)

    def rescan(self) -> None:
        """Look for new, changed, moved and missing files, and go on with an import that was broken off."""

        def finished(waiting: int | Exception) -> None:
            self._rescanning = False
            self._rescan.start(round(1000 * max(RESCAN_SECONDS, (time.monotonic() - began) / RESCAN_SHARE)))
            if isinstance(waiting, Exception):
                self._report_once(waiting)
                return
            self._space.tasks.job(self._library.backups.daily, failed=self._report_once)
            self._look_for_lost()
            if waiting and not (self.busy or self._halted or self._space.is_catching_up):
                self.ask(nothing)

        if not self._rescanning:
            self._rescanning, began, folders = True, time.monotonic(), self._library.folders
            self._space.tasks.job(lambda: folders.rescan(stopped=lambda: self._closing), finished, finished)

    def _look_for_lost(self) -> None:
        self._space.tasks.job(self._library.folders.lost, self._offer_locating, self._report_once, key=self)

    def _offer_locating(self, lost: list[Path]) -> None:
        """Once for each loss, since a drive that stays unplugged is no news."""
        kept, names = self._space.preferences, {readable(folder): folder for folder in lost}
        if new := [folder for name, folder in names.items() if name not in kept.lost]:
            others = f" and {wording.count(len(new) - 1, 'other')}" if len(new) > 1 else ""
            text = (
                f"The folder “{readable(new[0].name)}”{others} cannot be found. Connect the drive, or say where it is."
            )
            self._space.notice(text, "lost", "Locate…", lambda: self.locate_asked.emit(new[0]))
        elif set(kept.lost) - names.keys():
            self._space.notice("", "lost")
        kept.lost = list(names)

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
        job, self.job = self.job, None
        if job:
            job.stop()
            self._space.tasks.write(job.cancel, lambda _: self._space.look_for_changes())

    def close(self) -> None:
        """Stop. What is left stays queued for the next run."""
        self._closing = True
        self._rescan.stop()
        for job in self._requests:
            job.stop()
