"""Exports, read back by other people's readers."""

import csv
import html
import json
import os
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import webvtt
from praatio import textgrid
from pyannote.database.util import load_rttm

from organizer.engine.audio.source import Source
from organizer.library import Library
from organizer.library.exchange.exports import FORMATS, Excerpt, ExportError, TargetExists, export, targets
from tests.audio.talk import ffmpeg, talk
from tests.media import beep_times, beeps, encode

TALK = Path("/talks/my talk.m4a")
NAMES = ["<b>x", "=1+1", "a/b", "50%_", "two words", "two_words", '"Zoë" & 昨天; -->', "NA", "tab\tand\n\nbreak"]
TURNS = [Excerpt(TALK, 3600 + n, 3600.5 + n, "speaker", name, 0.8, n == 0, "female") for n, name in enumerate(NAMES)]
CAPTIONS = [" ".join(name.split()) + " (guessed)" * (n > 0) for n, name in enumerate(NAMES)]
ANGER = Excerpt(TALK, 3600, 3600.5, "emotion", "angry", 0.7)


def written(tmp_path, format, excerpts=TURNS, **options):
    return export(excerpts, tmp_path / f"out{FORMATS[format].suffix}", format, overwrite=True, **options)[0]


def table(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def test_audacity_labels(tmp_path):
    rows = table(written(tmp_path, "audacity"), fieldnames="abc", delimiter="\t", quoting=csv.QUOTE_NONE)
    assert [(float(row["a"]), float(row["b"]), row["c"]) for row in rows] == [
        (turn.start, turn.end, caption) for turn, caption in zip(TURNS, CAPTIONS, strict=True)
    ]


def test_rttm_keeps_every_speaker_and_recording_apart(tmp_path):
    namesake = replace(TURNS[0], path=Path("/other/my talk.wav"))
    path = written(tmp_path, "rttm", [*TURNS, namesake, Excerpt(TALK, 0, 9, "class", "music")], gender=True)
    recordings = load_rttm(path)
    assert list(recordings) == ["my_talk", "my_talk_2"]
    turns = list(recordings["my_talk"].itertracks(yield_label=True))
    assert [tuple(segment) for segment, _, _ in turns] == [(turn.start, turn.end) for turn in TURNS]
    assert [label for _, _, label in turns][:6] == [*NAMES[:4], "two_words", "two_words_2"]
    assert len(recordings["my_talk"].labels()) == len(NAMES)
    assert [line.split()[8] for line in path.read_text().splitlines() if "SPEAKER" in line][:2] == ["1.00", "0.80"]


def test_textgrid(tmp_path):
    laughs = [Excerpt(TALK, start, start + 2, "sound", "laughter", confirmed=True) for start in (1, 2, 3)]
    grid = textgrid.openTextgrid(str(written(tmp_path, "textgrid", TURNS + laughs)), includeEmptyIntervals=False)
    assert [tuple(entry) for tier in grid.tiers[2:] for entry in tier.entries] == [
        (turn.start, turn.end, caption) for turn, caption in zip(TURNS, CAPTIONS, strict=True)
    ]
    assert [[entry.start for entry in tier.entries] for tier in grid.tiers[:2]] == [[1, 3], [2]]


def test_webvtt(tmp_path):
    cues = webvtt.read(written(tmp_path, "vtt"))
    assert [html.unescape(cue.text) for cue in cues] == CAPTIONS
    assert (cues[0].start, cues[0].end, html.unescape(cues[0].voice)) == ("01:00:00.000", "01:00:00.500", "<b>x")


def test_csv_holds_no_formula(tmp_path):
    rows = table(written(tmp_path, "csv", [replace(turn, note="@cmd") for turn in TURNS]))
    assert [row["label"] for row in rows] == [f"'{name}" if name == "=1+1" else name for name in NAMES]
    assert [(row["status"], row["note"]) for row in rows[:2]] == [("confirmed", "'@cmd"), ("guessed", "'@cmd")]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "name", ["x;=1+1;", "x\t@SUM(A1)", "x\n-2+3", 'x;"=1+1"', "a,b; +A1", "x\r＝1", " =1", "x;;=A1"]
)
def test_csv_holds_no_formula_wherever_it_is_split(tmp_path, name, delimiter):
    with written(tmp_path, "csv", [replace(TURNS[0], label=name, note=name)]).open(
        encoding="utf-8", newline=""
    ) as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@＝"))] == []


def test_a_filtered_textgrid_is_as_long_as_its_recording(tmp_path):
    path = encode(tmp_path / "a.wav", beeps(6, [1]))
    with Library(tmp_path / "library", method="classic", offline=True) as library:
        library.add(path)
        span = library.recordings.timeline(library.recordings.at(path).recording)["class"][0].between(0, 0.1)
        library.export([span], tmp_path / "a.TextGrid")
    assert textgrid.openTextgrid(str(tmp_path / "a.TextGrid"), includeEmptyIntervals=True).maxTimestamp == 6


