"""Putting an analysis into the library, and taking one out."""

import json
from contextlib import suppress

from organizer.engine.analysis import Analysis
from organizer.library import evidence, history, timelines, upkeep, voices
from organizer.library.store import EVIDENCE, Store


def recording_for(store: Store, audio: str, duration: float) -> int:
    """The recording with this hash of its audio, which is made if it is new."""
    store.run("UPDATE recordings SET duration = ? WHERE audio = ?", [duration, audio])
    known = store.value("SELECT id FROM recordings WHERE audio = ?", [audio])
    return known or store.run("INSERT INTO recordings (audio, duration) VALUES (?, ?)", [audio, duration])


def keep(store: Store, audio: str, analysis: Analysis, speakers: int | None) -> int:
    """Store an analysis, made with a count of `speakers` or none, in place of any before it. Gives the recording."""
    recording = recording_for(store, audio, analysis.duration)
    forgotten = voices.forgotten_spans(store, recording)
    name = evidence.name_for(audio, analysis.models)
    evidence.write(store, name, evidence.blanked(analysis.evidence, forgotten) if forgotten else analysis.evidence)
    _drop(store, recording)
    store.run(
        "INSERT INTO analyses (recording, models, warnings, evidence, speakers) VALUES (?, ?, ?, ?, ?)",
        [recording, json.dumps(analysis.models), json.dumps(analysis.warnings), name, speakers],
    )
    timelines.start(store, recording, analysis.timeline, analysis.voices)
    upkeep.analysed(store, recording)
    return recording


def _drop(store: Store, recording: int) -> None:
    store.run("DELETE FROM analyses WHERE recording = ?", [recording])


def is_held(store: Store, recording: int) -> bool:
    return bool(store.value("SELECT 1 FROM files WHERE recording = ? LIMIT 1", [recording]))


def release(store: Store, recording: int) -> None:
    """If no file holds the recording now, drop what was found in it. What the user said waits for its return."""
    if not is_held(store, recording):
        _drop(store, recording)
        unkept = "DELETE FROM voices WHERE recording = ? AND (NOT confirmed OR spans IS NULL) RETURNING person"
        voices.estimate_genders(store, store.column(unkept, [recording]))


def inherit(store: Store, recording: int, earlier: int) -> None:
    """A file's audio has changed. What was said of the whole still holds; what was tied to times is set aside."""
    unlisted = history.Edit(store)
    for table in ("marks", "corrections"):
        for row in unlisted.select(table, "recording = ?", [earlier]):
            del row["id"]
            unlisted.put(table, **row | {"recording": recording, "aside": row["start"] is not None})
    store.run("INSERT OR IGNORE INTO dates SELECT ?, date FROM dates WHERE recording = ?", [recording, earlier])


def sweep(store: Store) -> None:
    """Delete the evidence that no analysis uses. Evidence is written only under the lock that this holds."""
    with store.lock():
        used = set(store.column("SELECT evidence FROM analyses"))
        for path in (store.folder / EVIDENCE).glob("*"):
            if path.name not in used and evidence.OURS.fullmatch(path.name):
                with suppress(OSError):
                    path.unlink()
