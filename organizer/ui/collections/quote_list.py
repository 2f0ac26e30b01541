"""The quotes of a collection, which are dragged into order."""

from collections.abc import Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent

from organizer.engine.timeline import crop
from organizer.library import Library, Quote, readable
from organizer.ui.commands.privacy import causes
from organizer.ui.core import wording
from organizer.ui.core.signals import Signal
from organizer.ui.core.workspace import Workspace
from organizer.ui.widgets import icons
from organizer.ui.widgets.painting import CENTRE, draw_text, wrapped
from organizer.ui.widgets.table import Column, Table
from organizer.ui.widgets.theme import colours

_LINE = 18
_SHOWN = 600  # characters of a long quote


class QuoteList(Table[Quote, str]):
    """A row's detail says why some of it is withheld, if it is."""

    moved = Signal[int, int]()
    """A row, and the row before which it was dropped."""
    left = Signal[()]()
    """A row was dragged out of the list."""

    def __init__(self, space: Workspace) -> None:
        self._playback, self._carried, self._gap = space.playback, -1, -1
        columns: list[Column[Quote, str]] = [Column("Quote", 0, self._draw, _told)]
        super().__init__(
            "Quotes", space.tasks, columns, lambda quotes: _withheld(space.library, quotes), row_height=4 * _LINE + 8
        )
        self.horizontalHeader().hide()
        self.dragged_out.connect(self._pick_up)
        space.playback.changed.connect(self.viewport().update)

    def _pick_up(self) -> None:
        self._carried = self.currentIndex().row()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = event.position().toPoint()
        if self._carried < 0:
            return
        if 0 <= point.x() < self.width():
            below = (point.y() + self.verticalOffset()) / self.verticalHeader().defaultSectionSize()
            self._gap = min(max(round(below), 0), len(self.items))
            self.scrollTo(self.model().index(min(self._gap, len(self.items) - 1), 0))
        else:
            self._carried = self._gap = -1
            self.left.emit()
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        row, gap, self._carried, self._gap = self._carried, self._gap, -1, -1
        if row >= 0 and gap not in (-1, row, row + 1):
            self.moved.emit(row, gap)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._gap >= 0:
            y = self._gap * self.verticalHeader().defaultSectionSize() - self.verticalOffset()
            with QPainter(self.viewport()) as painter:
                painter.fillRect(0, max(y - 1, 0), self.width(), 2, colours().accent)

    def _draw(self, painter: QPainter, cell: QRect, quote: Quote, withheld: str) -> None:
        c, playing = colours(), self._playback.hears(quote)
        lines = [QRect(cell.left() + 24, cell.top() + 4 + n * _LINE, cell.width() - 32, _LINE) for n in range(4)]
        mark = QRect(cell.left(), lines[0].top(), 20, _LINE)
        painter.fillRect(cell.left(), cell.bottom(), cell.width(), 1, c.raised)
        if playing:
            icons.draw(painter, "device", mark, c.accent)
        else:
            draw_text(painter, mark, str(self.items.index(quote) + 1), c.muted, CENTRE, scale=0.9)
        if withheld:
            icons.draw(painter, "private", mark.translated(0, _LINE + 2), c.warning, 14)
        taken = draw_text(painter, lines[0], quote.label or "No speaker", c.text, bold=True)
        draw_text(painter, lines[0].adjusted(taken + 8, 0, 0, 0), quote.note, c.accent, scale=0.9)
        said = list(filter(None, wrapped(painter, quote.text[:_SHOWN], lines[1].width())))
        for line, text in zip(lines[1:], said, strict=False):
            draw_text(painter, line, text, c.muted if withheld else c.text)
        draw_text(painter, lines[1 + len(said)], _source(quote), c.muted, scale=0.9, name=True)


def _withheld(library: Library, quotes: Sequence[Quote]) -> dict[Quote, str]:
    found = library.privacy.withheld_of({quote.recording for quote in quotes})
    return {
        quote: causes(crop([one for one in found if one.recording == quote.recording], [quote])) for quote in quotes
    }


def _source(quote: Quote) -> str:
    return wording.dotted(readable(quote.path.name), wording.span(quote.start, quote.end))


def _told(quote: Quote, withheld: str) -> str:
    lines = quote.label, quote.text[:_SHOWN], _source(quote), quote.note, withheld and f"Off the record: {withheld}"
    return "\n".join(filter(None, lines))
