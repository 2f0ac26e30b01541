"""All that must not leave the library, recording by recording."""

from bisect import bisect_right
from collections.abc import Callable, Collection
from functools import cache, cached_property
from typing import TYPE_CHECKING

from organizer.engine.timeline import Segment, crop, gaps, subtract, total, union, widened
from organizer.library.db import jobs
from organizer.library.db.store import Store
from organizer.library.edits import private_spans
from organizer.library.edits.private_spans import MISPLACED
from organizer.library.privacy.names import Names
from organizer.library.query import terms
from organizer.library.query.sentences import SHIFT
from organizer.library.results.times import duration_of
from organizer.library.timeline import anchors
from organizer.library.values import Cause, Withheld

if TYPE_CHECKING:
    from organizer.library.people.doubt import Doubt

_PADDING = 0.5  # seconds that a codec may add to a copy
_AROUND_NAME = 0.15  # seconds by which the times of a word may be off
_LEAST_DOUBT, _ROUNDING = 0.05, 0.001  # seconds


class Withholding:
    """One reading of what is private, of everyone or of some `people`. Make a new one after any change."""

    def __init__(self, store: Store, people: Collection[int] | None = None) -> None:
        self._store = store
        self.people = store.column("SELECT person FROM identities WHERE private") if people is None else list(people)
        self.anything = bool(self.people or store.value("SELECT 1 FROM private UNION SELECT 1 FROM private_places"))
        self.of, self._own, self._copies = cache(self._withheld), cache(self._of_its_own), cache(self._copies_of)

    @cached_property
    def names(self) -> Names:
        return Names(self._store)

    @cached_property
    def _doubt(self) -> "Doubt":
        from organizer.library.people.doubt import Doubt  # brings the engine

        return Doubt(self._store)

    @cached_property
    def _naming(self) -> set[int]:
        """The recordings whose transcripts may hold a private person's name."""
        query = f"SELECT DISTINCT rowid >> {SHIFT} FROM said WHERE said MATCH ?"
        expressions = set(map(terms.expression, self.names.private_words))
        return {recording for one in expressions for recording in self._store.column(query, [one])}

    def _withheld(self, recording: int) -> list[Withheld]:
        """In order of time, and with no overlap: where there are several causes, the surest stands."""
        if not (self.anything and recording):
            return []
        doubted = [span for person in self.people for span in self.in_doubt(recording, person)]
        surest_first = dict(self._own(recording))
        surest_first["duplicate"], surest_first["doubt"] = self.through_duplicates(recording), doubted
        whole, found = Segment(0.0, duration_of(self._store, recording)), list[Withheld]()
        for cause, spans in surest_first.items():
            for one in subtract(crop(union(spans), [whole]), found) if spans else ():
                found.append(Withheld(one.start, one.end, recording=recording, cause=cause))
        return sorted(found)

    def is_public(self, recording: int, span: Segment) -> bool:
        withheld = self.of(recording)
        at = bisect_right(withheld, span.start + _ROUNDING, key=lambda one: one.end)
        return at == len(withheld) or withheld[at].start >= max(span.end - _ROUNDING, span.start + _ROUNDING)

    def _of_its_own(self, recording: int) -> dict[Cause, list[Segment]]:
        store = self._store
        if private_spans.is_whole(store, recording) or self._awaits_inheritance(recording):
            return {"recording": [Segment(0.0, duration_of(store, recording))]}
        if not self.people:
            return {"span": private_spans.spans(store, recording)}
        return {
            "span": private_spans.spans(store, recording),
            "person": [span for person in self.people for span in self._doubt.turns(recording, person)],
            "name": widened(self._names_said(recording), _AROUND_NAME),
        }

    def _awaits_inheritance(self, recording: int) -> bool:
        """It has taken the place of a recording with something private, and the import has yet to say where that is."""
        query = "SELECT 1 FROM jobs WHERE kind = ? AND detail = ? AND subject IN (SELECT recording FROM private)"
        return bool(self._store.value(query, [jobs.INHERIT, recording]))

    def _copies_of(self, recording: int) -> dict[int, float]:
        """Itself and its duplicates, each with how much later a moment comes there.

        They are followed through any chain: two excerpts of one recording may share too little to be known as copies.
        """
        offsets, waiting = {recording: 0.0}, [recording]
        while waiting:
            one = waiting.pop(0)
            for other, offset in self._store.rows("SELECT other, offset FROM duplicates WHERE recording = ?", [one]):
                if other not in offsets:
                    offsets[other] = offsets[one] + offset
                    waiting.append(other)
        return offsets

    def through_duplicates(self, recording: int) -> list[Segment]:
        spans = [
            span
            for other, late in self._copies(recording).items()
            for own in (self._own(other).values() if other != recording else ())
            for span in widened(own, MISPLACED, shift=-late)
        ]
        if not spans:
            return []
        whole = Segment(0.0, duration_of(self._store, recording))
        return [whole] if total(gaps(spans, whole.start, whole.end)) < _PADDING else crop(union(spans), [whole])

    def in_doubt(self, recording: int, person: int) -> list[Segment]:
        """What is in doubt in one duplicate is so in all, until it is cleared in any."""
        if not (doubted := self._in_any_copy(recording, lambda one: self._doubt.spans(one, person))):
            return []
        cleared = self._in_any_copy(recording, lambda one: self._cleared(one, person))
        return [span for span in subtract(union(doubted), cleared) if span.duration > _LEAST_DOUBT]

    def _in_any_copy(self, recording: int, spans: Callable[[int], list[Segment]]) -> list[Segment]:
        return [span for one, late in self._copies(recording).items() for span in widened(spans(one), 0.0, shift=-late)]

    def _cleared(self, recording: int, person: int) -> list[Segment]:
        stored = self._store.column("SELECT spans FROM cleared WHERE (recording, person) = (?, ?)", [recording, person])
        return [span for spans in stored for span in anchors.decode(spans)]

    def _names_said(self, recording: int) -> list[Segment]:
        """Where anyone says a private person's name, as far as a transcript tells."""
        if recording not in self._naming:
            return []
        from organizer.library.words import cues
        from organizer.library.words.commands import Words  # brings the engine

        words = Words(self._store).transcript(recording).words
        named = [Segment(word.start, word.end) for word in self.names.spoken(words)]
        subtitles = (cue for one in named for cue in cues.read(self._store, recording, one.start, one.end).values())
        return named + [Segment(cue.start, cue.end) for cue in subtitles]  # which do not say when each word is said
