"""The list of matches: who or what each is, where, how close, and a tick and a cross to steer the search."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from organizer.library import Match, Span
from organizer.ui.core import wording
from organizer.ui.core.spans import mark_on
from organizer.ui.core.workspace import Workspace
from organizer.ui.widgets import cells, icons
from organizer.ui.widgets.cells import Home
from organizer.ui.widgets.controls import styled
from organizer.ui.widgets.painting import RIGHT, draw_dot, draw_text
from organizer.ui.widgets.table import Column, Table
from organizer.ui.widgets.theme import colours, faded

_LINE, _PAD = 18, 4  # pixels
_INDENT, _METER, _STAR = 14, 27, 18


def plain(span: Span) -> Span:
    """A match without its closeness, which changes from one search to the next."""
    return replace(span, confidence=1.0)


class MatchList(Table[Span, Home]):
    def __init__(
        self, space: Workspace, verdict: Callable[[Span], bool | None], judge: Callable[[list[Span], bool], object]
    ) -> None:
        def answer(like: bool, tip: str) -> Column[Span, Home]:
            return Column("", 24, partial(self._draw_verdict, like), lambda *_: tip, lambda s, _: judge([s], like))

        super().__init__(
            "Similar clips",
            space.tasks,
            [
                Column("", 0, self._draw_match, self._about),
                answer(True, "More like this one (Y)"),
                answer(False, "Not like this one (N)"),
            ],
            lambda spans: cells.homes(space.library, spans),
            row_height=2 * (_LINE + _PAD),
        )
        self._space, self._verdict = space, verdict
        self._matches: Mapping[Span, Match] = {}
        self.horizontalHeader().hide()
        styled(self, "side")

    def show_matches(self, matches: Mapping[Span, Match], *, keep_place: bool = False) -> None:
        """Rows have a third line where some match has words."""
        row, self._matches = self.currentIndex().row(), matches
        self.verticalHeader().setDefaultSectionSize((2 + any(span.text for span in matches)) * _LINE + 2 * _PAD)
        self.show_items(list(matches), keep_place=keep_place)
        if keep_place and 0 <= row < len(matches):
            self.go_to(row)

    def relabel(self, matches: Mapping[Span, Match]) -> None:
        """The same spans, with who and what they hold now."""
        self._matches = matches
        self.viewport().update()

    def _title(self, span: Span) -> str:
        names = [heard.name if heard.person else _capital(heard.name) for heard in self._matches[span].heard]
        return ", ".join(names) or _capital("unnamed sound" if span.label == "environment" else span.label)

    def _draw_match(self, painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
        c, match = colours(), self._matches[span]
        top = cell.center().y() + 1 - (2 + bool(span.text)) * _LINE // 2
        first, second, third = (
            QRect(cell.left() + _PAD + _INDENT, top + line * _LINE, cell.width() - _INDENT, _LINE) for line in range(3)
        )
        person = match.heard[0].person if match.heard else None
        dot = QRect(first.left() - _INDENT, first.top(), 9, _LINE)
        draw_dot(painter, dot, c.person(person) if person else c.class_colour(span.label))
        cells.draw_meter(painter, first.adjusted(first.width() - _METER + 3, -1, 0, -1), span.confidence)
        first.setWidth(first.width() - _METER)
        if mark_on(span, home.entry, home.marks, "star"):
            cells.draw_star(painter, first.adjusted(first.width() - _STAR, 0, 0, 0), True)
            first.setWidth(first.width() - _STAR)
        ink = c.accent if self._space.playback.hears(span) else c.text if match.close else c.muted
        draw_text(painter, first, self._title(span), ink, title=bool(person))
        taken = draw_text(painter, second, wording.clock(span.start), c.muted, RIGHT, scale=0.9)
        draw_text(painter, second.adjusted(0, 0, -taken - 6, 0), home.name, c.muted, scale=0.9, name=True)
        if span.text:
            draw_text(painter, third, span.text, ink, scale=0.9)

    def _draw_verdict(self, like: bool, painter: QPainter, cell: QRect, span: Span, home: Home) -> None:
        colour = colours().accent if self._verdict(plain(span)) is like else faded(colours().muted, 0.55)
        icons.draw(painter, "yes" if like else "close", cell, colour)

    def _about(self, span: Span, home: Home) -> str:
        closeness = f"{span.confidence:.0%} close" if self._matches[span].close else "not close"
        place = wording.dotted(wording.span(span.start, span.end), span.label, closeness)
        return "\n".join(filter(None, (self._title(span), home.name, place, span.text)))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
