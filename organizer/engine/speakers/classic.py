"""Lahti's speaker segmentation and clustering (section 3, figure 2)."""

from collections.abc import Mapping, Sequence

import numpy as np

from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features.cepstra import mfcc
from organizer.engine.features.descriptors import level
from organizer.engine.grid import CELL, rows
from organizer.engine.runs import to_segments
from organizer.engine.speakers import activity, bic, profiles
from organizer.engine.timeline import LONGEST_PAUSE, Segment, crop, merge

PER_CELL = 10
STEP = CELL / PER_CELL


def _frames(evidence: Evidence, spans: Sequence[Segment]) -> tuple[np.ndarray, np.ndarray]:
    levels = evidence["bic_activity"].reshape(-1, 2)
    places = [np.arange(*rows(span.start, span.end, STEP).indices(len(levels))) for span in spans]
    heard = np.concatenate([own[activity.active(*levels[own].T.astype(np.float32))] for own in places if len(own)])
    return heard, evidence["bic_cepstra"].reshape(len(levels), -1)[heard] / 8


class BicDiarizer:
    model = "lahti-speakers-0"

    def measure(self, block: Block) -> Arrays:
        levels = block.by_cell(np.column_stack([block.once(level) + 140, activity.divergence(block)]))
        cepstra = block.by_cell(block.once(mfcc)[:, 1:21])
        return {
            "bic_activity": levels[:, 2::5].clip(0, 255).astype(np.uint8),
            "bic_cepstra": np.rint(cepstra[:, 2::5] * 4).clip(-127, 127).astype(np.int8),
        }

    def diarize(self, evidence: Evidence, speech: Sequence[Segment], count: int | None = None) -> list[Segment]:
        places, frames = _frames(evidence, speech)
        starts = np.append(0, bic.changes(frames, window=60, step=5, weight=0.3))
        labels = profiles.cluster(bic.Moments.of(frames, starts), count or (1 if len(starts) < 6 else None))
        _, first, labels = np.unique(labels, return_index=True, return_inverse=True)
        states = np.zeros(len(evidence["bic_activity"]) * PER_CELL, int)
        states[places] = first.argsort().argsort()[labels].repeat(np.diff(starts, append=len(frames))) + 1
        names = [None, *(f"Speaker {n + 1}" for n in range(len(first)))]
        return crop(merge(to_segments(states, names, step=STEP, duration=evidence.duration), gap=LONGEST_PAUSE), speech)

    def voiceprints(self, evidence: Evidence, turns: Sequence[Segment]) -> Mapping[str, np.ndarray]:
        return {"density-0": _frames(evidence, turns)[1][:, 3:].mean(axis=0).astype(np.float32)}

    def same_person(self, kind: str, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        return 8 - 20 * np.linalg.norm(these[:, None] - those, axis=2)
