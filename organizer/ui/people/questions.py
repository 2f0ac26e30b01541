"""The queue of "same person?" questions, each answered by ear with one key."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from organizer.library import BadRequest, Library, Person, Span, Suggestion, Whereabouts
from organizer.ui.commands.people import PeopleCommands, heard, when, where
from organizer.ui.core import wording
from organizer.ui.core.playback import Playback, Queue
from organizer.ui.core.workspace import Workspace
from organizer.ui.widgets import cells
from organizer.ui.widgets.controls import action, button, by_tab, column, label, row, styled
from organizer.ui.widgets.painting import draw_avatar, draw_pill, draw_text
from organizer.ui.widgets.theme import colours

MOST = 50
_HEARD_FOR = 4.0  # seconds of each voice when the two are played in turn


@dataclass(frozen=True)
class Pair:
    people: tuple[Person, Person]
    samples: Sequence[Span]
    whereabouts: Mapping[int, Whereabouts]
    together: bool
    """They speak in one recording."""
    waiting: int

    @property
    def ids(self) -> frozenset[int]:
        return frozenset(person.id for person in self.people)


def _first_pair(library: Library, suggestions: Sequence[Suggestion]) -> Pair | None:
    for done, suggestion in enumerate(suggestions):
        with suppress(BadRequest):  # one of them has been merged since
            people = library.people.get(suggestion.person), library.people.get(suggestion.other)
            samples = [sample for person in people if (sample := library.people.sample(person.id))]
            whereabouts = library.people.whereabouts(_ids(suggestion))
            return Pair(people, samples, whereabouts, suggestion.together, len(suggestions) - done)
    return None


def _ids(suggestion: Suggestion) -> frozenset[int]:
    return frozenset((suggestion.person, suggestion.other))


class Questions(QWidget):
    def __init__(self, space: Workspace, commands: PeopleCommands, keys: QWidget) -> None:
        """The keys work while `keys` has the focus."""
        super().__init__(accessibleName="Same person?")
        styled(self, "card")
        self._space, self._commands, self._keys = space, commands, keys
        self.pair: Pair | None = None
        self._suggestions: Sequence[Suggestion] = ()
        self._skipped: set[frozenset[int]] = set()
        self._answered: set[frozenset[int]] = set()
        self._answering = self._saving = self._stale = False
        self._voices = [_Voice(space.playback, commands) for _ in range(2)]
        self._note = label("", "muted")
        action(keys, "Hear both", self.listen, "H", local=True)
        action(keys, "Skip", self.skip, "K", local=True)
        self.same = button("Same (Y)", lambda: self.answer(True), role="primary")
        self.different = button("Different (N)", lambda: self.answer(False))
        answers = row(
            button("Hear both (H)", self.listen, icon="play"),
            None,
            button("Skip (K)", self.skip),
            self.different,
            self.same,
        )
        asking = column(row(label("Same person?", "title"), self._note, None, gap=10), answers, gap=8)
        self.setLayout(row(*self._voices, asking, margins=(10, 10, 14, 10), gap=10))
        self.hide()

    def reload(self) -> None:
        """Finding suggestions can take seconds, so the questions go on from the last list meanwhile."""

        def keep(suggestions: Sequence[Suggestion]) -> None:
            self._suggestions = suggestions
            self._answered -= counted
            self._ask_next()
            if self._stale and self._keys.isVisible():
                self.reload()

        self._ask_next()
        self._stale = self._space.tasks.waiting(self._note)
        if not self._stale:
            counted, most = set(self._answered), MOST + len(self._skipped)
            self._space.tasks.job(lambda: self._space.library.suggestions.all(most), keep, key=self._note)

    def _ask_next(self) -> None:
        """The pair on show stays for as long as it is suggested, so that a key never answers for another."""
        if not self._saving:
            current = self.pair.ids if self.pair else None
            left = [one for one in self._suggestions if _ids(one) not in self._skipped | self._answered]
            left.sort(key=lambda one: _ids(one) != current)
            self._space.tasks.read(self, lambda: _first_pair(self._space.library, left), self._show)

    def listen(self) -> None:
        if self.pair:
            parts = [span.between(span.start, min(span.end, span.start + _HEARD_FOR)) for span in self.pair.samples]
            self._space.playback.play(Queue(parts, "Same person?", follow=False))

    def answer(self, same: bool) -> None:
        def settled(answered: bool) -> None:
            self._saving = False
            if pair and answered:
                self._answered.add(pair.ids)
            self._ask_next()

        if pair := self._take():
            self._saving = True
            if same:
                self._commands.merge(pair.people, settled)
            else:
                self._commands.keep_apart(pair.people, settled)

    def skip(self) -> None:
        if pair := self._take():
            self._skipped.add(pair.ids)
            self._ask_next()

    def _take(self) -> Pair | None:
        """Each question takes one answer."""
        if self._answering or not self.isVisible():
            return None
        self._answering = True
        self._space.tasks.cancel(self)
        self._space.playback.stop()
        return self.pair

    def _show(self, pair: Pair | None) -> None:
        self.pair, answered, self._answering = pair, self._answering, False
        self.setVisible(pair is not None)
        if pair:
            for voice, person in zip(self._voices, pair.people, strict=True):
                voice.show_person(person, pair.whereabouts.get(person.id))
            left = f"{MOST}+ to answer" if pair.waiting >= MOST else f"{pair.waiting} to answer"
            self._note.setText(wording.dotted(left, "both speak in one recording" if pair.together else ""))
            if answered:
                self.listen()


class _Voice(QAbstractButton):
    def __init__(self, playback: Playback, commands: PeopleCommands) -> None:
        super().__init__()
        by_tab(self).setCursor(Qt.CursorShape.PointingHandCursor)
        self._playback = playback
        self._person: Person | None = None
        self._whereabouts: Whereabouts | None = None
        self.setFixedSize(QSize(226, 88))
        self.clicked.connect(lambda: commands.play_sample(self._person) if self._person else None)
        playback.changed.connect(self.update)

    def show_person(self, person: Person, whereabouts: Whereabouts | None) -> None:
        self._person, self._whereabouts = person, whereabouts
        self.setAccessibleDescription(wording.dotted(where(whereabouts), when(whereabouts)) if whereabouts else "")
        self.setAccessibleName(f"Hear {person.label}")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (person := self._person) is None:
            return
        c, span = colours(), self._playback.span
        playing = bool(self._playback.playing and span and span.person == person.id)
        with QPainter(self) as painter:
            draw_pill(painter, self.rect(), c.chosen if playing else c.window, 8, c.accent if self.hasFocus() else None)
            draw_avatar(painter, QRect(9, 9, 44, 44), person.id, person.name)
            draw_text(painter, QRect(62, 7, 134, 20), person.label, c.text, bold=True, title=True)
            draw_text(painter, QRect(62, 27, 160, 20), heard(person), c.muted, scale=0.85)
            if found := self._whereabouts:
                draw_text(painter, QRect(62, 44, 160, 20), where(found), c.muted, scale=0.85, name=True)
                draw_text(painter, QRect(62, 61, 160, 20), when(found), c.muted, scale=0.85)
            cells.draw_play(painter, QRect(196, 7, 24, 20), playing)
