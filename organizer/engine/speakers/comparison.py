"""Voiceprints, and the odds that two of them, from different recordings, are of one person.

A voiceprint is a unit vector and two notes on it: how much speech it rests on, and how crowded its neighbourhood is.
The notes are scaled down so far that the plain cosine of two voiceprints is still that of the voices.
"""

import numpy as np

from organizer.engine.speakers.clustering import unit

_NOTE_SCALE = np.float32(0.001)
_HALF_TRUSTED = 2.0  # seconds of speech at which half of a vector is the voice, and half is what was said


def voiceprint(vector: np.ndarray, seconds: float, crowding: float) -> np.ndarray:
    notes = np.array([np.sqrt(seconds / (seconds + _HALF_TRUSTED)), crowding])
    return np.append(unit(vector), notes * _NOTE_SCALE).astype(np.float32)


def terms(these: np.ndarray, those: np.ndarray) -> list[np.ndarray]:
    """What is weighed (each n, m) in comparing voiceprints (n, d) and (m, d)."""
    cosine = these[:, :-2] @ those[:, :-2].T
    trust = np.outer(these[:, -2], those[:, -2]) / _NOTE_SCALE**2
    return [cosine, cosine * trust, trust, np.add.outer(these[:, -1], those[:, -1]) / _NOTE_SCALE]


def log_odds(these: np.ndarray, those: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    """`calibration` holds a weight for each of the `terms`, then a constant."""
    return sum(map(np.multiply, terms(these, those), calibration), start=calibration[-1])
