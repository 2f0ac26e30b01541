import os
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest

from organizer.engine.audio.dates import recording_date, typed_date
from organizer.engine.audio.source import Source
from tests.audio.talk import ffmpeg, talk, wav_with
from tests.media import beeps, chunk, encode


@pytest.fixture(autouse=True)
def in_los_angeles():
    """Some dates go wrong only away from universal time."""
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be set here")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "PST8PDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


def moment(text):
    return text and datetime.fromisoformat(text)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("2021-03-04 Anna", "2021-03-04"),
        ("VID_20210304_141516", "2021-03-04 14:15:16"),
        ("PXL_20210304_141516789", "2021-03-04 06:15:16"),
        ("20210304141516", "2021-03-04 14:15:16"),
        ("AUD-20210304-WA0007", "2021-03-04"),
        ("GMT20210304-141516_Recording", "2021-03-04 06:15:16"),
        ("WhatsApp Audio 2021-03-04 at 2.15.16 PM", "2021-03-04 14:15:16"),
        ("audio_2021-03-04_14-15-16", "2021-03-04 14:15:16"),
        ("Voice 210304_141516", "2021-03-04 14:15:16"),
        ("210304_0007", "2021-03-04"),
        ("Interview 24.03.2021", "2021-03-24"),
        ("Interview 03-04-2021", None),
        ("20211399", None),
        ("2099-01-01", None),
        ("call 4420210304123", None),
        ("1089-134686-0001", None),
        ("ZOOM0012", None),
        ("12 April 2023 interview", "2023-04-12"),
        ("April 12, 2023", "2023-04-12"),
        ("Apr 12th 2023", "2023-04-12"),
        ("12-Apr-23", "2023-04-12"),
        ("12APR2023", "2023-04-12"),
        ("2023-Apr-12", "2023-04-12"),
        ("the 12th of April 2023", "2023-04-12"),
        ("12 avril 2023", "2023-04-12"),
        ("12 de abril de 2023", "2023-04-12"),
        ("12 апреля 2023", "2023-04-12"),
        ("12 kwietnia 2023", "2023-04-12"),
        ("12 Nisan 2023", "2023-04-12"),
        ("12. huhtikuuta 2023", "2023-04-12"),
        ("2023. április 12", "2023-04-12"),
        ("2023-4-12", "2023-04-12"),
        ("2023. 04. 12.", "2023-04-12"),
        ("2023年4月12日", "2023-04-12"),
        ("２０２３０４１２", "2023-04-12"),
        ("٢٠٢٣-٠٤-١٢", "2023-04-12"),
        ("take 3 12 April 2023", "2023-04-12"),
        ("2023-04-12 2 people", "2023-04-12"),
        ("2023-04-12_9999", "2023-04-12"),
        ("1. März 2023", "2023-03-01"),
        ("1. Ma\u0308rz 2023", "2023-03-01"),
        ("1er mars 2023", "2023-03-01"),
        ("3 fevrier 2023", "2023-02-03"),
        ("3 févr. 2023", "2023-02-03"),
        ("04-24-2023", "2023-04-24"),
        ("2023-04-12 2.05 p.m.", "2023-04-12 14:05"),
        ("2023-04-12 at 2.05\u202fPM", "2023-04-12 14:05"),
        ("2023-04-12 2_05 pm", "2023-04-12 14:05"),
        ("2023-04-12 14h05", "2023-04-12 14:05"),
        ("12 avril 2023 à 14h05", "2023-04-12 14:05"),
        ("2023年04月12日 14点05分", "2023-04-12 14:05"),
        ("2023年4月12日 下午2点5分", "2023-04-12 14:05"),
        ("2023년 4월 12일 오후 2시 5분", "2023-04-12 14:05"),
        ("Apr 12, 2023 at 2.05 PM", "2023-04-12 14:05"),
        ("Call (2023-04-12 14_05 GMT+2)", "2023-04-12 14:05"),
        ("2023-04-12 21.05 UTC", "2023-04-12 14:05"),
        ("2023-04-12 2pm", "2023-04-12 14:00"),
        ("2023-04-12 12.05 a.m.", "2023-04-12 00:05"),
        ("2023-04-12 02.05 Amsterdam", "2023-04-12 02:05"),
        ("WhatsApp Audio 2023-04-12 um 14.05.09", "2023-04-12 14:05:09"),
        ("signal-2023-04-12-14-05-09-123", "2023-04-12 14:05:09"),
        ("2023-04-12 14h05m09s", "2023-04-12 14:05:09"),
        ("2023-04-12 14 05 09", "2023-04-12 14:05:09"),
        ("2023-04-12T21_05_09Z", "2023-04-12 14:05:09"),
        ("Meeting-20230412_210509UTC-Recording", "2023-04-12 14:05:09"),
        ("2023-04-12T14_05_09+0200", "2023-04-12 14:05:09"),
        ("1681333509", "2023-04-12 14:05:09"),
        ("1681333509123", "2023-04-12 14:05:09"),
        ("audioclip-1681333509123-4567", "2023-04-12 14:05:09"),
        ("recording1681333509123", "2023-04-12 14:05:09"),
        ("msg_1681333509", "2023-04-12 14:05:09"),
        ("audio1681333509", None),
        ("1234567890", None),
        ("call +1681333509", None),
        ("13812345678", None),
        ("9f1681333509123ab", None),
        ("1999999999", None),
        ("84-121123-0001", None),
        ("Track 12 live 2023", None),
        ("01 Set 2019", None),
        ("Theresa May 2019", None),
        ("12 listopada 2021", None),
        ("31 April 2023", None),
        ("1920x1080", None),
        ("Symphony 1812", None),
    ],
)
def test_dates_in_names(name, expected):
    assert recording_date(Path(f"{name}.m4a"), {}) == moment(expected)


