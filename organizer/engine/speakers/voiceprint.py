"""The speaker stage of `full` with the built-in voice network."""

from collections.abc import Mapping, Sequence

import numpy as np

from organizer.engine import weights
from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.speakers import comparison, diarization, rows
from organizer.engine.timeline import Segment


def crowding(vector: np.ndarray) -> float:
    return 0.0


class VoiceDiarizer:
    model = rows.NETWORK

    def measure(self, block: Block) -> Arrays:
        return rows.measure_voice(block)

    def diarize(self, evidence: Evidence, speech: Sequence[Segment], count: int | None = None) -> list[Segment]:
        found = rows.find_speech(evidence, speech)
        if not len(found.places):
            return []
        return diarization.to_turns(found, *diarization.label_rows(found, count), evidence.duration)

    def voiceprints(self, evidence: Evidence, turns: Sequence[Segment]) -> Mapping[str, np.ndarray]:
        vector, seconds = rows.summed(evidence, turns)
        return {rows.NETWORK: comparison.voiceprint(vector, seconds, crowding(vector))}

    def same_person(self, kind: str, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        return comparison.log_odds(these, those, weights.load("voice-calibration")[kind])
