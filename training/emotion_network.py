"""The network of the emotion model, which learns from made-up people: any number of utterances, in any mix of moods."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from organizer.engine.emotion.relative import in_context
from training.emotion_directions import SHARES, complete, emotion_means, room_changes
from training.emotion_hearing import Heard

COUNTS = (1, 1, 1, 2, 3, 5, 8, 12, 16, 24, 40)
MOODS = ((6, 0.5, 0.5, 0.5), (5, 5, 5, 5), (0.3, 0.3, 0.3, 0.3))
"""Dirichlet priors on a person's mix of emotions: mostly neutral, even, and mostly one."""


@dataclass(frozen=True)
class Setting:
    """The kinds of people who are met in it."""

    ordinary: float
    """The share who show no emotion. The others have one of `MOODS`, with these chances."""
    moods: tuple[float, float, float]
    grafted: float
    liveliness: tuple[float, float]
    """How much more ordinary speech varies than reading, which is all of it that there is to train on."""


SETTINGS = (Setting(0.3, (0.35, 0.3, 0.35), 0.15, (0.9, 1.3)), Setting(0.4, (0.85, 0.05, 0.1), 0.3, (1.0, 2.4)))
"""Lone sentences, and running talk."""

MOVED = 0.25
DRIFT = 0.7  # of a whole person's scores, as another microphone or language moves them
_MEMBERS, _HIDDEN, _PEOPLE, _JUDGED = 3, 40, 9000, 5

Person = tuple[np.ndarray, np.ndarray]
"""Rows of features, and their emotions."""


class People:
    """Draws people from the sittings of `heard`."""

    def __init__(self, heard: Heard, rng: np.random.Generator) -> None:
        self._rng, sittings = rng, complete(heard)
        self._actors = [[heard.features[own[heard.emotion[own] == e]] for e in range(4)] for own in sittings]
        self._means = emotion_means(heard, sittings)
        names = [heard.corpus[own[0]] for own in sittings]
        self._chances = np.cumsum([SHARES[name] / names.count(name) for name in names])
        self._readers = [heard.features[own] for own in heard.sittings() if heard.corpus[own[0]] not in SHARES]
        self._long = [rows for rows in self._readers if len(rows) >= 4]
        self._variation = np.vstack([(rows - rows.mean(0)) * (1 - 1 / len(rows)) ** -0.5 for rows in self._long])
        self._rooms = room_changes(heard)

    def _any(self, choices: Sequence[np.ndarray]) -> np.ndarray:
        return choices[int(self._rng.integers(len(choices)))]

    def _varied(self, count: int) -> np.ndarray:
        return self._variation[self._rng.integers(len(self._variation), size=count)]

    def ordinary(self, count: int, setting: Setting) -> Person:
        rows = self._rng.permutation(self._any(self._readers if count == 1 else self._long))
        mean = rows.mean(axis=0)
        rows = np.vstack([rows, mean + self._varied(count)])[:count]
        return mean + self._rng.uniform(*setting.liveliness) * (rows - mean), np.zeros(count, int)

    def actor(self, mix: np.ndarray, count: int, *, grafted: bool = False) -> Person:
        """If `grafted`, the actor's emotions, a little weaker, are laid on an ordinary speaker's voice."""
        rng = self._rng
        who = np.searchsorted(self._chances, rng.uniform(0, self._chances[-1]))
        emotions, means = np.arange(4).repeat(rng.multinomial(count, mix)), self._means[who]
        takes = zip(self._actors[who], np.bincount(emotions, minlength=4), strict=True)
        rows = np.vstack([own[np.resize(rng.permutation(len(own)), wanted)] for own, wanted in takes])
        if grafted:
            angle = rng.uniform(0, np.pi / 2)
            variation = np.cos(angle) * (rows - means[emotions]) + np.sin(angle) * self._varied(count)
            rows = self._any(self._long).mean(axis=0) + rng.uniform(0.6, 1.2) * (means[emotions] - means[0]) + variation
        return rows, emotions

    def anyone(self, setting: Setting) -> Person:
        """A share of them, `MOVED`, are heard in a second room for part of the time."""
        rng, count = self._rng, COUNTS[self._rng.integers(len(COUNTS))]
        if rng.random() < setting.ordinary:
            rows, emotions = self.ordinary(count, setting)
        else:
            mix = rng.dirichlet(MOODS[rng.multinomial(1, setting.moods).argmax()])
            rows, emotions = self.actor(mix, count, grafted=rng.random() < setting.grafted)
        if rng.random() < MOVED:
            rows = rows + np.outer(rng.random(count) < rng.random(), rng.choice(self._rooms))
        return rows, emotions


def _lessons(sources: Sequence[People], rng: np.random.Generator) -> Iterator[Person]:
    for number in range(_PEOPLE):
        running = int(rng.integers(2))
        scores, emotions = sources[number % len(sources)].anyone(SETTINGS[running])
        scores = scores + rng.normal(0, DRIFT * rng.uniform(0, 2), scores.shape[1])
        judged = rng.permutation(len(scores))[:_JUDGED]
        yield in_context(scores[judged], scores, running), emotions[judged]


def network(versions: Sequence[Heard], rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Several networks side by side in one hidden layer. The scores must come from speakers left out of `scoring`."""
    sources, members = [People(heard, rng) for heard in versions], []
    for seed in range(_MEMBERS):
        inputs, emotions = map(np.concatenate, zip(*_lessons(sources, rng), strict=True))
        member = MLPClassifier(
            (_HIDDEN,), alpha=0.05, batch_size=256, learning_rate_init=0.004, max_iter=25, random_state=seed
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            members.append(member.fit(inputs.astype(np.float32), emotions))
    return {
        "hidden": np.hstack([member.coefs_[0] for member in members]),
        "hidden_bias": np.hstack([member.intercepts_[0] for member in members]),
        "output": np.vstack([member.coefs_[1] for member in members]) / _MEMBERS,
        "output_bias": np.mean([member.intercepts_[1] for member in members], axis=0),
    }
