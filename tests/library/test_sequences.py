"""Random sequences of edits, undo and rescans."""

import random
from contextlib import suppress
from itertools import pairwise

import pytest

from organizer.engine.timeline import CLASSES, EMOTIONS, crop, labelled, total, union
from organizer.library import BadRequest, Filter
from tests.library.tones import ANNA, BERT, CARA, DIRK, MUSIC, write
from tests.library.views import everything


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
        assert all(first.end <= second.start for track in (turns, emotions) for first, second in pairwise(track))
        assert total(crop(turns, labelled(classes, "speech"))) == pytest.approx(total(turns))
        for speaker in entry.speakers:
            own, felt = ([span for span in track if span.person == speaker.person] for track in (turns, emotions))
            assert union(own) == union(felt) and total(own) == pytest.approx(speaker.seconds, abs=1e-3)
        assert {span.person for span in turns} == {speaker.person for speaker in entry.speakers}
    for branch in (*library.tree().people, *library.tree().classes):
        assert total(library.find(branch.filter)) == pytest.approx(branch.seconds, abs=1e-3)
    assert not library.store.rows("PRAGMA foreign_key_check")


@pytest.fixture
def filled(library, talks):
    write(talks / "three.wav", (CARA, 2), (DIRK, 3), (MUSIC, 1), (BERT, 2), (ANNA, 2.3456))
    library.add(talks, jobs=1)
    return library


@pytest.mark.parametrize("seed", range(6))
def test_undo_and_redo_retrace_every_step(filled, seed):
    chance, states = random.Random(seed), [everything(filled)]
    while len(states) < 15:
        edits = filled.store.value("SELECT count(*) FROM history")
        edit_at_random(filled, chance)
        check_rules(filled)
        if filled.store.value("SELECT count(*) FROM history") > edits:
            states.append(everything(filled))
    for state in reversed(states[:-1]):
        assert filled.history.undo() and everything(filled) == state
    for state in states[1:]:
        assert filled.history.redo() and everything(filled) == state


def test_edits_can_be_undone_while_their_folder_is_out_of_the_library(filled, talks):
    def timelines():
        return [filled.recordings.timeline(entry.recording) for entry in filled.show()]

    chance, untouched = random.Random(0), timelines()
    for _ in range(25):
        edit_at_random(filled, chance)
    filled.folders.remove(talks)
    while filled.history.undo():
        pass
    filled.add(talks, jobs=1)
    assert timelines() == untouched


@pytest.mark.parametrize("seed", range(6))
def test_moving_removing_and_analysing_again_change_nothing_that_was_said(filled, open_library, talks, seed):
    chance, classic = random.Random(seed), open_library(method="classic")

    def move():
        path = chance.choice(filled.show()).path
        path.rename(path.with_name(f"{chance.random()}.wav"))
        filled.folders.rescan()

    def take_out_and_add():
        filled.folders.remove(talks)
        filled.folders.add([talks])

    def change_method_and_back():
        classic.folders.analyse_again()
        classic.importer(1).run()
        check_rules(filled)
        filled.folders.analyse_again()

    def said():
        spans = [
            span
            for one in sorted(filled.recordings.ids())
            for t in filled.recordings.timeline(one).values()
            for span in t
        ]
        confirmed = [(s.recording, s.track, s.start, s.end, s.label) for s in spans if s.confirmed]
        return confirmed, sorted(filled.recordings.ids(Filter(text="note")))

    for _ in range(5):
        for _ in range(4):
            chance.choice([filled.history.undo, filled.history.redo, *[lambda: edit_at_random(filled, chance)] * 5])()
        before = said()
        chance.choice([move, take_out_and_add, change_method_and_back])()
        filled.importer(1).run()
        check_rules(filled)
        assert said() == before
