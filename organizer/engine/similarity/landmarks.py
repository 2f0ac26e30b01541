"""Which recordings may hold the same audio, and at what offset, from hashes of their outlines.

A landmark is a sharp rise in level, with a hash of the outline around it. Those that two recordings share vote for an
offset between them (Wang 2003, with levels in place of spectral peaks).
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from organizer.engine.features.windows import by_stretches
from organizer.engine.similarity.fingerprint import shared_steps

# Libraries hold hashes that were made with these.
_BITS = 24
_BEFORE, _AFTER = 32, 64  # steps of the outline around a landmark
_APART = 30  # steps; a landmark is the sharpest rise for this far either side
_COSINES = scipy.fft.dct(np.eye(_BEFORE + _AFTER, dtype=np.float32), norm="ortho")[:, 3 : 3 + _BITS]

# Chosen on excerpts of training clips at 24 and 48 kbit/s.
_SHIFTS = (0, -0.67, 0.67)  # steps; a trim seldom falls on the grid of the outline
_DELAY = 4  # steps that a codec may put before the audio
_SHORT = 6000  # steps. A recording with few landmarks cannot afford to miss one, and can afford to try more
_TRIES = {True: (15, 6), False: (_APART, 5)}  # if short: steps between landmarks, and bits that are tried both ways
_STRETCH = 60_000  # steps, so that memory does not grow with a recording's length
_NOISE = 0.06  # of a window's coefficients, by which a copy's differ
_VOTE = 9.0  # the log-odds that a hash gives, if it is rare and needs no flip
_WORTH_COMPARING = 11.0  # log-odds. Below, it costs four times the comparisons to propose a hundredth more copies
_MISS = 0.004  # and those that each step of the overlap takes away
_UNTRIMMED, _TOGETHER = 15, 5.0  # steps, and log-odds: most copies start together


@dataclass(frozen=True)
class Landmarks:
    steps: np.ndarray
    """(n,) Where each lies in the outline."""
    hashes: np.ndarray
    """(n,)"""
    doubts: np.ndarray
    """(n,) The log-odds against a copy's having each hash."""


def _smoothed(outline: np.ndarray) -> np.ndarray:
    return uniform_filter1d(uniform_filter1d(np.sqrt(outline), 3), 3)


def _sharpest(smooth: np.ndarray, apart: int) -> np.ndarray:
    """Whether each step has the sharpest rise within `apart` steps."""
    rise = np.zeros_like(smooth)
    rise[2:-2] = smooth[4:] - smooth[:-4]
    return (rise == maximum_filter1d(rise, 2 * apart + 1)) & (rise > 0.01 * smooth)


def _shapes(outline: np.ndarray, apart: int, shifts: Sequence[float], delay: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The steps (n,) of the sharpest rises, and the coefficients (n, shifts, bits) of the outline around them.

    One landmark has a fixed place, so that whole copies share it even in a steady sound, give or take a `delay`.
    """
    smooth = by_stretches(_smoothed, outline, 2)
    steps = np.flatnonzero(by_stretches(partial(_sharpest, apart=apart), smooth, apart + 2))
    fixed = min(_BEFORE, len(outline) // 2) + np.arange(-delay, delay + 1, 2)
    steps = np.union1d(steps, fixed.clip(0, len(outline) - 1))
    windows = sliding_window_view(np.pad(smooth, (_BEFORE + 1, _AFTER + 1), "symmetric"), _BEFORE + _AFTER)
    early, own, late = (windows[steps + shift] @ _COSINES for shift in range(3))
    return steps, np.stack([own + abs(shift) * ((late if shift > 0 else early) - own) for shift in shifts], axis=1)


def _hashed(shapes: np.ndarray) -> np.ndarray:
    return (shapes > 0) @ (1 << np.arange(_BITS))


def to_store(outline: np.ndarray) -> Landmarks:
    steps, shapes = _shapes(outline, _APART, (0,))
    return Landmarks(steps, _hashed(shapes[:, 0]), np.zeros(len(steps)))


def to_seek(outline: np.ndarray) -> Iterator[Landmarks]:
    """What a copy may have stored: a little earlier or later, and with the least certain bits flipped.

    They come for a stretch of the outline at a time, in the order of their hashes.
    """
    for first in range(0, len(outline), _STRETCH):
        yield _variants(outline[first : first + _STRETCH + _SHORT // 2], first)


def _variants(outline: np.ndarray, first: int) -> Landmarks:
    apart, bits = _TRIES[len(outline) < _SHORT]
    steps, shapes = _shapes(outline, apart, _SHIFTS, _DELAY)
    margins = np.abs(shapes) / (_NOISE * np.sqrt(np.square(shapes).mean(axis=2, keepdims=True)) + 1e-9)
    doubtful, flips = np.argsort(margins, axis=2)[..., :bits], (np.arange(2**bits) >> np.arange(bits)[:, None]) & 1
    hashes = (_hashed(shapes)[..., None] ^ ((1 << doubtful) @ flips)).ravel()
    doubts = np.log1p(np.take_along_axis(margins, doubtful, axis=2) @ flips).ravel()
    steps = steps.repeat(len(hashes) // len(steps))
    order = np.lexsort((doubts, hashes))
    firsts = order[np.unique(hashes[order], return_index=True)[1]]
    return Landmarks(first + steps[firsts], hashes[firsts], doubts[firsts])


def proposals(
    sought: Landmarks, length: int, stored: np.ndarray, lengths: Mapping[int, int]
) -> Iterator[tuple[int, int]]:
    """Recordings and offsets in steps, the likeliest first.

    `stored` (n, 3) has the hash, recording and step of each landmark that was found. `length` is that of the seeker's
    outline, and `lengths` of theirs. One vote says something of an excerpt, and nothing of an hour.
    """
    if not len(stored):
        return
    hashes, recordings, steps = stored.T
    ours = np.searchsorted(sought.hashes, hashes)
    offsets, odds = steps - sought.steps[ours], _VOTE - sought.doubts[ours] - np.log(np.bincount(ours)[ours])
    places = (recordings << 32) + offsets
    order = np.argsort(places)
    places, recordings, offsets, so_far = places[order], recordings[order], offsets[order], np.cumsum(odds[order])
    first, stop = (np.searchsorted(places, places + edge) for edge in (-2, 3))
    numbers, which = np.unique(recordings, return_inverse=True)
    shared = shared_steps(length, np.array([lengths[number] for number in numbers.tolist()])[which], offsets)
    odds = so_far[stop - 1] - np.append([0], so_far)[first] + _TOGETHER * (abs(offsets) < _UNTRIMMED)
    odds -= _MISS * np.minimum(shared, _STRETCH)
    possible, proposed = np.flatnonzero((shared > 0) & (odds >= _WORTH_COMPARING)), set[int]()
    for vote in possible[np.argsort(-odds[possible], kind="stable")]:
        if places[vote] not in proposed:
            proposed.update(range(places[vote] - 2, places[vote] + 3))
            yield int(recordings[vote]), int(offsets[vote])
