from datetime import UTC, datetime
from pathlib import Path

import pytest

from organizer.engine.audio.dates import recording_date
from organizer.engine.audio.source import Source
from tests.media import beeps, encode


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("2021-03-04 Anna", "2021-03-04"),
        ("VID_20210304_141516", "2021-03-04 14:15:16"),
        ("PXL_20210304_141516789", "2021-03-04 14:15:16"),
        ("20210304141516", "2021-03-04 14:15:16"),
        ("AUD-20210304-WA0007", "2021-03-04"),
        ("GMT20210304-141516_Recording", "2021-03-04 14:15:16"),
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
    ],
)
def test_dates_in_names(name, expected):
    assert recording_date(Path(f"{name}.m4a"), {}) == (expected and datetime.fromisoformat(expected))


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
