"""A filter is a value, which yields SQL and its parameters."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from organizer.engine.timeline import Track
from organizer.library.errors import BadRequest
from organizer.library.paths import prefix
from organizer.library.text import fold

MOST_WORDS = 100
MOST_RANGES = 100
"""Paths in one chain of ORs, which SQLite cuts off at 1,000."""


class Clause(NamedTuple):
    sql: str
    values: tuple[Any, ...] = ()


def joined(operator: str, clauses: Iterable[Clause]) -> Clause:
    listed = list(clauses)
    sql = f" {operator} ".join(f"({clause.sql})" for clause in listed) or "1"
    return Clause(f"({sql})", tuple(value for clause in listed for value in clause.values))


def among(column: str, values: Iterable[Any]) -> Clause:
    """Any number of values, in one parameter."""
    return Clause(f"{column} IN (SELECT value FROM json_each(?))", (json.dumps(list(values)),))


def under(*paths: Path) -> Clause:
    """The files at these paths, and all the files below them."""
    if len(paths) > MOST_RANGES:  # paths are bytes, which JSON can carry only as hexadecimal
        exact = among("hex(path)", (os.fsencode(path).hex().upper() for path in paths))
        folders = [path for path in paths if os.path.isdir(path)]  # noqa: PTH112 - see `absolute`
        groups = [folders[at : at + MOST_RANGES] for at in range(0, len(folders), MOST_RANGES)]
        return joined("OR", [exact, *(under(*group) for group in groups)])
    clauses = []
    for path in paths:
        first = prefix(path)
        beyond = first[:-1] + bytes([first[-1] + 1])
        clauses.append(Clause("path = ? OR path >= ? AND path < ?", (os.fsencode(path), first, beyond)))
    return joined("OR", clauses)


FILES = "files LEFT JOIN dates USING (recording)"
"""What `Filter.files` is a condition on."""
DATE = "coalesce(dates.date, files.date)"
PROBLEM = "(problem IS NOT NULL OR presence != 'present')"


@dataclass(frozen=True)
class Filter:
    """Every field that is set must match, and any one of a field's values may. `a & b` joins the fields of both.

    Classes, sounds, emotions and who speaks must hold at the same moment.
    """

    folders: tuple[Path, ...] = ()
    """Absolute paths of folders or files."""
    recordings: tuple[int, ...] = ()
    dates: tuple[str, ...] = ()
    """Years, months or days: "2024", "2024-03", "2024-03-17"."""
    since: str = ""
    until: str = ""
    """Written as `dates` are, and included."""
    text: str = ""
    """Words that must all be in the file's name or tags, the user's tags or notes, or a speaker's name."""
    tags: tuple[str, ...] = ()
    starred: bool = False
    problems: bool = False
    """Unreadable, or not on the disk."""
    waiting: bool = False
    review: bool = False
    """Something that the user said has been set aside, since the audio changed."""
    classes: tuple[str, ...] = ()
    sounds: tuple[str, ...] = ()
    emotions: tuple[str, ...] = ()
    people: tuple[int, ...] = ()
    without_people: tuple[int, ...] = ()
    """Speech by anyone else."""
    genders: tuple[str, ...] = ()
    groups: tuple[int, ...] = ()
    """Of `Search.groups`."""

    def __and__(self, other: "Filter") -> "Filter":
        changes: dict[str, Any] = {}
        for name, theirs in other._set():
            ours = getattr(self, name)
            if isinstance(theirs, tuple):
                changes[name] = tuple(dict.fromkeys((*ours, *theirs)))
            else:
                changes[name] = f"{ours} {theirs}".strip() if name == "text" else theirs
        return replace(self, **changes)

    def _set(self) -> Iterator[tuple[str, Any]]:
        return ((field.name, getattr(self, field.name)) for field in fields(self) if getattr(self, field.name))

    def renumbered(self, people: Mapping[int, int]) -> "Filter":
        """With the ids of these people replaced."""

        def anew(ids: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(dict.fromkeys(people.get(person, person) for person in ids))

        return replace(self, people=anew(self.people), without_people=anew(self.without_people))

    def to_json(self) -> str:
        return json.dumps(dict(self._set()), default=str)

    @classmethod
    def from_json(cls, text: str) -> "Filter":
        values: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in json.loads(text).items()}
        return replace(cls(**values), folders=tuple(map(Path, values.get("folders", ()))))

    def tracks(self) -> dict[Track, Clause]:
        """Conditions on `segments` or `totals`, one for each track that is asked about; the most telling first."""
        voices = self._voices()
        found: dict[Track, Clause] = {}
        if self.emotions:
            found["emotion"] = joined("AND", [_labelled("emotion", self.emotions), *voices])
        if self.sounds:
            found["sound"] = _labelled("sound", self.sounds)
        if voices and not self.emotions:
            found["speaker"] = joined("AND", [_labelled("speaker", ("",)), *voices])
        if self.classes:
            found["class"] = _labelled("class", self.classes)
        return found

    def group_spans(self) -> Clause:
        """A table with the condition on it."""
        chosen = among("grp", self.groups)
        return Clause(f"group_spans WHERE {chosen.sql}", chosen.values)

    def _voices(self) -> list[Clause]:
        who = self._who()
        return [Clause(f"EXISTS (SELECT 1 FROM voices WHERE id = voice AND {who.sql})", who.values)] if who else []

    def _who(self) -> Clause | None:
        clauses = []
        if self.people:
            clauses.append(among("person", self.people))
        if self.without_people:
            clauses.append(among("person NOT", self.without_people))
        if self.genders:
            gender = among("gender", self.genders)
            clauses.append(Clause(f"person IN (SELECT id FROM persons WHERE {gender.sql})", gender.values))
        return joined("AND", clauses) if clauses else None

    def files(self) -> Clause:
        """The condition on `FILES`: the file matches, and holds each thing asked for at some time."""
        clauses = list(self._file_clauses())
        for track, clause in self.tracks().items():
            table, condition = ("voices", self._who() or clause) if track == "speaker" else ("totals", clause)
            clauses.append(
                Clause(f"recording IN (SELECT recording FROM {table} WHERE {condition.sql})", condition.values)
            )
        return joined("AND", clauses)

    def _file_clauses(self) -> Iterator[Clause]:
        if self.folders:
            yield under(*self.folders)
        if self.recordings:
            yield among("recording", self.recordings)
        if self.dates:
            yield joined("OR", (Clause(f"substr({DATE}, 1, ?) = ?", (len(date), date)) for date in self.dates))
        if self.since:
            yield Clause(f"{DATE} >= ?", (self.since,))
        if self.until:
            yield Clause(f"substr({DATE}, 1, ?) <= ?", (len(self.until), self.until))
        words = dict.fromkeys(fold(self.text).split())
        if len(words) > MOST_WORDS:
            raise BadRequest(f"A search can have at most {MOST_WORDS} words.")
        for word in words:
            yield Clause(_HAS_WORD, (word,) * 3)
        if self.tags:
            tagged = among("fold(text)", map(fold, self.tags))
            yield Clause(
                f"recording IN (SELECT recording FROM marks WHERE kind = 'tag' AND {tagged.sql})", tagged.values
            )
        if self.groups:
            yield Clause(f"recording IN (SELECT recording FROM {self.group_spans().sql})", self.group_spans().values)
        if self.starred:
            yield Clause("recording IN (SELECT recording FROM marks WHERE kind = 'star' AND NOT aside)")
        if self.problems:
            yield Clause(PROBLEM)
        if self.waiting:
            yield Clause("waiting")
        if self.review:
            aside = "SELECT recording FROM corrections WHERE aside UNION SELECT recording FROM marks WHERE aside"
            yield Clause(f"recording IN ({aside})")


_HAS_WORD = """instr(words, ?) OR recording IN (
    SELECT recording FROM marks WHERE instr(fold(text), ?)
    UNION ALL
    SELECT recording FROM voices WHERE person IN (SELECT person FROM identities WHERE instr(fold(name), ?)))"""


def _labelled(track: Track, labels: tuple[str, ...]) -> Clause:
    return Clause(f"track = ? AND label IN ({', '.join('?' * len(labels))})", (track, *labels))
