"""The words that are shown: those that were found, under subtitles and corrections, each with who says it now."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from organizer.engine.timeline import Segment, subtract, union
from organizer.engine.words.attribution import attribute
from organizer.engine.words.word import Word
from organizer.library.db.store import Store
from organizer.library.edits.saying import WORDS
from organizer.library.query.terms import terms
from organizer.library.timeline import anchors
from organizer.library.words import cues, passages, placing
from organizer.library.words.placing import Placed

_FORGOTTEN = "forgotten"
_GRAZE = 0.25  # of a word that may lie in a forgotten person's turn, if the rest is in someone else's
_BRUSH = 0.01  # seconds
_SPEECHLESS = """SELECT start, end FROM corrections WHERE recording = ? AND NOT aside
    AND (track = 'speaker' AND NOT present OR track = 'class' AND label != 'speech')"""
_SOURCES = """
SELECT group_concat(start || ' ' || end || ' ' || what, char(10)) FROM (
    SELECT start, end, id || spans || words AS what FROM passages WHERE recording = ?1
    UNION ALL SELECT start, end, json_quote(speaker) || words FROM cues WHERE recording = ?1
    UNION ALL SELECT start, end, json_array(track, label, present) FROM corrections WHERE recording = ?1 AND NOT aside
    UNION ALL SELECT start, end, json_array(voice, (SELECT person FROM voices WHERE id = voice)) FROM segments
        WHERE recording = ?1 AND track = 'speaker' AND label = '')
"""
_LAG = 0.5  # seconds by which subtitles may be out
_NEAR = 2.0  # seconds: farther than a word can be from its turn


class Shown(NamedTuple):
    word: Word
    voice: int
    """0 if no one speaks there."""
    corrected: bool
    anchor: float
    """Its middle or, if that lies outside its speaker's turn, the nearest time inside."""


class _Spans:
    def __init__(self, spans: Sequence[Segment]) -> None:
        self._spans = sorted(spans)
        self._starts, self._ends = [s.start for s in self._spans], list(accumulate((s.end for s in self._spans), max))

    def meeting(self, word: Word) -> list[tuple[float, Segment]]:
        """Each with the seconds that it shares with the word."""
        near = self._spans[bisect_right(self._ends, word.start) : bisect_left(self._starts, word.end)]
        return [(span.overlap(Segment(word.start, word.end)), span) for span in near]

    def share(self, word: Word) -> float:
        return sum(seconds for seconds, _ in self.meeting(word)) / max(word.end - word.start, 1e-3)


def turns(store: Store, recording: int, start: float = 0.0, end: float = math.inf) -> list[Segment]:
    """Labelled with their voices' ids."""
    query = """SELECT start, end, CAST(voice AS TEXT) FROM segments
        WHERE recording = ? AND track = 'speaker' AND label = '' AND start < ? AND end > ?"""
    return [Segment(*row) for row in store.rows(query, [recording, end + _NEAR, start - _NEAR])]


def unforgotten(words: list[Word], spoken: Sequence[Segment], forgotten: Sequence[Segment]) -> list[Word]:
    """In doubt, a word is the forgotten person's."""
    if not forgotten:
        return words
    theirs = _Spans(union(forgotten))
    whose = attribute(words, [*spoken, *(replace(span, label=_FORGOTTEN) for span in forgotten)])
    pairs = zip(words, whose, strict=True)
    return [word for word, turn in pairs if not (turn and turn.label == _FORGOTTEN) and theirs.share(word) <= _GRAZE]


def sifted(read: Sequence[Placed], spoken: Sequence[Segment], forgotten: Sequence[Segment]) -> list[Placed]:
    """Of all a recording's cues, those in a forgotten person's name go even where the voice was missed."""
    theirs = placing.heard_in(read, forgotten)
    return [
        cue._replace(words=[] if cue.speaker in theirs else _unforgotten_in(cue, spoken, forgotten)) for cue in read
    ]


def _unforgotten_in(cue: Placed, spoken: Sequence[Segment], forgotten: Sequence[Segment]) -> list[Word]:
    near = union(span for span in forgotten if span.start < cue.end + _NEAR and span.end > cue.start - _NEAR)
    return unforgotten(placing.outside(cue, near), spoken, near) if near else cue.words


def shown(store: Store, recording: int, start: float = 0.0, end: float = math.inf) -> list[Shown]:
    """The words that start in a span, in order."""
    found: list[Word] = []
    for passage in passages.read(store, recording, start - _NEAR, end + _NEAR):
        if found and passage.spans[0].start < max(word.end for word in found[-2:]):
            again = _Spans(passage.spans)
            found = sorted([*(word for word in found if again.share(word) <= 0.5), *passage.words])
        else:
            found += passage.words
    spoken, forgotten = turns(store, recording, start, end), anchors.forgotten(store, recording)
    if source := cues.source(store, recording, shown=True):
        read = cues.read(store, recording, start - _NEAR, end + _NEAR).values()
        beyond = (word for word in found if word.end <= source.start - _LAG or word.start >= source.end + _LAG)
        found = sorted([*beyond, *(word for cue in read for word in _unforgotten_in(cue, spoken, forgotten))])
    query = """SELECT start, end, label FROM corrections
        WHERE recording = ? AND track = ? AND NOT aside AND end > ? AND start < ?"""
    said = [Segment(*row) for row in store.rows(query, [recording, WORDS, start - _NEAR, end + _NEAR])]
    own = {Word(one.start, one.end, one.label.lstrip(), 1.0, one.label[0] == " ") for one in said if one.label}
    if said:
        rows = _Spans(said)
        found = sorted([*(word for word in found if not _is_replaced(word, rows)), *own])
    words = unforgotten(found, spoken, forgotten)
    speechless = subtract(union(Segment(*row) for row in store.rows(_SPEECHLESS, [recording])), spoken)
    return [
        Shown(word, int(turn.label or 0) if turn else 0, bool(own) and word in own, _anchor(word, turn))
        for word, turn in zip(words, attribute(words, [*spoken, *speechless]), strict=True)
        if start <= word.start < end
    ]


def sources(store: Store, recording: int) -> frozenset[Segment]:
    """All that `shown` goes by, each labelled with its content. Words can differ only near those that differ."""
    rows = (line.split(" ", 2) for line in (store.value(_SOURCES, [recording]) or "").split("\n") if line)
    stored = (Segment(float(start), float(end), what) for start, end, what in rows)
    throughout = cues.source(store, recording, shown=True), anchors.forgotten(store, recording)
    return frozenset([*stored, Segment(0.0, math.inf, repr(throughout))])


def _anchor(word: Word, turn: Segment | None) -> float:
    middle = (word.start + word.end) / 2
    return min(max(middle, turn.start + 0.001), turn.end - 0.001) if turn else middle


def _is_replaced(word: Word, corrections: _Spans) -> bool:
    """Another model puts the same word a little earlier or later, and makes it longer or shorter."""
    if not (meeting := corrections.meeting(word)):
        return False
    met = [(seconds, span) for seconds, span in meeting if span.label]
    again = any(seconds > _BRUSH and terms(span.label) == terms(word.text) for seconds, span in met)
    return again or corrections.share(word) > 0.5 or any(seconds > span.duration / 2 for seconds, span in met)
