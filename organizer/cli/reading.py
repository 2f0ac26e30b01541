"""Commands that only read the library."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

from organizer.cli import words
from organizer.cli.arguments import DONE, PROBLEMS, Commands, add_filters, count, filter_of, path
from organizer.cli.output import clock, counted, length, plain, print_json, print_table, tell
from organizer.library import BadRequest, Branch, Entry, Filter, Hit, Library, Span, absolute

BATCH = 500


def declare(commands: Commands) -> None:
    showing = commands.add("show", show, json=True)
    showing.add_argument("files", type=path, nargs="*", metavar="FILE", help="files or folders")
    showing.add_argument("--problems", action="store_true", help="only what is wrong with files or their subtitles")
    finding = commands.add("find", find, json=True)
    finding.add_argument("--limit", type=count, metavar="N", help="only the first N")
    finding.add_argument("--save", metavar="NAME", help="keep these filters as a saved search")
    finding.add_argument("--about", metavar="TEXT", help="sentences by meaning, best first; 20 unless --limit is given")
    add_filters(finding)
    commands.add("summary", summary, json=True)


def show(library: Library, arguments: Namespace) -> int:
    """timelines; with no FILE, of every recording"""
    absent: list[Path] = []

    def described() -> Iterator[dict[str, Any]]:
        for given in arguments.files or [None]:
            if given and not arguments.problems and (entry := library.recordings.at(given)):
                yield _described(library, entry)
                continue
            wanted = Filter(folders=(library.folders.spelled(given),) if given else (), problems=arguments.problems)
            ids = library.recordings.search(wanted, sort="path")
            if given and not ids and not arguments.problems:
                absent.append(given)
                yield _BLANK | {"path": str(absolute(given)), "problem": "is not in the library"}
            for at in range(0, len(ids), BATCH):
                yield from (_described(library, entry) for entry in library.recordings.entries(ids[at : at + BATCH]))

    if arguments.json:
        print_json(described())
    else:
        for one in described():
            if one["state"]:
                _print_state(one)
                if not arguments.problems:
                    _print_contents(one)
    for given in absent:
        tell(f"{given} is not in the library")
    return PROBLEMS if absent else DONE


_BLANK: dict[str, Any] = {
    "path": "",
    "duration": 0.0,
    "problem": None,
    "warnings": [],
    "models": [],
    "speakers": [],
    "segments": [],
    "state": None,
    "date": None,
    "starred": False,
    "marks": [],
    "file_tags": {},
    "rate": None,
    "bits": None,
    "channels": None,
    "coding": None,
    "date_from": None,
    "markers": [],
    "subtitles": [],
}


def _described(library: Library, entry: Entry) -> dict[str, Any]:
    timeline = library.recordings.timeline(entry.recording) if entry.recording else {}
    marks = library.marks.of(entry.recording) if entry.recording else []
    markers = library.recordings.markers(entry.recording) if entry.recording else []
    sidecars = library.words.sidecars(entry.recording) if entry.recording else []
    return _BLANK | {
        "path": str(entry.path),
        "duration": round(entry.duration, 3),
        "problem": entry.problem,
        "warnings": [*entry.warnings, "is no longer at this path"] if entry.state == "missing" else entry.warnings,
        "models": entry.models,
        "speakers": [
            {"label": one.label, "person": one.person, "gender": one.gender, "seconds": round(one.seconds, 3)}
            for one in entry.speakers
        ],
        "segments": [_segment(span) for spans in timeline.values() for span in spans],
        "state": entry.state,
        "date": entry.date.isoformat(),
        "starred": entry.starred,
        "marks": [{"kind": mark.kind, "text": mark.text, "start": mark.start, "end": mark.end} for mark in marks],
        "file_tags": entry.file_tags,
        **vars(library.recordings.details(entry)),
        "markers": [
            {"kind": one.kind, "text": one.text, "start": one.start, "end": one.start if one.point else one.end}
            for one in markers
        ],
        "subtitles": [one._asdict() | {"path": str(one.path)} for one in sidecars],
    }


def _segment(span: Span) -> dict[str, Any]:
    return {
        "track": span.track,
        "start": span.start,
        "end": round(span.end, 3),
        "label": span.label,
        "confidence": round(span.confidence, 3),
        "person": span.person,
        "confirmed": span.confirmed,
    }


def _print_state(one: dict[str, Any]) -> None:
    state = one["problem"] or ("" if one["state"] == "ready" else one["state"])
    print_table([[one["path"], clock(one["duration"]), one["date"][:10], state]])
    for warning in one["warnings"]:
        print(f"  warning: {plain(warning)}")
    for sidecar in one["subtitles"]:
        print(plain(f"  subtitles: {Path(sidecar['path']).name} ({sidecar['state']})"))


def _print_contents(one: dict[str, Any]) -> None:
    for mark in [*one["marks"], *one["markers"]]:
        where = "" if mark["start"] is None or mark["kind"] == "slate" else f" at {clock(mark['start'])}"
        print(plain(f"  {mark['kind']}{where}: {mark['text']}".rstrip(": ")))
    rows = (
        (
            row["track"],
            clock(row["start"]),
            clock(row["end"]),
            row["label"],
            _sureness(row["confidence"], row["confirmed"]),
        )
        for row in one["segments"]
    )
    print_table(rows, indent="  ")


def _sureness(confidence: float, confirmed: int) -> str:
    return "confirmed" if confirmed else f"{confidence:.2f}"


def find(library: Library, arguments: Namespace) -> None:
    """the moments that match; emotions and sounds surest first"""
    wanted = filter_of(library, arguments)
    if arguments.save is not None:
        if arguments.about is not None:
            raise BadRequest("A search by meaning cannot be saved.")
        library.searches.save(arguments.save, wanted)
    if arguments.about is None:
        found = library.recordings.find_rows(wanted, limit=arguments.limit)
    else:
        spans = words.about(library, arguments.about, wanted, arguments.limit)
        found = [
            ((s.start, s.end, s.label, s.confidence, s.recording, None, s.person, 0), str(s.path), s.text)
            for s in spans
        ]
    sys.stdout.write(_as_json(found) if arguments.json else _as_text(found))
    if wanted.phrases or wanted.text or arguments.about is not None:
        words.tell_coverage(library)


def _as_json(found: list[Hit]) -> str:
    """With the keys of `_segment`. Making a dictionary of each hit first would take three times as long."""
    text, nothing = cache(json.dumps), '""'
    lines = (
        f'{{"path": {text(path)}, "track": {text(track)}, "start": {start:.3f}, "end": {end:.3f}, '
        f'"label": {text(label)}, "confidence": {confidence:.3f}, "person": {person or "null"}, '
        f'"confirmed": {"true" if confirmed else "false"}, "text": {json.dumps(said) if said else nothing}}}'
        for (start, end, label, confidence, _, track, person, confirmed), path, said in found
    )
    return "[" + ",\n ".join(lines) + "]\n"


def _as_text(found: list[Hit]) -> str:
    text, width = cache(plain), max((len(row[2]) for row, _, _ in found), default=0)
    return "".join(
        f"{clock(start):>9}  {clock(end):>9}  {text(label):{width}}  "
        f"{_sureness(confidence, confirmed) if track else '':9}  {text(path)}{f'  {plain(said)}' if said else ''}\n"
        for (start, end, label, confidence, _, track, _, confirmed), path, said in found
    )


def summary(library: Library, arguments: Namespace) -> None:
    """the hours of each folder, year, person, emotion, class, sound, tag and saved search"""
    tree = library.tree()
    rows = []
    for kind in (field.name for field in fields(tree)):
        found = getattr(tree, kind)
        rows += [(kind, branch) for branch in ([found] if isinstance(found, Branch) else found) if branch.count]
    if arguments.json:
        print_json(
            {"kind": kind, "label": one.label, "seconds": round(one.seconds, 3), "recordings": one.count}
            for kind, one in rows
        )
    else:
        print_table((kind, one.label, length(one.seconds), counted(one.count, "recording")) for kind, one in rows)
