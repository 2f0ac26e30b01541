"""What the stored outline cannot show, read from the file for the part in sight: samples, or a spectrogram."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from organizer.engine.timeline import Segment

SAMPLES_BELOW = 6.0  # seconds in sight; closer than this, the outline's 20 ms steps show
_RANGE_DB = 75.0


@dataclass(frozen=True, eq=False)
class Samples:
    span: Segment
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def read(cls, path: Path, span: Segment, columns: int) -> "Samples":
        from organizer.engine.audio import views

        return cls(span, *views.envelope(path, span.start, span.end, columns))

    def columns(self, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """The lowest and highest value between each pair of edges, joined up so that the line is unbroken."""
        if not len(self.low) or edges[0] < self.span.start - 1e-6 or edges[-1] > self.span.end + 1e-6:
            return None
        times = np.linspace(self.span.start, self.span.end, len(self.low))
        low, high = np.interp(edges, times, self.low), np.interp(edges, times, self.high)
        return np.minimum(low[:-1], low[1:]), np.maximum(high[:-1], high[1:])


@dataclass(frozen=True)
class Spectrogram:
    span: Segment
    pixels: np.ndarray
    top_hz: float

    @classmethod
    def read(cls, path: Path, span: Segment, columns: int, rows: int) -> "Spectrogram":
        from organizer.engine.audio import views

        decibels, top_hz = views.spectrogram(path, span.start, span.end, columns, rows)
        shade = (decibels.T[::-1] - max(float(decibels.max()), -70.0)) / _RANGE_DB + 1
        return cls(span, _colour_map()[(255 * shade.clip(0, 1)).astype(np.uint8)], top_hz)


@cache
def _colour_map() -> np.ndarray:
    """Magma, whose lightness rises evenly, as 256 ARGB values."""
    from pyqtgraph import colormap

    red, green, blue = colormap.get("magma").getLookupTable(nPts=256, alpha=False).astype(np.uint32).T
    return np.uint32(0xFF000000) | red << 16 | green << 8 | blue
