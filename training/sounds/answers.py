"""What a model should say of each cell of a programme. Often more than one answer is right."""

from collections.abc import Sequence

import numpy as np

from organizer.engine.grid import CELL
from organizer.engine.sounds.classes import ENVIRONMENT, SILENCE, SPEECH
from organizer.engine.sounds.network import SOUNDS
from organizer.engine.sounds.taxonomy import NAMES
from organizer.engine.timeline import Segment, labelled
from organizer.engine.tracks import CLASSES
from training.sounds.programmes import FAINT, Programme

HEARD = 0.3
"""The share of a cell that a sound must cover. With less, but not none, either answer is right."""
EITHER = -1


def coverage(spans: Sequence[Segment], cells: int) -> np.ndarray:
    """The share of each cell that the spans cover."""
    starts = np.arange(cells) * CELL
    shares = [(np.minimum(span.end, starts + CELL) - np.maximum(span.start, starts)).clip(0) / CELL for span in spans]
    return sum(shares, np.zeros(cells))


def answers(recording: Programme, cells: int) -> dict[str, np.ndarray]:
    """For each cell: which classes and which names are right, and for each sound 1, 0 or `EITHER`."""
    faint = coverage(labelled(recording.heard, FAINT), cells) > 0
    classes = _classes(recording, faint)
    sounds = np.column_stack([coverage(recording.sound(label), cells) for label in SOUNDS])
    return {
        "classes": classes,
        "names": _names(recording, faint, classes[:, SILENCE]),
        "sounds": np.where(sounds >= HEARD, 1, (sounds > 0) * EITHER),
    }


def _classes(recording: Programme, faint: np.ndarray) -> np.ndarray:
    """(cells, CLASSES). Speech that is heard is the only answer. In a short pause, silence or either side will do."""
    track = recording.classes()
    shares = np.column_stack([coverage(labelled(track, label), len(faint)) for label in CLASSES])
    unsure = shares.sum(axis=1) < HEARD
    right = shares > 0
    right[:, SILENCE] &= np.delete(shares, SILENCE, axis=1).sum(axis=1) < HEARD
    right[unsure] |= (np.roll(right, 1, axis=0) | np.roll(right, -1, axis=0))[unsure]
    right[unsure, SILENCE] = True
    right[unsure & faint, ENVIRONMENT] = True
    right[shares[:, SPEECH] >= HEARD] = [label == "speech" for label in CLASSES]
    return right


def _names(recording: Programme, faint: np.ndarray, silent: np.ndarray) -> np.ndarray:
    """(cells, no name and NAMES). What may be silence and have no name may also be the room."""
    present = {span.label for span in recording.heard}
    right = np.zeros((len(faint), 1 + len(NAMES)), bool)
    right[:, 0] = True
    for column, name in enumerate(NAMES, 1):
        if name in present:
            share = coverage(recording.sound(name), len(faint))
            right[:, column] = (share > 0) | faint
            right[share >= HEARD, 0] = False
    right[silent & right[:, 0], 1 + NAMES.index("room")] = True
    return right
