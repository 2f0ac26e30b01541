"""The speaker stage of `full` with the built-in voice network."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.speakers import (
    comparison,
    diarization,
    embeddings,
    excerpts,
    recognition,
    segmentation,
    sides,
    teaching,
)
from organizer.engine.speakers.excerpts import Excerpts
from organizer.engine.speakers.gender import KINDS, kind_chances
from organizer.engine.speakers.speech import Speech, find_speech
from organizer.engine.speakers.turns import to_turns
from organizer.engine.stages import Move
from organizer.engine.timeline import Segment, by_label, crop

_VOICED = 0.5  # each phrase that the segmentation model hears in the tuning conversations reaches 0.7 somewhere


def cohort_and_trait(vector: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A voice's cohort score, and its trait across recordings: being a child's, since children sound much alike."""
    return comparison.cohort_score(vector), np.sqrt(kind_chances(vector)[KINDS.index("child")])


def built_in_prints(vector: np.ndarray, seconds: float) -> dict[str, np.ndarray]:
    """Of what `embeddings.summed` gives."""
    return {embeddings.NETWORK: comparison.voiceprint(vector, seconds, *cohort_and_trait(vector))}


class VoiceDiarizer:
    name = embeddings.NETWORK
    kinds: tuple[str, ...] = (embeddings.NETWORK,)
    segmented = False
    """Whether the segmentation model hears the recording too."""

    def measure(self, block: Block) -> Arrays:
        arrays = embeddings.measure_voice(block) | sides.measure_channels(block)
        if self.segmented:
            arrays |= segmentation.measure_local_speakers(block, arrays["voice_speech"].max(axis=1) > _VOICED * 255)
        return arrays

    def speech(self, evidence: Evidence, spans: Sequence[Segment]) -> Speech:
        return find_speech(evidence, spans, segmented=self.segmented)

    def excerpts(self, evidence: Evidence, speech: Speech) -> Excerpts:
        return Excerpts.of(speech, excerpts.candidates(speech)[: excerpts.allowance(speech)])

    def diarize(self, evidence: Evidence, speech: Sequence[Segment], count: int | None = None) -> list[Segment]:
        if not (found := self.speech(evidence, speech)):
            return []
        labels, confidence = diarization.label_rows(found, self.excerpts(evidence, found), count)
        turns = crop(to_turns(found, labels, confidence, evidence.duration), speech)
        names = {label: f"Speaker {number}" for number, label in enumerate(by_label(turns), 1)}
        return [replace(turn, label=names[turn.label]) for turn in turns]

    def moves(self, evidence: Evidence, turns: Sequence[Segment], given: Sequence[Segment]) -> list[Move]:
        found = self.speech(evidence, turns)
        return teaching.moves(found, self.excerpts(evidence, found), turns, given) if found and given else []

    def voiceprints(self, evidence: Evidence, turns: Sequence[Segment]) -> Mapping[str, np.ndarray]:
        return built_in_prints(*embeddings.summed(evidence, turns))

    def same_person(self, kind: str, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        return recognition.same_person(kind, these, those)


class SegmentedVoiceDiarizer(VoiceDiarizer):
    name, segmented = f"{VoiceDiarizer.name}+segmentation", True
