"""The list of recordings, each with a small timeline and what is heard in it."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QResizeEvent

from organizer.library import Entry, Filter, readable
from organizer.ui.commands.moments import Moments, Subject
from organizer.ui.core import wording
from organizer.ui.core.signals import Signal
from organizer.ui.core.spans import whole
from organizer.ui.core.workspace import Workspace
from organizer.ui.widgets import cells, icons
from organizer.ui.widgets.painting import RIGHT, draw_dot, draw_text
from organizer.ui.widgets.table import Column, Table
from organizer.ui.widgets.theme import colours

_STRIP = 96  # pixels
_SURNAME = 130  # pixels, in which a long name can still be told
_LONG_NAME = 480
_SORTS = {1: "name", 2: "date", 3: "duration"}
_GLYPHS = {"waiting": "review", "problem": "problem", "offline": "offline", "missing": "offline", "cloud": "drop"}


class RecordingList(Table[int, Entry]):
    """Its items are the ids of entries."""

    sorted = Signal[()]()

    def __init__(self, space: Workspace, moments: Moments) -> None:
        def star(number: int, entry: Entry) -> None:
            if entry.recording:
                moments.star(Subject("", lambda: [whole(entry)]))

        def look_up(ids: Sequence[int]) -> dict[int, Entry]:
            return {entry.id: entry for entry in space.library.recordings.entries(ids)}

        columns: list[Column[int, Entry]] = [
            Column("", 30, _draw_star, lambda _, entry: "Starred" if entry.starred else "Not starred", star),
            Column("Name", 0, self._draw_name, self._about),
            Column("Recorded", 100, _draw_date, lambda _, entry: wording.day(entry.date, time=True)),
            Column("Length", 70, _draw_length, lambda _, entry: wording.clock(entry.duration)),
            Column("Timeline", _STRIP, lambda p, cell, _, entry: cells.draw_strip(p, cell, entry), lambda *_: ""),
            Column("Heard", 0, lambda p, cell, _, entry: _draw_heard(p, cell, entry), _heard),
        ]
        super().__init__("Recordings", space.tasks, columns, look_up)
        self._space, self._kept = space, space.preferences
        self._private: set[int] = set()
        header = self.horizontalHeader()
        header.setSectionResizeMode(len(columns) - 1, header.ResizeMode.Fixed)
        header.setSortIndicatorShown(True)
        header.sectionClicked.connect(lambda section: self.sort_by(_SORTS.get(section)))
        self._show_sort()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where room is short, the name gets most of it."""
        super().resizeEvent(event)
        room = self.viewport().width() - sum(self.columnWidth(n) for n, one in enumerate(self.columns) if one.width)
        self.setColumnWidth(len(self.columns) - 1, max(room // 3, min(room - _LONG_NAME, room // 2)))

    def refresh(self) -> None:
        def show(ids: list[int]) -> None:
            self._private = set(ids)
            self.viewport().update()

        super().refresh()
        recordings = self._space.library.recordings
        self._space.tasks.read(self.viewport(), lambda: recordings.search(Filter(private=True)), show)

    def sort_by(self, key: str | None) -> None:
        """Sorting by the same key again turns the order round."""
        if key:
            self._kept.descending = not self._kept.descending if key == self._kept.sort else key != "name"
            self._kept.sort = key
            self.sorted.emit()
        self._show_sort()

    def _show_sort(self) -> None:
        section = next(section for section, key in _SORTS.items() if key == self._kept.sort)
        order = Qt.SortOrder.DescendingOrder if self._kept.descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(section, order)

    def _about(self, number: int, entry: Entry) -> str:
        private = "Some or all of it is off the record." if number in self._private else ""
        return "\n".join(
            filter(None, [readable(entry.path.name), readable(entry.path.parent), private, *entry.warnings])
        )

    def _draw_name(self, painter: QPainter, cell: QRect, number: int, entry: Entry) -> None:
        c, state = colours(), _GLYPHS.get(entry.state, "problem" if entry.warnings else "")
        for glyph in filter(None, (state, "private" if number in self._private else "")):
            mark = QRect(cell.left(), cell.top(), 16, cell.height())
            icons.draw(painter, glyph, mark, c.warning if glyph in ("problem", "private") else c.muted, 14)
            cell.adjust(21, 0, 0, 0)
        draw_text(painter, cell, readable(entry.path.name), c.text if entry.state == "ready" else c.muted, name=True)


def _heard(number: int, entry: Entry) -> str:
    speakers = [f"{one.label}: {wording.amount(one.seconds)}" for one in entry.speakers]
    return cells.trouble(entry) or "\n".join([*speakers, ", ".join(entry.sounds)]).strip()


def _draw_star(painter: QPainter, cell: QRect, number: int, entry: Entry) -> None:
    if entry.recording:
        cells.draw_star(painter, cell, entry.starred)


def _draw_date(painter: QPainter, cell: QRect, number: int, entry: Entry) -> None:
    draw_text(painter, cell, wording.day(entry.date), colours().muted, scale=0.93)


def _draw_length(painter: QPainter, cell: QRect, number: int, entry: Entry) -> None:
    if entry.duration:
        draw_text(
            painter,
            cell.adjusted(0, 0, -8, 0),
            wording.clock(max(entry.duration, 1)),
            colours().muted,
            RIGHT,
            scale=0.93,
        )


def _draw_heard(painter: QPainter, cell: QRect, entry: Entry) -> None:
    """As many speakers as fit, and the sounds in what room is left."""
    c = colours()
    if trouble := cells.trouble(entry):
        cell.adjust(0 if entry.strip else -_STRIP, 0, 0, 0)  # a cause may be long, and the timeline's cell is empty
        draw_text(painter, cell, trouble, c.muted if entry.state == "waiting" else c.warning, scale=0.93)
        return
    for shown, speaker in enumerate(entry.speakers):
        more = len(entry.speakers) - shown
        needed = min(0.93 * painter.fontMetrics().horizontalAdvance(speaker.label), _SURNAME) + (38 if more > 1 else 14)
        if shown and needed > cell.width():
            draw_text(painter, cell, f"+{more}", c.muted, scale=0.93)
            return
        draw_dot(painter, QRect(cell.left(), cell.top(), 9, cell.height()), c.person(speaker.person), 8)
        line = cell.adjusted(13, 0, -24 if more > 1 else 0, 0)
        cell.adjust(22 + draw_text(painter, line, speaker.label, c.text, scale=0.93, title=True), 0, 0, 0)
    if entry.sounds and cell.width() > 0.93 * painter.fontMetrics().horizontalAdvance(f"{entry.sounds[0]},…"):
        draw_text(painter, cell, ", ".join(entry.sounds), c.muted, scale=0.93)
