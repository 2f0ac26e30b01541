"""The k-nearest-neighbour classifier (Lahti 4.3)."""

from dataclasses import dataclass

import numpy as np

_BATCH = 256  # rows whose distances are held at once


def squared_distances(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Between rows (n, d) and rows (m, d), as (n, m)."""
    return (np.square(these).sum(axis=1)[:, None] + np.square(those).sum(axis=1) - 2 * these @ those.T).clip(0)


def votes(distances: np.ndarray, labels: np.ndarray, k: int, classes: int) -> np.ndarray:
    """Each class's share (n, classes) of the `k` nearest prototypes. The nearest of all breaks a tie."""
    k = min(k, distances.shape[1])
    ballots = np.eye(classes, dtype=np.float32)[labels]
    nearest = ballots[distances.argmin(axis=1)]
    if k == 1:
        return nearest
    return (ballots[np.argpartition(distances, k - 1, axis=1)[:, :k]].sum(axis=1) + 0.01 * nearest) / (k + 0.01)


@dataclass(frozen=True)
class Neighbours:
    """Prototypes in the space of the selected features, each scaled to unit deviation."""

    columns: np.ndarray
    scale: np.ndarray
    prototypes: np.ndarray
    labels: np.ndarray
    k: np.ndarray

    def place(self, features: np.ndarray) -> np.ndarray:
        return features[:, self.columns] / self.scale

    def votes(self, features: np.ndarray) -> np.ndarray:
        classes = int(self.labels.max()) + 1
        shares = np.zeros((len(features), classes), np.float32)
        for first in range(0, len(features), _BATCH):
            distances = squared_distances(self.place(features[first : first + _BATCH]), self.prototypes)
            shares[first : first + _BATCH] = votes(distances, self.labels, int(self.k), classes)
        return shares
