"""Classic voiceprints: a GMM density for each voice, compared by the paper's similarity measure (Lahti 5, 7.7).

The paper fits the density to frames, which mostly tell the microphone: that finds a speaker within one session.
Here it is fitted to a vector for every three seconds: how those frames shift the means of a mixture of all voices
(Reynolds's adaptation), along the directions in which voices differ more than microphones and words do.
"""

from dataclasses import dataclass

import numpy as np

from organizer.engine import weights
from organizer.engine.evidence import Arrays
from organizer.engine.similarity import density
from organizer.engine.similarity.density import Mixtures
from organizer.engine.sounds.gmm import Gmm, log_sum_exp
from organizer.engine.speakers import timbre
from organizer.engine.speakers.clustering import unit

KIND = "lahti-density-2"
SIZE = 64
COMPONENTS = 2
PIECE = 60  # frames
MOST_PIECES = 200  # ten minutes, spread over all that a voice said
_RELEVANCE = 4.0  # frames that move a mean halfway
_FLOOR = 1.0  # of variances, where a piece's vector has a mean square of one
_SMALL = 1 / 1024  # see `VoiceSpace.voiceprint`


def shifts(background: Gmm, frames: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The adapted means, less the background's, of the stretches that begin at `starts`: (n, components * d)."""
    logs = background.component_logs(frames)
    shares = np.exp(np.maximum(logs - log_sum_exp(logs), -30)).T
    totals = np.add.reduceat(shares, starts)[..., None]
    moved = np.add.reduceat(shares[:, :, None] * frames[:, None], starts) - totals * background.means
    scale = np.sqrt(background.weights[:, None] / background.covariances)
    return (moved / (totals + _RELEVANCE) * scale).reshape(len(starts), -1)


def even_starts(length: int, piece: int) -> np.ndarray:
    """Where pieces of equal size, at least `piece` if there is that much, begin."""
    return np.linspace(0, length, max(1, length // piece), endpoint=False).astype(int)


@dataclass(frozen=True)
class VoiceSpace:
    background: Gmm
    mean_shift: np.ndarray
    directions: np.ndarray
    calibration: np.ndarray
    """The weights of `terms` in the log-odds."""

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "VoiceSpace":
        background = Gmm(arrays["weights"], arrays["means"], arrays["covariances"])
        return cls(background, arrays["mean_shift"], arrays["directions"], arrays["calibration"])

    def vectors(self, frames: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """One of unit length (len(starts), SIZE) for each stretch."""
        return unit((shifts(self.background, frames, starts) - self.mean_shift) @ self.directions)

    def voiceprint(self, frames: np.ndarray) -> np.ndarray:
        """The density's mean, and then its parameters and the amount of speech, scaled down so far that
        the cosine between two voiceprints is that between their means.
        """
        if len(frames) > MOST_PIECES * PIECE:
            frames = frames[even_starts(len(frames) - PIECE, len(frames) // MOST_PIECES)[:, None] + np.arange(PIECE)]
            frames = frames.reshape(-1, frames.shape[2])
        starts = even_starts(len(frames), PIECE)
        vectors = self.vectors(frames, starts)
        # The pieces of a lively voice cancel out in part, and their mean would then be near to everyone's.
        centre = vectors.mean(axis=0)
        points = (vectors - centre + unit(centre)) * np.float32(np.sqrt(SIZE))
        fitted = density.unit(density.fit(points[None], COMPONENTS, floor=_FLOOR))
        rest = np.append(Mixtures(np.log(fitted.weights), fitted.means, fitted.variances).flat(), np.log(len(frames)))
        return np.append(points.mean(axis=0), rest * _SMALL).astype(np.float32)

    def same_person(self, these: np.ndarray, those: np.ndarray) -> np.ndarray:
        return terms(these, those) @ self.calibration


def shipped() -> VoiceSpace:
    return VoiceSpace.from_arrays(weights.load(timbre.MODEL))


def doubt(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """How little (n, m) two voices of so many frames say about each other, from 0 to the root of 2."""
    return np.sqrt(PIECE / (these[:, None] + PIECE) + PIECE / (those + PIECE))


def _unpacked(prints: np.ndarray) -> tuple[Mixtures, np.ndarray]:
    stored = Mixtures.from_flat(prints[:, SIZE:-1] / _SMALL, COMPONENTS)
    return Mixtures(np.exp(stored.weights), stored.means, stored.variances), np.exp(prints[:, -1] / _SMALL)


def terms(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """(n, m, 4): one, how near two densities are, how little speech they were made from, and the product of those."""
    (first, these_frames), (second, those_frames) = _unpacked(these), _unpacked(those)
    nearness = np.log(np.maximum(1 - density.unit_distances(first, second), 1e-14))
    unsure = doubt(these_frames, those_frames)
    return np.stack([np.ones_like(nearness), nearness, unsure, nearness * unsure], axis=2)
