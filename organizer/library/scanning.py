"""Keeping the list of files true to the disk, by comparing sizes and times: network shares report no changes."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from organizer.engine.audio.media import is_media
from organizer.library.filters import among, under
from organizer.library.marks import stored_date
from organizer.library.paths import stored_path
from organizer.library.store import DRAGGED, EVIDENCE, Store
from organizer.library.text import fold, readable, sort_key
from organizer.library.walk import Seen, look, walk

READ, ANALYSE = 1, 2
"""Values of `files.waiting`."""
FORBIDDEN = "cannot be read: permission denied"

_UPSERT = """
INSERT INTO files (path, size, modified, name, words, date, tags, presence, waiting, problem)
VALUES (:path, :size, :modified, :name, :words, :date, :tags, :presence, :waiting, :problem)
ON CONFLICT (path) DO UPDATE SET size = :size, modified = :modified, presence = :presence,
    waiting = max(waiting, :waiting), problem = :problem
"""


class _Known(NamedTuple):
    size: int
    modified: int
    presence: str
    problem: str | None
    holds_audio: bool


def described(seen: Seen, tags: Mapping[str, str], otherwise: str | None = None) -> dict[str, Any]:
    """The columns of `files` that follow from a file's name, time and tags. `otherwise` is a date known before."""
    from organizer.engine.audio.dates import recording_date  # its patterns take 10 ms to compile

    path, changed = stored_path(seen.path), datetime(1970, 1, 1)
    with suppress(OverflowError, OSError, ValueError):
        changed = datetime.fromtimestamp(seen.modified / 1e9)
    stated = recording_date(path, dict(tags))
    return {
        "path": seen.path,
        "size": seen.size,
        "modified": seen.modified,
        "name": sort_key(path.name),
        "words": fold("\n".join([path.name, *tags.values()])),
        "date": stored_date(stated) if stated else min(stored_date(changed), otherwise or "9999"),
        "tags": json.dumps({key: readable(value) for key, value in tags.items()}),
    }


def scan(
    store: Store,
    roots: Sequence[Path],
    *,
    asked: bool = False,
    thorough: bool = True,
    stopped: Callable[[], bool] = bool,
) -> None:
    """Note what has come, changed and gone at these paths, and if `thorough`, what has lost its evidence.

    Writes nothing if nothing has. `asked` is whether the user named the paths just now.
    """
    known: dict[bytes, _Known] = {}
    columns = "path, size, modified, presence, problem, recording IS NOT NULL OR earlier IS NOT NULL"
    for inside in map(under, roots):
        for path, *row in store.rows(f"SELECT {columns} FROM files WHERE {inside.sql}", inside.values):
            known[path] = _Known(*row)
    seen = {file.path: file for root in roots for file in _files(store, root, asked, stopped)}
    if stopped():
        return
    updates = [row for file in seen.values() if (row := _update(file, known.get(file.path), asked))]
    folders = {stored_path(path): online for path, online in store.rows("SELECT path, online FROM folders")}
    absence = cache(partial(_absence, folders=folders))
    gone = {path: absence(stored_path(path).parent) for path in known.keys() - seen.keys()}
    never_read = [[path] for path, state in gone.items() if state == "missing" and not known[path].holds_audio]
    absent = [[state, path] for path, state in gone.items() if state != known[path].presence]
    holding = [stored_path(path) for path, state in gone.items() if state == "offline"]
    online = {root: not holding or _has_entries(root) for root in roots if root in folders}
    switched = [[state, os.fsencode(root)] for root, state in online.items() if state != folders[root]]
    unusable = _without_evidence(store) if thorough else []
    if updates or never_read or absent or switched or unusable:
        with store.write(durable=False):
            store.run_many(_UPSERT, updates)
            store.run_many("DELETE FROM files WHERE path = ? AND recording IS NULL", never_read)
            store.run_many("UPDATE files SET presence = ? WHERE path = ?", absent)
            store.run_many("UPDATE folders SET online = ? WHERE path = ?", switched)
            lost = among("recording", unusable)
            store.run(f"UPDATE files SET waiting = {ANALYSE} WHERE {lost.sql}", lost.values)


def _files(store: Store, root: Path, asked: bool, stopped: Callable[[], bool]) -> Iterator[Seen]:
    if os.path.isdir(root):  # noqa: PTH112 - Path.is_dir raises where it may not look
        skip = {str(store.folder / DRAGGED), *map(os.fsdecode, store.column("SELECT path FROM left_out"))}
        yield from walk(root, skip=skip, stopped=stopped)
    elif is_media(root) and (file := look(root)):
        yield file._replace(cloud=file.cloud and not asked)


def _update(file: Seen, before: _Known | None, asked: bool) -> dict[str, Any] | None:
    presence = "cloud" if file.cloud else "present"
    if file.problem and before and before.holds_audio:  # out of reach for now, which changes nothing of it
        file, presence = Seen(file.path, before.size, before.modified), "offline"
    changed = not before or (file.size, file.modified) != (before.size, before.modified)
    retry = bool(before and before.problem and (asked or presence != before.presence or _now_allowed(file, before)))
    if before and not changed and not retry and presence == before.presence:
        return None
    waiting = READ if (changed or retry) and not file.problem else 0
    problem = file.problem or (before.problem if before and not waiting else None)
    return described(file, {}) | {"presence": presence, "waiting": waiting, "problem": problem}


def _now_allowed(file: Seen, before: _Known) -> bool:
    return before.problem == FORBIDDEN and os.access(file.path, os.R_OK)


def _absence(folder: Path, folders: Mapping[Path, Any]) -> str:
    """Why a file is not in `folder`. A drive that is unplugged leaves no folder, or an empty one to be mounted on."""
    top = next((above for above in (folder, *folder.parents) if above in folders), folder)
    while folder != top and not os.path.lexists(folder):
        folder = folder.parent
    return "missing" if _has_entries(folder) else "offline"


def _has_entries(folder: Path) -> bool:
    with suppress(OSError), os.scandir(folder) as listing:
        return any(not entry.name.startswith(".") for entry in listing)
    return False


def _without_evidence(store: Store) -> list[int]:
    """Recordings whose evidence was deleted, lost in a power cut, or is not there for a backup that was restored."""
    query = (
        "SELECT evidence, recording FROM analyses WHERE recording IN (SELECT recording FROM files WHERE NOT waiting)"
    )
    needed = dict(store.rows(query))
    with suppress(FileNotFoundError), os.scandir(store.folder / EVIDENCE) as listing:
        for entry in listing:
            if entry.name in needed and entry.stat().st_size:
                del needed[entry.name]
    return list(needed.values())
