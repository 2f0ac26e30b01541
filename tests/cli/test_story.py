"""The commands for collections and for what is off the record."""

import pytest
import soundfile

from tests.cli.running import runner
from tests.library.conftest import talks, tone_methods  # noqa: F401


@pytest.fixture
def run(tone_methods, talks, capsys, monkeypatch):  # noqa: F811
    monkeypatch.chdir(talks)
    run = runner(capsys, "../library")
    run("add", ".")
    run("collect", "Story", "later/two.wav", "--start", "7", "--end", "9")
    run("collect", "story", "one.wav", "--start", "4", "--end", "6", "--note", "Check")
    run("collect", "Story", "one.wav", "--end", "3")
    return run


def test_arranging(run):
    assert [hit["start"] for hit in run("find", "--collection", "Story", "--json")] == [7, 4, 0]
    run("collections", "move", "Story", "1", "3")
    run("collections", "trim", "Story", "2", "--start", "1")
    run("collections", "rename", "Story", "Final")
    shown = run("collections", "show", "Final", "--json")
    assert [(one["start"], one["note"]) for one in shown] == [(4, "Check"), (1, ""), (7, "")]
    run("collections", "remove", "Final", "1", "3")
    assert run("collections", "--json") == [{"name": "Final", "quotes": 1, "seconds": 2, "recordings": 1, "absent": 0}]
    run("collections", "remove", "Final", "2", status=2)
    run("export", "--collection", "Story", "-o", "../a.wav", status=2)
    assert "no collection called Story" in run.err


def test_an_export_says_what_it_left_out(run):
    run("private", "one.wav", "--start", "4", "--end", "7")
    run("export", "--collection", "Story", "-o", "../a.wav", "--gap", "1")
    assert "one.wav, 0:04 to 0:06: a private span" in run.err and soundfile.info("../a.wav").duration == 6
    run("private", "later")
    assert [(one["start"], one["cause"]) for one in run("withheld", "--json")] == [(0, "recording"), (4, "span")]
    run("export", "later", "-o", "../b.wav", status=1)
    run("private", "later", "--off")
    run("private", "one.wav", "--off")
    assert run("withheld") == ""
    for wrong in (["nowhere"], ["later", "--start", "1"]):
        run("private", *wrong, status=2)


def test_a_private_person_and_a_review(run):
    bert = next(hit["person"] for hit in run("find", "--gender", "male", "--json"))
    run("label", "one.wav", "speaker", "Dirk", "--start", "1", "--end", "2", "--also")
    run("people", "private", str(bert))
    assert [one["cause"] for one in run("withheld", "one.wav", "--json")] == ["doubt", "person"]
    run("clear", "one.wav")
    assert [one["cause"] for one in run("withheld", "one.wav", "--json")] == ["person"]
