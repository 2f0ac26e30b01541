"""The outline of a recording, for drawing: one peak every 20 ms, in a byte."""

from typing import TYPE_CHECKING

import numpy as np

from organizer.engine.evidence import Arrays
from organizer.engine.grid import CELL, HOP

if TYPE_CHECKING:  # the window draws peaks, and should not wait for scipy
    from organizer.engine.blocks import Block

PEAKS_PER_CELL = 25
PEAK_STEP = CELL / PEAKS_PER_CELL
_FLOOR_DB, _DB_STEP = -97.5, 0.5  # a byte then reaches +30 dB, which float recorders use


def measure_peaks(block: "Block") -> Arrays:
    peaks = np.abs(block.by_cell(block.samples.reshape(-1, HOP))).reshape(block.cells, PEAKS_PER_CELL, -1).max(axis=2)
    decibels = 20 * np.log10(peaks + 1e-9)
    return {"peaks": np.rint((decibels - _FLOOR_DB) / _DB_STEP).clip(0, 255).astype(np.uint8)}


def amplitudes(peaks: np.ndarray) -> np.ndarray:
    """Measured peaks as a flat array of amplitudes, one every `PEAK_STEP` seconds, where 1 is full scale."""
    table = 10 ** ((np.arange(256, dtype=np.float32) * _DB_STEP + _FLOOR_DB) / 20)
    return table[peaks.ravel()]
