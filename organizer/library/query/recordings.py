"""Reading the library: its entries, their timelines, and the spans that match a filter."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from organizer.engine.sounds import taxonomy
from organizer.engine.tracks import TRACKS, Track
from organizer.library import text
from organizer.library.db import jobs
from organizer.library.db.clauses import Clause, among, inside
from organizer.library.db.store import Store
from organizer.library.errors import BadRequest
from organizer.library.paths import AnyPath, absolute, stored_path
from organizer.library.query import conditions, quotes
from organizer.library.query.conditions import DATE, FILES
from organizer.library.query.details import details
from organizer.library.query.filters import Filter
from organizer.library.query.gathering import gathered
from organizer.library.query.hit import Hit, Row, row_of
from organizer.library.query.markers import markers
from organizer.library.query.mentions import readings, words
from organizer.library.query.moments import BATCH, PLAYABLE_FIRST, matching, segments
from organizer.library.query.said import sentence_at, texts
from organizer.library.results import times
from organizer.library.values import Details, Entry, Marker, Span, Speaker, State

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
SELECT files.id, path, presence, files.id IN ({jobs.subjects(jobs.READ)}), {DATE}, recording, duration, problem,
    warnings, tags, strip, EXISTS (
        SELECT 1 FROM marks WHERE marks.recording = files.recording AND kind = 'star' AND start IS NULL AND NOT aside)
FROM {FILES} LEFT JOIN analyses USING (recording) LEFT JOIN strips USING (recording)
    LEFT JOIN recordings ON recordings.id = recording
"""
_MODELS = "SELECT recording, model FROM results WHERE {} ORDER BY rowid"
_SPEAKERS = """
SELECT recording, person, label, gender, round(sum(seconds), 3) AS spoken
FROM voices JOIN persons ON persons.id = person WHERE {}
GROUP BY recording, person ORDER BY recording, spoken DESC, person
"""
_SOUNDS = "SELECT recording, label FROM totals WHERE {} AND track = 'sound' AND label != 'speech' ORDER BY seconds DESC"
_OF_SUBTITLES = """
SELECT file, sidecar, coalesce(fault, 'goes on after the recording ends')
FROM files JOIN sidecars ON file = id LEFT JOIN subtitles USING (recording)
WHERE {} AND (fault NOT NULL OR late AND subtitles.path = sidecar AND NOT gives_way)
"""


