"""The commands for words, on real speech with the real model."""

import pytest
import soundfile

from organizer.engine.audio.source import Source
from tests.cli.running import runner


@pytest.fixture
def run(corpus, speech_model, tmp_path, capsys, monkeypatch):
    talk = Source(corpus.CORPUS / "talks" / "gap.flac").mono(0, 30)
    soundfile.write(tmp_path / "talk.wav", talk, 16_000)
    soundfile.write(tmp_path / "quiet.wav", talk[:48_000] * 0, 16_000)
    monkeypatch.chdir(tmp_path)
    return runner(capsys, "library")


def test_from_a_recording_to_a_quote_and_its_subtitles(run, tmp_path):
    run("add", "talk.wav", "quiet.wav")
    run("transcript", "talk.wav", status=1)
    assert run("find", "--said", "flashlight") == "" and "No transcript yet for 1 of 1" in run.err
    run("transcribe", "--model", "base")
    transcript = run("transcript", "talk.wav", "--json")
    assert transcript["language"] == "en" and len(transcript["words"]) > 60
    assert all(w["start"] < w["end"] and w["person"] and 0 <= w["confidence"] <= 1 for w in transcript["words"])
    assert run("transcript", "quiet.wav", "--json")["words"] == []
    hits = run("find", "--said", "picked a FLASHL", "--json")
    assert 9 < hits[0]["start"] < 10 and "flashlight" in hits[0]["text"] and not run.err
    run("replace", "flashlight", "torch")
    run("export", "talk.wav", "-o", "talk.srt")
    assert (tmp_path / "talk.srt").read_text("utf-8").count("torch") and run("word-list").split() == ["torch"]


def test_adding_can_transcribe_and_meaning_is_searched(run, sentence_model):
    run("add", "talk.wav", "--transcribe", "--model", "base")
    assert "flashlight" in run("find", "--about", "eine Taschenlampe", "--json")[0]["text"]


@pytest.mark.parametrize("wrong", [("--language", "xx"), ("--model", "huge"), ("--model", ".")])
def test_a_wrong_choice_is_named(run, wrong):
    run("transcribe", "talk.wav", *wrong, status=2)
    assert "Traceback" not in run.err and len(run.err.splitlines()[-1]) > 20
