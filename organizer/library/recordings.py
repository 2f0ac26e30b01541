"""Reading the library: its entries, their timelines, and the spans that match a filter."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from organizer.engine.timeline import TRACKS, Track
from organizer.library import text
from organizer.library.errors import BadRequest
from organizer.library.filters import DATE, FILES, Clause, Filter, among, joined
from organizer.library.hits import PLAYABLE_FIRST, Row, hits, segments
from organizer.library.paths import AnyPath, absolute, stored_path
from organizer.library.records import Entry, Span, Speaker, State
from organizer.library.store import Store

if TYPE_CHECKING:
    import numpy as np

SORTS = {
    "name": "name",
    "date": DATE,
    "duration": "(SELECT duration FROM recordings WHERE id = recording)",
    "path": "path",
}
EVERYTHING = Filter()

_ENTRIES = f"""
SELECT files.id, path, presence, waiting, {DATE}, recording, duration, problem, warnings, models, tags, strip,
    EXISTS (SELECT 1 FROM marks WHERE marks.recording = files.recording AND kind = 'star' AND start IS NULL)
FROM {FILES} LEFT JOIN analyses USING (recording) LEFT JOIN recordings ON recordings.id = recording
"""
_SPEAKERS = """
SELECT recording, person, label, gender, round(sum(seconds), 3) AS heard
FROM voices JOIN persons ON persons.id = person WHERE {}
GROUP BY recording, person ORDER BY recording, heard DESC, person
"""
_SOUNDS = "SELECT recording, label FROM totals WHERE {} AND track = 'sound' AND label != 'speech' ORDER BY seconds DESC"


class Recordings:
    def __init__(self, store: Store) -> None:
        self._store = store

    def search(self, wanted: Filter = EVERYTHING, *, sort: str = "name", descending: bool = False) -> list[int]:
        """The ids of the entries that match, in the order of one of `SORTS`."""
        where, direction = self.matching(wanted), "DESC" if descending else "ASC"
        query = f"SELECT id FROM {FILES} WHERE {where.sql} ORDER BY {SORTS[sort]} {direction}, path {direction}"
        return self._store.column(query, where.values)

    def ids(self, wanted: Filter = EVERYTHING) -> list[int]:
        """The analysed recordings that match."""
        where = self.matching(wanted)
        query = f"SELECT DISTINCT recording FROM {FILES} WHERE recording IS NOT NULL AND {where.sql}"
        return self._store.column(query, where.values)

    def matching(self, wanted: Filter) -> Clause:
        where, tracks = wanted.files(), list(wanted.tracks().values())
        if len(tracks) < 2:
            return where
        at_once = "EXISTS (SELECT 1 FROM segments AS a WHERE a.recording = files.recording AND {})"
        return joined("AND", [where, _coinciding(at_once, tracks)])

    def entries(self, ids: Sequence[int]) -> list[Entry]:
        """In the order asked for, without any that have left the library since."""
        chosen = among("files.id", ids)
        with self._store.read():
            rows = self._store.rows(f"{_ENTRIES} WHERE {chosen.sql}", chosen.values)
            heard = among("recording", {row[5] for row in rows})
            speakers, sounds = defaultdict(list), defaultdict(list)
            for recording, *speaker in self._store.rows(_SPEAKERS.format(heard.sql), heard.values):
                speakers[recording].append(Speaker(*speaker))
            for recording, label in self._store.rows(_SOUNDS.format(heard.sql), heard.values):
                sounds[recording].append(label)
        found = {row[0]: _entry(row, speakers[row[5]], sounds[row[5]]) for row in rows}
        return [found[number] for number in ids if number in found]

    def copies(self) -> list[list[Entry]]:
        """Each set of entries that hold one recording."""
        shared = "SELECT recording FROM files WHERE recording GROUP BY recording HAVING count(*) > 1"
        ids = self._store.column(f"SELECT id FROM files WHERE recording IN ({shared}) ORDER BY recording, path")
        return [list(own) for _, own in groupby(self.entries(ids), lambda entry: entry.recording)]

    def at(self, path: AnyPath) -> Entry | None:
        for spelling in (Path(path).absolute(), absolute(path)):
            if ids := self._store.column("SELECT id FROM files WHERE path = ?", [os.fsencode(spelling)]):
                return next(iter(self.entries(ids)), None)
        return None

    def entry_of(self, recording: int) -> Entry | None:
        """One of the recording's entries: one that can be played, if any can."""
        query = f"SELECT id FROM files WHERE recording = ? ORDER BY {PLAYABLE_FIRST} LIMIT 1"
        return next(iter(self.entries(self._store.column(query, [recording]))), None)

    def path(self, recording: int) -> Path:
        query = f"SELECT path FROM files WHERE recording = ? ORDER BY {PLAYABLE_FIRST} LIMIT 1"
        if (path := self._store.value(query, [recording])) is None:
            raise BadRequest("That recording is no longer in the library.")
        return stored_path(path)

    def timeline(self, recording: int) -> dict[Track, list[Span]]:
        timeline: dict[Track, list[Span]] = {track: [] for track in TRACKS}
        with self._store.read():
            path = self.path(recording)
            for row in segments(self._store, Clause("recording = ?", (recording,)), "track, start, label"):
                timeline[row[5] or "class"].append(_span(row, path))
        return timeline

    def sounds_called(self, name: str) -> list[str]:
        """The labels that this name stands for, whatever its case; itself if none does."""
        labels = self._store.column("SELECT DISTINCT label FROM totals WHERE track = 'sound'")
        wanted = text.name(name)
        return [label for label in labels if label.casefold() == wanted.casefold()] or [wanted]

    def peaks(self, recording: int) -> "np.ndarray | None":
        """The waveform as it is stored; see `features.waveform.amplitudes`."""
        from organizer.library import evidence

        stored = evidence.load(self._store, recording)
        return stored["peaks"] if stored else None

    def find(self, wanted: Filter, *, limit: int | None = None) -> list[Span]:
        """The spans that match: emotions and sounds surest first, the rest by path and time.

        A filter that asks nothing of the timeline gives starred spans if it asks for stars, else whole recordings.
        Files that have been deleted are left out.
        """
        as_path = cache(Path)
        return [_span(row, as_path(path)) for row, path in hits(self._store, wanted, limit)]


def _span(row: Row, path: Path) -> Span:
    return Span(*row[:7], bool(row[7]), path)


def _coinciding(template: str, tracks: Iterable[Clause]) -> Clause:
    """A segment of the first track overlaps one of each of the others."""
    first, *others = tracks
    overlap = "EXISTS (SELECT 1 FROM segments WHERE recording = a.recording AND start < a.end AND end > a.start AND {})"
    inner = joined("AND", [first, *(Clause(overlap.format(other.sql), other.values) for other in others)])
    return Clause(template.format(inner.sql), inner.values)


def _entry(row: Sequence[Any], speakers: list[Speaker], sounds: list[str]) -> Entry:
    number, path, presence, waiting, date, recording, duration, problem, warnings, models, tags, strip, starred = row
    state: State = presence if presence != "present" else "waiting" if waiting else "problem" if problem else "ready"
    return Entry(
        id=number,
        path=stored_path(path),
        state=state,
        date=datetime.fromisoformat(date),
        recording=recording,
        duration=duration or 0.0,
        problem=problem,
        warnings=tuple(json.loads(warnings or "[]")),
        models=tuple(json.loads(models or "[]")),
        speakers=tuple(speakers),
        sounds=tuple(sounds),
        starred=bool(starred),
        file_tags=json.loads(tags),
        strip=strip or b"",
    )