def dated(path, **options):
    return recording_date(path, Source(encode(path, beeps(0.2, []), **options)).tags)


def test_broadcast_wav_fields_come_before_the_name(tmp_path):
    tags = {"origination_date": "2019-05-06", "origination_time": "07:08:09"}
    date = dated(tmp_path / "2021-03-04.wav", tags=tags, options={"write_bext": "1"})
    assert date == datetime(2019, 5, 6, 7, 8, 9)


def test_a_phones_universal_time_becomes_local(tmp_path):
    date = dated(tmp_path / "memo.m4a", tags={"creation_time": "2019-05-06T23:08:09Z"})
    assert date.astimezone() == datetime(2019, 5, 6, 23, 8, 9, tzinfo=UTC)


def test_a_bare_year_or_an_unset_clock_gives_way_to_the_name(tmp_path):
    assert dated(tmp_path / "2021-03-04.mp3", tags={"date": "2021"}) == datetime(2021, 3, 4)
    assert dated(tmp_path / "2021-03-04.opus", tags={"date": "1970-01-01"}) == datetime(2021, 3, 4)
    assert dated(tmp_path / "talk.mp3", tags={"date": "1965"}) == datetime(1965, 1, 1)


def test_only_tags_for_people_are_kept(tmp_path):
    assert Source(encode(tmp_path / "a.m4a", beeps(0.2, []), tags={"title": "Harbour"})).tags == {"title": "Harbour"}


@pytest.mark.parametrize(
    ("name", "tags", "expected"),
    [
        ("VID_20230412_083000.mp4", {"creation_time": "2023-04-11T23:30:12Z"}, "2023-04-12 08:30"),
        ("VID_20230411_133000.mp4", {"creation_time": "2023-04-11T23:30:12Z"}, "2023-04-11 13:30"),
        ("VID-20230412-WA0001.mp4", {"creation_time": "2023-04-11T23:30:12Z"}, "2023-04-12"),
        ("2023-04-11 walk.mp4", {"creation_time": "2023-04-11T23:30:12Z"}, "2023-04-11 16:30:12"),
        ("PXL_20230411_233000123.mp4", {"creation_time": "2023-04-11T23:30:12Z"}, "2023-04-11 16:30:12"),
        ("a.mp4", {"creation_time": "2023-04-11T23:30:00Z", "utc_offset": "+0930"}, "2023-04-12 09:00"),
        ("a.mov", {"com.apple.quicktime.creationdate": "2023-04-12T08:30:00+0900"}, "2023-04-12 08:30"),
        ("GOPR0042.MP4", {"creation_time": "2023-04-12T05:30:00Z"}, "2023-04-12 05:30"),
        ("C0001.MP4", {"creation_time": "2023-04-12T05:30:00Z", "make": "Sony"}, "2023-04-11 22:30"),
        ("2019-06-05 interview.m4a", {"creation_time": "2025-02-01T10:00:00Z"}, "2019-06-05"),
        ("5 June 2019.wav", {"date": "2025-02-01", "creation_time": "10:00:00"}, "2019-06-05"),
        ("2019-06-05 14.05.mp3", {"date": "2019-06-05"}, "2019-06-05 14:05"),
        ("tape.m4a", {"date": "1987", "creation_time": "2025-02-01T10:00:00Z"}, "1987-01-01"),
        ("memo.m4a", {"date": "2025", "creation_time": "2025-02-01T10:00:00Z"}, "2025-02-01 02:00"),
        ("1400000001.mp4", {"creation_time": "2023-04-12T21:05:00Z"}, "2023-04-12 14:05"),
        ("20230412_123000.WAV", {"timestamp": "2023-04-12T05:30:00-07:00"}, "2023-04-12 05:30"),
        (
            "20230412_123000.WAV",
            {"comment": "Recorded at 12:30:00 12/04/2023 (UTC) by AudioMoth 24"},
            "2023-04-12 05:30",
        ),
        ("a.wav", {"comment": "Recorded at 12:30:00 12/04/2023 (UTC+5:30) by AudioMoth 24"}, "2023-04-12 12:30"),
        ("a.wav", {"comment": "Recorded at 12:30:00 12/04/2023 (UTC) during deployment 0A"}, "2023-04-12 05:30"),
        ("64371D05.WAV", {}, "2023-04-12 14:05:09"),
        ("Dr. Lee 24.04.2023", {}, "2023-04-24"),
        ("64371D05.mp3", {}, None),
        ("2023-04-12 14.05.09 Team/audio1234567890.m4a", {}, "2023-04-12 14:05:09"),
        ("2023-04-12 14.05.09 Team/Audio Record/audioAnna1.m4a", {}, "2023-04-12 14:05:09"),
        ("2023-04-12 14.05.09 Team/video1.mp4", {"creation_time": "2023-04-12T22:15:00Z"}, "2023-04-12 14:05:09"),
        ("12 April 2023/a.wav", {}, "2023-04-12"),
        ("2023/04/12/a.wav", {}, "2023-04-12"),
        ("2023-04-12 Japan/2023-04-15.wav", {}, "2023-04-15"),
        ("2023-04-12 Japan/a.mp4", {"creation_time": "2023-04-15T20:00:00Z"}, "2023-04-15 13:00"),
        ("2019-06-05 interview/a.m4a", {"creation_time": "2025-02-01T10:00:00Z"}, "2019-06-05"),
        ("Backup 2023-04-12/a.wav", {}, None),
        ("2023-04-12 project/sounds/doors/a.wav", {}, None),
    ],
)
def test_the_name_the_tags_and_the_folder_together(name, tags, expected):
    assert recording_date(Path("/recordings", name), tags) == moment(expected)


