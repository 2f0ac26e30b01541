"""Sounds that come and go as speech does, and files of kinds that `tests.media` does not write."""

import shlex
import subprocess

import numpy as np
import soundfile
from scipy import signal

from organizer.engine.audio.source import Source
from tests.media import chunk

RATE = 16_000
AMR = {"nb": (b"#!AMR\n", 7, 31, 8), "wb": (b"#!AMR-WB\n", 2, 32, 9)}
"""The signature, the type and bytes of a frame of speech, and the type of one of comfort noise."""


def talk(seconds, seed=0, spans=None):
    """Syllables of a fifth of a second, each with its own pitch and vowel, at about -26 dB. Silent outside `spans`."""
    random, time = np.random.default_rng(seed), np.arange(RATE // 5) / RATE
    syllables = []
    for number in range(seconds * 5):
        pitch = random.uniform(100, 250) * (time + random.uniform(-0.5, 0.5) * time**2)
        vowel = signal.iirpeak(random.uniform(400, 1800), 2, fs=RATE)
        sound = signal.lfilter(*vowel, signal.sawtooth(2 * np.pi * pitch)) * np.hanning(len(time))
        syllables.append(0.05 * sound / sound.std() * (0.03 if number % 5 == 4 else random.uniform(0.7, 1.4)))
    at = np.arange(seconds * RATE) / RATE
    return np.concatenate(syllables) * sum((start <= at) & (at < end) for start, end in spans or [(0, seconds)])


def hiss(seconds, level, seed=0):
    return np.random.default_rng(seed).normal(0, level, seconds * RATE)


def later(samples, delay):
    return np.pad(samples, (delay, 0))[: len(samples)]


def ffmpeg(path, options, *inputs):
    """Each input is a file, or samples (n,) or (channels, n), and becomes a track."""
    arguments = []
    for number, source in enumerate(inputs):
        if not hasattr(source, "suffix"):
            samples, source = source, path.with_name(f".{number}.input")
            soundfile.write(source, np.transpose(samples), RATE, "FLOAT", format="WAV")
        arguments += ["-i", source]
    maps = [word for number in range(len(inputs)) for word in ("-map", str(number))]
    subprocess.run(["ffmpeg", "-v", "error", "-y", *arguments, *maps, *shlex.split(options), path], check=True)
    return path


def amr(band, *seconds):
    """Sound and pauses in turn. In a pause a phone sends comfort noise every 160 ms, and NO_DATA between."""
    signature, speech, size, comfort = AMR[band]
    sound, noise = bytes([speech << 3 | 4, *range(size)]), bytes([comfort << 3 | 4]) + bytes(5)
    pause = (noise + b"\x7c" * 7) * 6 + noise + b"\x7c"
    return signature + b"".join((pause if number % 2 else sound * 50) * length for number, length in enumerate(seconds))


def wav_with(path, chunks):
    soundfile.write(path, talk(1), RATE, "PCM_16", format="WAV")
    path.write_bytes(chunk(b"RIFF", path.read_bytes()[8:] + chunks))
    return path


def analysed(path):
    """What the analysis hears, and the warnings."""
    source = Source(path)
    return np.concatenate([piece.samples for piece in source.pieces()]), source.warnings


def error(samples, wanted):
    """Decibels under what was wanted."""
    return 10 * np.log10(np.sum((samples[: len(wanted)] - wanted) ** 2) / np.sum(wanted**2) + 1e-12)
