"""A list of spans to listen to and tick."""

from collections.abc import Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from organizer.library import Span
from organizer.ui.core import wording
from organizer.ui.core.playback import Queue
from organizer.ui.core.signals import Signal
from organizer.ui.core.workspace import Workspace
from organizer.ui.widgets import cells, icons
from organizer.ui.widgets.cells import Home
from organizer.ui.widgets.controls import action, styled
from organizer.ui.widgets.painting import draw_pill, draw_text
from organizer.ui.widgets.table import Column, Table
from organizer.ui.widgets.theme import LIGHT, colours

_ROW, _WORDED_ROW, _IN_SIGHT = 28, 42, 6


class TickList(Table[Span, Home]):
    """Space ticks the selected rows, and Enter plays one."""

    ticks_changed = Signal[()]()

    def __init__(
        self, space: Workspace, name: str, spans: Sequence[Span], *, ticked: bool, dated: bool = False
    ) -> None:
        """With `dated`, a row has its recording's date in place of its label."""

        def note(span: Span, home: Home) -> str:
            return wording.day(home.entry.date) if dated else span.label

        self._playback, self._usual = space.playback, ticked
        self._flipped: set[Span] = set()
        columns: list[Column[Span, Home]] = [
            Column(
                "",
                32,
                self._draw_tick,
                lambda s, _: "Ticked" if self._has(s) else "Not ticked",
                lambda s, _: self.flip([s]),
            ),
            Column("", 26, self._draw_play, lambda *_: "Play", lambda span, _: space.playback.sample(span)),
            Column("", 0, self._draw_source, _about),
            Column("", 110, lambda p, cell, s, home: self._draw(p, cell, s, note(s, home)), note),
            Column("", 130, lambda p, cell, s, _: self._draw(p, cell, s, _times(s)), lambda span, _: _times(span)),
        ]
        width, height = (700, _WORDED_ROW) if any(span.text for span in spans) else (560, _ROW)
        super().__init__(name, space.tasks, columns, lambda spans: cells.homes(space.library, spans), row_height=height)
        styled(self, "card")
        self.horizontalHeader().hide()
        self.setMinimumSize(width, height * min(len(spans), _IN_SIGHT) + 4)
        self.setMaximumHeight(height * max(len(spans), 1) + 4)
        self.show_items(spans)
        self.opened.connect(lambda row: space.playback.sample(self.items[row]))
        action(self, "Tick", lambda: self.flip(self.selected()), "Space", local=True)
        space.playback.changed.connect(self._follow)

    @property
    def ticked(self) -> list[Span]:
        return [span for span in self.items if self._has(span)] if self._flipped else list(self.items) * self._usual

    def flip(self, spans: Sequence[Span]) -> None:
        self._flipped ^= set(spans)
        self._repaint()
        self.ticks_changed.emit()

    def tick_all(self, ticked: bool) -> None:
        self._usual, self._flipped = ticked, set()
        self.flip([])

    def play(self, row: int) -> None:
        self._playback.play(Queue([self.items[row]], follow=False))

    def play_all(self, title: str) -> None:
        self.setFocus()
        self._playback.play(Queue(self.items, title, self, follow=False))

    def _has(self, span: Span) -> bool:
        return (span in self._flipped) != self._usual

    def _follow(self) -> None:
        """While the list is played in turn, Space ticks the row that is heard."""
        if self._playback.queue.source is self and self._playback.index is not None:
            self.go_to(self._playback.index)
        self._repaint()

    def _repaint(self) -> None:
        self.viewport().update()

    def _draw_tick(self, painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
        box = QRect(0, 0, 16, 16)
        box.moveCenter(cell.center())
        if self._has(span):
            draw_pill(painter, box, LIGHT.accent, 4)
            icons.draw(painter, "ticked", box, LIGHT.on_accent, 14)
        else:
            draw_pill(painter, box, colours().base, 4, colours().muted)

    def _draw_play(self, painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
        cells.draw_play(painter, cell, self._playback.hears(span))

    def _draw_source(self, painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
        """The file, under the words if there are any."""
        if span.text:
            self._draw(painter, cell.adjusted(0, 3, 0, -20), span, span.text[:300])
            draw_text(painter, cell.adjusted(0, 21, 0, -3), home.name, colours().muted, scale=0.9, name=True)
        else:
            self._draw(painter, cell, span, home.name)

    def _draw(self, painter: QPainter, cell: QRect, span: Span, text: str) -> None:
        ink = colours().text if self._has(span) else colours().muted
        draw_text(painter, cell, text, ink, name=not span.text, bold=self._playback.hears(span))


def _about(span: Span, home: Home) -> str:
    return "\n".join(filter(None, (home.name, span.text[:300])))


def _times(span: Span) -> str:
    return wording.span(span.start, span.end)
