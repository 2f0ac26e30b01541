"""An utterance's scores, set beside the rest of its recording and the rest of its speaker's speech."""

import numpy as np

WIDTH = 15
"""Of the scores."""

SECONDS, RUNNING, HEARD_HERE = range(3)
SCORES, MEDIAN_HERE, SPREAD_HERE = (slice(3 + part * WIDTH, 3 + (part + 1) * WIDTH) for part in range(3))
TRAITS = slice(SPREAD_HERE.stop, None)
"""The columns of a row of features. "Here" is the utterance's recording. The traits are what `prototypes` compares."""

BRIEF = 0.6  # seconds of speech; nearly all acted sentences have more, and "mm" and "yeah" have less
_USUAL_SPREAD, _USUAL_WEIGHT = 0.5, 4  # stands in for the spread of a few utterances, and counts as so many


def _median(values: np.ndarray) -> np.ndarray:
    """Over the last axis but one, and much faster than numpy's on a few rows."""
    ordered, count = np.sort(values, axis=-2), values.shape[-2]
    return (ordered[..., count // 2, None, :] + ordered[..., (count - 1) // 2, None, :]) / 2


def _median_and_spread(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    median, count = _median(scores), scores.shape[-2]
    return median, (count * _median(np.abs(scores - median)) + _USUAL_WEIGHT * _USUAL_SPREAD) / (count + _USUAL_WEIGHT)


def long_enough(seconds: np.ndarray) -> np.ndarray:
    """Which utterances tell how a voice usually sounds; the longest, if all are brief."""
    return seconds >= min(BRIEF, seconds.max())


def placed(seconds: np.ndarray, scores: np.ndarray, running: float) -> np.ndarray:
    """Rows of features, without traits, for all the utterances (n, WIDTH) of a recording, or of several (m, n, WIDTH).

    `running` is 1 for running talk, in which a voice swings widely with no emotion, and 0 for a lone sentence.
    """
    usual, rows = scores[..., long_enough(seconds), :], np.empty((*scores.shape[:-1], TRAITS.start), np.float32)
    rows[..., SECONDS], rows[..., RUNNING], rows[..., HEARD_HERE] = seconds, running, usual.shape[-2]
    rows[..., SCORES] = scores
    rows[..., MEDIAN_HERE], rows[..., SPREAD_HERE] = _median_and_spread(usual)
    return rows


def compared(rows: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """The network's input for some of a person's rows, given all the scores (m, WIDTH) that are known of them.

    The median is the neutral voice of someone who is mostly neutral, and the mean serves for someone who is not. The
    recording serves when little of them is known, as when a shout has been taken for a speaker of its own.
    """
    scores, count, mean = rows[:, SCORES], len(usual), usual.mean(axis=0)
    median, spread = _median_and_spread(usual)
    deviation = np.sqrt((np.square(usual - mean).sum(axis=0) + _USUAL_SPREAD) / (count + 1))
    person = np.concatenate([np.log(deviation), np.log(spread[0]), [1 / count, 4 / (count + 4)]])
    apart, apart_here, here = scores - median, scores - rows[:, MEDIAN_HERE], rows[:, HEARD_HERE]
    columns = (
        *(scores, scores - mean, apart, np.arcsinh(apart / spread), np.tile(person, (len(rows), 1))),
        *(apart_here, np.arcsinh(apart_here / rows[:, SPREAD_HERE]), np.log(rows[:, SPREAD_HERE])),
        *(1 / here, 8 / (here + 4), 4 * rows[:, RUNNING] - 2),
    )
    return np.column_stack(columns)


def liveliness(rows: np.ndarray) -> np.ndarray:
    """How widely the speech of each row's recording may vary. The less of it there is, the more that is allowed for."""
    return rows[:, SPREAD_HERE].mean(axis=1) * (1 + _USUAL_WEIGHT / rows[:, HEARD_HERE])
