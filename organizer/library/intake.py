"""Taking in one file: recognising it by its content, analysing it if it is new, and storing what came of it."""

import hashlib
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from organizer.engine.analysis import Analysis
from organizer.library import analyses, corrections, history
from organizer.library.filters import under
from organizer.library.paths import stored_path
from organizer.library.scanning import described
from organizer.library.store import Store
from organizer.library.text import readable
from organizer.library.walk import Seen

CHUNK = 1 << 22


@dataclass(frozen=True)
class Reading:
    """What a file turned out to hold. With no `analysis`, it is audio that the library already has."""

    file: Seen
    digest: str
    audio: str
    tags: dict[str, str] = field(default_factory=dict)
    analysis: Analysis | None = None
    speakers: int | None = None
    """The count that the analysis was made with."""


def content_digest(path: Path, between: Callable[[], object] = bool) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            digest.update(chunk)
            between()
    return digest.hexdigest()


def audio_in(store: Store, digest: str) -> str | None:
    """The hash of the audio in a file with these bytes, if the library has seen one."""
    return store.value("SELECT audio FROM contents JOIN recordings ON id = recording WHERE digest = ?", [digest])


def models_of(store: Store, audio: str | None) -> str | None:
    """The models that this audio was analysed with, as stored, if it has been."""
    return store.value("SELECT models FROM analyses JOIN recordings ON id = recording WHERE audio = ?", [audio])


def claim(store: Store, entry: int, unless_since: float) -> int | None:
    """Note that work on a waiting file begins, unless some began after a time. Gives the number of tries so far."""
    with store.write(durable=False):
        return store.value(
            """UPDATE files SET taken = :now, tries = tries + 1
            WHERE id = :id AND waiting AND taken NOT BETWEEN :since AND :now RETURNING tries""",
            {"id": entry, "since": unless_since, "now": time.time()},
        )


def hand_back(store: Store, entry: int) -> None:
    """The import was stopped, which is not the file's fault."""
    with store.write(durable=False):
        store.run("UPDATE files SET tries = 0 WHERE id = ?", [entry])


def give_up(store: Store, entries: Iterable[int]) -> None:
    """Take files out of the queue. Those that were never read are left out of rescans."""
    with store.write():
        for entry in entries:
            unread = "DELETE FROM files WHERE id = ? AND recording IS NULL AND earlier IS NULL RETURNING path"
            if path := store.value(unread, [entry]):
                store.run("INSERT OR IGNORE INTO left_out VALUES (?)", [path])
            # With no size, a file that had changed is still found to have.
            store.run("UPDATE files SET size = iif(waiting = 1, -1, size), waiting = 0 WHERE id = ?", [entry])


def accept(store: Store, entry: int, reading: Reading, *, again: bool) -> None:
    """Tie the file to its recording, unless it was taken out of the library or changed while it was read."""
    query = "SELECT coalesce(recording, earlier), speakers FROM files WHERE id = ? AND waiting"
    with store.write(durable=False):
        for earlier, count in store.rows(query, [entry]):
            known = store.value("SELECT id FROM recordings WHERE audio = ?", [reading.audio])
            analysed = models_of(store, reading.audio)
            if reading.analysis and not analysed:
                recording = analyses.recording_for(store, reading.audio, reading.analysis.duration)
            elif analysed:
                recording = known
            else:
                return  # its twin left the library meanwhile, so it stays in the queue
            said = history.Edit(store)
            if count:
                corrections.count_speakers(said, recording, count)
            store.run("UPDATE state SET importing = 1")
            _tie(store, entry, recording, reading)
            if earlier and not known and not analyses.is_held(store, earlier):
                analyses.inherit(store, recording, earlier)
            if reading.analysis and (again or not analysed):
                analyses.keep(store, reading.audio, reading.analysis, reading.speakers)
                store.run("UPDATE files SET waiting = 1 WHERE recording = ? AND waiting", [recording])
            else:
                said.show()
            if earlier:
                analyses.release(store, earlier)


def _tie(store: Store, entry: int, recording: int, reading: Reading) -> None:
    """If this path is new to the recording, its other paths that lead nowhere are where it has moved from."""
    others = store.rows("SELECT id, path, date FROM files WHERE recording = ? LIMIT 100", [recording])
    row = described(reading.file, reading.tags, min((date for _, _, date in others), default=None))
    store.run(
        """UPDATE files SET size = :size, modified = :modified, words = :words, date = :date, tags = :tags,
        recording = :recording, earlier = NULL, problem = NULL, waiting = 0, tries = 0, speakers = NULL
        WHERE id = :id""",
        row | {"recording": recording, "id": entry},
    )
    store.run("INSERT OR REPLACE INTO contents VALUES (?, ?)", [reading.digest, recording])
    arrived = entry not in (other for other, _, _ in others)
    if moved := [[other] for other, path, _ in others if arrived and _has_gone(stored_path(path), reading.file)]:
        store.run_many("DELETE FROM files WHERE id = ?", moved)
        _drop_vacated_folders(store)


def _drop_vacated_folders(store: Store) -> None:
    for folder in map(stored_path, store.column("SELECT path FROM folders")):
        inside = under(folder)
        if not store.value(f"SELECT 1 FROM files WHERE {inside.sql} LIMIT 1", inside.values) and not folder.exists():
            store.run("DELETE FROM folders WHERE path = ?", [os.fsencode(folder)])


def _has_gone(path: Path, file: Seen) -> bool:
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    respelled = os.fsencode(path).lower() == file.path.lower()  # where the disk ignores case, both spellings exist
    return respelled and path.samefile(stored_path(file.path))


def refuse(store: Store, entry: int, problem: str, *, spoiled: bool) -> None:
    """List the file as a problem. If its audio is `spoiled`, what it held before no longer stands for it."""
    with store.write(durable=False):
        update = "UPDATE files SET problem = ?, waiting = 0, tries = 0 WHERE id = ? AND waiting RETURNING recording"
        if (recording := store.value(update, [readable(problem), entry])) and spoiled:
            store.run("UPDATE files SET earlier = recording, recording = NULL WHERE id = ?", [entry])
            analyses.release(store, recording)
