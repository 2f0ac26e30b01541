"""Where the audio of one recording lies in an edited version of it, from their waveforms alone.

Excerpts of the shorter one are sought in the longer by normalised cross-correlation. Each hit is grown both ways for as
long as the two agree at its offset.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy  # its `signal` takes a third of a second to load, and so is loaded on first use
from scipy.ndimage import uniform_filter1d

from organizer.engine.features.waveform import PEAK_STEP, amplitudes
from organizer.engine.similarity.fingerprint import detail, lead
from organizer.engine.timeline import Segment, crop, total, union

# Chosen on training recordings that were cut, filtered, compressed and coded, set against each other.
_EXCERPT, _WINDOW = 120, 50  # steps that are sought, and over which agreement is judged
_AGREEMENT = 0.45  # the correlation above which a window counts for a piece
_SIGNIFICANCE = 11.0  # of a whole piece, in standard errors
_LEAD = 0.5
_MOST_MISSES, _MOST_PIECES = 24, 400
_BY_CHANCE = 10.0  # seconds that two long recordings may seem to share
_EDGE = 0.2  # seconds by which a piece may be found to end too soon
_SEAM = 1.0  # seconds around a cut that may belong to neither piece
_FLAT = 0.01  # dB², the power of an outline that tells nothing
_GOLDEN = 0.618034  # steps of this size spread the excerpts evenly, however soon the search ends


class Piece(NamedTuple):
    """A span of the old recording that lies `shift` seconds later in the new."""

    start: float
    end: float
    shift: float


@dataclass(frozen=True)
class Alignment:
    pieces: tuple[Piece, ...] = ()
    old: float = 0.0
    new: float = 0.0
    """The share of each recording that is in the other."""

    @property
    def related(self) -> bool:
        """Two programmes that open with one jingle are not."""
        return max(self.old, self.new) >= 0.5

    def place_of(self, span: Segment) -> Segment | None:
        """Where an old span lies now, closed up over what was cut out of it. Of parts that lie apart, the longest."""
        runs: list[tuple[Segment, float]] = []
        for start, end, shift in sorted(self.pieces, key=lambda piece: piece.start + piece.shift):
            for part in crop([span], [Segment(start, end)]):
                first, last = (
                    a if abs(a - b) < _EDGE else b for a, b in ((span.start, part.start), (span.end, part.end))
                )
                now = Segment(max(0.0, first + shift), last + shift)
                if runs and (now.start - runs[-1][0].end < _SEAM or abs(shift - runs[-1][1]) < _SEAM / 10):
                    now = Segment(runs[-1][0].start, max(now.end, runs.pop()[0].end))
                runs.append((now, shift))
        return max((run for run, _ in runs), key=lambda run: run.duration, default=None)

    def moved(self, spans: Iterable[Segment]) -> list[Segment]:
        """What is left of old spans, at their new times."""
        old = list(spans)
        return sorted(
            Segment(round(max(0.0, one.start + shift), 3), round(one.end + shift, 3), one.label)
            for start, end, shift in self.pieces
            for one in crop(old, [Segment(start, end)])
        )


def align(old_peaks: np.ndarray, new_peaks: np.ndarray) -> Alignment:
    old, new = (detail(20 * np.log10(amplitudes(_unpadded(peaks)))) for peaks in (old_peaks, new_peaks))
    if len(old) <= len(new):
        pieces = _pieces(old, new)
    else:
        pieces = [Piece(start + shift, end + shift, -shift) for start, end, shift in _pieces(new, old)]
    shares = (
        total(union(Segment(start + side * shift, end + side * shift) for start, end, shift in pieces)) / len(one)
        for side, one in enumerate((old, new))
    )
    found = Alignment(tuple(Piece(*(round(PEAK_STEP * steps, 3) for steps in one)) for one in pieces), *shares)
    return found if found.related or found.old * len(old) * PEAK_STEP > _BY_CHANCE else Alignment()


def _unpadded(peaks: np.ndarray) -> np.ndarray:
    """The last cell is filled out with silence, whose edge any two recordings would share."""
    return peaks.ravel()[: peaks.size - peaks.shape[1] + max(1, len(np.trim_zeros(peaks[-1], "b")))]


def _pieces(short: np.ndarray, long: np.ndarray) -> list[Piece]:
    """In steps of the shorter outline."""
    size = min(_EXCERPT, len(short))
    energy = np.maximum(
        scipy.signal.oaconvolve(np.pad(long**2, size), np.ones(size, np.float32), "valid"), _FLAT * size
    )
    open_, pieces, misses = np.abs(short) > _FLAT, list[Piece](), 0
    while open_.any() and misses < _MOST_MISSES and len(pieces) < _MOST_PIECES:
        places = np.flatnonzero(open_)
        middle = places[int((0.5 + _GOLDEN * (misses + len(pieces))) % 1 * len(places))]
        first = int(np.clip(middle - size // 2, 0, len(short) - size))
        fits = scipy.signal.oaconvolve(np.pad(long, size), short[first : first + size][::-1], "valid") / np.sqrt(energy)
        best = int(fits[1:-1].argmax()) + 1
        before, peak, after = fits[best - 1 : best + 2]
        shift = best - size - first + float(np.clip((after - before) / (4 * peak - 2 * (before + after) + 1e-9), -1, 1))
        if piece := _grown(short, long, shift, first + size // 2):
            open_[int(piece.start) : int(piece.end)] = False
        if piece and not open_[middle]:
            pieces.append(piece)
        else:
            pieces += [piece] if piece and not any(abs(one.shift - shift) < 1 for one in pieces) else []
            open_[max(0, middle - _WINDOW // 2) : middle + _WINDOW // 2], misses = False, misses + 1
    return pieces


def _grown(short: np.ndarray, long: np.ndarray, shift: float, middle: int) -> Piece | None:
    first, stop = max(0, round(-shift)), min(len(short), len(long) - round(shift))
    if not first <= middle < stop:
        return None
    a, b = short[first:stop], np.interp(np.arange(first, stop) + shift, np.arange(len(long)), long)
    ab, aa, bb = (uniform_filter1d(terms, _WINDOW) for terms in (a * b, a * a, b * b))
    gain = np.cumsum(np.append([0], (ab + _FLAT) / np.sqrt((aa + _FLAT) * (bb + _FLAT)) - _AGREEMENT))
    at = middle - first
    own = slice(int(gain[: at + 1].argmin()), at + int(gain[at:].argmax()))
    return Piece(first + own.start, first + own.stop, shift) if _is_same(a[own], b[own]) else None


def _is_same(a: np.ndarray, b: np.ndarray) -> bool:
    """They must agree, and far better than they do a beat apart, as any two pieces of music of one tempo do."""
    telling = np.count_nonzero(np.abs(a) > 0.1)
    if telling < _WINDOW // 2:
        return False
    own = np.arctanh(np.clip(a @ b / np.sqrt((a @ a) * (b @ b) + 1e-9), 0, 0.99))
    return bool(own * np.sqrt(telling) >= _SIGNIFICANCE and lead(a, b) >= _LEAD)