def test_json_keeps_text_and_paths_as_they_are(tmp_path):
    rows = json.loads(written(tmp_path, "json", [replace(t, path=Path("caf\udce9.wav")) for t in TURNS]).read_text())
    assert [(row["path"], row["label"]) for row in rows] == [("caf\udce9.wav", name) for name in NAMES]


@pytest.mark.parametrize("format", [name for name, known in FORMATS.items() if known.kind == "labels"])
def test_emotion_and_gender_go_only_when_asked(tmp_path, format):
    plain = written(tmp_path, format, [*TURNS, ANGER]).read_text()
    assert "angry" not in plain
    assert "female" not in plain
    asked = written(tmp_path, format, [*TURNS, ANGER], emotion=True, gender=True).read_text()
    assert "female" in asked
    assert "angry" in asked or format == "rttm"


def test_each_recording_gets_its_own_label_file(tmp_path):
    excerpts = [replace(TURNS[0], path=Path(path)) for path in ("/a/Talk.wav", "/b/talk.mp3", "/c/con.wav")]
    expected = [tmp_path / "labels" / name for name in ("Talk.vtt", "talk 2.vtt", "_con.vtt")]
    assert targets(excerpts, tmp_path / "labels", "vtt") == export(excerpts, tmp_path / "labels", "vtt") == expected
    assert sorted((tmp_path / "labels").iterdir()) == sorted(expected)


def noise(path, rate, channels, subtype, level=1.0):
    soundfile.write(path, level * np.random.default_rng(0).uniform(-1, 1, (3 * rate, channels)), rate, subtype)
    return path


