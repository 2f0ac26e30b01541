"""Which people of the library a voice resembles, and how strongly.

This knows nothing of what is in a voiceprint. Those of one kind are compared by a model that makes them.
"""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice, pairwise
from typing import TypeAlias

import numpy as np

from organizer.engine import methods
from organizer.engine.cores import single_threaded_blas
from organizer.engine.speakers.recognition import brevity, prepared
from organizer.library.db.clauses import CIRCLE, Clause, among, joined
from organizer.library.db.store import Store

Prints: TypeAlias = Mapping[str, np.ndarray]
"""The voiceprints (n, d) of one voice or person, by kind."""

KEPT_VOICES = 24
"""A person is known by this many of their voices: the confirmed ones first, then the longest."""

_PARTED = "EXISTS (SELECT 1 FROM private WHERE start IS NULL)"  # is looked up once, however many voices there are
_CIRCLE = f"iif({_PARTED}, {CIRCLE.format('voices.recording')}, NULL)"
_OF_PEOPLE = f"""SELECT one.key, voiceprints.id FROM json_each(:people) AS one CROSS JOIN voiceprints WHERE voice IN (
    SELECT * FROM (SELECT voices.id FROM voices WHERE person = CAST(one.key AS INTEGER) AND {_CIRCLE} IS :circle
        ORDER BY confirmed DESC, seconds DESC LIMIT {KEPT_VOICES})
    UNION SELECT value FROM json_each(one.value)) ORDER BY voice, voiceprints.id"""
_PROBES, _CANDIDATES, _NEAREST = 3, 5, 10  # the last is voiceprints for each candidate
# Log-odds that the best pair gains from each e-fold of pairs, for long and brief voices. Chosen on tuning speakers.
_LUCK = (1.2, 0.7)
# Voices in a large set, and a factor that leaves the likest tuning strangers, whose pairs average 2.8, far apart.
_LARGE, _LARGE_AGREEMENT = 8, 1.25
_LEAST_BREVITY = 0.35  # even long voices gain a little from other rooms
_FAINT = -2.0  # log-odds below which a single voiceprint does not make its person a candidate
_READ_AHEAD = 100  # voiceprints; they are mostly asked for in order, and preparing many takes little longer than one


def pooled(odds: np.ndarray, brief: float = 1.0) -> float:
    """The log-odds that two sets of voiceprints are of one person, from those (n, m) of their pairs.

    Pairs of `brief` voices that agree say more than one does, since what was said averages out. Long voices, and two
    large sets, gain little: strangers who sound alike do so in every pair.
    One very good pair is enough too: the rest may be from another room.
    """
    agreement = 2 - odds.size**-0.25 if min(odds.shape) < _LARGE else _LARGE_AGREEMENT
    together = float(odds.sum()) / odds.size * (1 + (agreement - 1) * max(brief, _LEAST_BREVITY))
    luck = _LUCK[0] + brief * (_LUCK[1] - _LUCK[0])
    return max(together, float(odds.max()) - luck * math.log(odds.size))


