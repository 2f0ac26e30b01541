"""The timeline of the open recording: its strips, and what is selected in them."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QStackedWidget

from organizer.library import Entry, Span, readable
from organizer.ui.commands.folders import locate_above
from organizer.ui.commands.moments import Moments, Subject
from organizer.ui.core import wording
from organizer.ui.core.signals import Signal
from organizer.ui.core.spans import whole
from organizer.ui.core.tasks import nothing
from organizer.ui.core.workspace import Workspace
from organizer.ui.dialogs.details import review
from organizer.ui.timeline import playing
from organizer.ui.timeline.editing import Editing
from organizer.ui.timeline.heading import Heading
from organizer.ui.timeline.lane_drawing import HEIGHT
from organizer.ui.timeline.lanes import Lanes
from organizer.ui.timeline.listening import Listening
from organizer.ui.timeline.opened import Opened, sketches
from organizer.ui.timeline.opener import Opener
from organizer.ui.timeline.overview import Overview
from organizer.ui.timeline.sheet import Sheet
from organizer.ui.timeline.strip import GUTTER
from organizer.ui.timeline.view import Selection, View
from organizer.ui.timeline.waveform import Waveform
from organizer.ui.widgets.controls import action, column, having, holding, label, styled

_AROUND = 130  # pixels of heading, overview and play controls
_TALLEST_WAVE = 200


class TimelinePanel(QStackedWidget):
    wanted_first = Signal[int]()
    """The id of an entry that was opened before its analysis."""
    picked = Signal[Span]()
    """What the user has clicked or marked."""
    shown = Signal[Entry | None]()
    more_asked = Signal[()]()

    def __init__(self, space: Workspace, moments: Moments) -> None:
        super().__init__()
        self.setAccessibleName("Timeline")
        styled(self, "sheet")
        self._space, self._playback = space, space.playback
        self.view = view = View(self)
        self._opener = Opener(space, self)
        self.listening = Listening(space, view, self._opener)
        self.editing = Editing(space, view, self._opener, moments.turns, self)
        self.overview, self.waveform = Overview(view), Waveform(view, space.tasks)
        self.lanes = Lanes(view, self.waveform)
        kept = space.preferences.spectrogram
        self.spectrogram = action(self, "Spectrogram", self._show_source, "Ctrl+G", icon="spectrogram", checked=kept)
        self.zoom_out = action(self, "Zoom out", lambda: view.zoom(0.5), "Ctrl+-", icon="zoom-out")
        self.zoom_in = action(self, "Zoom in", lambda: view.zoom(2), "Ctrl++", "Ctrl+=", icon="zoom-in")
        self.fit = action(self, "Whole recording", view.fit, "Ctrl+0", icon="fit")
        self.more = action(self, "More", self.more_asked.emit, icon="more")
        star = action(self, "Star the recording", lambda: moments.star(self.recording()), icon="star")
        tools = [self.spectrogram, self.zoom_out, self.zoom_in, self.fit, self.more]
        self.heading = Heading(star, tools, self._review, self._locate)
        self._scroll = having(QScrollArea(widgetResizable=True), focusPolicy=Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(self.lanes)
        self._scroll.setStyleSheet("QScrollArea, QScrollArea > QWidget { background: transparent; }")
        self.lanes.setAutoFillBackground(False)
        self._column = column(self.heading, self.overview, self.waveform, self._scroll, gap=2)
        self._column.setStretchFactor(self.waveform, 1000)  # up to the height that it is allowed
        self._column.setStretchFactor(self._scroll, 1)
        hint = label("Click a recording to see who speaks and what is heard.", "muted")
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(hint)
        self.addWidget(holding(self._column, "sheet"))
        self._connect(moments)

    def _connect(self, moments: Moments) -> None:
        self._opener.replaced.connect(self._show)
        self.view.selected.connect(self._keep_lane_in_sight)
        self.waveform.sought.connect(self.listening.seek)
        self.waveform.picked.connect(self._picked)
        self.lanes.picked.connect(self._segment_picked)
        self.lanes.lane_chosen.connect(self.listening.play_lane)
        self.lanes.resized.connect(self.editing.resize)
        self.lanes.dropped.connect(self.editing.give)
        self.editing.giving.connect(self.lanes.stay)
        self._space.turns_moved.connect(self.view.show_followers)
        self.lanes.mix_changed.connect(self.listening.remix)
        self.lanes.row_shown.connect(self._scroll_to)
        self.lanes.dragged_out.connect(lambda: moments.drag(self.lanes, self.subject().spans()))

    @property
    def opened(self) -> Opened | None:
        return self._opener.opened

    @property
    def selected(self) -> Span | None:
        selection = self.view.selection
        return playing.placed(selection.segment, self.opened.entry) if selection and self.opened else None

    def in_use(self) -> QRect:
        """Its place in the window, down to the lane that a new speaker would get."""
        if not self.lanes.isVisible():
            return QRect()
        bottom = self._scroll.y() + HEIGHT * (len(self.lanes.rows) + 1)
        return QRect(self.mapTo(self.window(), QPoint()), QSize(self.width(), bottom))

    def below_selection(self) -> QPoint:
        """Where a menu about it belongs, on the screen."""
        selection, lanes = self.view.selection, self.lanes
        x = round(lanes.x_of(selection.segment.start if selection else self.view.playhead))
        if selection and selection.lane in lanes.rows:
            return lanes.mapToGlobal(QPoint(max(x, GUTTER), (lanes.rows.index(selection.lane) + 1) * HEIGHT))
        return self.waveform.mapToGlobal(QPoint(max(x, GUTTER), self.waveform.height()))

    def recording(self) -> Subject:
        entry = self.opened.entry if self.opened else None
        return Subject(
            readable(entry.path.stem) if entry else "", lambda: [whole(entry)] if entry and entry.recording else []
        )

    def subject(self) -> Subject:
        """The selection or, with none, the whole recording."""
        span, recording = self.selected, self.recording()
        if span is None or not span.recording:
            return recording
        return Subject(f"{recording.title} {wording.span(span.start, span.end)}", lambda: [span])

    def open_entry(self, number: int, play: bool = False) -> None:
        if self.opened and self.opened.entry.id == number and not play and not self._opener.busy:
            return
        self._playback.stop()
        entries = self._space.library.recordings.entries
        self._opener.open(lambda: next(iter(entries([number])), None), self.listening.play_on if play else nothing)

    def open_any(self) -> None:
        """If none is open, the first recording that was analysed, so that a new library shows what it can do."""
        if not (self.opened or self._opener.busy):
            recordings = self._space.library.recordings
            self._opener.open(lambda: recordings.entry_of(min(recordings.ids(), default=0)))

    def show_span(self, span: Span) -> None:
        """Open a span's recording, and select it."""
        if self._opener.shows(span) and not self._opener.busy:
            self._select(span)
        else:
            recordings = self._space.library.recordings
            self._opener.open(lambda: recordings.entry_of(span.recording), lambda: self._select(span))

    def _show(self, before: Opened | None) -> None:
        opened = self.opened
        self.setCurrentIndex(opened is not None)
        self.shown.emit(opened.entry if opened else None)
        if opened is None or opened is before:
            return
        entry = opened.entry
        self.heading.show_recording(opened)
        self._show_source()
        self._space.tasks.cancel(self.view)
        if before and (before.entry.id == entry.id or before.entry.recording == (entry.recording or 0)):
            self.view.revise(opened.sheet)
        else:
            self.listening.turn_to(opened.sheet)
        if entry.state == "waiting":
            self.wanted_first.emit(entry.id)
            if entry.recording is None:
                self._sketch(sketches(entry.path))

    def _sketch(self, sheets: Iterator[Sheet]) -> None:
        """A file that cannot be read says so when its analysis fails, so here it only stays blank."""

        def show(sheet: Sheet | None) -> None:
            if sheet:
                self.view.revise(sheet)
                self._sketch(sheets)

        self._space.tasks.job(lambda: next(sheets, None), show, nothing, key=self.view)

    def _show_source(self) -> None:
        entry = self.opened.entry if self.opened else None
        self._space.preferences.spectrogram = self.spectrogram.isChecked()
        self._size_waveform()
        self.waveform.set_source(
            entry.path if entry and entry.state in ("ready", "waiting") else None, self.spectrogram.isChecked()
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_waveform()

    def _size_waveform(self) -> None:
        """By the room down to the window's edge, so that the lanes stay where they are when a notice comes."""
        room = self.window().height() - self.mapTo(self.window(), QPoint()).y() - _AROUND
        height = room // 2 if self.spectrogram.isChecked() else min(room // 3, _TALLEST_WAVE)
        self.waveform.setMaximumHeight(max(height, self.waveform.minimumHeight()))

    def _select(self, span: Span) -> None:
        sheet = self.view.sheet
        if span.track is None and span.duration >= sheet.duration - 1e-3:
            self.view.select(None)
            return
        lane, segment = sheet.find(span)
        self.view.select(Selection(segment, lane))
        self.view.reveal(span)
        if not self._playback.playing:
            self.view.move_playhead(span.start)

    def _picked(self) -> None:
        if span := self.selected:
            if self.view.selection and self.view.selection.lane is None and not self._playback.playing:
                self.listening.cue(span, play=False)
            self.picked.emit(span)

    def _segment_picked(self) -> None:
        if span := self.selected:
            self.listening.cue(span, play=self._space.preferences.play_on_click)
            self.picked.emit(span)

    def _locate(self) -> None:
        if self.opened:
            locate_above(self._space, self, self.opened.entry.path)

    def _review(self) -> None:
        if self.opened and self.opened.entry.recording:
            review(self._space, self, self.opened.entry.recording, list(self.opened.aside))

    def _keep_lane_in_sight(self) -> None:
        if self.view.selection and self.view.selection.lane in self.lanes.rows:
            self._scroll_to(self.lanes.rows.index(self.view.selection.lane))

    def _scroll_to(self, row: int) -> None:
        self._scroll.ensureVisible(0, row * HEIGHT + HEIGHT // 2, 0, HEIGHT // 2)
