"""One recording, from its file to its timeline."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from organizer.engine import methods
from organizer.engine.audio.source import Source
from organizer.engine.blocks import blocks, blocks_of
from organizer.engine.cores import available_cores, single_threaded_blas
from organizer.engine.decide import Voice, decide, voices
from organizer.engine.evidence import Evidence
from organizer.engine.grid import RATE
from organizer.engine.measure import measure
from organizer.engine.methods import Method
from organizer.engine.stages import Revisits
from organizer.engine.timeline import Timeline, labelled


@dataclass(frozen=True)
class Analysis:
    timeline: Timeline
    voices: list[Voice]
    evidence: Evidence = field(repr=False)
    warnings: tuple[str, ...] = ()

    @property
    def duration(self) -> float:
        return self.evidence.duration

    @property
    def models(self) -> tuple[str, ...]:
        return self.evidence.models


def analyze(
    path: str | os.PathLike[str],
    *,
    method: str = "full",
    speakers: int | None = None,
    jobs: int | None = None,
    offline: bool = False,
) -> Analysis:
    """Analyse one file, outside any library. Raises `UnreadableAudio`, with the cause, if none of it can be used."""
    source, chosen = Source(Path(path)), methods.choose(method, offline=offline)
    return analyze_source(source, chosen, speakers=speakers, workers=jobs or available_cores())


def analyze_source(
    source: Source,
    method: Method,
    *,
    speakers: int | None = None,
    workers: int = 1,
    progress: Callable[[float], None] = lambda seconds: None,
) -> Analysis:
    """See `measure` for `workers` and `progress`."""
    with single_threaded_blas():
        evidence = measure(blocks(source.pieces()), method.stages, workers=workers, progress=progress)
        return replace(_conclude(evidence, method, speakers, source.mono), warnings=tuple(source.warnings))


def analyze_samples(samples: np.ndarray, method: Method, *, speakers: int | None = None) -> Analysis:
    """Analyse 16 kHz mono audio that is already in memory."""

    def read(start: float, end: float) -> np.ndarray:
        return samples[round(start * RATE) : round(end * RATE)]

    with single_threaded_blas():
        return _conclude(measure(blocks_of(samples), method.stages), method, speakers, read)


def _conclude(
    evidence: Evidence, method: Method, speakers: int | None, read: Callable[[float, float], np.ndarray]
) -> Analysis:
    for stage in method.stages:
        if isinstance(stage, Revisits):
            speech = labelled(method.classes.classify(evidence), "speech")
            evidence = replace(evidence, arrays={**evidence.arrays, **stage.revisit(evidence, speech, read)})
    timeline = decide(evidence, method, speakers=speakers)
    return Analysis(timeline, voices(evidence, method, timeline["speaker"]), evidence)
