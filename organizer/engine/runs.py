"""From values on a grid to segments."""

from collections.abc import Sequence

import numpy as np

from organizer.engine.timeline import Segment


def runs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of equal values starts and stops, as two arrays of indices."""
    if not len(values):
        return np.zeros(0, int), np.zeros(0, int)
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    return np.append([0], changes), np.append(changes, len(values))


def to_segments(
    states: np.ndarray,
    labels: Sequence[str | None],
    *,
    step: float,
    duration: float,
    confidence: np.ndarray | None = None,
) -> list[Segment]:
    """One segment for each run of a state, cut at `duration`.

    `states` (rows,) index `labels`, one row every `step` seconds; a state labelled None gives no segment.
    A segment's confidence is the mean of `confidence` (rows,) over its run.
    """
    starts, stops = runs(states)
    sums = np.add.reduceat(np.ones(len(states)) if confidence is None else confidence.astype(float), starts)
    return [
        Segment(start, min(round(stop * step, 6), duration), label, summed / (stop - first))
        for first, stop, summed in zip(starts.tolist(), stops.tolist(), sums.tolist(), strict=True)
        if (label := labels[int(states[first])]) is not None and (start := round(first * step, 6)) < duration
    ]
