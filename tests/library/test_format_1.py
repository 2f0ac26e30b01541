"""Every version must open a library of format 1."""

import re
import shutil
from pathlib import Path

import pytest

from organizer.library import Filter
from tests.library.views import recording, states, track

FIXTURE = Path(__file__).parent / "format_1"


@pytest.fixture
def old(open_library, tmp_path):
    shutil.copytree(FIXTURE / "library", tmp_path / "old")
    return open_library("old")


def test_all_that_was_said_is_there_and_can_be_undone(old):
    one, two = old.show()
    assert [speaker.label for speaker in one.speakers] == ["Zoë", "Bert"] and two.date.year == 1999
    assert [(span.start, span.end) for span in old.find(old.searches.get("hers"))] == [(0, 2), (1, 3)]
    assert [span.label for span in old.find(Filter(emotions=("happy",), text="harbour"))] == ["happy"]
    assert old.find(Filter(sounds=("door",), tags=("keep",))) and old.find(Filter(starred=True))
    assert old.recordings.peaks(one.recording).size == 200
    assert old.history.undo() == "Star" and not old.find(Filter(starred=True))


def test_its_recordings_are_recognised_and_can_be_analysed_again(old, tmp_path):
    talks = shutil.copytree(FIXTURE / "talks", tmp_path / "talks")
    old.add(talks)
    old.folders.analyse_again([talks])
    old.importer().run()
    assert states(old) == {"one.flac": "ready", "two.flac": "ready"}
    assert track(old, talks / "two.flac") == [(1, 3, "Zoë")] and old.marks.of(recording(old, talks / "one.flac"))


def test_its_tables_become_those_of_a_new_library(old, library):
    """If this fails, a table was changed in place. Add a migration instead."""

    def tables(one):
        rows = one.store.column("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY name")
        return [re.sub(r"--.*", "", sql).split() for sql in rows]

    assert tables(old) == tables(library)
