"""Lahti's combined voice activity detector (section 3): energy, and long-term spectral divergence."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from organizer.engine.blocks import Block
from organizer.engine.features.cepstra import log_bands
from organizer.engine.features.descriptors import DIGITAL_SILENCE, level

ORDER = 3  # frames each side in the long-term envelope. Ramírez's 6 would hide the short pauses between turns
_QUIETEST = 10  # the percentile of a block's frames that is taken for its background
BACKGROUND_STEPS, LOUD_STEPS = 161, 31  # the background is the lowest level in 8 s, and a voice the highest in 1.5 s
_RISE = 10.0  # dB over the background at which a voice begins
_RANGE = 28.0  # dB under the voice, past which a step holds breath and echo


def divergence(block: Block) -> np.ndarray:
    """Ramírez's LTSD in dB (frames,): the highest spectrum around each frame, over the spectrum of the noise.

    He follows the noise from a first stretch without speech, which a recording need not have. Here it is the
    mean of the block's quietest frames. Mel bands stand in for bins.
    """
    bands, decibels = np.exp(log_bands(block.power, 20)), block.once(level)
    real = decibels >= min(DIGITAL_SILENCE, decibels.max())
    noise = bands[real & (decibels <= np.percentile(decibels[real], _QUIETEST))].mean(axis=0)
    padded = np.pad(bands / noise, ((ORDER, ORDER), (0, 0)), "edge")
    return 10 * np.log10(sliding_window_view(padded, len(bands), axis=0).max(axis=0).mean(axis=0))


def _above(decibels: np.ndarray) -> np.ndarray:
    background, loud = minimum_filter1d(decibels, BACKGROUND_STEPS), maximum_filter1d(decibels, LOUD_STEPS)
    return decibels >= np.maximum(np.minimum(background + _RISE, (background + loud) / 2), loud - _RANGE)


def active(energy: np.ndarray, ltsd: np.ndarray) -> np.ndarray:
    """Which steps of a stretch of speech hold a voice, by whichever detector finds more silence, as in the paper.

    Both are in dB, a step every 50 ms. Thresholds follow the levels nearby, so a quiet speaker is heard too.
    """
    return min(_above(energy), _above(ltsd), key=np.count_nonzero)
