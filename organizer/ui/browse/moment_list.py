"""The list of matching segments, from any number of recordings."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QCursor, QPainter

from organizer.library import Span, highlights
from organizer.ui.commands.moments import JUDGED, Moments, Subject
from organizer.ui.core import wording
from organizer.ui.core.spans import is_whole, mark_on
from organizer.ui.core.workspace import Workspace
from organizer.ui.widgets import cells, icons
from organizer.ui.widgets.cells import Home
from organizer.ui.widgets.painting import draw_dot, draw_marked, draw_text
from organizer.ui.widgets.table import Column, Table
from organizer.ui.widgets.theme import colours, faded

_SHOWN = 600  # characters of a long turn
_SOURCE, _OF_A_GUESS = (2, 3), (5, 6, 7)  # columns


class MomentList(Table[Span, Home]):
    def __init__(self, space: Workspace, moments: Moments) -> None:
        self._playback, self._worded = space.playback, False
        self.phrases: Sequence[str] = ()
        """What was searched for."""

        def answer(span: Span, yes: bool) -> None:
            moments.answer([span], yes, QCursor.pos())

        columns: list[Column[Span, Home]] = [
            Column("", 30, _draw_star, _starred, lambda span, _: moments.star(Subject("", lambda: [span]))),
            Column("Heard", 0, self._draw_label, _told),
            Column("Recording", 0, _draw_name, lambda _, home: home.name),
            Column("Time", 124, _draw_time, lambda span, _: wording.span(span.start, span.end)),
            Column(
                "Place", 110, lambda painter, cell, span, home: cells.draw_strip(painter, cell, home.entry, span), _sure
            ),
            Column("Sure", 48, _draw_sure, _sure),
            Column("", 28, _draw_yes, lambda *_: "Yes, the label is right (Y)", lambda span, _: answer(span, True)),
            Column("", 28, _draw_no, lambda *_: "No, it is wrong (N)", lambda span, _: answer(span, False)),
        ]
        super().__init__("Moments", space.tasks, columns, lambda spans: cells.homes(space.library, spans))
        space.playback.changed.connect(self._follow)

    def _follow(self) -> None:
        judged = bool(self.items) and all(span.track in JUDGED for span in self.items)
        for column in _OF_A_GUESS:
            self.setColumnHidden(column, not judged)
        index, span = self._playback.index, self._playback.span
        if index is not None and index < len(self.items) and self.items[index] == span:
            self.scrollTo(self.model().index(index, 0))
        self.viewport().update()

    def below_current(self) -> QPoint:
        """Where a menu about the current row belongs, on the screen."""
        cell = self.visualRect(self.model().index(max(self.currentIndex().row(), 0), 1))
        return self.viewport().mapToGlobal(cell.bottomLeft())

    def refresh(self) -> None:
        """Words take a line of their own, over who says them and where."""
        self._worded = any(span.text for span in self.items[:50])
        self.verticalHeader().setDefaultSectionSize(42 if self._worded else 28)
        self.horizontalHeader().setVisible(not self._worded)
        for column in _SOURCE:
            self.setColumnHidden(column, self._worded)
        super().refresh()
        self._follow()

    def _marked(self, text: str) -> list[tuple[int, int]]:
        """A search of everywhere may have found only some of its words here."""
        return highlights(text, *self.phrases) or highlights(text, *" ".join(self.phrases).split())

    def _lines(self, span: Span, home: Home) -> tuple[str, str]:
        """What was found comes first: the words, unless it is a marker, a note or a name."""
        said, label = span.text[:_SHOWN], _label(span, home)
        if is_whole(span, home.entry) and not span.label:
            return home.name, label
        return (label[:_SHOWN], "") if not said or (self._marked(label) and not self._marked(said)) else (said, label)

    def _draw_label(self, painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
        c, playing = colours(), self._playback.hears(span)
        if self._worded:
            text, below = self._lines(span, home)
            draw_marked(
                painter,
                cell.adjusted(0, 3, 0, -20),
                text,
                self._marked(text),
                c.accent if playing else c.text,
            )
            cell = cell.adjusted(-3, 21, 0, -3)
        mark = QRect(cell.left(), cell.top(), 16, cell.height())
        if playing:
            icons.draw(painter, "device", mark, c.accent)
        elif span.track == "emotion":
            icons.draw(painter, span.label, mark, c.muted)
        elif not (span.track or span.person):
            icons.draw(painter, "wave" if is_whole(span, home.entry) else "tag", mark, c.muted)
        else:
            draw_dot(painter, mark, c.of(span.track or "speaker", span.label, span.person), 8)
        if self._worded:
            place = wording.dotted(below, home.name, wording.span(span.start, span.end))
            draw_text(painter, cell.adjusted(19, 0, 0, 0), place, c.muted, scale=0.9, name=True)
        else:
            draw_text(painter, cell.adjusted(22, 0, 0, 0), _label(span, home), c.text, bold=playing)


def _told(span: Span, home: Home) -> str:
    return "\n".join(filter(None, (_label(span, home), span.text[:_SHOWN])))


def _label(span: Span, home: Home) -> str:
    who = next((one.label for one in home.entry.speakers if one.person == span.person and span.track == "emotion"), "")
    note = mark_on(span, home.entry, home.marks, "note")
    return wording.dotted(span.label, who, note.text if note else "") or wording.amount(span.duration)


def _starred(span: Span, home: Home) -> str:
    return "Starred" if mark_on(span, home.entry, home.marks, "star") else "Not starred"


def _sure(span: Span, home: Home) -> str:
    return "Confirmed by you" if span.confirmed else f"A guess, {span.confidence:.0%} sure" if span.track else ""


def _draw_star(painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
    cells.draw_star(painter, cell, bool(mark_on(span, home.entry, home.marks, "star")))


def _draw_name(painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
    draw_text(painter, cell, home.name, colours().text if home.entry.state == "ready" else colours().muted, name=True)


def _draw_time(painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
    draw_text(painter, cell, wording.span(span.start, span.end), colours().muted, scale=0.93)


def _draw_sure(painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
    cells.draw_meter(painter, cell, span.confidence)


def _draw_yes(painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
    icons.draw(painter, "yes", cell, colours().accent if span.confirmed else faded(colours().muted, 0.55))


def _draw_no(painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
    icons.draw(painter, "close", cell, faded(colours().muted, 0.55))
