"""Query by example (Lahti 6): find the clips that sound like a span of any recording."""

import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from organizer.engine import downloads, methods
from organizer.engine.grid import RATE
from organizer.engine.methods import Method
from organizer.engine.similarity import layout
from organizer.engine.similarity.clips import Described, example
from organizer.engine.similarity.ranking import Ranking
from organizer.engine.timeline import CLASSES, Segment
from organizer.library import clips, duplicates, evidence, groups, timelines, times
from organizer.library.errors import BadRequest
from organizer.library.filters import Clause, Filter, among
from organizer.library.matches import Clip, Duplicate, Found, Group, Match, Outside, Point, Query
from organizer.library.paths import AnyPath, absolute
from organizer.library.recordings import Recordings
from organizer.library.scans import Cover, Scan
from organizer.library.store import Store

LONGEST_OUTSIDE = 1800.0
"""Seconds. Of a longer outside span, this much from its start is the query."""
NO_SHARED_VOICE = 1.0
"""When a search by voice runs out of voices, other classes follow by their sound, at this distance and more."""

_SPEECH = CLASSES.index("speech")
_Example = tuple[Described, Described | None]


class Search:
    def __init__(self, store: Store, recordings: Recordings, method: Callable[[], Method]) -> None:
        self._store, self._recordings, self._method = store, recordings, method
        self._last_outside: tuple[object, _Example] | None = None

    def example(self, path: AnyPath, start: float = 0.0, end: float | None = None) -> Clip | Outside:
        """A span of a file, as a clip of the library if that holds the file's audio."""
        entry = self._recordings.at(path)
        if entry and entry.recording and entry.state != "waiting" and not self._changed(entry.id, entry.path):
            return Clip(entry.recording, start, end)
        return Outside(absolute(path), start, end)

    def _changed(self, entry: int, path: Path) -> bool:
        """Since it was analysed. A file on an unplugged drive has not."""
        known = self._store.rows("SELECT size, modified FROM files WHERE id = ?", [entry])
        return path.exists() and known != [(path.stat().st_size, path.stat().st_mtime_ns)]

    def find(self, query: Query, *, exhaustive: bool = False) -> Found:
        """The matches, nearest first. An `exhaustive` search compares every clip, and is for checking the index."""
        _check(query)
        sound, voice = self._describe(query.example)
        if not sound.clips:
            raise BadRequest("The person who spoke there has been forgotten, so there is nothing to search for.")
        kind = CLASSES.index(sound.clips[0].label)
        by_voice = query.by == "voice" or (query.by == "auto" and kind == _SPEECH and bool(voice))
        others = tuple(other for other in range(len(CLASSES)) if other != kind)
        answer = Ranking(query.count, query.within, every_span=query.every_span)
        with self._store.read():
            skipped = Cover(self._span(clip) for clip in (query.example, *query.unlike) if isinstance(clip, Clip))
            wanted = self._cover(query.filter)
            if by_voice:
                if not voice and kind != _SPEECH:
                    raise BadRequest("Nobody speaks there, so there is no voice to search for.")
                scan = self._scan(query, voice or sound, [(_SPEECH,)], exhaustive)
                scan.widen(answer, [(_SPEECH,)], skipped, wanted)
                if query.by == "auto" and not query.same_class and answer.reach > NO_SHARED_VOICE:
                    scan = self._scan(query, sound, [], exhaustive)
                    scan.widen(answer, [others], skipped, wanted, beyond=NO_SHARED_VOICE)
            else:
                scan = self._scan(query, sound, [(kind,), others], exhaustive)
                scan.widen(answer, [(kind,)] if query.same_class else [(kind,), others], skipped, wanted)
            paths = {recording: self._recordings.path(recording) for recording in {h.recording for h in answer.hits}}
            matches = [
                Match(h.recording, paths[h.recording], h.start, h.end, h.distance, CLASSES[h.kind]) for h in answer.hits
            ]
            left_out = self._left_out(voice or sound if by_voice else sound, by_voice, wanted)
            return Found(matches, left_out, "voice" if by_voice else "sound")

    def groups(self) -> list[Group]:
        """The groups of music and sounds, largest first. After the library has changed, this can take seconds."""
        groups.refresh(self._store)
        return groups.listed(self._store)

    def group_examples(self, group: int) -> list[Clip]:
        """A group's most typical clips. To name the group, teach these."""
        return groups.examples(self._store, group)

    def map(self, wanted: Filter | None = None) -> list[Point]:
        """A sample of the clips that match, laid out in a plane. This takes seconds."""
        groups.refresh(self._store)
        with self._store.read():
            space, cover = groups.commonest_space(self._store), self._cover(wanted)
            if not space:
                return []
            where = among("recording", cover.recordings) if cover else Clause("1")
            drawn = groups.sample(self._store, space, range(len(CLASSES)), where)
            drawn = drawn[cover.holds(drawn)] if cover else drawn
            found = [Clip(*place) for place in drawn[["recording", "start", "end"]].tolist()]
            notes = [(groups.holding(self._store, c), self._recordings.path(c.recording).name) for c in found]
        places = layout.mapped(space.distances(drawn["descriptor"], drawn["descriptor"])).tolist() if found else []
        return [
            Point(clip, x, y, CLASSES[kind], group, name)
            for clip, (x, y), kind, (group, name) in zip(found, places, drawn["kind"], notes, strict=True)
        ]

    def duplicates(self, recording: int | None = None) -> list[Duplicate]:
        """One recording's duplicates; or every pair once, with the earlier addition first."""
        return duplicates.listed(self._store, recording)

    def remake_index(self, progress: Callable[[int, int], object] = max) -> None:
        """Describe and place every clip again, from stored evidence. Searches and imports go on meanwhile."""
        recordings = self._store.column("SELECT recording FROM analyses")
        for done, recording in enumerate(recordings, 1):
            with self._store.write(durable=False):
                self._store.run("DELETE FROM clips WHERE recording = ?", [recording])
                clips.update(self._store, recording)
            progress(done, len(recordings))

    def _scan(self, query: Query, first: Described, seconded_from: Sequence[tuple[int, ...]], exhaustive: bool) -> Scan:
        def descriptors(marked: Sequence[Clip]) -> np.ndarray:
            found = [d for clip in marked for d in self._describe(clip) if d and d.space.name == first.space.name]
            return np.vstack([first.descriptors[:0], *(each.descriptors for each in found if each.clips)])

        like = np.vstack([first.descriptors, descriptors(query.like)])
        scan = Scan(self._store, first.space, like, descriptors(query.unlike), exhaustive=exhaustive)
        known = [Clip(clip.recording) for clip in (query.example, *query.like) if isinstance(clip, Clip)]
        scan.second(seconded_from, Cover(map(self._span, (*known, *query.unlike))))
        return scan

    def _span(self, clip: Clip) -> tuple[int, float, float]:
        end = math.inf if clip.end is None else clip.end
        return clip.recording, *times.within(self._store, clip.recording, clip.start, end)

    def _cover(self, wanted: Filter | None) -> Cover | None:
        if wanted in (None, Filter()):
            return None
        return Cover((span.recording, span.start, span.end) for span in self._recordings.find(wanted or Filter()))

    def _left_out(self, first: Described, by_voice: bool, wanted: Cover | None) -> list[int]:
        query = "SELECT recording FROM analyses EXCEPT SELECT recording FROM indexed WHERE space = ?"
        if by_voice:
            query += " INTERSECT SELECT recording FROM totals WHERE track = 'speaker'"
        left_out = self._store.column(query, [first.space.name])
        return [recording for recording in left_out if not wanted or recording in wanted.recordings]

    def _describe(self, span: Clip | Outside) -> _Example:
        if isinstance(span, Outside):
            return self._describe_outside(span)
        recording, start, end = self._span(span)
        stored, method = evidence.load(self._store, recording), timelines.method_of(self._store, recording)
        if not (stored and method):
            return self._describe_outside(Outside(self._recordings.path(recording), start, end))
        return example(stored, method, clips.shown(self._store, recording), Segment(start, end))

    def _describe_outside(self, span: Outside) -> _Example:
        """The last one is remembered, since the window asks again at every move of its slider."""
        from organizer.engine.analysis import analyze_samples  # only an outside query pays for loading the decoder
        from organizer.engine.audio.source import Source

        source, method = Source(span.path), self._comparable_method()
        key, last = (span, span.path.stat().st_mtime_ns, method.models), self._last_outside
        if last and last[0] == key:
            return last[1]
        end = min(span.start + LONGEST_OUTSIDE, math.inf if span.end is None else span.end)
        samples = source.mono(span.start, end) if 0 <= span.start < end < math.inf else np.zeros(0)
        if not len(samples):
            raise BadRequest(f"{span.path.name} has no audio from {span.start:g} to {end:g} s.")
        analysis = analyze_samples(samples, method)
        described = example(analysis.evidence, method, analysis.timeline, Segment(0.0, len(samples) / RATE))
        self._last_outside = key, described
        return described

    def _comparable_method(self) -> Method:
        """The method that analysed most of the library, of those whose models are at hand."""
        at_hand = [methods.choose(offline=True), methods.classic()]
        at_hand += [methods.full(encoder=encoder, campplus=False) for encoder in {False, downloads.WHISPER.present}]
        stored = self._store.column("SELECT models FROM analyses GROUP BY models ORDER BY count(*) DESC")
        used = (methods.behind(tuple(json.loads(models))) for models in stored)
        return next((method for method in used if method and method in at_hand), self._method())


def _check(query: Query) -> None:
    if query.count is not None and query.count < 1:
        raise BadRequest("The number of matches must be 1 or more.")
    if query.within is not None and not query.within >= 0:
        raise BadRequest("The distance must be 0 or more.")
