"""A short description of each cell, in which cells of one kind of sound lie close together."""

import numpy as np

from organizer.engine import weights
from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays
from organizer.engine.sounds.network import standard_cues

KEY = "sound_traits"
LENGTH = 256
GAMMA = 1.0
"""Of the Gaussian kernel, which naming and teaching share."""
_STEP = 1 / 3  # of a row's root mean square: the best for 16 levels of a normal variable
NORM = LENGTH**0.5 / _STEP
"""The length of an unpacked row, to within rounding."""
_NIBBLES = np.column_stack(np.divmod(np.arange(256), 16)).astype(np.float32) - 7.5


def packed(rows: np.ndarray) -> np.ndarray:
    """The direction of each row, in four bits a trait. In the same bytes, that beats half as many traits in eight."""
    steps = rows / (np.sqrt(np.square(rows).mean(axis=1, keepdims=True)) * _STEP)
    nibbles = np.floor(steps + 8).clip(0, 15).astype(np.uint8)
    return nibbles[:, ::2] << 4 | nibbles[:, 1::2]


def unpacked(stored: np.ndarray) -> np.ndarray:
    return _NIBBLES.take(stored, axis=0).reshape(len(stored), LENGTH)


def projected(rows: np.ndarray, model: dict[str, np.ndarray]) -> np.ndarray:
    """The stored form of standardised cues."""
    return packed(rows @ model["projection"] - model["offset"])


def measure(block: Block) -> Arrays:
    return {KEY: projected(block.once(standard_cues), weights.load("traits"))}


def unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def weight(decibels: np.ndarray) -> np.ndarray:
    """How much a cell counts among others: the root of its amplitude, so that one bang does not outweigh the rest."""
    return 10 ** (decibels / 40)


def around(cells: np.ndarray, reach: int, count: int) -> np.ndarray:
    """The cells (len(cells), 2 * reach + 1) within reach of each. At the ends, the first or last of `count` repeats."""
    return (cells[:, None] + np.arange(-reach, reach + 1)).clip(0, count - 1)


def pooled(stored: np.ndarray, decibels: np.ndarray, cells: np.ndarray, reach: int) -> np.ndarray:
    """The direction of the traits around each of some cells, in which louder cells count for more."""
    needed = np.unique(around(cells, reach, len(stored)))
    weighted = unpacked(stored[needed]) * weight(decibels[needed, None])
    firsts, stops = np.searchsorted(needed, [cells - reach, cells + reach + 1])
    sums = np.zeros((len(cells), LENGTH), np.float32)
    for offset in range(2 * reach + 1):
        inside = firsts + offset < stops
        sums[inside] += weighted[firsts[inside] + offset]
    return unit(sums)


def kernel(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """The Gaussian kernel (n, m) between unit vectors."""
    return np.exp(2 * GAMMA * (these @ those.T - 1))
