"""Whether two groups of speech in one recording are one speaker.

A fixed cosine will not do: two people on one telephone line are nearer than a lively talker is to themselves. So a
small network weighs how well the groups agree against how well each agrees with itself, and how they take turns.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from organizer.engine import weights
from organizer.engine.features.windows import by_stretches
from organizer.engine.speakers import clustering, comparison
from organizer.engine.speakers.clustering import reliability, totals, unit
from organizer.engine.speakers.embeddings import LENGTH, SECONDS, SIZE
from organizer.engine.speakers.excerpts import Excerpts
from organizer.engine.speakers.rows import ROW
from organizer.engine.speakers.speech import Speech

_PROBES = 24
_SAME_AUDIO = 0.87  # the cosine of two single seconds; those of one speaker seldom pass 0.75
_WHOLE = 0.7  # the share of an excerpt that a group must have, for it to count
_USUAL, _USUAL_WEIGHT, _RECORDING_WEIGHT = 0.7, 4.0, 8.0  # priors for the agreement within a recording and a group
_PAUSE = 0.2  # seconds. One person's groups change places in mid-phrase, and two people's mostly in a pause
_MOST_WINDOWS = 400
_SAME_SIDE, _OTHER_SIDE = 1.0, -12.0  # log-odds


class _Prior(NamedTuple):
    """Log-odds, chosen on the tuning conversations."""

    lenience: float
    """In favour of any join, since in time one person is heard in several moods."""
    brevity: float
    """Taken off that in a recording too short for moods. Half of it is left at `_BRIEF` seconds."""
    choice: float
    """Against a join for each e-fold of voices, as the nearest of many strangers is nearer."""


_PRIORS = {"strong": _Prior(3.0, 4.0, 1.8), "built-in": _Prior(3.4, 1.5, 1.4)}
_BRIEF = 30.0
_RARE = 1 / 75  # the share of the speech at which a group is half as likely to be a speaker of its own


@dataclass(frozen=True)
class Groups:
    """Statistics of labelled rows. A group is a row of `sums`, so joining two is an addition."""

    sums: np.ndarray
    columns: dict[str, slice]
    agreement: dict[str, float]
    """For each kind of voiceprint, how well excerpts of one voice agree in this recording."""

    @classmethod
    def of(cls, speech: Speech, excerpts: Excerpts, labels: np.ndarray) -> "Groups":
        count = labels.max() + 1
        shared = excerpts.shared(labels, count)
        shared *= shared >= _WHOLE * shared.sum(axis=1, keepdims=True)
        kinds = {"built-in": excerpts.built_in} | ({} if excerpts.strong is None else {"strong": excerpts.strong})
        moments = {kind: _moments(vectors, excerpts.seconds, shared) for kind, vectors in kinds.items()}
        paused = speech.pauses[1:] > _PAUSE
        parts = {
            "rows": _without_echoes(speech, labels),
            **moments,
            "members": np.eye(count),
            "seconds": totals(speech.seconds[:, None], labels),
            "direct": _changes(labels, ~paused),
            "paused": _changes(labels, paused),
            "sides": totals(speech.sides[:, None] == np.arange(speech.sides.max() + 1), labels),
        }
        if speech.local is not None:
            parts |= {"local": _local_seconds(speech, labels), "confirmed": _changes(labels, speech.local_changes(2))}
        edges = np.cumsum([0, *(part.shape[1] for part in parts.values())]).tolist()
        columns = {name: slice(*span) for name, span in zip(parts, pairwise(edges), strict=True)}
        agreement = {kind: _typical_agreement(own) for kind, own in moments.items()}
        return cls(np.hstack([*parts.values()], dtype=np.float32), columns, agreement)

    @property
    def network(self) -> str:
        """There is one for each choice of models."""
        return " ".join(name for name in ("built-in", "strong", "local") if name in self.columns)

    def terms(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """What is weighed (n, m, terms) in comparing described groups. It is the same either way round."""
        ours, theirs = ({name: some[:, own] for name, own in self.columns.items()} for some in (these, those))
        found = comparison.terms(these[:, -SIZE - 3 :], those[:, -SIZE - 3 :])
        for kind, typical in self.agreement.items():
            found += _agreement(ours[kind], theirs[kind], typical)
        if "local" in self.columns:
            found += _votes(ours["local"], theirs["local"])
            changes = (ours["direct"] + ours["paused"]) @ theirs["members"].T
            found.append((2 * ours["confirmed"] @ theirs["members"].T - changes) / (changes + 3))
        return np.stack([*found, *_turn_taking(ours, theirs)], axis=2, dtype=np.float32)

    def described(self, sums: np.ndarray) -> np.ndarray:
        """With a voiceprint after the columns. Its trait is steadiness: how nearly the rows point the same way."""
        vectors = sums[:, :SIZE]
        steadiness = np.linalg.norm(vectors, axis=1) / (sums[:, LENGTH] + 1e-9)
        prints = comparison.voiceprint(vectors, sums[:, SECONDS], comparison.cohort_score(vectors), steadiness)
        return np.hstack([sums, prints])

    def same_speaker(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        """Log-odds (n, m) for described groups, before the prior."""
        model, name = weights.load("voice_joining"), self.network
        hidden = np.tanh(self.terms(these, those) @ model[f"{name}: hidden"] + model[f"{name}: hidden bias"])
        odds = hidden @ model[f"{name}: output"] + model[f"{name}: output bias"]
        ours, theirs = (some[:, self.columns["sides"]] for some in (these, those))
        ours, theirs = (own / (own.sum(axis=1, keepdims=True) + 2) for own in (ours, theirs))
        known, same = np.outer(ours.sum(axis=1), theirs.sum(axis=1)), unit(ours) @ unit(theirs).T
        return odds + known * (_SAME_SIDE * same + _OTHER_SIDE * (1 - same) ** 2)

    def joined(self, count: int | None = None) -> np.ndarray:
        """A speaker for each group. The smaller its share of the speech, the more it takes to stay one of its own."""
        seconds, prior = self.sums[:, SECONDS].sum(), _PRIORS["strong" if "strong" in self.columns else "built-in"]
        lenience = prior.lenience - prior.brevity * _BRIEF / (_BRIEF + seconds)

        def affinity(these: np.ndarray, those: np.ndarray) -> np.ndarray:
            least = np.minimum(these[:, SECONDS, None], those[:, SECONDS])
            return self.same_speaker(these, those) + np.log1p(_RARE * seconds / least)

        def raised(standing: np.ndarray) -> float:
            return prior.choice * np.log(_voices(standing[:, SECONDS])) - lenience

        above, fewest = (-np.inf, count) if count else (0.0, 1)
        return clustering.agglomerate_in_stretches(
            self.sums, affinity, above=above, raised=raised, fewest=fewest, describe=self.described
        )


def _voices(seconds: np.ndarray) -> float:
    """How many groups there are in effect: two that share the speech are two, and scraps beside them add little."""
    return float(seconds.sum() ** 2 / (seconds @ seconds))


def _without_echoes(speech: Speech, labels: np.ndarray) -> np.ndarray:
    """The sum of the rows with each label. Audio that is played again, like a jingle, adds no seconds of evidence."""
    groups = speech.totals(labels)
    for label in np.flatnonzero(groups[:, SECONDS] > 2):
        groups[label, SECONDS] *= np.mean(1 / _playings(speech, np.flatnonzero(labels == label)))
    return groups


def _playings(speech: Speech, rows: np.ndarray) -> np.ndarray:
    """For a few seconds from among some rows, how often each is heard in them."""
    probes = _seconds_at(speech, rows[:: -(-len(rows) // _PROBES)])
    echoes = by_stretches(lambda some: _seconds_at(speech, some) @ probes.T > _SAME_AUDIO, rows, 0)
    return (np.diff(echoes.T, prepend=False).sum(axis=1) / 2).clip(1)


def _seconds_at(speech: Speech, rows: np.ndarray) -> np.ndarray:
    """The direction of the second of speech around each of some rows."""
    around = (rows + np.arange(-2, 2)[:, None]).clip(0, len(speech) - 1)
    return unit(speech.vectors[around].sum(axis=0, dtype=np.float32))


def _moments(vectors: np.ndarray, seconds: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """Each group's weighted sum of its excerpts, and four sums from which the mean cosine among them follows."""
    sure = shared * reliability(seconds)[:, None]
    return np.column_stack([shared.T @ vectors, *(one.sum(axis=0) for one in (shared**2, sure, sure**2, shared))])


