"""Changing the rate of a stream, without moving it in time."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr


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
