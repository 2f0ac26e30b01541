"""The Bayesian information criterion between stretches of speech, and the speaker changes that it finds (Lahti 3.1)."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import minimum_filter1d

PRIOR_FRAMES = 8.0
"""Each covariance leans towards the identity as if by this many frames, or a short segment's would be singular."""


@dataclass(frozen=True)
class Moments:
    """For each of some segments, the sum (..., d + 1, d + 1) of v v' over its frames x, where v = (1, x)."""

    sums: np.ndarray

    @classmethod
    def of(cls, frames: np.ndarray, starts: np.ndarray) -> "Moments":
        """The segments of frames (n, d) that begin at `starts`."""
        extended = np.column_stack([np.ones(len(frames)), frames])
        return cls(np.array([part.T @ part for part in np.split(extended, starts)[1:]]))

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.sums + other.sums)

    def __getitem__(self, rows: np.ndarray) -> "Moments":
        return Moments(self.sums[rows])

    def __len__(self) -> int:
        return len(self.sums)

    @property
    def counts(self) -> np.ndarray:
        return self.sums[..., 0, 0]

    @property
    def dimension(self) -> int:
        return self.sums.shape[-1] - 1

    def cost(self) -> np.ndarray:
        """N/2 log|covariance|. The determinant of the sums is N times that of the scatter about the mean."""
        prior = np.diag(np.append(0, np.full(self.dimension, PRIOR_FRAMES)))
        roots = np.diagonal(np.linalg.cholesky(self.sums + prior), axis1=-2, axis2=-1)[..., 1:]
        return self.counts * (np.log(roots).sum(axis=-1) - self.dimension / 2 * np.log(self.counts + PRIOR_FRAMES))


def penalty(counts: np.ndarray, dimension: int) -> np.ndarray:
    """The P of equation 3."""
    return (dimension + dimension * (dimension + 1) / 2) / 2 * np.log(counts)


def delta_bic(first: Moments, second: Moments, weight: float) -> np.ndarray:
    """Equations 2 and 3, with `weight` for lambda: negative where two Gaussians explain a pair better than one."""
    both = first + second
    return first.cost() + second.cost() - both.cost() + weight * penalty(both.counts, both.dimension)


def changes(frames: np.ndarray, *, window: int, step: int, weight: float) -> np.ndarray:
    """Frames at which the speaker changes: the negative troughs of delta BIC between two sliding windows.

    Windows of `window` frames slide by `step`, and shorten to a half at the ends of the frames.
    """
    reach, starts = window // step, np.arange(0, len(frames), step)
    at = np.arange(reach // 2, len(starts) - reach // 2)
    if not len(at):
        return at
    sums = np.cumsum(Moments.of(frames, np.append(0, starts)).sums, axis=0)
    before, after = sums[at] - sums[np.maximum(at - reach, 0)], sums[np.minimum(at + reach, len(starts))] - sums[at]
    delta = delta_bic(Moments(before), Moments(after), weight)
    return starts[at[(delta < 0) & (delta == minimum_filter1d(delta, reach | 1))]]
