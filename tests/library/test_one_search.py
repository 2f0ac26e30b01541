"""Markers, details, and the search that looks everywhere."""

import os
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from organizer.library import Filter
from organizer.library.ingest import workers
from tests.library import tones
from tests.library.recorder import append, cue_chunks, slate, subtitle


@pytest.fixture
def one(library, talks):
    cues = cue_chunks((1, 1, "Möwe cries"), (5, 6, "best quote"), (6, 7, "second quote"), (99, 99, "lost"))
    path = append(talks / "one.wav", *cues, slate("12A", 3, "windy"))
    subtitle(path.with_suffix(".srt"), (0.2, 3.8, "The music stopped."), (4.1, 6.9, "Quote me on the music."))
    tones.write(talks / "Überfahrt" / "three.wav", (tones.DIRK, 2))
    library.add(talks)
    return library.recordings.at(path)


def found(library, text, **fields):
    wanted = Filter(text=text, **fields)
    hits = [(span.path.stem, span.start, span.end) for span in library.find(wanted)]
    assert {name for name, *_ in hits} == {entry.path.stem for entry in library.show(wanted)}
    assert [span.start for span in library.find(wanted, limit=2)] == [hit[1] for hit in hits[:2]]
    return hits


def test_each_thing_is_found_at_its_moment(library, one):
    library.marks.note(one.recording, "check the tide", 8, 9)
    library.corrections.label(one.recording, "sound", 2, 3, "train")
    assert found(library, "MOWE") == [("one", 1, 6)]
    assert found(library, "quote") == [("one", 4.1, 6.9), ("one", 5, 6), ("one", 6, 7)]
    assert found(library, "music") == [("two", 0, 2), ("one", 0.2, 3.8), ("one", 4.1, 6.9)]
    assert found(library, "angry") == [("two", 7, 10)] and found(library, "tide") == [("one", 8, 9)]
    assert found(library, "trai") == [("one", 2, 3)] and not found(library, "rain") and not found(library, "lost")
    assert found(library, "scene 12a") == found(library, "windy") == [("one", 0, 10)]
    assert [span.label for span in library.find(Filter(text="best"))] == ["best quote"]
    assert [span.label for span in library.find(Filter(text="tide"))] == [""]
    assert [library.recordings.has_moments(Filter(text=t)) for t in ("windy", "tide", "stopped")] == [False, True, True]


def test_folders_count_from_the_one_that_was_added(library, one, tmp_path):
    assert found(library, "later") == [("two", 0, 10)] and found(library, "uberf") == [("three", 0, 2)]
    assert len(found(library, "talks")) == 3 and not found(library, tmp_path.name)
    library.add(tones.write(tmp_path / "above" / "inbox" / "memo.wav", (tones.CARA, 2)))
    assert found(library, "inbox") == [("memo", 0, 2)] and not found(library, "above")


def test_words_may_be_found_in_different_places(library, one):
    anna, bert = (speaker.person for speaker in one.speakers)
    library.people.rename(anna, "Anna"), library.people.rename(bert, "Bert")
    assert found(library, "windy best") == found(library, "cries best") == [("one", 5, 6)]
    assert found(library, "bert the music") == found(library, "the music bert") == [("one", 4.1, 6.9)]
    assert found(library, "later angry") == [("two", 7, 10)] and not library.find(Filter(text="anna angry"))
    assert found(library, "cries", people=(bert,)) == [("one", 4, 6)]
    assert found(library, "stopped", people=(anna,)) == [("one", 0.2, 3.8)]
    assert not found(library, "stopped", people=(bert,))


@pytest.mark.parametrize("text", ['"', "%", "a* OR b", " ", "\0", "-- ;", "x " * 99, "北" * 300])
def test_what_is_typed_is_only_text(library, one, text):
    assert len(library.find(Filter(text=text))) == 3 * text.isspace()


def test_markers_follow_the_file_without_a_new_analysis(library, one, monkeypatch):
    monkeypatch.delattr(workers.Workers, "_analyse")
    one.path.write_bytes(one.path.read_bytes().replace(b"best quote", b"good quote"))
    os.utime(one.path, (1e9, 1e9))
    assert library.add(one.path) == [] and found(library, "good") == [("one", 5, 6)] and not found(library, "best")


def test_an_older_library_gets_its_markers_without_a_new_analysis(library, one, monkeypatch):
    before = library.recordings.markers(one.recording)
    with closing(sqlite3.connect(library.store.path)) as db:
        db.executescript("DELETE FROM markers; DELETE FROM headers")
    monkeypatch.delattr(workers.Workers, "run")
    assert library.recordings.details(one).format == "" and library.folders.rescan()
    library.importer().run()
    assert library.recordings.markers(one.recording) == before and len(before) == 4
    assert library.recordings.details(one).format == "16 kHz, 16-bit, mono, PCM" and not library.folders.rescan()


def test_where_the_date_came_from(library, tmp_path):
    names = {"name": "2021-03-04 talk.wav", "folder": "2020-05-06 trip/a.wav", "modified": "b.wav"}
    paths = [tones.write(tmp_path / "in" / name, (tones.ANNA, 1), seed=len(name)) for name in names.values()]
    library.add(*paths)
    assert [library.recordings.details(library.recordings.at(path)).date_from for path in paths] == list(names)
    library.marks.set_date([library.recordings.at(paths[0]).recording], datetime(1999, 1, 2))
    assert library.recordings.details(library.recordings.at(paths[0])).date_from == "user"
