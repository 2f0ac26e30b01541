"""The text of a transcript. Only the words in sight are coloured."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import takewhile
from operator import eq

from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from organizer.engine.timeline import Segment
from organizer.library import Spoken
from organizer.ui.core.signals import Signal
from organizer.ui.transcript.page import Page
from organizer.ui.widgets.controls import styled
from organizer.ui.widgets.theme import colours, faded

DOUBTFUL = 0.35
"""A word of less confidence is greyed."""
_JUMP = 3  # words: the playhead was moved, and has not just played on
_KEEP = QTextCursor.MoveMode.KeepAnchor


def _alike(these: list[str], those: list[str]) -> int:
    """How many lines two texts start with."""
    return sum(takewhile(bool, map(eq, these, those)))


class Text(QPlainTextEdit):
    clicked = Signal[float]()
    """With the time of a word."""
    selected = Signal[()]()

    def __init__(self) -> None:
        super().__init__(readOnly=True, undoRedoEnabled=False, tabChangesFocus=True)
        self.setAccessibleName("Transcript")
        styled(self, "sheet")
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.setAcceptDrops(False)
        self.document().setDocumentMargin(12)
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        self.page = Page()
        self.outgoing: Callable[[], str] = lambda: ""
        """Gives what leaves the window in place of the selection, or nothing if that may go as it is."""
        self.is_public: Callable[[Spoken], bool] = lambda word: True
        self._time, self._current, self._changing = 0.0, -1, False
        self._marked: Segment | None = None
        # Colouring lays text out, which may scroll. Qt crashes if the colours are replaced in the midst of that.
        self.verticalScrollBar().valueChanged.connect(self.repaint_words, Qt.ConnectionType.QueuedConnection)

    @property
    def chosen(self) -> range:
        """The words that are selected here, or else marked on the timeline."""
        cursor = self.textCursor()
        if cursor.hasSelection():
            return self.page.between(cursor.selectionStart(), cursor.selectionEnd())
        return self.page.within(self._marked) if self._marked else range(0)

    @property
    def place(self) -> float:
        """The time that a new page would be turned to."""
        return self._marked.start if self._marked else self._time

    def widen(self, page: Page) -> None:
        """All of which a part was shown. What is being read stays in sight, and what is selected stays so."""
        part, cursor = self.page, self.textCursor()
        places = self.cursorForPosition(QPoint(0, 0)).position(), cursor.anchor(), cursor.position()
        self.show_page(page, anew=True)
        if part.words and page.words:
            top, anchor, position = (page.place_of(place, part) for place in places)
            if anchor != position:
                self._keeping_place(anchor, position)
            if part.words[0].start <= page.words[max(page.at(self.place), 0)].start <= part.words[-1].start:
                self._scroll_to(top)

    def show_page(self, page: Page, *, anew: bool) -> None:
        """Unless it is `anew`, only the text that differs is replaced, so that the place and the selection stay."""
        old, new, self.page = self.page.lines, page.lines, page
        self.setExtraSelections([])
        self._current, self._changing = page.at(self._time), True
        if anew or not (old and new):
            self.setPlainText("\n".join(new))
        elif old != new:
            same = _alike(old[:-1], new[:-1])
            last = _alike(old[:same:-1], new[:same:-1])
            scrolled, block = self.verticalScrollBar().value(), self.document().findBlockByNumber
            cursor, end = QTextCursor(block(same)), block(len(old) - last - 1)
            cursor.setPosition(end.position() + end.length() - 1, _KEEP)
            cursor.insertText("\n".join(new[same : len(new) - last]))
            self.verticalScrollBar().setValue(scrolled)
        self._changing = False
        if anew or not old:
            self._reveal(self.chosen[0] if self.chosen else self._current)
        self.repaint_words()

    def follow(self, time: float) -> None:
        """Turn the page with the playhead, unless the user was reading elsewhere."""
        before, self._time, self._current = self._current, time, self.page.at(time)
        if self._current != before:
            if abs(self._current - before) > _JUMP or self._sees(before):
                self._reveal(self._current)
            self.repaint_words()

    def mark(self, span: Segment | None) -> None:
        self._marked, cursor = span, self.textCursor()
        if cursor.hasSelection() and not (span and self.page.within(span) == self.chosen):
            self._keeping_place(cursor.position(), cursor.position())
        if self.chosen and not self.textCursor().hasSelection():
            self._reveal(self.chosen[0])
        self.repaint_words()

    def select_at(self, point: QPoint) -> None:
        """The word there, unless it is among those that are chosen."""
        if self.page.words and (word := self.page.near(self.cursorForPosition(point).position())) not in self.chosen:
            self._keeping_place(self.page.firsts[word], self.page.stops[word])
            self.selected.emit()

    def _keeping_place(self, anchor: int, position: int) -> None:
        cursor, scrolled = self.textCursor(), self.verticalScrollBar().value()
        cursor.setPosition(anchor)
        cursor.setPosition(position, _KEEP)
        self.setTextCursor(cursor)
        self.verticalScrollBar().setValue(scrolled)

    def _in_sight(self) -> tuple[int, int]:
        corners = QPoint(0, 0), self.viewport().rect().bottomRight()
        first, last = (self.cursorForPosition(corner).block() for corner in corners)
        return first.position(), last.position() + last.length()

    def _cursor(self, first: int, stop: int) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(first)
        cursor.setPosition(stop, _KEEP)
        return cursor

    def _sees(self, word: int) -> bool:
        at = self.page.firsts[word] if 0 <= word < len(self.page.words) else 0
        first, stop = self._in_sight()
        return first <= at < stop and self.viewport().rect().contains(self.cursorRect(self._cursor(at, at)))

    def _reveal(self, word: int) -> None:
        if word >= 0 and not self._sees(word):
            self._scroll_to(self.page.firsts[word], lines_above=3)

    def _scroll_to(self, position: int, lines_above: int = 0) -> None:
        block = self.document().findBlock(position)
        self.blockBoundingRect(block)  # which lays it out
        line = block.layout().lineForTextPosition(position - block.position()).lineNumber()
        self.verticalScrollBar().setValue(block.firstLineNumber() + line - lines_above)

    def repaint_words(self) -> None:
        selections = []
        for first, stop, colour, behind in self._colours() if self.page.words and not self._changing else ():
            selection, look = QTextEdit.ExtraSelection(), QTextCharFormat()
            (look.setBackground if behind else look.setForeground)(colour)
            selection.cursor, selection.format = self._cursor(first, stop), look
            selections.append(selection)
        self.setExtraSelections(selections)

    def _colours(self) -> Iterator[tuple[int, int, QColor, bool]]:
        """Positions, a colour, and whether that goes behind the text."""
        c, page, (first, stop) = colours(), self.page, self._in_sight()
        if (marked := self.chosen) and not self.textCursor().hasSelection():
            yield page.firsts[marked[0]], page.stops[marked[-1]], c.chosen, True
        for heading in page.headings[bisect_left(page.headings, (first,)) : bisect_left(page.headings, (stop,))]:
            yield heading.first, heading.time, c.person(heading.person), False
            yield heading.time, heading.stop, c.muted, False
        for at in page.between(first, stop):
            if not self.is_public(page.words[at]):
                yield page.firsts[at], page.stops[at], c.warning, False
            elif page.words[at].confidence < DOUBTFUL:
                yield page.firsts[at], page.stops[at], faded(c.muted, 0.85), False
        if self._current >= 0 and self._time:
            yield page.firsts[self._current], page.stops[self._current], faded(c.accent, 0.3), True

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.repaint_words()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._settled()

    def createMimeDataFromSelection(self) -> QMimeData:
        """Copying and dragging both come here."""
        data = QMimeData()
        data.setText(self.outgoing() or self.textCursor().selection().toPlainText())
        return data

    def keyPressEvent(self, event: QKeyEvent) -> None:
        before = self.textCursor()
        super().keyPressEvent(event)
        if self.textCursor().hasSelection() and self.textCursor() != before:
            self._settled()

    def _settled(self) -> None:
        if self.textCursor().hasSelection():
            self.selected.emit()
        elif self.page.words:
            word = self.page.near(self.textCursor().position())
            self.clicked.emit(self.page.span_of(range(word, word + 1)).start)
