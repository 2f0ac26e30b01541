"""From any channels to the one that is analysed.

A plain average loses a voice whose channels are in opposite phase, and weakens one that is on a single channel. So
the mix is chosen anew five times a second: channels that oppose the loudest are turned over, idle ones are faded,
and the sum is brought to the loudest one's level.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from organizer.engine.audio.channels import in_multiples

STEPS_PER_SECOND = 5

_OPPOSED = -0.5  # the correlation under which adding an equal channel takes more than it gives
_IDLE = 0.1  # a channel this far under the loudest, in amplitude, begins to be faded
_CROSSFADE = 40  # the mix changes over this fraction of a step: 5 ms
_TINY = np.float32(1e-20)


def downmix(stream: Iterable[np.ndarray], rate: int) -> Iterator[np.ndarray]:
    """Arrays (channels, n) in, arrays (1, n) out. The stream must start on a step."""
    step, previous = rate // STEPS_PER_SECOND, np.zeros(0, np.float32)
    for samples in in_multiples(stream, step):
        if len(samples) == 1:
            previous = np.zeros(0, np.float32)
            yield samples
            continue
        steps = samples.reshape(len(samples), -1, min(step, samples.shape[1])).transpose(1, 0, 2)
        weights = _weights(steps)
        mixed = np.matmul(weights[:, None], steps)[:, 0]
        before = np.vstack([previous if len(previous) == len(samples) else weights[0], weights[:-1]])
        fading = np.linspace(1, 0, steps.shape[2] // _CROSSFADE, dtype=np.float32)
        mixed[:, : len(fading)] += fading * np.matmul((before - weights)[:, None], steps[:, :, : len(fading)])[:, 0]
        previous = weights[-1]
        yield mixed.reshape(1, -1)


def _weights(steps: np.ndarray) -> np.ndarray:
    """Weights (steps, channels) for samples (steps, channels, n)."""
    means = steps.sum(axis=2) / steps.shape[2]
    covariance = np.vecdot(steps[:, :, None], steps[:, None]) / steps.shape[2] - means[:, :, None] * means[:, None]
    power = np.maximum(covariance.diagonal(axis1=1, axis2=2), _TINY)
    rows, loudest, level = np.arange(len(steps)), power.argmax(axis=1), np.sqrt(power)
    top = level[rows, loudest, None]
    weights = np.minimum(1, level / (_IDLE * top))
    weights[covariance[rows, loudest] < _OPPOSED * level * top] *= -1
    # Two opposed channels take turns to be the loudest, which must not turn the mix over.
    weights *= np.sign(weights[rows, (np.abs(weights) == 1).argmax(axis=1), None])
    mix_power = np.einsum("si,sij,sj->s", weights, covariance, weights)[:, None]
    return weights * top / np.sqrt(np.maximum(mix_power, top**2))
