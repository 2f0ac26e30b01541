"""All that is known of one file, and the corrections that were set aside when its audio changed."""

from collections import Counter

from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QListWidget, QPlainTextEdit, QWidget

from organizer.library import DATE_ORIGINS, Entry, Library, Mark, Span, readable
from organizer.ui.core import wording
from organizer.ui.core.tasks import nothing
from organizer.ui.core.workspace import Workspace
from organizer.ui.dialogs.ask import Question
from organizer.ui.widgets import cells
from organizer.ui.widgets.controls import label, named, row

_SIDECARS = {
    "used": "its words are from {}",
    "replaced": "{} has given way to a transcript that you asked for",
    "exported": "{} is not used, since it was exported from here",
    "unused": "{} is not used",
}
_MARKERS = {"cue": "cue mark", "chapter": "chapter", "label": "imported marker"}


def show_details(space: Workspace, parent: QWidget, entry: Entry) -> None:
    def show(facts: list[tuple[str, str]]) -> None:
        text = QPlainTextEdit("\n".join(f"{name}: {fact}" for name, fact in facts if fact), readOnly=True)
        text.setMinimumSize(520, 240)
        Question(parent, readable(entry.path.name), "Close", named(text, "Details"), cancel=False).ask(nothing)

    space.tasks.read(show_details, lambda: _facts(space.library, entry), show)


def _facts(library: Library, entry: Entry) -> list[tuple[str, str]]:
    recording = entry.recording or 0
    marks, markers = library.marks.of(recording), library.recordings.markers(recording)
    details, sidecars = library.recordings.details(entry), library.words.sidecars(recording)
    counts = Counter(_MARKERS[one.kind] for one in markers if one.kind in _MARKERS)
    return [
        ("File", readable(entry.path)),
        ("State", cells.trouble(entry)),
        ("Recorded", f"{wording.day(entry.date, time=True)} ({DATE_ORIGINS[details.date_from]})"),
        ("Length", wording.clock(max(entry.duration, 1)) if entry.duration else ""),
        ("Format", details.format),
        *(("Slate", one.text) for one in markers if one.kind == "slate"),
        ("Markers", ", ".join(wording.count(count, kind) for kind, count in counts.items())),
        *(("Subtitles", _SIDECARS.get(one.state, "").format(readable(one.path.name))) for one in sidecars),
        ("Labels from", ", ".join(library.imported.sources(recording))),
        *(("Warning", warning) for warning in entry.warnings),
        ("Your tags", ", ".join(mark.text for mark in marks if mark.kind == "tag")),
        *((f"Note{_place(mark)}", mark.text) for mark in marks if mark.kind == "note"),
        *((key.capitalize(), value) for key, value in entry.file_tags.items()),
    ]


def _place(mark: Mark) -> str:
    return "" if mark.start is None else f" at {wording.clock(mark.start)}"


def review(space: Workspace, parent: QWidget, recording: int, aside: list[Span]) -> None:
    def decide(keep: bool) -> None:
        by = shift.value() if by_hand.isChecked() else None
        said = "Those that have a place in the audio are back." if keep else "The corrections were discarded."
        space.edit(lambda: space.library.corrections.review(recording, keep, shift=by), said)

    listed = named(QListWidget(), "Corrections set aside")
    listed.addItems([wording.dotted(wording.span(span.start, span.end), span.track, span.label) for span in aside])
    shift = named(QDoubleSpinBox(minimum=-360_000, maximum=360_000, suffix=" s"), "Move them by")
    why = "The audio in this file has changed since you made these, so they may no longer be at the right times."
    by_hand = QCheckBox("Move them by")
    shift.valueChanged.connect(lambda: by_hand.setChecked(True))
    hint = label("Unless you give a time, each goes to wherever its audio was found to be now.", "muted")
    body = label(why, wrap=True), listed, row(by_hand, shift, None), hint
    question = Question(parent, "Corrections set aside", "Put back", *body)
    question.also("Discard", lambda: decide(False))
    question.ask(lambda: decide(True), listed)
