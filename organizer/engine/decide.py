"""The fast phase: from evidence to a timeline, without the audio."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from organizer.engine.evidence import Evidence
from organizer.engine.methods import Method
from organizer.engine.stages import EmotionJudge, Manner
from organizer.engine.timeline import Segment, Timeline, labelled, total


@dataclass(frozen=True)
class Voice:
    """One speaker of one recording."""

    label: str
    seconds: float
    female_odds: float
    prints: Mapping[str, np.ndarray]


def decide(evidence: Evidence, method: Method, *, speakers: int | None = None) -> Timeline:
    classes = method.classes.classify(evidence)
    speech = labelled(classes, "speech")
    turns = method.speakers.diarize(evidence, speech, speakers) if speech else []
    return {
        "class": classes,
        "sound": sorted(method.sounds.detect(evidence, classes)),
        "speaker": turns,
        "emotion": emotions(evidence, method.emotion, turns),
    }


def voices(evidence: Evidence, method: Method, turns: Sequence[Segment]) -> list[Voice]:
    return [
        Voice(label, total(own), method.gender.female_odds(evidence, own), method.speakers.voiceprints(evidence, own))
        for label, own in _by_speaker(turns).items()
    ]


def spoken(
    evidence: Evidence, judge: EmotionJudge, turns: Sequence[Segment]
) -> dict[str, tuple[list[Segment], np.ndarray]]:
    """Each speaker's utterances and their features, from all the turns of a recording."""
    if not (utterances := judge.utterances(evidence, turns)):
        return {}
    features, labels = judge.describe(evidence, utterances), np.array([one.label for one in utterances])
    return {label: (own, features[labels == label]) for label, own in _by_speaker(utterances).items()}


def emotions(evidence: Evidence, judge: EmotionJudge, turns: Sequence[Segment]) -> list[Segment]:
    """The emotion track, by this recording alone."""
    track = []
    for utterances, features in spoken(evidence, judge, turns).values():
        verdicts = judge.judge(features, Manner())
        track += [
            replace(utterance, label=emotion, confidence=confidence)
            for utterance, (emotion, confidence) in zip(utterances, verdicts, strict=True)
        ]
    return sorted(track)


def _by_speaker(turns: Sequence[Segment]) -> dict[str, list[Segment]]:
    return {label: labelled(turns, label) for label in dict.fromkeys(turn.label for turn in turns)}
