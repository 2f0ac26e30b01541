"""Erasing a person. All that stays is where they spoke, so that a later analysis leaves those spans alone too."""

import os
from collections.abc import Callable, Iterator

from organizer.engine.speakers import campplus
from organizer.engine.timeline import Segment, crop, labelled, subtract, total
from organizer.engine.tracks import TRACKS
from organizer.library.db import jobs
from organizer.library.db.backups import Backups
from organizer.library.db.clauses import Clause
from organizer.library.db.jobs import Job, Write
from organizer.library.db.store import Store
from organizer.library.edits import history, imported
from organizer.library.edits.corrections import count_speakers, speaker_count
from organizer.library.edits.history import Edit
from organizer.library.edits.identities import confirm, names_of
from organizer.library.edits.saying import CUT_OUT, shifted
from organizer.library.errors import BadRequest, LibraryError
from organizer.library.paths import stored_path
from organizer.library.people import linking, traces
from organizer.library.people.naming import holds_name
from organizer.library.results import analyses, evidence, found, outlines
from organizer.library.timeline import anchors, moves, segments, voices
from organizer.library.values import MARKER, Traces

_WHEREVER = " UNION ".join(
    [
        *(f"SELECT recording FROM {table} WHERE person = :id" for table in ("voices", "claims", "corrections")),
        "SELECT recording FROM guesses LEFT JOIN merged USING (person) WHERE coalesce(kept, person) = :id",
    ]
)


def forget(store: Store, person: int, also: Traces, first: Callable[[Edit, int], object]) -> None:
    if store.is_writing:
        raise BadRequest("Forgetting cannot be undone, so it cannot be part of another edit.")
    jobs.catch_up(store, *jobs.TIMELINES)
    with store.write():
        said = Edit(store)
        said.show()
        jobs.catch_up(store, jobs.SENTENCES)
        first(said, person)
        for entry in traces.listed_words(store, person):
            said.drop("word_list", "text = ?", [entry])
        for recording in store.column(_WHEREVER, {"id": person}):
            if spoken := _spoken(store, recording, person) + _set_aside(said, recording, person):
                _discount(said, recording, person)
                _anchor_others(said, recording, person, spoken)
                said.put("claims", recording=recording, spans=anchors.encode(spoken))
                _erase_imported(said, recording, spoken)
                jobs.put(store, jobs.ERASE, [recording])
            voices.erase_traces(store, recording, person)
        for name in names_of(store, person):
            _unname_imported(said, name)
        voices.remove(store, store.column("SELECT id FROM voices WHERE person = ?", [person]))
        # Where they were said to speak, no one else is to come back.
        said.update(
            "corrections", "person = ? AND track = 'speaker' AND NOT aside", [person], person=None, present=False
        )
        for table in ("claims", "corrections", "identities", "cleared"):
            said.drop(table, "person = ?", [person])
        said.drop("apart", "? IN (person, other)", [person])
        said.drop("merged", "? IN (person, kept)", [person])
        for name in also.searches:
            said.drop("searches", "name = ?", [name])
        history.clear(store)
        jobs.put(store, jobs.PURGE, [0])
        said.show()
        traces.delete_dragged(store, also.clips)
    purge(store)


def _spoken(store: Store, recording: int, person: int) -> list[Segment]:
    if analyses.is_analysed(store, recording):
        turns = segments.read(store, recording, "speaker")
        theirs = (voice for voice in voices.stored(store, recording) if voice.person == person)
        return [turn for voice in theirs for turn in labelled(turns, str(voice.id))]
    query = "SELECT start, end FROM corrections WHERE recording = ? AND track = 'speaker' AND person = ? AND NOT aside"
    corrected = [Segment(*row) for row in store.rows(query, [recording, person])]
    claimed, others = anchors.parted(anchors.claims(store, recording), person)
    guessed, _ = anchors.parted(anchors.guesses(store, recording), person)
    taught = store.value(f"{query} AND teaches", [recording, person]) is not None  # moves reach into others' claims
    return corrected + claimed + subtract(guessed, [] if taught else others)


def _anchor_others(said: Edit, recording: int, person: int, spoken: list[Segment]) -> None:
    """A voice that lies mostly in forgotten spans goes with them, but for what is claimed. Others must not go so."""
    stored, turns = voices.stored(said.store, recording), segments.read(said.store, recording, "speaker")
    theirs = [span for one in stored if one.person == person for span in anchors.decode(one.spans or "[]")]
    for voice in stored:
        own, found_in = labelled(turns, str(voice.id)), anchors.decode(voice.spans or "[]")
        if voice.person in (person, None):
            continue
        if total(crop(found_in, spoken)) > total(found_in) / 2:
            confirm(said, Clause("id = ?", (voice.id,)))
        if moved := [] if voice.confirmed else subtract(crop(own, theirs), [*found_in, *spoken]):
            given = [turn for one in stored if one.person == voice.person for turn in labelled(turns, str(one.id))]
            spans = anchors.encode([*moved, *subtract(crop(given, theirs), spoken)])
            said.put("claims", recording=recording, person=voice.person, spans=spans)


