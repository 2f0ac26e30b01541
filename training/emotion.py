"""Makes emotion.npz: `python -m training.emotion`."""

import zlib
from dataclasses import replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from organizer.engine.emotion.relative import BRIEF, Model, lead, log_odds
from training import corpus, emotion_directions, emotion_hearing
from training.emotion_hearing import Heard
from training.emotion_network import COUNTS, SETTINGS, People, network

MARKED = (0.04, 0.01)
"""The share of made-up ordinary speech that is marked, in each of `SETTINGS`. Real talk is marked more often."""

ADAPTATION = (0.3, 2.0, 0.5)
"""For `prototypes.adapted`: the weight of examples, how many of each emotion halve the network's say, and their own."""

_FOLDS, _PEOPLE = 4, 3000
_CELL_RANGE = 8.0  # a cell's byte spans this many deviations of the utterances, each way


def unheard_scores(heard: Heard) -> tuple[Heard, Heard]:
    """Every utterance as scored without its speaker, and then without its whole corpus, if that is an acted one."""
    folds = np.array([zlib.crc32(speaker.encode()) % _FOLDS for speaker in heard.speaker])

    def scored(left_out: np.ndarray) -> np.ndarray:
        return (heard.features[left_out] @ emotion_directions.scoring(heard[~left_out])).astype(np.float32)

    speakers = np.vstack([scored(folds == fold) for fold in range(_FOLDS)])[
        np.argsort(np.argsort(folds, kind="stable"))
    ]
    corpora = speakers.copy()
    for name in np.unique(heard.corpus[heard.acted]):
        corpora[heard.corpus == name] = scored(heard.corpus == name)
    return replace(heard, features=speakers), replace(heard, features=corpora)


def _caution(model: Model, people: People, running: int, rng: np.random.Generator) -> float:
    """What neutral must be given for `MARKED` to hold."""
    drawn = (people.ordinary(count, SETTINGS[running])[0] for count in rng.choice(COUNTS, _PEOPLE))
    odds = np.vstack([log_odds({**model, "caution": np.zeros(2)}, scores, scores, running)[:3] for scores in drawn])
    return float(np.quantile(odds[:, 1:].max(axis=1) - odds[:, 0], 1 - MARKED[running]))


def _calibration(model: Model, sources: list[People], rng: np.random.Generator) -> np.ndarray:
    """Slope and offset from `lead` to the log-odds of being right, for neutral and then for the other verdicts."""
    odds, truth = [], []
    for number, count in enumerate(rng.choice(COUNTS, _PEOPLE)):
        mix, grafted = np.array([27, 1, 1, 1]) / 30, rng.random() < 0.3
        scores, emotions = sources[number % len(sources)].actor(mix, count, grafted=grafted)
        odds.append(log_odds(model, scores, scores, int(count > 3)))
        truth.append(emotions)
    chosen, ahead = np.vstack(odds).argmax(axis=1), lead(np.vstack(odds))[:, None]
    right = chosen == np.concatenate(truth)
    fits = [LogisticRegression().fit(ahead[own], right[own]) for own in (chosen == 0, chosen > 0)]
    return np.array([[fit.coef_[0, 0], fit.intercept_[0]] for fit in fits])


def fit(heard: Heard) -> dict[str, np.ndarray]:
    rng, heard = np.random.default_rng(0), heard[heard.seconds >= BRIEF]
    centre, components = emotion_directions.components(heard)
    heard = replace(heard, features=(heard.features - centre) @ components)
    unheard = unheard_scores(heard)
    model, sources = network(unheard, rng), [People(version, rng) for version in unheard]
    model["caution"] = np.array([_caution(model, sources[0], running, rng) for running in (0, 1)])
    traits, shifts, deviations = emotion_directions.traits(heard)
    directions = np.hstack([emotion_directions.scoring(heard), traits])
    model |= {
        "centre": centre,
        "projection": components @ directions,
        "steps": (heard.features @ directions).std(axis=0) * _CELL_RANGE / 127,
        "shifts": shifts,
        "deviations": deviations,
        "adaptation": np.array(ADAPTATION),
        "calibration": _calibration(model, sources, rng),
    }
    return {name: array.astype(np.float32) for name, array in model.items()}


if __name__ == "__main__":
    np.savez_compressed(corpus.MODELS / "emotion.npz", allow_pickle=False, **fit(emotion_hearing.heard()))
