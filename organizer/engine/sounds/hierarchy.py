"""Lahti's Bayesian hierarchy of classes (section 2): silence, then speech, then music, then two kinds of noise."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit

from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features import texture
from organizer.engine.features.descriptors import DIGITAL_SILENCE, level
from organizer.engine.features.windows import moving_mean
from organizer.engine.sounds.discriminator import Discriminator
from organizer.engine.sounds.pauses import class_track
from organizer.engine.timeline import Segment

NODES = ("silence", "speech", "music", "constant_noise")
SILENCE_FEATURES = ("under_loud", "over_floor", *texture.NAMES)
SEGMENT_FEATURES = (*texture.NAMES, *(f"{name}_deviation" for name in texture.NAMES))
"""What the first node may choose from, and what the others may."""

SEGMENT = (2, 2)  # cells before and after: the paper's 3 s, less one cell so as to be centred
FILTER_REACH = 2  # cells each side whose segments the post filter averages
LEAST_DROP = 10.0  # dB under the loud parts. What is nearer to them is no pause, however steady: it may be rain
QUIET_ROOM = -55.0  # dBFS: a steady noise that never rises over this is silence, even with nothing louder to go by
_FLOOR_REACH = 20  # cells each side in which the background is looked for
_FLOOR, _LOUD = 15, 80  # percentiles: of the cells in that reach, and of the events
_EVENT = 12  # dB over the floor
_RANGE = 45  # dB, past which a difference in level says no more


def chain(odds: np.ndarray) -> np.ndarray:
    """Equation 1: from each node's log-odds (n, nodes) to the probabilities (n, nodes + 1) of the elementary classes.

    As printed, it multiplies densities over different features, whose units would then choose the class. Here
    each node's two densities are first made to sum to one, and a class is reached past every node above it.
    """
    passed = np.cumprod(expit(-odds), axis=1)
    return np.column_stack([expit(odds[:, 0]), expit(odds[:, 1:]) * passed[:, :-1], passed[:, -1]])


def levels(evidence: Evidence) -> np.ndarray:
    """(2, cells): each cell's low and highest frame energy, in dBFS. A cell that was wiped to zeros is silent."""
    stored = evidence["class_levels"].astype(np.float32)
    return np.where(stored.any(axis=1), stored.T, np.float32(DIGITAL_SILENCE))


def silence_features(evidence: Evidence) -> np.ndarray:
    """(cells, SILENCE_FEATURES). Levels count from the recording's loud parts and from the background nearby."""
    low, high = levels(evidence)
    padded = np.pad(np.where(low > DIGITAL_SILENCE, low, high), _FLOOR_REACH, "edge")
    floor = np.percentile(np.lib.stride_tricks.sliding_window_view(padded, 2 * _FLOOR_REACH + 1), _FLOOR, axis=1)
    events = high[high > floor + _EVENT]
    loud = np.percentile(events if len(events) > 1 else high, _LOUD)
    relative = [(loud - high).clip(0, _RANGE), np.log((high - floor).clip(1, _RANGE))]
    return np.column_stack([*relative, evidence["class_texture"]]).astype(np.float32)


def audibility(evidence: Evidence, silence: Discriminator) -> np.ndarray:
    """The chance (cells,), never quite zero, that a cell gets past the first node."""
    features = silence_features(evidence)
    heard = np.where(features[:, 0] < LEAST_DROP, 1, expit(-silence.odds(features)))
    return np.maximum(heard * (levels(evidence)[1] > DIGITAL_SILENCE), 1e-3)


def segment_features(evidence: Evidence, heard: np.ndarray) -> np.ndarray:
    """(cells, SEGMENT_FEATURES) of the segment around each cell, in which cells count as far as they are `heard`."""
    cells = evidence["class_texture"].astype(np.float32)
    means, squares = (moving_mean(values, *SEGMENT, heard) for values in (cells, cells**2))
    return np.hstack([means, np.sqrt(np.maximum(squares - means**2, 0))])


def post_filter(probabilities: np.ndarray, heard: np.ndarray) -> np.ndarray:
    """The mean result of consecutive segments. The paper's three do not overlap, and would blur nine seconds."""
    return moving_mean(probabilities, FILTER_REACH, FILTER_REACH, heard)


def _shipped() -> dict[str, Discriminator]:
    return {name: Discriminator.load(f"lahti_{name}") for name in NODES}


@dataclass(frozen=True)
class BayesianClassifier:
    """Departures from the paper: a segment is judged around every cell, so that edges fall on the half second
    and not on every third; and silence is judged on the cell alone and left out of the averages, so that a
    pause is found, and does not blur the sound beside it.
    """

    nodes: Mapping[str, Discriminator] = field(default_factory=_shipped)
    name = "lahti-classes-1"

    def measure(self, block: Block) -> Arrays:
        decibels = block.by_cell(block.once(level))
        low_high = np.column_stack([np.sort(decibels, axis=1)[:, 5], decibels.max(axis=1)])
        own = block.once(texture.texture)[texture.own_cells(block)]
        return {"class_texture": own.astype(np.float16), "class_levels": low_high.astype(np.float16)}

    def probabilities(self, evidence: Evidence) -> np.ndarray:
        """(cells, CLASSES)."""
        heard = audibility(evidence, self.nodes["silence"])
        features = segment_features(evidence, heard)
        lower = np.column_stack([self.nodes[name].odds(features) for name in NODES[1:]])
        speech, music, constant, variable = post_filter(chain(lower), heard).T
        room = constant * (levels(evidence)[1] < QUIET_ROOM)
        sounds = np.column_stack([speech, music, constant - room + variable]) * heard[:, None]
        return np.column_stack([1 - sounds.sum(axis=1), sounds])

    def classify(self, evidence: Evidence) -> list[Segment]:
        probabilities = self.probabilities(evidence)
        states = np.where(probabilities[:, 0] > 0.5, 0, 1 + probabilities[:, 1:].argmax(axis=1))
        return class_track(states, probabilities.max(axis=1).clip(0, 1), evidence)
