"""Gaussian mixture densities of clips, and the Euclidean distance between them (Lahti 5).

Everything works on a batch of mixtures at once: a clip's mixture is too small to be worth a call of its own.
"""

from dataclasses import dataclass

import numpy as np

_STEPS_PER_SPLIT = 4
_PAIRS_AT_ONCE = 256  # keeps the (pairs, components, components, d) temporaries in the cache


@dataclass(frozen=True)
class Mixtures:
    """Mixtures with diagonal covariances: weights (n, components), means and variances (n, components, d)."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def __len__(self) -> int:
        return len(self.weights)

    def __getitem__(self, rows: slice | np.ndarray) -> "Mixtures":
        return Mixtures(self.weights[rows], self.means[rows], self.variances[rows])

    def flat(self) -> np.ndarray:
        """One row (components * (1 + 2 d),) for each mixture."""
        return np.concatenate([self.weights[..., None], self.means, self.variances], axis=2).reshape(len(self), -1)

    @classmethod
    def from_flat(cls, rows: np.ndarray, components: int) -> "Mixtures":
        table = rows.astype(np.float32).reshape(len(rows), components, rows.shape[1] // components)
        return cls(table[..., 0], *np.split(table[..., 1:], 2, axis=2))


def fit(
    points: np.ndarray,
    components: int,
    *,
    floor: float,
    weights: np.ndarray | None = None,
    spreads: np.ndarray | None = None,
) -> Mixtures:
    """Fit a mixture to each set of points (n, points, d) by EM. The features should be standardised.

    The paper gives no start. This one is repeatable: one Gaussian, split in two along its widest axis until there
    are `components`, a power of two. No variance falls below `floor`, or the narrowest component would decide
    every distance. `weights` (n, points) may be zero, to pad. With `spreads` (n, points, d) the points are
    themselves Gaussians of those variances, and EM reduces a large mixture to a small one.
    """
    mass = np.ones(points.shape[:2], np.float32) if weights is None else weights.astype(np.float32)
    mass = (mass / mass.sum(axis=1, keepdims=True))[:, None]
    moments = np.concatenate([points, np.square(points) + (0 if spreads is None else spreads)], axis=2)
    mixtures = _maximise(moments, mass, floor)
    while mixtures.weights.shape[1] < components:
        mixtures = _split(mixtures)
        for _ in range(_STEPS_PER_SPLIT):
            mixtures = _maximise(moments, _expect(moments, mixtures) * mass, floor)
    return mixtures


def _expect(moments: np.ndarray, mixtures: Mixtures) -> np.ndarray:
    """Each component's share (n, components, points) of each point."""
    scaled = mixtures.means / mixtures.variances
    offsets = np.log(mixtures.weights) - (scaled * mixtures.means + np.log(mixtures.variances)).sum(axis=2) / 2
    logs = np.concatenate([scaled, -0.5 / mixtures.variances], axis=2) @ moments.mT + offsets[..., None]
    shares = np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -30))
    return shares / shares.sum(axis=1, keepdims=True)


def _maximise(moments: np.ndarray, shares: np.ndarray, floor: float) -> Mixtures:
    weights = shares.sum(axis=2)
    means, squares = np.split(shares @ moments / weights[..., None], 2, axis=2)
    return Mixtures(weights, means, np.maximum(squares - np.square(means), floor))


def _split(mixtures: Mixtures) -> Mixtures:
    """Each component as the two halves of its Gaussian."""
    variances = mixtures.variances
    step = np.sqrt(2 / np.pi * variances) * (np.arange(variances.shape[2]) == variances.argmax(axis=2)[..., None])
    means = np.concatenate([mixtures.means - step, mixtures.means + step], axis=1)
    return Mixtures(np.tile(mixtures.weights / 2, 2), means, np.tile(variances - np.square(step), (1, 2, 1)))


def overlaps(these: Mixtures, those: Mixtures) -> np.ndarray:
    """The integral (n,) of the product of each pair of densities. `these` may be one mixture, to meet all of `those`.

    The product of two Gaussians integrates to the value, at the gap between their means, of a Gaussian with
    the sum of their variances.
    """
    integrals = np.empty(len(those))
    for first in range(0, len(those), _PAIRS_AT_ONCE):
        rows = slice(first, first + _PAIRS_AT_ONCE)
        p, q = these[rows] if len(these) > 1 else these, those[rows]
        variances = p.variances[:, :, None] + q.variances[:, None]
        gaps = p.means[:, :, None] - q.means[:, None]
        exponents = np.einsum("nijd,nijd->nij", gaps, gaps / variances) + np.einsum("nijd->nij", np.log(variances))
        products = np.exp(-0.5 * exponents.astype(float)) * p.weights[:, :, None] * q.weights[:, None]
        integrals[rows] = products.sum(axis=(1, 2))
    return integrals * (2 * np.pi) ** (-those.means.shape[2] / 2)


def _cross_overlaps(these: Mixtures, those: Mixtures) -> np.ndarray:
    if len(these) > len(those):
        return _cross_overlaps(those, these).T
    return np.array([overlaps(these[i : i + 1], those) for i in range(len(these))]).reshape(len(these), len(those))


def squared_distances(these: Mixtures, those: Mixtures) -> np.ndarray:
    """Equation 5 in closed form: the integral (n, m) of the squared difference between densities."""
    return overlaps(these, these)[:, None] + overlaps(those, those) - 2 * _cross_overlaps(these, those)


def unit(mixtures: Mixtures) -> Mixtures:
    """The densities, scaled so that the square of each integrates to one."""
    norms = np.sqrt(overlaps(mixtures, mixtures))[:, None]
    return Mixtures((mixtures.weights / norms).astype(np.float32), mixtures.means, mixtures.variances)


def unit_distances(these: Mixtures, those: Mixtures) -> np.ndarray:
    """Half of equation 5, for densities from `unit`: (n, m) from 0, the same, to 1, nothing in common.

    The paper does not scale its densities. Unscaled, a broad density is near to every other, since its own
    square integrates to almost nothing.
    """
    return np.maximum(1 - _cross_overlaps(these, those), 0)
