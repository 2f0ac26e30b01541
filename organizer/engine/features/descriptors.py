"""The descriptors of Lahti's Table 12 that are neither cepstral nor prosodic, one value for each frame."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from organizer.engine.blocks import Block
from organizer.engine.features import spectrum
from organizer.engine.features.spectrum import FFT_SIZE, FREQUENCIES, POWER_FLOOR, WINDOW
from organizer.engine.grid import FRAME_STEP, FRAMES_PER_CELL, HOP, RATE

NAMES = (
    "power_variance",
    "low_energy_ratio",
    "fluctuation_gravity",
    "harmonic_ratio",
    "lag",
    "spectral_spread",
    "crest_factor",
    "noise_likeness",
    "energy",
)
"""The columns of `descriptors`. Table 12 gives the first six to classification, and all to similarity."""

SECOND = round(1 / FRAME_STEP)
DIGITAL_SILENCE = -125.0  # dBFS, just over the rounding noise of 20-bit audio
LOW_ENERGY = 0.2  # Table 12
FLUCTUATION_FRAMES = 200  # Pampalk uses 3 s; a block's margins allow 2 s
MODULATIONS = np.fft.rfftfreq(FLUCTUATION_FRAMES, FRAME_STEP)[1:41].astype(np.float32)
"""The rates, in Hz, on the last axis of `modulation_spectra`."""

_RUMBLE = 120.0  # Hz. Below it, a microphone on a table picks up more of the building than of the talk
_HANN = np.hanning(WINDOW + 1)[:-1]
_TO_MEAN_SQUARE = np.full(len(FREQUENCIES), 2 / FFT_SIZE / np.sum(_HANN**2), np.float32)
_TO_MEAN_SQUARE *= FREQUENCIES**4 / (FREQUENCIES**4 + _RUMBLE**4)
_LAGS = np.arange(RATE // 1000 - 1, RATE // 70 + 2)  # from 1 kHz down to two periods in a frame
_OCTAVE_COST = 0.03  # a periodic sound matches itself as well after two periods as after one
_OCTAVES = np.log2(np.where(FREQUENCIES < 62.5, 31.25, FREQUENCIES) / 1000).astype(np.float32)  # MPEG-7
_IMPULSE_BINS = 3.0  # wide enough to fill the gaps between the harmonics of a voice


def _autocorrelator() -> np.ndarray:
    """(257, lags): power spectra to autocorrelations, divided by the window's own (Boersma 1993)."""
    cosines = np.cos(2 * np.pi * np.outer(FREQUENCIES / RATE, _LAGS))
    window = np.fft.irfft(np.abs(np.fft.rfft(_HANN, FFT_SIZE)) ** 2)
    return (_TO_MEAN_SQUARE[:, None] * cosines * window[0] / window[_LAGS]).astype(np.float32)


def _smoother() -> np.ndarray:
    bins = np.arange(len(FREQUENCIES))
    impulses = np.exp(-0.5 * ((bins[:, None] - bins) / _IMPULSE_BINS) ** 2)
    impulses[impulses < 1e-6] = 0  # denormal numbers slow a matrix product down
    return (impulses / impulses.sum(axis=0)).astype(np.float32)


_AUTOCORRELATOR, _SMOOTHER = _autocorrelator(), _smoother()


def mean_square(power: np.ndarray) -> np.ndarray:
    """The power of each frame's samples without rumble, where a full-scale square wave has 1."""
    return power @ _TO_MEAN_SQUARE + np.float32(POWER_FLOOR)


def level(block: Block) -> np.ndarray:
    """Frame energy, in dB below full scale."""
    return 10 * np.log10(mean_square(block.power))


def _past_second(values: np.ndarray) -> np.ndarray:
    """(frames, SECOND). A recording's first frames have no past, and share its first whole second."""
    windows = sliding_window_view(values, min(SECOND, len(values)))
    return windows[np.maximum(np.arange(len(values)) - windows.shape[1] + 1, 0)]


def power_variance(decibels: np.ndarray) -> np.ndarray:
    """The variance of log power over the past second, in dB squared."""
    return _past_second(decibels).var(axis=1)


def low_energy_ratio(energy: np.ndarray) -> np.ndarray:
    """The share of the past second's frames with under a fifth of its mean power."""
    past = _past_second(energy)
    return (past < LOW_ENERGY * past.mean(axis=1, keepdims=True)).mean(axis=1, dtype=np.float32)


