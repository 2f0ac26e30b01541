"""Made-up surroundings: halls, streets and room tone."""

import numpy as np
import scipy.signal

from organizer.engine.grid import RATE
from organizer.engine.runs import runs
from training import augment
from training.corpus import Clip

_HALF_GRAIN = RATE // 10


def hall(rng: np.random.Generator) -> np.ndarray:
    """A room larger than the corpus's, as an impulse response: direct sound, then a tail whose treble dies first."""
    time = np.linspace(0, 1, round(rng.uniform(0.5, 2) * RATE), dtype=np.float32)
    treble = rng.standard_normal(len(time), np.float32)
    bass = scipy.signal.lfilter([0.5], [1, -0.7], treble).astype(np.float32)
    tail = bass * 1000**-time + treble * 1000 ** (-2 * time)
    tail *= 10 ** (rng.uniform(-10, 4) / 20) / np.linalg.norm(tail)
    tail[0] = 1
    return tail


def street(length: int, rng: np.random.Generator) -> np.ndarray:
    """Of unit level: a town's rumble, and the tyres and engines of cars, whose pitch falls as they pass."""
    time, hertz = np.arange(length) / RATE, np.fft.rfftfreq(length, 1 / RATE) + 20

    def roar() -> np.ndarray:
        tyres = np.exp(-np.square(np.log2(hertz / rng.uniform(750, 1150)) / rng.uniform(0.7, 1.2)))
        shape = tyres + rng.uniform(1, 6) / (1 + (hertz / rng.uniform(60, 140)) ** rng.uniform(1.3, 1.8))
        return augment.at_level(np.fft.irfft(np.fft.rfft(rng.standard_normal(length)) * shape, length), 0)

    samples = roar() * rng.uniform(0.1, 0.8)
    for _ in range(rng.integers(1, 5)):
        along = (time - rng.uniform(-1, time[-1] + 1)) / rng.uniform(0.6, 3)
        nearness = 1 / np.sqrt(1 + along**2)
        firing = rng.uniform(25, 90) * (1 - 0.04 * along * nearness) * np.exp(rng.normal(0, 0.03) * time)
        phase = (2 * np.pi * np.cumsum(firing) / RATE).astype(np.float32)
        engine = sum(rng.random() ** 2 / order * np.sin(order * phase) for order in range(1, 10))
        samples += (roar() + rng.uniform(0, 2) * engine) * nearness * rng.uniform(0.3, 1)
    return augment.at_level(samples, 0).astype(np.float32)


def room_of(clip: Clip, length: int, rng: np.random.Generator) -> np.ndarray | None:
    """The real room behind a talker, of unit level, spun out from grains of their longest pause, if they pause."""
    samples = clip.samples()
    steps = samples[: len(samples) // _HALF_GRAIN * _HALF_GRAIN].reshape(-1, _HALF_GRAIN)
    power = steps.var(axis=1)
    quiet = (power > 1e-9) & (power < min(4 * np.percentile(power, 10), power.max() / 300))
    starts, stops = runs(quiet)
    longest = np.argmax((stops - starts) * quiet[starts])
    pause = steps[starts[longest] : stops[longest]].ravel()
    if not quiet.any() or len(pause) < 4 * _HALF_GRAIN:
        return None
    grain = np.arange(2 * _HALF_GRAIN)
    firsts = rng.integers(len(pause) - len(grain), size=length // _HALF_GRAIN + 2)
    grains = (pause - pause.mean())[firsts[:, None] + grain] * np.sin(np.pi * grain / len(grain), dtype=np.float32)
    return augment.at_level((grains[:-1, _HALF_GRAIN:] + grains[1:, :_HALF_GRAIN]).ravel()[:length], 0)


def room_tone(length: int, rng: np.random.Generator) -> np.ndarray:
    """Hiss of unit level, at times with a building's rumble or mains hum."""
    noise = augment.equalise(augment.coloured_noise(length, rng), rng, rng.uniform(0, 7))
    if rng.random() < 0.4:
        corner = scipy.signal.butter(rng.integers(1, 4), rng.uniform(30, 250), fs=RATE, output="sos")
        swell = np.interp(np.arange(length), np.linspace(0, length, 12), rng.lognormal(0, 0.25, 12))
        rumble = scipy.signal.sosfilt(corner, rng.standard_normal(length)) * swell
        noise = augment.mix(noise, rumble.astype(np.float32), rng.uniform(-25, 0))
    if rng.random() < 0.3:
        harmonics = np.arange(1, 9)[:, None]
        cycle = np.sin(harmonics * np.linspace(0, 2 * np.pi, rng.choice([267, 320]), endpoint=False))
        hum = (cycle * rng.random((8, 1)) ** 2 / harmonics).sum(axis=0).astype(np.float32)
        noise = augment.mix(noise, hum, rng.uniform(-10, 15))
    return augment.at_level(noise, 0)
