"""Keeps the stored sentences, and their full-text index, in step with the words that are shown."""

import json
import math
from array import array
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from organizer.engine.timeline import Segment, subtract, total
from organizer.engine.words.sentences import LONGEST, sentences
from organizer.engine.words.word import UNCLEAR, Word, text_of
from organizer.library.db import jobs
from organizer.library.db.jobs import Job, Write
from organizer.library.db.store import Store
from organizer.library.edits.history import Edit
from organizer.library.edits.saying import WORDS, shifted
from organizer.library.query import terms
from organizer.library.query.sentences import ids_of, sentence_id
from organizer.library.timeline import anchors
from organizer.library.words import cues, layers, passages, queue
from organizer.library.words.layers import Shown

WHOLE = "whole"
"""The detail of a job on all of a recording. The others are spans, as JSON."""
UNHEARD = 0.5
"""Seconds. A turn that has more than this outside every passage is new speech, and is to be transcribed."""
RUNS_ON = 6.0
"""Seconds after a sentence within which a phrase may go on."""

_AHEAD = RUNS_ON + LONGEST  # seconds of later words that bear on where a sentence ends, and on what it runs on into
_AT_ONCE = 300  # sentences in one write
_MOST = 2**16 - 1


def grouped(store: Store, recording: int, words: Sequence[Shown]) -> list[Sequence[Shown]]:
    """Two voices of one person do not part a sentence."""
    persons = dict(store.rows("SELECT id, person FROM voices WHERE recording = ?", [recording]))
    parts = sentences([one.word for one in words], [persons.get(one.voice) for one in words])
    return [words[first:stop] for first, stop in pairwise(accumulate(map(len, parts), initial=0))]


def reach(store: Store, recording: int, start: float, end: float) -> float:
    """How far to make sentences again after a change between two that started at `start` and `end`.

    Talk without full stops is cut by its length, so one word can move every later cut.
    """
    if end == math.inf:
        return end
    parts = grouped(store, recording, layers.shown(store, recording, start, end + _AHEAD))
    return end if any(part[0].word.start == end for part in parts) else math.inf


def update(store: Store, job: Job) -> Iterator[Write | None]:
    recording, (run, complete) = job.subject, passages.run_of(store, job.subject)
    if not passages.begun(store, [recording]):
        return
    start, end = (0.0, math.inf) if WHOLE in job.details else _around(store, recording, job.details)
    ids = sentence_id(recording, start), ids_of(recording)[1] if end == math.inf else sentence_id(recording, end) - 1
    query = """SELECT id, start, end, text, words, terms, voice, confidence
        FROM sentences JOIN said ON said.rowid = id WHERE id BETWEEN ? AND ?"""
    stored = {row[0]: row for row in store.rows(query, ids)}
    words = layers.shown(store, recording, start, end + _AHEAD)
    wanted = {n: row for n, row in _rows(recording, grouped(store, recording, words)).items() if n <= ids[1]}
    changed = [number for number in sorted(stored.keys() | wanted.keys()) if stored.get(number) != wanted.get(number)]
    for at in range(0, len(changed), _AT_ONCE):
        yield partial(_put, store, recording, {number: wanted.get(number) for number in changed[at : at + _AT_ONCE]})
    if run and complete and WHOLE in job.details and _has_new_speech(store, recording):
        yield partial(queue.put, store, recording, run)


def _has_new_speech(store: Store, recording: int) -> bool:
    left = subtract(layers.turns(store, recording), passages.heard(store, recording))
    return not jobs.listed(store, jobs.WORDS, recording) and total(s for s in left if s.duration > UNHEARD) > 0


def _around(store: Store, recording: int, spans: frozenset[str]) -> tuple[float, float]:
    """From a stored sentence's start to another's, far enough out that no sentence across those edges can change."""
    times, (lowest, highest) = [time for span in spans for time in json.loads(span)], ids_of(recording)
    query = "SELECT start FROM sentences WHERE id BETWEEN ? AND ? ORDER BY id {} LIMIT 1 OFFSET {}"
    before = store.value(query.format("DESC", terms.SEAM), [lowest, sentence_id(recording, min(times))])
    after = store.value(query.format("ASC", 1), [sentence_id(recording, max(times)), highest])
    return before or 0.0, reach(store, recording, before or 0.0, after or math.inf)


def _rows(recording: int, parts: Sequence[Sequence[Shown]]) -> dict[int, tuple[Any, ...]]:
    texts = [text_of(one.word for one in part) for part in parts]
    spelt = [terms.spellings(text.replace(UNCLEAR, " ")) for text in texts]
    rows: dict[int, tuple[Any, ...]] = {}
    number = 0
    for at, (part, text) in enumerate(zip(parts, texts, strict=True)):
        words = [one.word for one in part]
        start, end = words[0].start, max(word.end for word in words)
        near = [n for n in range(at + 1, len(parts))[: terms.SEAM] if parts[n][0].word.start < end + RUNS_ON]
        places = accumulate((len(word.text) + word.spaced for word in words[:-1]), initial=-words[0].spaced)
        middles = (round(100 * ((word.start + word.end) / 2 - start)) for word in words)
        pairs = array("H", [min(max(n, 0), _MOST) for pair in zip(places, middles, strict=True) for n in pair])
        confidence = round(sum(word.confidence for word in words) / len(words), 2)
        number = max(sentence_id(recording, start), number + 1)
        indexed = terms.indexed(spelt[at], [spelt[n] for n in near])
        rows[number] = number, start, end, text, pairs.tobytes(), indexed, part[0].voice, confidence
    return rows


def _put(store: Store, recording: int, rows: dict[int, tuple[Any, ...] | None]) -> None:
    """One that keeps its time and text keeps its row, and so its place in the index of meanings."""
    for number, row in rows.items():
        same = """UPDATE sentences SET words = ?5, voice = ?7, confidence = ?8
            WHERE id = ?1 AND (start, end, text) = (?2, ?3, ?4) RETURNING 1"""
        if row and store.rows(same, row):
            store.run("UPDATE said SET terms = ?2 WHERE rowid = ?1 AND terms != ?2", [number, row[5]])
            continue
        store.run("DELETE FROM sentences WHERE id = ?", [number])
        if row:
            store.run("INSERT INTO sentences VALUES (?1, ?9, ?7, ?2, ?3, ?8, ?4, ?5)", [*row, recording])
            store.run("INSERT INTO said (rowid, terms) VALUES (?, ?)", [number, row[5]])
    store.change.worded.add(recording)


def erase(store: Store, recording: int) -> None:
    """Delete the words that forgotten people spoke, as found, subtitled and corrected. The sentences follow."""
    spoken, forgotten = layers.turns(store, recording), anchors.forgotten(store, recording)
    passages.sift(store, recording, lambda words: layers.unforgotten(words, spoken, forgotten))
    cues.sift(store, recording, lambda read: layers.sifted(read, spoken, forgotten))
    said = Edit(store)
    for row in said.select(
        "corrections", "track = ?2 AND (recording = ?1 OR aside AND origin = ?1)", [recording, WORDS]
    ):
        span = shifted(row) if row["aside"] and row["recording"] == recording else Segment(row["start"], row["end"])
        if not layers.unforgotten([Word(span.start, span.end, row["label"])], spoken, forgotten):
            said.drop("corrections", "id = ?", [row["id"]])
