"""A file that looks like a recording is read, or is listed with its true cause."""

import os
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

from organizer.engine.audio.media import is_media
from organizer.engine.audio.source import Source, UnreadableAudio
from organizer.library import Library
from tests.audio.talk import RATE, amr, analysed, error, ffmpeg, talk

VOICE = talk(4)
FILLER = bytes(1500) + np.random.default_rng(0).bytes(20_000)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.3gpp", "-f 3gp -c:a aac"),
        ("a.amb", "-f wav -ac 4"),
        ("MOV001.MOD", "-f vob -ar 48000 -c:a ac3"),
        ("MOV001.TOD", "-f mpegts"),
        ("a.ts", ""),
        ("a.mp1", "-f mp2"),
        ("a.mpa", "-f mp2"),
        ("a.adts", "-f adts"),
        ("a.f4a", "-f mp4"),
        ("a.snd", "-f au"),
        ("a.sf", "-f ircam"),
        ("a.sox", ""),
        ("a.g722", ""),
        ("a.rm", "-ar 44100"),
        ("a.wtv", ""),
        ("AVSEQ01.DAT", "-f mpeg"),
        ("voice message", "-f ogg -c:a libopus"),
        ("Dr. Lee 12.04.2023", "-f mp3 -id3v2_version 0"),
    ],
)
def test_rarer_kinds_are_found_and_read(tmp_path, name, options):
    path = ffmpeg(tmp_path / name, options, VOICE)
    assert is_media(path)
    assert len(analysed(path)[0]) / RATE == pytest.approx(4, abs=0.2)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("go.mod", b"module example.org/tool\n\ngo 1.22\n"),
        ("tune.mod", b"tune".ljust(1080, b"\0") + b"M.K." + FILLER),
        ("index.ts", "// Größe\nexport const size = 1;\n".encode()),
        ("wide.ts", "export {};\n".encode("utf-16")),
        ("empty.mts", b""),
        ("sheet.slk", b"ID;PWXL;N;E\r\n"),
        ("index.dat", FILLER),
        ("Makefile", b"all:\n"),
        ("photo", b"\0\0\0\x18ftypheic" + FILLER),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_things_with_such_names_are_passed_over(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert not is_media(tmp_path / name)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert not is_media(tmp_path / "pipe")


@pytest.mark.parametrize(
    ("name", "signature"),
    [
        ("DS400012.DS2", b"\x03ds2"),
        ("a.ds2", b"\x03enc"),
        ("a.dss", b"\x02dss".ljust(0x2A4, b"\0") + b"\x07"),
        ("a.msv", b"MS_VOICE"),
        ("a.dvf", b"MS_VOICE"),
        ("a.amr", b"\x02#!SILK_V3"),
        ("a.aud", b"\x02#!SILK_V3"),
        ("a.slk", b"#!SILK_V3"),
        ("a.mp3", b"#!SILK_V3"),
        ("a.wav", b"\x03ds2"),
        ("a.zvr", b""),
        ("a.vox", b""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_closed_coding_is_called_audio(tmp_path, name, signature):
    (tmp_path / name).write_bytes(signature + FILLER)
    assert is_media(tmp_path / name)
    with pytest.raises(UnreadableAudio, match="has audio in a coding that cannot be read"):
        analysed(tmp_path / name)


@pytest.mark.parametrize("junk", [bytes(300), FILLER[-300:]], ids=["zeros", "random"])
@pytest.mark.parametrize("suffix", ["m4a", "opus"])
def test_a_recording_whose_header_is_lost_is_called_damaged(tmp_path, suffix, junk):
    path = ffmpeg(tmp_path / f"a.{suffix}", "", VOICE)
    path.write_bytes(junk + path.read_bytes()[len(junk) :])
    with pytest.raises(UnreadableAudio, match="is damaged"):
        analysed(path)


def test_an_old_wechat_message_is_amr_without_its_header(tmp_path):
    (tmp_path / "a.aud").write_bytes(amr("nb", 5)[6:])
    assert len(analysed(tmp_path / "a.aud")[0]) == 5 * RATE


def test_a_folder_gives_its_recordings_and_problems_and_nothing_else(tmp_path):
    (folder := tmp_path / "card").mkdir()
    ffmpeg(folder / "clip.mod", "-f vob", VOICE)
    (folder / "go.mod").write_text("module tool\n")
    (folder / "index.ts").write_text("export {};\n")
    (folder / "letter.ds2").write_bytes(b"\x03ds2" + FILLER)
    with Library(tmp_path / "library", method="classic", offline=True) as library:
        library.add(folder)
        found = {entry.path.name: bool(entry.problem) for entry in library.show()}
    assert found == {"clip.mod": False, "letter.ds2": True}


@pytest.mark.parametrize("junk", [b"\r\n", bytes(4096), b"HTTP/1.1 200 OK\r\n\r\n", FILLER[1500:]], ids=len)
@pytest.mark.parametrize("suffix", ["wav", "aiff", "flac", "m4a", "mka"])
def test_junk_before_the_header_is_passed_over(tmp_path, suffix, junk):
    path = ffmpeg(tmp_path / f"a.{suffix}", "", VOICE)
    clean, _ = analysed(path)
    path.write_bytes(junk + path.read_bytes())
    samples, warnings = analysed(path)
    assert np.array_equal(samples, clean)
    assert not warnings


@pytest.mark.parametrize("scale", [2**23, 2**31])
def test_floats_on_an_integers_scale_are_sound(tmp_path, scale):
    voice = talk(9, spans=[(3.9, 9)])
    soundfile.write(tmp_path / "a.wav", np.transpose([scale * voice] * 2), RATE, "FLOAT")
    samples, warnings = analysed(tmp_path / "a.wav")
    assert error(samples / scale, voice) < -40
    assert not warnings


def test_random_bytes_among_floats_are_still_silenced(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", VOICE, RATE, "FLOAT")
    data = path.read_bytes()
    path.write_bytes(data[:40_000] + np.random.default_rng(0).bytes(160_000) + data[200_000:])
    assert np.abs(Source(path).read()).max() < 1e5


PICTURE = "-filter_complex testsrc=s=64x64:d=4"
STREAMS = {
    "ts": "",
    "other pid": "-mpegts_start_pid 0x300 -mpegts_pmt_start_pid 0x1100",
    "other coding": "-c:a aac",
    "video": PICTURE,
    "mpg": f"{PICTURE} -f mpeg",
    "dolby": f"{PICTURE} -f mpeg -c:a ac3",
    "m2ts": "-mpegts_m2ts_mode 1",
    "dolby m2ts": "-mpegts_m2ts_mode 1 -c:a ac3",
}


@pytest.mark.parametrize(
    "kinds",
    [
        ("ts", "other pid"),
        ("ts", "other coding"),
        ("video", "ts"),
        ("ts", "ts", "other pid"),
        ("ts", "other pid", "ts"),
        ("mpg", "dolby"),
        ("dolby", "mpg", "dolby"),
        ("dolby m2ts", "m2ts"),
    ],
    ids=", ".join,
)
def test_joined_mpeg_streams_follow_each_other_whatever_their_ids(tmp_path, kinds):
    parts = [ffmpeg(tmp_path / f"{n}.ts", f"-ar 48000 {STREAMS[kind]}", talk(4, n)) for n, kind in enumerate(kinds)]
    (path := tmp_path / "joined.mpg").write_bytes(b"".join(map(Path.read_bytes, parts)))
    samples, warnings = analysed(path)
    assert (len(samples) / RATE, warnings) == (pytest.approx(4 * len(kinds), abs=0.15), [])
    last = analysed(parts[-1])[0][-2 * RATE : -RATE]
    assert np.correlate(samples[-2 * RATE - 800 : -RATE + 800], last).max() / (last @ last) > 0.9
    start = 4 * len(kinds) - 2
    assert error(Source(path).mono(start, start + 1), samples[start * RATE :][:RATE]) < -20
    assert Source(path).scan_digest() != Source(parts[0]).scan_digest()


@pytest.mark.parametrize("kind", ["mpeg", "mpegts"])
def test_two_tracks_of_an_mpeg_stream_are_no_join(tmp_path, kind):
    path = ffmpeg(tmp_path / "a.mpg", f"-f {kind} -ar 48000 -c:a:0 mp2 -c:a:1 ac3", talk(20, 1), talk(8, 2))
    assert len(analysed(path)[0]) / RATE == pytest.approx(20, abs=0.1)


@pytest.mark.parametrize(("wiped", "warning"), [(slice(0, 60), "damaged or missing"), (slice(-60, None), "at its end")])
def test_packets_that_do_not_decode_are_reported_at_either_end(tmp_path, wiped, warning):
    path = ffmpeg(tmp_path / "a.m4a", "", talk(12))
    data = bytearray(path.read_bytes())
    with av.open(path) as file:
        for packet in [packet for packet in file.demux() if packet.size][wiped]:
            data[packet.pos : packet.pos + packet.size] = bytes(packet.size)
    path.write_bytes(data)
    assert warning in analysed(path)[1][0]
