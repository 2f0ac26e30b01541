"""Runs the library's transcription in the background, whenever no import is running, and offers it once."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from organizer.library import Entry, SpeechModel, Transcribed, readable
from organizer.ui.core import wording
from organizer.ui.core.signals import Signal
from organizer.ui.core.tasks import nothing
from organizer.ui.core.workspace import Workspace
from organizer.ui.ingest.importing import Importing

if TYPE_CHECKING:
    from organizer.library import Transcription


class Transcribing(QObject):
    changed = Signal[()]()
    offered = Signal[()]()
    """The user has taken up the offer."""

    def __init__(self, space: Workspace, importing: Importing) -> None:
        super().__init__(space)
        self._space, self._library, self._importing = space, space.library, importing
        self.job: Transcription | None = None
        self._paused = self._closing = False
        self._first: int | None = None
        space.transcript_asked.connect(self.ask)
        importing.changed.connect(self._steer)
        importing.concluded.connect(self.go_on)

    @property
    def busy(self) -> bool:
        return self.job is not None and not self._importing.busy

    def ask(self, paths: Sequence[Path], model: str) -> None:
        """See `Workspace.transcript_asked`."""
        kept, running = self._space.preferences, self.job
        kept.words_offered = True
        if model:
            self._space.notice("", "words")

        def queue() -> "Transcription | None":
            job = running or self._library.transcriber()
            return job if (job.add(paths, model=model or None) if adding else job.waiting()) else None

        def queued(job: "Transcription | None") -> None:
            if model and not paths:
                kept.transcribe_new = True
            self._space.look_for_changes()
            if job and not self.job:
                self._run(self._library.transcriber() if job is running else job)
            elif model and not job:
                self._space.say("All of that has a transcript already.")

        adding = bool(model) or kept.transcribe_new
        self._space.tasks.write(nothing, lambda _: self._space.tasks.job(queue, queued))

    def go_on(self) -> None:
        """With what was left waiting, and with new recordings if the user has asked for all."""
        if self._space.preferences.words_offered:
            self.ask((), "")
        else:
            self._space.tasks.job(self._worth_offering, self._offer, key=self)

    def _worth_offering(self) -> tuple[int, SpeechModel | None]:
        if not self._library.coverage().left:
            return 0, None
        job = self._library.transcriber()
        usable = (size for size in job.sizes() if size.usual and not (size.download and self._library.models.offline))
        return job.waiting(), next(usable, None)

    def _offer(self, found: tuple[int, SpeechModel | None]) -> None:
        waiting, size = found
        if waiting:
            self.ask((), "")
        elif size and not self._importing.busy:
            self._space.preferences.words_offered = True
            download = f"a download of {wording.size(size.download)} and " if size.download else ""
            cost = f"{download}about {wording.amount(size.seconds)} in the background"
            text = f"Transcripts let you search what was said. They take {cost}."
            self._space.notice(text, "words", "Transcribe…", self.offered.emit)

    def _run(self, job: "Transcription") -> None:
        def ended(outcome: Transcribed | Exception) -> None:
            self._space.look_for_changes()
            if self.job is job:
                self.job, self._paused = None, False
                self._conclude(job, outcome)
                self.changed.emit()

        if not self._closing:
            self.job = job
            if self._first:
                job.first(self._first)
            self._steer()
            self._space.tasks.background(job.run, ended, ended)

    def _conclude(self, job: "Transcription", outcome: Transcribed | Exception) -> None:
        if isinstance(outcome, Exception):
            self._space.preferences.transcribe_new = False
            self._space.report(outcome)
            return
        if problems := outcome.problems:
            others = (
                f" There were problems with {wording.count(len(problems) - 1, 'other')} too."
                if len(problems) > 1
                else ""
            )
            self._space.notice(f"{readable(problems[0][0].name)} {problems[0][1].rstrip('.')}.{others}", "words")
        if done := outcome.recordings - len(problems):
            self._space.say(f"Transcribed {wording.count(done, 'recording')}.")
        # What was asked for just as it ended.
        self._space.tasks.job(job.waiting, self._run_on)

    def _run_on(self, waiting: int) -> None:
        if waiting and not self.job:
            self._run(self._library.transcriber())

    def first(self, entry: Entry | None) -> None:
        if entry and entry.recording and entry.recording != self._first:
            self._first = entry.recording
            if self.job:
                self.job.first(entry.recording)

    def pause(self, paused: bool) -> None:
        self._paused = paused
        self._steer()

    def _steer(self) -> None:
        if self.job:
            self.job.pause(self._paused or self._importing.busy)
        self.changed.emit()

    def cancel(self) -> None:
        """New recordings are no longer transcribed either."""
        job, self.job, self._paused = self.job, None, False
        self._space.preferences.transcribe_new = False
        if job:
            job.stop()
            self._space.tasks.write(job.cancel, lambda _: self._space.look_for_changes())
        self.changed.emit()

    def close(self) -> None:
        """Stop. What is left stays queued for the next run."""
        self._closing = True
        if self.job:
            self.job.stop()
