"""Subtitles, markers and files of labels, on the command line."""

from types import SimpleNamespace

import pytest

from organizer.cli import adding
from tests.cli.running import runner
from tests.library.conftest import talks, tone_methods, whisperer  # noqa: F401
from tests.library.recorder import append, cue_chunks, subtitle


@pytest.fixture
def run(tone_methods, talks, tmp_path, monkeypatch, capsys):  # noqa: F811
    monkeypatch.chdir(talks)
    return runner(capsys, str(tmp_path / "library"), with_messages=True)


def test_subtitles_and_markers(run, talks, whisperer):  # noqa: F811
    subtitle(append(talks / "one.wav", *cue_chunks((2, 2, "harbour bell"))).with_suffix(".srt"), (4, 7, "The harbour."))
    (talks / "later" / "two.srt").write_text("1\n00:00:01,000 --> soon\nHello\n")
    assert "two.srt cannot be read at line 2" in run("add", ".", status=1)
    assert "two.srt cannot be read" in run("transcript", "later/two.wav", status=1)
    hits = run("find", "--text", "harbour", "--json")
    assert [(hit["start"], hit["text"]) for hit in hits] == [(2, "The harbour."), (4, "The harbour.")]
    [shown] = run("show", "one.wav", "--json")
    assert [shown[key] for key in ("rate", "bits", "channels", "date_from")] == [16_000, 16, 1, "modified"]
    assert shown["markers"] == [{"kind": "cue", "text": "harbour bell", "start": 2, "end": 2}]
    assert "cue at 0:02.0: harbour bell" in run("show", "one.wav")
    assert "has its words from one.srt" in run("transcribe", "one.wav")
    run("transcribe", "one.wav", "--model", "base")
    assert run("transcript", "one.wav", "--json")["subtitles"] is None
    run("use-subtitles", "one.wav")
    assert run("transcript", "one.wav", "--json")["subtitles"] == str(talks / "one.srt")


def test_labels(run, talks):  # noqa: F811
    (talks / "one.rttm").write_text(
        "SPEAKER one 1 0 4 <NA> <NA> A <NA> <NA>\nSPEAKER one 1 4 3 <NA> <NA> Bert <NA> <NA>"
    )
    (talks / "other.txt").write_text("1\t2\tgull\n")
    assert "2 labels of one.rttm imported into one.wav" in run("add", "one.wav", "one.rttm")
    assert run("import-labels", "one.rttm", "--dry-run", "--json")["speakers"] == {"A": None, "Bert": "Bert"}
    run("import-labels", "one.rttm", "--speaker", "A=Anna")
    assert [hit["end"] for hit in run("find", "--person", "Anna", "--json")][:1] == [4]
    assert "Give it as FILE" in run("import-labels", "other.txt", status=2)
    run("import-labels", "other.txt", "one.wav", "--tier", "labels=sound")
    assert len(run("find", "--sound", "gull", "--json")) == 1 and run("imported", "one.wav").split() == [
        "one.rttm",
        "other.txt",
    ]
    run("imported", "one.wav", "--remove", "other.txt")
    assert run("find", "--sound", "gull", "--json") == []
    assert "no such file" in run("import-labels", "none.rttm", status=1)


def test_problems_are_shown_without_timelines(run, talks):  # noqa: F811
    (talks / "one.srt").write_text("1\n00:00:01,000 --> soon\nHello\n")
    run("add", ".", status=1)
    shown = run("show", "--problems")
    assert "cannot be read at line 2" in shown and "speech" not in shown and "two.wav" not in shown
    assert run("show", "one.wav", "--problems") == shown and run("show", "later/two.wav", "--problems") == ""
    assert "speech" in run("show", "one.wav")


def test_a_rescan_tells_of_files_that_have_gone_but_not_of_those_that_have_moved(run, talks):  # noqa: F811
    run("add", ".")
    (talks / "later" / "two.wav").rename(talks / "two.wav")
    assert "missing" not in run("rescan")
    (talks / "one.wav").unlink()
    assert "1 file missing: see `organizer show --problems`." in run("rescan")


def test_watching_tells_once_of_a_file_that_has_gone(run, talks, monkeypatch):  # noqa: F811
    def interrupt():
        raise KeyboardInterrupt

    run("add", ".")
    meanwhile = iter([(talks / "one.wav").unlink, bool, interrupt])
    monkeypatch.setattr(adding, "time", SimpleNamespace(sleep=lambda seconds: next(meanwhile)()))
    assert run("rescan", "--every", "1", status=130).count("1 file missing") == 1
