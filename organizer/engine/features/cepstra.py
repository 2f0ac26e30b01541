"""Mel-frequency cepstral coefficients, from the shared spectra (Lahti, Table 12; Arias 3.1)."""

import numpy as np
import scipy.fft

from organizer.engine.blocks import Block
from organizer.engine.features.spectrum import POWER_FLOOR, mel_filters

BANDS = 40
COEFFICIENTS = 24
_DEPTH = 1e-5  # bands 50 dB under a frame's mean hold what a codec left there, not the sound

_COSINES = scipy.fft.dct(np.eye(BANDS, dtype=np.float32), norm="ortho")[:, :COEFFICIENTS]


def log_bands(power: np.ndarray, bands: int) -> np.ndarray:
    """Natural logarithm (frames, bands) of mel-band power, with a floor that follows each frame's level."""
    mel = power @ mel_filters(bands)
    return np.log(mel + (mel.mean(axis=1, keepdims=True) * np.float32(_DEPTH) + np.float32(POWER_FLOOR)))


def mfcc(block: Block) -> np.ndarray:
    """Coefficients (frames, COEFFICIENTS). Only the first depends on the recording's level."""
    return log_bands(block.power, BANDS) @ _COSINES


def derivative(values: np.ndarray) -> np.ndarray:
    """The least-squares slope of each column over five frames, per frame."""
    padded = np.concatenate([values[:1], values[:1], values, values[-1:], values[-1:]])
    return (2 * (padded[4:] - padded[:-4]) + padded[3:-1] - padded[1:-3]) / 10
