"""F0, cycle by cycle, by waveform matching (Lahti 4.2)."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from organizer.engine.features import voicing
from organizer.engine.grid import FRAME_STEP, HOP, RATE

HIGH_PASS = 55.0
_BANK_RATE, _BANK_TAPS = 2_000, 81
_CENTRES = np.geomspace(voicing.LOWEST, voicing.HIGHEST, 13)
_SEARCH = 0.12  # of the rough period, each way
_LEAST_LIKENESS = 0.5  # the correlation below which two cycles are not a match


@dataclass(frozen=True)
class Pitch:
    contour: np.ndarray
    """F0 in Hz (frames,), and 0 where unvoiced."""

    times: np.ndarray
    """Where each matched cycle ends, in seconds. The two arrays below have a value for each."""

    periods: np.ndarray
    amplitudes: np.ndarray

    def perturbation(self, values: np.ndarray) -> np.ndarray:
        """How far each cycle's value lies from the trend of its neighbours, in proportion; NaN without neighbours."""
        adjacent = np.abs(np.diff(self.times) / self.periods[1:] - 1) < 0.3
        trend = (values[:-2] + values[1:-1] + values[2:]) / 3
        result = np.full(len(values), np.nan)
        result[1:-1] = np.where(adjacent[:-1] & adjacent[1:], np.abs(values[1:-1] / trend - 1), np.nan)
        return result


def track(samples: np.ndarray) -> Pitch:
    """The pitch of 16 kHz audio.

    The band-pass filter is chosen for each frame, not once for a recording, which may hold several voices.
    """
    frames = len(samples) // HOP
    wide, narrow, low = _high_passed(samples, (RATE, voicing.RATE, _BANK_RATE))
    rough = voicing.rough_periods(narrow, frames)
    voiced = np.flatnonzero(rough)
    bands = np.zeros(frames, int)
    bands[voiced] = np.abs(np.log(rough[voiced, None] * _CENTRES)).argmin(axis=1)
    marks = _cycle_marks(low, bands, voiced)
    frame = marks // HOP
    periods, amplitudes = np.full((2, len(marks)), np.nan)
    margin = 2 * round(RATE / voicing.LOWEST)
    padded = np.pad(wide, margin)
    for band in np.unique(bands[frame]).tolist():
        own = bands[frame] == band
        periods[own], amplitudes[own] = _match(padded, marks[own] + margin, rough[frame[own]], _CENTRES.item(band))
    matched = ~np.isnan(periods)
    times, periods = marks[matched] / RATE, periods[matched]
    return Pitch(_contour(times, periods, rough), times, periods, amplitudes[matched])


def _high_passed(samples: np.ndarray, rates: tuple[int, ...]) -> list[np.ndarray]:
    """The audio at each rate, through a linear-phase high-pass filter that is applied to its spectrum."""
    unit = RATE // min(rates) * 2
    size = unit * scipy.fft.next_fast_len(len(samples) // unit + 64, real=True)
    spectrum = scipy.fft.rfft(samples, size)
    edge = np.arange(int(1.5 * HIGH_PASS * size / RATE)) * RATE / size
    spectrum[: len(edge)] *= np.sin(np.pi / 2 * (edge / HIGH_PASS - 0.5).clip(0, 1)) ** 2
    return [scipy.fft.irfft(spectrum, size * rate // RATE)[: len(samples) * rate // RATE] for rate in rates]


@cache
def _bank() -> np.ndarray:
    """FIR band-pass filters (bands, taps), each four of its own cycles long or as long as the taps allow."""
    time = (np.arange(_BANK_TAPS) - _BANK_TAPS // 2) / _BANK_RATE
    reach = np.minimum(2 / _CENTRES[:, None], time[-1])
    window = np.cos(np.pi / 2 * (time / reach).clip(-1, 1)) ** 2
    return (window * np.cos(2 * np.pi * _CENTRES[:, None] * time)).astype(np.float32)


def _cycle_marks(low: np.ndarray, bands: np.ndarray, voiced: np.ndarray) -> np.ndarray:
    """The samples at which the band-passed audio of the voiced frames rises through zero."""
    hop = round(_BANK_RATE * FRAME_STEP)
    stretches = sliding_window_view(np.pad(low, _BANK_TAPS // 2 + 1)[1:], _BANK_TAPS + hop)[voiced * hop]
    passed = np.einsum("fst,ft->fs", sliding_window_view(stretches, _BANK_TAPS, axis=1), _bank()[bands[voiced]])
    row, column = np.nonzero((passed[:, :-1] < 0) & (passed[:, 1:] >= 0))
    below, above = passed[row, column], passed[row, column + 1]
    within = ((column + below / (below - above)) * (HOP / hop)).astype(int)
    return voiced[row] * HOP + within.clip(max=HOP - 1)


def _match(samples: np.ndarray, marks: np.ndarray, rough: np.ndarray, hertz: float) -> tuple[np.ndarray, np.ndarray]:
    """The lag at which the cycle before each mark best fits the next, NaN if none does, and that cycle's amplitude.

    With the gain left free, the least squared error is the highest normalised correlation.
    """
    length, reach = round(RATE / hertz), round(_SEARCH * RATE / hertz) + 2
    first = np.rint(rough * RATE).astype(int) - reach
    cycles = sliding_window_view(samples, length)[marks - length]
    stretches = sliding_window_view(samples, length + 2 * reach)[marks - length + first]
    shifted = sliding_window_view(stretches, length, axis=1)
    energy = np.einsum("ct,ct->c", cycles, cycles).astype(float)
    norms = np.sqrt(energy[:, None] * np.einsum("clt,clt->cl", shifted, shifted))
    likeness = np.einsum("clt,ct->cl", shifted, cycles) / (norms + 1e-30)
    best = likeness[:, 1:-1].argmax(axis=1) + 1
    before, peak, after = (likeness[np.arange(len(marks)), best + step] for step in (-1, 0, 1))
    good = (peak > _LEAST_LIKENESS) & (peak > before) & (peak >= after)
    offset = 0.5 * (before - after) / np.where(good, before - 2 * peak + after, 1)
    return np.where(good, (first + best + offset) / RATE, np.nan), np.ptp(cycles, axis=1)


def _contour(times: np.ndarray, periods: np.ndarray, rough: np.ndarray) -> np.ndarray:
    """Lines through the cycles' frequencies, screened by a median of three, on voiced frames that have a cycle near."""
    if len(times) < 3:
        return np.zeros(len(rough), np.float32)
    screened = np.median(sliding_window_view(np.pad(periods, 1, "edge"), 3), axis=1)
    middles = (np.arange(len(rough)) + 0.5) * FRAME_STEP
    near = np.searchsorted(times, middles + 2 * FRAME_STEP) > np.searchsorted(times, middles - 2 * FRAME_STEP)
    fine = np.interp(middles, times, screened)
    # Next to a gap the line leads to another segment's pitch, and the cepstrum knows better.
    period = np.where(np.abs(fine - rough) < 2 * _SEARCH * rough, fine, rough)
    return np.divide(1, period, out=np.zeros(len(rough)), where=near & (rough > 0)).astype(np.float32)