def modulation_spectra(block: Block) -> np.ndarray:
    """How far the loudness of each of 12 bands swings at each of `MODULATIONS`, as (cells with margins, 12, 40).

    Loudness is Stevens's power of intensity, as a share of its mean over the two seconds around the cell.
    """
    loudness = (block.power @ spectrum.mel_filters(12) + np.float32(POWER_FLOOR)) ** np.float32(0.3)
    side = (FLUCTUATION_FRAMES - FRAMES_PER_CELL) // 2
    padded = np.pad(loudness, ((side, side), (0, 0)), "symmetric")
    windows = sliding_window_view(padded, FLUCTUATION_FRAMES, axis=0)[::FRAMES_PER_CELL]
    means = windows.mean(axis=2, keepdims=True)
    tapered = (windows - means) * np.hanning(FLUCTUATION_FRAMES).astype(np.float32)
    swings = np.abs(np.fft.rfft(tapered)[..., 1 : len(MODULATIONS) + 1])
    return swings / (means.mean(axis=1, keepdims=True) * FLUCTUATION_FRAMES / 4)


def fluctuation_gravity(modulation: np.ndarray) -> np.ndarray:
    """The centre of gravity, in Hz, of Pampalk's fluctuation pattern: modulation up to 10 Hz, as strong as it is heard.

    His blur of the pattern moves no centre of gravity, and is left out.
    """
    heard = (MODULATIONS <= 10) / (MODULATIONS / 4 + 4 / MODULATIONS)  # Fastl's curve, highest at 4 Hz
    pattern = (modulation.sum(axis=1) + 1e-6) * heard
    return pattern @ MODULATIONS / pattern.sum(axis=1)


def harmonicity(power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """MPEG-7's harmonic ratio, the highest peak of the normalised autocorrelation, and its lag in ms.

    The autocorrelation comes from the shared spectrum and not from a second pass over the samples.
    """
    match = (power / mean_square(power)[:, None]) @ _AUTOCORRELATOR
    inner = match[:, 1:-1]
    peaks = (inner > match[:, :-2]) & (inner >= match[:, 2:])
    preference = 1 - _OCTAVE_COST * np.log2(_LAGS[1:-1] / _LAGS[1], dtype=np.float32)
    best = (np.minimum(inner, 1) * preference * peaks).argmax(axis=1)
    rows = np.arange(len(match))
    left, top, right = (match[rows, best + step] for step in range(3))
    shift = (0.5 * (right - left) / np.maximum(2 * top - left - right, 1e-6)).clip(-0.5, 0.5)
    return (top * peaks[rows, best]).clip(0, 1), (_LAGS[best + 1] + shift) * 1000 / RATE


def spectral_spread(power: np.ndarray) -> np.ndarray:
    """MPEG-7's deviation of the power spectrum from its centroid, in octaves."""
    total, first, second = (power @ (_OCTAVES[:, None] ** np.arange(3, dtype=np.float32))).T
    total = total + np.float32(POWER_FLOOR)
    return np.sqrt(np.maximum(second / total - (first / total) ** 2, 0))


def crest_factor(samples: np.ndarray) -> np.ndarray:
    """Peak amplitude over root mean square, of the unwindowed frame; 1 in digital silence."""
    hops = np.pad(samples, HOP).reshape(-1, HOP)
    peaks, squares = np.abs(hops).max(axis=1), np.einsum("ij,ij->i", hops, hops)
    peak = np.maximum(np.maximum(peaks[:-2], peaks[1:-1]), peaks[2:])
    return np.maximum(peak / np.sqrt((squares[:-2] + squares[1:-1] + squares[2:]) / WINDOW + 1e-20), 1)


def smoothed(spectra: np.ndarray) -> np.ndarray:
    """Spectra (frames, 257) convolved with a Gaussian impulse."""
    return spectra @ _SMOOTHER


def correlation(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """The cosine between matching rows; 0 where either is empty."""
    dot, left, right = (np.einsum("ij,ij->i", a, b) for a, b in ((these, those), (these, these), (those, those)))
    return dot / (np.sqrt(left) * np.sqrt(right) + np.float32(1e-20))


def noise_likeness(power: np.ndarray) -> np.ndarray:
    """The correlation coefficient between the magnitude spectrum and its smoothed self: low where it has lines."""
    magnitude = np.sqrt(power)
    magnitude -= magnitude.mean(axis=1, keepdims=True)
    smooth = smoothed(magnitude)
    return correlation(magnitude, smooth - smooth.mean(axis=1, keepdims=True))


def descriptors(block: Block) -> np.ndarray:
    """(frames, len(NAMES)) as float32. Only the energy depends on the recording's level."""
    power, decibels = block.power, block.once(level)
    columns = (
        power_variance(decibels),
        low_energy_ratio(mean_square(power)),
        fluctuation_gravity(block.once(modulation_spectra)).repeat(FRAMES_PER_CELL),
        *harmonicity(power),
        spectral_spread(power),
        crest_factor(block.samples),
        noise_likeness(power),
        decibels,
    )
    return np.stack(columns, axis=1, dtype=np.float32)
