"""Lahti's speaker segmentation and clustering (section 3, figure 2)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import distance_transform_cdt

from organizer.engine import weights
from organizer.engine.blocks import Block
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.runs import runs, to_segments
from organizer.engine.speakers import bic, clustering, densities, profiles, timbre
from organizer.engine.speakers.clustering import renumbered, totals, unit
from organizer.engine.speakers.densities import VoiceSpace, even_starts
from organizer.engine.speakers.resegmentation import resegment
from organizer.engine.speakers.timbre import STEP
from organizer.engine.timeline import LONGEST_PAUSE, Segment, crop, merge

# Lengths are in spoken frames, 20 a second. The values were tuned on the tuning conversations.
PART = 2400  # the BIC matrix is quadratic, so a long recording is clustered in parts of two to four minutes
DIMENSIONS = 10  # of the frames, for BIC
WINDOW, SLIDE, CHANGE_WEIGHT = 30, 3, 0.1
TURN_PAUSE = 6  # steps of silence at which a speaker may change, whatever BIC says
LONGEST_SEGMENT = 50
ROW = 4  # frames that are given to a speaker together in the last pass
SHARPNESS, SWITCH, PAUSE_SWITCH = 0.5, 0.001, 0.3
EDGE = 2  # steps added to each end of a turn, whose weak sounds the activity detector leaves out
JOIN = np.array([-4.2, -2.1, 4.6, 7.2])
ROUNDS = 2

_MOMENTS = (DIMENSIONS + 1) ** 2


def _space() -> VoiceSpace:
    return VoiceSpace.from_arrays(weights.load(timbre.MODEL))


def _moments(groups: np.ndarray) -> np.ndarray:
    return groups[:, :_MOMENTS].reshape(-1, DIMENSIONS + 1, DIMENSIONS + 1)


def join_terms(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    divergence = bic.divergences(_moments(these), _moments(those))
    cosine = unit(these[:, _MOMENTS:]) @ unit(those[:, _MOMENTS:]).T
    doubt = np.sqrt(1 / (1 + these[:, :1] / densities.PIECE) + 1 / (1 + those[:, 0] / densities.PIECE))
    return np.stack([np.ones_like(cosine), divergence, cosine, doubt], axis=2)


def one_voice(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Log-odds (n, m) that groups from `Part.groups` are one speaker."""
    return join_terms(these, those) @ JOIN


