"""Recognising the same audio in another format, at another level or trimmed, from its stored waveform alone.

Two outlines are compared over all that they have in common, at an offset that `landmarks` has proposed.
"""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from organizer.engine.features.waveform import PEAK_STEP, amplitudes

# Chosen on training clips and their copies at 24 and 48 kbit/s.
_DEPTH = 40.0  # dB under the loudest peak nearby; a codec does as it likes with what is quieter
_DETAIL = 2.0  # dB; larger swings are cut to this, or any two drum beats would agree by their onsets alone
_PASSAGE = 500  # steps
_SHORTEST = 25  # steps
_SHIFTS = np.arange(-8, 9) / 4  # steps, around the proposed offset
_PASSAGE_AGREEMENT, _AGREEING_PASSAGES = 0.39, 0.85
_SIGNIFICANCE = 12.0  # in standard errors. Half of it will do where a third recording vouches for the offset
_AGREEMENT, _PLAIN_STRAY = 0.8, 0.8  # of a plain copy: the least correlation, and the most dB that its summits stray
_NOISY_LEAD, _NOISY_STRAY = 0.48, 2.0  # noise agrees less, but has no beat to agree by
_EDITED_LEAD, _EDITED_STRAY = 0.8, 0.25  # a filtered or compressed copy may stray so far for each root of a step
_BEYOND_DOUBT, _REPEATS = 0.4, 3  # if the summits stray by more dB than this, so many other offsets are tried
_SUMMIT = 7  # steps, of which a summit is the loudest
_BEAT = 6  # steps; the shortest


def outline(peaks: np.ndarray, duration: float) -> np.ndarray:
    """The amplitude in each `PEAK_STEP` of a recording."""
    return amplitudes(peaks)[: length(duration)]


def length(duration: float) -> int:
    """That of an outline."""
    return max(1, int(duration / PEAK_STEP))


def shared_steps(one: int, other: int | np.ndarray, offset: int | np.ndarray) -> np.ndarray:
    """What outlines of these lengths have in common at an offset; 0 if it is too little for them to be copies."""
    shared = np.minimum(one, other - offset) - np.maximum(0, -offset)
    return shared * (shared >= np.maximum(np.minimum(one, other) / 2, _SHORTEST))


@dataclass(frozen=True)
class Copy:
    offset: float
    """Seconds from a moment of the first recording to the same moment of the second."""
    seconds: float
    decibels: float
    stray: float
    """By how many dB their summits differ on average, beyond that. Unlike the rest of an outline, a summit is as high
    wherever a trim puts the steps, so this tells the same audio from a repeat of a phrase or a beat."""

    def reversed(self) -> "Copy":
        return Copy(-self.offset, self.seconds, -self.decibels, self.stray)


def compare(one: np.ndarray, other: np.ndarray, offset: int, *, vouched: bool = False) -> Copy | None:
    """How two outlines hold the same audio about `offset` steps apart, if they do for half of the shorter or more.

    They must agree all the way through, so two programmes that open with one jingle are not copies. Less is asked of
    two that a third has `vouched` for, by being a copy of both at this offset. Music repeats itself, so the offset
    that was proposed may give way to a better one.
    """
    if len(one) > len(other):  # the verdict must not depend on which came first
        return (copy := compare(other, one, -offset, vouched=vouched)) and copy.reversed()
    copy = _at(one, other, offset, vouched)
    if not copy or copy.stray <= _BEYOND_DOUBT:
        return copy
    others = (_at(one, other, offset, False) for offset in likeliest_offsets(one, other))
    return min([copy, *filter(None, others)], key=lambda each: each.stray)


def likeliest_offsets(one: np.ndarray, other: np.ndarray) -> list[int]:
    """The highest few peaks of the cross-correlation of two outlines' details."""
    offsets = np.arange(1 - len(one), len(other))
    fits = _convolved(*(detail(20 * np.log10(each)) for each in (other, one[::-1])))
    peaks = np.flatnonzero(
        (fits == maximum_filter1d(fits, 2 * _BEAT)) & (shared_steps(len(one), len(other), offsets) > 0)
    )
    return offsets[peaks[np.argsort(-fits[peaks])[:_REPEATS]]].tolist()


