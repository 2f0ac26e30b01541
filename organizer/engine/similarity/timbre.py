"""The strength of each partial of a pitched sound, whatever the pitch.

A speech encoder hears two notes of one instrument as less alike than one note on two instruments, and its short
frames do not resolve the partials of low notes.
"""

from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from organizer.engine.blocks import Block
from organizer.engine.grid import CELL_SAMPLES, HOP, RATE

PARTIALS = 16
_FRAMES, _SIZE = 4, 2048  # in a cell
_PITCHES = 38 * 2 ** (np.arange(6 * 48) / 48)  # Hz: from a double bass to a piccolo
_REGISTERS = np.linspace(0, len(_PITCHES), 9)
_DEPTH = 1e-3  # in amplitude, under a frame's strongest partial
_RESOLVED = 200  # bins; above it, a step of pitch moves a partial by over a bin, so it is sought more widely
_WINDOW = np.hanning(_SIZE).astype(np.float32)


@cache
def _combs() -> np.ndarray:
    """(bins, pitches), after Camacho's SWIPE: a cosine lobe on the first and each prime partial, falling with pitch."""
    multiples = np.fft.rfftfreq(_SIZE, 1 / RATE)[:, None] / _PITCHES
    weights = np.zeros_like(multiples)
    for partial in (1, 2, 3, 5, 7, 11, 13):
        gap = np.abs(multiples - partial)
        weights += np.where(gap < 0.25, 1, 0.5 * (gap < 0.75))
    combs = weights * np.cos(2 * np.pi * multiples) / np.sqrt(multiples + 0.1)
    return (combs / np.linalg.norm(combs.clip(0), axis=0)).astype(np.float32)


def partials(block: Block) -> np.ndarray:
    """A row for each cell: the partials' levels, the troughs between them, how these move, and the register."""
    step = CELL_SAMPLES // _FRAMES
    own = np.pad(block.samples[block.core.start * HOP : block.core.stop * HOP], (_SIZE - step) // 2)
    spectra = np.abs(scipy.fft.rfft(sliding_window_view(own, _SIZE)[::step] * _WINDOW))
    spectra[:, :3] = 0
    loudest = spectra.max(axis=1, keepdims=True) + np.float32(1e-12)
    roots = np.sqrt(spectra / loudest)
    fits = roots @ _combs() / (np.linalg.norm(roots, axis=1, keepdims=True) + np.float32(1e-6))
    best, strength = fits.argmax(axis=1), fits.max(axis=1, keepdims=True)
    bins = _PITCHES[best, None] * np.arange(1, PARTIALS + 1, 0.5) * (_SIZE / RATE)
    last = spectra.shape[1] - 1
    near = (np.rint(bins).astype(int) + np.arange(-4, 5)[:, None, None]).clip(0, last)
    around = spectra.ravel()[near + np.arange(len(spectra))[:, None] * (last + 1)]
    highest = np.where(bins < _RESOLVED, around[3:6].max(axis=0), around.max(axis=0))
    levels = np.log(highest * (bins < last) / loudest + _DEPTH)
    peaks, troughs = levels[:, ::2], levels[:, 1::2]
    register = np.maximum(1 - np.abs(best[:, None] - _REGISTERS) / _REGISTERS[1], 0)
    frames = np.hstack([peaks, peaks - troughs, np.exp(peaks / 2), register, strength], dtype=np.float32)
    weights = np.sqrt(loudest).reshape(block.cells, 1, _FRAMES)
    weights /= weights.sum(axis=2, keepdims=True)
    moving = np.hstack([np.log(loudest), peaks[:, :6]]).reshape(block.cells, _FRAMES, -1)
    changes = np.diff(moving, axis=1).clip(-3, 3)
    means = (weights @ frames.reshape(block.cells, _FRAMES, -1))[:, 0]
    return np.hstack([means, np.median(changes, axis=1), np.log(np.abs(changes).mean(axis=1) + 0.02)], dtype=np.float32)
