"""The 46 prosodic features of an utterance (Lahti 4.3).

The paper names 21 of them, in Table 12. The others complete its families: rises beside falls, the extremes beside
the means, and the lengths of voiced, unvoiced and silent stretches.
"""

from collections.abc import Sequence

import numpy as np

from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features import pitch, spectrum
from organizer.engine.grid import CELL, FRAME_STEP, HOP, rows
from organizer.engine.runs import runs
from organizer.engine.timeline import Segment

_F0 = ("Mean", "Median", "Max", "Min", "Range", "fracMax", "fracMin", "fracRange", "F0Var")
_MOVES = ("GDposav", "GDrisemax", "GDriseav", "GDmaxriseav", "GDnegav", "GDfallmax", "GDfallav", "GDmaxfallav")
LEVELS = ("MeanInt", "MedianInt", "MaxInt", "MinInt", "fracMaxInt", "fracMinInt")
"""The features that depend on the recorder's gain."""
_SPREADS = ("IntRange", "fracIntRange", "IntVar", "Norm_intvar")
_LENGTHS = ("Vmean", "Vmax", "Umean", "Umax", "Smean", "Smax", "Vshort", "Vlong", "Ushort", "Slong")
_SHARES = ("Vratio", "Sratio", "Vrate", "Norm_f0var", "F0Slope")
_QUALITY = ("Jitter", "Shimmer", "LFE500", "LFE1000")
NAMES = (*_F0, *_MOVES, *LEVELS, *_SPREADS, *_LENGTHS, *_SHARES, *_QUALITY)

_FLOOR_DB, _DB_STEP = -97.5, 0.5
_SILENCE_DB = 30  # below the utterance's loud frames
_SHORT, _LONG = 0.1, 0.3  # seconds


def measure_prosody(block: Block) -> Arrays:
    """F0 and intensity for each frame, and voice quality for each cell."""
    found = pitch.track(block.samples)
    power = np.square(block.samples).reshape(-1, HOP).mean(axis=1)
    decibels = 10 * np.log10(np.convolve(power, np.ones(3) / 3, "same") + 1e-12)
    cell = np.floor((found.times - block.core.start * FRAME_STEP) / CELL).astype(int)
    quality = []
    for values in (found.periods, found.amplitudes):
        change = found.perturbation(values)
        own = (cell >= 0) & (cell < block.cells) & ~np.isnan(change)
        counts = np.bincount(cell[own], minlength=block.cells)
        quality.append(np.bincount(cell[own], change[own], block.cells) / counts.clip(1))
    spectra = block.by_cell(block.power).sum(axis=1)
    quality += [spectra[:, top > spectrum.FREQUENCIES].sum(1) / (spectra.sum(1) + 1e-20) for top in (500, 1000)]
    return {
        "prosody_f0": block.by_cell(found.contour).astype(np.float16),
        "prosody_level": np.rint((block.by_cell(decibels) - _FLOOR_DB) / _DB_STEP).clip(0, 255).astype(np.uint8),
        "prosody_quality": np.stack(quality, axis=1).astype(np.float16),
    }


def features(evidence: Evidence, utterances: Sequence[Segment]) -> np.ndarray:
    """The features (utterances, 46) in the order of `NAMES`. An utterance with no voiced frame has all zeros."""
    described = np.zeros((len(utterances), len(NAMES)), np.float32)
    for row, utterance in zip(described, utterances, strict=True):
        frames, cells = rows(utterance.start, utterance.end, FRAME_STEP), rows(utterance.start, utterance.end)
        f0 = evidence["prosody_f0"].reshape(-1)[frames].astype(float)
        if f0.any():
            level = evidence["prosody_level"].reshape(-1)[frames] * _DB_STEP + _FLOOR_DB
            quality = _quality(*(evidence[f"prosody_{name}"][cells] for name in ("quality", "f0", "level")))
            row[:] = [*_distribution(f0[f0 > 0]), *_moves(f0), *_intensity(level, f0), *_timing(level, f0), *quality]
    return described


def _distribution(values: np.ndarray) -> list[float]:
    least, low, median, high, most = np.sort(values)[
        np.rint(np.array([0, 0.05, 0.5, 0.95, 1]) * (len(values) - 1)).astype(int)
    ]
    return [values.mean(), median, most, least, most - least, high, low, high - low, values.var()]


def _mean_and_max(values: np.ndarray) -> list[float]:
    return [values.mean(), values.max()] if len(values) else [0.0, 0.0]


def _moves(f0: np.ndarray) -> list[float]:
    """The size (Hz) and steepness (Hz a cycle) of each unbroken rise, then of each fall, within voiced segments."""
    steps = np.append(np.diff(f0) * ((f0[1:] > 0) & (f0[:-1] > 0)), [0])
    starts, _ = runs(np.sign(steps))
    change, cycles = np.add.reduceat(steps, starts), np.add.reduceat(f0 * FRAME_STEP, starts)
    return [
        value
        for own in (change > 0, change < 0)
        for values in (change[own], change[own] / cycles[own])
        for value in _mean_and_max(np.abs(values))
    ]


def _segment_spread(values: np.ndarray, voiced: np.ndarray) -> float:
    """How much the width of the values differs between voiced segments, as a share of the mean width."""
    starts, _ = runs(voiced)
    widths = (np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts))[voiced[starts]]
    return widths.std() / (widths.mean() + 1e-6)


def _intensity(level: np.ndarray, f0: np.ndarray) -> list[float]:
    mean, median, most, least, whole, high, low, inner, variance = _distribution(level[f0 > 0])
    return [mean, median, most, least, high, low, whole, inner, variance, _segment_spread(level, f0 > 0)]


def _timing(level: np.ndarray, f0: np.ndarray) -> list[float]:
    """Lengths and shares of voiced, unvoiced and silent stretches, from the first voiced frame to the last."""
    frames = np.flatnonzero(f0)
    spoken = slice(frames[0], frames[-1] + 1)
    states = np.where(f0 > 0, 0, np.where(level > level[frames].max() - _SILENCE_DB, 1, 2))[spoken]
    starts, stops = runs(states)
    voiced, unvoiced, silent = ((stops - starts)[states[starts] == state] * FRAME_STEP for state in range(3))
    counted = (voiced < _SHORT, voiced > _LONG, unvoiced < _SHORT, silent > _LONG)
    speech, time = voiced.sum() + unvoiced.sum(), (frames - frames.mean()) * FRAME_STEP
    return [
        *(value for lengths in (voiced, unvoiced, silent) for value in _mean_and_max(lengths)),
        *(hits.sum() / max(len(hits), 1) for hits in counted),
        voiced.sum() / max(unvoiced.sum(), _SHORT),
        silent.sum() / speech,
        len(voiced) / (speech + silent.sum()),
        _segment_spread(f0, f0 > 0),
        time @ np.log2(f0[frames]) / (time @ time + 1e-6),
    ]


def _quality(quality: np.ndarray, f0: np.ndarray, level: np.ndarray) -> list[float]:
    """Perturbations weighted by each cell's cycles, and shares of energy by its energy."""
    cycles = f0.sum(axis=1, dtype=float) + 1e-6
    energy = (10 ** (level * _DB_STEP / 10)).sum(axis=1)
    return [*(cycles @ quality[:, :2] / cycles.sum()), *(energy @ quality[:, 2:] / energy.sum())]
