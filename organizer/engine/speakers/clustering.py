"""Group pieces of speech by voice.

A group is the sum of its members' rows, so joining two is an addition and no stage compares all pairs of a recording.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

Affinity: TypeAlias = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""How much (n, m) each of n groups and each of m groups seem to be one voice. Zero is undecided."""

Describe: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""What an `Affinity` is given of each group. It is worked out once for a group, not once for a pair."""

Raise: TypeAlias = Callable[[np.ndarray], float]
"""How much more affinity it takes to be joined, given the groups as they stand. Those that have gone are zeros."""

_AT_ONCE = 256  # groups whose pairs are all compared: about five minutes of pieces


def unit(vectors: np.ndarray) -> np.ndarray:
    """Of length one along the last axis. Zeros stay zeros."""
    return vectors / (np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None] + np.float32(1e-9))


def renumbered(labels: np.ndarray) -> np.ndarray:
    """The same groups, numbered from 0 in order of first appearance."""
    _, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return firsts.argsort().argsort()[inverse]


def totals(sums: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The sum of the rows with each label. Labels run from 0 without a gap."""
    order = labels.argsort(kind="stable")
    return np.add.reduceat(sums[order], np.flatnonzero(np.diff(labels[order], prepend=-1)))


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
    describe: Describe = np.copy,
) -> np.ndarray:
    """`agglomerate` for any number of groups: neighbours in time first, then what they have become, and so on."""
    if len(groups) <= _AT_ONCE:
        return agglomerate(groups, affinity, above=above, raised=raised, describe=describe)
    labels = np.zeros(0, int)
    for stretch in np.array_split(groups, -(-len(groups) // _AT_ONCE)):
        found = agglomerate(stretch, affinity, above=above, raised=raised, describe=describe)
        if found.max() >= _AT_ONCE // 2:  # each round must shrink, even if no two groups are alike
            found = agglomerate(stretch, affinity, above=-np.inf, fewest=_AT_ONCE // 2, describe=describe)
        labels = np.append(labels, found + labels.max(initial=-1) + 1)
    return agglomerate_in_stretches(totals(groups, labels), affinity, above=above, raised=raised, describe=describe)[
        labels
    ]


def cohesion(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """An `Affinity` for when groups must be joined: the length that their vectors lose by it, as in Ward's method."""
    first, second = np.linalg.norm(these, axis=1)[:, None], np.linalg.norm(those, axis=1)
    return np.sqrt((first**2 + second**2 + 2 * these @ those.T).clip(0)) - first - second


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
