"""From the distances of candidate clips to the answer of a query: nearest-k, a range, or both (Lahti 6)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

CANDIDATE = np.dtype([("recording", np.int64), ("start", float), ("end", float), ("distance", float), ("kind", "i1")])
"""A clip, its distance from the query, and its class as an index into `timeline.CLASSES`."""

NEARLY_AS_CLOSE = 0.08  # about the spread of the distances of one steady sound's clips
_TOUCHING = 0.5  # seconds
_REPULSION = 2.0
_NEIGHBOUR_WEIGHT, _MOST_OVERRULED = 1.5, 1.5


def refined(wanted: np.ndarray, unwanted: np.ndarray) -> np.ndarray:
    """One distance (m,) for each clip, from those to the examples (n, m) and to the counter-examples (any, m).

    The mean favours what the examples share, and the minimum keeps what is like just one of them. A clip is
    pushed back by as much as it is nearer to a counter-example, so the rest of the answer does not move.
    """
    distances = (wanted.mean(axis=0) + wanted.min(axis=0)) / 2
    lead = wanted.min(axis=0) - unwanted.min(axis=0, initial=np.inf)
    return distances + _REPULSION * np.maximum(lead, 0)


def expanded(distances: np.ndarray, to_neighbours: np.ndarray, their_distances: np.ndarray) -> np.ndarray:
    """Query expansion: distances (m,) to a query, averaged with those (n, m) to its nearest clips.

    One example holds its room and its microphone as well as its sound, and its nearest clips in other recordings
    share only the sound. A far one has almost no say, and a copy of the query stays at no distance.
    """
    weights = _NEIGHBOUR_WEIGHT * np.square(np.maximum(1 - their_distances, 0))
    return np.minimum((distances + weights @ to_neighbours) / (1 + weights.sum()), _MOST_OVERRULED * distances)


@dataclass(frozen=True)
class Hit:
    recording: int
    start: float
    end: float
    distance: float
    kind: int
    seed: tuple[float, float]
    """The start and end of the nearest clip in the span, whose distance and class these are."""


class Ranking:
    """The best spans among the candidates seen so far, nearest first."""

    def __init__(self, count: int | None, within: float | None, *, every_span: bool) -> None:
        self._count, self._every_span = count, every_span
        self._within = math.inf if within is None else within
        self._candidates = np.empty(0, CANDIDATE)
        self._leaders: list[tuple[int, float]] = []

    @property
    def reach(self) -> float:
        """No clip farther than this can enter the answer."""
        return self._leaders[-1][1] if len(self._leaders) == self._count else self._within

    def consider(self, candidates: np.ndarray) -> bool:
        """Take in more candidates, and tell whether the answer is stable: complete, and none of them came into it."""
        kept, before = np.concatenate([self._candidates, candidates]), self._leaders
        self._candidates = kept = kept[kept["distance"] <= min(self.reach + NEARLY_AS_CLOSE, self._within)]
        if self._every_span:
            self._leaders = [(hit.recording, hit.distance) for hit in self.hits()]
        else:  # joining would not change who leads, and takes longer than all the rest
            order = np.argsort(kept["distance"], kind="stable")
            firsts = np.sort(np.unique(kept["recording"][order], return_index=True)[1])[: self._count]
            self._leaders = kept[order[firsts]][["recording", "distance"]].tolist()
        return math.isfinite(self.reach) and self._leaders == before

    def hits(self) -> list[Hit]:
        return list(islice(self._joined(self._candidates), self._count))

    def _joined(self, clips: np.ndarray) -> Iterator[Hit]:
        """Each clip that no nearer one has claimed, grown over its neighbours."""
        clips = clips[np.lexsort((clips["start"], clips["recording"]))]
        recordings, claimed = clips["recording"].copy(), np.zeros(len(clips), bool)
        for seed in np.argsort(clips["distance"], kind="stable"):
            if claimed[seed]:
                continue
            recording, first, last, distance, kind = clips[seed].item()
            own = slice(*np.searchsorted(recordings, [recording, recording + 1]))
            start, end = _grown(clips[seed], clips[own][~claimed[own]])
            claimed[own] |= (clips[own]["start"] < end) & (clips[own]["end"] > start) if self._every_span else True
            yield Hit(recording, start, end, distance, kind, (first, last))


def _grown(seed: np.void, others: np.ndarray) -> tuple[float, float]:
    """The span of the chain of touching clips, in order of time, that are nearly as close as the seed.

    A longer clip that holds the seed is close only because it does, and would blur the edges of a short sound.
    """
    holds_seed = (others["start"] <= seed["start"]) & (others["end"] >= seed["end"])
    close = others[(others["distance"] <= seed["distance"] + NEARLY_AS_CLOSE) & ~holds_seed]
    at = np.searchsorted(close["start"], seed["start"])
    starts = np.concatenate([close["start"][:at], [seed["start"]], close["start"][at:]])
    ends = np.maximum.accumulate(np.concatenate([close["end"][:at], [seed["end"]], close["end"][at:]]))
    chains = np.append([0], np.cumsum(starts[1:] > ends[:-1] + _TOUCHING))
    chain = np.flatnonzero(chains == chains[at])
    return float(starts[chain[0]]), float(ends[chain[-1]])
