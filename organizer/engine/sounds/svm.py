"""Class against non-class by a support vector machine with a radial kernel (Arias 2.2)."""

from dataclasses import dataclass

import numpy as np

from organizer.engine.sounds.gmm import LEAST_EXPONENT

_POINTS_AT_ONCE = 256  # keeps the kernel matrix in the cache


@dataclass(frozen=True)
class Svm:
    """Support vectors (m, d), each one's multiplier times its label (m,), and two scalars."""

    vectors: np.ndarray
    multipliers: np.ndarray
    gamma: np.ndarray
    bias: np.ndarray

    def score(self, points: np.ndarray) -> np.ndarray:
        """The decision function (n,) before its sign is taken."""
        # -gamma |x - v|^2 for all pairs is one matrix product, once both sides carry their squared lengths.
        vectors = -self.gamma * np.column_stack(
            [-2 * self.vectors, _squares(self.vectors), np.ones_like(self.multipliers)]
        )
        extended = np.column_stack([points, np.ones_like(points[:, 0]), _squares(points)])
        parts = np.split(extended, range(_POINTS_AT_ONCE, len(points), _POINTS_AT_ONCE))
        kernels = (np.exp(np.maximum(part @ vectors.T, LEAST_EXPONENT)) for part in parts)
        return np.concatenate([kernel @ self.multipliers for kernel in kernels]) + self.bias

    def arrays(self) -> dict[str, np.ndarray]:
        return dict(vars(self))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Svm":
        return cls(arrays["vectors"], arrays["multipliers"], arrays["gamma"], arrays["bias"])


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)
