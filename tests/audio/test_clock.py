"""A sound is at the same time whether a file is read through, sought in, damaged or joined to another."""

import av
import numpy as np
import pytest
from mutagen.id3 import APIC, ID3

from organizer.engine.audio.source import Source
from organizer.engine.audio.timing import seek_table
from tests.audio.talk import analysed
from tests.media import CODECS, beep_times, beeps, encode

TIMES = [0.5, 3.2, 8.7, 11.3]
LENGTH = 12
SUFFIXES = [*CODECS, "ogg"]
UNDECLARED_DELAY = {"mp2", "aac", "ac3", "flv", "ts", "mpg"}  # their encoder's delay is part of the audio


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")

    def make(suffix):
        path = folder / f"beeps.{suffix}"
        return path if path.exists() else encode(path, beeps(LENGTH, TIMES))

    return make


def assert_seeks_agree(path, times, within=0.0015):
    """Backwards, so that each seek is a real one."""
    source = Source(path)
    for time in reversed(times):
        assert beep_times(source.mono(time - 0.25, time + 0.25)) == pytest.approx([0.25], abs=within)
        own = source.read(time - 0.25, time + 0.25)
        assert beep_times(own[0], source.rate) == pytest.approx([0.25], abs=within)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_keeps_time(made, suffix):
    samples, warnings = analysed(made(suffix))
    found = beep_times(samples)
    assert found == pytest.approx(TIMES, abs=0.05 if suffix in UNDECLARED_DELAY else 0.001)
    assert len(samples) / 16_000 == pytest.approx(LENGTH, abs=0.1)
    assert not warnings
    assert_seeks_agree(made(suffix), found)


@pytest.mark.parametrize("codec", ["adpcm_ima_wav", "pcm_s16le"])
def test_a_wav_is_not_sought_by_the_byte_rate_in_its_header(tmp_path, codec):
    path = encode(tmp_path / "a.wav", beeps(LENGTH, TIMES), codec=codec)
    data = path.read_bytes()
    path.write_bytes(data[:28] + (30_000).to_bytes(4, "little") + data[32:])
    assert_seeks_agree(path, TIMES)


@pytest.mark.parametrize("suffix", ["wav", "flac", "mp3"])
def test_a_span_is_the_very_samples_that_were_analysed(tmp_path, suffix):
    left = beeps(9, [1, 6.5], 44_100)
    path = encode(tmp_path / f"a.{suffix}", [left + 0.01, -0.5 * left[::-1]], rate=44_100)
    assert Source(path).mono(6.33, 7.1) == pytest.approx(analysed(path)[0][101_280:113_600], abs=1e-4)


def test_hours_into_a_variable_rate_mp3_without_a_header(tmp_path, monkeypatch):
    def frames(name, samples):
        options = {"write_xing": "0", "id3v2_version": "0"}
        return encode(tmp_path / name, samples, rate=8000, variable=True, options=options).read_bytes()

    quiet, loud = frames("q.mp3", np.zeros(8000 * 60)), frames("l.mp3", 50 * beeps(60, [], 8000))
    marked = frames("m.mp3", beeps(60, [7], 8000))
    assert len(loud) > 1.5 * len(quiet)
    path = tmp_path / "long.mp3"
    path.write_bytes(loud * 20 + quiet * 131 + marked)
    minute = Source(tmp_path / "m.mp3").mono()
    time = 151 * len(minute) / 16_000 + beep_times(minute)[0]
    assert_seeks_agree(path, [time], within=0.0002)

    assert len(Source(path).read(time + 50)) == 1  # reading to the end saves the seek table
    seek_table._shared.cache_clear()
    reads = []
    monkeypatch.setattr(
        "organizer.engine.audio.timing.bare.frame_seconds", lambda *header: reads.append(header) or 0.072
    )
    assert_seeks_agree(path.rename(tmp_path / "renamed.mp3"), [time], within=0.0002)
    assert len(reads) < 500


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "ts"])
def test_sound_that_starts_late_keeps_its_place_in_the_video(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}", beeps(4, [1, 3]), start=2.5)
    samples, warnings = analysed(path)
    assert beep_times(samples) == pytest.approx([3.5, 5.5], abs=0.025)
    assert not warnings
    assert_seeks_agree(path, beep_times(samples))


def test_wavering_stamps_leave_the_sound_whole(tmp_path):
    random = np.random.default_rng(1)
    path = encode(tmp_path / "a.webm", beeps(LENGTH, TIMES), stamp=lambda t: t + random.uniform(0, 0.018) * (t > 0))
    samples, warnings = analysed(path)
    assert beep_times(samples) == pytest.approx(TIMES, abs=0.001)
    assert not warnings
    assert_seeks_agree(path, TIMES)


def test_a_drifting_clock_is_followed_and_is_no_damage(tmp_path):
    path = encode(tmp_path / "a.webm", beeps(LENGTH, TIMES), stamp=lambda time: time * 1.02)
    samples, warnings = analysed(path)
    assert beep_times(samples) == pytest.approx(np.multiply(TIMES, 1.02), abs=0.061)
    assert not warnings
    assert_seeks_agree(path, beep_times(samples))


def test_a_dropout_is_silent_and_reported(tmp_path):
    path = encode(tmp_path / "a.webm", beeps(8, [1, 6]), stamp=lambda time: time + 30 * (time > 4))
    samples, warnings = analysed(path)
    assert beep_times(samples) == pytest.approx([1, 36], abs=0.002)
    assert warnings == ["has 30.0 s damaged or missing, left silent, at 0:04"]
    assert not Source(path).read(10, 12).any()
    assert_seeks_agree(path, [1, 36])


