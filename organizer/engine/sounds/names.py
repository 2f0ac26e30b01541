"""Everyday sounds by name: the leaf where it is likely enough, else the branch, else nothing.

With some twenty recordings of each to learn from, the network knows better that one is heard than which. So its
opinion is joined with that of a kernel regression on the traits of the surrounding seconds. The choice between a leaf
and its branches weighs what each would tell against the chance that it is wrong.
"""

from functools import cache

import numpy as np
from scipy.special import softmax

from organizer.engine import weights
from organizer.engine.evidence import Evidence
from organizer.engine.grid import CELL
from organizer.engine.runs import to_segments
from organizer.engine.sounds import levels, network, taxonomy, traits
from organizer.engine.sounds.classes import ENVIRONMENT, SILENCE, SPEECH
from organizer.engine.sounds.viterbi import best_path
from organizer.engine.timeline import Segment

REACH, STEADY_REACH = 7, 120
"""Cells each side: of the window that is described, and within which like windows are judged together."""

# Tuned on held-out clips, ambiences, programmes and meetings.
NETWORK_WEIGHT, KERNEL_WEIGHT = 0.6, 9.0
ALIKE = (0.45, 0.7)
"""The cosines between two windows from which they begin to count as one sound, and count fully."""
LENGTHS = (5.0, 12.0)
"""Seconds of one sound: up to the first it is brief, and from the second it is long."""
LEAST_CHANCE, VAGUENESS = (0.25, 0.75), (0.35, 0.08)
"""For a brief sound and a long one: the chance that a leaf needs, and how much more a branch needs."""
LEAST_CHANCE_AMID_TALK = 0.7
"""The bumps and rustles of a meeting are each a little like something."""
PENALTY, PAUSE_PENALTY = 0.3, 0.02
"""What a change of name costs, or a name on a cell that cannot have one; and a name that is held through a pause."""
_TALK = 0.1  # the share of a recording's cells that must be speech, for it to be talk
_CELLS_AT_ONCE = 512


@cache
def _prototypes() -> np.ndarray:
    return traits.unit(traits.unpacked(weights.load("sounds")["prototypes"]))


@cache
def _tree() -> np.ndarray:
    """(no name and the names, names): whether the row's name is the column's, or lies below it."""
    names = network.names()
    return np.array([[own in taxonomy.below(name) for name in names] for own in ["", *names]], np.float32)


def _chances(evidence: Evidence, opinions: np.ndarray, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For some cells: the chance (cells, names) that each name fits, and for how many seconds their sound is heard."""
    decibels = np.full(len(opinions), -200, np.float32)
    decibels[cells] = levels.cell_levels(evidence)[cells]
    chances, seconds = [], []
    for own in np.split(cells, range(_CELLS_AT_ONCE, len(cells), _CELLS_AT_ONCE)):
        near = cells[slice(*np.searchsorted(cells, [own[0] - STEADY_REACH, own[-1] + STEADY_REACH + 1]))]
        windows = traits.pooled(evidence[traits.KEY], decibels, near, REACH)
        votes = traits.kernel(windows, _prototypes()) @ weights.load("sounds")["votes"]
        scores = NETWORK_WEIGHT * opinions[near] + KERNEL_WEIGHT * votes
        likeness = windows[np.searchsorted(near, own)] @ windows.T
        shares = ((likeness - ALIKE[0]) / (ALIKE[1] - ALIKE[0])).clip(0, 1) * (abs(own[:, None] - near) <= STEADY_REACH)
        seconds.append(shares.sum(axis=1) * CELL)
        shares *= traits.weight(decibels[near])
        chances.append(softmax(shares @ scores / shares.sum(axis=1, keepdims=True), axis=1) @ _tree())
    return np.concatenate(chances), np.concatenate(seconds)


def named(evidence: Evidence, classes: np.ndarray) -> list[Segment]:
    """At most one name at a time. Pauses say nothing, so that the barks of one dog are judged together."""
    opinions, names = network.log_chances(evidence, network.NAME_COLUMNS), network.names()
    heard = classes != SILENCE
    cells = np.flatnonzero((classes == ENVIRONMENT) | (heard & (opinions[:, 0] < np.log(0.5))))
    if not len(cells):
        return []
    chances = np.zeros_like(opinions)
    chances[cells, 1:], seconds = _chances(evidence, opinions, cells)
    least, vagueness = (np.interp(seconds, LENGTHS, ends)[:, None] for ends in (LEAST_CHANCE, VAGUENESS))
    if np.mean(classes == SPEECH) > _TALK:
        least, vagueness = least.clip(LEAST_CHANCE_AMID_TALK), vagueness.clip(None, VAGUENESS[1])

    gains = np.zeros_like(opinions)
    gains[:, 1:] = np.where(heard, -PENALTY, -PAUSE_PENALTY)[:, None]
    gains[cells, 1:] = chances[cells, 1:] - least - vagueness * np.isin(names, list(taxonomy.BRANCHES))
    candidates = np.flatnonzero((gains >= 0).any(axis=0))
    path = candidates[best_path(gains[:, None, candidates], PENALTY * (1 - np.eye(len(candidates))))[:, 0]]
    confidence = chances[np.arange(len(path)), path]
    return to_segments(path * heard, [None, *names], step=CELL, duration=evidence.duration, confidence=confidence)
