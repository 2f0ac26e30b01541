"""People, and what the user can say of them."""

import re
from collections.abc import Iterable, Sequence

from organizer.library import text
from organizer.library.errors import BadRequest
from organizer.library.filters import Clause, Filter, among, joined
from organizer.library.history import Edit, edit
from organizer.library.recordings import Recordings
from organizer.library.records import Person, Span
from organizer.library.searches import Searches
from organizer.library.store import Store

GENDERS = ("female", "male", "unknown")
SAMPLE_SECONDS = 8.0

_PEOPLE = """
SELECT id, name, label, gender, gender_confirmed, hidden, coalesce(seconds, 0), coalesce(recordings, 0)
FROM persons LEFT JOIN (
    SELECT person, round(sum(seconds), 3) AS seconds, count(DISTINCT recording) AS recordings FROM voices
    WHERE {} AND +recording IN (SELECT recording FROM analyses) GROUP BY person
) ON person = id
"""


def confirm(change: Edit, which: Clause) -> None:
    """Anchor voices to the people whose they now are."""
    query = f"SELECT recording, person, spans FROM voices WHERE NOT confirmed AND {which.sql}"
    for recording, person, spans in change.store.rows(query, which.values):
        change.put("claims", recording=recording, person=person, spans=spans)
    change.show()


def describe(change: Edit, person: int, **said: object) -> None:
    before = change.drop("identities", "person = ?", [person])
    change.put("identities", **(before[0] if before else {"person": person}) | said)


def keep_apart(change: Edit, person: int, other: int) -> None:
    if person != other:
        change.put_once("apart", person=min(person, other), other=max(person, other))


def new_person(store: Store) -> int:
    return store.run("INSERT INTO people DEFAULT VALUES")


class People:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self, *, hidden: bool = False) -> list[Person]:
        """Everyone heard in the library, named people first and then by hours; with `hidden`, those too."""
        query = _PEOPLE.format("1") + "WHERE recordings AND (? OR NOT hidden) ORDER BY name IS NULL, seconds DESC, id"
        return [_person(*row) for row in self._store.rows(query, [hidden])]

    def get(self, person: int) -> Person:
        if not (found := self._find(person)):
            raise BadRequest(f"There is no person {person}.")
        return found[0]

    def _find(self, person: int) -> list[Person]:
        query = _PEOPLE.format("person = :id") + "WHERE id = :id AND (recordings OR name IS NOT NULL)"
        return [_person(*row) for row in self._store.rows(query, {"id": person})]

    def named(self, name: str) -> list[Person]:
        """The people with this name, whatever its case."""
        query, wanted = "SELECT person, name FROM identities WHERE name IS NOT NULL", text.name(name).casefold()
        return [self.get(person) for person, theirs in self._store.rows(query) if theirs.casefold() == wanted]

    def called(self, label: str) -> list[Person]:
        """The people with this name, or else the one with this number: "12" or "Speaker 12"."""
        number = re.fullmatch(r"(?:speaker )?([0-9]{1,18})", text.name(label).lower())
        return self.named(label) or (self._find(int(number[1])) if number else [])

    def sample(self, person: int) -> Span | None:
        """A few seconds of the person, from the middle of a long turn that can be played now."""
        recording = self._store.value(
            """SELECT recording FROM voices JOIN files USING (recording)
            WHERE person = ? AND presence = 'present' ORDER BY seconds DESC LIMIT 1""",
            [person],
        )
        turns = Recordings(self._store).find(Filter(people=(person,), recordings=(recording or 0,)))
        if not turns:
            return None
        turn = max(turns, key=lambda turn: turn.duration * turn.confidence)
        spare = max(0.0, turn.duration - SAMPLE_SECONDS) / 2
        return turn.between(turn.start + spare, turn.end - spare)

    def rename(self, person: int, name: str | None) -> None:
        """None takes the name away. Two people may share a name."""
        with edit(self._store, "Rename") as change:
            self._describe(change, person, name=None if name is None else text.name(name))

    def hide(self, person: int, hidden: bool = True) -> None:
        """Keep someone out of the lists of people. Their turns stay on the timelines."""
        with edit(self._store, "Hide person" if hidden else "Show person") as change:
            self._describe(change, person, hidden=hidden)

    def set_gender(self, person: int, gender: str | None) -> None:
        """One of `GENDERS`, or None to go back to the estimate."""
        if gender not in (*GENDERS, None):
            raise BadRequest(f"A gender is one of: {', '.join(GENDERS)}.")
        with edit(self._store, "Set gender") as change:
            self._describe(change, person, gender=gender)

    def _describe(self, change: Edit, person: int, **said: object) -> None:
        self.get(person)
        describe(change, person, **said)
        confirm(change, Clause("person = ?", (person,)))

    def merge(self, people: Sequence[int]) -> int:
        """Make one person of several. The first one's id stays, and the first name and gender that the user gave."""
        with edit(self._store, "Merge people") as change:
            merged = [self.get(person) for person in dict.fromkeys(people)]
            if len(merged) < 2:
                raise BadRequest("A merge needs two or more different people.")
            kept, everyone = merged[0].id, among("person", people)
            said = [row for person in merged for row in change.drop("identities", "person = ?", [person.id])]
            first = {key: next((row[key] for row in said if row[key]), None) for key in ("name", "gender")}
            change.put("identities", person=kept, hidden=all(person.hidden for person in merged), **first)
            confirm(change, everyone)
            _move(change, among("person", [person.id for person in merged[1:]]), kept)
            for row in change.drop("apart", *joined("OR", [everyone, among("other", people)])):
                keep_apart(change, *(kept if row[side] in people else row[side] for side in ("person", "other")))
            for name, wanted in Searches(self._store).all().items():
                renumbered = wanted.renumbered(dict.fromkeys(people, kept))
                change.update("searches", "name = ?", [name], filter=renumbered.to_json())
        return kept

    def split(self, person: int, recordings: Iterable[int], *, to: int | None = None) -> int:
        """In these recordings it is not this person, but `to` or someone new, whose id is given."""
        with edit(self._store, "Split person") as change:
            theirs = joined("AND", [Clause("person = ?", (person,)), among("recording", recordings)])
            label = self.get(person).label
            if not change.select("voices", *theirs):
                raise BadRequest(f"{label} is not heard in those recordings.")
            other = new_person(self._store) if to is None else self.get(to).id
            confirm(change, theirs)
            _move(change, theirs, other)
            keep_apart(change, person, other)
        return other

    def keep_apart(self, person: int, other: int) -> None:
        """These two are not the same person, and are not to be suggested again."""
        with edit(self._store, "Keep people apart") as change:
            keep_apart(change, self.get(person).id, self.get(other).id)
            confirm(change, among("person", [person, other]))

    def forget(self, person: int) -> None:
        """Erase the person's name, voiceprints and turns, from the backups too. Nothing can be undone afterwards."""
        from organizer.library import forgetting

        forgetting.forget(self._store, self.get(person).id)


def _move(change: Edit, which: Clause, person: int) -> None:
    for table in ("claims", "corrections"):
        change.update(table, *which, person=person)


def _person(
    number: int, name: str | None, label: str, gender: str | None, confirmed: int, hidden: int, *amounts: int
) -> Person:
    return Person(number, name, label, gender, bool(confirmed), bool(hidden), *amounts)
