"""Files as people save them give what a clean one gives, or a cause in plain words."""

import os
import struct
from pathlib import Path

import mutagen
import numpy as np
import pytest
import soundfile

from organizer.engine.audio.media import is_media
from organizer.engine.audio.source import Source, UnreadableAudio
from tests.media import beep_times, beeps, encode

RATE = 16_000
TIMES = [0.5, 2.5, 3.5]
VOICE = beeps(4, TIMES, RATE)
FIRST_HALF = np.arange(len(VOICE)) < 2 * RATE
TIMECODE = 0.25 * np.random.default_rng(0).choice([-1, 1], len(VOICE) // 8).repeat(8)


def saved(path, *channels, rate=RATE, subtype="FLOAT", **options):
    soundfile.write(os.fsencode(path), np.transpose(channels), rate, subtype, **options)
    return path


def analysed(path):
    return np.concatenate([piece.samples for piece in Source(path).pieces()])


def cause(path):
    with pytest.raises(UnreadableAudio) as raised:
        analysed(path)
    return str(raised.value)


def assert_is_the_voice(samples, level=1.0):
    assert len(samples) == len(VOICE)
    assert np.abs(np.abs(samples) / level - np.abs(VOICE)).max() < 0.02


@pytest.mark.parametrize(
    "channels",
    [
        pytest.param([VOICE, VOICE], id="same"),
        pytest.param([VOICE, -VOICE], id="opposite phase"),
        pytest.param([0 * VOICE, VOICE], id="right only"),
        pytest.param([VOICE, np.where(FIRST_HALF, VOICE, -VOICE)], id="phase changes"),
        pytest.param([VOICE * FIRST_HALF, VOICE * ~FIRST_HALF], id="a speaker on each side"),
        pytest.param([VOICE, VOICE, -VOICE, -VOICE], id="two opposed pairs"),
        pytest.param([np.full_like(VOICE, 0.7), VOICE], id="a dead channel with an offset"),
        pytest.param([TIMECODE, VOICE], id="timecode beside the sound"),
        pytest.param([VOICE + 0.05], id="offset"),
        pytest.param([*(0.03 * beeps(4, [], RATE, seed) for seed in range(1, 64)), VOICE], id="last of 64"),
    ],
)
def test_any_arrangement_of_channels_gives_the_voice_at_its_level(tmp_path, channels):
    assert_is_the_voice(analysed(saved(tmp_path / "a.wav", *channels)))


@pytest.mark.parametrize("level", [0.001, 30, 32_768])
def test_float_files_keep_their_level(tmp_path, level):
    assert_is_the_voice(analysed(saved(tmp_path / "a.wav", level * VOICE)), level)


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_24", "PCM_32", "DOUBLE", "ULAW", "ALAW"])
def test_every_kind_of_sample_has_the_same_scale(tmp_path, subtype):
    assert_is_the_voice(analysed(saved(tmp_path / "a.wav", VOICE, VOICE, subtype=subtype)))


def test_samples_that_are_not_numbers_are_silenced_and_reported(tmp_path):
    spoilt = VOICE.copy()
    spoilt[[100, 20_000, 30_000]] = np.nan, -np.inf, 1e30
    source = Source(saved(tmp_path / "a.wav", spoilt, VOICE))
    assert_is_the_voice(np.concatenate([piece.samples for piece in source.pieces()]))
    assert source.warnings == ["has samples that are not valid numbers, left silent: 3"]


@pytest.mark.parametrize("rate", [22_050, 44_100, 768_000])
def test_treble_is_the_power_above_8_khz(tmp_path, rate):
    time = np.arange(2 * rate) / rate
    samples = 0.2 * np.sin(2 * np.pi * 1000 * time) + 0.2 * np.sin(2 * np.pi * 10_000 * time) * (time >= 1)
    pieces = list(Source(saved(tmp_path / "a.wav", samples, rate=rate)).pieces())
    treble = np.concatenate([piece.treble for piece in pieces])
    assert treble == pytest.approx(np.repeat([0, 0.02], 100), abs=0.001)


@pytest.mark.parametrize("suffix", ["mkv", "mp4"])
def test_tracks_are_heard_together(tmp_path, suffix):
    silent = np.zeros((2, len(VOICE)))
    path = encode(tmp_path / f"a.{suffix}", silent, VOICE * FIRST_HALF, VOICE * ~FIRST_HALF, rate=RATE)
    assert beep_times(analysed(path)) == pytest.approx(TIMES, abs=0.002)
    assert beep_times(Source(path).read(2, 4)[1]) == pytest.approx([0.5, 1.5], abs=0.002)


def test_a_repeated_track_adds_no_echo(tmp_path):
    assert_is_the_voice(analysed(encode(tmp_path / "a.mkv", VOICE, np.roll(VOICE, 200), rate=RATE)))


def test_the_language_that_is_heard_is_not_one_of_faint_hiss(tmp_path):
    hiss = 0.1 * beeps(4, [], RATE, seed=1)
    assert_is_the_voice(analysed(encode(tmp_path / "a.mkv", hiss, VOICE, rate=RATE, languages=["deu", "eng"])))


def test_one_language_is_heard_and_never_a_silent_one(tmp_path):
    tracks = 0 * VOICE, VOICE, beeps(4, [1.5], RATE, seed=1)
    source = Source(encode(tmp_path / "a.mkv", *tracks, rate=RATE, languages=["deu", "eng", "fra"]))
    assert_is_the_voice(np.concatenate([piece.samples for piece in source.pieces()]))
    assert source.warnings == ["has other languages or commentary, left out: audio track 3"]


@pytest.mark.parametrize("stale", [0, 20_000])
@pytest.mark.parametrize(
    ("name", "kind", "mark", "offset", "field"),
    [
        ("a.wav", "WAV", b"data", 4, "<I"),
        ("a.wav", "RF64", b"ds64", 16, "<Q"),
        ("a.w64", "W64", b"data", 16, "<Q"),
        ("a.aiff", "AIFF", b"SSND", 4, ">I"),
        ("a.caf", "CAF", b"data", 4, ">Q"),
    ],
)
def test_a_length_that_was_never_updated_is_not_believed(tmp_path, name, kind, mark, offset, field, stale):
    path = saved(tmp_path / name, VOICE, subtype="PCM_16", format=kind)
    data = bytearray(path.read_bytes())
    struct.pack_into(field, data, data.index(mark) + offset, stale)
    if kind in ("WAV", "AIFF"):
        struct.pack_into(field, data, 4, stale)
    path.write_bytes(data)
    assert_is_the_voice(analysed(path))


def test_a_tag_before_a_wav_is_passed_over(tmp_path):
    path = saved(tmp_path / "a.wav", VOICE)
    path.write_bytes(b"ID3\3\0\0\0\0\1\2" + bytes(130) + path.read_bytes())
    assert_is_the_voice(analysed(path))


@pytest.mark.parametrize(
    "trailer", [b"iXML" + struct.pack("<I", 9000) + b"x" * 9000, b"TAG".ljust(128, b"x"), bytes(3000)], ids=len
)
def test_what_follows_the_audio_of_a_wav_is_not_played(tmp_path, trailer):
    path = saved(tmp_path / "a.wav", VOICE, subtype="PCM_16")
    path.write_bytes(path.read_bytes() + trailer)
    assert_is_the_voice(analysed(path))


def test_amr_from_a_telephone(tmp_path):
    (tmp_path / "a.amr").write_bytes(b"#!AMR\n" + (b"\x3c" + bytes(range(31))) * 1000)
    assert len(analysed(tmp_path / "a.amr")) == 20 * RATE
    assert len(Source(tmp_path / "a.amr").mono(18, 30)) == 2 * RATE


@pytest.mark.parametrize("name", ["http:a.wav", "concat:a|b.wav", "50%d.wav", "-i.wav", "wrong.mp3", "caf\udce9.wav"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert_is_the_voice(analysed(saved(Path(name), VOICE, format="WAV")))


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile other.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{folder}/other.wav\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_named_like_audio_opens_nothing(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "other.wav", VOICE)
    for name in ("a.mp3", "a.m3u8"):
        (tmp_path / name).write_text(playlist.format(folder=tmp_path))
        assert cause(tmp_path / name) == "is not audio"


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.wav", b"", "is empty"),
        ("a.mp3", b"<html><body>Not found</body></html>\n", "is not audio"),
        ("a.mp3", np.random.default_rng(0).bytes(500_000), "is not audio"),
        ("a.flac", bytes(5000), "is not audio"),
        ("a.wav", b"RIFF\0\0\0\0WAVE" + bytes(50_000), "is damaged: its header cannot be read"),
    ],
    ids=["empty", "web page", "random", "zeros", "wiped header"],
)
def test_what_is_no_recording_is_called_that(tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content)
    assert cause(tmp_path / name) == expected


def test_other_causes_are_named(tmp_path):
    assert cause(tmp_path / "gone.wav") == "is missing"
    assert cause(tmp_path) == "is not a file"
    assert cause(saved(tmp_path / "header.wav", VOICE[:0])) == "has no audio that can be decoded"
    memo = encode(tmp_path / "a.m4a", VOICE, rate=RATE)
    memo.write_bytes(memo.read_bytes()[:9000])
    assert "before its index was written" in cause(memo)


def test_the_limits_are_refused_before_any_decoding(tmp_path):
    long = saved(tmp_path / "long.wav", VOICE, rate=1000, subtype="PCM_U8")
    with long.open("r+b") as file:
        file.truncate(101 * 3600 * 1000)
        file.seek(40)
        file.write(struct.pack("<I", 101 * 3600 * 1000 - 44))
    for path, expected in [
        (long, "100 hours"),
        (saved(tmp_path / "wide.wav", *[VOICE[:100]] * 65), "the limit is 64"),
        (saved(tmp_path / "fast.wav", VOICE, rate=768_001), "768,000"),
    ]:
        with pytest.raises(UnreadableAudio, match=expected):
            Source(path)


def test_a_header_that_claims_years_is_checked(tmp_path):
    path = saved(tmp_path / "a.flac", VOICE, subtype="PCM_16")
    data = bytearray(path.read_bytes())
    data[21] |= 0x0F  # the top bits of the number of samples
    path.write_bytes(data)
    assert_is_the_voice(analysed(path))


@pytest.mark.parametrize("suffix", ["mp3", "m4a", "flac", "opus", "wav", "aiff", "wma"])
def test_the_digest_follows_the_audio_and_not_the_tags(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}", VOICE, rate=RATE)
    source = Source(path)
    assert list(source.pieces())
    tagged = mutagen.File(path, easy=True)
    if suffix in ("wav", "aiff"):
        tagged.add_tags()
        tagged.tags.add(mutagen.id3.TIT2(text="Zoë " * 999))
    else:
        tagged["Title" if suffix == "wma" else "title"] = "Zoë " * 999
    tagged.save()
    assert Source(path).tags["title"].startswith("Zoë Zoë")
    assert Source(path).scan_digest() == source.digest
    assert Source(encode(path, beeps(4, [0.5, 2.5], RATE), rate=RATE)).scan_digest() != source.digest


def test_a_file_is_closed_with_its_source(tmp_path):
    path = encode(tmp_path / "a.m4a", VOICE, rate=RATE)
    before = len(list(Path("/dev/fd").iterdir()))
    for _ in range(20):
        assert len(Source(path).mono(2, 3)) == RATE
    assert len(list(Path("/dev/fd").iterdir())) <= before


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3", "aac", "m4a", "opus", "mkv", "ts", "wma", "caf"])
def test_random_damage_gives_finite_audio_or_a_cause(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}", VOICE, rate=RATE)
    whole, random, readable = path.read_bytes(), np.random.default_rng(0), 0
    for _ in range(15):
        data = np.frombuffer(whole, np.uint8).copy()
        data[(random.random(10) ** 3 * len(data)).astype(int)] = random.integers(256, size=10)
        path.write_bytes(data[: random.integers(len(data) // 2, len(data) * 2)].tobytes())
        try:
            assert np.isfinite(analysed(path)).all()
            assert np.isfinite(Source(path).read(2, 3)).all()
            readable += 1
        except UnreadableAudio:
            pass
    assert readable


def test_media_is_known_by_name():
    names = ["a.MP3", "b.m4a", "c.MOV", "._b.m4a", ".trashed-1700000000-d.mp4", "notes.txt", "list.m3u", "mp3"]
    assert [name for name in names if is_media(Path(name))] == names[:3]
