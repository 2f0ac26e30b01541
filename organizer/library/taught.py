"""Keeps each taught sound's detector in step with its examples, and its hits with the library."""

from collections.abc import Collection, Iterable
from functools import cache, partial

import numpy as np

from organizer.engine.evidence import Evidence
from organizer.engine.sounds import traits
from organizer.engine.sounds.detectors import EncoderSounds
from organizer.engine.sounds.taught import Example, Taught, learn
from organizer.engine.timeline import Segment, subtract
from organizer.library import evidence, timelines
from organizer.library.store import Store

MOST_EXAMPLES = 300
"""The latest of each answer that count. More would only slow the search."""

_SLIVER = 1.0
_MODEL = EncoderSounds.model
_SAID = "FROM corrections WHERE track = 'sound' AND NOT aside"


def traits_of(store: Store, recording: int) -> Evidence | None:
    """The recording's evidence, if taught sounds can be looked for in it."""
    stored = evidence.load(store, recording)
    return stored if stored and _MODEL in stored.models else None


def analysed(store: Store, recording: int) -> None:
    relearn(store, taught_in(store, [recording]))
    _search(store, [recording], _detectors(store))


def taught_in(store: Store, recordings: Iterable[int]) -> set[str]:
    """The taught sounds that have examples in these recordings."""
    query = f"SELECT DISTINCT label {_SAID} AND recording = ? AND label IN (SELECT name FROM taught)"
    return {name for recording in recordings for name in store.column(query, [recording])}


def forgotten(store: Store, recordings: Collection[int]) -> None:
    """A detector holds traits of its examples, which must go with the voice."""
    names = taught_in(store, recordings)
    store.run_many("DELETE FROM detectors WHERE name = ?", [[name] for name in names])
    relearn(store, names)
    _search(store, recordings, _detectors(store))


def relearn(store: Store, names: Iterable[str]) -> None:
    """Learn from the examples as they now stand, and search the whole library with each detector that changed."""
    changed = {}
    for name in names:
        wanted = store.value(
            f"SELECT 1 {_SAID} AND present AND label = ? AND label IN (SELECT name FROM taught)", [name]
        )
        if not wanted:
            _withdraw(store, name)
        elif detector := learn(_examples(store, name)):  # with its examples out of reach, the last detector serves on
            row = (
                name,
                _MODEL,
                detector.reach,
                detector.supports.tobytes(),
                detector.coefficients.tobytes(),
                detector.bias,
            )
            if [row] != store.rows("SELECT * FROM detectors WHERE name = ?", [name]):
                store.run("INSERT OR REPLACE INTO detectors VALUES (?, ?, ?, ?, ?, ?)", row)
                changed[name] = detector
    if changed:
        _search(store, store.column("SELECT recording FROM analyses"), changed)


def _source(name: str) -> str:
    return f"taught {name}"


def _withdraw(store: Store, name: str) -> None:
    store.run("DELETE FROM detectors WHERE name = ?", [name])
    for recording in store.column("SELECT recording FROM found WHERE source = ?", [_source(name)]):
        timelines.put_found(store, recording, "sound", [], _source(name))


def _examples(store: Store, name: str) -> list[Example]:
    load = cache(partial(traits_of, store))
    query = f"SELECT recording, start, end {_SAID} AND label = ? AND present = ? ORDER BY id DESC LIMIT {MOST_EXAMPLES}"
    return [
        Example(stored, Segment(start, end), present)
        for present in (True, False)
        for recording, start, end in store.rows(query, [name, present])
        if (stored := load(recording))
    ]


def _detectors(store: Store) -> dict[str, Taught]:
    rows = store.rows("SELECT name, reach, supports, coefficients, bias FROM detectors WHERE model = ?", [_MODEL])
    floats = partial(np.frombuffer, dtype=np.float32)
    return {
        name: Taught(reach, floats(supports).reshape(-1, traits.LENGTH), floats(coefficients), bias)
        for name, reach, supports, coefficients, bias in rows
    }


def _search(store: Store, recordings: Iterable[int], detectors: dict[str, Taught]) -> None:
    for recording in recordings if detectors else ():
        if stored := traits_of(store, recording):
            for name, detector in detectors.items():
                hits = _unanswered(store, recording, detector.find(stored, name))
                timelines.put_found(store, recording, "sound", hits, _source(name))


def _unanswered(store: Store, recording: int, hits: list[Segment]) -> list[Segment]:
    """Without the slivers by which a hit overshoots what the user marked."""
    query = f"SELECT start, end {_SAID} AND recording = ? AND label = ?"
    marked = [Segment(*row) for row in store.rows(query, [recording, hits[0].label])] if hits else []
    edges = {time for span in marked for time in (span.start, span.end)}
    return [hit for hit in subtract(hits, marked) if hit.duration >= _SLIVER or not edges & {hit.start, hit.end}]
