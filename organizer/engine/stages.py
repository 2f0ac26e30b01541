"""What each stage of the analysis offers. `methods` says what fills each one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, runtime_checkable

import numpy as np

from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.timeline import Segment


class Stage(Protocol):
    """Cheap to make, and safe to share between threads. Only `measure` may need a downloaded model."""

    @property
    def model(self) -> str:
        """Names the models and version behind this stage's results. Stored with each of them."""

    def measure(self, block: Block) -> Arrays:
        """Keep what deciding will need of a block."""


@runtime_checkable
class Revisits(Protocol):
    """A stage with a model too costly for all of the audio, which it spends on spans chosen after measuring."""

    def revisit(
        self, evidence: Evidence, speech: Sequence[Segment], read: Callable[[float, float], np.ndarray]
    ) -> Arrays:
        """More arrays for the evidence. `read(start, end)` gives 16 kHz mono samples."""


class Classifier(Stage, Protocol):
    def classify(self, evidence: Evidence) -> list[Segment]:
        """The class track, which covers the recording exactly once."""


class Detector(Stage, Protocol):
    def detect(self, evidence: Evidence, classes: Sequence[Segment]) -> list[Segment]:
        """The sound track."""


class Diarizer(Stage, Protocol):
    def diarize(self, evidence: Evidence, speech: Sequence[Segment], count: int | None = None) -> list[Segment]:
        """Turns inside `speech`, labelled "Speaker 1", "Speaker 2", ... in order of first appearance."""

    def voiceprints(self, evidence: Evidence, turns: Sequence[Segment]) -> Mapping[str, np.ndarray]:
        """One float32 vector for each kind of voiceprint that the stage makes, of the one voice heard in `turns`."""

    def same_person(self, kind: str, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """Log-odds (n, m) that voiceprints (n, d) and (m, d) of one kind, from different recordings, share a person."""


class GenderEstimator(Stage, Protocol):
    def female_odds(self, evidence: Evidence, turns: Sequence[Segment]) -> float:
        """Log-odds that the voice heard in `turns` is female; near 0 when unsure."""


@dataclass(frozen=True)
class Manner:
    """What the library knows of how one person sounds, as rows from `EmotionJudge.describe`."""

    heard: np.ndarray | None = None
    """Their utterances in other recordings."""

    prototypes: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Their utterances that the user has labelled, by emotion."""


class EmotionJudge(Stage, Protocol):
    def utterances(self, evidence: Evidence, turns: Sequence[Segment]) -> list[Segment]:
        """Cut turns into utterances that cover them and keep their labels."""

    def describe(self, evidence: Evidence, utterances: Sequence[Segment]) -> np.ndarray:
        """Features (utterances, d) of one or more utterances. Each may be set beside the others, whoever speaks."""

    def judge(self, features: np.ndarray, manner: Manner) -> list[tuple[str, float]]:
        """The emotion and its confidence for each of one person's utterances in one recording."""
