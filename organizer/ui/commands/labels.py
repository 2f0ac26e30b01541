"""Bringing in the labels of other programs, and taking them out again."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from organizer.library import Entry, Label, LabelImport, Person, UnknownRecording
from organizer.ui.core.workspace import Workspace
from organizer.ui.dialogs import ask
from organizer.ui.dialogs.labels import LabelsDialog, outcome
from organizer.ui.widgets.controls import label, named, offer

if TYPE_CHECKING:
    from organizer.library import LabelFile  # brings scipy, which would hold up the window's start

KINDS = "Labels and subtitles (*.txt *.TextGrid *.textgrid *.rttm *.vtt *.srt);;All files (*)"


class LabelCommands:
    def __init__(self, space: Workspace, parent: QWidget) -> None:
        self._space, self._library, self._parent = space, space.library, parent

    def fill(self, menu: QMenu, entry: Entry) -> None:
        if recording := entry.recording:
            offer(menu, "Import labels…", self.choose, recording)
            removal = offer(menu, "Remove imported labels…", self.remove, recording)
            self._space.tasks.read(removal, lambda: bool(self._library.imported.sources(recording)), removal.setVisible)

    def choose(self, recording: int) -> None:
        ask.files(self._parent, "Import labels", KINDS, lambda paths: self.bring_in(paths, recording))

    def bring_in(self, paths: Sequence[Path], recording: int | None = None) -> None:
        """One after the other. A file that does not say which recording it is for is offered for the open one."""
        if not paths:
            return
        space, library, open_one = self._space, self._library, self._space.open_cast[0]

        def read() -> tuple["LabelFile", LabelImport, list[Person]]:
            try:
                file = library.labels(paths[0], recording)
            except UnknownRecording:
                if not open_one:
                    raise
                file = library.labels(paths[0], open_one)
            return file, file.plan(), [person for person in library.people.all(hidden=True) if person.name]

        def show(found: tuple["LabelFile", LabelImport, list[Person]]) -> None:
            def apply(tiers: dict[str, str], speakers: dict[str, Label]) -> None:
                space.edit(
                    lambda: found[0].apply(tiers, speakers), then=lambda done: space.offer_undo(outcome(done, "went"))
                )

            dialog = LabelsDialog(space, self._parent, *found)
            dialog.finished.connect(lambda: self.bring_in(paths[1:], recording))
            dialog.then(apply)

        def failed(error: Exception) -> None:
            space.report(error)
            self.bring_in(paths[1:], recording)

        space.tasks.job(read, show, failed)

    def remove(self, recording: int) -> None:
        space, imported = self._space, self._library.imported

        def show(sources: list[str]) -> None:
            if not sources:
                space.say("No labels have been imported into this recording.")
                return

            def take_out() -> None:
                source = field.currentText()
                space.edit(lambda: imported.remove(recording, source), f"Removed the labels from “{source}”.")

            field = named(QComboBox(), "File of labels")
            field.addItems(sources)
            hint = label("The people that you named with them stay.", "muted", wrap=True)
            ask.Question(self._parent, "Remove the labels from", "Remove", field, hint).ask(take_out, field)

        space.tasks.read(self, lambda: imported.sources(recording), show)
