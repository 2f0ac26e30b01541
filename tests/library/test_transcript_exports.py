"""Transcripts as files, read back by other people's readers."""

import csv
from itertools import pairwise

import docx
import pysubs2
import pytest
import webvtt

from organizer.engine.words.word import Word
from organizer.library import ExportError, Filter
from tests.library import speaking
from tests.library.tones import ANNA, write
from tests.library.views import name, person_at, recording, text

ODD = "<i>a --> b {\\an8} & \x07c"


@pytest.fixture
def one(whisperer, library, talks):
    library.add(talks, jobs=1)
    library.transcribe()
    name(library, talks / "one.wav", 1, "Anna <b>")
    return talks / "one.wav"


def whole(library, path):
    return library.find(Filter(folders=(path,)))


def test_srt_names_each_turn_and_keeps_to_the_limits_of_subtitles(whisperer, library, tmp_path):
    library.add(path := write(tmp_path / "long.wav", (ANNA, 30)))
    library.transcribe()
    library.words.correct(recording(library, path), 0, 12, "and on " * 30)
    library.export(whole(library, path), tmp_path / "out.srt")
    cues = pysubs2.load(tmp_path / "out.srt")
    assert " ".join(cue.plaintext for cue in cues).split() == f"Speaker 1: {text(library, path)}".split()
    assert all(len(lines := cue.plaintext.split("\n")) <= 2 and max(map(len, lines)) <= 42 for cue in cues)
    assert all(0 < cue.duration <= 7000 for cue in cues)
    assert all(one.end <= other.start for one, other in pairwise(cues))


def test_words_stay_text_in_subtitles(library, one, tmp_path):
    library.words.correct(recording(library, one), 0, 1, ODD)
    library.export(whole(library, one), tmp_path / "out.srt")
    library.export(whole(library, one), tmp_path / "out.vtt", "captions")
    cues, captions = pysubs2.load(tmp_path / "out.srt", keep_html_tags=True), webvtt.read(tmp_path / "out.vtt")
    assert not any(mark in cue.text for cue in cues for mark in ("<i>", "<b>", "-->", "{\\"))
    assert (captions[0].voice, captions[0].start) == ("Anna &lt;b&gt;", "00:00:00.050")
    assert captions[0].text.startswith("&lt;i&gt;a --&gt; b")


def test_documents_have_speakers_and_times(library, one, tmp_path):
    library.words.correct(recording(library, one), 0, 1, ODD)
    library.export(whole(library, one), tmp_path / "out.docx")
    library.export(whole(library, one), tmp_path / "out.txt", "text")
    paragraphs = [paragraph.text for paragraph in docx.Document(tmp_path / "out.docx").paragraphs]
    assert paragraphs[0] == f"one.wav, {library.recordings.at(one).date.date()}"
    assert paragraphs[1].startswith("Anna <b> [0:00]\n<i>a --> b") and len(paragraphs) == 4
    assert "\n[0:07] Anna <b>: home. Nobody lit a\n" in (tmp_path / "out.txt").read_text("utf-8")


def test_only_what_matches_goes_out(library, one, tmp_path):
    library.export(library.find(Filter(without_people=(person_at(library, one, 5),))), tmp_path / "out.txt", "text")
    written = (tmp_path / "out.txt").read_text("utf-8")
    assert "sailed" in written and "two.wav" in written and "Zanzibar" not in written


@pytest.mark.parametrize("suffix", [".txt", ".vtt", ".csv", ".json", ".TextGrid", ".wav"])
def test_labels_and_lists_of_sources_carry_words_only_when_asked(library, one, tmp_path, suffix):
    turns = library.find(Filter(folders=(one,), people=(person_at(library, one, 1),)))
    for words in (False, True):
        files = library.export(turns, tmp_path / f"{words}{suffix}", words=words)
        assert any(b"sailed into the harbour" in file.read_bytes() for file in files) == words


def test_words_are_no_formula_in_a_spreadsheet(library, one, tmp_path):
    library.words.correct(recording(library, one), 0, 0.5, "=1+1")
    library.export(whole(library, one), tmp_path / "out.csv", words=True)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        cells = [cell for row in csv.reader(file) for cell in row if "1+1" in cell]
    assert cells and not any(cell.startswith("=") for cell in cells)


def test_half_a_transcript_is_not_passed_off_as_all(library, talks, tmp_path):
    library.add(talks)
    with pytest.raises(ExportError, match="Transcribe it first"):
        library.export(whole(library, talks / "one.wav"), tmp_path / "out.srt")


def test_what_is_left_out_of_a_quote_shows(library, one, tmp_path):
    library.words.correct(number := recording(library, one), 0, 2.5, "I did not take it.")
    library.marks.star(number, 0, 1), library.marks.star(number, 1.5, 2.5)
    library.export(library.find(Filter(starred=True)), tmp_path / "out.txt", "text")
    assert "I did […]\n\n[0:01] Anna <b>: […] take it.\n" in (tmp_path / "out.txt").read_text("utf-8")


def test_a_person_is_exported_with_all_the_words_that_they_are_shown_to_say(library, one, tmp_path, monkeypatch):
    monkeypatch.setattr(speaking, "_words", lambda read, window, rough: [Word(9.2, 9.6, "late")] * (window.end == 9))
    library.transcribe(one, model="tiny")
    library.export(library.find(Filter(folders=(one,), people=(person_at(library, one, 1),))), tmp_path / "out.srt")
    assert "late" in (tmp_path / "out.srt").read_text("utf-8")


@pytest.mark.parametrize("spoken", ["เขาให้เข้ากับเรื่องนี้" * 6, "我们昨天去了北京" * 9])
def test_scripts_without_spaces_are_cut_between_syllables(library, one, tmp_path, spoken):
    library.words.correct(recording(library, one), 0, 4, spoken)
    library.export(whole(library, one), tmp_path / "out.vtt", "captions")
    lines = [line for cue in webvtt.read(tmp_path / "out.vtt") for line in cue.text.split("\n")]
    assert "".join(lines).startswith(spoken) and max(map(len, lines)) <= 42
    assert not any(line[0] in "า้ั่ืี" or line[-1] in "เใ" for line in lines)
