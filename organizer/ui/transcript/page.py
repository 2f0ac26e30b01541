"""A transcript laid out as text. It is made on a pool thread, so that painting only looks things up."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from organizer.engine.timeline import Segment
from organizer.engine.words.paragraphs import paragraphs
from organizer.library import Spoken
from organizer.ui.core import wording

MARGIN = 0.12
"""Seconds of pause that a span takes in at each end, since the times of words are estimates."""


class Heading(NamedTuple):
    first: int
    time: int
    """Where its time begins."""
    stop: int
    person: int | None


class _Paragraph(NamedTuple):
    words: list[Spoken]
    text: str
    firsts: list[int]
    stops: list[int]
    """Of the words, from the start of the text."""


def _laid_out(sentences: Sequence[Sequence[Spoken]]) -> _Paragraph:
    words = [word for sentence in sentences for word in sentence]
    pieces = [" " + word.text if word.spaced and at else word.text for at, word in enumerate(words)]
    stops = list(accumulate(map(wording.units, pieces)))
    firsts = [0, *(stop + word.spaced for stop, word in zip(stops, words[1:], strict=False))]
    return _Paragraph(words, "".join(pieces), firsts, stops)


class Page:
    """Each paragraph is three lines: its speaker and time, its words, and a gap. Positions are Qt's."""

    def __init__(
        self, sentences: Sequence[Sequence[Spoken]] = (), names: Mapping[int, str] = {}, before: "Page | None" = None
    ) -> None:
        """A paragraph of the very sentences that it had on the page `before` is not laid out again."""
        self._sentences = sentences  # kept, so that their ids stay theirs
        self._paragraphs: dict[tuple[int, ...], _Paragraph] = {}
        self.lines: list[str] = []
        self.headings: list[Heading] = []
        self.words: list[Spoken] = []
        self.firsts: list[int] = []
        self.stops: list[int] = []
        at = 0
        for part in paragraphs([Segment(one[0].start, one[-1].end, str(one[0].person)) for one in sentences]):
            key = tuple(map(id, sentences[part]))
            self._paragraphs[key] = (before and before._paragraphs.get(key)) or _laid_out(sentences[part])
            words, text, firsts, stops = self._paragraphs[key]
            name = " ".join(names.get(words[0].person or 0, "No speaker").split())
            heading = f"{name}   {wording.clock(words[0].start)}"
            self.headings.append(Heading(at, at + wording.units(name), at + wording.units(heading), words[0].person))
            at = self.headings[-1].stop + 1
            self.firsts += [at + first for first in firsts]
            self.stops += [at + stop for stop in stops]
            self.words += words
            self.lines += [heading, text, ""]
            at = self.stops[-1] + 2
        self._starts = [word.start for word in self.words]

    def between(self, first: int, stop: int) -> range:
        """The words that some positions touch."""
        return range(bisect_right(self.stops, first), bisect_left(self.firsts, stop))

    def near(self, position: int) -> int:
        """The word at a position, or else the next."""
        return min(bisect_left(self.stops, position), len(self.words) - 1)

    def place_of(self, position: int, other: "Page") -> int:
        """Where a position on another page of the same transcript is on this one."""
        word = other.near(position)
        same = max(bisect_right(self._starts, other.words[word].start) - 1, 0)
        return min(max(self.firsts[same] + position - other.firsts[word], 0), self.stops[-1])

    def at(self, time: float) -> int:
        """The last word that has begun; -1 before the first."""
        return bisect_right(self._starts, time + MARGIN + 0.01) - 1

    def near_to(self, span: Segment) -> range:
        """The words that start in a span, and the one before."""
        return range(max(bisect_left(self._starts, span.start) - 1, 0), bisect_right(self._starts, span.end))

    def within(self, span: Segment) -> range:
        """From the first word whose middle lies in a span to the last."""
        near = self.near_to(span)
        ends = [*near[:2], *near[-2:]]
        inside = [at for at in ends if span.start <= (self.words[at].start + self.words[at].end) / 2 <= span.end]
        return range(min(inside), max(inside) + 1) if inside else range(0)

    def span_of(self, chosen: range) -> Segment:
        start, end = self.words[chosen[0]].start, max(self.words[at].end for at in chosen)
        before = self.words[chosen[0] - 1].end if chosen[0] else 0.0
        after = self._starts[chosen.stop] if chosen.stop < len(self.words) else end + MARGIN
        return Segment(min(max(start - MARGIN, before), start), max(min(end + MARGIN, after), end))
