"""Reading the sentences that were said, and the words in any span."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from organizer.library.db.clauses import among
from organizer.library.db.store import Store
from organizer.library.query import terms
from organizer.library.values import Coverage

SHIFT = 32
"""A sentence's id is its recording's, shifted by this, plus its start in milliseconds."""
WORD_BYTES = 4
"""In `Sentence.words`."""
FEW, SPARSE = 10, 30.0
"""Spans of a recording are looked up one by one if they are so few, or so many seconds apart. Else all is read."""
SAMPLE_LENGTHS = range(25, 110)
"""The length in characters of a sentence that shows who someone is."""

_UNTRANSCRIBED = """
SELECT count(*), total(seconds), count(complete), total(seconds * complete) FROM (
    SELECT recording, sum(seconds) AS seconds FROM voices WHERE recording IN (SELECT recording FROM analyses)
    GROUP BY recording) LEFT JOIN (
    SELECT recording, 1 AS complete FROM transcripts WHERE whole OR recording IN (SELECT recording FROM subtitles)
) USING (recording)
"""


def sentence_id(recording: int, start: float) -> int:
    return (recording << SHIFT) + round(start * 1000)


def ids_of(recording: int) -> tuple[int, int]:
    """The lowest and the highest that its sentences can have."""
    return recording << SHIFT, ((recording + 1) << SHIFT) - 1


class Sentence(NamedTuple):
    start: float
    end: float
    person: int | None
    text: str
    words: bytes
    """Unsigned 16-bit pairs: where each word starts in the text, and its middle in hundredths after the start."""

    def between(self, start: float, end: float) -> str:
        """The words whose middles lie in a span."""
        if start <= self.start and self.end <= end:
            return self.text
        pairs = array("H", self.words)
        first, stop = (bisect_left(pairs[1::2], 100 * (time - self.start)) for time in (start, end))
        places = [*pairs[::2], len(self.text)]
        return self.text[places[first] : places[stop]].strip()


class Said:
    """The text of spans, of which those of one recording should be asked for together."""

    def __init__(self, store: Store, recordings: Iterable[int]) -> None:
        chosen = among("recording", recordings)
        self._store = store
        query = f"SELECT id, duration FROM transcripts JOIN recordings ON id = recording WHERE {chosen.sql}"
        self.durations: dict[int, float] = dict(store.rows(query, chosen.values))
        """Of those that have a transcript."""

    def sentences(self, recording: int, start: float, end: float) -> list[Sentence]:
        lowest, highest = ids_of(recording)
        first = "coalesce((SELECT max(id) FROM sentences WHERE id BETWEEN :lowest AND :start), :lowest)"
        rows = self._store.rows(
            f"""SELECT start, end, (SELECT person FROM voices WHERE id = voice), text, words FROM sentences
            WHERE id BETWEEN {first} AND :end""",
            {
                "lowest": lowest,
                "start": sentence_id(recording, start),
                "end": min(sentence_id(recording, end), highest),
            },
        )
        return [Sentence(*row) for row in rows]

    def texts(self, recording: int, spans: list[tuple[float, float, int | None]]) -> list[str]:
        """Each span is a start, an end and, if only one person's words count, that person."""
        first, last = min(span[0] for span in spans), max(span[1] for span in spans)
        between = last - first - sum(end - start for start, end, _ in spans)
        if 1 < len(spans) <= max(FEW, between / SPARSE):
            return [text for span in spans for text in self.texts(recording, [span])]
        own = self.sentences(recording, first, last)
        starts, ends = [one.start for one in own], list(accumulate((one.end for one in own), max))
        return [
            " ".join(
                text
                for one in own[bisect_right(ends, start) : bisect_left(starts, end)]
                if person in (None, one.person) and (text := one.between(start, end))
            )
            for start, end, person in spans
        ]


def sample(store: Store, person: int) -> str:
    """A clear sentence from early in the recording in which they speak most, of those that have a transcript."""
    voices = """SELECT id, recording FROM voices WHERE person = ? AND recording IN (SELECT recording FROM transcripts)
        ORDER BY seconds DESC LIMIT 1"""
    for voice, recording in store.rows(voices, [person]):
        query = "SELECT text, confidence FROM sentences WHERE id BETWEEN ? AND ? AND voice = ? AND confidence LIMIT 12"
        own = store.rows(query, [*ids_of(recording), voice])
        return max(own, key=lambda row: (len(row[0]) in SAMPLE_LENGTHS, not row[0][0].islower(), row[1]), default=[""])[
            0
        ]
    return ""


def said_only_by(store: Store, person: int, phrase: str) -> bool:
    query = """SELECT min(person IS ?) FROM said JOIN sentences ON sentences.id = said.rowid
        LEFT JOIN voices ON voices.id = voice WHERE said MATCH ?"""
    return bool(store.value(query, [person, terms.expression(phrase)]))


def coverage(store: Store) -> Coverage:
    [(recordings, seconds, done, seconds_done)] = store.rows(_UNTRANSCRIBED)
    return Coverage(done, recordings - done, max(seconds - seconds_done, 0.0))
