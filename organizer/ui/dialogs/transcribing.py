"""Choosing a speech model, by what it costs."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QButtonGroup, QGridLayout, QRadioButton, QWidget

from organizer.library import SpeechModel
from organizer.ui.core import wording
from organizer.ui.dialogs import ask
from organizer.ui.widgets.controls import label

_MERITS = {
    "tiny": "Rough",
    "base": "Fair in English",
    "small": "Good",
    "medium": "Better",
    "large-v3-turbo": "Nearly the best",
    "large-v3": "The best",
}


def choose_model(
    parent: QWidget, what: str, more: str, sizes: Sequence[SpeechModel], then: Callable[[str], object]
) -> None:
    grid, group = QGridLayout(), QButtonGroup()
    grid.setHorizontalSpacing(22)
    for place, title in enumerate(("Whisper", "Accuracy", "Download", "Takes about")):
        grid.addWidget(label(title, "muted"), 0, place)
    for number, size in enumerate(sizes):
        group.addButton(choice := QRadioButton(size.name), number)
        choice.setChecked(size.usual)
        grid.addWidget(choice, number + 1, 0)
        download = wording.size(size.download) if size.download else "Already here"
        for place, text in enumerate((_MERITS.get(size.name, ""), download, wording.amount(size.seconds)), 1):
            grid.addWidget(label(text), number + 1, place)
    hint = f"It runs on this computer, in the background, the open recording first. {more}"
    question = ask.Question(parent, f"Transcribe {what}", "Transcribe", label(hint, wrap=True), grid)
    group.setParent(question)
    question.verb.setEnabled(group.checkedId() >= 0)
    group.idClicked.connect(lambda: question.verb.setEnabled(True))
    question.also("From a folder…", lambda: ask.folder(parent, "A Whisper model", lambda path: then(str(path))))
    question.ask(lambda: then(sizes[group.checkedId()].name))
