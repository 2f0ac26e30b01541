"""From any channels to the one that is analysed.

A plain average loses a voice whose channels are in opposite phase, and weakens one that is on a single channel. So
the mix is chosen anew five times a second: channels that oppose the loudest are turned over, idle ones and timecode
are faded, and the sum is brought to the loudest one's level.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from organizer.engine.audio.channels import in_multiples

STEPS_PER_SECOND = 5

_OPPOSED = -0.5  # the correlation under which adding an equal channel takes more than it gives
_IDLE = 0.1  # a channel this far under the loudest, in amplitude, begins to be faded
_CROSSFADE = 40  # the mix changes over this fraction of a step: 5 ms
_SQUARE = 0.93  # mean size over RMS: 1 for a square wave, 0.9 for a sine, and less for any natural sound
_STRIDE = 13  # one sample in so many is enough to tell that, and no usual tone has this period
_TINY = np.float32(1e-20)


def downmix(stream: Iterable[np.ndarray], rate: int) -> Iterator[np.ndarray]:
    """Arrays (channels, n) in, arrays (1, n) out. Steps are counted from the start of the stream."""
    step = rate // STEPS_PER_SECOND
    last_means = last_mix = np.zeros(0, np.float32)
    for samples in in_multiples(stream, step):
        if len(samples) == 1:
            last_means = last_mix = np.zeros(0, np.float32)
            yield samples
            continue
        steps = samples.reshape(len(samples), -1, min(step, samples.shape[1])).transpose(1, 0, 2)
        means = steps @ np.full(steps.shape[2], 1 / steps.shape[2], np.float32)
        weights = _weights(steps, means)
        # Each channel's offset must go before its weight changes, or the change would thump.
        mixes = np.column_stack([weights, -np.vecdot(weights, steady(means, _delayed(means, last_means)))])
        mixed = _mixed(mixes, steps)
        fading = np.linspace(1, 0, steps.shape[2] // _CROSSFADE, dtype=np.float32)
        mixed[:, : len(fading)] += fading * _mixed(_delayed(mixes, last_mix) - mixes, steps[:, :, : len(fading)])
        last_means, last_mix = means[-1], mixes[-1]
        yield mixed.reshape(1, -1)


def steady(means: np.ndarray, earlier: np.ndarray) -> np.ndarray:
    """The offset of a signal, taken to be what its means over two steps in a row have in common."""
    return means.clip(np.minimum(earlier, 0), np.maximum(earlier, 0))


def _delayed(rows: np.ndarray, last: np.ndarray) -> np.ndarray:
    return np.vstack([last if len(last) == rows.shape[1] else rows[0], rows[:-1]])


def _mixed(mixes: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """A mix is a weight for each channel, and a constant to add."""
    mixed = np.matmul(mixes[:, None, :-1], steps)[:, 0]
    mixed += mixes[:, -1:]
    return mixed


def _is_sound(steps: np.ndarray, means: np.ndarray) -> np.ndarray:
    """False (steps, channels) for the loud square wave that camera crews record beside the sound as timecode."""
    sizes = np.abs(steps[:, :, ::_STRIDE] - means[:, :, None])
    square = sizes.sum(axis=2) > _SQUARE * np.sqrt(sizes.shape[2] * np.vecdot(sizes, sizes))
    return ~square | square.all(axis=1, keepdims=True)


def _weights(steps: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Weights (steps, channels) for samples (steps, channels, n)."""
    few = steps.shape[1] <= 4  # then single dot products beat a matrix product
    products = np.vecdot(steps[:, :, None], steps[:, None]) if few else steps @ steps.transpose(0, 2, 1)
    covariance = products / steps.shape[2] - means[:, :, None] * means[:, None]
    sound = _is_sound(steps, means)
    covariance *= sound[:, :, None] & sound[:, None]
    power = np.maximum(covariance.diagonal(axis1=1, axis2=2), _TINY)
    rows, loudest, level = np.arange(len(steps)), power.argmax(axis=1), np.sqrt(power)
    top = level[rows, loudest, None]
    weights = np.minimum(1, level / (_IDLE * top))
    weights[covariance[rows, loudest] < _OPPOSED * level * top] *= -1
    # Two opposed channels take turns to be the loudest, which must not turn the mix over.
    weights *= np.sign(weights[rows, (np.abs(weights) == 1).argmax(axis=1), None])
    mix_power = np.einsum("si,sij,sj->s", weights, covariance, weights)[:, None]
    return weights * top / np.sqrt(np.maximum(mix_power, top**2))
