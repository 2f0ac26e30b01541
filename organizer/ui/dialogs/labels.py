"""What a file of labels is to become: a use for each tier, and a person for each speaker."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QFormLayout, QScrollArea, QWidget

from organizer.library import TIER_USES, Label, LabelImport, LibraryError, Person, readable
from organizer.ui.core import wording
from organizer.ui.core.workspace import Workspace
from organizer.ui.dialogs.ask import Question
from organizer.ui.widgets.controls import column, having, holding, label, named

if TYPE_CHECKING:
    from organizer.library import LabelFile  # brings scipy, which would hold up the window's start

BY_VOICE = "Whoever the voice is"
_LONGEST = 40  # characters of a tier's or a speaker's name
_TALLEST = 340  # pixels


class LabelsDialog(Question):
    """The speakers that it asks about follow the uses that are chosen."""

    def __init__(
        self, space: Workspace, parent: QWidget, file: "LabelFile", plan: LabelImport, people: Sequence[Person]
    ) -> None:
        self._space, self._file, self._people = space, file, people
        self.tiers: dict[str, QComboBox] = {}
        self.speakers: dict[str, QComboBox] = {}
        self._form, self._outcome = QFormLayout(), label("", "muted", wrap=True)
        self._scroll = having(QScrollArea(widgetResizable=True), minimumWidth=500)
        self._scroll.setWidget(holding(column(self._form, None)))
        title = f"Import labels from “{readable(file.path.name)}”"
        super().__init__(parent, title, "Import", self._scroll, self._outcome)
        for tier in plan.tiers:
            field = self.tiers[tier.name] = named(QComboBox(), f"Take {tier.name} as")
            for use, called in TIER_USES.items():
                field.addItem(called, use)
            field.setCurrentIndex(field.findData(tier.use))
            field.setToolTip(wording.tip(f"Such as “{tier.example}”"))
            field.currentIndexChanged.connect(self._plan_again)
            self._form.addRow(label(wording.dotted(tier.name[:_LONGEST], wording.count(tier.labels, "label"))), field)
        self._heading = label("Who is each speaker? Choose someone, or type a new name.", "muted")
        self._form.addRow(self._heading)
        self._show(plan)

    def answer(self) -> tuple[dict[str, str], dict[str, Label]]:
        return self._uses(), {name: _who(field) for name, field in self.speakers.items()}

    def _uses(self) -> dict[str, str]:
        return {name: field.currentData() for name, field in self.tiers.items()}

    def _plan_again(self) -> None:
        def plan() -> LabelImport | str:
            try:
                return self._file.plan(uses)
            except LibraryError as error:
                return str(error)

        uses = self._uses()
        self.verb.setEnabled(False)
        self._space.tasks.read(self, plan, self._show)

    def _show(self, plan: LabelImport | str) -> None:
        if isinstance(plan, str):
            self._outcome.setText(plan)
            return
        for name in self.speakers.keys() - plan.speakers.keys():
            self._form.removeRow(self.speakers.pop(name))
        for name, who in plan.speakers.items():
            if name not in self.speakers:
                self.speakers[name] = self._person_field(name, who)
                self._form.addRow(label(name[:_LONGEST]), self.speakers[name])
        self._heading.setVisible(bool(self.speakers))
        rows = len(self.tiers) + len(self.speakers) + bool(self.speakers)
        self._scroll.setMinimumHeight(min(rows * (self.verb.sizeHint().height() + 8), _TALLEST))
        self._outcome.setText(outcome(plan, "will go"))
        self.verb.setEnabled(bool(plan.labels))

    def _person_field(self, name: str, who: Label) -> QComboBox:
        field = named(QComboBox(editable=True), f"Who is {name}")
        field.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        field.addItem(BY_VOICE, None)
        for person in self._people:
            field.addItem(person.label, person.id)
        if isinstance(who, str):
            field.setEditText(who.removeprefix("name:"))
        elif who:
            field.setCurrentIndex(max(field.findData(who), 0))
        return field

    def then(self, apply: Callable[[dict[str, str], dict[str, Label]], object]) -> None:
        self.ask(lambda: apply(*self.answer()))


def _who(field: QComboBox) -> Label:
    typed = field.currentText().strip()
    if typed == field.itemText(field.currentIndex()):
        return field.currentData()
    return None if typed in ("", BY_VOICE) else f"name:{typed}"


def outcome(plan: LabelImport, verb: str) -> str:
    one = len(plan.recordings) == 1
    where = f"“{readable(plan.recordings[0].name)}”" if one else wording.count(len(plan.recordings), "recording")
    parts = [f"{wording.count(plan.labels, 'label')} {verb} into {where}."]
    if plan.late:
        parts.append(f"Left out: {wording.count(plan.late, 'label')} after the end.")
    if plan.absent:
        parts.append(f"Left out: {wording.count(len(plan.absent), 'recording')} that cannot be told by name.")
    return " ".join(parts)
