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

SECONDS, RUNNING, SCORES, TRAITS = 0, 1, slice(2, 14), slice(14, None)
"""The columns of a row of features. The traits are what `prototypes` compares."""

BRIEF = 0.6  # seconds of speech; nearly all acted sentences have more, and "mm" and "yeah" have less
_BRIEF_DOUBT = 20.0  # log-odds against any emotion, for each second short of that
_TRAILING, _TRAILING_DOUBT = 1.5, 6.0  # the same for sadness, since many a turn ends on a few low, quiet words
_LENGTHS = (7.0, 14.0)  # of a recording: a lone sentence up to the first, running talk from the second

Model = Mapping[str, np.ndarray]


def in_context(scores: np.ndarray, usual: np.ndarray, running: float) -> np.ndarray:
    """The network's input for some of a person's scores (n, 12), given all that are known of them (m, 12).

    The median is the neutral voice of someone who is mostly neutral, and the mean serves for someone who is not.
    `running` is 1 for running talk, in which a voice swings widely with no emotion, and 0 for a lone sentence.
    """
    count, mean, median = len(usual), usual.mean(axis=0), _median(usual)
    spread = np.sqrt((np.square(usual - mean).sum(axis=0) + 0.5) / (count + 1))
    steadiness = (count * _median(np.abs(usual - median)) + 2) / (count + 4)
    person = np.concatenate([np.log(spread), np.log(steadiness), [1 / count, 4 / (count + 4), 4 * running - 2]])
    apart = scores - median
    return np.hstack([scores, scores - mean, apart, np.arcsinh(apart / steadiness), np.tile(person, (len(scores), 1))])


def _median(values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values, axis=0)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def log_odds(model: Model, scores: np.ndarray, usual: np.ndarray, running: float) -> np.ndarray:
    """Log-probabilities (n, 4) of the emotions, before any correction."""
    hidden = np.maximum(in_context(scores, usual, running) @ model["hidden"] + model["hidden_bias"], 0)
    odds = hidden @ model["output"] + model["output_bias"]
    odds[:, 0] += np.interp(running, (0, 1), model["caution"])
    return log_softmax(odds, axis=1)


def lead(odds: np.ndarray) -> np.ndarray:
    """How far the likeliest label of each row is ahead of the rest together, as log-odds."""
    ordered = np.sort(odds, axis=1)
    return ordered[:, -1] - np.logaddexp.reduce(ordered[:, :-1], axis=1)


def weigh(model: Model, features: np.ndarray, manner: Manner) -> np.ndarray:
    """Log-odds (n, 4), up to a constant in each row, of which the highest is the verdict."""
    known = features if manner.heard is None else np.vstack([features, manner.heard])
    usual = known[known[:, SECONDS] >= min(BRIEF, known[:, SECONDS].max())]
    seconds, running = features[:, SECONDS], float(features[0, RUNNING])
    odds = log_odds(model, features[:, SCORES], usual[:, SCORES], running)
    odds[:, EMOTIONS.index("sad")] -= running * _TRAILING_DOUBT * (_TRAILING - seconds).clip(0)
    if manner.prototypes:
        moods = np.exp(log_odds(model, usual[:, SCORES], usual[:, SCORES], running))
        baseline = (usual[:, TRAITS] - moods @ model["shifts"]).mean(axis=0)
        examples = {emotion: rows[:, TRAITS] - baseline for emotion, rows in manner.prototypes.items()}
        odds = prototypes.adapted(model, odds, features[:, TRAITS] - baseline, examples)
    odds[:, 0] += _BRIEF_DOUBT * (BRIEF - seconds).clip(0)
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
        means = averaged(evidence, "emotion_delivery", utterances)
        means[:, 1:] *= self.arrays["steps"]
        return np.insert(means, RUNNING, np.interp(evidence.duration, _LENGTHS, (0, 1)), axis=1)

    def judge(self, features: np.ndarray, manner: Manner) -> list[tuple[str, float]]:
        """The confidence is the chance of being right, where nine utterances in ten are neutral."""
        if not len(features):
            return []
        odds = weigh(self.arrays, features, manner)
        chosen = odds.argmax(axis=1)
        slope, offset = self.arrays["calibration"][np.minimum(chosen, 1)].T
        confidence = expit(slope * lead(odds) + offset)
        return [(EMOTIONS[best], sure) for best, sure in zip(chosen.tolist(), confidence.tolist(), strict=True)]
