"""A detector learnt from a few examples: an SVM on traits, which Arias (section 5) found best with little data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from organizer.engine import weights
from organizer.engine.evidence import Evidence
from organizer.engine.features.windows import moving_sum
from organizer.engine.grid import CELL, rows
from organizer.engine.runs import runs, to_segments
from organizer.engine.sounds import levels, traits
from organizer.engine.timeline import LONGEST_PAUSE, Segment, merge

LONGEST_REACH = 4
"""Cells each side. A sound is judged over windows about as long as its examples."""
WINDOWS_AN_EXAMPLE = 8
EXAMPLE_WEIGHT = 40.0
"""That of a piece of background is 1."""

# Tuned on classes of ESC-50 that the traits were fitted without.
PENALTY = 0.3
"""The SVM's C."""
LOOKALIKES = 0.01
"""The share of the background, nearest the examples, that is left out because it may be the sound itself."""
LEEWAY, LEEWAY_FOR_ONE = 0.2, 0.5
"""Added to the margin. The fewer the examples, the less of a sound's variety they show."""
_STEEPNESS = 5.0  # log-odds for each unit of margin

_QUIETER = 25.0  # dB under a window's loudest cell, past which a cell is a pause and not the sound
_FAINT_LIKENESS = 0.15  # a cosine
_EDGE_LIKENESS = 0.5  # of that of the likest cell in a hit
_CELLS_AT_ONCE = 2048


class Example(NamedTuple):
    evidence: Evidence
    span: Segment
    present: bool = True


@dataclass(frozen=True)
class Taught:
    reach: int
    supports: np.ndarray
    """Unit vectors (n, traits.LENGTH)."""
    coefficients: np.ndarray
    bias: float

    def margins(self, evidence: Evidence) -> np.ndarray:
        """Of each cell: above 0 for the sound, and -1 for a pause or what is nothing like it."""
        stored, decibels = evidence[traits.KEY], levels.cell_levels(evidence)
        margins = np.full(len(stored), -1, np.float32)
        for first in range(0, len(stored), _CELLS_AT_ONCE):
            cells = first + np.flatnonzero(self._worth_a_look(stored[first : first + _CELLS_AT_ONCE]))
            if len(cells := _sounding(decibels, cells, self.reach)):
                windows = traits.pooled(stored, decibels, cells, self.reach)
                margins[cells] = traits.kernel(windows, self.supports) @ self.coefficients + self.bias
        return margins

    def _worth_a_look(self, stored: np.ndarray) -> np.ndarray:
        """Most cells are nothing like any example, which is several times cheaper to see than their margins."""
        likeness = traits.unpacked(stored) @ self.supports[self.coefficients > 0].T
        return moving_sum(likeness.max(axis=1) > _FAINT_LIKENESS * traits.NORM, 1, 1) > 0

    def find(self, evidence: Evidence, label: str) -> list[Segment]:
        margins = self.margins(evidence)
        if margins.max() <= 0:
            return []
        chances = 1 / (1 + np.exp(-_STEEPNESS * margins))
        hits = self._trimmed(margins > 0, evidence[traits.KEY])
        spans = to_segments(hits, [None, label], step=CELL, duration=evidence.duration, confidence=chances)
        return merge(spans, gap=LONGEST_PAUSE)

    def _trimmed(self, hits: np.ndarray, stored: np.ndarray) -> np.ndarray:
        """A window that only touches the sound is a hit too, so drop the cells at each end that are unlike it."""
        direction, kept = self.coefficients.clip(0) @ self.supports, np.zeros_like(hits)
        starts, stops = runs(hits)
        for first, stop in zip(starts[hits[starts]], stops[hits[starts]], strict=True):
            likeness = traits.unpacked(stored[first:stop]) @ direction
            alike = likeness >= _EDGE_LIKENESS * likeness.max()
            before, after = (min(int(side.argmax()), self.reach) for side in (alike, alike[::-1]))
            kept[first + before : stop - after] = True
        return kept


def _sounding(decibels: np.ndarray, cells: np.ndarray, reach: int) -> np.ndarray:
    """Those of the cells that are not pauses."""
    loudest = decibels[traits.around(cells, reach, len(decibels))].max(axis=1)
    return cells[decibels[cells] > np.maximum(loudest - _QUIETER, levels.EMPTY)]


def _describe(example: Example, reach: int) -> np.ndarray:
    """A few windows from the part of an example that sounds, which take in nothing from outside it."""
    span = rows(example.span.start, example.span.end)
    stored, decibels = example.evidence[traits.KEY][span], levels.cell_levels(example.evidence)[span]
    cells = np.flatnonzero(decibels > decibels.max(initial=levels.EMPTY + _QUIETER) - _QUIETER)
    some = np.linspace(0, len(cells) - 1, min(WINDOWS_AN_EXAMPLE, len(cells))).round().astype(int)
    return traits.pooled(stored, decibels, cells[some], reach)


def is_audible(example: Example) -> bool:
    return bool(len(_describe(example, 0)))


def learn(examples: Sequence[Example], background: np.ndarray | None = None) -> Taught | None:
    """None if there is no example of the sound that can be heard. `background` holds the traits of other sounds."""
    from sklearn.svm import SVC

    lengths = [example.span.duration for example in examples if example.present]
    reach = min(int(np.median(lengths or [0]) / CELL / 2), LONGEST_REACH)
    described = [(_describe(example, reach), example.present) for example in examples]
    yes, no = ([part for part, present in described if len(part) and present == said] for said in (True, False))
    if not yes:
        return None
    others = traits.unit(traits.unpacked(weights.load("traits")["background"] if background is None else background))
    likeness = others @ np.mean([part.mean(axis=0) for part in yes], axis=0)
    others = others[likeness < np.quantile(likeness, 1 - LOOKALIKES)]

    # What the user said of an example weighs the same whatever its length, and far more than a piece of background.
    shares = [np.full(len(part), EXAMPLE_WEIGHT / len(part)) for part in (*yes, *no)]
    points = np.concatenate([*yes, *no, others])
    svm = SVC(C=PENALTY, gamma=traits.GAMMA).fit(
        points, np.arange(len(points)) < sum(map(len, yes)), np.concatenate([*shares, np.ones(len(others))])
    )
    bias = float(svm.intercept_[0]) + LEEWAY + LEEWAY_FOR_ONE / len(yes) ** 0.5
    return Taught(reach, points[svm.support_], svm.dual_coef_[0].astype(np.float32), bias)
