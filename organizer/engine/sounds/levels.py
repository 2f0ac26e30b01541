"""How loud each cell is, against the rest of its recording."""

import numpy as np

from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features.spectrum import FREQUENCIES
from organizer.engine.sounds.cues import MEAN_SQUARE, decibels, frame_power

KEY = "sound_levels"
_LOWEST = -140  # dBFS, stored as 0
_TOP_OCTAVE = slice(int(np.searchsorted(FREQUENCIES, 4000)), None)

EMPTY = -105.0  # dBFS: under the dither of 16-bit audio
LOUD_ROOM = -50.0  # dBFS: a room's tone is seldom recorded louder
QUIET_ROOM = -55.0  # dBFS: and this is usual
FAINTEST_TREBLE = -70.0  # dBFS: shaped dither stays below it
TREBLE_EXCESS = 15.0  # dB over the octave below 8 kHz; white noise sampled at 192 kHz reaches 13.4

_FOREGROUND, _FLOOR = 98, 5  # percentiles of a recording's cells
_PROMINENT, _FAINTEST_SHRILL, _NEGLIGIBLE = 8, 35, 60  # dB under the foreground
_FAINT = 15  # dB over the floor
_ONLY_TREBLE = 40  # dB over all that lies below 8 kHz


def measure(block: Block) -> Arrays:
    """The level up to 8 kHz, in the octave below that, and above it, in whole decibels."""
    top_octave = block.by_cell(block.power[:, _TOP_OCTAVE].sum(axis=1) * MEAN_SQUARE)
    powers = np.stack([block.once(frame_power), top_octave, block.by_cell(block.treble)], axis=2).mean(axis=1)
    return {KEY: np.rint(decibels(powers) - _LOWEST).clip(0, 255).astype(np.uint8)}


def cell_levels(evidence: Evidence) -> np.ndarray:
    """In dBFS, up to 8 kHz."""
    return evidence[KEY][:, 0] + np.float32(_LOWEST)


class Levels:
    """Masks over a recording's cells."""

    def __init__(self, evidence: Evidence) -> None:
        level, top_octave, treble = evidence[KEY].T + np.float32(_LOWEST)
        foreground = np.percentile(np.maximum(level, treble), _FOREGROUND)
        self.empty = level < EMPTY
        self.negligible = self.empty | (level < foreground - _NEGLIGIBLE)
        floor = np.percentile(level[~self.empty], _FLOOR) if not self.empty.all() else EMPTY
        self.faint = level < min(floor + _FAINT, QUIET_ROOM)
        """As faint as a room's tone, or a creaking chair in the pause of a meeting."""
        self.prominent = level > max(LOUD_ROOM, foreground - _PROMINENT)
        """Too loud to be the background of anything else."""
        faintest = max(FAINTEST_TREBLE, foreground - _FAINTEST_SHRILL)
        self.shrill = treble > np.maximum(top_octave + TREBLE_EXCESS, faintest)
        """Something sounds above 8 kHz that is more than the hiss going on upwards."""
        self.only_shrill = self.shrill & (treble > level + _ONLY_TREBLE)
