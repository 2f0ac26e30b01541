"""Divisive clustering of speech segments by their BIC profiles (Lahti 3.2)."""

import numpy as np

from organizer.engine.speakers.bic import Moments


def bic_matrix(segments: Moments) -> np.ndarray:
    first, second = np.triu_indices(len(segments), 1)
    costs, counts = segments.cost(), segments.counts
    ratio = (segments[first] + segments[second]).cost() - costs[first] - costs[second]
    matrix = np.zeros((len(segments), len(segments)))
    matrix[first, second] = ratio * (1 / counts[first] + 1 / counts[second])
    return matrix + matrix.T


def cluster(segments: Moments, count: int | None) -> np.ndarray:
    matrix = bic_matrix(segments)
    labels = np.zeros(len(segments), int)
    if len(segments) < 2 or count == 1:
        return labels
    profiles = matrix - matrix.mean(axis=1, keepdims=True)
    distances = np.square(profiles[:, None] - profiles).mean(axis=2)
    chosen = list(np.unravel_index(distances.argmax(), distances.shape))
    while len(chosen) < min(count or 2, len(segments)):
        chosen.append(distances[chosen].min(axis=0).argmax())
    return distances[chosen].argmin(axis=0)