@pytest.mark.parametrize(
    ("format", "rate", "channels", "subtype", "level"),
    [
        ("wav", 44_100, 2, "PCM_16", 1),
        ("flac", 44_100, 1, "PCM_16", 1),
        ("flac", 96_000, 6, "PCM_24", 1),
        ("wav", 192_000, 12, "PCM_24", 1),
        ("wav", 48_000, 1, "FLOAT", 30),
    ],
)
def test_a_span_is_the_originals_own_samples(tmp_path, format, rate, channels, subtype, level):
    original = noise(tmp_path / "a.wav", rate, channels, subtype, level)
    path = written(tmp_path, format, [Excerpt(original, 1, 2.5)])
    assert (soundfile.info(path).samplerate, soundfile.info(path).subtype) == (rate, subtype)
    assert np.array_equal(soundfile.read(path)[0], soundfile.read(original, start=rate, stop=rate * 5 // 2)[0])


@pytest.mark.parametrize("format", ["wav", "flac"])
@pytest.mark.parametrize(("layout", "channels"), [("5.1", 6), ("5.1(side)", 6), ("7.1", 8), ("4.0", 4), ("2.1", 3)])
def test_the_loudspeakers_of_the_channels_are_kept(tmp_path, format, layout, channels):
    pan = "|".join(f"c{number}={number + 1}*c0" for number in range(channels))
    original = ffmpeg(tmp_path / "a.wav", f"-af pan={layout}|{pan}", talk(2) / 4)
    path = written(tmp_path, format, [Excerpt(original, 0, 2)])
    with av.open(path) as file:
        assert file.streams.audio[0].codec_context.layout.name == layout
    assert np.array_equal(soundfile.read(path)[0], soundfile.read(original)[0])


def test_microphones_are_not_given_loudspeakers(tmp_path):
    path = written(tmp_path, "wav", [Excerpt(noise(tmp_path / "a.wav", 8000, 6, "PCM_16"), 0, 1)])
    assert soundfile.info(path).format == "WAV"


def test_flac_is_turned_down_and_never_clipped(tmp_path):
    original = noise(tmp_path / "a.wav", 8000, 2, "FLOAT", 1.3)
    samples = soundfile.read(original)[0]
    exported = soundfile.read(written(tmp_path, "flac", [Excerpt(original, 0, 3)]))[0]
    assert exported == pytest.approx(samples / np.abs(samples).max(), abs=1e-6)


def test_a_cut_is_exact_where_stamps_waver_and_the_seek_table_is_gone(tmp_path):
    path = encode(tmp_path / "a.webm", beeps(12, [9.5]), stamp=lambda time: time * 1.004)
    (time,) = beep_times(np.concatenate([piece.samples for piece in Source(path).pieces()]))
    os.utime(path, (0, 0))  # a copy on another disk has no table
    samples, rate = soundfile.read(written(tmp_path, "wav", [Excerpt(path, time - 0.5, time + 0.5)]))
    assert beep_times(samples, rate) == pytest.approx([0.5], abs=0.002)


def test_a_supercut_comes_with_its_sources(tmp_path):
    phone = encode(tmp_path / "phone.mp3", beeps(9, [2, 7.5], 16_000), rate=16_000)
    studio = encode(tmp_path / "studio.flac", [beeps(3, [1.25])] * 2)
    excerpts = [
        Excerpt(phone, 7, 8, "speaker", "=Anna", confirmed=True),
        Excerpt(studio, 1, 1.5, "emotion", "angry"),
        Excerpt(studio, 1.2, 2),
        Excerpt(phone, 1.9, 2.4),
    ]
    shares = []
    audio, sources = export(excerpts, tmp_path / "cut.wav", "wav", progress=shares.append)
    samples, rate = soundfile.read(audio)
    assert (rate, samples.shape) == (48_000, (120_000, 2))
    assert beep_times(samples[:, 1], rate) == pytest.approx([0.5, 1.25, 2.1], abs=0.0005)
    assert not samples[[0, 47_999, 48_000, -1]].any()
    assert [(row["at"], Path(row["path"]).stem, row["start"], row["label"]) for row in table(sources)] == [
        ("0.0", "phone", "7", "'=Anna"),
        ("1.0", "studio", "1", ""),
        ("1.2", "studio", "1.2", ""),
        ("2.0", "phone", "1.9", ""),
    ]
    assert shares == sorted(shares)


def test_clips_are_named_safely_whatever_the_labels(tmp_path):
    original = noise(tmp_path / "a.wav", 8000, 1, "PCM_16")
    labels = [*NAMES, "../../x", "é" * 400, "a/b", "\0"]
    paths = export([Excerpt(original, 1, 2, "speaker", n) for n in labels], tmp_path / "clips", "wav", separate=True)
    assert sorted(paths) == sorted((tmp_path / "clips").iterdir())
    assert len(paths) == len(labels)
    named = targets([TURNS[2], ANGER], tmp_path, "wav", separate=True)
    assert [path.name for path in named] == ["my talk 1.00.02 a_b.wav", "my talk 1.00.00.wav"]


def test_nothing_is_overwritten_unasked_and_an_original_never(tmp_path):
    original = noise(tmp_path / "a.wav", 8000, 1, "PCM_16")
    before, excerpts = original.read_bytes(), [Excerpt(original, 0, 1), Excerpt(original, 2, 3)]
    mine = tmp_path / "cut sources.csv"
    mine.write_text("mine")
    with pytest.raises(TargetExists) as raised:
        export(excerpts, tmp_path / "cut.wav", "wav")
    assert (raised.value.paths, mine.read_text()) == ([mine], "mine")
    (tmp_path / "link.wav").symlink_to(original)
    for target in (original, tmp_path / "link.wav"):
        with pytest.raises(ExportError, match="never overwritten"):
            export(excerpts, target, "wav", overwrite=True)
    assert original.read_bytes() == before


def test_a_failed_export_names_the_cause_and_leaves_things_as_they_were(tmp_path):
    good, loud = noise(tmp_path / "a.wav", 8000, 1, "PCM_16"), noise(tmp_path / "b.wav", 8000, 1, "FLOAT", 30)
    (tmp_path / "out.flac").write_text("earlier")
    before = sorted(tmp_path.iterdir())
    for excerpt, cause in [
        (Excerpt(tmp_path / "gone.wav", 0, 1), "gone.wav is missing"),
        (Excerpt(loud, 0, 1), "Export it as WAV"),
        (Excerpt(good, 60, 61), "ends before 1:00"),
    ]:
        with pytest.raises(ExportError, match=cause):
            written(tmp_path, "flac", [Excerpt(good, 0, 1), excerpt])
    with pytest.raises(ExportError, match="only when asked"):
        written(tmp_path, "csv", [ANGER])
    with pytest.raises(ExportError, match="Cannot write"):
        export(TURNS, good / "out.csv", "csv")
    assert sorted(tmp_path.iterdir()) == before
    assert (tmp_path / "out.flac").read_text() == "earlier"


def test_one_supercut_in_two_formats_has_two_lists_of_sources(tmp_path):
    original = noise(tmp_path / "a.wav", 8000, 1, "PCM_16")
    excerpts = [Excerpt(original, 0, 1), Excerpt(original, 2, 3)]

    def listed(format, excerpts, **options):
        return export(excerpts, tmp_path / f"q.{format}", format, **options)[1].name

    assert listed("mp3", excerpts) == "q sources.csv"
    before = (tmp_path / "q sources.csv").read_bytes()
    assert listed("flac", excerpts[::-1], overwrite=True) == "q.flac sources.csv"
    assert listed("m4a", excerpts[::-1]) == listed("m4a", excerpts[::-1], overwrite=True) == "q.m4a sources.csv"
    assert (tmp_path / "q sources.csv").read_bytes() == before
    with pytest.raises(TargetExists) as raised:
        listed("mp3", excerpts)
    assert [path.name for path in raised.value.paths] == ["q.mp3", "q sources.csv"]
