"""Speech that is not given to a person, and yet may be theirs. Of a private person, it is withheld until reviewed."""

from functools import cache
from typing import NamedTuple

from organizer.engine.timeline import Segment, overlapped, subtract, union, widened
from organizer.library.db.store import Store
from organizer.library.people.gallery import Gallery, Prints, kept_apart
from organizer.library.people.linking import LEAST_SECONDS, SETTLED
from organizer.library.people.naming import holds_name
from organizer.library.timeline import anchors

# Chosen on the tuning talks, by `benchmarks.speakers.withholding`.
MARGIN = 0.25
"""Seconds by which a turn may begin earlier, or end later, than it was found to."""
ALIKE, ALIKE_BESIDE = -1.0, 2.0
"""Log-odds above which a voice may be theirs: far under those at which it would be linked. It takes more beside them,
where one room makes all voices alike and the two have been told apart."""
SURE = 0.9
"""The confidence under which a turn may be someone else's."""
BRIEF = 1.5
"""Seconds. A shorter turn is too little to tell a voice by."""
_BRIDGED = 1.0  # seconds between two doubts that are not worth keeping


class _Turn(NamedTuple):
    span: Segment
    voice: int
    person: int
    corrected: bool


class Doubt:
    """For one reading of the library. It looks across circles, since it links no one."""

    def __init__(self, store: Store) -> None:
        self._store, self._gallery = store, Gallery(store)
        self._voiceprints, self._own_turns = cache(self._known_by), cache(self._turns_of)

    def turns(self, recording: int, person: int) -> list[Segment]:
        """Their own, with the margins."""
        return widened(self._own_turns(recording, person), MARGIN)

    def _turns_of(self, recording: int, person: int) -> list[Segment]:
        query = """SELECT start, end FROM voices CROSS JOIN segments ON segments.recording = ?1 AND voice = id
            WHERE voices.recording = ?1 AND person = ?2 AND track = 'speaker'"""
        return [Segment(*row) for row in self._store.rows(query, [recording, person])]

    def spans(self, recording: int, person: int) -> list[Segment]:
        """In a recording that holds them, once did, or has a voice like theirs."""
        query = """SELECT id, person, confirmed AND name NOT NULL, seconds
            FROM voices LEFT JOIN identities USING (person) WHERE recording = ? AND person != ?"""
        others, theirs = self._store.rows(query, [recording, person]), self._own_turns(recording, person)
        bar = ALIKE_BESIDE if theirs else ALIKE
        alike = {voice for voice, other, named, _ in others if self._may_be(voice, other, named, person, bar)}
        former = subtract(once, theirs) if (once := self._once_theirs(recording, person)) else []
        if not (theirs or alike or former):
            return []
        query = """SELECT start, end, confidence, voice, person, corrected
            FROM segments JOIN voices ON voices.id = voice WHERE segments.recording = ? AND track = 'speaker'"""
        turns = [_Turn(Segment(a, b, "", sure), *rest) for a, b, sure, *rest in self._store.rows(query, [recording])]
        alike |= {voice for voice, _, _, seconds in others if seconds < LEAST_SECONDS}
        guesses = [turn for turn in turns if turn.person != person and not turn.corrected]
        unsure = [t.span for t in guesses if t.voice in alike or t.span.confidence < SURE or t.span.duration < BRIEF]
        everyone = [turn.span for turn in turns]
        unowned = subtract(self._speech(recording), widened(everyone, MARGIN))
        doubted = union(widened([*former, *unsure, *overlapped(everyone), *unowned], MARGIN), gap=_BRIDGED)
        return subtract(doubted, widened(theirs, MARGIN))

    def _may_be(self, voice: int, other: int, named: bool, person: int, bar: float) -> bool:
        """One that the user has named as someone else must be alike enough to have been linked."""
        if named and kept_apart(self._store, person, other):
            return False
        if named and self._is_namesake(other, person):
            return True
        bar = SETTLED if named else bar
        if not ((known := self._voiceprints(person)) and (prints := self._gallery.of_voice(voice))):
            return False
        return any(
            odds > bar or not (named or prints.keys() & theirs.keys())
            for theirs, odds in zip(known, self._gallery.odds(prints, known), strict=True)
        )

    def _is_namesake(self, other: int, person: int) -> bool:
        query = "SELECT name FROM identities WHERE person = ?"
        name = self._store.value(query, [person])
        return bool(name) and holds_name(self._store.value(query, [other]), name)

    def _known_by(self, person: int) -> list[Prints]:
        gallery = self._gallery
        return [prints for circle in gallery.circles(person) if (prints := gallery.of_person(person, circle))]

    def _speech(self, recording: int) -> list[Segment]:
        """Also under music, where no one gets a turn."""
        query = (
            "SELECT start, end FROM segments WHERE recording = ? AND track IN ('class', 'sound') AND label = 'speech'"
        )
        return union(Segment(*row) for row in self._store.rows(query, [recording]))

    def _once_theirs(self, recording: int, person: int) -> list[Segment]:
        """A count of speakers, or a corrected class, takes turns away without saying that they are someone else's."""
        store = self._store
        claims, guesses = anchors.claims(store, recording), anchors.guesses(store, recording)
        if all(anchor.person != person for anchor in (*claims, *guesses)):
            return []
        (claimed, others), (guessed, _) = anchors.parted(claims, person), anchors.parted(guesses, person)
        query = """SELECT start, end FROM corrections WHERE recording = ? AND track = 'speaker' AND person != ?
            AND NOT aside AND instead_of IS NOT 0"""
        given_away = [Segment(*row) for row in store.rows(query, [recording, person])]
        return subtract([*claimed, *subtract(guessed, others)], given_away)
