"""The People page: named and recurring people first, and passers-by folded away."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from organizer.library import Filter, Person, fold
from organizer.ui.commands.moments import Subject
from organizer.ui.commands.people import PeopleCommands
from organizer.ui.core import wording
from organizer.ui.core.workspace import Workspace
from organizer.ui.people.cards import Cards
from organizer.ui.people.questions import Questions
from organizer.ui.widgets.controls import Line, action, button, column, having, label, named, offer, popup, row

FEWEST = 12
"""While there are no more people than this, no one is folded away."""
AT_A_TIME = 500


def _is_known(person: Person) -> bool:
    return bool(person.name or person.private or person.recordings > 1)


class PeoplePage(QWidget):
    def __init__(self, space: Workspace, commands: PeopleCommands) -> None:
        super().__init__()
        self._space, self._commands = space, commands
        self._everyone: list[Person] = []
        self._unfolded = 0
        self.cards, self.questions = Cards(space.playback), Questions(space, commands, self)
        self.summary = label("", "muted")
        self.search = named(
            having(QLineEdit(placeholderText="Find a name", clearButtonEnabled=True), maximumWidth=190), "Find a name"
        )
        self.hidden = QCheckBox("Show hidden people")
        self.merge = button("Merge", self._merge, icon="merge", role="primary")
        self.fold = button("", self._fold, role="link")
        hint = Line(
            "Click a picture to hear the voice, and a name to change it. Select several to merge them.", "muted"
        )
        self.setAccessibleName("People")
        action(self, "Merge", self._merge, "M", local=True)
        action(self, "Name…", self._name, "F2", local=True)
        top = row(
            label("People", "heading"),
            self.summary,
            None,
            self.hidden,
            self.search,
            self.merge,
            margins=(5, 0, 5, 0),
            gap=12,
        )
        foot = row(self.fold, None, hint, margins=(0, 0, 5, 0))
        self.setLayout(
            column(top, row(self.questions, margins=(5, 0, 5, 0)), self.cards, foot, margins=(14, 12, 14, 6), gap=8)
        )
        self.setFocusProxy(self.cards)
        space.changed.connect(
            lambda change: (
                self._reload() if change.of_people or change.files or change.marked or change.of_words else None
            )
        )
        self.search.textChanged.connect(self._arrange)
        self.hidden.toggled.connect(self._reload)
        self.cards.selectionModel().selectionChanged.connect(self._selection_changed)
        self.cards.sample_asked.connect(commands.play_sample)
        self.cards.name_asked.connect(lambda person: commands.name(person.id))
        self.cards.opened.connect(lambda person: space.filter_asked.emit(Filter(people=(person.id,))))
        self.cards.menu_asked.connect(self._menu)
        self._selection_changed()

    def subject(self) -> Subject:
        people = self.cards.selected()
        theirs = Filter(people=tuple(person.id for person in people))
        return Subject(
            ", ".join(person.label for person in people[:3]), lambda: self._space.library.find(theirs) if people else []
        )

    def play(self) -> None:
        """A sample of the selected person, or else the two voices in question."""
        people = self.cards.selected()
        if people:
            self._commands.play_sample(people[0])
        else:
            self.questions.listen()

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def _reload(self) -> None:
        def show(everyone: list[Person]) -> None:
            self._everyone = everyone
            self._arrange()

        if self.isVisible():
            hidden = self.hidden.isChecked()
            self._space.tasks.read(self, lambda: self._space.library.people.all(hidden=hidden), show)
            self.questions.reload()

    def _arrange(self) -> None:
        everyone, wanted = self._everyone, fold(self.search.text().strip())
        known = [person for person in everyone if _is_known(person)]
        passing = [person for person in everyone if not _is_known(person)]
        shown = max(self._unfolded, FEWEST - len(known))
        people = (
            [person for person in everyone if wanted in fold(person.label)][:AT_A_TIME]
            if wanted
            else known + passing[:shown]
        )
        self.cards.show_people(people)
        library = self._space.library
        self._space.tasks.read(
            self.cards, lambda: library.words.quotes(one.id for one in people), self.cards.show_quotes
        )
        self._space.tasks.read(
            self.summary, lambda: library.people.whereabouts(one.id for one in people), self.cards.show_whereabouts
        )
        folded = len(passing) - shown
        self.fold.setText(
            f"Show {folded:,} more, heard in only one recording" if folded > 0 else "Fold the passers-by away"
        )
        self.fold.setVisible(not wanted and (folded > 0 or self._unfolded > 0))
        with_names = sum(bool(person.name) for person in known)
        summary = wording.dotted(
            wording.count(len(everyone), "person", "people"), f"{with_names:,} named" if with_names else ""
        )
        self.summary.setText(summary if everyone else "No one yet. People appear here as recordings are analysed.")
        self._selection_changed()

    def _fold(self) -> None:
        self._unfolded = self._unfolded + AT_A_TIME if len(self.cards.people) < len(self._everyone) else 0
        self._arrange()

    def _selection_changed(self) -> None:
        count = len(self.cards.selected())
        self.merge.setEnabled(count > 1)
        self.merge.setText(f"Merge {count:,} people" if count > 1 else "Merge")

    def _name(self) -> None:
        if people := self.cards.selected():
            self._commands.name(people[0].id)

    def _merge(self) -> None:
        if len(people := self.cards.selected()) > 1:
            self._commands.merge(people)

    def _menu(self, point: QPoint) -> None:
        menu, people = popup(self), self.cards.selected()
        if len(people) == 1:
            offer(menu, "Hear a sample", self._commands.play_sample, people[0])
            self._commands.fill(menu, people[0].id, people[0].label, hidden=people[0].hidden)
        else:
            offer(menu, self.merge.text(), self._merge)
            offer(menu, "Hide", self._commands.hide, [person.id for person in people], True)
        menu.popup(point)