def _set_aside(said: Edit, recording: int, person: int) -> list[Segment]:
    """Where they were said to speak, before the file was edited."""
    rows = said.select(
        "corrections", "recording = ? AND person = ? AND aside AND shift > ?", [recording, person, CUT_OUT]
    )
    return list(map(shifted, rows))


def _discount(said: Edit, recording: int, person: int) -> None:
    """A count of speakers comes to mean those who are left, and keeps the turns that were found with it."""
    store = said.store
    count, analysed = speaker_count(store, recording), analyses.is_analysed(store, recording)
    theirs = sum(voice.person == person and bool(voice.spans) for voice in voices.stored(store, recording))
    if count and (gone := theirs if analysed else max(theirs, 1)):
        left, stored = max(count - gone, 0) or None, found.sources(store, recording, "speaker")
        count_speakers(said, recording, left)
        if found.counted(count) in stored:
            turns = found.read(store, recording, "speaker", found.counted(count))
            for source in set(stored) - {found.ANALYSIS}:
                found.drop(store, recording, "speaker", source)
            found.put(store, recording, "speaker", turns, found.counted(left))


def _erase_imported(said: Edit, recording: int, spoken: list[Segment]) -> None:
    """Their turns, what those were called, and the markers on their speech, which may quote it."""
    called = set()
    for row in said.select("imported", "recording = ? AND track IN ('speaker', ?)", [recording, MARKER]):
        span, turn = Segment(row["start"], row["end"]), row["track"] == "speaker"
        if total(crop([span], spoken)) > span.duration / 2 if turn else imported.lies_in(span, spoken):
            said.drop("imported", "id = ?", [row["id"]])
            called |= {row["label"]} if turn else set()
    for label in called:
        _anonymise(said, Clause("track = 'speaker' AND recording = ? AND label = ?", (recording, label)))


def _unname_imported(said: Edit, name: str) -> None:
    for track, label in said.store.rows("SELECT DISTINCT track, label FROM imported"):
        if holds_name(label, name) and not (track in TRACKS and TRACKS[track].labels):
            rows = Clause("track = ? AND label = ?", (track, label))
            if track == "speaker":
                _anonymise(said, rows)
            else:
                said.drop("imported", *rows)


def _anonymise(said: Edit, turns: Clause) -> None:
    """They have gone to someone else, and stay one voice."""
    if first := said.store.value(f"SELECT min(id) FROM imported WHERE {turns.sql}", turns.values):
        said.update("imported", *turns, label=f"voice {first}")


def erase(store: Store, job: Job) -> Iterator[Write]:
    """Blank a recording's evidence where forgotten people spoke. `derived` has each feature follow."""
    recording, stored = job.subject, evidence.load(store, job.subject, whole=True)
    forgotten = anchors.forgotten(store, recording)
    blank = stored and evidence.blanked(stored, [*forgotten, *campplus.holding(stored, forgotten)])
    data = evidence.packed(blank) if blank else []

    def write() -> None:
        outlines.keep(store, recording)
        if blank:
            analyses.replace_evidence(store, recording, blank, data)
        if found.sources(store, recording, moves.TRACK):  # they were decided on what is now blank
            found.drop(store, recording, moves.TRACK)
            jobs.put(store, jobs.MOVES, [recording])
        voices.erase_traces(store, recording)
        linking.forget_voiceprints(store)
        store.change.erased.add(recording)

    yield write


def purge(store: Store) -> None:
    """Finish the queue, and clear the database's free space, its log and its copies. Opening retries this."""
    backups = Backups(store)
    try:
        if jobs.listed(store, jobs.PURGE, 0):
            jobs.catch_up(store)
            with store.write():  # deleted terms stay in the full-text index until it is merged
                store.run("INSERT INTO said (said) VALUES ('optimize')")
            store.rows("VACUUM")
            if store.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                raise LibraryError("Another program is reading the library.")
            away = backups.out_of_reach()
            backups.replace_all()
            with store.write():
                jobs.drop(store, [jobs.PURGE], [0])
                jobs.put(store, jobs.PURGE, map(os.fsencode, away))
        for job in jobs.listed(store, jobs.PURGE):
            if not (folder := stored_path(job.subject)).is_dir():
                raise LibraryError(f"The backups in {folder} cannot be reached. Is their drive connected?")
            backups.replace_all(only=folder)
            with store.write():
                jobs.finish(store, job)
    except (LibraryError, OSError) as error:
        raise LibraryError(
            f"The person is forgotten, but older copies still hold their voiceprint. {error} "
            "The copies will be erased when the library is next opened."
        ) from error
