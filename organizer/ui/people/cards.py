"""People as a grid of cards."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QItemSelectionModel, QModelIndex, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from organizer.library import Person, Whereabouts, readable
from organizer.ui.commands.people import heard, when, where
from organizer.ui.core import wording
from organizer.ui.core.playback import Playback
from organizer.ui.core.signals import Signal
from organizer.ui.widgets import icons
from organizer.ui.widgets.controls import styled
from organizer.ui.widgets.painting import CENTRE, draw_avatar, draw_pill, draw_text, wrapped
from organizer.ui.widgets.table import Index, selected_of
from organizer.ui.widgets.theme import colours

CARD, QUOTE = QSize(216, 206), QSize(0, 46)
"""The second is what a card grows by to hold a quote."""
_ROOT = QModelIndex()


def avatar_in(cell: QRect) -> QRect:
    return QRect(cell.center().x() - 35, cell.top() + 18, 72, 72)


def name_in(cell: QRect) -> QRect:
    return QRect(cell.left() + 12, cell.top() + 98, cell.width() - 24, 22)


class Cards(QListView):
    """A click on the picture plays a sample, and one on the name asks for a name."""

    sample_asked = Signal[Person]()
    name_asked = Signal[Person]()
    opened = Signal[Person]()
    menu_asked = Signal[QPoint]()

    def __init__(self, playback: Playback) -> None:
        super().__init__(uniformItemSizes=True, isWrapping=True)
        self.setAccessibleName("People")
        styled(self, "side")
        self.people: Sequence[Person] = ()
        self.quotes: Mapping[int, str] = {}
        self.whereabouts: Mapping[int, Whereabouts] = {}
        self.playback = playback
        self._model = _Model(self)
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.verticalScrollBar().setSingleStep(30)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        playback.changed.connect(self.viewport().update)

    def selected(self) -> list[Person]:
        return selected_of(self, self.people)

    def show_people(self, people: Sequence[Person]) -> None:
        if people == self.people:
            return
        selected, scrolled = {person.id for person in self.selected()}, self.verticalScrollBar().value()
        self._model.beginResetModel()
        self.people = people
        self._model.endResetModel()
        for row, person in enumerate(people):
            if person.id in selected:
                self.selectionModel().setCurrentIndex(self._model.index(row), QItemSelectionModel.SelectionFlag.Select)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def show_quotes(self, quotes: Mapping[int, str]) -> None:
        resized, self.quotes = bool(quotes) != bool(self.quotes), quotes
        if resized:
            self.setItemDelegate(_Delegate(self))  # which makes Qt forget the size of a card
            self.doItemsLayout()
        self.viewport().update()

    def show_whereabouts(self, whereabouts: Mapping[int, Whereabouts]) -> None:
        self.whereabouts = whereabouts
        self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        if (
            (index := self.indexAt(point)).isValid()
            and event.button() == Qt.MouseButton.LeftButton
            and not event.modifiers()
        ):
            cell, person = self.visualRect(index), self.people[index.row()]
            if avatar_in(cell).contains(point):
                self.sample_asked.emit(person)
            elif name_in(cell).contains(point):
                self.name_asked.emit(person)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (index := self.indexAt(event.position().toPoint())).isValid():
            self.opened.emit(self.people[index.row()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.opened.emit(self.people[self.currentIndex().row()])
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.selected():
            self.menu_asked.emit(event.globalPos())


def _status(person: Person) -> str:
    alias = person.alias and f"“{person.alias}” in exports"
    return wording.dotted("off the record" if person.private else alias, "hidden" if person.hidden else "")


def _gender(person: Person) -> str:
    return "" if not person.gender else person.gender if person.gender_confirmed else f"sounds {person.gender}"


def _where_and_when(found: Whereabouts | None) -> tuple[str, str]:
    return (where(found), when(found)) if found else ("", "")


class _Model(QAbstractListModel):
    def __init__(self, cards: Cards) -> None:
        super().__init__(cards)
        self._cards = cards

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._cards.people)

    def data(self, index: Index, role: int = 0) -> Any:
        person = self._cards.people[index.row()]
        found = self._cards.whereabouts.get(person.id)
        if role == Qt.ItemDataRole.ToolTipRole:
            return wording.tip(
                person.label,
                _status(person),
                heard(person),
                f"{when(found)}, most of all in {readable(str(found.path))}" if found else None,
                self._cards.quotes.get(person.id),
                "Click the picture to hear them. Double-click for all that they say.",
            )
        return {
            Qt.ItemDataRole.DisplayRole: person.label,
            Qt.ItemDataRole.AccessibleDescriptionRole: wording.dotted(
                _status(person), heard(person), *_where_and_when(found)
            ),
        }.get(Qt.ItemDataRole(role))


class _Delegate(QStyledItemDelegate):
    def __init__(self, cards: Cards) -> None:
        super().__init__(cards)
        self._cards = cards

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return CARD + QUOTE if self._cards.quotes else CARD

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        c, cell, person, playback = colours(), option.rect, self._cards.people[index.row()], self._cards.playback
        selected, hovered = (
            option.state & QStyle.StateFlag.State_Selected,
            option.state & QStyle.StateFlag.State_MouseOver,
        )
        focused = option.state & QStyle.StateFlag.State_HasFocus
        playing = bool(playback.playing and playback.span and playback.span.person == person.id)
        painter.save()
        painter.setOpacity(0.55 if person.hidden else 1.0)
        draw_pill(
            painter,
            cell.adjusted(5, 5, -5, -5),
            c.chosen if selected else c.base,
            10,
            c.accent if selected or focused else c.line,
        )
        avatar, line = avatar_in(cell), name_in(cell)
        draw_avatar(painter, avatar, person.id, person.name)
        badge = QRect(avatar.right() - 22, avatar.bottom() - 22, 26, 26)
        draw_pill(painter, badge, c.accent if playing or hovered else c.base, 13, c.line)
        icons.draw(painter, "pause" if playing else "play", badge, c.on_accent if playing or hovered else c.text, 14)
        if person.private:
            icons.draw(painter, "private", QRect(cell.left() + 14, cell.top() + 14, 20, 20), c.warning, 18)
        if person.name or not hovered:
            draw_text(
                painter,
                line,
                person.label,
                c.text if person.name else c.muted,
                CENTRE,
                bold=bool(person.name),
                title=True,
            )
        else:
            draw_text(painter, line, "Add a name", c.accent, CENTRE, bold=True)
        notes = heard(person), *_where_and_when(self._cards.whereabouts.get(person.id))
        for number, note in enumerate(notes):
            draw_text(
                painter, line.translated(0, 21 + 17 * number), note, c.muted, CENTRE, scale=0.85, name=number == 1
            )
        status = _status(person) or _gender(person)
        draw_text(painter, line.translated(0, 72), status, c.warning if person.private else c.muted, CENTRE, scale=0.85)
        if quote := self._cards.quotes.get(person.id):
            first, rest = wrapped(painter, f"“{quote}”", round(line.width() / 0.88))
            for number, part in enumerate((first, rest)):
                draw_text(painter, line.translated(0, 96 + 17 * number), part, c.text, CENTRE, scale=0.88)
        painter.restore()
