"""The speaker stage of `full` with the built-in voice network."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.speakers import clustering, comparison, diarization, rows
from organizer.engine.speakers.gender import KINDS, kind_chances
from organizer.engine.speakers.rows import LENGTH, SECONDS, SIZE
from organizer.engine.speakers.turns import to_turns
from organizer.engine.timeline import Segment


def company(vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A voice's crowding, and its trait across recordings: being a child's, since children sound much alike."""
    return comparison.crowding(vector), np.sqrt(kind_chances(vector)[KINDS.index("child")])


class VoiceDiarizer:
    model = rows.NETWORK

    def measure(self, block: Block) -> Arrays:
        return rows.measure_voice(block)

    def diarize(self, evidence: Evidence, speech: Sequence[Segment], count: int | None = None) -> list[Segment]:
        found = rows.find_speech(evidence, speech)
        if not len(found.places):
            return []
        labels, confidence = diarization.label_rows(found, partial(self._join, evidence, found), count)
        return to_turns(found, labels, confidence, evidence.duration)

    def voiceprints(self, evidence: Evidence, turns: Sequence[Segment]) -> Mapping[str, np.ndarray]:
        vector, seconds = rows.summed(evidence, turns)
        return {rows.NETWORK: comparison.voiceprint(vector, seconds, *company(vector))}

    def same_person(self, kind: str, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        return comparison.weigh(comparison.terms(these, those), kind)

    def groups(self, evidence: Evidence, speech: rows.Speech, labels: np.ndarray) -> np.ndarray:
        """What is known of each group of rows, in a form that adds up when groups are joined."""
        return clustering.totals(speech.sums, labels)

    def describe(self, groups: np.ndarray) -> np.ndarray:
        """Voiceprints of groups. Within a recording the trait is steadiness: steady groups must be nearer to join."""
        vectors = groups[:, :SIZE]
        steadiness = np.linalg.norm(vectors, axis=1) / (groups[:, LENGTH] + 1e-9)
        return comparison.voiceprint(vectors, groups[:, SECONDS], comparison.crowding(vectors), steadiness)

    def same_speaker(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """Log-odds (n, m) that described groups of one recording are one speaker."""
        return comparison.weigh(comparison.terms(these, those), f"{rows.NETWORK} within")

    def _join(self, evidence: Evidence, speech: rows.Speech, labels: np.ndarray) -> np.ndarray:
        groups = self.groups(evidence, speech, labels)
        return diarization.join_voices(groups, self.describe, self.same_speaker)[labels]
