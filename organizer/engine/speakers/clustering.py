"""Group pieces of speech by voice.

A group is the sum of its members' rows, so joining two is an addition and no stage compares all pairs of a recording.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np

Affinity: TypeAlias = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""How much (n, m) each of n groups and each of m groups seem to be one voice. Zero is undecided."""

Describe: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""What an `Affinity` is given of each group. It is worked out once for a group, not once for a pair."""

Raise: TypeAlias = Callable[[np.ndarray], float]
"""How much more affinity it takes to be joined, given the groups as they stand. Those that have gone are zeros."""

_AT_ONCE = 256  # groups whose pairs are all compared: about five minutes of pieces
_MOST_COPIED = 2_000_000  # values that are sorted at once: two hours of rows
_NEARLY, _LEAST_ALIKE = 0.8, 0.6  # the second is for when hardly any voice is heard twice


def unit(vectors: np.ndarray) -> np.ndarray:
    """Of length one along the last axis. Zeros stay zeros."""
    return vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + np.float32(1e-9))


def renumbered(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 in order of first appearance."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]


def totals(sums: np.ndarray, labels: np.ndarray, count: int | None = None) -> np.ndarray:
    """The sum of the rows with each label that occurs, or with each one under `count`. A label of -1 is none."""
    order = labels.argsort(kind="stable")
    starts = np.flatnonzero(np.diff(labels[order], prepend=-1))
    add = partial(np.add.reduceat, indices=starts, dtype=np.result_type(sums, np.float32))
    if sums.size > _MOST_COPIED and sums.ndim > 1:
        parts = np.array_split(sums, min(sums.shape[1], sums.size // _MOST_COPIED + 1), axis=1)
        added = np.hstack([add(columns[order]) for columns in parts])
    else:
        added = add(sums[order])
    if count is None:
        return added
    found = np.zeros((count, *sums.shape[1:]), added.dtype)
    found[labels[order[starts]]] = added
    return found


def agglomerate(
    groups: np.ndarray,
    affinity: Affinity,
    *,
    above: float = 0.0,
    raised: Raise = lambda groups: 0.0,
    fewest: int = 1,
    describe: Describe = np.copy,
) -> np.ndarray:
    """Join the best pair while its affinity is `above` and more than `fewest` remain. Gives each group's new label."""
    groups, labels = groups.copy(), np.arange(len(groups))
    gone = np.zeros(len(groups), np.float32)
    described = describe(groups)
    scores = affinity(described, described)
    np.fill_diagonal(scores, -np.inf)
    for _ in range(len(groups) - fewest):
        kept, joined = divmod(int(scores.argmax()), len(groups))
        if scores[kept, joined] <= above + raised(groups):
            break
        groups[kept] += groups[joined]
        groups[joined] = 0
        labels[labels == joined] = kept
        scores[joined] = scores[:, joined] = gone[joined] = -np.inf
        described[kept] = describe(groups[kept : kept + 1])[0]
        scores[kept] = scores[:, kept] = affinity(described[kept : kept + 1], described)[0] + gone
        scores[kept, kept] = -np.inf
    return renumbered(labels)


def agglomerate_in_stretches(
    groups: np.ndarray,
    affinity: Affinity,
    *,
    above: float = 0.0,
    raised: Raise = lambda groups: 0.0,
    fewest: int = 1,
    describe: Describe = np.copy,
) -> np.ndarray:
    """`agglomerate` for any number of groups: neighbours in time first, then what they have become, and so on."""
    join = partial(agglomerate, affinity=affinity, above=above, raised=raised, fewest=fewest, describe=describe)
    labels = np.arange(len(groups))
    while len(groups) > _AT_ONCE:
        fewer = np.zeros(0, int)
        for stretch in np.array_split(groups, -(-len(groups) // _AT_ONCE)):
            found = join(stretch, above=0.0 if above == -np.inf else above, fewest=1)
            if found.max() >= _AT_ONCE // 2:  # each round must shrink, even if no two groups are alike
                found = join(stretch, above=-np.inf, fewest=_AT_ONCE // 2)
            fewer = np.append(fewer, found + fewer.max(initial=-1) + 1)
        groups, labels = totals(groups, fewer), fewer[labels]
    return join(groups)[labels]


def reliability(seconds: np.ndarray) -> np.ndarray:
    """How the cosines of an excerpt fall with its length, beside those of a long one."""
    return np.sqrt(seconds / (seconds + 1))


def seeds(vectors: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Average linkage of unit vectors, for as long as groups are nearly as alike as nearest neighbours are.

    So the threshold follows how much these voices vary, and it stops well short of whole speakers.
    """
    if len(vectors) < 2:
        return np.zeros(len(vectors), int)
    sure = reliability(seconds)
    step, scaled = -(-len(vectors) // _AT_ONCE), vectors / sure[:, None]
    cosines = scaled[::step] @ scaled.T
    cosines[np.arange(len(cosines)), np.arange(0, len(vectors), step)] = -np.inf
    return agglomerate_in_stretches(
        np.column_stack([vectors, sure]) * seconds[:, None],
        np.inner,
        above=max(_NEARLY * float(np.median(cosines.max(axis=1))), _LEAST_ALIKE),
        describe=lambda groups: groups[:, :-1] / groups[:, -1:],
    )


def bisect(vectors: np.ndarray) -> np.ndarray:
    """Divide two or more vectors in two, as a mask: across their main axis, and then by two-means."""
    direction = unit(vectors.sum(axis=0))
    across = vectors - np.outer(vectors @ direction, direction)
    nearer = across @ np.linalg.eigh(across.T @ across)[1][:, -1] > 0
    side = np.arange(len(vectors)) >= len(vectors) // 2
    for _ in range(10):
        if nearer.all() or not nearer.any():
            break
        side = nearer
        halves = unit(totals(vectors, side.astype(int)))
        nearer = vectors @ (halves[1] - halves[0]) > 0
    return side
