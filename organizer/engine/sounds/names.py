"""Everyday sounds by name.

With some twenty recordings of each to learn from, the network knows better that one is heard than which. So its
opinion is joined with that of a kernel regression on the traits of the surrounding seconds.
"""

from functools import cache

import numpy as np
from scipy.special import log_softmax

from organizer.engine import weights
from organizer.engine.evidence import Evidence
from organizer.engine.grid import CELL
from organizer.engine.runs import to_segments
from organizer.engine.sounds import levels, network, traits
from organizer.engine.sounds.classes import ENVIRONMENT, SILENCE, SPEECH
from organizer.engine.sounds.viterbi import best_path
from organizer.engine.timeline import Segment

REACH = 7

# Tuned on held-out clips, programmes and meetings.
NETWORK_WEIGHT, KERNEL_WEIGHT = 0.7, 12.0
EAGERNESS = 0.15
"""Taken off the kernel's vote for no name. More names more clips rightly, and more unknown sounds wrongly."""
PRICE = 1.5
LEAST_CONFIDENCE = 0.2
"""A sound unlike any that is known gives every name a little, and none this much."""
LEAST_CONFIDENCE_AMID_TALK = 0.6
"""The bumps and rustles of a meeting are each a little like something."""
_TALK = 0.1  # of a recording's cells
_CELLS_AT_ONCE = 2048


def names() -> list[str]:
    return weights.load("sounds")["names"].tolist()


@cache
def _prototypes() -> np.ndarray:
    return traits.unit(traits.unpacked(weights.load("traits")["prototypes"]))


def _log_chances(evidence: Evidence, opinions: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """(cells, no name and the names)."""
    decibels = np.full(len(opinions), -200, np.float32)
    decibels[cells] = levels.cell_levels(evidence)[cells]
    votes = np.concatenate(
        [
            traits.kernel(traits.pooled(evidence[traits.KEY], decibels, some, REACH), _prototypes())
            @ weights.load("traits")["votes"]
            for some in np.split(cells, range(_CELLS_AT_ONCE, len(cells), _CELLS_AT_ONCE))
        ]
    )
    votes[:, 0] = (votes[:, 0] - EAGERNESS).clip(0)
    return log_softmax(NETWORK_WEIGHT * opinions[cells] + KERNEL_WEIGHT * votes, axis=1)


def named(evidence: Evidence, classes: np.ndarray) -> list[Segment]:
    """At most one name at a time. Pauses say nothing, so that the barks of one dog are judged together."""
    opinions = network.log_chances(evidence, network.NAME_COLUMNS)
    heard = classes != SILENCE
    cells = np.flatnonzero((classes == ENVIRONMENT) | (heard & (opinions[:, 0] < np.log(0.5))))
    if not len(cells):
        return []
    scores = np.zeros_like(opinions)
    scores[:, 1:] = np.where(heard, -PRICE, -0.1)[:, None]
    scores[cells] = _log_chances(evidence, opinions, cells)
    running = np.flatnonzero((scores >= scores[:, :1]).any(axis=0))
    path = running[best_path(scores[:, None, running], PRICE * (1 - np.eye(len(running))))[:, 0]]
    chances = np.exp(scores[np.arange(len(path)), path])
    spans = to_segments(path * heard, [None, *names()], step=CELL, duration=evidence.duration, confidence=chances)
    least = LEAST_CONFIDENCE_AMID_TALK if np.mean(classes == SPEECH) > _TALK else LEAST_CONFIDENCE
    return [span for span in spans if span.confidence >= least]
