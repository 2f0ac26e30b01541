"""The timeline that is shown: what analysis found, with the user's corrections laid over it."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter

import numpy as np

from organizer.engine import decide
from organizer.engine.timeline import CLASSES, LONGEST_PAUSE, Segment, Track, labelled, merge, subtract
from organizer.library import evidence, upkeep, voices
from organizer.library.errors import LibraryError
from organizer.library.history import Change
from organizer.library.people import new_person
from organizer.library.records import STRIP_CELLS
from organizer.library.store import Store
from organizer.library.times import duration_of, snap

UNJUDGED = 0.5
"""The confidence of `neutral` in a turn that the user drew where no emotion had been judged."""
SLIVER = 1.0
"""Seconds. Less than this of a sound, left beside a correction of it, is only a difference over its edge."""

Shown = tuple[Segment, int, bool]
"""A segment, its voice or 0, and whether it is a correction."""


def found(store: Store, recording: int, track: Track) -> list[Segment]:
    stored = store.column("SELECT segments FROM found WHERE recording = ? AND track = ?", [recording, track])
    return sorted(Segment(*row) for segments in stored for row in json.loads(segments))


def turns(store: Store, recording: int) -> dict[int, list[Segment]]:
    """The turns that are shown, by voice, and labelled with its id."""
    by_voice: dict[int, list[Segment]] = {}
    query = "SELECT voice, start, end, confidence FROM segments WHERE recording = ? AND track = 'speaker'"
    for voice, start, end, confidence in store.rows(f"{query} ORDER BY label, start", [recording]):
        by_voice.setdefault(voice, []).append(Segment(start, end, str(voice), confidence))
    return by_voice


def put_found(
    store: Store, recording: int, track: Track, segments: Iterable[Segment], source: str = "analysis"
) -> None:
    """Replace what one source found on a track, and show it."""
    if _save(store, recording, track, segments, source):
        _compose(store, recording, {track})


def start(store: Store, recording: int, timeline: Mapping[Track, list[Segment]], heard: Sequence[decide.Voice]) -> None:
    """Store and show the timeline of a new analysis."""
    for track, segments in timeline.items():
        _save(store, recording, track, segments)
    speakers = found(store, recording, "speaker")
    measured = {voices.turns_hash(labelled(speakers, voice.label)): voice for voice in heard}
    before = _people(store, recording)
    store.run("DELETE FROM voices WHERE recording = ?", [recording])
    _compose(store, recording, set(timeline), measured)
    _link(store, recording)
    voices.estimate_genders(store, {person for _, person in before | _people(store, recording)})


def show(store: Store, change: Change) -> None:
    """Bring timelines and people up to date with what the user has said."""
    tracks: dict[int, set[Track]] = {recording: set() for recording in change.claimed}
    for recording, track in change.tracks:
        tracks.setdefault(recording, set()).add(track)
    for recording, changed in tracks.items():
        before = _people(store, recording)
        if not changed & {"class", "speaker"} and not _only_people_change(store, recording):
            changed.add("speaker")
        if changed and store.value("SELECT 1 FROM analyses WHERE recording = ?", [recording]):
            _compose(store, recording, changed)
            change.tracks |= {(recording, track) for track in changed}
        _link(store, recording)
        change.people |= {person for _, person in before ^ _people(store, recording)}
    voices.estimate_genders(store, change.people)
    upkeep.edited(store, change)


def _only_people_change(store: Store, recording: int) -> bool:
    """Give the voices their people, and say whether the turns can stay as they are. A rename should not redraw them."""
    query = """SELECT group_concat(id) FROM (SELECT id, person FROM voices WHERE recording = ? AND spans IS NOT NULL
        AND confirmed ORDER BY id) GROUP BY person HAVING count(*) > 1 ORDER BY 1"""
    merged = store.column(query, [recording])
    return voices.identify(store, recording) and store.column(query, [recording]) == merged


def _people(store: Store, recording: int) -> set[tuple[int, int]]:
    return set(store.rows("SELECT id, person FROM voices WHERE recording = ?", [recording]))


def _link(store: Store, recording: int) -> None:
    strangers = "SELECT id FROM voices WHERE recording = ? AND person IS NULL ORDER BY id"
    if store.column(strangers, [recording]):
        upkeep.link(store, recording)
        voices.guess(store, {voice: new_person(store) for voice in store.column(strangers, [recording])})


def _save(store: Store, recording: int, track: Track, segments: Iterable[Segment], source: str = "analysis") -> bool:
    """Whether it differs from what was stored."""
    duration, key = duration_of(store, recording), [recording, track, source]
    rows = [(snap(s.start, duration), snap(s.end, duration), s.label, round(float(s.confidence), 3)) for s in segments]
    text = json.dumps([row for row in rows if row[0] < row[1]], separators=(",", ":"))
    where = "recording = ? AND track = ? AND source = ?"
    if text == (store.value(f"SELECT segments FROM found WHERE {where}", key) or "[]"):
        return False
    store.run("INSERT OR REPLACE INTO found VALUES (?, ?, ?, ?)", [*key, text])
    return True


def _compose(
    store: Store, recording: int, tracks: set[Track], measured: Mapping[str, decide.Voice] | None = None
) -> None:
    if "class" in tracks:
        _classes(store, recording)
    if "sound" in tracks:
        _sounds(store, recording)
    if tracks & {"class", "speaker"}:
        _speakers(store, recording, measured or {})
    if tracks - {"sound"}:
        _emotions(store, recording)


def _corrections(store: Store, recording: int, track: Track, *, present: bool = True) -> list[Segment]:
    query = "SELECT start, end, label FROM corrections WHERE recording = ? AND track = ? AND present = ? AND NOT aside"
    duration = duration_of(store, recording)
    rows = store.rows(query, [recording, track, present])
    return [Segment(start, min(end, duration), label) for start, end, label in rows if start < duration]


def _layered(under: list[Segment], over: list[Segment], erased: Sequence[Segment] = ()) -> list[Shown]:
    rest = subtract(under, [*over, *erased]) if over or erased else under
    return [(segment, 0, False) for segment in rest] + [(segment, 0, True) for segment in over]


def _classes(store: Store, recording: int) -> None:
    shown = _layered(found(store, recording, "class"), _corrections(store, recording, "class"))
    _write(store, recording, "class", shown)
    if segments := sorted(segment for segment, _, _ in shown):
        store.run("UPDATE analyses SET strip = ? WHERE recording = ?", [_strip(segments), recording])


def _strip(classes: Sequence[Segment]) -> bytes:
    """The class that takes most of each of `STRIP_CELLS` equal parts."""
    times = np.array([0.0, *(segment.end for segment in classes)])
    labels, edges = np.array([segment.label for segment in classes]), np.linspace(0, times[-1], STRIP_CELLS + 1)
    so_far = [np.interp(edges, times, np.append(0, np.cumsum(np.diff(times) * (labels == name)))) for name in CLASSES]
    return np.diff(so_far).argmax(axis=0).astype(np.uint8).tobytes()


def _sounds(store: Store, recording: int) -> None:
    under, over = found(store, recording, "sound"), _corrections(store, recording, "sound")
    erased = _corrections(store, recording, "sound", present=False)
    shown: list[Shown] = []
    for label in {segment.label for segment in (*under, *over)}:
        heard = merge(labelled(under, label))
        whole, layered = set(heard), _layered(heard, labelled(over, label), labelled(erased, label))
        shown += [row for row in layered if row[2] or row[0] in whole or row[0].duration >= SLIVER]
    _write(store, recording, "sound", shown)


def _speakers(store: Store, recording: int, measured: Mapping[str, decide.Voice]) -> None:
    query = "SELECT speakers, count FROM analyses LEFT JOIN speaker_counts USING (recording) WHERE recording = ?"
    [(used, wanted)] = store.rows(query, [recording])
    if used != wanted:
        _count_again(store, recording, wanted)
    heard = voices.arrange(store, recording, found(store, recording, "speaker"))
    ids = voices.keep(store, recording, heard, measured)
    voices.identify(store, recording)
    shown = [
        (Segment(turn.start, turn.end, "", turn.confidence), number, voice.spans is None)
        for number, voice in zip(ids, heard, strict=True)
        for turn in voice.turns
    ]
    _write(store, recording, "speaker", _bridged(store, recording, shown))
    seconds = "SELECT seconds FROM totals WHERE recording = :id AND track = 'speaker' AND voice = voices.id"
    store.run(f"UPDATE voices SET seconds = ({seconds}) WHERE recording = :id", {"id": recording})


def _bridged(store: Store, recording: int, shown: list[Shown]) -> list[Shown]:
    """A short pause between two voices that the user has merged does not end a turn."""
    query = "SELECT id, person FROM voices WHERE recording = ? AND confirmed AND spans IS NOT NULL"
    persons = dict(store.rows(query, [recording]))
    if len(set(persons.values())) == len(persons):
        return shown
    query = "SELECT start, end FROM corrections WHERE recording = ? AND track IN ('class', 'speaker') AND NOT aside"
    said = [Segment(*row) for row in store.rows(query, [recording])] + voices.forgotten_spans(store, recording)
    ordered = sorted(shown)
    for at, ((turn, voice, _), (following, other, _)) in enumerate(pairwise(ordered)):
        pause, merged = (
            Segment(turn.end, following.start),
            voice != other and persons.get(voice, 0) == persons.get(other),
        )
        if merged and pause.duration < LONGEST_PAUSE and not any(map(pause.overlap, said)):
            ordered[at] = replace(turn, end=following.start), voice, False
    return ordered


def _count_again(store: Store, recording: int, count: int | None) -> None:
    stored, method = evidence.load(store, recording), evidence.method_of(store, recording)
    if not (stored and method):
        raise LibraryError("This recording must be analysed again before its speakers can be counted anew.")
    speech = subtract(labelled(found(store, recording, "class"), "speech"), voices.forgotten_spans(store, recording))
    speakers = method.speakers.diarize(stored, speech, count) if speech else []
    _save(store, recording, "speaker", speakers)
    _save(store, recording, "emotion", decide.emotions(stored, method.emotion, speakers))
    store.run("UPDATE analyses SET speakers = ? WHERE recording = ?", [count, recording])


def _emotions(store: Store, recording: int) -> None:
    """Cut to the turns and filled out with neutral. One correction runs this on every recording of a person."""
    layered = _layered(found(store, recording, "emotion"), _corrections(store, recording, "emotion"))
    judged = sorted((one.end, one.start, one.label, one.confidence, corrected) for one, _, corrected in layered)
    shown: list[Shown] = []
    query = "SELECT start, end, voice FROM segments WHERE recording = ? AND track = 'speaker'"
    for time, stop, voice in store.rows(query, [recording]):
        at = bisect_right(judged, time, key=itemgetter(0))
        while time < stop:
            end, start, label, confidence, corrected = judged[at] if at < len(judged) else (stop, stop, "", 0.0, False)
            if start > time:
                end, label, confidence, corrected = start, "neutral", UNJUDGED, False
            else:
                at += 1
            if end > time:
                shown.append((Segment(time, min(end, stop), label, confidence), voice, corrected))
                time = end
    _write(store, recording, "emotion", shown)


def _write(store: Store, recording: int, track: Track, shown: Iterable[Shown]) -> None:
    """Only the rows that differ are touched."""
    own, key = "WHERE recording = ? AND track = ?", (recording, track)
    wanted = {(one.label, one.start, one.end, one.confidence, voice, corrected) for one, voice, corrected in shown}
    stored = set(store.rows(f"SELECT label, start, end, confidence, voice, corrected FROM segments {own}", key))
    if wanted == stored:
        return
    store.run_many(
        f"DELETE FROM segments {own} AND label = ? AND start = ?", [key + row[:2] for row in stored - wanted]
    )
    added = [key + row for row in sorted(wanted - stored)]
    store.run_many("INSERT OR REPLACE INTO segments VALUES (?, ?, ?, ?, ?, ?, ?, ?)", added)
    store.run(f"DELETE FROM totals {own}", key)
    store.run(
        """INSERT INTO totals SELECT recording, track, label, voice, sum(end - start), max(confidence)
        FROM segments WHERE recording = ? AND track = ? GROUP BY label, voice""",
        [recording, track],
    )
