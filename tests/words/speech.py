"""Speech with known words and times, by FFmpeg's flite."""

import re
import subprocess
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from organizer.engine.grid import RATE
from organizer.engine.timeline import Segment
from organizer.engine.words.transcription import Passage, Recording, transcribe

LINES = [
    "The boats came back to the harbor before the storm.",
    "My sister keeps her old letters in a wooden box.",
    "We are going to buy a new kitchen next summer.",
    "The train to the city leaves early in the morning.",
    "He forgot his glasses on the table again.",
    "A little dog was sleeping under the apple tree.",
    "They talked about music until it was dark outside.",
    "Please remember to close the window when you leave.",
]


@cache
def say(text, voice="rms"):
    """From the first sound to the last."""
    source = f"flite=text='{text}':voice={voice}"
    command = ["ffmpeg", "-f", "lavfi", "-i", source, "-ar", str(RATE), "-f", "f32le", "-"]
    samples = np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, np.float32)
    loud = np.flatnonzero(np.abs(samples) > 0.02)
    return samples[loud[0] : loud[-1]]


def plain(text):
    return re.findall(r"\w+", text.lower())


@dataclass
class Talk:
    samples: np.ndarray
    turns: list[Segment]
    reads: list[Segment] = field(default_factory=list)

    def read(self, start, end):
        self.reads.append(Segment(start, end))
        return self.samples[round(start * RATE) : round(end * RATE)]

    def recording(self, key="talk", **options):
        return Recording(key, self.read, self.turns, **options)


def talk(sounds, pause=1.0):
    """Texts or samples, by two speakers in turn, in a quiet room."""
    parts, turns = [np.zeros(round(pause * RATE))], []
    for number, sound in enumerate(sounds):
        samples = say(sound, ("rms", "slt")[number % 2]) if isinstance(sound, str) else sound
        start = sum(map(len, parts)) / RATE
        turns.append(Segment(start, start + len(samples) / RATE, "AB"[number % 2]))
        parts += [samples, parts[0]]
    joined = np.concatenate(parts)
    return Talk((joined + np.random.default_rng(0).normal(0, 3e-4, len(joined))).astype(np.float32), turns)


def passages(whisper, *recordings, **options):
    return [result for result in transcribe(whisper, recordings, **options) if isinstance(result, Passage)]


def words(whisper, recording):
    return [word for passage in passages(whisper, recording) for word in passage.words]
