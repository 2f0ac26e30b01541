"""Who is in the library."""

import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from organizer.library import text
from organizer.library.db.clauses import among, inside
from organizer.library.db.store import Store
from organizer.library.errors import BadRequest
from organizer.library.paths import stored_path
from organizer.library.query.conditions import DATE
from organizer.library.query.filters import Filter
from organizer.library.query.recordings import Recordings
from organizer.library.values import Person, Span, Whereabouts

SAMPLE_SECONDS = 8.0

_PEOPLE = """
SELECT id, name, label, gender, gender_confirmed, hidden, coalesce(seconds, 0), coalesce(recordings, 0), private, alias
FROM persons LEFT JOIN (SELECT person AS id, private, alias FROM identities) USING (id) LEFT JOIN (
    SELECT person, round(sum(seconds), 3) AS seconds, count(DISTINCT recording) AS recordings FROM voices
    WHERE {} AND +recording IN (SELECT recording FROM analyses) GROUP BY person
) ON person = id
"""
_WHEREABOUTS = f"""
SELECT person, count(DISTINCT recording), min({DATE}), max({DATE}), (
    SELECT path FROM voices AS own JOIN files USING (recording) WHERE own.person = voices.person
    ORDER BY presence != 'present', seconds DESC, path LIMIT 1)
FROM voices JOIN files USING (recording) LEFT JOIN dates USING (recording) WHERE {{}} GROUP BY person
"""
_TOGETHER = """
SELECT json_group_array(json_array(person, other)) FROM (
    SELECT DISTINCT a.person, b.person AS other FROM voices AS a JOIN voices AS b USING (recording)
    WHERE a.person > b.person)
"""
_HAS_VOICE = "EXISTS (SELECT 1 FROM voices WHERE voices.person = persons.id)"
_KNOWN = f"(name IS NOT NULL OR {_HAS_VOICE})"


class Roster:
    def __init__(self, store: Store) -> None:
        self._store = store

    def all(self, *, hidden: bool = False) -> list[Person]:
        """Everyone whose voice the library holds, even of recordings that have left it: the named first, then by hours.

        With `hidden`, also those who are hidden, and those of whom only a name is left.
        """
        where = _KNOWN if hidden else f"NOT hidden AND {_HAS_VOICE}"
        with self._store.read():
            rows = self._store.rows(f"{_PEOPLE.format(1)} WHERE {where} ORDER BY name IS NULL, seconds DESC, id")
        return list(map(_person, rows))

    def get(self, person: int) -> Person:
        with self._store.read():
            query = f"{_PEOPLE.format('person = ?1')} WHERE id = ?1"
            return _person(self._store.rows(query, [checked(self._store, person)])[0])

    def named(self, name: str) -> list[Person]:
        """The people with this name, whatever its case."""
        return list(map(self.get, named(self._store, name)))

    def called(self, label: str) -> list[Person]:
        """See `roster.called`."""
        with self._store.read():
            return list(map(self.get, called(self._store, label)))

    def spelt_like(self, name: str) -> list[Person]:
        """The people with this name, whatever its case and accents."""
        query = "SELECT person FROM identities WHERE fold(name) = ?"
        return list(map(self.get, self._store.column(query, [text.fold(text.name(name))])))

    def whereabouts(self, people: Iterable[int]) -> dict[int, Whereabouts]:
        """Of those who are heard in a recording that is still in the library."""
        rows = self._store.rows(*inside(_WHEREABOUTS, among("person", people)))
        return {
            person: Whereabouts(stored_path(path), count, datetime.fromisoformat(first), datetime.fromisoformat(last))
            for person, count, first, last, path in rows
        }

    def heard_together(self) -> list[list[int]]:
        """Each two people who speak in one recording, the higher id first."""
        return json.loads(self._store.value(_TOGETHER))

    def sample(self, person: int, recording: int | None = None) -> Span | None:
        """A few seconds from the middle of a long turn: in this recording, or else in one that can be played now."""
        recording = recording or self._store.value(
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


def _exists(store: Store, person: int) -> bool:
    """Someone who was first heard of earlier in this edit has only a correction so far."""
    query = f"""SELECT 1 FROM persons WHERE id = ? AND (
        {_KNOWN} OR EXISTS (SELECT 1 FROM corrections WHERE corrections.person = persons.id))"""
    return abs(person) < 2**63 and bool(store.value(query, [person]))


def checked(store: Store, person: int) -> int:
    if not _exists(store, person):
        raise BadRequest(f"There is no person {person}.")
    return person


def named(store: Store, name: str) -> list[int]:
    query, wanted = "SELECT person, name FROM identities WHERE name IS NOT NULL", text.name(name).casefold()
    return [person for person, theirs in store.rows(query) if theirs.casefold() == wanted]


def called(store: Store, label: str) -> list[int]:
    """The people with a name, or the one with a number: "12" or "Speaker 12".

    A label that is one person's name and another's number is refused. "name:12" and "id:12" say which is meant.
    """
    label = text.name(label)
    by_name = named(store, name_in(label))
    number = re.fullmatch(r"(?:speaker |id:)?([0-9]{1,18})", label.lower())
    by_number = [int(number[1])] if number and _exists(store, int(number[1])) else []
    if by_name and by_number and by_name != by_number:
        raise BadRequest(
            f"{label} is the name of one person and the number of another. Say name:{label} or id:{by_number[0]}."
        )
    return by_name or by_number


def name_in(label: str) -> str:
    return text.name(text.name(label).removeprefix("name:"))


def _person(row: Sequence[Any]) -> Person:
    number, name, label, gender, confirmed, hidden, seconds, recordings, private, alias = row
    return Person(number, name, label, gender, bool(confirmed), bool(hidden), seconds, recordings, bool(private), alias)
