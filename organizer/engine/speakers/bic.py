"""The Bayesian information criterion between stretches of speech, and the speaker changes that it finds (Lahti 3.1).

A stretch is known by its moments: the sum (d + 1, d + 1) of v v' over its frames x, where v = (1, x). They hold
its count, mean and covariance, and those of two stretches together are their sum.
"""

import numpy as np
from scipy.ndimage import minimum_filter1d

PRIOR_FRAMES = 20.0  # best of 1, 20 and 100 at telling the tuning conversations' speakers apart


def moments(frames: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Of the stretches of frames (n, d) that begin at `starts`."""
    extended = np.column_stack([np.ones(len(frames)), frames])
    return np.add.reduceat(extended[:, :, None] * extended[:, None], starts)


def counts(sums: np.ndarray) -> np.ndarray:
    return sums[..., 0, 0]


def steadied(sums: np.ndarray) -> np.ndarray:
    """With each covariance drawn towards that of any one voice, the identity, as if by `PRIOR_FRAMES` more frames.

    The paper does not do this, and the covariance of a second of speech is then too unsure to compare.
    """
    count = counts(sums)[..., None, None]
    of_mean = sums[..., :, :1] * sums[..., :1, :] / count
    identity = np.diag(np.arange(sums.shape[-1]) > 0)
    return of_mean + (sums - of_mean + PRIOR_FRAMES * identity) * (count / (count + PRIOR_FRAMES))


def _cost(sums: np.ndarray) -> np.ndarray:
    """N/2 log|covariance|. Moments over their count have the determinant of the covariance."""
    roots = np.linalg.cholesky(sums / counts(sums)[..., None, None])
    return counts(sums) * np.log(np.diagonal(roots, axis1=-2, axis2=-1)).sum(axis=-1)


def likelihood_ratio(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Equation 2: how much better two Gaussians explain a pair of stretches than one. The arguments broadcast."""
    return _cost(first + second) - _cost(first) - _cost(second)


def penalty(count: np.ndarray | float, dimension: int) -> np.ndarray:
    """The P of equation 3."""
    return (dimension + dimension * (dimension + 1) / 2) / 2 * np.log(count)


def delta_bic(first: np.ndarray, second: np.ndarray, weight: float) -> np.ndarray:
    """Equation 3, with `weight` for lambda: negative where the speaker changes."""
    return weight * penalty(counts(first) + counts(second), first.shape[-1] - 1) - likelihood_ratio(first, second)


def divergences(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Equation 2 for all pairs (n, m), per frame of two stretches of equal length.

    The ratio itself grows with length, so that any two long stretches would seem to be two speakers.
    """
    these, those = (steadied(sums) / counts(sums)[:, None, None] for sums in (these, those))
    return likelihood_ratio(these[:, None], those)


def changes(frames: np.ndarray, *, window: int, step: int, weight: float) -> np.ndarray:
    """Frames at which the speaker changes: the negative troughs of delta BIC between two sliding windows (figure 3).

    Windows of `window` frames slide by `step`, and shorten to a half at the ends of the frames.
    """
    reach, starts = window // step, np.arange(0, len(frames), step)
    at = np.arange(reach // 2, len(starts) - reach // 2)
    if not len(at):
        return at
    sums = np.pad(np.cumsum(moments(frames, starts), axis=0), ((1, 0), (0, 0), (0, 0)))
    before, after = sums[at] - sums[np.maximum(at - reach, 0)], sums[np.minimum(at + reach, len(starts))] - sums[at]
    delta = delta_bic(steadied(before), steadied(after), weight)
    return starts[at[(delta < 0) & (delta == minimum_filter1d(delta, reach | 1))]]


def log_likelihood_forms(sums: np.ndarray) -> np.ndarray:
    """For each stretch's Gaussian, the matrix whose products with other moments add up to their log-likelihood."""
    scaled = steadied(sums) / counts(sums)[:, None, None]
    forms = np.linalg.inv(scaled)  # v' inverse v is one more than the squared Mahalanobis distance
    forms[:, 0, 0] += np.linalg.slogdet(scaled)[1]
    return -forms / 2
