"""The transcript of the open recording."""

import string
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QMenu, QStackedWidget, QWidget

from organizer.engine.words.languages import LANGUAGES
from organizer.engine.words.word import text_of
from organizer.library import Change, Entry, Span, readable
from organizer.ui.commands.copying import LEFT_OUT, with_source
from organizer.ui.commands.moments import Moments, Subject
from organizer.ui.commands.words import WordCommands
from organizer.ui.core import wording
from organizer.ui.core.signals import Signal
from organizer.ui.core.spans import whole
from organizer.ui.core.workspace import Workspace
from organizer.ui.transcript import reading
from organizer.ui.transcript.page import Page
from organizer.ui.transcript.text import Text
from organizer.ui.widgets.controls import Line, action, below, button, column, holding, label, offer, popup, row, tool

_PUNCTUATION = string.punctuation + "“”„«»¿¡…。、\N{FULLWIDTH COMMA}"


class TranscriptPanel(QWidget):
    menu_opening = Signal[QMenu, Span]()
    """For others to add to."""

    def __init__(self, space: Workspace, moments: Moments, words: WordCommands) -> None:
        super().__init__(accessibleName="Transcript panel", minimumWidth=250)
        self._space, self._moments, self._words = space, moments, words
        self._entry: Entry | None = None
        self._shown: reading.Reading | None = None
        self._opening = QTimer(self, singleShot=True, interval=0)  # by then the playhead has its place
        self._opening.timeout.connect(self._reload)
        self._stale = self._has_subtitles = False
        self.text, self.state, self.hint = Text(), Line("", "muted"), label("", "muted", wrap=True)
        self.correct = action(self, "Correct the words…", self._correct, "Return", "Enter", local=True)
        self.replace = action(self, "Replace in every transcript…", self._replace, "Ctrl+H")
        self._more = tool(action(self, "More for the transcript", self._recording_menu, icon="more"))
        self._all = button("Transcribe the library…", words.transcribe, role="primary")
        self._one = button("Only this recording…", self._transcribe, role="link")
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        empty = column(
            None,
            self.hint,
            row(None, self._all, None),
            row(None, self._one, None),
            None,
            margins=(20, 0, 20, 0),
            gap=10,
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(holding(empty))
        self._pages.addWidget(holding(column(row(self.state, self._more, margins=(14, 2, 8, 2)), self.text, gap=0)))
        self.setLayout(column(self._pages))
        self.setFocusProxy(self.text)
        self.text.outgoing = lambda: self._quoted() if self._shown and not self._shown.wording.unchanged else ""
        self.text.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.text.customContextMenuRequested.connect(self._menu)
        self.text.selected.connect(lambda: space.show_asked.emit(self.selected) if self.selected else None)
        space.changed.connect(self._library_changed)
        self._show_nothing("Choose a recording to read what is said.")

    @property
    def selected(self) -> Span | None:
        if not (self._entry and (chosen := self.text.chosen)):
            return None
        page, entry = self.text.page, self._entry
        span, text = page.span_of(chosen), text_of(page.words[chosen.start : chosen.stop])
        return Span(
            span.start, min(span.end, entry.duration), recording=entry.recording or 0, path=entry.path, text=text
        )

    def show_entry(self, entry: Entry | None) -> None:
        before, self._entry = self._entry, entry
        if not (before and entry and before.recording == entry.recording):
            self._shown = None
            self.text.show_page(Page(), anew=True)
            self._space.tasks.cancel(self)
            self._opening.start()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._reload()

    def _library_changed(self, change: Change) -> None:
        worded = change.transcribed | change.worded | {recording for recording, _, _ in change.passages}
        if self._entry and (change.touches(self._entry.recording) or self._entry.recording in worded):
            self._reload()

    def _reload(self) -> None:
        entry, library, tasks = self._entry, self._space.library, self._space.tasks
        self._stale = not self.isVisible() or tasks.waiting(self)  # a read that is begun again and again never ends
        if not (entry and entry.recording):
            self._show_nothing(
                "This file has not been analysed." if entry else "Choose a recording to read what is said."
            )
        elif self._stale:
            return
        elif self._shown is None and entry.duration > 4 * reading.AROUND:
            tasks.read(self, partial(reading.part, library, entry.recording, self.text.place), self._show)
        else:
            tasks.read(self, partial(reading.whole, library, entry.recording, self._shown), self._show)

    def _show(self, read: reading.Reading) -> None:
        before, self._shown = self._shown, read
        if read.sources or read.transcript.sentences:
            self._show_state(read)
        self.text.is_public = read.wording.may_say
        if before and not before.sources:
            self.text.widen(read.page)
        else:
            self.text.show_page(read.page, anew=before is None)
        if self._stale or not read.sources:
            self._reload()

    def _show_state(self, read: reading.Reading) -> None:
        transcript = read.transcript
        self._has_subtitles = any(one.state == "replaced" for one in read.sidecars)
        faults = " ".join(f"{readable(one.path.name)} {one.problem}." for one in read.sidecars if one.problem)
        if transcript.sentences:
            unfinished = "transcribing…" if transcript.waiting else "" if transcript.complete else "not finished"
            source = f"from {readable(transcript.subtitles.name)}" if transcript.subtitles else ""
            private = "Orange is off the record" if read.has_private else ""
            self.state.setText(wording.dotted(private, LANGUAGES.get(transcript.language or ""), source, unfinished))
            self._pages.setCurrentIndex(1)
        elif transcript.waiting:
            self._show_nothing("The words will appear here as they are found.")
        elif transcript.complete:
            self._show_nothing(faults or "No words were heard in this recording.")
        else:
            self._show_nothing(
                faults or "Read along, search what was said, and copy quotes.", offered=self._space.library.writable
            )

    def _show_nothing(self, hint: str, *, offered: bool = False) -> None:
        self.hint.setText(hint)
        self._all.setVisible(offered)
        self._one.setVisible(offered)
        self._pages.setCurrentIndex(0)

    def _transcribe(self) -> None:
        if self._entry:
            self._words.transcribe([self._entry.path])

    def _use_subtitles(self, recording: int) -> None:
        self._space.edit(lambda: self._space.library.words.use_subtitles(recording))

    def _correct(self) -> None:
        if span := self.selected:
            self._words.correct(span)
        else:
            self._space.say("Select words in the transcript first.")

    def _replace(self) -> None:
        text = span.text.strip(_PUNCTUATION) if (span := self.selected) else ""
        self._words.replace(text if len(text) < 60 else "")

    def _quoted(self, *, sourced: bool = False) -> str:
        """The chosen words as an export would have them."""
        words = [self.text.page.words[at] for at in self.text.chosen]
        if not (words and self._shown and self._entry):
            return " "
        public = self._shown.wording
        if not all(map(public.may_say, words)):
            self._space.say(LEFT_OUT)
        return with_source(words, public, self._entry.path) if sourced else public.text(words)

    def _menu(self, point: QPoint) -> None:
        self.text.select_at(point)
        if span := self.selected:
            menu = popup(self)
            offer(menu, "Copy", lambda: QApplication.clipboard().setText(self._quoted()))
            offer(menu, "Copy with its source", lambda: QApplication.clipboard().setText(self._quoted(sourced=True)))
            menu.addSeparator()
            menu.addActions([self.correct, self.replace])
            self.menu_opening.emit(menu, span)
            menu.addSeparator()
            self._moments.fill(menu, f"{readable(span.path.stem)} {wording.span(span.start, span.end)}", [span])
            menu.popup(self.text.viewport().mapToGlobal(point))

    def _recording_menu(self) -> None:
        if entry := self._entry:
            menu, subject = popup(self), Subject(readable(entry.path.stem), lambda: [whole(entry)])
            offer(menu, "Export the transcript…", self._moments.export, subject, "docx")
            menu.addSeparator()
            self._words.fill(menu, [entry.path])
            if self._has_subtitles:
                offer(menu, "Use the subtitles", self._use_subtitles, entry.recording)
            offer(menu, "Word list…", self._words.edit_list)
            menu.addAction(self.replace)
            menu.popup(below(self._more))
