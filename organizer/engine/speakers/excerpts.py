"""Excerpts of one voice each, from which a recording's speakers are found. Only so many are taken, however long it is.

Many more would sort themselves by what is said, into groups so large and steady that each would pass for a speaker.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from organizer.engine.features.windows import by_stretches, moving_sum
from organizer.engine.runs import runs
from organizer.engine.speakers import clustering
from organizer.engine.speakers.clustering import renumbered, totals, unit
from organizer.engine.speakers.comparison import trust
from organizer.engine.speakers.embeddings import SECONDS, SHARPNESS, SIZE
from organizer.engine.speakers.resegmentation import resegment
from organizer.engine.speakers.rows import ROW
from organizer.engine.speakers.speech import Speech
from organizer.engine.timeline import LONGEST_PAUSE

NO_EXCERPT = -1

_FREE, _SECONDS_EACH = 60, 33.0  # excerpts of any recording, and the speech that earns one more
_MOST_ROWS, _GOOD_ROWS, _LEAST_ROWS = 11, 7, 3  # CAM++ takes as long for any under three seconds
# Chosen by the error rate on conversations of the tuning speakers. None of them is critical.
_REACH, _SPACING = 4, 2  # rows each side: that are compared at a cut, and that hold no other cut
_ONE_VOICE, _STRICTNESS = 0.85, 0.1  # the cosine of one voice heard at length, and how far pieces must pass it
_STRETCH = 128  # pieces that are grouped at a time: two or three minutes


@dataclass(frozen=True)
class Excerpts:
    numbers: np.ndarray
    """(rows,) The excerpt that each row of the speech is in, or `NO_EXCERPT`."""

    seconds: np.ndarray
    built_in: np.ndarray
    """(excerpts, SIZE) unit vectors."""

    strong: np.ndarray | None
    """CAM++'s, if it has heard them."""

    @classmethod
    def of(cls, speech: Speech, chosen: Sequence[np.ndarray], strong: np.ndarray | None = None) -> "Excerpts":
        numbers = np.full(len(speech), NO_EXCERPT)
        for number, own in enumerate(chosen):
            numbers[own] = number
        sums = speech.totals(numbers, len(chosen))
        return cls(numbers, sums[:, SECONDS], unit(sums[:, :SIZE]), strong)

    def shared(self, labels: np.ndarray, count: int) -> np.ndarray:
        """The seconds (excerpts, count) of each excerpt that have each of the rows' labels."""
        both = (self.numbers >= 0) & (labels >= 0)
        rows = np.bincount(self.numbers[both] * count + labels[both], minlength=len(self.seconds) * count)
        return (rows * ROW).astype(np.float32).reshape(-1, count)


def allowance(speech: Speech) -> int:
    return _FREE + int(len(speech) * ROW / _SECONDS_EACH)


def candidates(speech: Speech) -> list[np.ndarray]:
    """The rows of every excerpt, in the order to take them: one of each kind of voice, then more of the commonest."""
    groups = _strict_groups(speech)
    if speech.local is None:
        apart = np.append([0], (np.diff(groups) != 0) | (np.diff(speech.places) > 3)).cumsum()
    else:
        apart = (speech.windows * 3 + speech.local_shares.argmax(axis=1)) * len(speech) + groups
    order = apart.argsort(kind="stable")
    found = [
        part
        for first, stop in zip(*runs(apart[order]), strict=True)
        for part in np.array_split(order[first:stop], -((first - stop) // _MOST_ROWS))
    ]
    sums = speech.totals(groups)
    kinds = clustering.seeds(unit(sums[:, :SIZE]), sums[:, SECONDS])[groups]
    spoken, taken = np.bincount(kinds), np.zeros(kinds.max() + 1)
    ranked: list[tuple[float, int]] = []
    # Among the long ones, the golden ratio picks evenly through time.
    for number in sorted(range(len(found)), key=lambda n: (-min(len(found[n]), _GOOD_ROWS), n * 0.618 % 1)):
        if len(found[number]) >= _LEAST_ROWS or not ranked:
            kind = kinds[found[number][0]]
            ranked.append(((taken[kind] + 1) / np.sqrt(spoken[kind]), number))
            taken[kind] += len(found[number]) * ROW
    return [found[number] for _, number in sorted(ranked)]


def pieces(speech: Speech) -> np.ndarray:
    """A label for each row that changes wherever the voice might: at pauses, and where the two sides differ most."""
    novelty = by_stretches(_novelty, speech.vectors, _REACH) + speech.pauses.clip(0, 1)
    around = sliding_window_view(np.pad(novelty, _SPACING), 2 * _SPACING + 1)
    return np.cumsum((around.argmax(axis=1) == _SPACING) | (speech.pauses > LONGEST_PAUSE)) - 1


def _novelty(vectors: np.ndarray) -> np.ndarray:
    """The cosine distance between the rows before each one, and those from it on."""
    after, before = unit(moving_sum(vectors, 0, _REACH - 1)), unit(moving_sum(vectors, _REACH - 1, 0))
    return np.append([np.inf], 1 - np.vecdot(before[:-1], after[1:]))


def _strict_groups(speech: Speech) -> np.ndarray:
    """Labels that often part one voice in several, but seldom join two. None outlasts its stretch of the recording."""
    cut = pieces(speech)
    groups, labels = speech.totals(cut), np.zeros(len(speech), int)
    edges = np.linspace(0, len(groups), -(-len(groups) // _STRETCH) + 1).astype(int)
    for first, stop in pairwise(edges):
        own, part = groups[first:stop], slice(*np.searchsorted(cut, [first, stop]))
        voices = totals(own, clustering.agglomerate(own, _nearness, above=_STRICTNESS, describe=_directions))
        # Half as sharp, since these groups are small and were made of the very rows.
        directions = unit(voices[:, :SIZE]) * SHARPNESS / 2
        labels[part] = first + resegment(speech.vectors[part], directions, speech.switch[part])[0]
    known = np.maximum.accumulate(np.where(speech.sides >= 0, np.arange(len(speech)), 0))
    return renumbered(labels + len(groups) * speech.sides[known])


def _directions(groups: np.ndarray) -> np.ndarray:
    return np.column_stack([unit(groups[:, :SIZE]), trust(groups[:, SECONDS])])


def _nearness(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """By how much the cosines of `_directions` pass a threshold that is lower for groups with little speech."""
    return these[:, :SIZE] @ those[:, :SIZE].T - np.float32(_ONE_VOICE) * these[:, SIZE:] * those[:, SIZE]
