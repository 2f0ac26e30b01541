"""Edits at random, and what must hold after any of them."""

import os
from contextlib import suppress
from itertools import pairwise

import pytest

from organizer.engine.timeline import crop, labelled, total, union
from organizer.engine.tracks import CLASSES, EMOTIONS
from organizer.library import BadRequest, Filter
from tests.library.views import everything

SEEDS = range(int(os.environ.get("ORGANIZER_SEEDS", 8)))


def edit_at_random(library, chance):
    recording = chance.choice(library.recordings.ids())
    timeline = library.recordings.timeline(recording)
    track = chance.choice([track for track in timeline if timeline[track]])
    span, people = chance.choice(timeline[track]), [person.id for person in library.people.all(hidden=True)] or [0]
    person, other = chance.choice(people), chance.choice(people)
    labels = {"class": CLASSES, "emotion": EMOTIONS, "sound": ("music", "door"), "speaker": (person, None, "Edith")}
    label, (start, end) = chance.choice(labels[track]), sorted(chance.uniform(-1, 12) for _ in range(2))
    corrections = library.corrections
    edits = [
        lambda: corrections.label(recording, track, start, end, label),
        lambda: corrections.label(recording, "speaker", start, end, chance.choice([person, None]), also=True),
        lambda: corrections.relabel(span, label),
        lambda: corrections.remove(span),
        lambda: corrections.resize(span, span.start + chance.uniform(-1, 1), span.end + chance.uniform(-1, 1)),
        lambda: corrections.split(span, chance.uniform(span.start, span.end)),
        lambda: corrections.join([span, chance.choice(timeline[track])]),
        lambda: corrections.set_speaker_count(recording, chance.choice([None, 1, 2, 3])),
        lambda: library.people.rename(person, f"Name {chance.randrange(5)}"),
        lambda: library.people.merge([person, other]),
        lambda: library.people.split(person, [recording], to=chance.choice([None, other])),
        lambda: library.people.set_gender(person, chance.choice(["female", "unknown", None])),
        lambda: library.marks.note(recording, f"note {start}"),
        lambda: library.marks.star(recording, start, end),
    ]
    with suppress(BadRequest):
        chance.choice(edits)()


def check_rules(library):
    """The rules of the four tracks, and that the hours agree with them."""
    for entry in library.show():
        timeline = library.recordings.timeline(entry.recording)
        classes, turns, emotions = timeline["class"], timeline["speaker"], timeline["emotion"]
        assert [span.start for span in classes] == [0, *(span.end for span in classes[:-1])]
        assert classes[-1].end == entry.duration
        assert total(crop(turns, labelled(classes, "speech"))) == pytest.approx(total(turns))
        for speaker in entry.speakers:
            own, felt = ([span for span in track if span.person == speaker.person] for track in (turns, emotions))
            assert all(first.end <= second.start for track in (own, felt) for first, second in pairwise(track))
            assert union(own) == union(felt) and total(own) == pytest.approx(speaker.seconds, abs=1e-3)
        assert {span.person for span in turns} == {speaker.person for speaker in entry.speakers}
    for branch in (*library.tree().people, *library.tree().classes):
        # One recording at a time, since the tree counts each duplicate, and a search gives their moments once.
        found = (library.find(branch.filter & Filter(recordings=(one,))) for one in library.recordings.ids())
        assert sum(map(total, found)) == pytest.approx(branch.seconds, abs=1e-3)
    assert not library.store.rows("PRAGMA foreign_key_check")


def check_undo_and_redo(library, edit, steps):
    """Call `edit` until it has made so many steps of undo, and retrace them both ways."""
    states = [everything(library)]
    while len(states) <= steps:
        edits = library.store.value("SELECT count(*) FROM history")
        edit()
        check_rules(library)
        if library.store.value("SELECT count(*) FROM history") > edits:
            states.append(everything(library))
    for state in reversed(states[:-1]):
        assert library.history.undo() and everything(library) == state
    for state in states[1:]:
        assert library.history.redo() and everything(library) == state
