"""Where two people talk at once, the audio tells of neither's emotion."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from organizer.engine.emotion.utterances import SHORTEST
from organizer.engine.grid import CELL
from organizer.engine.timeline import Segment, overlapped, subtract, total, union


def mixed(turns: Sequence[Segment]) -> list[Segment]:
    """The cells in which turns overlap. A cell is measured as a whole."""
    return union(
        Segment(math.floor(span.start / CELL) * CELL, math.ceil(span.end / CELL) * CELL) for span in overlapped(turns)
    )


def _pieces(spans: Sequence[Segment], mixed: Sequence[Segment]) -> Iterator[list[Segment]]:
    starts, ends = [span.start for span in mixed], [span.end for span in mixed]
    for span in spans:
        near = mixed[bisect_right(ends, span.start) : bisect_left(starts, span.end)]
        yield subtract([span], near) if near else [span]


def alone(turns: Sequence[Segment], mixed: Sequence[Segment]) -> list[Segment]:
    """The parts of the turns outside the `mixed` cells. Of a turn with a longer part, none too short to be judged."""
    parts = []
    for pieces in _pieces(turns, mixed):
        least = min(SHORTEST, max((piece.duration for piece in pieces), default=0.0))
        parts += [piece for piece in pieces if piece.duration >= least]
    return parts


def clear(utterances: Sequence[Segment], mixed: Sequence[Segment]) -> dict[Segment, Segment]:
    """Each utterance that lies mostly outside the `mixed` cells, with its longest such part, to be judged by."""
    return {
        one: max(pieces, key=lambda piece: piece.duration)
        for one, pieces in zip(utterances, _pieces(utterances, mixed), strict=True)
        if total(pieces) > one.duration / 2
    }
