"""From spans of the library to the files that `exports` writes."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from organizer.library import exports
from organizer.library.exports import Excerpt, ExportError
from organizer.library.recordings import Recordings
from organizer.library.records import Span
from organizer.library.store import Store
from organizer.library.text import readable


def export(store: Store, spans: Sequence[Span], target: Path, format: str | None, **options: Any) -> list[Path]:
    format = format or exports.format_of(target)
    if format is None or format not in exports.FORMATS:
        raise ExportError(f"Choose a format, or a name that ends in its suffix: {', '.join(exports.FORMATS)}.")
    chosen = list(excerpts(store, spans, timelines=not exports.FORMATS[format].audio))
    naming = {name: options[name] for name in ("emotion", "separate") if name in options}
    refuse_own_files(store, exports.targets(chosen, target, format, **naming))
    return exports.export(chosen, target, format, **options)


def refuse_own_files(store: Store, targets: Sequence[Path]) -> None:
    recordings = Recordings(store)
    for path in filter(os.path.exists, targets):
        if recordings.at(path) or recordings.at(path.resolve()) or path.samefile(store.path):
            raise ExportError(f"{readable(path)} is in the library, whose files are never overwritten.")


def excerpts(store: Store, spans: Sequence[Span], *, timelines: bool = False) -> Iterator[Excerpt]:
    """With `timelines`, a span that is on no track stands for every segment inside it."""
    recordings, genders = Recordings(store), dict(store.rows("SELECT id, gender FROM persons"))
    timeline, path_of = cache(recordings.timeline), cache(recordings.path)
    noted = "SELECT recording, start, end, text FROM marks WHERE kind = 'note' AND NOT aside"
    notes = {(recording, start, end): text for recording, start, end, text in store.rows(noted)}
    for span in spans:
        parts = [span]
        if timelines and span.track is None:
            inside = (one for track in timeline(span.recording).values() for one in track if one.overlap(span))
            parts = [one.between(max(one.start, span.start), min(one.end, span.end)) for one in inside]
        for one in parts:
            yield Excerpt(
                path=one.path if one.path.name else path_of(one.recording),
                start=one.start,
                end=one.end,
                track=one.track or "",
                label=one.label,
                confidence=one.confidence,
                confirmed=one.confirmed,
                gender=genders.get(one.person) if one.track == "speaker" else None,
                note=notes.get((one.recording, one.start, one.end), ""),
            )
