"""Emotion, judged against how the person usually sounds.

Each utterance gets a few linear scores that follow emotion within a speaker and little else. A small network sees only
those scores and how they lie among the person's other utterances, so it has nothing to recognise a corpus by.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit, log_softmax

from organizer.engine import weights
from organizer.engine.blocks import Block
from organizer.engine.emotion import prototypes
from organizer.engine.emotion.delivery import averaged, delivery
from organizer.engine.emotion.utterances import cut
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features import encoder
from organizer.engine.stages import Manner
from organizer.engine.timeline import EMOTIONS, Segment

SCORES = 12
"""A row of features holds the seconds of speech, this many scores, and then the traits that `prototypes` compares."""

BRIEF = 0.7  # seconds of speech; nearly all acted sentences have more, and "mm" and "yeah" have less
_BRIEF_DOUBT = 20.0  # log-odds against any emotion, for each second short of that

Model = Mapping[str, np.ndarray]


def in_context(scores: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The network's input for some of a person's scores (n, SCORES), given all that are known of them (m, SCORES).

    The median is the neutral voice of someone who is mostly neutral, and the mean serves for someone who is not.
    """
    count, mean, median = len(usual), usual.mean(axis=0), _median(usual)
    spread = np.sqrt((np.square(usual - mean).sum(axis=0) + 0.5) / (count + 1))
    steadiness = (count * _median(np.abs(usual - median)) + 2) / (count + 4)
    person = np.concatenate([np.log(spread), np.log(steadiness), [1 / count, 4 / (count + 4)]])
    apart = scores - median
    return np.hstack([scores, scores - mean, apart, np.arcsinh(apart / steadiness), np.tile(person, (len(scores), 1))])


def _median(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values, axis=0)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def log_odds(model: Model, features: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Log-probabilities (n, 4) of the emotions, before any correction."""
    inputs = in_context(features[:, 1 : 1 + SCORES], usual[:, 1 : 1 + SCORES])
    hidden = np.maximum(inputs @ model["hidden"] + model["hidden_bias"], 0)
    return log_softmax(hidden @ model["output"] + model["output_bias"], axis=1)


def lead(odds: np.ndarray) -> np.ndarray:
    """How far the likeliest label of each row is ahead of the rest together, as log-odds."""
    ordered = np.sort(odds, axis=1)
    return ordered[:, -1] - np.logaddexp.reduce(ordered[:, :-1], axis=1)


def weigh(model: Model, features: np.ndarray, manner: Manner) -> np.ndarray:
    """Log-odds (n, 4), up to a constant in each row, of which the highest is the verdict."""
    known = features if manner.heard is None else np.vstack([features, manner.heard])
    usual = known[known[:, 0] >= min(BRIEF, known[:, 0].max())]
    odds = log_odds(model, features, usual)
    if manner.prototypes:
        traits = slice(1 + SCORES, None)
        baseline = (usual[:, traits] - np.exp(log_odds(model, usual, usual)) @ model["shifts"]).mean(axis=0)
        examples = {emotion: rows[:, traits] - baseline for emotion, rows in manner.prototypes.items()}
        odds = prototypes.adapted(model, odds, features[:, traits] - baseline, examples)
    odds[:, 0] += _BRIEF_DOUBT * np.maximum(BRIEF - features[:, 0], 0)
    return odds


class RelativeEmotion:
    model = f"emotion-1+{encoder.NAME}"

    def __init__(self, arrays: Model | None = None) -> None:
        """`arrays` stands in for the shipped model, to test one that was trained with a speaker left out."""
        self._arrays = arrays

    @property
    def arrays(self) -> Model:
        return self._arrays or weights.load("emotion")

    def measure(self, block: Block) -> Arrays:
        projected = (delivery(block) - self.arrays["centre"]) @ self.arrays["projection"]
        return {"emotion_delivery": np.rint(projected / self.arrays["steps"]).clip(-127, 127).astype(np.int8)}

    def utterances(self, evidence: Evidence, turns: Sequence[Segment]) -> list[Segment]:
        return cut(evidence, turns)

    def describe(self, evidence: Evidence, utterances: Sequence[Segment]) -> np.ndarray:
        return averaged(evidence, "emotion_delivery", utterances) * np.append(np.float32(1), self.arrays["steps"])

    def judge(self, features: np.ndarray, manner: Manner) -> list[tuple[str, float]]:
        """The confidence is the chance of being right, where nine utterances in ten are neutral."""
        if not len(features):
            return []
        odds = weigh(self.arrays, features, manner)
        chosen = odds.argmax(axis=1)
        slope, offset = self.arrays["calibration"][np.minimum(chosen, 1)].T
        confidence = expit(slope * lead(odds) + offset)
        return [(EMOTIONS[best], sure) for best, sure in zip(chosen.tolist(), confidence.tolist(), strict=True)]
