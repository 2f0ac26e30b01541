"""The one clock of the analysis: samples make frames, and frames make cells.

Frame `i` is centred on the middle of the 10 ms that start at `i * FRAME_STEP`.
Cell `j` covers the half second that starts at `j * CELL`.
"""

import math

RATE = 16_000
HOP = 160
FRAME_STEP = HOP / RATE
FRAMES_PER_CELL = 50
CELL_SAMPLES = HOP * FRAMES_PER_CELL
CELL = CELL_SAMPLES / RATE


def rows(start: float, end: float, step: float = CELL) -> slice:
    """The rows, one every `step` seconds, whose middles lie in a span; at least the one that holds its middle."""
    first, stop = math.ceil(start / step - 0.5), math.ceil(end / step - 0.5)
    if stop > first:
        return slice(first, stop)
    middle = int((start + end) / 2 / step)
    return slice(middle, middle + 1)
