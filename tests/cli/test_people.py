"""Confirming a person's likely recordings, in the world of `tones`."""

import pytest

from organizer.library.people import linking
from tests.cli.running import runner
from tests.library import tones


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """On a library of four voices that are all likely, but not sure, to be one. The first is Anna."""
    tones.register(monkeypatch)
    sure = tones.Tones.same_person
    monkeypatch.setattr(tones.Tones, "same_person", lambda *voices: sure(*voices).clip(linking.SETTLED - 1, None))
    monkeypatch.chdir(tmp_path)
    run = runner(capsys, "library", with_messages=True)
    for name, pitch in zip("abcd", (200, 400, 600, 800), strict=True):
        run("add", str(tones.write(tmp_path / f"{name}.wav", (pitch, 5))), "--jobs", "1")
    assert "3 more recordings" in run("people", "rename", "1", "Anna")
    return run


def test_likely_recordings_are_confirmed_and_refused_in_one_step(run, tmp_path):
    listed = run("people", "likely", "Anna", "--json")
    assert sorted(one["path"] for one in listed) == [str(tmp_path / f"{name}.wav") for name in "bcd"]
    assert "c.wav" in run("people", "likely", "Anna")
    run("people", "confirm", "Anna", "--all", "--not", "c.wav")
    assert [one["recordings"] for one in run("people", "--json")] == [3, 1]
    assert run("people", "likely", "Anna", "--json") == []
    run("undo")
    assert run("people", "likely", "Anna", "--json") == listed
    run("people", "confirm", "Anna", "b.wav")
    assert len(run("people", "likely", "Anna", "--json")) == 2


def test_only_a_likely_recording_can_be_confirmed(run):
    assert "a.wav is not among" in run("people", "confirm", "Anna", "b.wav", "a.wav", status=2)
    assert "--all" in run("people", "confirm", "Anna", status=2)
    assert len(run("people", "--json")) == 4


def test_the_list_says_where_and_when(run, tmp_path):
    anna = run("people", "--json")[0]["heard"]
    assert (anna["path"], anna["first"]) == (str(tmp_path / "a.wav"), run("show", "a.wav", "--json")[0]["date"])
    assert run("people").splitlines()[0].split()[-2:] == [anna["last"][:10], "a.wav"]
