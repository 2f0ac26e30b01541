"""The people whom linking left apart from someone, though they sound much the same.

Linking needs strong odds, and a few seconds of speech in another mood do not give them. So it leaves a person's short
recordings as several people, sorted by mood, each of whom would be a baseline for their own emotion.
"""

from collections.abc import Iterable

from organizer.library.db.store import Store
from organizer.library.people import linking
from organizer.library.people.gallery import company

_ALIKE = 2.0  # log-odds. About half of these are the person, and the rest like voices through a like channel
_MOST = 16


def alike(store: Store, person: int) -> list[int]:
    """Inside `write`. Those who sound much like the person, the likest first."""
    return [other for odds, other in linking.current_gallery(store).like_person(person, _MOST) if odds > _ALIKE]


def among(store: Store, person: int, others: Iterable[int]) -> list[int]:
    """Which of those who sound `alike` are doubles: never anyone who speaks in a recording with the person."""
    beside = company(store, person)
    return [other for other in others if other not in beside]
