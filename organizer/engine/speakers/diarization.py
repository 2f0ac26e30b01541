"""From rows of speech to speakers: group the excerpts strictly, then by turns resegment the rows and join groups."""

from collections.abc import Sequence

import numpy as np

from organizer.engine.speakers import clustering
from organizer.engine.speakers.clustering import renumbered, totals, unit
from organizer.engine.speakers.comparison import trust
from organizer.engine.speakers.embeddings import SECONDS, SHARPNESS, SIZE
from organizer.engine.speakers.excerpts import NO_EXCERPT, Excerpts, pieces
from organizer.engine.speakers.joining import Groups
from organizer.engine.speakers.resegmentation import Lookup, resegment
from organizer.engine.speakers.speech import Speech

# Chosen by the error rate on the tuning conversations. None of them is critical.
_STRONG_SHARE = 0.7  # of CAM++ in the cosine of two excerpts
_STRONG_SHARPNESS = 6.0  # turns the cosine of an excerpt into a log-likelihood for each of its rows
_SIDE_WEIGHT, _STRAY = 2.0, 0.02  # of a row's side, and the chance of being heard on someone else's
_LEAST_SECONDS = 0.8  # of a speaker
_LEAD = 0.1  # of one voice over the next, in cosine, that outweighs an e-fold of length in choosing an excerpt
_WELL_HEARD = 10.0  # seconds
_ROUNDS = 2


def seed_groups(speech: Speech, excerpts: Excerpts) -> np.ndarray:
    """A label for each row, with several for most speakers and seldom one for two."""
    vectors = excerpts.built_in
    if excerpts.strong is not None:
        vectors = np.hstack([vectors * (1 - _STRONG_SHARE) ** 0.5, excerpts.strong * _STRONG_SHARE**0.5])
    sides = excerpts.shared(speech.sides + 1, speech.sides.max() + 2).argmax(axis=1)
    seeds = np.zeros(len(vectors), int)
    for side in np.unique(sides):
        own = sides == side
        seeds[own] = clustering.seeds(vectors[own], excerpts.seconds[own]) + side * len(vectors)
    labels = np.append(renumbered(seeds), NO_EXCERPT)[excerpts.numbers]
    return renumbered(assigned(speech, excerpts, labels)[0])


def assigned(
    speech: Speech, excerpts: Excerpts, labels: np.ndarray, *, least: float = 0.0, prior: Sequence[Lookup] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest label and its chance, by the voices that the labels make. A label under 0 is none.

    The rows of a label with under `least` seconds are shared out among the rest.
    """
    count = labels.max() + 1
    groups = speech.totals(labels, count)
    kept = np.flatnonzero(groups[:, SECONDS] >= np.clip(least, 1e-6, groups[:, SECONDS].max()))
    more = [*prior, *_by_excerpt(excerpts, labels, count), *_by_side(speech, labels, count)]
    voices, more = unit(groups[kept, :SIZE]) * SHARPNESS, [one._replace(table=one.table[:, kept]) for one in more]
    found, confidence = resegment(speech.vectors, voices, speech.switch, more)
    return kept[found], confidence


def _by_excerpt(excerpts: Excerpts, labels: np.ndarray, count: int) -> list[Lookup]:
    """CAM++'s cosine of each excerpt with the others of each label. A label with no others is given the best."""
    if excerpts.strong is None:
        return []
    shared = excerpts.shared(labels, count)
    sums, others = shared.T @ excerpts.strong, shared.sum(axis=0) - shared
    products = excerpts.strong @ sums.T
    lengths = np.sqrt((np.square(sums).sum(axis=1) - 2 * shared * products + shared**2).clip(1e-6))
    cosines, known = (products - shared) / lengths / trust(others).clip(0.5), others > 0.7
    cosines = np.where(known, cosines, cosines.max(axis=1, keepdims=True, where=known, initial=0))
    return [Lookup(np.pad(cosines * _STRONG_SHARPNESS, ((0, 1), (0, 0))), excerpts.numbers)]


def _by_side(speech: Speech, labels: np.ndarray, count: int) -> list[Lookup]:
    if not (sides := speech.sides.max() + 1):
        return []
    rows = totals(speech.sides[:, None] == np.arange(sides), labels, count).T + 0.1
    return [Lookup(np.pad(_SIDE_WEIGHT * np.log(rows / rows.sum(axis=0) + _STRAY), ((0, 1), (0, 0))), speech.sides)]


def label_rows(speech: Speech, excerpts: Excerpts, count: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's speaker, and the confidence in it."""
    labels, confidence = seed_groups(speech, excerpts), np.ones(len(speech), np.float32)
    if count:
        return _to_count(speech, excerpts, labels, count)
    for _ in range(_ROUNDS):
        if labels.any():
            joined = Groups.of(speech, excerpts, labels).joined()[labels]
            labels, confidence = assigned(speech, excerpts, joined, least=_LEAST_SECONDS)
            labels = renumbered(labels)
    return labels, confidence


def _to_count(speech: Speech, excerpts: Excerpts, labels: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    enough = labels.max() >= count
    labels = Groups.of(speech, excerpts, labels).joined(count)[labels] if enough else _divided(speech, labels, count)
    for _ in range(_ROUNDS):
        moved, confidence = assigned(speech, excerpts, labels)
        labels = moved if len(np.unique(moved)) == labels.max() + 1 else labels
    return labels, confidence


def _divided(speech: Speech, labels: np.ndarray, count: int) -> np.ndarray:
    """Divide the groups whose halves differ most, until there are `count`."""
    cut = renumbered(pieces(speech) * count + labels)
    if cut.max() < count - 1:
        cut = np.arange(len(labels))
    vectors, owners = totals(speech.vectors, cut), labels[np.unique(cut, return_index=True)[1]]
    for new in range(labels.max() + 1, min(count, len(vectors))):
        divisions = []
        for owner in np.flatnonzero(np.bincount(owners) > 1):
            own = np.flatnonzero(owners == owner)
            side = clustering.bisect(vectors[own])
            halves = totals(vectors[own], side.astype(int))
            gain = np.linalg.norm(halves, axis=1).sum() - np.linalg.norm(halves.sum(axis=0))
            divisions.append((gain / np.sqrt(len(own)), own[side]))
        owners[max(divisions, key=lambda division: division[0])[1]] = new
    return owners[cut]


def in_doubt(speech: Speech, excerpts: Excerpts, unheard: Sequence[np.ndarray], spare: int) -> list[np.ndarray]:
    """The excerpts that CAM++ should hear next: `spare` that are long and lie between two voices.

    A crowd is allowed up to twice as many again, for the speakers of whom it has heard little.
    """
    labels, others = label_rows(speech, excerpts)[0], Excerpts.of(speech, unheard)
    cosines = others.built_in @ unit(totals(speech.vectors, labels)).T
    ranked = np.sort(np.pad(cosines, ((0, 0), (1, 0))), axis=1)
    doubts = np.log(others.seconds) - (ranked[:, -1] - ranked[:, -2]) / _LEAD
    chosen, left = np.split(np.argsort(-doubts), [spare])
    heard = excerpts.shared(labels, labels.max() + 1).sum(axis=0)
    wanted: list[tuple[float, int]] = []
    for number in left[np.argsort(-others.seconds[left], kind="stable")].tolist():
        if heard[speaker := labels[unheard[number][0]]] < _WELL_HEARD:
            wanted.append((heard[speaker], number))
            heard[speaker] += others.seconds[number]
    return [unheard[number] for number in [*chosen, *(number for _, number in sorted(wanted)[: 2 * spare])]]
