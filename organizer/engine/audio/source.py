"""One media file, as the analysis hears it."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from organizer.engine.audio.piece import Piece
from organizer.engine.grid import HOP, RATE


class UnreadableAudio(Exception):
    """Nothing of a file can be used. The text is the cause, in words that follow the file's name."""


class Source:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.warnings: list[str] = []
        try:
            if not path.stat().st_size:
                raise UnreadableAudio("is empty")
            with av.open(str(path)) as container:
                if not container.streams.audio:
                    raise UnreadableAudio("has no audio track")
                stream = container.streams.audio[0]
                self.rate, self.channels = stream.rate, stream.channels
                self.estimated_duration = (container.duration or 0) / av.time_base
        except (av.FFmpegError, OSError) as error:
            raise UnreadableAudio("is not audio") from error

    def _decode(self, rate: int) -> np.ndarray:
        resampler = av.AudioResampler("fltp", rate=rate)
        with av.open(str(self.path)) as container:
            frames = [out for frame in container.decode(audio=0) for out in resampler.resample(frame)]
        return np.concatenate([frame.to_ndarray() for frame in frames + resampler.resample(None)], axis=1)

    def pieces(self) -> Iterator[Piece]:
        samples = self._decode(RATE).mean(axis=0)
        yield Piece(samples, np.zeros(len(samples) // HOP, np.float32))

    def mono(self, start: float = 0.0, end: float | None = None) -> np.ndarray:
        return self._decode(RATE).mean(axis=0)[round(start * RATE) : end and round(end * RATE)]

    def read(self, start: float = 0.0, end: float | None = None) -> np.ndarray:
        return self._decode(self.rate)[:, round(start * self.rate) : end and round(end * self.rate)]
