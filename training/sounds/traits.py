"""Fitting the projection to traits, and choosing the background that taught sounds are told from."""

from collections.abc import Mapping

import numpy as np
import scipy.linalg

from organizer.engine.runs import runs
from organizer.engine.sounds import taught, traits

COMPONENTS = 700
SHRINKAGE = 0.5
BACKGROUND = 1200


def _window(lessons: Mapping[str, np.ndarray], first: int, stop: int) -> np.ndarray:
    """Pooled as `taught.pooled` does, but before the projection."""
    return 10 ** (-lessons["standing"][first:stop, 0] / 4) @ lessons["cues"][first:stop].astype(np.float32)


def fit_traits(lessons: Mapping[str, np.ndarray], kinds: np.ndarray) -> dict[str, np.ndarray]:
    """Damp the ways in which recordings of one sound differ, then keep the directions in which all differ most.

    `kinds` gives each cell of a recording of one named sound its number, 0 to other cells, and -1 to those that
    must not be seen.
    """
    rng = np.random.default_rng(0)
    spans = [(first, stop) for first, stop in zip(*runs(lessons["recording"]), strict=True) if kinds[first] > 0]
    starts = rng.choice(np.flatnonzero(kinds[:-8] == 0), len(spans) // 3)
    spans += [(first, first + rng.integers(2, 9)) for first in starts]
    points = np.array([_window(lessons, first, stop) for first, stop in spans], np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    labels, size = kinds[[first for first, _ in spans]], points.shape[1]

    _, components = scipy.linalg.eigh(np.cov(points.T), subset_by_index=(size - COMPONENTS, size - 1))
    reduced = points @ components
    deviations = [reduced[labels == label] - reduced[labels == label].mean(axis=0) for label in set(labels) - {0}]
    within = np.cov(np.concatenate(deviations).T)
    within += SHRINKAGE * np.trace(within) / COMPONENTS * np.eye(COMPONENTS)
    _, kept = scipy.linalg.eigh(np.cov(reduced.T), within, subset_by_index=(COMPONENTS - traits.LENGTH, COMPONENTS - 1))
    projection = (components @ kept / np.abs(kept).max()).astype(np.float32)

    usual = lessons["cues"][kinds > 0][::4].astype(np.float32).mean(axis=0)
    model = {"projection": projection, "offset": usual @ projection}
    background = []
    for index in rng.choice(len(spans), BACKGROUND, replace=False):
        cells = slice(*spans[index])
        stored = traits.projected(lessons["cues"][cells].astype(np.float32), model)
        decibels, reach = -10 * lessons["standing"][cells, 0], int(rng.integers(taught.LONGEST_REACH + 1))
        background.append(taught.pooled(stored, decibels, decibels.argmax(keepdims=True), reach))
    return model | {"background": traits.packed(np.concatenate(background))}
