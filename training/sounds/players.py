"""Lone instruments, played from a sound font."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from organizer.engine.grid import RATE
from training.similarity import notes
from training.sounds.gathered import Loose

SCALE = np.array([octave * 12 + step for octave in range(-1, 2) for step in (0, 2, 4, 5, 7, 9, 11)])
"""Three octaves of the major scale, in semitones."""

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


def melody(length: int, rng: np.random.Generator) -> np.ndarray:
    """Semitones from the key note, mostly by small steps."""
    degrees = 7 + np.cumsum(rng.choice([-3, -2, -1, -1, 0, 0, 1, 1, 2, 3], length))
    return SCALE[12 - np.abs(np.abs(degrees - 3) % 18 - 9)]


def players(count: int, rng: np.random.Generator) -> Iterator[Loose]:
    """Single notes, tunes and drum patterns from the FluidR3 sound font."""
    import tinysoundfont  # for training only, and the benchmarks import this file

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
            tune = [([key + step], beat * rng.choice([1, 1, 2])) for step in melody(round(4 / beat), rng)]
            score = [([key], rng.uniform(1, 4.5))] if rng.random() < 0.6 else tune
        synth.program_select(0, font, 0, int(program), drums)
        samples = np.concatenate([*(hold(keys, seconds) for keys, seconds in score), hold([], 0.4)])
        if peak := np.abs(samples).max():
            yield Loose.of(samples / peak, "played", "instrument", "", f"{drums} {program}")
