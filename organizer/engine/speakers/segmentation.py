"""pyannote's segmentation model (Plaquet and Bredin, 2023): up to three local speakers in ten seconds, two at once.

Local speakers mean nothing outside their window.
"""

from functools import cache

import numpy as np

from organizer.engine import downloads
from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.grid import CELL_SAMPLES, FRAMES_PER_CELL, RATE
from organizer.engine.runtime import Network
from organizer.engine.speakers.rows import ROWS_PER_CELL, TICK, TICKS_PER_ROW

WINDOW_CELLS = 20
"""Blocks start at multiples of this."""
WINDOW_ROWS = WINDOW_CELLS * ROWS_PER_CELL

_POWERSET = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
_FRAME_SAMPLES, _FIELD_SAMPLES = 270, 991  # between the model's frames, and under each
_MARGIN = RATE // 4  # heard each side of a window, since the model is least sure at its ends
_TICKS = ROWS_PER_CELL * TICKS_PER_ROW
_TALKING = 0.62  # for each of two at once. Over a half, as a false overlap gives words to someone else
_LEVELS = 15  # of a stored chance. So few compress well

_network = cache(Network)


def measure_local_speakers(block: Block, voiced: np.ndarray) -> Arrays:
    """The chance (cells, 3, ticks) that each local speaker talks. Only windows with a `voiced` cell are heard."""
    stored = np.zeros((block.cells, 3, _TICKS), np.uint8)
    wanted = np.logical_or.reduceat(voiced, np.arange(0, block.cells, WINDOW_CELLS))
    if wanted.any():
        stored[wanted.repeat(WINDOW_CELLS)[: block.cells]] = np.rint(_heard(block, np.flatnonzero(wanted)) * _LEVELS)
    return {"local_speakers": stored}


def _heard(block: Block, numbers: np.ndarray) -> np.ndarray:
    """The chances (cells, 3, ticks) in some of the block's windows."""
    first = block.core.start // FRAMES_PER_CELL * CELL_SAMPLES
    starts = first + numbers * WINDOW_CELLS * CELL_SAMPLES
    length = min(WINDOW_CELLS * CELL_SAMPLES + 2 * _MARGIN, len(block.samples))
    starts = (starts - _MARGIN).clip(0, len(block.samples) - length)
    windows = np.stack([block.samples[start : start + length] for start in starts])
    windows /= np.abs(windows).max(axis=1, keepdims=True) + np.float32(1e-9)
    chances = np.exp(_network(downloads.SEGMENTATION.path)(windows[:, None])[0]) @ _POWERSET

    ticks = np.flatnonzero(np.isin(np.arange(block.cells * _TICKS) // (WINDOW_CELLS * _TICKS), numbers))
    window = np.arange(len(ticks)) // (WINDOW_CELLS * _TICKS)
    middles = first + (ticks + 0.5) * TICK * RATE - starts[window]
    frames = np.rint((middles - _FIELD_SAMPLES / 2) / _FRAME_SAMPLES).astype(int).clip(0, chances.shape[1] - 1)
    return chances[window, frames].reshape(-1, _TICKS, 3).transpose(0, 2, 1)


def local_speakers(evidence: Evidence, cells: slice = slice(None)) -> np.ndarray:
    """The chances (ticks, 3)."""
    return evidence["local_speakers"][cells].transpose(0, 2, 1).reshape(-1, 3) / np.float32(_LEVELS)


def overlapped(chances: np.ndarray) -> np.ndarray:
    return (chances > _TALKING).sum(axis=1) > 1


def overlapped_rows(ticks: np.ndarray) -> np.ndarray:
    return ticks.reshape(-1, TICKS_PER_ROW).sum(axis=1) > 1


def alone(evidence: Evidence, rows: slice) -> np.ndarray | slice:
    """Picks from some rows those in which no two people are known to talk."""
    if "local_speakers" not in evidence.arrays:
        return slice(None)
    cells = slice(rows.start // ROWS_PER_CELL, -(-rows.stop // ROWS_PER_CELL))
    both = overlapped_rows(overlapped(local_speakers(evidence, cells)))
    return ~both[rows.start % ROWS_PER_CELL :][: rows.stop - rows.start]
