"""What a model must offer to fill each stage of the analysis. `methods` has the table of stages and models."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np

from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.timeline import Segment

Read: TypeAlias = Callable[[float, float], np.ndarray]
"""Gives the 16 kHz mono samples from a start to an end."""


class Model(Protocol):
    """Cheap to make, and safe to share between threads. Only `measure` may need a downloaded model."""

    @property
    def name(self) -> str:
        """Stored with each result. It must change whenever the results would."""

    def measure(self, block: Block) -> Arrays:
        """Keep what deciding will need of a block. An array's name means one thing, whichever stage measures it."""


class Revisits(Protocol):
    """A model with a network too costly for all of the audio, which it spends on spans chosen after measuring."""

    def revisit(self, evidence: Evidence, speech: Sequence[Segment], read: Read, workers: int = 1) -> Arrays:
        """More arrays for the evidence. `read` is for the calling thread alone."""


class Classifier(Model, Protocol):
    def classify(self, evidence: Evidence) -> list[Segment]:
        """The class track, which covers the recording exactly once."""


class Detector(Model, Protocol):
    def detect(self, evidence: Evidence, classes: Sequence[Segment]) -> list[Segment]:
        """The sound track, or that of any other stage that needs only the classes."""


class Diarizer(Model, Protocol):
    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of voiceprint that it makes and compares, the strongest first."""

    def diarize(self, evidence: Evidence, speech: Sequence[Segment], count: int | None = None) -> list[Segment]:
        """Turns inside `speech`, labelled "Speaker 1", "Speaker 2", ... as they first appear. They may overlap."""

    def voiceprints(self, evidence: Evidence, turns: Sequence[Segment]) -> Mapping[str, np.ndarray]:
        """One float32 vector for each kind of voiceprint that it can make, of the one voice heard in `turns`."""

    def same_person(self, kind: str, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """Log-odds (n, m) that voiceprints (n, d) and (m, d) of one kind, from different recordings, share a person."""


@dataclass(frozen=True, order=True)
class Move:
    """Part of a turn that goes to another speaker."""

    span: Segment
    """With the new speaker's label."""
    instead_of: str


@runtime_checkable
class Learns(Protocol):
    """A diarizer that can decide again around the user's corrections."""

    def moves(self, evidence: Evidence, turns: Sequence[Segment], given: Sequence[Segment]) -> list[Move]:
        """What else the corrections imply. `turns` hold them already, and `given` are the spans that the user gave.

        Both are labelled by person. No move touches a given span, and none needs a label that `turns` lack.
        """


class GenderEstimator(Model, Protocol):
    def female_odds(self, evidence: Evidence, turns: Sequence[Segment]) -> float:
        """Log-odds that the voice heard in `turns` is female; near 0 when unsure."""


@dataclass(frozen=True)
class Baseline:
    """The speaker baseline: how one person usually sounds, as rows from `EmotionJudge.describe`."""

    utterances: np.ndarray | None = None
    """Their utterances in other recordings."""

    prototypes: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Their utterances that the user has labelled, by emotion."""


class EmotionJudge(Model, Protocol):
    def utterances(self, evidence: Evidence, turns: Sequence[Segment]) -> list[Segment]:
        """Cut turns into utterances that cover them and keep their labels."""

    def describe(self, evidence: Evidence, utterances: Sequence[Segment]) -> np.ndarray:
        """Features (utterances, d) of one or more utterances. No row depends on the others."""

    def judge(self, features: np.ndarray, baseline: Baseline) -> list[tuple[str, float]]:
        """The emotion and its confidence for each of one person's utterances in one recording."""
