"""The spans that match a filter, as plain rows: a search may give a hundred thousand."""

import os
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, islice, repeat
from operator import itemgetter
from typing import Any

from organizer.engine.tracks import TRACKS
from organizer.library.db.clauses import Clause, among, inside, joined
from organizer.library.db.store import Store
from organizer.library.query import conditions, copies, cropping, mentions, said
from organizer.library.query.conditions import FILES
from organizer.library.query.filters import Filter
from organizer.library.query.gathering import gathered
from organizer.library.query.hit import Hit, Row
from organizer.library.query.mentions import Mention

PLAYABLE_FIRST = "presence != 'present', path"
BATCH = 200
"""Recordings that are read at a time, so that the first hits do not wait for the last."""

_SEGMENTS = """
SELECT start, end, iif(track = 'speaker', coalesce(name, 'Speaker ' || person), label), confidence,
    recording, track, person, corrected,
    iif(track = 'speaker' AND NOT corrected, voice, 0)
FROM (SELECT * FROM segments WHERE {})
LEFT JOIN (SELECT id AS voice, person FROM voices) USING (voice) LEFT JOIN identities USING (person)
"""
_TRANSCRIBED = Clause("EXISTS (SELECT 1 FROM transcripts WHERE transcripts.recording = files.recording)")
_FIRST_BATCH = 10
_recording = itemgetter(4)


def segments(store: Store, where: Clause, order: str) -> list[Row]:
    """Where the voices of one person meet, as they do after a merge, their turns are one."""
    rows: list[Any] = []
    latest: dict[tuple[int, int], tuple[int, int]] = {}
    for row in store.rows(f"{_SEGMENTS.format(where.sql)} ORDER BY {order}", where.values):
        if voice := row[8]:
            at, before = latest.get(whose := (row[4], row[6]), (0, voice))
            if voice != before and rows[at][1] == row[0]:
                rows[at], latest[whose] = (rows[at][0], *row[1:8]), (at, voice)
                continue
            latest[whose] = len(rows), voice
        rows.append(row[:8])
    return rows


def matching(
    store: Store, wanted: Filter, limit: int | None = None, *, worded: bool = True, once: bool = True
) -> list[Hit]:
    """See `Recordings.find`. Without `once`, a moment is given from each of the duplicates that hold it."""
    with store.read():
        for readings in mentions.readings(store, wanted):
            if found := [hits for one in readings if (hits := _matching(store, one, limit, worded, once))]:
                return found[0] if len(found) == 1 else _together(found)[:limit]
    return []


def _together(found: list[list[Hit]]) -> list[Hit]:
    """By path and time, and each span once."""
    spans = {(hit[1], hit[0][0], -hit[0][1]): hit for hits in reversed(found) for hit in hits}
    return [spans[place] for place in sorted(spans)]


def _matching(store: Store, wanted: Filter, limit: int | None, worded: bool, once: bool) -> list[Hit]:
    words = mentions.words(store, wanted)
    where, tracks = conditions.on_files(wanted, words), conditions.on_segments(wanted)
    files, sentences = _saying(store, wanted, where, limit) if wanted.phrases else (_files(store, where), iter(()))
    covers, starred = conditions.covers(store, wanted), any(part.starred for part in wanted.parts())
    shunned, written = conditions.shunned(wanted), conditions.written(wanted, words)
    narrowed = bool(covers or written)
    better = copies.better(store, files) if once and (tracks or wanted.phrases) else {}
    if wanted.phrases:
        batches = said.rows_of(store, sentences, BATCH)
    elif not tracks and written and not starred:
        batches, written = _mentioned(store, list(files), words), written if len(words) > 1 else []
    elif not tracks:
        batches = _wholes(store, list(files), starred)
    elif TRACKS[tracks[0][0]].ranked:
        widened = tracks[0][0] == "emotion" and store.value("SELECT 1 FROM transcripts LIMIT 1")
        batches = _surest_first(store, list(files), tracks[0][1], limit)
        batches = said.as_sentences(store, batches) if widened else batches
    else:
        batches = _in_order(store, list(files), tracks[0][1])
    for tables in (*([cover] for cover in covers), *written):
        batches = cropping.cropped(store, batches, tables, cropping.inside)
    if shunned:
        batches = cropping.cropped(store, batches, [shunned], cropping.outside)
    if wanted.phrases and (narrowed or shunned):
        batches = (said.still_said(store, batch, wanted.phrases) for batch in batches)
    if words and not tracks:
        batches = map(_each_once, batches)
    if better:
        batches = copies.once(batches, better, partial(_in_recordings, store, wanted))
    rows = list(islice((row for batch in batches for row in batch), limit))
    named = _paths(store, {files[row[4]] for row in rows})
    spoken = said.texts(store, rows) if worded else repeat("")
    hits = [(row, named[row[4]], text) for row, text in zip(rows, spoken, strict=False)]
    return said.completed(store, hits, wanted) if wanted.phrases and worded and not narrowed else hits


