"""Voices become people as recordings arrive.

A voice joins a person at once only on strong evidence. When an import has ended, `settle` looks again at the people
that it brought, who by then have all of their voices, so that the order of the files hardly matters. After that a
person keeps their id and their voices until the user says otherwise; what is still in doubt becomes a suggestion.
"""

import heapq
import math
from functools import cache, partial

from organizer.library.db import jobs
from organizer.library.db.clauses import CIRCLE, among
from organizer.library.db.store import Pace, Store
from organizer.library.people.gallery import Gallery, heard_together, kept_apart
from organizer.library.results import persons
from organizer.library.timeline import voices

# Log-odds, before the allowance for the size of the library.
AT_ONCE = 7.5
SETTLED = 5.5
DOUBTFUL = 0.0
LEAD = 2.0
"""How far the best person must be ahead of one who is known to be someone else."""
LEAST_SECONDS = 3.0
"""A shorter voice is a scrap: a word, a cough or a noise."""
LONG_VOICE = 12.0
"""Seconds. Long voices are weighed against the crowd around them, and need less allowance than short ones."""

# Chosen on the tuning speakers. A voice's fifth likest person stands for the crowd around it. Half of their log-odds
# above `_CROWDED` count against every match, unless they have only short voices: those may be pieces of one person.
_CROWD, _CROWDED, _MOST_CROWDING = 5, 1.25, 2.0


def allowance(store: Store, *, long: bool = False) -> float:
    """The log-odds to ask for on top, since the more people there are, the more of them sound alike by chance.

    A `long` voice is seldom taken for a scrap, so scraps do not count against it.
    """
    least, few = (LEAST_SECONDS, 300) if long else (0, 50)
    return 0.75 * math.log1p(store.value("SELECT count(DISTINCT person) FROM voices WHERE seconds >= ?", [least]) / few)


def _has_long_voice(store: Store, person: int | None) -> bool:
    return bool(store.value("SELECT 1 FROM voices WHERE person = ? AND seconds >= ?", [person, LONG_VOICE]))


def _normalised(store: Store, found: list[tuple[float, int]]) -> list[tuple[float, int]]:
    """Adaptive score normalisation, with the library as the cohort: a voice that is like many is surely none of them.

    Shouting, a studio or a language that the models have not met makes all its speakers alike.
    """
    odds, person = found[_CROWD - 1] if len(found) >= _CROWD else (-math.inf, None)
    if odds <= _CROWDED or not _has_long_voice(store, person):
        return found
    crowding = min((odds - _CROWDED) / 2, _MOST_CROWDING)
    return [(own - crowding, other) for own, other in found]


def current_gallery(store: Store) -> Gallery:
    """Inside `write`. It is kept from one to the next."""
    gallery: Gallery = store.cache.get(__name__) or store.cache.setdefault(__name__, Gallery(store))
    gallery.catch_up()
    return gallery


def link(store: Store, recording: int) -> None:
    """Give the recording's new voices to the people whom they surely are, each person to one voice at most.

    The rest become new people.
    """
    gallery = current_gallery(store)
    present = dict(store.rows("SELECT id, person FROM voices WHERE recording = ?", [recording]))
    strangers = [voice for voice, person in present.items() if person is None]
    circle = store.value(f"SELECT {CIRCLE.format('?')}", [recording])
    likest = {one: _normalised(store, gallery.likest(gallery.of_voice(one), present, circle)) for one in strangers}
    long = store.column("SELECT id FROM voices WHERE recording = ? AND seconds >= ?", [recording, LONG_VOICE])
    raised = cache(partial(allowance, store))
    for voice in sorted(strangers, key=likest.__getitem__, reverse=True):
        found = likest[voice]
        sure = found and found[0][0] > AT_ONCE and found[0][0] > AT_ONCE + raised(long=voice in long)
        if sure and found[0][1] not in present.values() and not _rivalled(store, found):
            present[voice] = found.pop(0)[1]
            voices.guess(store, {voice: present[voice]})
        jobs.put(store, jobs.LINK, [voice], "doubtful" if found and found[0][0] > DOUBTFUL else "")
    voices.guess(store, {voice: persons.new(store) for voice in sorted(strangers) if present[voice] is None})


def load_voiceprints(store: Store) -> None:
    """Ahead of a write that will `link`, which would otherwise read them all under the lock."""
    if __name__ not in store.cache:
        gallery = Gallery(store)
        gallery.catch_up()
        store.cache.setdefault(__name__, gallery)


def forget_voiceprints(store: Store) -> None:
    """Drop the copies that are held in memory."""
    store.cache.pop(__name__, None)


def settle(store: Store, pace: Pace = bool) -> None:
    """Join new people to those whom they have turned out to be, the surest first."""
    if not (newcomers := jobs.listed(store, jobs.LINK)):
        return
    doubtful = among("id", (job.subject for job in newcomers if job.details))
    if doubted := store.column(f"SELECT DISTINCT person FROM voices WHERE {doubtful.sql}", doubtful.values):
        gallery = Gallery(store)
        gallery.catch_up()
        bars = {long: SETTLED + allowance(store, long=long) for long in (False, True)}
        queue = [(-math.inf, person) for person in doubted]
        heapq.heapify(queue)
        while queue:
            pace()
            _, person = heapq.heappop(queue)
            with store.read():
                odds, other = _best_partner(store, gallery, person, bars[_has_long_voice(store, person)])
            if other and queue and odds < -queue[0][0]:
                heapq.heappush(queue, (-odds, person))
            elif other and (kept := _join(store, person, other)):
                heapq.heappush(queue, (-math.inf, kept))
    with store.write(durable=False):
        jobs.drop(store, [jobs.LINK], (job.subject for job in newcomers))


def _best_partner(store: Store, gallery: Gallery, person: int, bar: float) -> tuple[float, int | None]:
    found = _normalised(store, gallery.like_person(person))
    for place, (odds, other) in enumerate(found):
        if odds <= bar:
            break
        if _leaver(store, person, other) and not _rivalled(store, found[place:]):
            return odds, other
        if _different(store, other, *(candidate for _, candidate in found[place + 1 :])):
            break
    return bar, None


def _different(store: Store, person: int, *others: int) -> bool:
    return any(kept_apart(store, person, other) or heard_together(store, person, other) for other in others)


def _rivalled(store: Store, found: list[tuple[float, int]]) -> bool:
    (odds, person), *rest = found
    return _different(store, person, *(other for theirs, other in rest if theirs > odds - LEAD))


def _leaver(store: Store, person: int, other: int) -> int | None:
    """Which of two people may be given up to the other: the later of those who are new, if they can be one person."""
    query = f"""SELECT NOT EXISTS (SELECT 1 FROM claims WHERE person = ?1) AND NOT EXISTS (SELECT 1 FROM voices
        WHERE person = ?1 AND (confirmed OR NOT EXISTS ({jobs.subjects(jobs.LINK)} AND subject = +voices.id)))"""
    new = [one for one in (person, other) if store.value(query, [one])]
    return max(new) if new and not _different(store, person, other) else None


def _join(store: Store, person: int, other: int) -> int | None:
    """Gives the one who remains, unless the user has meanwhile said something against it."""
    with store.write(durable=False):
        if not (leaver := _leaver(store, person, other)):
            return None
        kept = other if leaver == person else person
        voices.guess(store, dict.fromkeys(store.column("SELECT id FROM voices WHERE person = ?", [leaver]), kept))
    return kept
