"""A few minutes of speech, as the classic diarizer cuts, clusters and relabels them (Lahti 3, figure 2).

Lengths are in spoken frames, 20 a second. The constants were tuned on the tuning conversations.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from organizer.engine.evidence import Evidence
from organizer.engine.runs import runs
from organizer.engine.speakers import bic, densities, profiles, timbre
from organizer.engine.speakers.clustering import totals, unit
from organizer.engine.speakers.densities import even_starts
from organizer.engine.speakers.resegmentation import resegment

PART = 2400  # the BIC matrix is quadratic, so a long recording is clustered in parts of two to four minutes
DIMENSIONS = 10  # of the frames, for BIC
WINDOW, SLIDE, CHANGE_WEIGHT = 24, 3, 0.12
TURN_PAUSE = 5  # steps of silence at which a speaker may change, whatever BIC says
SEGMENT = 50  # a segment of twice this length is halved, in case it hides a change
ROW = 4  # frames that are given to a speaker together in the last pass
SHARPNESS = 0.25  # what a frame's log-likelihood is worth, as its neighbours say much the same
SWITCH, PAUSE_SWITCH = 0.0002, 0.3  # the chance of a new speaker at a row: in mid-speech, and after a pause
ONE_VOICE = np.array([-4.4, -2.1, 4.6, 7.2])  # a logistic fit to pairs of clusters, for the terms in `one_voice`
ENOUGH = 400  # more frames than this make no verdict surer: a voice itself drifts

_MOMENTS = (DIMENSIONS + 1) ** 2


@dataclass(frozen=True)
class Part:
    """The steps in which a voice is heard, with the pauses between them closed up."""

    evidence: Evidence
    steps: np.ndarray

    def segments(self) -> np.ndarray:
        """Where segments start: at long pauses and at BIC changes, which move to a short pause if one is near."""
        pauses = self._pauses()
        changes = bic.changes(self._frames()[:, :DIMENSIONS], window=WINDOW, step=SLIDE, weight=CHANGE_WEIGHT)
        offsets = np.array(sorted(range(-2 * SLIDE, 2 * SLIDE + 1), key=abs))
        nearby = (changes[:, None] + offsets).clip(0, len(pauses) - 1)
        moved = nearby[np.arange(len(changes)), pauses[nearby].argmax(axis=1)]
        return self._divided(np.union1d(moved, np.flatnonzero(pauses >= TURN_PAUSE)), SEGMENT)

    def clusters(
        self, *, fewest: int = 1, most: int | None = None, least_distance: float = profiles.LEAST_DISTANCE
    ) -> np.ndarray:
        """The paper's result: a speaker's number for each frame."""
        starts = self.segments()
        if len(starts) < fewest:
            starts = even_starts(len(self.steps), max(1, len(self.steps) // (2 * fewest)))
        segments = bic.moments(self._frames()[:, :DIMENSIONS], starts)
        labels = profiles.cluster(segments, fewest=fewest, most=most, least_distance=least_distance)
        return labels.repeat(np.diff(starts, append=len(self.steps)))

    def groups(self, labels: np.ndarray) -> np.ndarray:
        """For each label in order, a row that may be added to others: its moments, then its summed voice vectors."""
        order = labels.argsort(kind="stable")
        frames, starts = self._frames()[order], self._divided(runs(labels[order])[0], densities.PIECE)
        sums = bic.moments(frames[:, :DIMENSIONS], starts).reshape(len(starts), -1)
        vectors = densities.shipped().vectors(frames, starts)
        return totals(np.hstack([sums, vectors * frames_in(sums)[:, None]]), labels[order][starts])

    def reassigned(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's likeliest group and its chance, by a Markov model that would rather change in a pause."""
        pauses = self._pauses()
        starts = self._divided(np.flatnonzero(pauses > 1), ROW)
        rows = bic.moments(self._frames()[:, :DIMENSIONS], starts).reshape(len(starts), -1)
        forms = bic.log_likelihood_forms(_moments(groups)).reshape(len(groups), -1)
        switch = SWITCH + PAUSE_SWITCH * np.minimum(pauses[starts] / TURN_PAUSE, 1) ** 2
        labels, confidence = resegment(rows, SHARPNESS * forms, switch)
        lengths = np.diff(starts, append=len(pauses))
        return labels.repeat(lengths), confidence.repeat(lengths)

    def _frames(self) -> np.ndarray:
        return timbre.frames_at(self.evidence, self.steps)

    def _pauses(self) -> np.ndarray:
        """The steps of silence before each frame."""
        return np.diff(self.steps, prepend=self.steps[0] - 1) - 1

    def _divided(self, cuts: np.ndarray, length: int) -> np.ndarray:
        edges = np.union1d(cuts, [0, len(self.steps)]).tolist()
        return np.concatenate([first + even_starts(stop - first, length) for first, stop in pairwise(edges)])


def in_parts(evidence: Evidence, steps: np.ndarray) -> list[Part]:
    return [Part(evidence, own) for own in np.array_split(steps, max(1, len(steps) // PART))]


def frames_in(groups: np.ndarray) -> np.ndarray:
    return groups[:, 0]


def _moments(groups: np.ndarray) -> np.ndarray:
    return groups[:, :_MOMENTS].reshape(-1, DIMENSIONS + 1, DIMENSIONS + 1)


def one_voice(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Log-odds (n, m) that rows from `Part.groups` are one speaker of one recording."""
    divergence = bic.divergences(_moments(these), _moments(those))
    cosine = unit(these[:, _MOMENTS:]) @ unit(those[:, _MOMENTS:]).T
    doubt = densities.doubt(*(frames_in(groups).clip(max=ENOUGH) for groups in (these, those)))
    return np.stack([np.ones_like(cosine), divergence, cosine, doubt], axis=2) @ ONE_VOICE