def _saying(store: Store, wanted: Filter, where: Clause, limit: int | None) -> tuple[dict[int, int], Iterator[int]]:
    """The `_files` that may hold a filter's phrases, and in their order, the ids of the sentences that do."""
    if limit and said.can_skim(store, wanted):
        files = _files(store, joined("AND", [_TRANSCRIBED, where]))
        return files, said.skimmed(store, wanted, list(files))
    found = said.matches(store, wanted)
    files = _files(store, joined("AND", [among("recording", found), where]))
    return files, (number for recording in files for number in found[recording])


def _paths(store: Store, files: set[int]) -> dict[int, str]:
    """By recording."""
    rows = store.rows(*inside("SELECT recording, path FROM files WHERE {}", among("id", files)))
    return {recording: os.fsdecode(path) for recording, path in rows}


def _files(store: Store, where: Clause) -> dict[int, int]:
    """The id of one for each recording, in the order of the hits."""
    files: dict[int, int] = {}
    query = f"SELECT recording, id FROM {FILES} WHERE recording AND presence != 'missing' AND {{}}"
    columns = gathered(store, inside(f"{query} ORDER BY {PLAYABLE_FIRST}", where), "recording", "id")
    for recording, file in zip(*columns, strict=True):
        files.setdefault(recording, file)
    return files


def _in_recordings(store: Store, wanted: Filter, recordings: tuple[int, ...]) -> list[Row]:
    return [row for row, _, _ in matching(store, wanted & Filter(recordings=recordings), worded=False, once=False)]


def _batched(items: list) -> Iterator[list]:
    """The first are small, since a few recordings often fill a list."""
    at = 0
    while batch := items[at : at + min(at + _FIRST_BATCH, BATCH)]:
        yield batch
        at += len(batch)


def _surest_first(store: Store, recordings: list[int], clause: Clause, limit: int | None) -> Iterator[list[Row]]:
    """A `limit` is where to begin. Later steps may thin the rows out, and then draw on the rest."""
    given: set[Row] = set()
    for count in (2 * limit, 20 * limit, None) if limit else (None,):
        rows = _surest(store, recordings, clause, count)
        yield from _batched([row for row in rows if row not in given] if given else rows)
        if count is None or len(rows) < count:
            return
        given = set(rows)


def _surest(store: Store, recordings: list[int], clause: Clause, limit: int | None) -> list[Row]:
    if limit:  # the `limit` surest segments lie in the `limit` recordings whose best one is surest
        where = joined("AND", [among("+recording", recordings), clause])
        query = f"SELECT recording FROM totals WHERE {where.sql} ORDER BY confidence DESC, recording LIMIT ?"
        recordings = store.column(query, [*where.values, limit])
    where = joined("AND", [among("recording", recordings), clause])
    return segments(store, where, f"confidence DESC, recording, start LIMIT {limit or -1}")


def _in_order(store: Store, recordings: list[int], clause: Clause) -> Iterator[list[Row]]:
    for batch in _batched(recordings):
        rows = segments(store, joined("AND", [among("recording", batch), clause]), "recording, start")
        own = {recording: list(group) for recording, group in groupby(rows, _recording)}
        yield [row for recording in batch for row in own.get(recording, ())]


def _wholes(store: Store, recordings: list[int], starred: bool) -> Iterator[list[Row]]:
    stars = "LEFT JOIN marks ON ? AND recording = recordings.id AND kind = 'star' AND NOT aside"
    for batch in _batched(recordings):
        yield store.rows(
            f"""SELECT coalesce(start, 0.0), coalesce(end, duration), '', 1.0, recordings.id, NULL, NULL, 0
            FROM json_each(?) AS chosen JOIN recordings ON recordings.id = value {stars} ORDER BY chosen.key, 1""",
            [str(batch), starred],
        )


def _mentioned(store: Store, recordings: list[int], words: Sequence[Mention]) -> Iterator[list[Row]]:
    """The recordings of which all the words are written, and whatever holds one of the words at a moment.

    A note's text is left out of its row, since labels go into exports and notes only when asked.
    """
    spans = "SELECT start, end, {}, 1.0, recording, NULL, NULL, 0 FROM {} AND {}"
    tables = [("''", one) for word in words for one in word.notes]
    tables += [("text", one) for word in words for one in word.markers]
    for batch in _batched(recordings):
        chosen = among("recording", batch)
        wholly = joined("AND", [chosen, *(word.wholly() for word in words)])
        whole = set(store.column(f"SELECT recording FROM files WHERE {wholly.sql}", wholly.values))
        rows = [row for own in _wholes(store, list(whole), False) for row in own]
        for label, table in tables:
            rows += store.rows(spans.format(label, table.sql, chosen.sql), table.values + chosen.values)
        for _, labelled in (one for word in words for one in word.labels):
            rows += segments(store, joined("AND", [among("recording", set(batch) - whole), labelled]), "1")
        place = {recording: at for at, recording in enumerate(batch)}
        yield sorted(rows, key=lambda row: (place[row[4]], row[0], -row[1]))


def _each_once(rows: list[Row]) -> list[Row]:
    first: dict[tuple[object, ...], Row] = {}
    for row in rows:
        first.setdefault((row[4], row[0], row[1], row[6]), row)
    return list(first.values())
