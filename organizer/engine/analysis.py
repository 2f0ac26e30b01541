"""One recording, from its file to its timeline."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from organizer.engine import heap, methods
from organizer.engine.audio.piece import Piece
from organizer.engine.audio.source import Source
from organizer.engine.blocks import blocks, blocks_of, reader_of
from organizer.engine.cores import available_cores, single_threaded_blas
from organizer.engine.decide import Voice, decide, voices
from organizer.engine.evidence import Evidence
from organizer.engine.grid import RATE
from organizer.engine.measure import measure, revisited
from organizer.engine.methods import Method
from organizer.engine.plan import Made, Plan, made_by, whole
from organizer.engine.stages import Read
from organizer.engine.timeline import Segment, Timeline, labelled

_LONG_SECONDS = 3600  # from which each stage leaves enough free memory to be worth giving back
_KEPT_SECONDS = 300  # so short a recording stays in memory, where a second look at it needs no decoding


@dataclass(frozen=True)
class Analysis:
    """Of an analysis that redid only some stages, `timeline` and `stages` hold only those."""

    timeline: Timeline
    voices: list[Voice]
    evidence: Evidence = field(repr=False)
    stages: Mapping[str, Made]
    warnings: tuple[str, ...] = ()

    @property
    def duration(self) -> float:
        return self.evidence.duration

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(made.model for made in self.stages.values())


@dataclass(frozen=True)
class Known:
    """What an analysis need not find out."""

    speakers: int | None = None
    unspoken: Sequence[Segment] = ()
    """Spans that are to have no speaker."""
    evidence: Evidence | None = None
    timeline: Timeline | None = None
    """With the evidence, the results of the stages that are not redone."""


class OtherLength(Exception):
    """The file now decodes to another length than the known evidence has, so none of that can be built on."""


def analyze(
    path: str | os.PathLike[str],
    *,
    method: str = "full",
    speakers: int | None = None,
    jobs: int | None = None,
    offline: bool = False,
) -> Analysis:
    """Analyse one file, outside any library. Raises `UnreadableAudio`, with the cause, if none of it can be used."""
    source, plan = Source(Path(path)), whole(methods.choose(method, offline=offline))
    return analyze_source(source, plan, Known(speakers), workers=jobs or available_cores())


def analyze_source(
    source: Source,
    plan: Plan,
    known: Known,
    *,
    workers: int = 1,
    progress: Callable[[float], None] = lambda seconds: None,
) -> Analysis:
    """See `measure` for `workers` and `progress`."""
    kept: list[np.ndarray] = []

    def pieces() -> Iterator[Piece]:
        length = 0
        for piece in source.pieces():
            length += len(piece.samples)
            kept.append(piece.samples)
            if length > _KEPT_SECONDS * RATE:
                kept.clear()
            yield piece

    with single_threaded_blas():
        models = (plan.method[stage] for stage in plan.measured)
        evidence = measure(blocks(pieces()), models, workers=workers, progress=progress)
        read = reader_of(np.concatenate(kept)) if kept else source.mono
        return replace(_conclude(evidence, plan, known, read, workers), warnings=tuple(source.warnings))


def analyze_samples(samples: np.ndarray, method: Method, *, speakers: int | None = None) -> Analysis:
    """Analyse 16 kHz mono audio that is already in memory."""
    with single_threaded_blas():
        evidence = measure(blocks_of(samples), method.values())
        return _conclude(evidence, whole(method), Known(speakers), reader_of(samples))


def _conclude(evidence: Evidence, plan: Plan, known: Known, read: Read, workers: int = 1) -> Analysis:
    if known.evidence:
        if known.evidence["peaks"].shape != evidence["peaks"].shape:
            raise OtherLength
        evidence = replace(evidence, arrays={**known.evidence.arrays, **evidence.arrays})
    method, timeline = plan.method, Timeline()
    for stage in plan.decided:
        given = (known.timeline or {}) | timeline
        if stage in plan.measured:
            evidence = revisited(evidence, method[stage], labelled(given.get("class", ()), "speech"), read, workers)
        if evidence.duration > _LONG_SECONDS:
            heap.trim()
        timeline |= decide(
            evidence, method, speakers=known.speakers, stages=[stage], given=given, unspoken=known.unspoken
        )
    stages = {stage: made_by(method, stage) for stage in plan.decided}
    return Analysis(timeline, voices(evidence, method, timeline.get("speaker", ())), evidence, stages)
