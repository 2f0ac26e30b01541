"""The sentences in which a filter's phrases are said, and the words of any hit."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from organizer.engine.timeline import LONGEST_PAUSE, Segment, subtract
from organizer.library.db.clauses import inside
from organizer.library.db.store import Store
from organizer.library.query import conditions, skimming, terms
from organizer.library.query.filters import Filter
from organizer.library.query.hit import Hit, Row
from organizer.library.query.sentences import SHIFT, Said, ids_of, sentence_id

_BRUSHED = 0.3  # seconds by which a hit may reach into the next sentence without being in it
_MATCHES = "SELECT json_group_array(rowid) FROM said WHERE {}"
_SENTENCES = """
SELECT start, end, coalesce(name, 'Speaker ' || person, ''), confidence, sentences.recording, NULL, person, 0
FROM json_each(?) AS chosen CROSS JOIN sentences ON sentences.id = value
LEFT JOIN voices ON voices.id = voice LEFT JOIN identities USING (person) ORDER BY chosen.key
"""


def _asks_who(wanted: Filter) -> bool:
    return bool(wanted.named_people()) or any(part.genders for part in wanted.parts())


def matches(store: Store, wanted: Filter) -> dict[int, list[int]]:
    """The ids of the sentences, by recording. A common word has half a million, so they come as one row."""
    if not (said := conditions.on_sentences(wanted)):
        return {}
    if _asks_who(wanted):
        listed = store.value(*inside("SELECT json_group_array(id) FROM sentences WHERE {}", said))
    else:
        listed = store.value(*inside(_MATCHES, skimming.sought(store, wanted.phrases)))
    ids, found, first = sorted(json.loads(listed)), {}, 0
    while first < len(ids):
        stop = bisect_right(ids, ids_of(recording := ids[first] >> SHIFT)[1], first)
        found[recording], first = ids[first:stop], stop
    return found


def can_skim(store: Store, wanted: Filter) -> bool:
    return bool(wanted.phrases) and not _asks_who(wanted) and skimming.is_common(store, wanted.phrases)


def skimmed(store: Store, wanted: Filter, recordings: list[int]) -> Iterator[int]:
    """`matches` in the order of some recordings, for when the first are enough."""
    rest = yield from skimming.skim(store, wanted.phrases, recordings)
    found = matches(store, wanted) if rest else {}
    yield from (number for recording in rest for number in found.get(recording, ()))


def rows_of(store: Store, ids: Iterator[int], size: int) -> Iterator[list[Row]]:
    while batch := list(islice(ids, size)):
        yield store.rows(_SENTENCES, [str(batch)])


def sentence_at(store: Store, recording: int, start: float) -> list[Row]:
    return store.rows(_SENTENCES, [str([sentence_id(recording, start)])])


def as_sentences(store: Store, batches: Iterator[list[Row]]) -> Iterator[list[Row]]:
    """Guesses, widened to the speaker's whole sentences. What two of them then share goes with the first."""
    given: dict[tuple[int, int | None], list[Segment]] = defaultdict(list)
    for batch in batches:
        said, rows = Said(store, {row[4] for row in batch}), []
        for row in batch:
            hit, earlier = Segment(row[0], row[1]), given[row[4], row[6]]
            if row[4] in said.durations and not row[7]:
                near = (Segment(s.start, s.end) for s in said.sentences(row[4], *row[:2]) if s.person == row[6])
                own = [one for one in near if one.overlap(hit) > min(_BRUSHED, one.duration / 2)]
                whole = Segment(min(one.start for one in (hit, *own)), max(one.end for one in (hit, *own)))
                rest = subtract([whole], earlier)
                rows += [(one.start, one.end, *row[2:]) for one in rest if one == whole or one.duration > LONGEST_PAUSE]
                earlier.append(whole)
            else:
                rows.append(row)
        yield rows


def still_said(store: Store, rows: list[Row], phrases: Sequence[str]) -> list[Row]:
    return [row for row, text in zip(rows, texts(store, rows), strict=True) if terms.touches_all(text, *phrases)]


def completed(store: Store, hits: list[Hit], wanted: Filter) -> list[Hit]:
    """Where it matters who speaks, no hit takes in another sentence."""
    if _asks_who(wanted) or len(terms.terms(" ".join(wanted.phrases))) < 2:
        return hits
    return [_run_on(store, hit, wanted.phrases) for hit in hits]


def _run_on(store: Store, hit: Hit, phrases: Sequence[str]) -> Hit:
    """With the next sentences, as far as a phrase reaches into them."""
    row, path, text = hit
    if not terms.has_all(text, *phrases):
        query = "SELECT id FROM sentences WHERE id > ? AND id <= ? LIMIT ?"
        ids = store.column(query, [sentence_id(row[4], row[0]), ids_of(row[4])[1], terms.SEAM])
        following = store.rows(_SENTENCES, [str(ids)])
        for other, more in zip(following, texts(store, following), strict=True):
            row, text = (row[0], other[1], *row[2:6], row[6] if other[6] == row[6] else None, 0), f"{text} {more}"
            if terms.has_all(text, *phrases):
                return row, path, text
    return hit


def texts(store: Store, rows: Sequence[Row], *, wholes: bool = False) -> list[str]:
    """What is said in each, but for whole recordings unless those are asked for."""
    found, said = [""] * len(rows), Said(store, {row[4] for row in rows})
    own: dict[int, list[int]] = {}
    for at, row in enumerate(rows) if said.durations else ():
        if row[4] in said.durations and (wholes or row[5] or row[6] or row[1] - row[0] < said.durations[row[4]]):
            own.setdefault(row[4], []).append(at)
    for recording, places in own.items():
        spans = [(rows[at][0], rows[at][1], rows[at][6]) for at in places]
        for at, text in zip(places, said.texts(recording, spans), strict=True):
            found[at] = text
    return found
