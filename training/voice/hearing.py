"""Run a speaker stage by itself, on audio that is known to be speech."""

import numpy as np

from organizer.engine.blocks import blocks_of
from organizer.engine.evidence import Evidence
from organizer.engine.grid import RATE
from organizer.engine.measure import measure
from organizer.engine.stages import Diarizer, Revisits
from organizer.engine.timeline import Segment


def hear(diarizer: Diarizer, samples: np.ndarray) -> tuple[Evidence, list[Segment]]:
    """The evidence, and the whole recording as its one span of speech."""
    evidence = measure(blocks_of(samples), [diarizer])
    whole = [Segment(0, evidence.duration)]
    if isinstance(diarizer, Revisits):
        more = diarizer.revisit(evidence, whole, lambda start, end: samples[round(start * RATE) : round(end * RATE)])
        evidence = Evidence(evidence.duration, evidence.models, {**evidence.arrays, **more})
    return evidence, whole
