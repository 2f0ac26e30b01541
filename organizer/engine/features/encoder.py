"""The first two layers of Whisper's encoder, run once for every stage that wants them."""

from functools import cache
from itertools import pairwise

import numpy as np

from organizer.engine import downloads, weights
from organizer.engine.blocks import Block
from organizer.engine.grid import FRAMES_PER_CELL
from organizer.engine.runtime import Network

NAME = downloads.WHISPER.name
WIDTH = 768
"""Layer 1 fills the first half of a row, and layer 2 the second."""
STEPS_PER_CELL = FRAMES_PER_CELL // 2
WINDOW_CELLS = 10  # shorter windows describe sounds worse, and longer ones cost more a second

# In Whisper's log10 units. The loudest cell gets the power of usual speech, with 80 dB of range below its peaks.
_LOUDEST_CELL, _FLOOR = -1.0, -7.0
_FAINTEST = 1e-8  # mel power that is raised no further, so that digital silence stays on the floor


def levelled(log_mel: np.ndarray) -> np.ndarray:
    """Whisper's input (1, frames, 80) for one window, the same at any gain."""
    loudest = max(np.exp(log_mel).reshape(-1, FRAMES_PER_CELL * log_mel.shape[1]).mean(axis=1).max(), _FAINTEST)
    decades = (log_mel - np.float32(np.log(loudest))) * np.float32(1 / np.log(10)) + _LOUDEST_CELL
    return (np.maximum(decades, _FLOOR)[None] + 4) / 4


_network = cache(Network)


def layers(log_mel: np.ndarray) -> np.ndarray:
    """Both layers' outputs (cells, STEPS_PER_CELL, WIDTH) for one window. The model must be in the cache."""
    return _network(downloads.WHISPER.path)(levelled(log_mel))[0].reshape(-1, STEPS_PER_CELL, WIDTH)


def frames(block: Block) -> np.ndarray:
    """For `block.once`: (cells, STEPS_PER_CELL, WIDTH) for the block's own cells.

    Over half of the variance of Whisper's early layers only tells the place in the window, so the usual output at
    each place is taken off.
    """
    log_mel, usual = block.log_mel[block.core], weights.load("encoder")["positions"]
    encoded = np.empty((block.cells, STEPS_PER_CELL, WIDTH), np.float32)
    windows = -(-block.cells // WINDOW_CELLS)
    for first, stop in pairwise(block.cells * window // windows for window in range(windows + 1)):
        output = layers(log_mel[first * FRAMES_PER_CELL : stop * FRAMES_PER_CELL])
        np.subtract(output, usual[: stop - first], out=encoded[first:stop])
    return encoded


def pooled(block: Block) -> np.ndarray:
    """For `block.once`: each cell's mean frame, then the deviation about it, as (cells, 2 * WIDTH)."""
    encoded = block.once(frames)
    mean = np.full(STEPS_PER_CELL, 1 / STEPS_PER_CELL, np.float32) @ encoded
    variance = np.einsum("csw,csw->cw", encoded, encoded) / STEPS_PER_CELL - mean**2
    return np.hstack([mean, np.sqrt(variance.clip(0))])
