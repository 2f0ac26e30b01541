import pytest
from mutagen import apev2, id3

from organizer.engine.audio.source import Source
from tests.audio.talk import ffmpeg, talk, wav_with
from tests.media import chunk

TITLE = "Zoë’s Gespräch im Café"


def id3v1(title):
    return b"TAG" + title.encode("cp1252").ljust(90, b"\0") + b"2019" + bytes(30) + b"\xff"


@pytest.mark.parametrize("coding", ["cp1252", "utf-8"])
def test_wav_and_aiff_declare_no_coding(tmp_path, coding):
    wav = wav_with(tmp_path / "a.wav", chunk(b"LIST", b"INFO" + chunk(b"INAM", TITLE.encode(coding) + b"\0")))
    aiff = ffmpeg(tmp_path / "a.aiff", f"-metadata title={'x' * len(TITLE.encode(coding))}", talk(1))
    aiff.write_bytes(aiff.read_bytes().replace(b"x" * len(TITLE.encode(coding)), TITLE.encode(coding)))
    assert Source(wav).tags == Source(aiff).tags == {"title": TITLE}


@pytest.mark.parametrize(("suffix", "options"), [("mp3", "-id3v2_version 0"), ("mp3", ""), ("aac", ""), ("wav", "")])
def test_id3v1_alone_or_beside_other_tags(tmp_path, suffix, options):
    path = ffmpeg(tmp_path / f"a.{suffix}", options, talk(1))
    path.write_bytes(path.read_bytes() + id3v1(TITLE))
    assert Source(path).tags == {"title": TITLE, "date": "2019"}


@pytest.mark.parametrize("suffix", ["mp3", "mp2", "aac", "wv"])
@pytest.mark.parametrize("with_id3v1", [False, True])
def test_ape_tags_give_their_text_in_full(tmp_path, suffix, with_id3v1):
    path, title = ffmpeg(tmp_path / f"a.{suffix}", "", talk(1)), "The harbour at dawn, before the boats go out"
    tags = apev2.APEv2()
    tags.update({"Title": title, "Artist": "昨天", "Cover Art (Front)": b"a.jpg\0\xff", "MP3GAIN_MINMAX": "1,2"})
    tags.save(path)
    path.write_bytes(path.read_bytes() + id3v1(title[:30]) * with_id3v1)
    assert {name: value for name, value in Source(path).tags.items() if name != "date"} == {
        "title": title,
        "artist": "昨天",
    }


def test_id3v2_comes_before_an_older_tag(tmp_path):
    path = ffmpeg(tmp_path / "a.mp3", "-metadata title=New", talk(1))
    tags = apev2.APEv2()
    tags["Title"] = "Old"
    tags.save(path)
    assert Source(path).tags == {"title": "New"}


def test_id3v2_before_a_wav(tmp_path):
    tags = id3.ID3()
    tags.add(id3.TIT2(text=TITLE))
    tags.save(path := wav_with(tmp_path / "a.wav", b""))
    assert Source(path).tags == {"title": TITLE}


@pytest.mark.parametrize(
    "tail", [b"APETAGEX" + b"\xff" * 24, b"APETAGEX\xd0\7\0\0\x30\0\0\0\x09" + bytes(15)], ids=["sizes", "items"]
)
def test_a_broken_tag_does_not_cost_the_audio(tmp_path, tail):
    path = ffmpeg(tmp_path / "a.mp3", "", talk(1))
    path.write_bytes(path.read_bytes() + tail)
    assert Source(path).tags == {}
    assert len(Source(path).mono()) >= 16_000


def test_a_wildlife_recorders_fields(tmp_path):
    text = "GUANO|Version: 1.0\nSpecies Manual ID: Myotis\nNote: Pond\\nNorth bank\n"
    tags = Source(wav_with(tmp_path / "a.wav", chunk(b"guan", text.encode()))).tags
    assert tags == {"species manual id": "Myotis", "note": "Pond\nNorth bank"}
