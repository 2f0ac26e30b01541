"""Taking in one file: recognising it by its content, working out what is to be analysed, and storing the result."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from organizer.engine.analysis import Analysis, Known
from organizer.engine.audio.header import Header
from organizer.engine.evidence import Evidence
from organizer.engine.methods import STAGES, Method
from organizer.engine.plan import Made, Plan, redoing, whole
from organizer.engine.timeline import Segment
from organizer.library.db import jobs
from organizer.library.db.jobs import Job
from organizer.library.db.store import Store
from organizer.library.edits.corrections import count_speakers, speaker_count
from organizer.library.edits.history import Edit
from organizer.library.ingest import catalog, headers, inheriting
from organizer.library.ingest.folders import EVERYTHING
from organizer.library.ingest.walk import Seen
from organizer.library.paths import stored_path
from organizer.library.privacy import following
from organizer.library.results import analyses, evidence, found, identity
from organizer.library.results.evidence import Packed
from organizer.library.timeline import anchors, moves, overlay
from organizer.library.words import sidecars

SHORT = 120.0
"""Seconds. All that follows from so short a recording is done in the write that stores it."""


@dataclass(frozen=True)
class Order:
    """What is to be analysed of a recording."""

    plan: Plan
    known: Known
    stored: Mapping[str, Made] = field(default_factory=dict)
    """The results that it builds on or replaces."""


@dataclass(frozen=True)
class Reading:
    """What a file turned out to hold. With no `analysis`, it is audio that the library already has."""

    file: Seen
    digest: str
    audio: str
    tags: Mapping[str, str]
    header: Header
    redo: Job | None = None
    order: Order | None = None
    analysis: Analysis | None = None


def order(
    store: Store, entry: int, recording: int | None, method: Method, redo: Job | None, *, afresh: bool = False
) -> Order | None:
    """None if there is nothing to do, or nothing that can be done without loss. `afresh` builds on no stored result."""
    stored, forgotten = analyses.stages(store, recording), anchors.forgotten(store, recording)
    count = store.value("SELECT count FROM expected_counts WHERE file = ?", [entry]) or speaker_count(store, recording)
    from_nothing = Known(count, forgotten if count else ())
    if not (stored and recording):
        return Order(whole(method), from_nothing)
    if not redo:
        return None
    plan = redoing(method, stored, everything=EVERYTHING in redo.details)
    if not plan.measured:
        return None
    if not (afresh or set(plan.measured) >= stored.keys()) and (kept := evidence.load(store, recording, whole=True)):
        tracks = {stage.track for stage in STAGES.values() if stage.track}
        sources = found.sources(store, recording, "speaker")
        source = {"speaker": next((one for one in (found.counted(count), *sources) if one in sources), None)}
        timeline = {track: found.read(store, recording, track, source.get(track, found.ANALYSIS)) for track in tracks}
        return Order(plan, Known(count, forgotten, kept, timeline), stored)
    if analyses.can_redo(store, recording, method):
        return Order(redoing(method, stored, everything=True), from_nothing, stored)
    return None


def accept(store: Store, job: Job, reading: Reading) -> None:
    """Tie the file to its recording. It stays in the queue if what the reading built on has changed meanwhile."""
    entry, analysis, built_on = job.subject, reading.analysis, reading.order.stored if reading.order else None
    forgotten = anchors.forgotten(store, identity.with_audio(store, reading.audio))
    prepared = _packed(analysis, forgotten) if analysis else None
    with store.write(durable=False):
        query = f"""SELECT coalesce(files.recording, earlier, former_files.recording) FROM files
            LEFT JOIN former_files USING (path) WHERE id = ? AND id IN ({jobs.subjects(jobs.READ)})"""
        if not (rows := store.rows(query, [entry])):
            return
        [(earlier,)], recording = rows, identity.with_audio(store, reading.audio)
        earlier = earlier or (None if recording else catalog.converted_from(store, reading.file))
        stored = analyses.stages(store, recording)
        if stored != built_on if built_on else not (stored or analysis):
            return
        if analysis and stored == built_on:
            recording = identity.recording_for(store, reading.audio, analysis.duration)
        assert recording
        said = Edit(store)
        for row in said.drop("expected_counts", "file = ?", [entry]):
            count_speakers(said, recording, row["count"])
        following.arrive(said, recording, stored_path(reading.file.path))
        catalog.tie(store, entry, reading.file, reading.tags, recording)
        headers.put(store, entry, reading.header)
        sidecars.follow(store, [recording, earlier])
        identity.note_files(store, recording, [reading.digest], seen=True)
        for done in filter(None, (job, reading.redo)):
            jobs.finish(store, done)
        inheriting.note_arrival(store, recording, earlier)
        if reading.order and analysis and prepared and stored == built_on:
            if (now := anchors.forgotten(store, recording)) != forgotten:
                prepared = _packed(analysis, now)
            keep(store, recording, analysis, reading.order.known.speakers, *prepared)
        if not analysis or analysis.duration <= SHORT:
            jobs.catch_up(store, *jobs.OF_A_RECORDING, subject=recording)
    if analysis and (analysis.duration > SHORT or jobs.listed(store, jobs.MOVES, recording)):
        jobs.catch_up(store, jobs.MOVES, *jobs.OF_A_RECORDING, subject=recording)
    jobs.catch_up(store, jobs.SUBTITLES, jobs.SENTENCES, subject=recording)


def _packed(analysis: Analysis, forgotten: list[Segment]) -> tuple[Evidence, Packed]:
    kept = evidence.blanked(analysis.evidence, forgotten) if forgotten else analysis.evidence
    return kept, evidence.packed(kept)


def keep(store: Store, recording: int, analysis: Analysis, count: int | None, kept: Evidence, data: Packed) -> None:
    analyses.keep(store, recording, analysis.stages, kept, data, analysis.warnings)
    tracks, fresh = set(analysis.timeline), None
    for track, segments in analysis.timeline.items():
        if track == "speaker":
            found.drop(store, recording, track)
            found.drop(store, recording, moves.TRACK)
        found.put(store, recording, track, segments, found.counted(count if track == "speaker" else None))
    if analysis.stages.keys() & {"speakers", "gender"}:
        tracks.add("speaker")
        fresh = overlay.by_turns(store, recording, analysis.voices, analysis.timeline.get("speaker", []))
    overlay.composed(store, recording, tracks, fresh)()


def refuse(store: Store, job: Job, problem: str, *, spoiled: bool) -> None:
    """List the file as a problem. If its audio is `spoiled`, what it held before no longer stands for it."""
    with store.write(durable=False):
        if jobs.listed(store, jobs.READ, job.subject):
            jobs.finish(store, job)
            catalog.refuse(store, job.subject, problem)
            if spoiled:
                catalog.untie(store, job.subject)
