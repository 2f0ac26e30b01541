"""The filters, and the recordings or the moments that match them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtCore import QPoint
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QStackedWidget, QWidget

from organizer.library import Change, Filter, Span, readable
from organizer.ui.browse.facets import Facet
from organizer.ui.browse.filter_bar import FilterBar
from organizer.ui.browse.listing import Listing, Pinned, to_play
from organizer.ui.browse.moment_list import MomentList
from organizer.ui.browse.recording_list import RecordingList
from organizer.ui.commands.moments import Moments, Subject
from organizer.ui.commands.recordings import RecordingCommands
from organizer.ui.core import wording
from organizer.ui.core.playback import Queue
from organizer.ui.core.signals import Signal
from organizer.ui.core.spans import whole
from organizer.ui.core.workspace import Workspace
from organizer.ui.widgets.controls import action, button, column, having, label, popup, row, styled, tool
from organizer.ui.widgets.table import Table

MOST_QUEUED = 2000
"""Whole recordings in one queue, which is days of listening."""


class Browser(QWidget):
    filtered = Signal[Filter]()
    entry_chosen = Signal[int, bool]()
    """An entry's id, and whether to play it."""

    def __init__(self, space: Workspace, moments: Moments) -> None:
        super().__init__()
        styled(self, "sheet")
        self._space, self._moments = space, moments
        self.listing, self.title = Listing(), ""
        self._chips: list[str] = []
        self._fresh = self._play_when_listed = self._continuing = False
        self.bar, self.commands = FilterBar(space, self), RecordingCommands(space, self)
        self.recordings, self.moments = RecordingList(space, moments), MomentList(space, moments)
        self._lists = QStackedWidget()
        self._lists.addWidget(self.recordings)
        self._lists.addWidget(self.moments)
        self.as_recordings = action(self, "Recordings", self._switch, checked=True)
        self.as_moments = action(self, "Moments", self._switch, checked=False)
        views = QActionGroup(self)
        views.addAction(self.as_recordings)
        views.addAction(self.as_moments)
        self.summary = label("", "muted")
        self.rest = having(button("Show the less likely", self._show_rest, role="link"), visible=False)
        self.play = button("Play all", self.play_all, icon="play", role="primary")
        self.export = button("Export…", lambda: moments.export(self.everything()), icon="export")
        top = row(self.bar.search, self.bar.box.scope, self.bar.more, self.play, self.export, margins=(12, 9, 12, 0))
        second = row(
            self.bar.chips,
            self.bar.box.lacking,
            self.rest,
            self.summary,
            tool(self.as_recordings),
            tool(self.as_moments),
            margins=(12, 0, 12, 0),
        )
        second.setStretch(0, 1)
        self.setLayout(column(top, second, self._lists, gap=4))
        self._connect()

    def _connect(self) -> None:
        recordings, moments = self.recordings, self.moments
        self.bar.changed.connect(self.show_filter)
        self.bar.search.returnPressed.connect(lambda: self.shown.setFocus())
        self._space.changed.connect(self._library_changed)
        self._space.playback.changed.connect(self._extend_queue)
        recordings.sorted.connect(lambda: self._start_over(self.listing))
        recordings.chosen.connect(lambda row: self.entry_chosen.emit(recordings.items[row], False))
        recordings.opened.connect(lambda row: self.entry_chosen.emit(recordings.items[row], True))
        recordings.menu_asked.connect(self._recording_menu)
        recordings.dragged_out.connect(self._drag_recordings)
        moments.chosen.connect(lambda row: self._moment_chosen(row, self._space.preferences.play_on_click))
        moments.opened.connect(lambda row: self._moment_chosen(row, True))
        moments.menu_asked.connect(self._moment_menu)
        moments.dragged_out.connect(lambda: self._moments.drag(moments, moments.selected()))
        moments.verticalScrollBar().valueChanged.connect(self._scrolled)

    @property
    def shown(self) -> Table:
        return self.moments if self.listing.as_moments else self.recordings

    @property
    def filter(self) -> Filter:
        return self.listing.filter

    def show_filter(self, wanted: Filter, *, play: bool = False) -> None:
        by_meaning = self.bar.box.by_meaning and bool(wanted.said) and wanted.said == self.bar.search.text()
        self._start_over(self.listing.filtered(wanted, to_play=play, by_meaning=by_meaning), play=play)

    def show_spans(self, title: str, fetch: Callable[[], Sequence[Span]]) -> None:
        self._start_over(Listing(pinned=Pinned(title, fetch), as_moments=True))

    def subject(self) -> Subject:
        """The selected rows."""
        if self.shown is self.moments:
            spans = self.moments.selected()
            return Subject(self.title, lambda: spans)
        ids, recordings = self.recordings.selected(), self._space.library.recordings
        only = self.recordings.details.get(ids[0]) if len(ids) == 1 else None
        title = readable(only.path.stem) if only else self.title
        return Subject(title, lambda: [whole(entry) for entry in recordings.entries(ids) if entry.recording])

    def everything(self) -> Subject:
        """All that matches, listed yet or not."""
        listing, library = self.listing, self._space.library
        return Subject(self.title, lambda: listing.spans(library))

    def play_all(self) -> None:
        if self.listing.about_moments:
            self._start_over(self.listing.viewed(as_moments=True), play=True)
            return
        ids, library = self.recordings.items[:MOST_QUEUED], self._space.library
        skip = self._space.preferences.skip_silence
        self._moments.play(Subject(self.title, lambda: to_play(library, ids, skip)))

    def next_moment(self) -> None:
        if (row := self.moments.currentIndex().row() + 1) < len(self.moments.items):
            self.moments.go_to(row)
            self.moments.chosen.emit(row)

    def _show_rest(self) -> None:
        self.listing = replace(self.listing, less_likely=True)
        self.reload()

    def _switch(self) -> None:
        self._start_over(self.listing.viewed(as_moments=self.as_moments.isChecked()))

    def _start_over(self, listing: Listing, *, play: bool = False) -> None:
        self.listing, self._fresh, self._play_when_listed = listing, True, play
        self.as_recordings.setEnabled(not listing.by_meaning)
        self.bar.show_filter(self.filter)
        self.filtered.emit(self.filter)
        self.reload()

    def _library_changed(self, change: Change) -> None:
        if change.of_lists:
            self.reload()

    def reload(self) -> None:
        library, asked, fresh = self._space.library, self.listing, self._fresh
        sort, descending = self._space.preferences.sort, self._space.preferences.descending

        def fetch() -> tuple[Listing, Sequence[Span] | list[int], list[Facet]]:
            listing = asked.settled(library) if fresh else asked
            if listing.as_moments:
                return listing, listing.matches(library, listing.limit), listing.chips(library)
            ids = library.recordings.search(listing.filter, sort=sort, descending=descending)
            return listing, ids, listing.chips(library)

        self._space.tasks.read(self, fetch, lambda found: self._show(*found))

    def _show(self, listing: Listing, matches: Sequence, chips: list[Facet]) -> None:
        self.listing, items = listing, listing.listed(matches) if listing.as_moments else matches
        self._show_chips(chips)
        self._show_list(items, self._why_empty(held_back=bool(matches)))
        self.rest.setVisible(len(items) < len(matches))
        self.summary.setText(self._summary())
        self.play.setEnabled(bool(items))
        self.export.setEnabled(bool(items))
        if self._play_when_listed and listing.as_moments:
            self._play_from(0)
        elif self._play_when_listed:
            self.play_all()
        continuing = self._continuing and not self._fresh
        self._fresh = self._play_when_listed = self._continuing = False
        if continuing:
            self._extend_queue()

    def _show_chips(self, chips: list[Facet]) -> None:
        titles = [chip.title for chip in chips]
        if self._fresh or titles != self._chips:
            self.bar.show_facets(chips)
        self._chips, self.title = titles, ", ".join(titles) or self.bar.search.text() or "All recordings"

    def _show_list(self, items: Sequence, placeholder: str) -> None:
        shown, focused = self.shown, self.recordings.hasFocus() or self.moments.hasFocus()
        (self.as_moments if self.listing.as_moments else self.as_recordings).setChecked(True)
        self.moments.phrases = () if self.listing.by_meaning else [*self.filter.phrases, self.filter.text]
        shown.placeholder = placeholder
        shown.show_items(items, keep_place=not self._fresh)
        self._lists.setCurrentWidget(shown)
        if focused:
            shown.setFocus()

    def _why_empty(self, *, held_back: bool) -> str:
        if held_back:
            return "No guess here is likelier right than wrong."
        several = len(self._chips) + bool(self.bar.search.text()) > 1
        text = "Nothing matches all of these filters at once." if several else "Nothing matches."
        if (self.filter.said or self.filter.text) and not self.listing.by_meaning:
            return f"{text} {self.bar.box.advice()}".rstrip()
        return text

    def _summary(self) -> str:
        if not self.listing.as_moments:
            return wording.count(len(self.recordings.items), "recording")
        spans = self.moments.items
        if self._more_to_fetch():
            return f"The first {len(spans):,} moments"
        return wording.dotted(wording.count(len(spans), "moment"), wording.amount(sum(span.duration for span in spans)))

    def _play_from(self, row: int) -> None:
        self._space.playback.play(Queue(self.moments.items, self.title, self), row)

    def _more_to_fetch(self) -> bool:
        return self.listing.has_more_than(len(self.moments.items))

    def _fetch_more(self) -> None:
        if self._more_to_fetch():
            self.listing = self.listing.longer()
            self.reload()

    def _scrolled(self, position: int) -> None:
        if position > 0.9 * self.moments.verticalScrollBar().maximum():
            self._fetch_more()

    def _extend_queue(self) -> None:
        """When the listed moments have been played out, go on with the rest."""
        playback, items = self._space.playback, self.moments.items
        played = playback.queue.spans
        if playback.ran_out and playback.queue.source is self and items[len(played) - 1 : len(played)] == played[-1:]:
            if len(played) < len(items):
                self._play_from(len(played))
            else:
                self._continuing = self._more_to_fetch()
                self._fetch_more()

    def _moment_chosen(self, row: int, play: bool) -> None:
        self._space.show_asked.emit(self.moments.items[row])
        if play:
            self._play_from(row)

    def _moment_menu(self, point: QPoint) -> None:
        menu = popup(self)
        self._moments.fill(menu, self.title, self.moments.selected())
        menu.popup(point)

    def _recording_menu(self, point: QPoint) -> None:
        self.commands.menu(self.recordings.selected(), self.subject(), self._moments, point)

    def _drag_recordings(self) -> None:
        entries = filter(None, map(self.recordings.details.get, self.recordings.selected()))
        self._moments.drag(self.recordings, list(map(whole, entries)), as_files=True)