@dataclass(frozen=True)
class Part:
    """Some minutes of spoken frames, closed up, with the steps of silence before each."""

    evidence: Evidence
    steps: np.ndarray

    @property
    def frames(self) -> np.ndarray:
        return timbre.frames_at(self.evidence, self.steps)

    @property
    def pauses(self) -> np.ndarray:
        return np.diff(self.steps, prepend=self.steps[0] - 1) - 1

    def segments(self) -> np.ndarray:
        """Where segments start: at long pauses and at BIC changes, which move to a short pause if one is near."""
        pauses = self.pauses
        changes = bic.changes(self.frames[:, :DIMENSIONS], window=WINDOW, step=SLIDE, weight=CHANGE_WEIGHT)
        offsets = np.array(sorted(range(-2 * SLIDE, 2 * SLIDE + 1), key=abs))
        nearby = (changes[:, None] + offsets).clip(0, len(pauses) - 1)
        moved = nearby[np.arange(len(changes)), pauses[nearby].argmax(axis=1)]
        return self._divided(np.union1d(moved, np.flatnonzero(pauses >= TURN_PAUSE)), LONGEST_SEGMENT)

    def _divided(self, cuts: np.ndarray, length: int) -> np.ndarray:
        edges = np.union1d(cuts, [0, len(self.steps)])
        return np.concatenate([first + even_starts(stop - first, length) for first, stop in pairwise(edges.tolist())])

    def speakers(self, fewest: int, most: int | None = None) -> np.ndarray:
        """The paper's clustering: a number for each frame."""
        starts = self.segments()
        if len(starts) < fewest:
            starts = even_starts(len(self.steps), max(1, len(self.steps) // (2 * fewest)))
        labels = profiles.cluster(bic.moments(self.frames[:, :DIMENSIONS], starts), fewest=fewest, most=most)
        return labels.repeat(np.diff(starts, append=len(self.steps)))

    def groups(self, labels: np.ndarray) -> np.ndarray:
        """For each label in order, a row that may be added to others: its moments, then its summed voice vectors."""
        order = labels.argsort(kind="stable")
        frames, starts = self.frames[order], self._divided(runs(labels[order])[0], densities.PIECE)
        sums = bic.moments(frames[:, :DIMENSIONS], starts).reshape(len(starts), -1)
        return totals(np.hstack([sums, _space().vectors(frames, starts) * sums[:, :1]]), labels[order][starts])

    def reassigned(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's likeliest group and its chance, by a Markov model that would rather change in a pause."""
        pauses = self.pauses
        starts = self._divided(np.flatnonzero(pauses > 1), ROW)
        rows = bic.moments(self.frames[:, :DIMENSIONS], starts).reshape(len(starts), -1)
        forms = bic.log_likelihood_forms(_moments(groups)).reshape(len(groups), -1)
        switch = SWITCH + PAUSE_SWITCH * np.minimum(pauses[starts] / TURN_PAUSE, 1) ** 2
        labels, confidence = resegment(rows, SHARPNESS * forms, switch)
        lengths = np.diff(starts, append=len(pauses))
        return labels.repeat(lengths), confidence.repeat(lengths)


def _joined(groups: np.ndarray, count: int | None) -> np.ndarray:
    """Fewer groups: one for each voice, or `count` of them."""
    if count is None or len(groups) > 2 * count + 64:
        fewer = totals(groups, clustering.agglomerate_in_stretches(groups, one_voice))
        groups = fewer if len(fewer) >= (count or 0) else groups
    if count is None:
        return groups
    return totals(groups, clustering.agglomerate(groups, _least_loss, above=-np.inf, fewest=count))


def _least_loss(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """With a known count, a scrap of speech is given away before two real speakers are joined."""
    size = 1 / (1 / these[:, :1] + 1 / those[:, 0])
    return (one_voice(these, those) - LOSS[0]) * size ** LOSS[1]


LOSS = [10.0, 0.3]


def _refined(parts: Sequence[Part], count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's speaker and its chance.

    The paper ends with `Part.speakers`. Its thresholds either join two speakers or split one, so here they are set
    to split; the clusters of all parts are then joined by voice, and the frames given out again among them.
    """
    found = [part.speakers(fewest=-(-(count or 1) // len(parts))) for part in parts]
    labels, confidence = found, [np.ones(len(own), np.float32) for own in found]
    for number in range(ROUNDS):
        groups = _joined(np.vstack([part.groups(own) for part, own in zip(parts, labels, strict=True)]), count)
        moved, chances = zip(*(part.reassigned(groups) for part in parts), strict=True)
        labels, confidence = list(moved), list(chances)
    return np.concatenate(labels), np.concatenate(confidence)


def to_turns(steps: np.ndarray, labels: np.ndarray, confidence: np.ndarray, speech: Sequence[Segment]) -> list[Segment]:
    silent = np.ones(steps[-1] + 1 + EDGE, bool)
    silent[steps] = False
    distance, (nearest,) = distance_transform_cdt(silent, return_indices=True)
    frame = np.searchsorted(steps, nearest)
    states = np.where(distance <= EDGE, renumbered(labels)[frame], -1)
    names = [*(f"Speaker {number + 1}" for number in range(states.max() + 1)), None]
    spoken = to_segments(states, names, step=STEP, duration=speech[-1].end, confidence=confidence[frame])
    return merge(crop(merge(spoken, gap=LONGEST_PAUSE), speech), gap=LONGEST_PAUSE)


class BicDiarizer:
    model = "lahti-speakers-1"

    def measure(self, block: Block) -> Arrays:
        return timbre.measure_timbre(block)

    def diarize(self, evidence: Evidence, speech: Sequence[Segment], count: int | None = None) -> list[Segment]:
        steps = np.unique(timbre.spoken_steps(evidence, speech))
        if not len(steps):
            return []
        parts = [Part(evidence, own) for own in np.array_split(steps, max(1, len(steps) // PART))]
        return to_turns(steps, *_refined(parts, count), speech)

    def voiceprints(self, evidence: Evidence, turns: Sequence[Segment]) -> Mapping[str, np.ndarray]:
        steps = timbre.spoken_steps(evidence, turns)
        return {densities.KIND: _space().voiceprint(timbre.frames_at(evidence, steps))} if len(steps) else {}

    def same_person(self, kind: str, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        return _space().same_person(these, those)
