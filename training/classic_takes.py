"""Short labelled recordings, measured once, on which the class hierarchy and Arias's detectors are trained."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.signal

from organizer.engine.blocks import Block, blocks_of
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features import texture
from organizer.engine.grid import CELL, CELL_SAMPLES, HOP, RATE
from organizer.engine.measure import measure
from organizer.engine.sounds import arias
from organizer.engine.sounds.hierarchy import BayesianClassifier
from training import augment, corpus
from training.corpus import Clip

MINUTES = {"speech": 90, "music": 80, "environment": 80, "applause": 8, "laughter": 12}
LONGEST = 10.0
FOLDS = 5
CACHE = corpus.WORK / "classic_takes.npz"


@dataclass(frozen=True)
class Take:
    """`kind` is the corpus's. `evidence` also holds Arias's vectors, and "fall": how far under the sound's
    loud parts each 10 ms was, in dB, before any background was added."""

    kind: str
    fold: int
    over_music: bool
    evidence: Evidence

    @property
    def fall(self) -> np.ndarray:
        return self.evidence["fall"]


class Vectors:
    """A stage that keeps what Arias's detectors are given."""

    model = "arias-vectors"

    def measure(self, block: Block) -> Arrays:
        context = len(texture.NAMES)
        speech, others = (
            arias.features(block, sound).astype(np.float16).reshape(block.cells, -1, size + context)
            for sound, size in (("speech", 18), ("music", 29))
        )
        return {
            "cepstral": speech[..., :-context],
            "spectral": others[..., :-context],
            "context": others[:, 0, -context:],
        }


def vectors(evidence: Evidence, sound: str) -> np.ndarray:
    """`arias.features` again, from what `Vectors` kept."""
    papers = evidence["cepstral" if sound == "speech" else "spectral"]
    return np.hstack([papers.reshape(-1, papers.shape[2]), evidence["context"].repeat(papers.shape[1], axis=0)])


def measured(samples: np.ndarray) -> Evidence:
    return measure(blocks_of(samples), [BayesianClassifier({}), Vectors()])


def fall(samples: np.ndarray) -> np.ndarray:
    frames = np.pad(samples, (0, -len(samples) % CELL_SAMPLES)).reshape(-1, HOP)
    decibels = 10 * np.log10(np.mean(np.square(frames), axis=1) + 1e-14)
    loud = np.percentile(decibels[decibels >= decibels.max() - 40], 95)
    return (loud - decibels).astype(np.float16).reshape(-1, CELL_SAMPLES // HOP)


def fold_of(clip: Clip) -> int:
    """noise_of_life has one group for each sound, which would put all of a sound in one fold."""
    return zlib.crc32(clip.file.encode()) % FOLDS if clip.corpus == "noise_of_life" else clip.fold(FOLDS)


def _draw(clips: list[Clip], rng: np.random.Generator) -> Iterator[Clip]:
    """Endlessly, with large corpora and long clips held back."""
    seconds: Counter[str] = Counter()
    for clip in clips:
        seconds[clip.corpus] += clip.seconds
    chances = np.array([max(clip.seconds / LONGEST, 1) / seconds[clip.corpus] ** 0.4 for clip in clips])
    while True:
        yield from (clips[i] for i in rng.choice(len(clips), 1000, p=chances / chances.sum()))


def _excerpt(clip: Clip, rng: np.random.Generator) -> np.ndarray:
    """A part of a clip. All but speech may be played faster or slower, as there are few sources of it."""
    samples = clip.samples()
    length = int(RATE * (rng.uniform(0.6, 2.5) if rng.random() < 0.15 else LONGEST))
    start = rng.integers(max(1, len(samples) - length))
    samples = samples[start : start + length]
    if clip.kind != "speech" and rng.random() < 0.6:
        samples = scipy.signal.resample_poly(samples, rng.integers(16, 26), 20).astype(np.float32)
    return samples


def _recorded(sound: np.ndarray, bed: np.ndarray | None, rng: np.random.Generator) -> Evidence:
    if bed is None and rng.random() < 0.4:
        sound = np.pad(sound, rng.integers(0, 2 * RATE, 2))
    samples = sound if bed is None else augment.mix(sound, bed, rng.uniform(5, 20))
    if rng.random() < 0.8:
        samples = augment.mix(samples, augment.coloured_noise(len(samples), rng), rng.uniform(25, 60))
    if rng.random() < 0.75:
        samples = augment.degrade(samples, rng, "train", codecs=0.08)
    evidence = measured(augment.at_level(samples, -25))
    return Evidence(evidence.duration, (), {**evidence.arrays, "fall": fall(sound)})


def _make() -> Iterator[Take]:
    rng = np.random.default_rng(0)
    drawn = {kind: _draw(corpus.clips("train", kind=kind), rng) for kind in MINUTES}
    for kind, minutes in MINUTES.items():
        seconds = 0.0
        while seconds < minutes * 60:
            clip = next(drawn[kind])
            sound = _excerpt(clip, rng)
            if augment.rms(sound) < 1e-5:
                continue
            under = rng.choice(["music", "environment", ""], p=[0.1, 0.1, 0.8]) if kind == "speech" else ""
            bed = _excerpt(next(c for c in drawn[under] if fold_of(c) == fold_of(clip)), rng) if under else None
            seconds += len(sound) / RATE
            yield Take(kind, fold_of(clip), under == "music", _recorded(sound, bed, rng))
    for number in range(60):
        yield Take("environment", number % FOLDS, False, _recorded(augment.coloured_noise(4 * RATE, rng), None, rng))


@cache
def takes() -> list[Take]:
    if not CACHE.exists():
        made = list(_make())
        np.savez(
            CACHE,
            kinds=[take.kind for take in made],
            folds=[take.fold for take in made],
            beds=[take.over_music for take in made],
            cells=[len(take.fall) for take in made],
            **{name: np.concatenate([take.evidence[name] for take in made]) for name in made[0].evidence.arrays},
        )
    arrays = dict(np.load(CACHE))
    kinds, folds, beds, cells = (arrays.pop(name) for name in ("kinds", "folds", "beds", "cells"))
    return [
        Take(
            str(kind),
            int(fold),
            bool(bed),
            Evidence(size * CELL, (), {n: a[stop - size : stop] for n, a in arrays.items()}),
        )
        for kind, fold, bed, size, stop in zip(kinds, folds, beds, cells, cells.cumsum(), strict=True)
    ]
