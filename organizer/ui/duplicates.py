"""The page of recordings that hold the same audio. It deletes nothing."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from organizer.library import Entry, Span
from organizer.library.matches import Duplicate
from organizer.library.text import readable
from organizer.ui import words
from organizer.ui.controls import column, label, offer, popup, row, styled
from organizer.ui.desktop import reveal
from organizer.ui.listening import Queue
from organizer.ui.painting import draw_text
from organizer.ui.table import Column, Table
from organizer.ui.theme import colours
from organizer.ui.workspace import Workspace

Both = tuple[Entry, Entry]


class DuplicatesPage(QWidget):
    def __init__(self, space: Workspace) -> None:
        super().__init__()
        styled(self, "sheet")
        self._space = space
        columns: list[Column[Duplicate, Both]] = [
            Column(
                "Recording",
                0,
                lambda p, cell, _, both: _draw_file(p, cell, both[0]),
                lambda _, both: readable(both[0].path),
            ),
            Column(
                "Has the same audio as",
                0,
                lambda p, cell, _, both: _draw_file(p, cell, both[1]),
                lambda _, both: readable(both[1].path),
            ),
            Column(
                "Which is",
                0,
                lambda p, cell, *pair: draw_text(p, cell, _difference(*pair), colours().muted),
                _difference,
            ),
        ]
        self.pairs = Table("Duplicates", space.tasks, columns, self._look_up, row_height=44)
        self.pairs.placeholder = "Comparing recordings…"
        hint = label("The same audio in another format, at another level, or trimmed. Nothing is deleted.", "muted")
        self.setLayout(
            column(row(label("Duplicates", "heading"), hint, None, margins=(12, 10, 12, 0), gap=14), self.pairs)
        )
        self.setFocusProxy(self.pairs)
        self.pairs.chosen.connect(lambda: self._open(0, space.preferences.play_on_click))
        self.pairs.entered.connect(lambda: self._open(1, True))
        self.pairs.menu_asked.connect(self._menu)

    def reload(self) -> None:
        def show(found: list[Duplicate]) -> None:
            self.pairs.placeholder = "No recording is a duplicate of another."
            self.pairs.show_items(found, keep_place=True)

        self._space.tasks.job(lambda: self._space.library.similar.duplicates(), show, key=self)

    def _look_up(self, pairs: Sequence[Duplicate]) -> dict[Duplicate, Both]:
        entry_of = self._space.library.recordings.entry_of
        return {
            pair: (one, other)
            for pair in pairs
            if (one := entry_of(pair.recording)) and (other := entry_of(pair.other))
        }

    def _open(self, side: int, play: bool) -> None:
        if (pair := self.pairs.current) and pair in self.pairs.details:
            entry, start = self.pairs.details[pair][side], pair.start + side * pair.offset
            span = Span(start, start + pair.seconds, recording=entry.recording or 0, path=entry.path)
            self._space.show_asked.emit(span)
            if play:
                self._space.listening.play(Queue([span]))

    def _menu(self, point: QPoint) -> None:
        if (pair := self.pairs.current) and pair in self.pairs.details:
            menu = popup(self)
            for side, entry in enumerate(self.pairs.details[pair]):
                offer(menu, f"Play {readable(entry.path.name)}", self._open, side, True)
                offer(menu, "Show it in its folder", reveal, entry.path.parent)
                menu.addSeparator()
            menu.popup(point)


def _draw_file(painter: QPainter, cell: QRect, entry: Entry) -> None:
    draw_text(painter, cell.adjusted(0, 4, 0, -21), readable(entry.path.name), colours().text)
    about = words.dotted(words.clock(entry.duration), readable(entry.path.parent.name))
    draw_text(painter, cell.adjusted(0, 22, 0, -4), about, colours().muted, scale=0.9)


def _difference(pair: Duplicate, both: Both) -> str:
    one, other = both
    level = (
        f"{abs(pair.decibels):.0f} dB {'louder' if pair.decibels > 0 else 'quieter'}" if abs(pair.decibels) >= 1 else ""
    )
    length = (
        f"{'shorter' if other.duration < one.duration else 'longer'}, {words.amount(pair.seconds)} shared"
        if pair.trimmed
        else ""
    )
    kind = "another format" if one.path.suffix.lower() != other.path.suffix.lower() else ""
    return ", ".join(filter(None, (kind, level, length))) or "the same"