def _pairs(moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weighted sum of the cosines of different excerpts within each group, and the sum of those weights."""
    squares, sure, sure_squares, _ = moments[:, -4:].T
    return np.square(moments[:, :-4]).sum(axis=1) - squares, (sure**2 - sure_squares).clip(0)


def _typical_agreement(moments: np.ndarray) -> float:
    cosines, weight = (np.sum(own / (moments[:, -3] + 1)) for own in _pairs(moments))
    return float((cosines + _USUAL * _USUAL_WEIGHT) / (weight + _USUAL_WEIGHT))


def _agreement(these: np.ndarray, those: np.ndarray, typical: float) -> list[np.ndarray]:
    """The mean cosine between the groups' excerpts, and that over the one within each. Zeros where either has none."""
    ours, theirs = (
        ((cosines + _RECORDING_WEIGHT * typical) / (weight + _RECORDING_WEIGHT)).clip(0.2)
        for cosines, weight in map(_pairs, (these, those))
    )
    between = these[:, :-4] @ those[:, :-4].T / np.outer(these[:, -3], those[:, -3]).clip(1e-6)
    ratio = (between / np.sqrt(np.outer(ours, theirs))).clip(-0.2, 1.1)
    trusted = np.outer(comparison.trust(these[:, -1]), comparison.trust(those[:, -1]))
    within = [1, typical, np.minimum.outer(ours, theirs), np.maximum.outer(ours, theirs)]
    return [ratio, between, ratio * trusted, between * trusted, trusted, *((trusted > 0) * one for one in within)]


def _local_seconds(speech: Speech, labels: np.ndarray) -> np.ndarray:
    """Of each group (groups, windows * 3) as each local speaker."""
    windows, stride = speech.windows, speech.windows[-1] // _MOST_WINDOWS + 1
    seconds, taken = np.zeros((labels.max() + 1, windows[-1] // stride + 1, 3)), windows % stride == 0
    np.add.at(seconds, (labels[taken], windows[taken] // stride, speech.local_shares.argmax(axis=1)[taken]), ROW)
    return seconds.reshape(len(seconds), -1)


def _votes(these: np.ndarray, those: np.ndarray) -> list[np.ndarray]:
    """In the windows where both speak, whether the segmentation model takes them for one, and how often it is asked."""
    ours, theirs = ((own / 2).clip(max=1) * (own > ROW) for own in (these, those))
    same = ours @ theirs.T
    asked = ours.reshape(len(ours), -1, 3).sum(axis=2) @ theirs.reshape(len(theirs), -1, 3).sum(axis=2).T
    return [(2 * same - asked) / (asked + 1), asked / (asked + 1)]


def _changes(labels: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """How often (groups, groups) a row of one follows a row of another, or the other way round."""
    changes = np.zeros((labels.max() + 1,) * 2)
    np.add.at(changes, (labels[1:], labels[:-1]), counted * (np.diff(labels) != 0))
    return changes + changes.T


def _turn_taking(ours: dict[str, np.ndarray], theirs: dict[str, np.ndarray]) -> list[np.ndarray]:
    """Two groups' changes that come without a pause: beside the rest, beside all of theirs, and for each second."""
    direct, paused = (ours[kind] @ theirs["members"].T for kind in ("direct", "paused"))
    changes = (np.vecdot(own["direct"] + own["paused"], 1 - own["members"]) for own in (ours, theirs))
    seconds = np.minimum(ours["seconds"], theirs["seconds"].T)
    return [
        (direct - paused) / (direct + paused + 3),
        direct / (np.minimum.outer(*changes) + 2),
        direct / (seconds + 2),
    ]
