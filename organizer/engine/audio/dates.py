"""When a recording was made."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import PurePath

# Best first. An iPhone keeps the first through edits and copies, which all rewrite `creation_time`.
_DATE_TAGS = ("com.apple.quicktime.creationdate", "date_recorded", "recorded date", "date", "creation_time", "year")
_TIME = (
    r"(?:(?:[ _T.,-]+|\s+at\s+)?(?P<hour>\d\d|\d(?=[.:]))[.:_h-]?(?P<minute>\d\d)"
    r"(?:[.:_m-]?(?P<second>\d\d)\d{0,3})?(?!\d)\s?(?P<half>[AP]M\b)?)?"
)
_FULL = re.compile(
    rf"(?<!\d)(?P<year>(?:19|20)\d\d)(?P<mark>[-_.:/ ]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d){_TIME}(?!\d)", re.I
)
_YEAR_LAST = re.compile(rf"(?<!\d)(?P<day>\d\d?)([-_.])(?P<month>\d\d?)\2(?P<year>(?:19|20)\d\d)(?!\d){_TIME}", re.I)
# As Sony, Zoom, Tascam and Samsung recorders name their files: 240131_1405, or 240131_0007 with a counter.
_SHORT = re.compile(
    r"(?<!\d)(?P<year>\d\d)(?P<month>\d\d)(?P<day>\d\d)[_-]"
    r"(?:(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)|\d{3,4})(?!\d)"
)
_COARSE = re.compile(r"(?P<year>(?:19|20)\d\d)(?:-(?P<month>\d\d))?")
_UNSET_CLOCKS = {(1904, 1, 1), (1969, 12, 31), (1970, 1, 1), (1980, 1, 1), (2000, 1, 1)}


def recording_date(path: PurePath, tags: Mapping[str, str]) -> datetime | None:
    """Local time, from the tags (where Broadcast WAV's fields are too) or else the file's name.

    A tag that gives only a year or a month is used last. None leaves nothing better than the file's own date.
    """
    values = [tags[name] for name in _DATE_TAGS if name in tags]
    if "date" in tags and re.fullmatch(r"\d\d\D\d\d\D\d\d", tags.get("creation_time", "")):
        values.insert(0, f"{tags['date']} {tags['creation_time']}")  # Broadcast WAV's two fields
    return next(filter(_is_plausible, _candidates(values, path.stem)), None)


def _candidates(values: list[str], name: str) -> Iterator[datetime]:
    for value in values:
        with suppress(ValueError, OverflowError, OSError):
            if value.endswith("Z"):
                yield datetime.fromisoformat(value).astimezone().replace(tzinfo=None)
        yield from _dates(_FULL.match(value))
    for full in _FULL.finditer(name):
        yield from _dates(full)
    if match := _YEAR_LAST.search(name):
        readings = {*_dates(match), *_dates(match, day=match["month"], month=match["day"])}
        if len(readings) == 1:  # 03-04-2021 is March in one country and April in the next
            yield from readings
    if match := _SHORT.search(name):
        yield from _dates(match, year=f"20{match['year']}")
    for value in values:
        yield from _dates(_COARSE.fullmatch(value))


def _dates(match: re.Match[str] | None, **instead: str) -> Iterator[datetime]:
    """The date in a match, if it is one, with its time of day, if that is one."""
    if match is None:
        return
    fields = match.groupdict() | instead
    with suppress(ValueError):
        date = datetime(int(fields["year"]), int(fields["month"] or 1), int(fields.get("day") or 1))
        hour, minute, second = (int(fields.get(name) or 0) for name in ("hour", "minute", "second"))
        if half := fields.get("half"):
            hour = hour % 12 + 12 * (half.upper() == "PM")
        with suppress(ValueError):
            date = date.replace(hour=hour, minute=minute, second=second)
        yield date


def _is_plausible(date: datetime) -> bool:
    return (date.year, date.month, date.day) not in _UNSET_CLOCKS and date < datetime.now() + timedelta(days=2)
