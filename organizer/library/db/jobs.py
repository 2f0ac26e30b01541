"""The one queue. All that is still to be done is a row here, written with the change that calls for it.

A job that is asked for again gets a new id. So work that was prepared before that is seen to be stale, and is dropped.
"""

import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from organizer.library.db.clauses import Clause, among
from organizer.library.db.store import Pace, Store
from organizer.library.errors import LibraryError

# An import does these. Each comment gives the subject, and then the details.
READ = "read"  # a file
REDO = "redo"  # a recording, when one of its files is read: "everything", or else what is out of date
INHERIT = "inherit"  # a recording; each recording that has taken its place in a file
UNKNOWN = "unknown"  # a recording that has taken another's place, and that the library had not heard before
RETURN = "return"  # a recording that is back, and has an heir
LINK = "link"  # a voice that is new in this import; "doubtful" if it resembles someone whom it was not taken for
HEADER = "header"  # a file that was read before headers were kept
# Forgetting does this, and opening the library finishes it.
PURGE = "purge"  # 0 for the database and its copies, or a folder of backups that was out of reach
# These need a model that is fetched only when the user asks.
WORDS = "words"  # a recording to transcribe; the `Run`
MEANING = "meaning"  # a recording whose sentences have changed
NOT_FOR_AN_IMPORT = (REDO, PURGE, WORDS, MEANING)
OWN_TIME = (READ, INHERIT, UNKNOWN, RETURN, LINK, HEADER, *NOT_FOR_AN_IMPORT)

# `derived` does these.
RELEASE = "release"  # a recording that may have no file left
TIMELINE = "timeline"  # a recording; its tracks, and "people" if a voice was confirmed or moved
MOVES = "moves"  # a recording whose timeline was made under the write lock, where no turn is decided again
ERASE = "erase"  # a recording in which a forgotten person spoke
UTTERANCES = "utterances"  # a recording; "anew" if its evidence has changed
EMOTIONS = "emotions"  # a person
INDEX = "index"  # a recording; "anew" to place every clip again
SCRUB = "scrub"  # 0
DUPLICATES = "duplicates"  # a recording
HITS = "hits"  # a recording, to be searched for the taught sounds
SUBTITLES = "subtitles"  # a recording whose sidecars or language have changed
SENTENCES = "sentences"  # a recording; "whole", or the spans of new passages
TAUGHT = "taught"  # the name of a sound
SWEEP = "sweep"  # 0
TIMELINES = (TIMELINE, MOVES)
OF_A_RECORDING = (TIMELINE, ERASE, UTTERANCES, INDEX, DUPLICATES, HITS, SENTENCES)

SLICE = 0.02
"""Seconds of preparing, or of writing, after which other writers get their turn."""


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    subject: Any
    details: frozenset[Any]


Write: TypeAlias = Callable[[], object]
Updater: TypeAlias = Callable[[Store, Job], Iterable[Write | None]]
"""Reads and computes without the lock, and yields short writes, or None to let others in.

It is run again from the start after a kill, and may be run twice at once, so a write must bear repeating. The
last need not: it is made with the end of the job.
"""


class Retry(LibraryError):
    """What a job needed has just turned out to be unusable, and is out of the way now."""


def put(store: Store, kind: str, subjects: Iterable[Any], detail: Any = "") -> None:
    put_each(store, kind, ((subject, detail) for subject in subjects))


def put_each(store: Store, kind: str, pairs: Iterable[tuple[Any, Any]]) -> None:
    if rows := [(kind, *pair) for pair in pairs]:
        store.run_many("INSERT OR REPLACE INTO jobs (kind, subject, detail) VALUES (?, ?, ?)", rows)
        store.change.files |= kind == READ


def drop(store: Store, kinds: Iterable[str], subjects: Iterable[Any]) -> None:
    pairs = [(kind, subject) for subject in subjects for kind in kinds]
    store.run_many("DELETE FROM jobs WHERE kind = ? AND subject = ?", pairs)
    store.change.files |= any(kind == READ for kind, _ in pairs)


def subjects(kind: str) -> str:
    """As SQL."""
    return f"SELECT subject FROM jobs WHERE kind = '{kind}'"


def without(store: Store, kind: str, candidates: Iterable[Any]) -> list[Any]:
    """Those that are the subject of no job of a kind."""
    query = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM jobs WHERE kind = ? AND subject = +value)"
    return store.column(query, [*among("", candidates).values, kind])


