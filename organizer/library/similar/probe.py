"""One search of one space: the query's class first, nearest clusters first, widening until the answer is stable."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np

from organizer.engine.similarity import clusters, ranking
from organizer.engine.similarity.ranking import Ranking
from organizer.engine.similarity.stage import Space
from organizer.library.db.clauses import Clause, among
from organizer.library.db.store import Store
from organizer.library.similar import index

FEW = 20_000
"""A filter that leaves no more clips than this has them all compared, without the clusters."""

Classes: TypeAlias = Sequence[tuple[int, ...]]
"""Sets of classes, in the order in which they are searched."""

_SLIVER = 0.05  # seconds by which a clip may overlap a span that is to be left out
_GLIMPSE = 0.5  # seconds of a clip that a filter must match


class Cover:
    """Spans of many recordings, laid end to end on one line so that clips can be set against all of them at once."""

    _RECORDING = 2.0**20  # seconds: longer than any

    def __init__(self, spans: Iterable[tuple[int, float, float]]) -> None:
        table = np.array(sorted(spans), float).reshape(-1, 3)
        self.recordings = set(table[:, 0].astype(int).tolist())
        starts, ends = (table[:, 1:] + table[:, :1] * self._RECORDING).T
        ends = np.maximum.accumulate(ends)
        starts[1:] = np.maximum(starts[1:], ends[:-1])
        self._edges = np.append([-1], np.column_stack([starts, ends]))
        self._covered = np.cumsum(np.append([0], np.column_stack([np.zeros(len(ends)), ends - starts])))

    def holds(self, found: np.ndarray, seconds: float = _GLIMPSE) -> np.ndarray:
        """Whether the spans cover so many seconds of each clip, or half of a shorter one."""
        start, end = (
            np.interp(found["recording"] * self._RECORDING + found[edge], self._edges, self._covered)
            for edge in ("start", "end")
        )
        return end - start >= np.minimum(seconds, (found["end"] - found["start"]) / 2)


class Probe:
    """Use it inside `Store.read`. `like` and `unlike` are descriptors. An `exhaustive` probe visits every cluster."""

    def __init__(self, store: Store, space: Space, like: np.ndarray, unlike: np.ndarray, *, exhaustive: bool) -> None:
        self._store, self._space, self._exhaustive = store, space, exhaustive
        self._examples, self._liked, self._judged = np.vstack([like, unlike]), len(like), len(like) + len(unlike)
        self._expansion = np.zeros(0, np.float32)
        self._rounds: dict[tuple[int, ...], list[tuple[int, ...]]] = {}
        self._read: dict[tuple[int, ...], np.ndarray] = {}

    def expand(self, classes: Classes, skipped: Cover) -> None:
        """Query expansion: the nearest clips join the examples. No limit or filter may change a distance."""
        if not self._space.expansion:
            return
        nearest = Ranking(self._space.expansion, None, every_span=False)
        self.widen(nearest, classes, skipped)
        hits = nearest.hits()
        for hit in hits:
            where = Clause("recording = ? AND start = ? AND end = ?", (hit.recording, *hit.seed))
            descriptor = index.read(self._store, self._space.name, where)["descriptor"][0]
            self._examples = np.vstack([self._examples, descriptor])
        self._expansion = np.array([hit.distance for hit in hits], np.float32)

    def widen(
        self, answer: Ranking, classes: Classes, skipped: Cover, wanted: Cover | None = None, *, beyond: float = 0.0
    ) -> None:
        """Offer `answer` the clips that are `wanted`, or any, and not `skipped`. `beyond` is added to distances."""

        def is_stable_after(found: np.ndarray) -> bool:
            if wanted:
                found = found[wanted.holds(found)]
            candidates = np.empty(len(found), ranking.CANDIDATE)
            for field in ("recording", "start", "end", "kind"):
                candidates[field] = found[field]
            candidates["distance"] = beyond + self._distances(found["descriptor"]) if len(found) else 0
            candidates = candidates[candidates["distance"] <= answer.reach + ranking.NEARLY_AS_CLOSE]
            return answer.consider(candidates[~skipped.holds(candidates, _SLIVER)])

        if wanted and self._are_few(chosen := among("recording", wanted.recordings)):
            found = index.read(self._store, self._space.name, chosen)
            is_stable_after(found[np.isin(found["kind"], sum(classes, ()))])
            return
        for kinds in classes:
            for ids in self._widening(kinds):
                if is_stable_after(self._clusters(ids)) and not self._exhaustive:
                    break

    def _distances(self, descriptors: np.ndarray) -> np.ndarray:
        like, unlike, neighbours = np.split(
            self._space.distances(self._examples, descriptors), [self._liked, self._judged]
        )
        return ranking.expanded(ranking.refined(like, unlike), neighbours, self._expansion)

    def _are_few(self, where: Clause) -> bool:
        query = f"SELECT count(*) FROM (SELECT 1 FROM clips WHERE {where.sql} LIMIT {FEW + 1})"
        return self._store.value(query, where.values) <= FEW

    def _widening(self, kinds: tuple[int, ...]) -> list[tuple[int, ...]]:
        if kinds not in self._rounds:
            ids, centres = index.centres(self._store, self._space.name, kinds)
            points = index.coordinates(self._store, self._space, self._examples[: self._liked]) if len(ids) else centres
            self._rounds[kinds] = [tuple(ids[numbers].tolist()) for numbers in clusters.widening(points, centres)]
        return self._rounds[kinds]

    def _clusters(self, ids: tuple[int, ...]) -> np.ndarray:
        """The first rounds are kept, since `expand` and `widen` both read them."""
        if ids in self._read:
            return self._read[ids]
        found = index.read(self._store, self._space.name, among("cluster", ids))
        if sum(map(len, self._read.values())) < FEW:
            self._read[ids] = found
        return found
