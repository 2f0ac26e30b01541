"""A library as a test wants to read it."""

from organizer.engine.words.word import text_of
from organizer.library import Filter


def recording(library, path):
    return library.recordings.at(path).recording


def spans(library, path, track):
    return library.recordings.timeline(recording(library, path))[track]


def track(library, path, name="speaker"):
    return [(span.start, span.end, span.label) for span in spans(library, path, name)]


def person_at(library, path, time):
    return next(span.person for span in spans(library, path, "speaker") if span.start <= time < span.end)


def name(library, path, time, text):
    """Name whoever speaks at a time, and give their id."""
    library.people.rename(person := person_at(library, path, time), text)
    return person


def states(library):
    return {entry.path.name: entry.state for entry in library.show()}


def everything(library):
    """All that is shown and can be edited."""
    entries = library.show()
    return (
        entries,
        [library.recordings.timeline(entry.recording) for entry in entries if entry.recording],
        [library.marks.of(entry.recording) for entry in entries if entry.recording],
        library.people.all(hidden=True),
        library.searches.all(),
    )


def stored(library):
    """Every byte in its folder, in which to look for what should have gone."""
    return b"".join(path.read_bytes() for path in library.folder.rglob("*") if path.is_file())


def rescan(library):
    library.folders.rescan()
    library.importer(1).run()


def notes(library, path):
    return sorted(mark.text or mark.kind for mark in library.marks.of(recording(library, path)))


def aside(library, path):
    return sorted(span.label for span in library.corrections.set_aside(recording(library, path)))


def analyse_again(open_library, method, paths=()):
    library = open_library(method=method)
    assert library.folders.analyse_again(paths)
    library.importer(1).run()
    assert not library.folders.outdated()
    return library


def text(library, path):
    return text_of(library.words.transcript(recording(library, path)).words)


def said(library, phrase, **more):
    return [hit.text for hit in library.find(Filter(said=phrase, **more))]


def is_marked(library, path):
    """As the fixture `marked` leaves it."""
    notes = [mark.text for mark in library.marks.of(recording(library, path))]
    return (4, 7, "Bert") in track(library, path) and track(library, path, "sound") and notes == ["the good one"]
