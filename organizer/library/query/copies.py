"""A moment that lies in several duplicates is given once, from the best of them."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from organizer.engine.timeline import LONGEST_PAUSE, Segment, subtract, total, widened
from organizer.library.db.clauses import among
from organizer.library.db.store import Store
from organizer.library.query.hit import Row

Better = Mapping[int, list[tuple[int, float]]]
"""For each recording, its better copies, each with how much later the same moment comes there."""

_VIDEO = frozenset(b".mp4 .mov .m4v .mkv .webm .avi .mts .m2ts .ts .mxf .wmv .mpg .3gp".split())
_VIDEO_SOUND = 16_000  # bytes a second: a video's size says nothing of its sound, which is mostly 128 kbit/s


def better(store: Store, listed: Mapping[int, int]) -> Better:
    """Among the recordings that are listed, each with the id of its file."""
    pairs = [pair for pair in store.rows("SELECT recording, other, offset FROM duplicates") if pair[0] in listed]
    if not (pairs := [pair for pair in pairs if pair[1] in listed]):
        return {}
    chosen = among("files.id", {listed[pair[0]] for pair in pairs})
    files = "SELECT recording, path, presence, size, duration FROM files JOIN recordings ON recordings.id = recording"
    merit = {
        recording: _merit(recording, path, *rest)
        for recording, path, *rest in store.rows(f"{files} WHERE {chosen.sql}", chosen.values)
    }
    found = defaultdict(list)
    for recording, other, offset in pairs:
        if merit[other] > merit[recording]:
            found[recording].append((other, offset))
    return found


def _merit(recording: int, path: bytes, presence: str, size: int, duration: float) -> tuple[float, ...]:
    """One that can be played, then the higher bit rate to within a tenth, then the longer, then the first to come."""
    rate = _VIDEO_SOUND if os.path.splitext(path)[1].lower() in _VIDEO else max(size, 1) / duration  # noqa: PTH122
    return presence == "present", round(10 * math.log(rate)), duration, -recording


def once(
    batches: Iterator[list[Row]], copies: Better, matches: Callable[[tuple[int, ...]], list[Row]]
) -> Iterator[list[Row]]:
    """What only the lesser copy is known to hold stays: it alone may have a transcript, or a correction."""
    hits: dict[int, list[Segment]] = {}
    for batch in batches:
        if new := {other for row in batch for other, _ in copies.get(row[4], ())} - hits.keys():
            hits |= {other: [] for other in new}
            for row in matches(tuple(new)):
                hits[row[4]].append(Segment(row[0], row[1]))
        given = {
            recording: [span for other, late in copies[recording] for span in widened(hits[other], 0.0, shift=-late)]
            for recording in {row[4] for row in batch} & copies.keys()
        }
        yield [part for row in batch for part in (_rest(row, given[row[4]]) if row[4] in given else [row])]


def _rest(row: Row, given: list[Segment]) -> list[Row]:
    """Two analyses seldom agree on an edge, so slivers go. A sentence stays or goes whole."""
    rest = subtract([own := Segment(row[0], row[1])], (one for one in given if one.overlap(own)))
    if total(rest) > own.duration / 2 and not (row[5] and own.duration - total(rest) > LONGEST_PAUSE):
        return [row]
    return [(one.start, one.end, *row[2:]) for one in rest if row[5] and one.duration > LONGEST_PAUSE]
