"""What each half second sounds like: Lahti's six descriptors for classification, averaged, and how the sound moves.

Six averages tell clean speech from music, but not a song from a voice in a room, nor either from a barking dog.
The further columns are measures of change from the literature on speech and music discrimination. None depends
on the level, and all but `brightness` and `tilt` depend little on the microphone.
"""

import numpy as np

from organizer.engine.blocks import Block
from organizer.engine.features import descriptors as lahti
from organizer.engine.features.cepstra import derivative, mfcc
from organizer.engine.features.spectrum import POWER_FLOOR
from organizer.engine.grid import FRAMES_PER_CELL

PAPER = lahti.NAMES[:6]
_PARTIALS = {"low": slice(3, 40), "high": slice(40, 112)}  # bins of 90 to 1250 Hz, and on to 3500 Hz
_DELAYS = (3, 10, 30, 80)  # frames: a glide, a syllable, a note, a hum
_RATES = {"1": (0, 1.5), "2": (1.5, 3), "4": (3, 6), "8": (6, 10), "15": (10, 20)}  # Hz
_QUEFRENCIES = {"coarse": slice(1, 3), "formant": slice(3, 10), "fine": slice(10, None)}
_VOICED = 0.65  # harmonic ratio; white noise has 0.2

NAMES = (
    *PAPER,
    *("crest_factor", "noise_likeness", "voiced_share", "pitch", "pitch_glide", "pitch_hold", "harmonic_swing"),
    *("level_swing", "level_flux", "attack", "loud_is_voiced", "brightness", "tilt"),
    *(f"{band}_{measure}" for band in _QUEFRENCIES for measure in ("swing", "flux")),
    *(f"{band}_sustain_{delay}" for band in _PARTIALS for delay in _DELAYS),
    *(f"{band}_modulation_{rate}" for band in _PARTIALS for rate in _RATES),
    "pulse",
)


def loudness_weights(decibels: np.ndarray) -> np.ndarray:
    """Weights under which a background 20 dB down counts for a tenth."""
    return 10 ** (decibels / 20)


class _Cells:
    """Statistics of each cell's frames, in which loud frames count most."""

    def __init__(self, decibels: np.ndarray) -> None:
        weights = loudness_weights(decibels).reshape(-1, FRAMES_PER_CELL)
        self.weights = weights / weights.sum(axis=1, keepdims=True)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return np.einsum("cf,cf...->c...", self.weights, values.reshape(*self.weights.shape, *values.shape[1:]))

    def centred(self, values: np.ndarray) -> np.ndarray:
        return values - self.mean(values).repeat(FRAMES_PER_CELL, axis=0)

    def variance(self, values: np.ndarray) -> np.ndarray:
        return self.mean(self.centred(values) ** 2)


def _voicing(cells: _Cells, harmonic: np.ndarray, lag: np.ndarray) -> dict[str, np.ndarray]:
    """Speech glides from pitch to pitch, and music holds each."""
    voiced, octaves = harmonic > _VOICED, np.log2(lag)
    step = np.abs(octaves - np.roll(octaves, 2))
    continuous = voiced & np.roll(voiced, 2) & (step < 0.15)
    share = cells.mean(voiced)
    return {
        "voiced_share": share,
        "pitch": cells.mean(voiced * (2 - octaves)) / (share + 0.1),
        "pitch_glide": cells.mean(continuous & (step > 0.01)),
        "pitch_hold": cells.mean(continuous & (step < 0.005)),
        "harmonic_swing": np.sqrt(cells.variance(harmonic)),
    }


def _dynamics(cells: _Cells, decibels: np.ndarray, harmonic: np.ndarray) -> dict[str, np.ndarray]:
    """Speech is loudest in its vowels, and a struck thing rises faster than it dies away."""
    slope = derivative(decibels).clip(-10, 10)
    swing, flux = np.sqrt(cells.variance(decibels)), np.sqrt(cells.mean(slope**2))
    return {
        "level_swing": np.log(swing + 0.3),
        "level_flux": np.log(flux + 0.05),
        "attack": np.arcsinh(cells.mean(slope**3) / (flux + 0.05) ** 3),
        "loud_is_voiced": cells.mean(cells.centred(decibels) * cells.centred(harmonic)) / (swing + 0.3),
    }


def _timbre(cells: _Cells, cepstra: np.ndarray) -> dict[str, np.ndarray]:
    means, swings, fluxes = cells.mean(cepstra), cells.variance(cepstra), cells.mean(derivative(cepstra) ** 2)
    columns = {"brightness": -means[:, 1], "tilt": means[:, 2]}
    for band, chosen in _QUEFRENCIES.items():
        columns[f"{band}_swing"] = np.log(swings[:, chosen].mean(axis=1) + 0.1)
        columns[f"{band}_flux"] = np.log(fluxes[:, chosen].mean(axis=1) + 0.01)
    return columns


def _sustain(cells: _Cells, power: np.ndarray) -> dict[str, np.ndarray]:
    """How far the lines of the spectrum are still in place after each delay."""
    magnitude = np.sqrt(power + np.float32(POWER_FLOOR))
    lines = magnitude / lahti.smoothed(magnitude) - 1
    columns = {}
    for band, bins in _PARTIALS.items():
        unit = lines[:, bins] / (np.linalg.norm(lines[:, bins], axis=1, keepdims=True) + np.float32(0.01))
        for delay in _DELAYS:
            step = min(delay, len(unit) // 2)
            kept = np.einsum("ij,ij->i", unit[step:], unit[:-step])
            columns[f"{band}_sustain_{delay}"] = cells.mean(np.pad(kept, (step // 2, step - step // 2), "symmetric"))
    return columns


def _rhythm(modulation: np.ndarray) -> dict[str, np.ndarray]:
    """Syllables come about four a second, and those of a laugh come evenly."""
    rates, bands = lahti.MODULATIONS, {"low": modulation[:, :4].mean(axis=1), "high": modulation[:, 4:9].mean(axis=1)}
    columns = {
        f"{band}_modulation_{rate}": np.log(swings[:, (rates > low) & (rates <= high)].mean(axis=1) + 0.005)
        for band, swings in bands.items()
        for rate, (low, high) in _RATES.items()
    }
    syllabic = (bands["low"] + bands["high"])[:, (rates > 3) & (rates <= 10)] + 0.005
    return columns | {"pulse": np.log(syllabic.max(axis=1) / syllabic.mean(axis=1))}


def texture(block: Block) -> np.ndarray:
    """(cells with margins, len(NAMES)) as float32. Measures of spread are logarithms, which suits a Gaussian."""
    frames = dict(zip(lahti.NAMES, block.once(lahti.descriptors).T, strict=True))
    cells = _Cells(frames["energy"])
    frames["power_variance"] = np.log(frames["power_variance"].clip(0.1, 500))
    frames["crest_factor"] = np.log(frames["crest_factor"])
    columns = (
        {name: cells.mean(frames[name]) for name in (*PAPER, "crest_factor", "noise_likeness")}
        | _voicing(cells, frames["harmonic_ratio"], frames["lag"])
        | _dynamics(cells, frames["energy"], frames["harmonic_ratio"])
        | _timbre(cells, block.once(mfcc))
        | _sustain(cells, block.power)
        | _rhythm(block.once(lahti.modulation_spectra))
    )
    return np.stack([columns[name] for name in NAMES], axis=1, dtype=np.float32)


def own_cells(block: Block) -> slice:
    """The rows of `texture` that are not margin."""
    return slice(block.core.start // FRAMES_PER_CELL, block.core.stop // FRAMES_PER_CELL)
