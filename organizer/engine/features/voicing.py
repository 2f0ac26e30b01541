"""Voiced or unvoiced, and a rough period, from 60 ms cepstra (Lahti 4.1)."""

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from organizer.engine.grid import FRAME_STEP
from organizer.engine.runs import runs

RATE = 8_000  # harmonics above 4 kHz add only noise to a cepstrum
LOWEST, HIGHEST = 40.0, 700.0
TOLERANCE = 0.002

_HOP, _WINDOW, _FFT_SIZE = round(RATE * FRAME_STEP), round(RATE * 0.06), 512
_HANN = np.hanning(_WINDOW).astype(np.float32)
_QUEFRENCIES = np.arange(int(RATE / HIGHEST), int(RATE / LOWEST) + 1)
_WEIGHTS = np.linspace(1, 1.2, len(_QUEFRENCIES), dtype=np.float32)

# The paper says only that its thresholds are "median-based". The floor lies above the peaks of noise.
_PEAK_SHARE, _PEAK_FLOOR, _ENERGY_SHARE = 0.55, 0.18, 0.15
_COMPRESSION = 0.75  # the power of the amplitude that flattens the spectrum; lower ones raise the noise
_TRAILING = 0.65  # of the peak threshold, for frames that continue a track
_RIVAL = 0.7  # of the highest peak, to count as one of several


def rough_periods(samples: np.ndarray, frames: int) -> np.ndarray:
    """The period in seconds (frames,) of 8 kHz audio, and 0 where it is unvoiced.

    The medians are those of the audio given, half a minute of a recording, where the paper takes the whole of it.
    """
    energy = np.sqrt(np.einsum("ij,ij->i", *[_framed(samples, frames)] * 2))
    cepstra = _cepstra(_framed(np.copysign(np.abs(samples) ** np.float32(_COMPRESSION), samples), frames))
    height, period = _lowest_peaks(cepstra)
    threshold = max(_PEAK_SHARE * np.median(height), _PEAK_FLOOR)
    loud = energy > _ENERGY_SHARE * np.median(energy)
    voiced = _tracked(period, loud & (height > threshold), loud & (height > _TRAILING * threshold))
    period = np.where(voiced, period, 0)
    lone = 1 + np.flatnonzero(voiced[:-2] & ~voiced[1:-1] & voiced[2:])
    period[lone] = period[lone - 1]
    return period


def _framed(samples: np.ndarray, frames: int) -> np.ndarray:
    return sliding_window_view(np.pad(samples, ((_WINDOW - _HOP) // 2, _WINDOW)), _WINDOW)[::_HOP][:frames]


def _cepstra(framed: np.ndarray) -> np.ndarray:
    """Liftered and weighted cepstra (frames, quefrencies)."""
    magnitude = np.abs(scipy.fft.rfft(framed * _HANN, _FFT_SIZE))
    magnitude += 0.15 * magnitude.mean(axis=1, keepdims=True) + np.float32(1e-12)
    cepstra = scipy.fft.irfft(np.log(magnitude, out=magnitude))
    first, stop = _QUEFRENCIES[0], _QUEFRENCIES[-1] + 1
    return (cepstra[:, first - 1 : stop - 1] + cepstra[:, first:stop] + cepstra[:, first + 1 : stop + 1]) * _WEIGHTS


def _lowest_peaks(cepstra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The height of each frame's highest peak, and the period of the lowest peak that rivals it.

    Only a peak at a whole fraction of the highest is a rival: any other is a formant or noise.
    """
    rows = np.arange(len(cepstra))
    best = cepstra.argmax(axis=1)
    height, highest = cepstra[rows, best], _QUEFRENCIES[best]
    period = highest.astype(np.float32)
    for divisor in range(2, 6):
        column = np.rint(highest / divisor).astype(int) - _QUEFRENCIES[0]
        rival = (column >= 0) & (cepstra[rows, column.clip(0)] > _RIVAL * height)
        period[rival] = highest[rival] / divisor
    return height, period / RATE


def _tracked(period: np.ndarray, strong: np.ndarray, weak: np.ndarray) -> np.ndarray:
    """Two strong frames in a row start a track, which goes on through weak ones while the period stays in tolerance."""
    step = np.abs(np.diff(period, prepend=0))
    continues = weak & np.append(False, weak[:-1]) & (step < np.minimum(TOLERANCE, 0.2 * period))
    starts, stops = runs(np.cumsum(~continues))
    anchored = np.logical_or.reduceat(continues & strong & np.append(False, strong[:-1]), starts)
    return np.repeat(anchored & (stops - starts > 2), stops - starts)
