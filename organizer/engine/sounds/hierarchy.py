"""Lahti's Bayesian hierarchy of classes (section 2): silence, then speech, then music, then two kinds of noise."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from organizer.engine import weights
from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features import texture
from organizer.engine.features.descriptors import level
from organizer.engine.features.windows import moving_mean
from organizer.engine.grid import CELL
from organizer.engine.runs import runs, to_segments
from organizer.engine.sounds.gmm import GmmPair
from organizer.engine.timeline import CLASSES, LONGEST_PAUSE, Segment

NODES = ("silence", "speech", "music", "constant_noise")
SILENCE_FEATURES = ("under_loud", "over_floor", *texture.NAMES)
SEGMENT_FEATURES = (*texture.NAMES, *(f"{name}_deviation" for name in texture.NAMES))
"""What the first node may choose from, and what the others may."""

SEGMENT = (2, 3)  # cells before and after: the paper's 3 s
FILTER_STEP = 2  # cells between the three segments that the post filter averages
QUIET_ROOM = -55.0  # dBFS: a steady noise that never rises over this is silence, even with nothing louder to go by
_DIGITAL_SILENCE = -125.0  # dBFS, just over the rounding noise of 20-bit audio
_FLOOR_REACH = 20  # cells each side in which the background is looked for


def chain(odds: np.ndarray) -> np.ndarray:
    """Equation 1: from each node's log-odds (n, nodes) to the probabilities (n, nodes + 1) of the elementary classes.

    As printed, it multiplies densities over different features, whose units would then choose the class. Here
    each node's two densities are first made to sum to one, and a class is reached past every node above it.
    """
    passed = np.cumprod(expit(-odds), axis=1)
    return np.column_stack([expit(odds[:, 0]), expit(odds[:, 1:]) * passed[:, :-1], passed[:, -1]])


@dataclass(frozen=True)
class Node:
    """Class and non-class densities over some features. `line` (slope, offset) makes true odds of their ratio."""

    columns: np.ndarray
    densities: GmmPair
    line: np.ndarray

    def odds(self, features: np.ndarray) -> np.ndarray:
        return self.line[0] * self.densities.score(features[:, self.columns]) + self.line[1]

    def arrays(self) -> Arrays:
        return {"columns": self.columns, "line": self.line, **self.densities.arrays()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Node":
        return cls(arrays["columns"], GmmPair.from_arrays(arrays), arrays["line"])


def silence_features(evidence: Evidence) -> np.ndarray:
    """(cells, SILENCE_FEATURES). Levels count from the recording's loud parts and from the background nearby."""
    low, high = evidence["class_levels"].astype(np.float32).T
    padded = np.pad(np.where(low > _DIGITAL_SILENCE, low, high), _FLOOR_REACH, "edge")
    floor = np.percentile(np.lib.stride_tricks.sliding_window_view(padded, 2 * _FLOOR_REACH + 1), 15, axis=1)
    events = high[high > floor + 12]
    loud = np.percentile(events if len(events) > 1 else high, 80)
    relative = [(loud - high).clip(0, 45), np.log((high - floor).clip(1, 45))]
    return np.column_stack([*relative, evidence["class_texture"]]).astype(np.float32)


def segment_features(evidence: Evidence, heard: np.ndarray) -> np.ndarray:
    """(cells, SEGMENT_FEATURES) of the segment around each cell, in which cells count as far as they are `heard`."""
    cells = evidence["class_texture"].astype(np.float32)
    means, squares = (moving_mean(values, *SEGMENT, heard) for values in (cells, cells**2))
    return np.hstack([means, np.sqrt(np.maximum(squares - means**2, 0))])


def post_filter(probabilities: np.ndarray, heard: np.ndarray) -> np.ndarray:
    """The mean of the segments before, at and after each cell."""
    return moving_mean(probabilities, FILTER_STEP, FILTER_STEP, heard)


def _shipped() -> dict[str, Node]:
    return {name: Node.from_arrays(weights.load(f"lahti_{name}")) for name in NODES}


@dataclass(frozen=True)
class BayesianClassifier:
    """Departures from the paper: a segment is judged around every cell, so that edges fall on the half second
    and not on every third; and silence is judged on the cell alone and left out of the averages, so that a
    pause is found, and does not blur the sound beside it.
    """

    nodes: Mapping[str, Node] = field(default_factory=_shipped)
    model = "lahti-classes-1"

    def measure(self, block: Block) -> Arrays:
        decibels = block.by_cell(block.once(level))
        levels = np.column_stack([np.sort(decibels, axis=1)[:, 5], decibels.max(axis=1)])
        own = block.once(texture.texture)[texture.own_cells(block)]
        return {"class_texture": own.astype(np.float16), "class_levels": levels.astype(np.float16)}

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        """(cells, CLASSES)."""
        peaks = evidence["class_levels"][:, 1]
        silence = np.where(peaks > _DIGITAL_SILENCE, self.nodes["silence"].odds(silence_features(evidence)), 20)
        heard = expit(-silence) + 1e-3
        features = segment_features(evidence, heard)
        lower = np.column_stack([self.nodes[name].odds(features) for name in NODES[1:]])
        speech, music, constant, variable = post_filter(chain(lower), heard).T
        room = constant * (peaks < QUIET_ROOM)
        sounds = np.column_stack([speech, music, constant - room + variable]) * expit(-silence)[:, None]
        return np.column_stack([1 - sounds.sum(axis=1), sounds])

    def classify(self, evidence: Evidence) -> list[Segment]:
        probabilities = self.probabilities(evidence)
        states = np.where(probabilities[:, 0] > 0.5, 0, 1 + probabilities[:, 1:].argmax(axis=1))
        confidence = probabilities.max(axis=1).clip(0, 1)
        states = _close_pauses(states, evidence.duration)
        return to_segments(states, CLASSES, step=CELL, duration=evidence.duration, confidence=confidence)


def _close_pauses(states: np.ndarray, duration: float) -> np.ndarray:
    """Give each silence of under a second the class before it, or at the very start the class after it."""
    starts, stops = runs(states)
    labels = states[starts]
    if len(labels) > 1:
        brief = np.flatnonzero((labels == 0) & (np.minimum(stops * CELL, duration) - starts * CELL < LONGEST_PAUSE))
        labels[brief] = labels[np.abs(brief - 1)]
    return labels.repeat(stops - starts)