def _at(one: np.ndarray, other: np.ndarray, offset: int, vouched: bool) -> Copy | None:
    if not (shared := shared_steps(len(one), len(other), offset)):
        return None
    steps = max(0, -offset) + np.arange(int(shared))
    ours = 20 * np.log10(one[steps])
    sample = slice(start := max(0, min(int(ours.argmax()) - _PASSAGE // 2, len(ours) - _PASSAGE)), start + _PASSAGE)
    tried = detail(_levels(other, steps[sample] + offset + _SHIFTS[:, None]))
    shift = offset + float(_SHIFTS[np.argmax(tried @ detail(ours[sample]) / (np.linalg.norm(tried, axis=1) + 1e-9))])
    theirs = _levels(other, steps + shift)
    audible = _audible(ours) | _audible(theirs)
    a, b = detail(ours) * audible, detail(theirs) * audible
    passages = np.arange(0, max(1, len(steps) - _PASSAGE // 2), _PASSAGE)
    ab, aa, bb, counts = (np.add.reduceat(terms, passages) for terms in (a * b, a * a, b * b, audible * 1.0))
    whole = np.clip(ab.sum() / np.sqrt(aa.sum() * bb.sum() + 1e-9), 0, 0.99)
    telling = np.sqrt(np.count_nonzero(np.abs(a) > 0.1))
    if np.arctanh(whole) * telling < _SIGNIFICANCE / (1 + vouched):
        return None
    if counts[ab >= _PASSAGE_AGREEMENT * np.sqrt(aa * bb)].sum() < _AGREEING_PASSAGES * counts.sum():
        return None
    summits = ours == maximum_filter1d(np.where(audible, ours, -np.inf), _SUMMIT)
    gains = (maximum_filter1d(_levels(other, steps + round(shift)), 3) - ours)[summits]
    stray = float(np.abs(gains - np.median(gains)).mean())
    is_plain = whole >= _AGREEMENT and stray <= _PLAIN_STRAY
    least_lead = _NOISY_LEAD if stray <= _NOISY_STRAY else _EDITED_LEAD
    if vouched or is_plain or (stray <= _EDITED_STRAY * telling and lead(a, b) >= least_lead):
        return Copy(shift * PEAK_STEP, len(steps) * PEAK_STEP, float(np.median(gains)), stray)
    return None


def lead(a: np.ndarray, b: np.ndarray) -> float:
    """By how much, in Fisher's z, two details agree better than they do a beat or more apart."""
    lags = _convolved(a, b[::-1]) / np.sqrt((a @ a) * (b @ b) + 1e-9)
    rivals = np.r_[0, lags[: len(a) - _BEAT], lags[len(a) + _BEAT :]]
    own, rival = np.arctanh(np.clip([lags[len(a) - 1], rivals.max()], 0, 0.99))
    return float(own - rival)


def _convolved(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """As `scipy.signal.fftconvolve`, whose module would hold up every import for a third of a second."""
    size = scipy.fft.next_fast_len(full := len(a) + len(b) - 1, real=True)
    return scipy.fft.irfft(scipy.fft.rfft(a, size) * scipy.fft.rfft(b, size), size)[:full]


def _levels(outline: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """In dB, between steps too."""
    nearby = np.arange(max(0, int(steps.min())), min(len(outline), int(steps.max()) + 2))
    return np.interp(steps, nearby, 20 * np.log10(outline[nearby]))


def _floor(decibels: np.ndarray) -> np.ndarray:
    return maximum_filter1d(decibels, _PASSAGE) - _DEPTH


def _audible(decibels: np.ndarray) -> np.ndarray:
    return (decibels > _floor(decibels)) & (decibels > -90)


def detail(decibels: np.ndarray) -> np.ndarray:
    """What is left of a level after its slow course has been taken off."""
    smooth = uniform_filter1d(np.maximum(decibels, _floor(decibels)), 3)
    return (smooth - uniform_filter1d(smooth, 9)).clip(-_DETAIL, _DETAIL)
