"""How each half second is spoken: the encoder's mean frame, and a little prosody from the shared spectrum."""

import numpy as np

from organizer.engine.blocks import Block
from organizer.engine.evidence import Evidence
from organizer.engine.features import encoder
from organizer.engine.features.descriptors import harmonicity, mean_square
from organizer.engine.features.waveform import PEAK_STEP, PEAKS_PER_CELL, amplitudes
from organizer.engine.grid import rows
from organizer.engine.timeline import Segment

PROSODY = 6
"""The last columns of `delivery`."""

_VOICED = 0.6  # harmonic ratio
_PAUSE_DB, _SPOKEN_DB = -30.0, -15.0  # below an utterance's loud peaks


def _prosody(block: Block) -> np.ndarray:
    """Pitch, its spread and its glide, harmonicity, the voiced share and the flux of the level, at 20 ms steps."""
    power = block.power[block.core][::2]
    ratio, lag, energy = (values.reshape(block.cells, -1) for values in (*harmonicity(power), mean_square(power)))
    loud = energy > 0.01 * energy.max(axis=1, keepdims=True)
    voiced, octaves = loud & (ratio > _VOICED), np.log2(6 / lag).clip(-1.2, 1.8)
    step = np.abs(np.diff(octaves))

    def mean(values: np.ndarray, where: np.ndarray) -> np.ndarray:
        return (values * where).sum(axis=1) / (where.sum(axis=1) + 0.5)

    pitch = mean(octaves, voiced)
    columns = (
        pitch,
        mean(np.abs(octaves - pitch[:, None]).clip(max=0.5), voiced),
        mean(step, voiced[:, 1:] & voiced[:, :-1] & (step < 0.25)),
        mean(ratio, loud),
        mean(voiced, loud),
        mean(np.abs(np.diff(np.log(energy))).clip(max=3), loud[:, 1:]),
    )
    return np.stack(columns, axis=1, dtype=np.float32)


def delivery(block: Block) -> np.ndarray:
    """(cells, encoder.WIDTH + PROSODY), the same at any gain. The spread of the encoder's frames adds nothing."""
    return np.hstack([block.once(encoder.pooled)[:, : encoder.WIDTH], _prosody(block)])


def spoken_cells(evidence: Evidence, utterance: Segment) -> tuple[slice, np.ndarray]:
    """The cells of an utterance, and its seconds of actual speech in each."""
    span = rows(utterance.start, utterance.end, PEAK_STEP)
    decibels, first = 20 * np.log10(amplitudes(evidence["peaks"].reshape(-1)[span])), span.start // PEAKS_PER_CELL
    if not len(decibels):
        return slice(0), np.zeros(0)
    below = decibels - np.sort(decibels)[len(decibels) * 19 // 20]
    spoken = np.interp(below, (_PAUSE_DB, _SPOKEN_DB), (0, PEAK_STEP))
    seconds = np.bincount((span.start + np.arange(len(spoken))) // PEAKS_PER_CELL - first, spoken)
    return slice(first, first + len(seconds)), seconds
