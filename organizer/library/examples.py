"""The descriptors of a query's examples: from stored evidence, or by analysing a file from outside."""

import json
import math
from collections.abc import Callable

from organizer.engine import downloads, methods
from organizer.engine.methods import Method
from organizer.engine.similarity.clips import Described, example
from organizer.engine.timeline import Segment
from organizer.library import clips, evidence, times
from organizer.library.errors import BadRequest
from organizer.library.matches import Clip, Outside
from organizer.library.recordings import Recordings
from organizer.library.store import Store

HELD_IN_MEMORY = 600.0
"""Seconds. An outside span up to this long is decoded by itself; for a longer one the whole file is streamed."""


def span_of(store: Store, clip: Clip) -> tuple[int, float, float]:
    return clip.recording, *times.within(store, clip.recording, clip.start, math.inf if clip.end is None else clip.end)


class Examples:
    def __init__(self, store: Store, recordings: Recordings, method: Callable[[], Method]) -> None:
        self._store, self._recordings, self._method = store, recordings, method
        self._last_outside: tuple[object, list[Described]] = None, []

    def describe(self, span: Clip | Outside) -> list[Described]:
        """See `similarity.clips.example`."""
        if isinstance(span, Outside):
            return self._outside(span)
        recording, start, end = span_of(self._store, span)
        stored, method = evidence.load(self._store, recording), evidence.method_of(self._store, recording)
        if not (stored and method):
            return self._outside(Outside(self._recordings.path(recording), start, end))
        return example(stored, method, clips.shown(self._store, recording), Segment(start, end))

    def _outside(self, span: Outside) -> list[Described]:
        """The last one is remembered, since the window asks again at every move of its slider."""
        from organizer.engine.analysis import analyze_samples, analyze_source  # only these queries need the decoder
        from organizer.engine.audio.source import Source

        source, method = Source(span.path), self._comparable_method()
        key, (last, described) = (span, span.path.stat().st_mtime_ns, method.models), self._last_outside
        if key == last:
            return described
        start, end = max(span.start, 0.0), math.inf if span.end is None else span.end
        nothing = BadRequest(f"{span.path.name} has no audio from {span.start:g} s on.")
        if end - start > HELD_IN_MEMORY:
            analysis = analyze_source(source, method)
        elif start < end and len(samples := source.mono(start, end)):
            analysis, start, end = analyze_samples(samples, method), 0.0, math.inf
        else:
            raise nothing
        if start >= analysis.duration:
            raise nothing
        described = example(analysis.evidence, method, analysis.timeline, Segment(start, min(end, analysis.duration)))
        self._last_outside = key, described
        return described

    def _comparable_method(self) -> Method:
        """The method that analysed most of the library, of those whose models are at hand."""
        at_hand = [methods.choose(offline=True), methods.classic()]
        at_hand += [methods.full(encoder=encoder, campplus=False) for encoder in {False, downloads.WHISPER.present}]
        stored = self._store.column("SELECT models FROM analyses GROUP BY models ORDER BY count(*) DESC")
        used = (methods.behind(tuple(json.loads(models))) for models in stored)
        return next((method for method in used if method and method in at_hand), self._method())
