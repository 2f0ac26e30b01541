"""The frames in which the classic method compares voices: one every 50 ms, of cepstra and pitch.

The paper uses the first MFCCs. These are the 20 combinations of 79 MFCCs, pitch and harmonic ratio that best tell
training speakers apart, best first, scaled so that the frames of one voice have about unit covariance.
"""

from collections.abc import Sequence

import numpy as np
import scipy.fft
from scipy.ndimage import median_filter

from organizer.engine import weights
from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features.cepstra import log_bands
from organizer.engine.features.descriptors import NAMES, descriptors, level
from organizer.engine.grid import CELL, FRAMES_PER_CELL, rows
from organizer.engine.speakers import activity
from organizer.engine.timeline import Segment

MODEL = "lahti_voices"
SIZE = 20
STEPS_PER_CELL = 10
STEP = CELL / STEPS_PER_CELL
_STRIDE = FRAMES_PER_CELL // STEPS_PER_CELL
_MIDDLES = slice(_STRIDE // 2, None, _STRIDE)
_VOICED = 0.6  # harmonic ratio
_SCALE = 16  # a byte then holds eight deviations each way
_SURROUNDINGS = 20  # steps each side of a span, in which its background may be heard


def cepstra_and_pitch(block: Block) -> np.ndarray:
    """(steps, 81) for the block's own cells. Between voiced frames, the pitch is interpolated."""
    power = block.power[block.core].reshape(-1, _STRIDE, block.power.shape[1])[:, 1:-1].mean(axis=1)
    columns = block.once(descriptors)[block.core][_MIDDLES]
    harmonic, lag = (columns[:, NAMES.index(name)] for name in ("harmonic_ratio", "lag"))
    voiced = np.flatnonzero(harmonic >= min(_VOICED, harmonic.max()))
    pitch = np.interp(np.arange(len(lag)), voiced, median_filter(np.log2(lag[voiced]), 5, mode="nearest"))
    cepstra = scipy.fft.dct(log_bands(power, 80), norm="ortho")[:, 1:]
    return np.column_stack([cepstra, pitch, harmonic]).astype(np.float32)


def levels(block: Block) -> np.ndarray:
    """(steps, 2): what the two voice activity detectors go by, in dB, as bytes."""
    decibels = np.column_stack([block.once(level) + 140, activity.divergence(block)])
    return np.rint(decibels[block.core][_MIDDLES]).clip(0, 255).astype(np.uint8)


def measure_timbre(block: Block) -> Arrays:
    model = weights.load(MODEL)
    frames = (cepstra_and_pitch(block) - model["centre"]) @ model["projection"]
    return {
        "bic_levels": levels(block).reshape(block.cells, STEPS_PER_CELL, 2),
        "bic_frames": np.rint(frames * _SCALE).clip(-127, 127).astype(np.int8).reshape(block.cells, -1, SIZE),
    }


def spoken_steps(evidence: Evidence, spans: Sequence[Segment]) -> np.ndarray:
    """The numbers of the steps in which a voice is heard. A span in which none is heard is taken whole."""
    decibels, found = evidence["bic_levels"].reshape(-1, 2), [np.zeros(0, int)]
    for span in spans:
        steps = np.arange(*rows(span.start, span.end, STEP).indices(len(decibels)))
        if len(steps):
            first = max(0, steps[0] - _SURROUNDINGS)
            heard = activity.active(*decibels[first : steps[-1] + _SURROUNDINGS].T.astype(np.float32))[steps - first]
            found.append(steps[heard] if heard.any() else steps)
    return np.unique(np.concatenate(found))


def frames_at(evidence: Evidence, steps: np.ndarray) -> np.ndarray:
    """(len(steps), SIZE)."""
    return evidence["bic_frames"].reshape(-1, SIZE)[steps] / np.float32(_SCALE)
