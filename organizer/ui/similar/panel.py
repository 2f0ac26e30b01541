"""The find-similar panel: an example, the search for it, and what can be done with its matches."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from organizer.engine.audio.errors import UnreadableAudio
from organizer.library import BadRequest, Clip, Filter, Found, Library, Match, Outside, Query, Span, readable
from organizer.ui.commands.moments import Moments, Subject
from organizer.ui.core import wording
from organizer.ui.core.playback import Queue
from organizer.ui.core.signals import Signal
from organizer.ui.core.workspace import Workspace
from organizer.ui.dialogs import ask
from organizer.ui.similar.match_list import MatchList, plain
from organizer.ui.similar.options import Options
from organizer.ui.widgets.controls import Line, action, button, column, holding, offer, popup, row, tool
from organizer.ui.widgets.desktop import accept_as_copy, dropped_paths

MATCHES = 60
_HINT = "Click a segment, drag across the waveform, or drop a file here, to find others like it."


def _clip(span: Span) -> Clip:
    return Clip(span.recording, span.start, span.end)


def _found(library: Library, query: Query) -> tuple[Found, dict[Span, Match]]:
    """With each match as a span that has its words, and its closeness as its confidence."""
    found = library.similar.find(query)
    matches = list(found.matches)
    if found.by == "voice" and len(matches) == MATCHES and matches[-1].close:
        # One long interview has turns enough to fill the list, so the best of each recording goes first.
        best = library.similar.find(replace(query, every_span=False, only_close=True)).matches
        matches = [*best, *(match for match in matches if match not in best)][:MATCHES]
    spans = [Span(m.start, m.end, m.label, m.closeness, m.recording, path=m.path) for m in matches]
    worded = zip(spans, library.recordings.texts(spans), matches, strict=True)
    return found, {replace(span, text=text): match for span, text, match in worded}


class SimilarPanel(QWidget):
    found = Signal[list[Span]]()
    """The matches that are shown, as spans whose confidence is their closeness."""
    upgrade_asked = Signal[()]()

    def __init__(self, space: Workspace, moments: Moments) -> None:
        super().__init__(accessibleName="Find similar", acceptDrops=True, minimumWidth=250)
        self._space, self._moments = space, moments
        self.example: Span | None = None
        self.verdicts: dict[Span, bool] = {}
        self._answer: dict[Span, Match] = {}
        self._far_too = False
        self._make_controls()
        top = column(self._card, self.options, margins=(12, 9, 12, 6), gap=8)
        foot = column(self.more, self.left_out, self.reset, self._commands, margins=(12, 4, 12, 8))
        self.setLayout(column(top, self.matches, foot, gap=0))
        self.setFocusProxy(self.matches)
        self._connect()
        self._show({})

    def _make_controls(self) -> None:
        self.open_file = action(self, "Find clips like a file…", self._choose_file, icon="folder")
        self._name, self._place = Line("", "title", name=True), Line("", "muted")
        play = tool(action(self, "Play the example", self._play_example, icon="play"))
        self._card = holding(row(play, column(self._name, self._place, gap=0), margins=(6, 6, 8, 6)), "card")
        self._card.hide()
        self.options = Options(self._space, self.open_file)
        self.by = self.options.ways
        self.matches = MatchList(self._space, lambda span: self.verdicts.get(span), self.judge)
        self.matches.placeholder = _HINT
        self.more = button("", self._toggle_far, role="link")
        self.left_out = button("", self.upgrade_asked.emit, role="link")
        self.left_out.setToolTip("These recordings were analysed with other models, and cannot be compared.")
        self.reset = button("", self._start_over, role="link")
        self.play_all = button("Play", lambda: self._space.playback.play(Queue(self.matches.items, "Similar clips")))
        self.teach = button("Teach…", self._teach)
        self.teach.setToolTip("Name this sound, and have it found throughout the library")
        self.export = button("Export…", self._export)
        self._commands = holding(row(self.play_all, self.teach, self.export))

    def _connect(self) -> None:
        self.options.changed.connect(self._search)
        self.matches.chosen.connect(lambda row: self._chosen(row, self._space.preferences.play_on_click))
        self.matches.opened.connect(lambda row: self._chosen(row, True))
        self.matches.menu_asked.connect(self._menu)
        self.matches.dragged_out.connect(lambda: self._moments.drag(self.matches, self.matches.selected()))
        self._space.changed.connect(lambda change: self._refresh() if change.of_lists else None)
        self._space.playback.changed.connect(self.matches.viewport().update)

    def find_like(self, span: Span) -> None:
        """A span whose `recording` is 0 is of a file that is not in the library, or not yet analysed."""
        self.example, self.verdicts = span, {}
        self._name.setText(readable(span.path.name))
        self._card.show()
        self._search()

    def find_like_file(self, path: Path) -> None:
        self.find_like(Span(0.0, float("inf"), path=path))

    def set_filter(self, wanted: Filter) -> None:
        self.options.set_filter(wanted)

    def subject(self) -> Subject:
        spans = self.matches.selected()
        return Subject("Similar clips", lambda: spans)

    def judge(self, spans: list[Span], like: bool) -> None:
        """Steer the search towards or away from some matches. Saying the same again takes it back."""
        for span in map(plain, spans):
            if self.verdicts.pop(span, None) is not like:
                self.verdicts[span] = like
        self._search(keep_place=True)

    def _export(self) -> None:
        spans = self.matches.items
        self._moments.export(Subject("Similar clips", lambda: spans))

    def _refresh(self) -> None:
        """Names may have changed. The matches stay as they are, since the user may be working through them."""
        answer, similar = self._answer, self._space.library.similar

        def renamed(matches: list[Match]) -> None:
            if self._answer is answer:
                self._answer = answer | dict(zip(answer, matches, strict=True))
                self.matches.relabel(self._answer)

        self.matches.refresh()
        if answer:
            self._space.tasks.read(self._card, lambda: similar.relabelled(list(answer.values())), renamed)

    def _toggle_far(self) -> None:
        self._far_too = not self._far_too
        self._list(keep_place=True)

    def _start_over(self) -> None:
        self.verdicts = {}
        self._search()

    def _search(self, *, keep_place: bool = False) -> None:
        if (span := self.example) is None:
            return
        end = None if span.end == float("inf") else span.end
        query = Query(
            _clip(span) if span.recording else Outside(span.path, span.start, end),
            like=tuple(_clip(one) for one, like in self.verdicts.items() if like),
            unlike=tuple(_clip(one) for one, like in self.verdicts.items() if not like),
            by=self.options.by,
            same_class=self.options.same_class.isChecked(),
            count=MATCHES,
            filter=self.options.filter,
            every_span=True,
        )
        library, place = self._space.library, wording.span(span.start, end) if end else "The whole file"

        def show(found: Found, answer: dict[Span, Match]) -> None:
            self._place.setText(wording.dotted(place, f"by {found.by}"))
            what = {"voice": "to this voice", "sound": "to this sound", "meaning": "in meaning"}[found.by]
            self.matches.placeholder = f"Nothing is close {what}."
            self._show(answer, len(found.left_out), keep_place)

        def failed(error: Exception) -> None:
            self._place.setText(place)
            self.matches.placeholder = f"The file {error}." if isinstance(error, UnreadableAudio) else str(error)
            self._show({})
            if not isinstance(error, UnreadableAudio | BadRequest):
                self._space.report(error)

        self._place.setText(wording.dotted(place, "searching…"))
        self._space.tasks.job(lambda: _found(library, query), lambda both: show(*both), failed, key=self)

    def _show(self, answer: dict[Span, Match], left_out: int = 0, keep_place: bool = False) -> None:
        self._answer = answer
        self.left_out.setText(f"{left_out:,} left out: analyse again")
        self.left_out.setVisible(bool(left_out))
        self.reset.setText(f"Take back {wording.count(len(self.verdicts), 'answer')}")
        self.reset.setVisible(bool(self.verdicts))
        self.teach.setEnabled(bool(self.example and self.example.recording) or any(self.verdicts.values()))
        self._commands.setVisible(self.example is not None)
        self._list(keep_place=keep_place)

    def _list(self, *, keep_place: bool) -> None:
        """Those that are not close are a click away, and then stay for further examples."""
        shown = {span: match for span, match in self._answer.items() if match.close or self._far_too}
        self.matches.show_matches(shown, keep_place=keep_place)
        far = sum(not match.close for match in self._answer.values())
        asking = "Show less close ones too" if shown else "Show the nearest anyway"
        self.more.setText("Show only close ones" if self._far_too else asking)
        self.more.setVisible(bool(far))
        for control in (self.play_all, self.export):
            control.setEnabled(bool(shown))
        self.found.emit(list(shown))

    def _chosen(self, row: int, play: bool) -> None:
        span = self.matches.items[row]
        self._space.show_asked.emit(span)
        if play:
            self._space.playback.play(Queue([span], "Similar clip"))

    def _play_example(self) -> None:
        if self.example:
            self._space.playback.sample(self.example, "The example")
            if self.example.recording:
                self._space.show_asked.emit(self.example)

    def _teach(self) -> None:
        examples = [
            span
            for span in (self.example, *(s for s, like in self.verdicts.items() if like))
            if span and span.recording
        ]
        self._moments.teach(Subject("", lambda: examples))

    def _choose_file(self) -> None:
        ask.files(self, "Find clips like this file", "", lambda paths: self.find_like_file(paths[0]))

    def _menu(self, point: QPoint) -> None:
        menu, spans = popup(self), self.matches.selected()
        offer(menu, "More like this one", self.judge, spans, True)
        offer(menu, "Not like this one", self.judge, spans, False)
        menu.addSeparator()
        self._moments.fill(menu, "Similar clips", spans)
        menu.popup(point)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """A folder is left to the window, which imports it."""
        if (paths := dropped_paths(event)) and not paths[0].is_dir():
            accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        accept_as_copy(event)
        self.find_like_file(dropped_paths(event)[0])
