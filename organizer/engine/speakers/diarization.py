"""From rows of speech to speakers: cut into pieces, group strictly, then by turns join groups and resegment."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from organizer.engine.features.windows import moving_sum
from organizer.engine.speakers import clustering, joining
from organizer.engine.speakers.clustering import renumbered, totals, unit
from organizer.engine.speakers.comparison import trust
from organizer.engine.speakers.resegmentation import resegment
from organizer.engine.speakers.rows import SECONDS, SIZE, Speech
from organizer.engine.timeline import LONGEST_PAUSE


@dataclass(frozen=True)
class Settings:
    threshold: float = 0.85
    strictness: float = 0.1
    sharpness: float = 0.05
    switch: float = 0.005
    pause_switch: float = 0.5
    pause_full: float = 0.5
    stretch: int = 128
    local: float = 0.0
    sure: float = 2.0
    local_least: float = 2.0
    reach: int = 4
    spacing: int = 2
    pause_cut: float = 1.0
    rounds: int = 3
    least: float = 0.8


S = Settings()


def pieces(speech: Speech) -> np.ndarray:
    """A label for each row that changes wherever the voice might: at pauses, and where the two sides differ most."""
    vectors = speech.sums[:, :SIZE]
    after, before = unit(moving_sum(vectors, 0, S.reach - 1)), unit(moving_sum(vectors, S.reach - 1, 0))
    novelty = np.append(np.inf, 1 - np.einsum("ij,ij->i", before[:-1], after[1:]))
    novelty += S.pause_cut * speech.pauses.clip(0, 1)
    around = sliding_window_view(np.pad(novelty, S.spacing), 2 * S.spacing + 1)
    return np.cumsum((around.argmax(axis=1) == S.spacing) | (speech.pauses > LONGEST_PAUSE)) - 1


def _directions(groups: np.ndarray) -> np.ndarray:
    return np.column_stack([unit(groups[:, :SIZE]), trust(groups[:, SECONDS])])


def _nearness(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """By how much the cosines of `_directions` pass a threshold that is lower for groups with little speech."""
    return these[:, :SIZE] @ those[:, :SIZE].T - np.float32(S.threshold) * these[:, SIZE:] * those[:, SIZE]


def _nearest(speech: Speech, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Labels that give each row to one of the groups, and the confidence in each."""
    switch = (S.switch + S.pause_switch * (speech.pauses / S.pause_full).clip(0, 1) ** 2).astype(np.float32)
    labels, confidence = resegment(speech.sums[:, :SIZE], unit(groups[:, :SIZE]) * np.float32(S.sharpness), switch)
    return renumbered(labels), confidence


def _reassigned(speech: Speech, labels: np.ndarray, least: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Groups with under `least` seconds are shared out among the rest."""
    groups = totals(speech.sums, labels)
    return _nearest(speech, groups[groups[:, SECONDS] >= min(least, groups[:, SECONDS].max())])


def strict_groups(speech: Speech) -> np.ndarray:
    """Labels for the rows that often part one voice in several, but seldom join two.

    A long recording is grouped a stretch at a time, as far as speakers. Otherwise its pieces would sort themselves by
    what is said, into groups so large and steady that each would pass for a speaker.
    """
    cut = pieces(speech)
    groups = totals(speech.sums, cut)
    stretches = np.array_split(groups, -(-len(groups) // S.stretch))
    found = [clustering.agglomerate(own, _nearness, above=S.strictness, describe=_directions) for own in stretches]
    if len(found) == 1:
        return _reassigned(speech, found[0][cut])[0]
    found = [
        joining.join(totals(own, labels), above=S.local)[labels] for own, labels in zip(stretches, found, strict=True)
    ]
    offsets = np.cumsum([0, *(labels.max() + 1 for labels in found[:-1])])
    labels = np.concatenate(list(map(np.add, found, offsets)))
    groups = totals(groups, labels)
    kept = groups[groups[:, SECONDS] >= min(S.local_least, groups[:, SECONDS].max())]
    return _nearest(speech, totals(kept, joining.join(kept, above=S.sure)))[0]


def _to_count(speech: Speech, labels: np.ndarray, count: int) -> np.ndarray:
    """Join the groups that lose least by it, or divide those whose halves differ most, until there are `count`."""
    if labels.max() >= count:
        groups = totals(speech.sums, labels)[:, :SIZE]
        return clustering.agglomerate(groups, clustering.cohesion, above=-np.inf, fewest=count)[labels]
    cut = renumbered(pieces(speech) * count + labels)
    if cut.max() < count - 1:
        cut = np.arange(len(labels))
    vectors, owners = totals(speech.sums, cut)[:, :SIZE], labels[np.unique(cut, return_index=True)[1]]
    for new in range(labels.max() + 1, min(count, len(vectors))):
        divisions = []
        for owner in np.flatnonzero(np.bincount(owners) > 1):
            own = np.flatnonzero(owners == owner)
            side = clustering.bisect(vectors[own])
            halves = totals(vectors[own], side.astype(int))
            gain = -clustering.cohesion(halves[:1], halves[1:]).item() / np.sqrt(len(own))
            divisions.append((gain, own[side]))
        owners[max(divisions, key=lambda division: division[0])[1]] = new
    return owners[cut]


def label_rows(
    speech: Speech, join: Callable[[np.ndarray], np.ndarray], count: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's speaker, and the confidence in it. `join` gives the labels after joining groups of one voice."""
    labels, confidence = strict_groups(speech), np.ones(len(speech.places), np.float32)
    for _ in range(S.rounds):
        if labels.any():
            labels, confidence = _reassigned(speech, join(labels), S.least)
    if count and labels.max() + 1 != count:
        labels = renumbered(_to_count(speech, labels, count))
        for _ in range(2):
            moved, confidence = _reassigned(speech, labels)
            labels = moved if moved.max() == labels.max() else labels
    return labels, confidence
