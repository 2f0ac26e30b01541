"""Common words, found by reading sentences.

The index would first list all half a million, and it merges the lists of a word that is only begun before it gives one.
"""

import json
from collections.abc import Generator, Sequence

from organizer.library.db.clauses import Clause, inside, joined
from organizer.library.db.store import Store
from organizer.library.query import terms
from organizer.library.query.sentences import SHIFT

SAMPLE, COMMON = 1000, 10
"""A phrase is common if it is in so many of the library's first so many sentences."""
MOST_READ = 20_000
"""Sentences, which take about as long as the index does."""

_HOLDS = "instr(' ' || lower(terms) || ' ', lower(?))"  # as in the index, since folding makes "No" of "№"
_LONGEST = 4  # terms; no longer phrase is common
_AT_ONCE = 5  # recordings


def _indexed(phrases: Sequence[str]) -> Clause:
    return Clause("said MATCH ?", (terms.expression(*phrases),))


def _holds(phrases: Sequence[str]) -> Clause:
    """The same condition on `said`, without the index."""
    each = [joined("OR", (Clause(_HOLDS, (one,)) for one in either)) for either in terms.substrings(*phrases)]
    return joined("AND", each) if each else Clause("0")


def is_common(store: Store, phrases: Sequence[str]) -> bool:
    if len(terms.terms(" ".join(phrases))) > _LONGEST:
        return False
    holds = _holds(phrases)
    query = f"SELECT count(*) FROM (SELECT terms FROM said LIMIT {SAMPLE}) WHERE {holds.sql}"
    return store.value(query, holds.values) >= COMMON


def sought(store: Store, phrases: Sequence[str]) -> Clause:
    """The condition on `said` for all the hits. Where only a phrase's last word is common, the index finds the rest."""
    if len(phrases) == 1 and not terms.QUOTES.search(phrases[0]):
        rest, _, last = phrases[0].strip().rpartition(" ")
        whole_words = [f'"{rest}"']
        if terms.terms(rest) and is_common(store, [last]) and not is_common(store, whole_words):
            return joined("AND", [_indexed(whole_words), _holds(phrases)])
    return _indexed(phrases)


def is_said(store: Store, phrase: str) -> bool:
    anywhere = "SELECT 1 FROM said WHERE {} LIMIT 1"
    return is_common(store, [phrase]) or bool(store.value(*inside(anywhere, sought(store, [phrase]))))


def skim(store: Store, phrases: Sequence[str], recordings: list[int]) -> Generator[int, None, list[int]]:
    """Yields the ids of sentences, in the order of the recordings. Returns the recordings that it did not get to."""
    holds, read = _holds(phrases), 0
    query = f"""SELECT count(*), json_group_array(said.rowid) FILTER (WHERE {holds.sql})
        FROM json_each(?) CROSS JOIN said ON said.rowid BETWEEN value << {SHIFT} AND ((value + 1) << {SHIFT}) - 1"""
    for at in range(0, len(recordings), _AT_ONCE):
        if read >= MOST_READ:
            return recordings[at:]
        [(count, found)] = store.rows(query, [*holds.values, str(recordings[at : at + _AT_ONCE])])
        read += count
        yield from json.loads(found)
    return []
