"""Faster or slower at the same pitch, by FFmpeg's overlap-add of matching waveforms."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress

import av
import numpy as np

SLOWEST, FASTEST = 0.5, 3.0
_MOST_IN_ONE_PASS = 2.0  # beyond this the filter skips samples where it should blend them


def at_speed(stream: Iterable[np.ndarray], rate: int, speed: float) -> Iterator[np.ndarray]:
    """For stereo arrays (2, n)."""
    if speed == 1:
        yield from stream
        return
    passes = [speed] if speed <= _MOST_IN_ONE_PASS else [math.sqrt(speed)] * 2
    graph = av.filter.Graph()
    graph.threads = 1
    graph.link_nodes(
        graph.add("abuffer", sample_rate=str(rate), sample_fmt="fltp", channel_layout="stereo"),
        *(graph.add("atempo", str(tempo)) for tempo in passes),
        graph.add("aformat", "fltp"),
        graph.add("abuffersink"),
    ).configure()
    for samples in stream:
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "stereo")
        frame.sample_rate = rate
        graph.push(frame)
        yield from _ready(graph)
    graph.push(None)
    yield from _ready(graph)


def _ready(graph: av.filter.Graph) -> Iterator[np.ndarray]:
    with suppress(av.BlockingIOError, av.EOFError):
        while True:
            yield graph.pull().to_ndarray()
