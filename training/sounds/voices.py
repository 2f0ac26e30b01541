"""Voices that the corpus has too few of, made from its speech and songs: singers, drawlers and hesitant talkers."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.ndimage
import scipy.signal

from organizer.engine.grid import RATE
from organizer.engine.runs import runs
from training.corpus import Clip
from training.sounds.gathered import Loose
from training.sounds.players import melody

_PITCH_STEP = 0.01  # seconds


def _sound(samples: np.ndarray) -> Any:
    """Praat places the pulses of unvoiced stretches at random, so it is seeded for each sound."""
    import parselmouth  # for training only, and the benchmarks import this file

    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably(0)")
    return parselmouth.Sound(samples.astype(np.float64), RATE)


def _praat(*arguments: object) -> Any:
    """One of Praat's commands, after the objects that it acts on."""
    from parselmouth.praat import call

    return call(*arguments)


def sung(speech: np.ndarray, rng: np.random.Generator, slowness: float) -> np.ndarray:
    """Speech with its voiced stretches held longer and tuned to a melody, by overlap-add."""
    sound = _sound(speech)
    pitch = sound.to_pitch(_PITCH_STEP, 75, 600)
    hertz, times = pitch.selected_array["frequency"], pitch.xs()
    if np.count_nonzero(hertz) < 50:
        return speech[:0]
    key = np.median(hertz[hertz > 0]) * 2 ** (rng.uniform(1, 10) / 12)
    vibrato, rate, glide = rng.uniform(0, 0.8) ** 2, rng.uniform(4.5, 6.5), rng.integers(3, 10)
    semitones, stretch = np.zeros(len(hertz)), np.ones(len(hertz))
    tune = iter(melody(len(hertz), rng))
    for first, stop in zip(*runs(hertz > 0), strict=True):
        if hertz[first]:
            for start, end in pairwise(np.linspace(first, stop, 2 + (stop - first) // 24).astype(int)):
                scoop = rng.uniform(-1.5, 0.3) * np.exp(-np.arange(end - start) / 2.5)
                semitones[start:] = next(tune) + rng.normal(0, 0.2)
                semitones[start:end] += scoop
                stretch[start:end] = slowness * rng.choice([0.7, 1, 1, 1, 2]) if stop - first > 6 else 1
    semitones = np.convolve(np.pad(semitones, (int(glide) // 2, 0), "edge"), np.ones(glide // 2 + 1), "valid")
    drift = np.convolve(rng.normal(0, rng.uniform(0.2, 0.9), len(hertz)), np.ones(8) / 8, "same")
    wobble = vibrato * np.sin(2 * np.pi * rate * np.cumsum(stretch) * _PITCH_STEP)
    target = key * 2 ** ((semitones / (glide // 2 + 1) + drift + wobble) / 12)
    manipulation = _praat(sound, "To Manipulation", _PITCH_STEP, 75, 600)
    for tier, values in (("Pitch", target), ("Duration", stretch)):
        points = _praat(f"Create {tier}Tier", tier, 0, sound.duration)
        for time, value in zip(times[::2], values[::2], strict=True):
            _praat(points, "Add point", time, value)
        _praat([points, manipulation], f"Replace {tier.lower()} tier")
    return _praat(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32)


def singers(
    speech: Sequence[Clip], count: int, rng: np.random.Generator, slowness: tuple[float, float] = (1.3, 2.8)
) -> Iterator[Loose]:
    for index in rng.choice(len(speech), count, replace=False):
        if len(samples := sung(speech[index].samples()[: 4 * RATE], rng, rng.uniform(*slowness))):
            yield Loose.of(samples, "sung", "singing", "singing", speech[index].group)


def talkers(speech: Sequence[Clip], count: int, rng: np.random.Generator, slowest: float = 1.4) -> Iterator[Loose]:
    """Speech made slower, higher or livelier by the same overlap-add, whose traces must not come to mean singing."""
    for index in rng.choice(len(speech), count, replace=False):
        sound = _sound(speech[index].samples()[: 4 * RATE])
        median, liveliness, slowness = rng.uniform(90, 300), rng.uniform(0.6, 1.4), rng.uniform(0.9, slowest)
        changed = _praat(sound, "Change gender", 75, 600, 1, median, liveliness, slowness)
        yield Loose.of(changed.values[0], "respoken", "speech", "", speech[index].group)


def hesitant(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Talk as people really speak it: on a flatter pitch, and with the odd vowel drawn out while they think."""
    sound = _sound(speech)
    sound = _praat(sound, "Change gender", 60, 600, 1, 0, rng.uniform(0.3, 1), 1)
    pitch = sound.to_pitch(_PITCH_STEP, 60, 600)
    voiced, points = pitch.selected_array["frequency"] > 0, _praat("Create DurationTier", "Duration", 0, sound.duration)
    for first, stop in zip(*runs(voiced), strict=True):
        if voiced[first] and stop - first > 16 and rng.random() < 0.3:
            for frame, stretch in ((stop - 15, 1), (stop - 12, held := rng.uniform(3, 8)), (stop - 4, held), (stop, 1)):
                _praat(points, "Add point", frame * _PITCH_STEP + pitch.x1, stretch)
    manipulation = _praat(sound, "To Manipulation", _PITCH_STEP, 60, 600)
    _praat([points, manipulation], "Replace duration tier")
    return _praat(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32)


def voice_of(mixture: np.ndarray) -> np.ndarray:
    """With the backing damped: a voice wavers, so it is brief in a long window, and steady in a short one.

    Each pass is a harmonic-percussive separation by median filters.
    """
    for window, steady in ((4096, False), (512, True)):
        transform = scipy.signal.ShortTimeFFT.from_window("hann", RATE, window, window // 4 * 3)
        spectra = transform.stft(mixture)
        power = np.square(np.abs(spectra), dtype=np.float32)
        along, across = (scipy.ndimage.median_filter(power, size) for size in ((1, 11), (11, 1)))
        mask = (along if steady else across) / (along + across + 1e-12) * (transform.f > 110)[:, None]
        mixture = transform.istft(spectra * mask, k1=len(mixture))
    return mixture.astype(np.float32)
