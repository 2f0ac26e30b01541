"""What of some spans may leave the library, and under which names. Every export and drag goes through this."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from organizer.engine.timeline import crop, subtract, total
from organizer.library.db import jobs
from organizer.library.db.store import Store
from organizer.library.exchange.exports import ExportError
from organizer.library.exchange.exports.excerpt import Excerpt, Origin
from organizer.library.privacy.report import left_out
from organizer.library.privacy.withholding import Withholding
from organizer.library.query import quotes
from organizer.library.query.conditions import DATE, FILES
from organizer.library.query.recordings import Recordings
from organizer.library.values import Quote, Span, Withheld

if TYPE_CHECKING:
    from organizer.library.privacy.wording import Wording

_SLIVER = 0.5  # seconds: so little of a span beside a private one is no quote, and its label would tell of the rest
_ROUNDING = 0.001


class Disclosure:
    def __init__(self, store: Store) -> None:
        self._store, self._recordings = store, Recordings(store)
        self._withholding = Withholding(store)
        self.names, self.withheld = self._withholding.names, self._withholding.of
        self.is_public, self.wording = self._withholding.is_public, cache(self._wording)
        self.anything = self._withholding.anything or self.names.any
        if store.writable and self.anything:  # a copy is known as one only once its job is done
            jobs.catch_up(store, *jobs.TIMELINES, jobs.DUPLICATES, jobs.SENTENCES)
        self.left_out: list[Withheld] = []
        self._shown: dict[Path, Path] = {}
        self._path, self._whole = cache(self._recordings.path), cache(self._described)

    def allowed(self, spans: Sequence[Span]) -> list[Span]:
        """A whole recording stays whole, to be silenced in places. Of any other span, the public parts are left."""
        with self._store.read():
            found = [part for span in map(self._located, spans) for part in self._allowed_of(span)]
        self.left_out = list(dict.fromkeys(self.left_out))
        if self.left_out and not found:
            raise ExportError(f"Nothing was exported, since all of it is off the record. {left_out(self.left_out)[0]}.")
        return found

    def _allowed_of(self, span: Span) -> list[Span]:
        if self.anything and not span.recording:
            self.left_out.append(Withheld(0.0, 0.0, path=span.path, cause="unanalysed"))
            return []
        if withheld := self.withheld(span.recording):
            self.left_out += [replace(one, path=span.path) for one in crop(withheld, [span])]
        public = self.public_parts(span)
        return [span] if public and self._is_whole(span) else public

    def public_parts(self, span: Span) -> list[Span]:
        """What is said of a span as a whole, such as a quote's note or the name of a sound, goes with most of it."""
        if self.is_public(span.recording, span):
            return [span]
        parts = [part for part in subtract([span], self.withheld(span.recording)) if part.duration > _SLIVER]
        if isinstance(span, Quote):
            person = span.person if span.track else None
            return [replace(span, start=part.start, end=part.end, note="", person=person) for part in parts]
        return [] if span.track == "sound" and total(parts) < span.duration / 2 else parts

    def _located(self, span: Span) -> Span:
        if span.recording:
            span = span if span.path.name else replace(span, path=self._path(span.recording))
            return (
                span.between(span.start, self._whole(span.recording, span.path).end) if math.isinf(span.end) else span
            )
        if (entry := self._recordings.at(span.path)) and entry.recording:
            return self._located(replace(span, recording=entry.recording))
        return span

    def _is_whole(self, span: Span) -> bool:
        duration = self._whole(span.recording, span.path).end
        return span.track is None and span.person is None and span.start <= 0 and span.end >= duration - _ROUNDING

    def _wording(self, recording: int) -> "Wording":
        from organizer.library.privacy.wording import Wording  # brings the engine

        return Wording(self._store, self._withholding, recording)

    def speakers(self, span: Span) -> str:
        public = subtract([span], self.withheld(span.recording))
        heard = [span.person] if span.person else quotes.speakers(self._store, span.recording, public)
        return ", ".join(self.names.labels.get(one, "") for one in heard if one not in self._withholding.people)

    def label(self, span: Span) -> str:
        """The label of a turn, a sentence or a quote names its speakers. A marker's may tell of something private."""
        guarded = self.anything if span.track or isinstance(span, Quote) else self.withheld(span.recording)
        if span.label and span.track in ("speaker", None) and (span.person or guarded):
            return self.speakers(span)
        return self.names.text(span.label, any_case=True)

    def excerpt(self, span: Span, *, handles: float = 0.0, dated: bool = False) -> Excerpt:
        """With its place and origin, and nothing yet of what it holds. A handle stops short of anything private."""
        whole = self._whole(span.recording, span.path)
        withheld = whole.origin.withheld if handles else ()
        before = max((one.end for one in withheld if one.start < span.start), default=0.0)
        after = min((one.start for one in withheld if one.end > span.end), default=whole.end)
        lead, trail = (max(0.0, min(handles, room)) for room in (span.start - before, after - span.end))
        return replace(whole, start=span.start, end=span.end, lead=lead, trail=trail, date=whole.date if dated else "")

    def _described(self, recording: int, path: Path) -> Excerpt:
        """All of a recording."""
        query = f"""SELECT duration, {DATE}, tags FROM {FILES} JOIN recordings ON recordings.id = recording
            WHERE recording = ? ORDER BY path != ? LIMIT 1"""
        [(duration, date, tags)] = self._store.rows(query, [recording, bytes(path)]) or [(0.0, "", "{}")]
        withheld = tuple(self.withheld(recording))
        holds_someone = any(one.cause == "person" for one in withheld)

        def telling(text: str) -> bool:
            return holds_someone or self.names.text(text, any_case=True) != text

        shown = self._going_by(path)
        masked = (
            bool(withheld)
            or shown != path
            or (self.names.any and any(map(telling, self._written_in(recording, path, tags))))
        )
        return Excerpt(
            shown, 0.0, duration, duration=duration, date=date, origin=Origin(path, withheld, masked, telling)
        )

    def _written_in(self, recording: int, path: Path, tags: str) -> Iterator[str]:
        """A field recorder also writes names where no tag is read from, such as in its list of tracks."""
        from organizer.library.exchange.exports import broadcast  # brings the decoder

        yield from json.loads(tags).values()
        yield from (marker.text for marker in self._recordings.markers(recording) if not marker.source)
        yield from broadcast.all_text(path)

    def _going_by(self, path: Path) -> Path:
        """Two files that differ only in a name stay two. Far above a file, `home` and `mark` are no parts of names."""
        parts = (self.names.text(part, any_case=at >= len(path.parts) - 2) for at, part in enumerate(path.parts))
        first = shown = Path(*parts)
        number = 1
        while self._shown.setdefault(shown, path) != path:
            shown = first.with_stem(f"{first.stem} {(number := number + 1)}")
        return shown