def test_a_file_older_than_its_folder_keeps_its_own_date(tmp_path):
    (tmp_path / "2023-04-12").mkdir()
    path = wav_with(tmp_path / "2023-04-12" / "a.wav", b"")
    assert recording_date(path, {}) == datetime(2023, 4, 12)
    os.utime(path, (1_500_000_000, 1_500_000_000))
    assert recording_date(path, {}) is None


@pytest.mark.parametrize(
    ("trace", "hour"),
    [
        ("-metadata:s:a 'handler_name=GoPro AAC'", 12),
        ("-metadata:s:a 'handler_name=Ambarella AAC'", 12),
        ("-metadata make=NIKON", 12),
        ("-brand CAEP", 12),
        ("-metadata 'comment=FUJIFILM DIGITAL CAMERA X100'", 12),
        ("-metadata 'comment=A review of the new Canon'", 5),
    ],
)
def test_a_camera_that_keeps_local_time_is_known_by_its_traces(tmp_path, trace, hour):
    path = ffmpeg(tmp_path / "a.mov", f"-metadata creation_time=2023-04-12T12:30:00Z {trace}", talk(1))
    assert recording_date(path, Source(path).tags) == datetime(2023, 4, 12, hour, 30)


def test_a_guano_timestamp(tmp_path):
    path = wav_with(tmp_path / "a.wav", chunk(b"guan", b"GUANO|Version: 1.0\nTimestamp: 2023-04-12T05:30:00.5+02:00\n"))
    assert recording_date(path, Source(path).tags) == datetime(2023, 4, 12, 5, 30)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-17", "2024-03-17"),
        ("20240317", "2024-03-17"),
        ("17.3.2024", "2024-03-17"),
        ("3/17/2024", "2024-03-17"),
        ("17 March 2024", "2024-03-17"),
        (" 2024/3/17 ", "2024-03-17"),
        ("2024-03-17T14.05", "2024-03-17 14:05"),
        ("2024-03-17T14:05", "2024-03-17 14:05"),
        ("2024-03-17 14h05", "2024-03-17 14:05"),
        ("2024-03-17 2:05 p.m.", "2024-03-17 14:05"),
        ("March 17, 2024 2.05pm", "2024-03-17 14:05"),
        ("17. März 2024 um 14:05 Uhr", "2024-03-17 14:05"),
        ("2024-03-17 14:05-07", "2024-03-17 14:05"),
        ("2024-03-17T14:05+09:00", "2024-03-17 14:05"),
        ("2024-03-17T21:05Z", "2024-03-17 14:05"),
        ("20240317T1405", "2024-03-17 14:05"),
        ("2024-03-17T14.05.09", "2024-03-17 14:05:09"),
        ("2024-03-17 14:05:09.250", "2024-03-17 14:05:09"),
        ("2024-03-17T14", "2024-03-17 14:00"),
        ("2024-03-17 2pm", "2024-03-17 14:00"),
        ("2024-03-17 14h", "2024-03-17 14:00"),
        ("2024-03-17 9:05", "2024-03-17 09:05"),
        ("1888-06-29", "1888-06-29"),
    ],
)
def test_a_typed_date(text, expected):
    assert typed_date(text) == moment(expected)


@pytest.mark.parametrize(
    "text",
    ["03/04/2024", "2024-02-30", "2024-03-17T25:00", "2024-03-17 14.5", "2024-03-17 or so", "17.3.24", "2024", ""],
)
def test_a_typed_date_is_never_guessed_at(text):
    with pytest.raises(ValueError, match="2024-03-17"):
        typed_date(text)