def test_one_wrong_stamp_moves_nothing(tmp_path):
    path = encode(tmp_path / "a.webm", beeps(LENGTH, TIMES), options={"cluster_time_limit": "2000"})
    data = bytearray(path.read_bytes())
    cluster = data.index(b"\x1f\x43\xb6\x75", len(data) // 3)
    data[data.index(b"\xe7\x82", cluster) + 2] = 0xF0  # the high byte of its time
    path.write_bytes(data)
    assert beep_times(analysed(path)[0]) == pytest.approx(TIMES, abs=0.002)
    assert_seeks_agree(path, TIMES, within=0.003)


@pytest.mark.parametrize("junk", ["zeros", "random"])
@pytest.mark.parametrize("suffix", ["flac", "mp3", "mp2", "aac", "ac3", "m4a", "opus", "ogg", "webm", "mkv", "ts"])
def test_what_follows_damage_keeps_its_place(made, tmp_path, suffix, junk):
    data = bytearray(made(suffix).read_bytes())
    size = len(data) // 16
    at = len(data) * 2 // 5
    data[at : at + size] = bytes(size) if junk == "zeros" else np.random.default_rng(0).bytes(size)
    path = tmp_path / f"a.{suffix}"
    path.write_bytes(data)
    samples, warnings = analysed(path)
    last = beep_times(samples)[-1]
    assert last == pytest.approx(beep_times(analysed(made(suffix))[0])[-1], abs=0.1 if suffix == "aac" else 0.002)
    assert "damaged" in warnings[0]
    assert_seeks_agree(path, [last])


def test_the_header_of_a_variable_rate_mp3_settles_how_much_was_lost(tmp_path):
    samples = beeps(LENGTH, TIMES[-1:])
    samples[: 48_000 * 4] = 0
    samples[48_000 * 2 :: 50] += 0.3
    data = bytearray(encode(tmp_path / "a.mp3", samples, variable=True).read_bytes())
    data[len(data) // 3 : len(data) // 2] = bytes(len(data) // 2 - len(data) // 3)
    (tmp_path / "a.mp3").write_bytes(data)
    assert beep_times(analysed(tmp_path / "a.mp3")[0]) == pytest.approx(TIMES[-1:], abs=0.025)


@pytest.mark.parametrize("suffix", ["wav", "aiff", "flac", "mp3", "webm", "m4a", "opus"])
def test_a_file_cut_short_gives_its_start_and_says_so(made, tmp_path, suffix):
    whole = made(suffix)
    if suffix == "m4a":
        whole = encode(tmp_path / "whole.m4a", beeps(LENGTH, TIMES), options={"movflags": "faststart"})
    path = tmp_path / f"a.{suffix}"
    path.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    samples, warnings = analysed(path)
    assert len(samples) / 16_000 == pytest.approx(LENGTH / 2, abs=1.1)
    assert "is cut short" in warnings[-1]
    assert not len(Source(path).mono(10, 11))


@pytest.mark.parametrize(
    "suffixes", ["wav", "aiff", "flac", "mp3", "aac", "m4a", "opus", "ogg", "webm", "wma", "ts", "mpg", "wav mp3"]
)
def test_joined_files_follow_each_other(made, tmp_path, suffixes):
    first, second = (suffixes.split() * 2)[:2]
    path = tmp_path / f"a.{first}"
    path.write_bytes(made(first).read_bytes() + made(second).read_bytes())
    found = beep_times(analysed(path)[0])
    assert found == pytest.approx([*TIMES, *np.add(TIMES, LENGTH)], abs=0.12)
    assert_seeks_agree(path, found)


@pytest.mark.parametrize("suffix", ["wav", "mp3", "aac", "ogg", "ts"])
def test_rate_and_channels_may_change_on_the_way(tmp_path, suffix):
    second = beeps(6, [1, 5], 44_100)
    path = tmp_path / f"a.{suffix}"
    path.write_bytes(
        encode(tmp_path / f"1.{suffix}", beeps(6, [2], 22_050), rate=22_050).read_bytes()
        + encode(tmp_path / f"2.{suffix}", [second, -second], rate=44_100).read_bytes()
    )
    found = beep_times(analysed(path)[0])
    assert found == pytest.approx([2, 7, 11], abs=0.15)
    source = Source(path)
    assert beep_times(source.mono(found[2] - 0.25, found[2] + 0.25)) == pytest.approx([0.25], abs=0.001)
    assert source.form_at(10) == (44_100, 2)


def test_a_download_that_stopped_half_way_says_so(made, tmp_path):
    data = made("mp3").read_bytes()
    (tmp_path / "a.mp3").write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    assert analysed(tmp_path / "a.mp3")[1][0].startswith("is cut short: the last 6.")


def test_a_cover_between_joined_mp3s_takes_no_time(made, tmp_path):
    tagged = tmp_path / "tagged.mp3"
    tagged.write_bytes(made("mp3").read_bytes())
    tags = ID3(tagged)
    tags.add(APIC(mime="image/jpeg", data=np.random.default_rng(0).bytes(200_000)))
    tags.save(v1=2)
    with av.open(tagged) as file:
        assert file.streams.video
    (tmp_path / "a.mp3").write_bytes(tagged.read_bytes() * 2)
    samples, warnings = analysed(tmp_path / "a.mp3")
    assert beep_times(samples) == pytest.approx([*TIMES, *np.add(TIMES, LENGTH)], abs=0.06)
    assert not warnings
