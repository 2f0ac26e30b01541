"""The rows of the timeline that is shown, with their sums."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from organizer.engine.timeline import Segment
from organizer.engine.tracks import CLASSES, Track
from organizer.library.db.store import Store
from organizer.library.timeline.layers import Shown
from organizer.library.values import STRIP_CELLS

_OWN = "WHERE recording = ? AND track = ?"


def read(store: Store, recording: int, track: Track) -> list[Segment]:
    """A turn is labelled with its voice's id."""
    label = "CAST(voice AS TEXT)" if track == "speaker" else "label"
    query = f"SELECT start, end, {label}, confidence FROM segments {_OWN} ORDER BY start, voice, label"
    return [Segment(*row) for row in store.rows(query, [recording, track])]


def replacing(
    store: Store, recording: int, track: Track, shown: Sequence[Shown]
) -> Callable[[Mapping[int, int]], None]:
    """Gives the write, which touches only the rows that differ. It is told the ids of voices that had none yet."""
    key, wanted = (recording, track), set(shown)
    stored = set(store.rows(f"SELECT label, start, voice, end, confidence, corrected FROM segments {_OWN}", key))
    if wanted == stored:
        return lambda ids: None
    gone, new = [key + row[:3] for row in stored - wanted], sorted(wanted - stored)
    groups: dict[tuple[str, int], list[Shown]] = {}
    for row in wanted:
        groups.setdefault((row[0], row[2]), []).append(row)
    totals = [
        (*of, math.fsum(row[3] - row[1] for row in own), max(row[4] for row in own)) for of, own in groups.items()
    ]
    strip = _strip(sorted(shown, key=lambda row: row[1])) if track == "class" and shown else None

    def write(ids: Mapping[int, int]) -> None:
        store.run_many(f"DELETE FROM segments {_OWN} AND label = ? AND start = ? AND voice = ?", gone)
        store.run_many(
            "INSERT OR REPLACE INTO segments VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            ((*key, label, start, ids.get(voice, voice), *rest) for label, start, voice, *rest in new),
        )
        store.run(f"DELETE FROM totals {_OWN}", key)
        store.run_many(
            "INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?)",
            ((*key, label, ids.get(voice, voice), *sums) for label, voice, *sums in totals),
        )
        if strip:
            store.run("INSERT OR REPLACE INTO strips VALUES (?, ?)", [recording, strip])
        store.change.shown.add(key)

    return write


def _strip(classes: Sequence[Shown]) -> bytes:
    """The class that takes most of each of `STRIP_CELLS` equal parts."""
    times = np.array([0.0, *(row[3] for row in classes)])
    labels, edges = np.array([row[0] for row in classes]), np.linspace(0, times[-1], STRIP_CELLS + 1)
    so_far = [np.interp(edges, times, np.append([0], np.cumsum(np.diff(times) * (labels == name)))) for name in CLASSES]
    return np.diff(so_far).argmax(axis=0).astype(np.uint8).tobytes()
