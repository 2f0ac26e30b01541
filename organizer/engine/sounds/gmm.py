"""Class against non-class by Gaussian mixtures (Arias 2.1; each node of Lahti 2)."""

from dataclasses import dataclass

import numpy as np

LEAST_EXPONENT = -60  # far below it, float32 is subnormal, and sums of such numbers are slow


def log_sum_exp(logs: np.ndarray) -> np.ndarray:
    """Over the first axis."""
    top = logs.max(axis=0)
    return top + np.log(np.exp(np.maximum(logs - top, LEAST_EXPONENT)).sum(axis=0))


@dataclass(frozen=True)
class Gmm:
    """Weights (components,) and means (components, d), with variances (components, d) or whole covariances."""

    weights: np.ndarray
    means: np.ndarray
    covariances: np.ndarray

    def component_logs(self, points: np.ndarray) -> np.ndarray:
        """The logarithm (components, n) of each weighted component at points (n, d)."""
        if self.covariances.ndim == 2:
            scaled = self.means / self.covariances
            distances = np.hstack([-2 * scaled, 1 / self.covariances]) @ np.hstack([points, points**2]).T
            constants = (scaled * self.means + np.log(2 * np.pi * self.covariances)).sum(axis=1)
        else:
            whiteners = np.linalg.inv(np.linalg.cholesky(self.covariances))
            distances = np.array(
                [
                    np.square((points - mean) @ whitener.T).sum(axis=1)
                    for mean, whitener in zip(self.means, whiteners, strict=True)
                ]
            )
            constants = np.linalg.slogdet(2 * np.pi * self.covariances)[1]
        return (np.log(self.weights) - constants / 2)[:, None] - distances / 2

    def log_density(self, points: np.ndarray) -> np.ndarray:
        return log_sum_exp(self.component_logs(points))


@dataclass(frozen=True)
class GmmPair:
    inside: Gmm
    outside: Gmm

    def score(self, points: np.ndarray) -> np.ndarray:
        """The log-likelihood ratio (n,), positive for the class."""
        return self.inside.log_density(points) - self.outside.log_density(points)

    def arrays(self) -> dict[str, np.ndarray]:
        return {f"{side}_{name}": array for side, gmm in vars(self).items() for name, array in vars(gmm).items()}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "GmmPair":
        names = ("weights", "means", "covariances")
        return cls(*(Gmm(*(arrays[f"{side}_{name}"] for name in names)) for side in ("inside", "outside")))
