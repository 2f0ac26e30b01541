"""What the corpus has too little of, made up: solo singing, lone instruments, streets, halls and room tone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import parselmouth
import scipy.ndimage
import scipy.signal
import tinysoundfont
from parselmouth.praat import call

from organizer.engine.grid import RATE
from organizer.engine.runs import runs
from training import augment
from training.corpus import Clip
from training.similarity import notes
from training.sounds.gathered import Loose

SCALE = np.array([octave * 12 + step for octave in range(-1, 2) for step in (0, 2, 4, 5, 7, 9, 11)])
_PITCH_STEP = 0.01
_HALF_GRAIN = RATE // 10

# General MIDI programs, each range with its lowest and highest note. Bells and effects are everyday sounds.
INSTRUMENTS = [
    (range(8), 40, 84),
    (range(16, 24), 48, 79),
    (range(24, 31), 40, 76),
    (range(32, 37), 28, 52),
    ((40, 41, 110), 55, 88),
    ((42, 43), 30, 64),
    (range(45, 55), 48, 76),
    (range(56, 72), 46, 77),
    (range(72, 78), 60, 90),
    ((11, 12, 15, 104, 105, 106, 107), 52, 80),
]
DRUMS = (35, 36, 38, 40, 42, 44, 46, 41, 45, 48, 49, 51)


def _melody(notes: int, rng: np.random.Generator) -> np.ndarray:
    """Semitones from the key note, mostly by small steps."""
    degrees = 7 + np.cumsum(rng.choice([-3, -2, -1, -1, 0, 0, 1, 1, 2, 3], notes))
    return SCALE[12 - np.abs(np.abs(degrees - 3) % 18 - 9)]


def sung(speech: np.ndarray, rng: np.random.Generator, slowness: float) -> np.ndarray:
    """Speech with its voiced stretches held longer and tuned to a melody, by overlap-add."""
    sound = parselmouth.Sound(speech.astype(np.float64), RATE)
    pitch = sound.to_pitch(_PITCH_STEP, 75, 600)
    hertz, times = pitch.selected_array["frequency"], pitch.xs()
    if np.count_nonzero(hertz) < 50:
        return speech[:0]
    key = np.median(hertz[hertz > 0]) * 2 ** (rng.uniform(1, 10) / 12)
    vibrato, rate, glide = rng.uniform(0, 0.8) ** 2, rng.uniform(4.5, 6.5), rng.integers(3, 10)
    semitones, stretch = np.zeros(len(hertz)), np.ones(len(hertz))
    melody = iter(_melody(len(hertz), rng))
    for first, stop in zip(*runs(hertz > 0), strict=True):
        if hertz[first]:
            for start, end in pairwise(np.linspace(first, stop, 2 + (stop - first) // 24).astype(int)):
                scoop = rng.uniform(-1.5, 0.3) * np.exp(-np.arange(end - start) / 2.5)
                semitones[start:] = next(melody) + rng.normal(0, 0.2)
                semitones[start:end] += scoop
                stretch[start:end] = slowness * rng.choice([0.7, 1, 1, 1, 2]) if stop - first > 6 else 1
    semitones = np.convolve(np.pad(semitones, (int(glide) // 2, 0), "edge"), np.ones(glide // 2 + 1), "valid")
    drift = np.convolve(rng.normal(0, rng.uniform(0.2, 0.9), len(hertz)), np.ones(8) / 8, "same")
    wobble = vibrato * np.sin(2 * np.pi * rate * np.cumsum(stretch) * _PITCH_STEP)
    target = key * 2 ** ((semitones / (glide // 2 + 1) + drift + wobble) / 12)
    manipulation = call(sound, "To Manipulation", _PITCH_STEP, 75, 600)
    for tier, values in (("Pitch", target), ("Duration", stretch)):
        points = call(f"Create {tier}Tier", tier, 0, sound.duration)
        for time, value in zip(times[::2], values[::2], strict=True):
            call(points, "Add point", time, value)
        call([points, manipulation], f"Replace {tier.lower()} tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32)


def singers(
    speech: Sequence[Clip], count: int, rng: np.random.Generator, slowness: tuple[float, float] = (1.3, 2.8)
) -> Iterator[Loose]:
    for index in rng.choice(len(speech), count, replace=False):
        if len(samples := sung(speech[index].samples()[: 4 * RATE], rng, rng.uniform(*slowness))):
            yield Loose.of(samples, "sung", "singing", "singing", speech[index].group)


def talkers(speech: Sequence[Clip], count: int, rng: np.random.Generator, slowest: float = 1.4) -> Iterator[Loose]:
    """Speech made slower, higher or livelier by the same overlap-add, whose traces must not come to mean singing."""
    for index in rng.choice(len(speech), count, replace=False):
        sound = parselmouth.Sound(speech[index].samples()[: 4 * RATE].astype(np.float64), RATE)
        median, liveliness, slowness = rng.uniform(90, 300), rng.uniform(0.6, 1.4), rng.uniform(0.9, slowest)
        changed = call(sound, "Change gender", 75, 600, 1, median, liveliness, slowness)
        yield Loose.of(changed.values[0], "respoken", "speech", "", speech[index].group)


def hesitant(speech: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Talk as people really speak it: on a flatter pitch, and with the odd vowel drawn out while they think."""
    sound = parselmouth.Sound(speech.astype(np.float64), RATE)
    sound = call(sound, "Change gender", 60, 600, 1, 0, rng.uniform(0.3, 1), 1)
    pitch = sound.to_pitch(_PITCH_STEP, 60, 600)
    voiced, points = pitch.selected_array["frequency"] > 0, call("Create DurationTier", "Duration", 0, sound.duration)
    for first, stop in zip(*runs(voiced), strict=True):
        if voiced[first] and stop - first > 16 and rng.random() < 0.3:
            for frame, stretch in ((stop - 15, 1), (stop - 12, held := rng.uniform(3, 8)), (stop - 4, held), (stop, 1)):
                call(points, "Add point", frame * _PITCH_STEP + pitch.x1, stretch)
    manipulation = call(sound, "To Manipulation", _PITCH_STEP, 60, 600)
    call([points, manipulation], "Replace duration tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0].astype(np.float32)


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


def players(count: int, rng: np.random.Generator) -> Iterator[Loose]:
    """Single notes, tunes and drum patterns from the FluidR3 sound font."""
    synth = tinysoundfont.Synth(samplerate=RATE)
    font = synth.sfload(str(next(notes.FOLDER.rglob("FluidR3_GM.sf2"))))

    def hold(keys: Iterable[int], seconds: float) -> np.ndarray:
        for key in keys:
            synth.noteon(0, int(key), int(rng.integers(60, 120)))
        stereo = np.frombuffer(synth.generate(round(seconds * RATE)), np.float32)
        synth.notes_off()
        return stereo[::2] + stereo[1::2]

    score: Sequence[tuple[Iterable[Any], float]]
    for _ in range(count):
        synth.sounds_off()
        hold([], 0.3)
        if drums := rng.random() < 0.25:
            program, beat = int(rng.choice([0, 8, 16, 24, 25, 32, 40])), rng.uniform(0.11, 0.3)
            kit = rng.choice(DRUMS, rng.integers(1, 5))
            bar = [kit[rng.random(len(kit)) < 0.5] for _ in range(8)]
            score = [(kit[:1], 1.0)] if rng.random() < 0.25 else [(keys, beat) for keys in bar * 4]
        else:
            programs, lowest, highest = INSTRUMENTS[rng.integers(len(INSTRUMENTS))]
            program, key, beat = rng.choice(programs), rng.integers(lowest, highest), rng.uniform(0.15, 0.6)
            tune = [([key + step], beat * rng.choice([1, 1, 2])) for step in _melody(round(4 / beat), rng)]
            score = [([key], rng.uniform(1, 4.5))] if rng.random() < 0.6 else tune
        synth.program_select(0, font, 0, int(program), drums)
        samples = np.concatenate([*(hold(keys, seconds) for keys, seconds in score), hold([], 0.4)])
        if peak := np.abs(samples).max():
            yield Loose.of(samples / peak, "played", "instrument", "", f"{drums} {program}")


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
