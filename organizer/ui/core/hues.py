"""One hue for each person throughout the library, which no one who is heard with them has: a greedy colouring."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

USUAL = 8
"""A person has the one of these that their id gives, unless someone who came earlier is heard with them and has it."""
HUES = 20
"""In all. Someone who is heard with every one of them takes the rarest."""


def hue_of(person: int, moved: Mapping[int, int]) -> int:
    return moved.get(person, person % USUAL)


def told_apart(pairs: Iterable[Iterable[int]], before: Mapping[int, int]) -> dict[int, int]:
    """Those who cannot have their usual hue, from pairs of a person and an earlier one. No one moves back."""
    earlier, moved = defaultdict(list), dict(before)
    for person, other in pairs:
        earlier[person].append(other)
    for person in sorted(earlier):
        taken = Counter(hue_of(other, moved) for other in earlier[person])
        if shared := taken[hue_of(person, moved)]:
            rarest = min(range(HUES), key=taken.__getitem__)
            if taken[rarest] < shared:
                moved[person] = rarest
    return moved
