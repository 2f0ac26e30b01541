"""The speakers of one recording, each with a number that lasts while it is being corrected."""

from collections.abc import Collection, Mapping
from itertools import count
from types import MappingProxyType
from typing import NamedTuple, TypeAlias


class Seat(NamedTuple):
    number: int
    label: str


Cast: TypeAlias = Mapping[int, Seat]
"""By person, in the order of their numbers."""
NO_ONE: Cast = MappingProxyType({})


def seated(labels: Mapping[int, str], before: Cast = NO_ONE, staying: Collection[int] = ()) -> Cast:
    """Those who have a seat keep it, even with no turn left if they are `staying`. The rest follow in their order."""
    seats = {
        person: seat._replace(label=labels.get(person, seat.label))
        for person, seat in before.items()
        if person in labels or person in staying
    }
    taken, new = {seat.number for seat in seats.values()}, [one for one in labels if one not in seats]
    for person, number in zip(new, (number for number in count(1) if number not in taken), strict=False):
        seats[person] = Seat(number, labels[person])
    return dict(sorted(seats.items(), key=lambda pair: pair[1].number))