def listed(store: Store, kind: str, subject: Any = None) -> list[Job]:
    """In the order in which they were asked for."""
    where = Clause("kind = ?", (kind,)) if subject is None else Clause("kind = ? AND subject = ?", (kind, subject))
    rows: dict[Any, list[tuple[int, Any]]] = {}
    for about, *row in store.rows(f"SELECT subject, id, detail FROM jobs WHERE {where.sql} ORDER BY +id", where.values):
        rows.setdefault(about, []).append(tuple(row))
    return [Job(own[-1][0], kind, about, frozenset(d for _, d in own if d != "")) for about, own in rows.items()]


def first_due(store: Store, kinds: Collection[str], subject: Any = None) -> str | None:
    query = f"""SELECT value FROM json_each(?1)
        WHERE EXISTS (SELECT 1 FROM jobs WHERE kind = value {"" if subject is None else "AND subject = ?2"})
        ORDER BY key LIMIT 1"""
    return store.value(query, [*among("", kinds).values, *([] if subject is None else [subject])])


def any_derived(store: Store) -> bool:
    return bool(set(kinds_due(store)).difference(OWN_TIME))


def kinds_due(store: Store) -> Iterator[str]:
    """Each is one step in the index, however many jobs there are."""
    kind = ""
    while kind := store.value("SELECT min(kind) FROM jobs WHERE kind > ?", [kind]):
        yield kind


def catch_up(store: Store, *kinds: str, pace: Pace = bool, subject: int | None = None) -> None:
    """Do the derived jobs: of some kinds or all, and on one subject or all. Inside `write`, they are part of it."""
    if store.is_writing:
        store.spread()
    if store.writable and (first_due(store, kinds, subject) if kinds else any_derived(store)):
        store.derived().catch_up(store, kinds, pace, subject)


def finish(store: Store, job: Job) -> None:
    store.run("DELETE FROM jobs WHERE kind = ? AND subject = ? AND id <= ?", [job.kind, job.subject, job.id])


def begin(store: Store, kind: str, subject: Any, unless_since: float) -> int | None:
    """Note that work on a job begins, unless some began after a time. Gives the number of tries so far."""
    with store.write(durable=False):
        return store.value(
            """UPDATE jobs SET taken = :now, tries = tries + 1
            WHERE kind = :kind AND subject = :subject AND taken NOT BETWEEN :since AND :now RETURNING tries""",
            {"kind": kind, "subject": subject, "since": unless_since, "now": time.time()},
        )


def hand_back(store: Store, kind: str, which: Clause) -> None:
    """The work was broken off, which is not the fault of its subjects."""
    with store.write(durable=False):
        store.run(f"UPDATE jobs SET tries = 0 WHERE kind = ? AND tries AND {which.sql}", [kind, *which.values])


def _is_due(store: Store, job: Job) -> bool:
    return store.value("SELECT max(id) FROM jobs WHERE kind = ? AND subject = ?", [job.kind, job.subject]) == job.id


def _conclude(store: Store, job: Job, last: Write | None) -> None:
    if last:
        last()
    finish(store, job)


def working_off(store: Store, kind: str, updater: Updater, subject: Any = None) -> Iterator[None]:
    """Do the jobs of one kind that are there now, yielding after each slice of the work."""
    current: Job | None = None

    def steps() -> Iterator[tuple[Job, Write | None]]:
        nonlocal current
        for job in listed(store, kind, subject):
            current, last = job, None
            for write in updater(store, job) if _is_due(store, job) else ():
                yield job, last
                last = write
                if not _is_due(store, job):
                    break
            else:
                yield job, partial(_conclude, store, job, last)

    pending = steps()
    try:
        while True:
            with store.read():
                prepared = list(_for_a_slice(pending))
            if not prepared:
                return
            writes = [(job, write) for job, write in reversed(prepared) if write]
            while writes:
                with store.write(durable=False):
                    for current, write in _for_a_slice(writes.pop() for _ in range(len(writes))):
                        if _is_due(store, current):
                            write()
            yield
    except Retry:
        return
    except LibraryError:
        raise
    except Exception:
        if current and not store.is_writing:  # or it would fail every later command too
            with suppress(LibraryError), store.write():
                finish(store, current)
        raise


def _for_a_slice(items: Iterator[Any]) -> Iterator[Any]:
    deadline = time.monotonic() + SLICE
    for item in items:
        yield item
        if time.monotonic() > deadline:
            return
