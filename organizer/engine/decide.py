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


def emotions(
    evidence: Evidence, judge: EmotionJudge, turns: Sequence[Segment], manners: Mapping[str, Manner] | None = None
) -> list[Segment]:
    """The emotion track. `manners` holds what is known of the speakers from elsewhere, by their turns' label."""
    track = []
    for label, own in _by_speaker(turns).items():
        utterances = judge.utterances(evidence, own)
        verdicts = judge.judge(judge.describe(evidence, utterances), (manners or {}).get(label, Manner()))
        track += [
            replace(utterance, label=emotion, confidence=confidence)
            for utterance, (emotion, confidence) in zip(utterances, verdicts, strict=True)
        ]
    return sorted(track)


def _by_speaker(turns: Sequence[Segment]) -> dict[str, list[Segment]]:
    return {label: labelled(turns, label) for label in dict.fromkeys(turn.label for turn in turns)}
