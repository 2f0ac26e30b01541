"""Where the words of a filter's `text` are written: of a whole recording, or at some moments of it.

Of all of it are the file's name, tags, slate and folders, the user's tags and note, and the speakers' names. At a
moment are notes, markers, sounds and emotions. That the text may also have been said is a matter of `readings`.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from organizer.engine.sounds import taxonomy
from organizer.engine.tracks import TRACKS
from organizer.library.db.clauses import Clause, joined
from organizer.library.db.store import Store
from organizer.library.errors import BadRequest
from organizer.library.query import markers, skimming, terms
from organizer.library.query.filters import Filter
from organizer.library.text import fold

MOST_WORDS = 100
MOST_PARTED = 6
"""A search of so many words, or fewer, may be partly what was said and partly who said it, or where."""


def _folded(column: str) -> str:
    """As SQL that calls Python only for what is not ASCII."""
    return f"iif(length({column}) = length(CAST({column} AS BLOB)), lower({column}), fold({column}))"


_WRITTEN = "marks WHERE NOT aside AND kind IN ('tag', 'note') AND instr(fold(text), ?)"
_CALLED = "person IN (SELECT person FROM identities WHERE instr(fold(name), ?))"
_ROOT = """SELECT max(folders.path) FROM folders
    WHERE folders.path < files.path AND substr(files.path, 1, length(folders.path)) = folders.path"""
_IN_FOLDER = f"""(instr(lower(CAST(path AS TEXT)), ?) OR length(path) > length(CAST(path AS TEXT)))
    AND instr(folder_names(path, ({_ROOT})), ?)"""
_OF_THE_FILE = f"""instr(files.words, ?) OR {_IN_FOLDER}
    OR files.id IN (SELECT file FROM markers WHERE kind = 'slate' AND instr(words, ?))
    OR recording IN (SELECT recording FROM {_WRITTEN} AND start IS NULL)"""
_HEARD = f"recording IN (SELECT recording FROM voices WHERE {_CALLED})"
_TURNS = f"segments WHERE track = 'speaker' AND label = '' AND voice IN (SELECT id FROM voices WHERE {_CALLED})"
_LABELS = """WITH RECURSIVE each (name) AS (  -- one step in the index for each label, where DISTINCT would read it all
    SELECT '' UNION ALL SELECT (SELECT min(label) FROM totals WHERE track = ?1 AND label > name) FROM each
    WHERE name NOT NULL) SELECT name FROM each WHERE name NOT IN ('', 'speech', ?2)"""


class Mention(NamedTuple):
    """Where one word of the text is written.

    Each place is a table with `recording`, `start` and `end`, and a condition that some of its rows meet.
    """

    text: str
    notes: list[Clause]
    markers: list[Clause]
    labels: list[tuple[str, Clause]]
    """Each a track, and a condition on `segments` or `totals`."""

    @property
    def is_timed(self) -> bool:
        return bool(self.notes or self.markers or self.labels)

    def wholly(self, *, speakers: bool = True) -> Clause:
        """The condition on `files` that it is written of all of the recording."""
        sql = f"{_OF_THE_FILE} OR {_HEARD}" if speakers else _OF_THE_FILE
        return Clause(sql, (self.text,) * sql.count("?"))

    def anywhere(self) -> Clause:
        places = [*self.notes, *self.markers, *(one._replace(sql=f"totals WHERE {one.sql}") for _, one in self.labels)]
        held = (one._replace(sql=f"recording IN (SELECT recording FROM {one.sql})") for one in places)
        return joined("OR", [*held, self.wholly()])

    def places(self, *, by_turn: bool) -> list[Clause]:
        """If it matters who is heard, a speaker's name holds only `by_turn`."""
        whole = self.wholly(speakers=not by_turn)
        return [
            *self.notes,
            *self.markers,
            *(one._replace(sql=f"segments WHERE {one.sql}") for _, one in self.labels),
            *([Clause(_TURNS, (self.text,))] if by_turn else []),
            whole._replace(sql=f"(SELECT recording, 0.0 AS start, 9e9 AS end FROM files WHERE {whole.sql}) WHERE 1"),
        ]


def typed(wanted: Filter) -> list[Mention]:
    """With no places."""
    found = dict.fromkeys(word for part in wanted.parts() for word in fold(part.text).split())
    if len(found) > MOST_WORDS:
        raise BadRequest(f"A search can have at most {MOST_WORDS} words.")
    return [Mention(word, [], [], []) for word in found]


def words(store: Store, wanted: Filter) -> list[Mention]:
    texts = [word.text for word in typed(wanted)]
    ranked = [(track, kind.blank) for track, kind in TRACKS.items() if kind.ranked and texts]
    labels = {track: store.column(_LABELS, [track, blank]) for track, blank in ranked}

    def held(word: str, *places: str) -> list[Clause]:
        return [Clause(sql, (word,)) for sql in places if store.value(f"SELECT 1 FROM {sql} LIMIT 1", [word])]

    marked = f"{markers.IN_FILES} WHERE instr(words, ?)", f"{markers.IMPORTED} WHERE instr({_folded('text')}, ?)"
    return [
        Mention(word, held(word, f"{_WRITTEN} AND start NOT NULL"), held(word, *marked), list(_labelled(word, labels)))
        for word in texts
    ]


def _labelled(word: str, labels: dict[str, list[str]]) -> Iterator[tuple[str, Clause]]:
    """By the start of a word, so that "laugh" finds laughter and "rain" no train."""
    ending = " " if len(word) < terms.SHORTEST_PREFIX else ""
    for track, own in labels.items():
        below = taxonomy.below(word) if track == "sound" else ()
        if fits := [label for label in own if label in below or f" {word}{ending}" in f" {fold(label)} "]:
            yield track, Clause(f"track = ? AND label IN ({', '.join('?' * len(fits))})", (track, *fits))


def readings(store: Store, wanted: Filter) -> Iterator[list[Filter]]:
    """What a filter stands for, as filters whose `text` is only written. A list counts if those before found nothing.

    The text may be written, or said as a phrase. Failing both, some words at one end are written and the rest are said.
    """

    def as_said(written: list[str], said: list[str]) -> list[Filter]:
        phrase = " ".join(said)
        if len(terms.terms(phrase)) > terms.MOST_TERMS / 2 or any(len(one) < terms.SHORTEST_PREFIX for one in written):
            return []
        heard = skimming.is_said(store, phrase)
        return [replace(wanted, text=" ".join(written)) & Filter(said=phrase)] if heard else []

    given = wanted.text.split()
    yield [wanted, *(as_said([], given) if given else ())]
    for count in range(1, len(given)) if len(given) <= MOST_PARTED else ():
        if parted := as_said(given[:count], given[count:]) + as_said(given[-count:], given[:-count]):
            yield parted