class Recordings:
    def __init__(self, store: Store) -> None:
        self._store = store

    def search(self, wanted: Filter = EVERYTHING, *, sort: str = "name", descending: bool = False) -> list[int]:
        """The ids of the entries that match, in the order of one of `SORTS`."""
        direction = "DESC" if descending else "ASC"
        return self._select("id", wanted, f"ORDER BY {SORTS[sort]} {direction}, path {direction}")

    def ids(self, wanted: Filter = EVERYTHING) -> list[int]:
        """The analysed recordings that match."""
        return list(dict.fromkeys(self._select("recording", wanted, "AND recording IS NOT NULL")))

    def _select(self, column: str, wanted: Filter, rest: str) -> list[int]:
        with self._store.read():
            where = conditions.at_one_moment(self._store, wanted)
            query = inside(f"SELECT {column} FROM {FILES} WHERE {{}} {rest}", where)
            return gathered(self._store, query, column)[0]

    def entries(self, ids: Sequence[int]) -> list[Entry]:
        """In the order asked for, without any that have left the library since."""
        chosen = among("files.id", ids)
        with self._store.read():
            rows = self._store.rows(f"{_ENTRIES} WHERE {chosen.sql}", chosen.values)
            own = among("recording", {row[5] for row in rows})
            speakers, sounds, models = (defaultdict[int, list[Any]](list) for _ in range(3))
            for recording, *speaker in self._store.rows(*inside(_SPEAKERS, own)):
                speakers[recording].append(Speaker(*speaker))
            for names, query in ((sounds, _SOUNDS), (models, _MODELS)):
                for recording, name in self._store.rows(*inside(query, own)):
                    names[recording].append(name)
            warnings = defaultdict[int, list[str]](list)
            for file, path, fault in self._store.rows(*inside(_OF_SUBTITLES, chosen)):
                warnings[file].append(f"has subtitles, but {text.readable(stored_path(path).name)} {fault}")
        found = {
            row[0]: _entry(row, speakers[row[5]], sounds[row[5]], models[row[5]], warnings[row[0]]) for row in rows
        }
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
            for row in segments(
                self._store, Clause("recording = ?", (recording,)), "track, start, label, person, voice"
            ):
                timeline.setdefault(row[5] or "", []).append(_span(row, path))
        return timeline

    def markers(self, recording: int) -> list[Marker]:
        """In order of time."""
        return markers(self._store, recording)

    def details(self, entry: Entry) -> Details:
        return details(self._store, entry)

    def labels(self, track: Track) -> list[str]:
        """Those that some recording has."""
        return self._store.column("SELECT DISTINCT label FROM totals WHERE track = ?", [track])

    def sounds_called(self, name: str) -> list[str]:
        """The labels that this name stands for, whatever its case; itself if none does."""
        wanted, known = text.name(name), dict.fromkeys([*self.labels("sound"), *taxonomy.BRANCHES])
        return [label for label in known if label.casefold() == wanted.casefold()] or [wanted]

    def peaks(self, recording: int) -> "np.ndarray | None":
        """The waveform as it is stored; see `features.waveform.amplitudes`."""
        from organizer.library.results import evidence  # brings numpy

        return evidence.peaks(self._store, recording)

    def within(self, recording: int, start: float, end: float) -> tuple[float, float]:
        """The part of a span that lies in the recording, which must not be empty."""
        return times.within(self._store, recording, start, end)

    def find(self, wanted: Filter, *, limit: int | None = None) -> list[Span]:
        """The spans that match: emotions and sounds surest first, the rest by path and time.

        A filter that asks nothing of the timeline gives whole recordings, or the spans of the stars that it matches.
        Its `text` gives the notes, markers, sounds, emotions and sentences that hold it. Deleted files are left out.
        A moment that is in several duplicates comes from the best. Those of a collection are `Quote`s, in its order.
        """
        if quotes.collection_of(wanted):
            return list(quotes.matching(self._store, wanted)[:limit])
        as_path = cache(Path)
        return [_span(row, as_path(path), text) for row, path, text in self.find_rows(wanted, limit=limit)]

    def has_moments(self, wanted: Filter) -> bool:
        """Whether its `text` is found at some moment, and not only in what is written of whole recordings."""
        store = self._store
        with store.read():
            rounds, unfiltered = readings(store, wanted), wanted == Filter(text=wanted.text)
            if any(unfiltered or matching(store, said, 1, worded=False) for said in next(rounds)[1:]):
                return True
            if not (any(word.is_timed for word in words(store, wanted)) or next(rounds, None)):
                return False
            rows = (row for row, _, _ in matching(store, wanted, BATCH, worded=False))
            return any(row[0] or row[2] or row[1] < times.duration_of(store, row[4]) for row in rows)

    def find_rows(self, wanted: Filter, *, limit: int | None = None) -> list[Hit]:
        """The same as plain rows, each with its path and text, which for a hundred thousand is several times faster."""
        if quotes.collection_of(wanted):
            return [(row_of(one), str(one.path), one.text) for one in self.find(wanted, limit=limit)]
        return matching(self._store, wanted, limit)

    def places(self, wanted: Filter) -> list[Row]:
        """The same without paths and text."""
        if quotes.collection_of(wanted):
            return list(map(row_of, self.find(wanted)))
        return [row for row, _, _ in matching(self._store, wanted, worded=False)]

    def texts(self, spans: Sequence[Span]) -> list[str]:
        """What is said in each. Of a turn, only its speaker's words count."""
        with self._store.read():
            return texts(self._store, list(map(row_of, spans)))

    def sentence(self, recording: int, start: float) -> Span | None:
        rows = sentence_at(self._store, recording, start)
        return _span(rows[0], self.path(recording), *texts(self._store, rows)) if rows else None


def _span(row: Row, path: Path, text: str = "") -> Span:
    return Span(*row[:7], bool(row[7]), path, text)


def _entry(row: Sequence[Any], speakers: list[Speaker], sounds: list[str], models: list[str], more: list[str]) -> Entry:
    number, path, presence, waiting, date, recording, duration, problem, warnings, tags, strip, starred = row
    state: State = presence if presence != "present" else "waiting" if waiting else "problem" if problem else "ready"
    return Entry(
        id=number,
        path=stored_path(path),
        state=state,
        date=datetime.fromisoformat(date),
        recording=recording,
        duration=duration or 0.0,
        problem=problem,
        warnings=(*json.loads(warnings or "[]"), *more),
        models=tuple(models),
        speakers=tuple(speakers),
        sounds=tuple(sounds),
        starred=bool(starred),
        file_tags=json.loads(tags),
        strip=strip or b"",
    )
