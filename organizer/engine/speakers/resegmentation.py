"""Give every row to one of the voices found, with a hidden Markov model that likes to change speaker in a pause."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_STRETCH, _OVERLAP = 96, 16  # rows. The model forgets within a few, so stretches are decoded side by side
_MOST_VALUES = 500_000  # log-likelihoods that are decoded at once. Each takes about 60 bytes meanwhile


class Lookup(NamedTuple):
    """Log-likelihoods that many rows share: a row's are those in `table` (keys, voices) at its key."""

    table: np.ndarray
    keys: np.ndarray


def posteriors(scores: np.ndarray, switch: np.ndarray) -> np.ndarray:
    """The chance (rows, voices) of each voice, given log-likelihoods and the chance (rows,) of drawing a voice anew."""
    length, voices = scores.shape
    if length <= _STRETCH + 2 * _OVERLAP:
        return _forward_backward(scores[:, None], switch[:, None, None])[:, 0]
    window = (np.arange(-_OVERLAP, _STRETCH + _OVERLAP)[:, None] + np.arange(0, length, _STRETCH)).clip(0, length - 1)
    chances = _forward_backward(scores[window], switch[window, None])[_OVERLAP:-_OVERLAP]
    return chances.transpose(1, 0, 2).reshape(-1, voices)[:length]


def _forward_backward(scores: np.ndarray, switch: np.ndarray) -> np.ndarray:
    """Over (rows, stretches, voices). The backward pass is the forward pass of the reversed rows, and runs with it."""
    likelihoods = np.exp((scores - scores.max(axis=2, keepdims=True)).clip(-30))
    both = np.concatenate([likelihoods, likelihoods[::-1]], axis=1)
    anew = np.concatenate([np.roll(switch, -1, axis=0), switch[::-1]], axis=1)
    stay, anew = 1 - anew, anew / scores.shape[2]
    expected = np.ones((len(both) + 1, *both.shape[1:]), np.float32)
    for row, likelihood in enumerate(both):
        belief = expected[row] * likelihood
        expected[row + 1] = belief * (stay[row] / belief.sum(axis=1, keepdims=True)) + anew[row]
    forward, backward = np.split(expected[:-1], 2, axis=1)
    chances = forward * likelihoods * backward[::-1]
    return chances / chances.sum(axis=2, keepdims=True)


def resegment(
    vectors: np.ndarray, voices: np.ndarray, switch: np.ndarray, more: Sequence[Lookup] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest voice and its chance, where the log-likelihoods are `vectors @ voices.T` and `more`."""
    labels, confidence = np.zeros(len(vectors), int), np.ones(len(vectors), np.float32)
    if len(voices) > 1:
        size = _MOST_VALUES // len(voices)
        for first in range(0, len(vectors), size):
            part = slice(first, first + size)
            scores = vectors[part] @ voices.T
            for table, keys in more:
                scores += table[keys[part]]
            chances = posteriors(scores, switch[part])
            labels[part], confidence[part] = chances.argmax(axis=1), chances.max(axis=1)
    return labels, confidence
