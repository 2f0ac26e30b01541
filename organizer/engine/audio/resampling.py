"""Changing the rate of a stream without moving it in time, and from there the 16 kHz pieces of the analysis."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from organizer.engine.audio.channels import in_multiples
from organizer.engine.audio.downmix import STEPS_PER_SECOND, steady
from organizer.engine.audio.piece import Piece
from organizer.engine.grid import HOP, RATE

MEMORY_STEPS = 5
_STEP = RATE // STEPS_PER_SECOND
_RAMPS = np.linspace([1, 0], [0, 1], _STEP, dtype=np.float32).T.copy()


def resampled(stream: Iterable[np.ndarray], rate: float, new_rate: float) -> Iterator[np.ndarray]:
    """Float32 arrays (channels, n), all with the same channels. Some of those returned may be empty."""
    if rate == new_rate:
        yield from stream
        return
    resampler = None
    for samples in stream:
        resampler = resampler or soxr.ResampleStream(rate, new_rate, len(samples))
        yield resampler.resample_chunk(np.ascontiguousarray(samples.T)).T
    if resampler:
        yield resampler.resample_chunk(np.zeros((0, len(samples)), np.float32), last=True).T


class _FramePower:
    """The mean square of each 10 ms of a stream that passes through."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._powers = np.zeros(0, np.float32)

    def watch(self, stream: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        frames = passed = 0
        rest = np.zeros(0, np.float32)
        for samples in stream:
            wide = np.concatenate([rest, samples[0]]) if len(rest) else samples[0]
            count = (passed + len(wide)) * RATE // (HOP * self._rate) - frames
            edges = np.arange(frames, frames + count + 1) * HOP * self._rate // RATE - passed
            if self._rate * HOP % RATE:
                sums = np.add.reduceat(np.square(wide[: edges[-1]]), edges[:-1]) if count else rest[:0]
            else:
                framed = wide[: edges[-1]].reshape(count, self._rate * HOP // RATE)
                sums = np.vecdot(framed, framed)
            self._powers = np.concatenate([self._powers, sums / np.diff(edges)], dtype=np.float32)
            frames, passed, rest = frames + count, passed + int(edges[-1]), wide[edges[-1] :]
            yield samples

    def take(self, count: int) -> np.ndarray:
        taken, self._powers = self._powers[:count], self._powers[count:]
        return taken if len(taken) == count else np.pad(taken, (0, count - len(taken)))


def as_pieces(stream: Iterable[np.ndarray], rate: int) -> Iterator[Piece]:
    """Arrays (1, n) in. A piece depends on the `MEMORY_STEPS` of the downmix before it, and on nothing earlier."""
    return _without_offset(_split(stream, rate))


def _split(stream: Iterable[np.ndarray], rate: int) -> Iterator[Piece]:
    """The treble is the power that resampling took away, which spares a second filter at the high rate."""
    if rate == RATE:
        for (samples,) in in_multiples(stream, _STEP):
            yield Piece(samples, np.zeros(len(samples) // HOP, np.float32))
        return
    wide = _FramePower(rate)
    for (samples,) in in_multiples(resampled(wide.watch(stream), rate, RATE), _STEP):
        framed = samples[: len(samples) // HOP * HOP].reshape(-1, HOP)
        yield Piece(samples, np.maximum(wide.take(len(framed)) - np.vecdot(framed, framed) / HOP, 0))


def _without_offset(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Cheap recorders add a steady offset, which would pass for sound."""
    mean = offset = None
    for samples, treble, _ in pieces:
        steps = samples.reshape(-1, min(_STEP, len(samples)))
        means = steps.sum(axis=1) / steps.shape[1]
        earlier = np.append([means[0] if mean is None else mean], means[:-1])
        offsets = steady(means, earlier)
        starts = np.append([offsets[0] if offset is None else offset], offsets[:-1]) * (means != 0)
        mean, offset = means[-1], offsets[-1]
        yield Piece(samples - (np.stack([starts, offsets], axis=1) @ _RAMPS[:, : steps.shape[1]]).ravel(), treble)
