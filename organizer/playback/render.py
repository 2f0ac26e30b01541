"""From a queue of spans to the stereo samples that are heard."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from organizer.engine.audio.channels import with_channels
from organizer.engine.audio.fades import faded
from organizer.engine.audio.source import Source, UnreadableAudio
from organizer.playback.loudness import levelled
from organizer.playback.spans import Cue, Position, Span, runs
from organizer.playback.tempo import at_speed

_CHUNK = 0.15  # seconds decoded at a time; the first sound waits for one


class Renderer:
    """Keeps the last file open, since a queue, like a listener, mostly goes on within one recording."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._source: Source | None = None

    def release(self) -> None:
        self._source = None

    def _open(self, path: Path) -> Source:
        if self._source is None or self._source.path != path:
            self._source = Source(path)
        return self._source

    def rate(self, span: Span) -> int:
        """0 for a file that cannot be read, which `blocks` will report."""
        try:
            return self._open(span.path).rate
        except UnreadableAudio:
            return 0

    def blocks(self, cue: Cue, start: Position, rate: int) -> Iterator[tuple[np.ndarray, Position]]:
        """Short arrays (2, n) to the end of the queue, each with where it starts. What cannot be read is skipped."""
        unreadable: set[Path] = set()
        while True:
            block = None
            for first, last in runs(cue.spans, start):
                if (path := cue.spans[last].path) not in unreadable:
                    try:
                        for block in self._run(cue, first, last, rate):
                            yield block
                    except UnreadableAudio as cause:
                        unreadable.add(path)
                        self.release()
                        self._report(f"{path.name} {cause}, so it was skipped.")
            top = Position(0, cue.spans[0].start)
            if not cue.loop or (block is None and start == top):
                return
            start = top

    def _run(self, cue: Cue, first: Position, last: int, rate: int) -> Iterator[tuple[np.ndarray, Position]]:
        spans, (index, seconds) = cue.spans, first
        stream = self._open(spans[last].path).stream(seconds, spans[last].end, rate=rate, seconds=_CHUNK)
        stereo = at_speed((with_channels(samples, 2) for samples in stream), rate, cue.speed)
        for samples in levelled(faded(stereo, rate), rate, even=cue.even):
            while index < last and seconds >= spans[index].limit:
                index += 1
            yield samples, Position(index, min(seconds, spans[index].limit))
            seconds += samples.shape[1] * cue.speed / rate
