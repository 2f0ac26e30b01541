"""The speech of a recording as rows of a quarter second, with what is known of each before it has a speaker."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from organizer.engine.evidence import Evidence
from organizer.engine.features.windows import moving_sum
from organizer.engine.grid import rows
from organizer.engine.runs import runs
from organizer.engine.speakers import clustering, segmentation
from organizer.engine.speakers.embeddings import SIZE
from organizer.engine.speakers.rows import TICK, TICKS_PER_ROW
from organizer.engine.speakers.sides import sides_of
from organizer.engine.timeline import Segment

# A phrase is speech only if the voice network is sure of some of it, as it seldom is of breath.
_LIKELY, _SURE, _BRIDGE_TICKS = 0.5, 0.99, 3
_SAY = 0.2  # of the voice network beside the segmentation model, which is far better at the edges of real talk
# But that model passes over some whispers and shouts, so a phrase of a second that it half hears is kept whole.
_PHRASE_TICKS, _MISSED, _FAINT = 20, 0.4, 0.45
_SWITCH, _SWITCH_IN_PAUSE, _SWITCH_LOCALLY, _FULL_PAUSE = 0.005, 0.5, 0.6, 0.5  # chances, and seconds


@dataclass(frozen=True)
class Speech:
    """The rows in which one person speaks, closed up."""

    places: np.ndarray
    """(n,) The number of each row in the recording."""

    vectors: np.ndarray
    """(n, SIZE) In signed bytes, as the evidence has them."""

    seconds: np.ndarray
    """(n,) Of speech in each row."""

    pauses: np.ndarray
    """(n,) The seconds without speech between the middle of the row before and the middle of this one."""

    sides: np.ndarray
    """(n,) See `sides_of`."""

    ticks: np.ndarray
    """Whether each tick of the whole recording is speech, overlapped or not."""

    local: np.ndarray | None
    """(ticks, 3) The chance that each local speaker talks, if the segmentation model has heard the recording."""

    def __len__(self) -> int:
        return len(self.places)

    def totals(self, labels: np.ndarray, count: int | None = None) -> np.ndarray:
        """(labels, SIZE + 2) The sums of the rows' vectors, of their SECONDS and of the vectors' LENGTH."""
        return np.hstack([clustering.totals(part, labels, count) for part in (self.vectors, self._sizes)])

    @cached_property
    def _sizes(self) -> np.ndarray:
        lengths = np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors, dtype=np.float32))
        return np.column_stack([self.seconds, lengths])

    @cached_property
    def local_shares(self) -> np.ndarray:
        """(n, 3) How much of each row is each local speaker's."""
        assert self.local is not None
        own = self.local.reshape(-1, TICKS_PER_ROW, 3)[self.places].sum(axis=1)
        return own / (own.sum(axis=1, keepdims=True) + np.float32(1e-6))

    def local_changes(self, reach: int) -> np.ndarray:
        """(n - 1,) How far the local speaker differs, `reach` rows each side of each step. 0 across windows."""
        shares, steps = self.local_shares, np.arange(len(self) - 1)
        before, after = (steps + 1 - reach).clip(0), (steps + reach).clip(max=len(self) - 1)
        return (self.windows[before] == self.windows[after]) * (1 - np.vecdot(shares[before], shares[after]))

    @cached_property
    def switch(self) -> np.ndarray:
        """(n,) The chance of a new speaker at each row: high after a pause, and where the local speaker changes."""
        chances = _SWITCH + _SWITCH_IN_PAUSE * (self.pauses / _FULL_PAUSE).clip(0, 1) ** 2
        if self.local is not None:
            chances[1:] += _SWITCH_LOCALLY * self.local_changes(1) ** 2
        return chances.clip(max=0.9).astype(np.float32)

    @property
    def windows(self) -> np.ndarray:
        return self.places // segmentation.WINDOW_ROWS


def find_speech(evidence: Evidence, spans: Sequence[Segment], *, segmented: bool) -> Speech:
    """The speech inside `spans`. If the models hear none there, the spans are taken at their word."""
    chances = evidence["voice_speech"].ravel() / np.float32(255)
    inside = np.zeros(len(chances), bool)
    for span in spans:
        inside[rows(span.start, span.end, TICK)] = True
    ticks = inside & (chances > _LIKELY)
    starts, stops = runs(moving_sum(ticks, _BRIDGE_TICKS, _BRIDGE_TICKS) > 0)
    ticks &= (np.maximum.reduceat(chances * ticks, starts) > _SURE).repeat(stops - starts)
    local, overlap = None, np.zeros(len(ticks), bool)
    if segmented:
        local = segmentation.local_speakers(evidence)
        heard = local.sum(axis=1).clip(max=1)
        both = _SAY * chances + (1 - _SAY) * heard
        phrases, missed = (np.add.reduceat(some, starts, dtype=int) for some in (ticks, ticks & (both <= _LIKELY)))
        kept = (phrases >= _PHRASE_TICKS) & (missed > _MISSED * phrases) & (np.maximum.reduceat(heard, starts) > _FAINT)
        chances = np.where(kept.repeat(stops - starts), np.maximum(chances, both), both)
        ticks = inside & (chances > _LIKELY)
        overlap = segmentation.overlapped(local)
    if not ticks.any():
        ticks = inside
    seconds = ticks.reshape(-1, TICKS_PER_ROW).sum(axis=1, dtype=np.float32) * np.float32(TICK)
    alone = seconds * ~segmentation.overlapped_rows(overlap)
    places = np.flatnonzero(alone if alone.any() else seconds)
    quiet = np.cumsum(1 - inside * chances * ~overlap, dtype=float)[places * TICKS_PER_ROW + TICKS_PER_ROW // 2] * TICK
    vectors, pauses = evidence["voice_rows"].reshape(-1, SIZE)[places], np.diff(quiet, prepend=-np.inf)
    return Speech(places, vectors, seconds[places], pauses, sides_of(evidence, places), ticks, local)
