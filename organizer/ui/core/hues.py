"""One hue for each person throughout the library, which no one who is heard with them has: a greedy colouring."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count

USUAL = 8
"""A person has the one of these that their id gives, unless someone who came earlier is heard with them and has it."""


def hue_of(person: int, moved: Mapping[int, int]) -> int:
    return moved.get(person, person % USUAL)


def told_apart(pairs: Iterable[Iterable[int]], before: Mapping[int, int]) -> dict[int, int]:
    """Those who cannot have their usual hue, from pairs of a person and an earlier one. No one moves back."""
    earlier, moved = defaultdict(list), dict(before)
    for person, other in pairs:
        earlier[person].append(other)
    for person in sorted(earlier):
        if hue_of(person, moved) in (taken := {hue_of(other, moved) for other in earlier[person]}):
            moved[person] = next(hue for hue in count() if hue not in taken)
    return moved