@dataclass
class _Shelf:
    """Every voiceprint of one kind, in arrays with room to grow. Some belong to voices that have since gone."""

    vectors: np.ndarray
    voices: np.ndarray = field(default_factory=lambda: np.zeros(0, int))

    def extend(self, voices: list[int], vectors: np.ndarray) -> None:
        size = len(self.voices)
        self.voices = np.append(self.voices, voices)
        if len(self.voices) > len(self.vectors):
            kept = self.vectors[:size]
            # By columns, since a comparison reads a few values of every voiceprint many times.
            self.vectors = np.zeros((len(self.voices) + size // 2, kept.shape[1]), kept.dtype, order="F")
            self.vectors[:size] = kept
        self.vectors[size : len(self.voices)] = vectors


class Gallery:
    """Holds the voiceprints in memory, ready to compare, and always asks the database whose they are."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._shelves: dict[str, _Shelf] = {}
        self._places: dict[int, tuple[str, int]] = {}
        """The shelf and row of each voiceprint. One that is made again has another id."""
        self._newest = 0
        self._judges = {kind: model for model in reversed(methods.diarizers()) for kind in model.kinds}
        self._strongest = list(dict.fromkeys(kind for model in methods.diarizers() for kind in model.kinds))

    def catch_up(self) -> None:
        """Take in the voiceprints made since the last time. `likest` looks only among those taken in."""
        self._newest = max(self._shelve(Clause("id > ?", (self._newest,))), default=self._newest)

    def _shelve(self, which: Clause) -> list[int]:
        """Gives the ids of all that match, with those that it had already."""
        query = f"SELECT id, kind, voice, vector FROM voiceprints WHERE {which.sql} ORDER BY id"
        rows, arrived = self._store.rows(query, which.values), defaultdict(list)
        for number, kind, voice, blob in rows:
            if number not in self._places:
                arrived[kind].append((number, voice, blob))
        for kind, own in arrived.items():
            numbers, voices, blobs = map(list, zip(*own, strict=True))
            with single_threaded_blas():  # waking more threads takes longer than a few voiceprints do
                vectors = prepared(kind, _stacked(blobs))
            shelf = self._shelves.setdefault(kind, _Shelf(vectors[:0]))
            self._places |= {number: (kind, row) for row, number in enumerate(numbers, len(shelf.voices))}
            shelf.extend(voices, vectors)
        return [number for number, *_ in rows]

    def _prints(self, numbers: Sequence[int]) -> Prints:
        if new := [number for number in numbers if number not in self._places]:
            ahead = Clause("id BETWEEN ? AND ?", (max(new), max(new) + _READ_AHEAD))
            self._shelve(joined("OR", [among("id", new), ahead]))
        rows = defaultdict(list)
        for kind, row in filter(None, map(self._places.get, numbers)):
            rows[kind].append(row)
        return {kind: self._shelves[kind].vectors[own] for kind, own in rows.items()}

    def of_voice(self, voice: int) -> Prints:
        return self._prints(self._store.column("SELECT id FROM voiceprints WHERE voice = ? ORDER BY id", [voice]))

    def of_person(self, person: int, circle: str | None) -> Prints:
        return self._of_people({person: []}, circle)[0]

    def _of_people(self, people: Mapping[int, list[int]], circle: str | None) -> list[Prints]:
        """Each by their kept voices, and those that are given for them."""
        numbers = defaultdict(list)
        for person, number in self._store.rows(_OF_PEOPLE, {"people": json.dumps(people), "circle": circle}):
            numbers[int(person)].append(number)
        return [self._prints(numbers[person]) for person in people]

    def circles(self, person: int) -> list[str | None]:
        """Those in which they are heard, with that of the recordings that are not private first."""
        return self._store.column(f"SELECT DISTINCT {_CIRCLE} FROM voices WHERE person = ? ORDER BY 1", [person])

    def odds(self, these: Prints, others: Sequence[Prints]) -> list[float]:
        """The log-odds of one person with each, by the strongest kind of voiceprint that both have."""
        found, sharing = [-math.inf] * len(others), defaultdict(list)
        for place, those in enumerate(others):
            if kind := next((kind for kind in self._strongest if kind in these and kind in those), None):
                sharing[kind].append(place)
        for kind, places in sharing.items():
            theirs = [others[place][kind] for place in places]
            pairs = self._judges[kind].same_person(kind, these[kind], np.concatenate(theirs))
            columns = pairwise(accumulate(map(len, theirs), initial=0))
            for place, (first, stop), brief in zip(places, columns, brevity(kind, these[kind], theirs), strict=True):
                found[place] = pooled(pairs[:, first:stop], brief)
        return found

    def likest(
        self, prints: Prints, own: Collection[int], circle: str | None, most: int = _CANDIDATES
    ) -> list[tuple[float, int]]:
        """The `most` people of a circle whom the voiceprints resemble most, with the log-odds, but for `own` voices."""
        nearness = self._nearest(prints, own, circle, _NEAREST * most)
        which = among("id", nearness)
        rows = self._store.rows(f"SELECT id, person FROM voices WHERE +person NOT NULL AND {which.sql}", which.values)
        candidates = defaultdict(list)
        for voice, person in sorted(rows, key=lambda row: -nearness[row[0]]):
            candidates[person].append(voice)
        best = {person: near[:_PROBES] for person, near in islice(candidates.items(), most)}
        return sorted(zip(self.odds(prints, self._of_people(best, circle)), best, strict=True), reverse=True)

    def _nearest(self, prints: Prints, own: Collection[int], circle: str | None, most: int) -> dict[int, float]:
        """The `most` voices of each kind that are nearest to a few of the voiceprints, with the log-odds."""
        nearness: dict[int, float] = {}
        parted = self._store.value(f"SELECT {_PARTED}")
        for kind, probes in prints.items():
            if not ((shelf := self._shelves.get(kind)) and (judge := self._judges.get(kind))):
                continue
            probes = probes[:: -(-len(probes) // _PROBES)]
            odds = judge.same_person(kind, probes, shelf.vectors[: len(shelf.voices)]).max(axis=0)
            near = np.flatnonzero(odds > _FAINT)
            near = near[~np.isin(shelf.voices[near], list(own), kind="sort")]
            if parted:
                which = among("id", shelf.voices[near].tolist())
                query = f"SELECT id FROM voices WHERE {which.sql} AND {_CIRCLE} IS ?"
                near = near[np.isin(shelf.voices[near], self._store.column(query, [*which.values, circle]))]
            near = near[odds[near].argsort()[-most:]]
            for voice, likeness in zip(shelf.voices[near].tolist(), odds[near].tolist(), strict=True):
                nearness[voice] = max(likeness, nearness.get(voice, _FAINT))
        return nearness

    def like_person(self, person: int, most: int = _CANDIDATES) -> list[tuple[float, int]]:
        own = self._store.column("SELECT id FROM voices WHERE person = ?", [person])
        circle = next(iter(self.circles(person)), None)
        return self.likest(self.of_person(person, circle), own, circle, most)


def _stacked(blobs: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(blobs), np.float32).reshape(len(blobs), -1)


def company(store: Store, person: int) -> set[int]:
    """Everyone who speaks in a recording with the person."""
    query = "SELECT person FROM voices WHERE recording IN (SELECT recording FROM voices WHERE person = ?)"
    return set(store.column(query, [person]))


def heard_together(store: Store, person: int, other: int) -> bool:
    query = """SELECT 1 FROM voices AS one CROSS JOIN voices AS two ON two.recording = one.recording
        WHERE one.person = ? AND two.person = ? LIMIT 1"""
    return bool(store.value(query, [person, other]))


def kept_apart(store: Store, person: int, other: int) -> bool:
    return bool(store.value("SELECT 1 FROM apart WHERE person = ? AND other = ?", sorted([person, other])))
