"""The odds that voiceprints from different recordings are of one person.

A voiceprint also holds its room, microphone and codec, and the speaker's mood. Within-class covariance normalisation
(Hatch, Kajarekar and Stolcke, 2006) turns those directions down before the cosine is taken. The odds then weigh what
was turned down: two recordings through one channel must agree more closely than two through different ones.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from organizer.engine import weights
from organizer.engine.speakers import comparison, embeddings

CHANNEL = 12
"""The directions that rooms, microphones and codecs move a voiceprint along most."""

_FILE = "voice_recognition"
_NOTES = 5
_BRIEF, _AMPLE = 0.8, 0.88  # the trust in two voiceprints of 8 s, and of 15 s
_MOST_ODDS = 17  # times the trust: scraps, which are shorter than any that the odds were fitted on, prove little


def compensated(prints: np.ndarray, model: Mapping[str, np.ndarray]) -> np.ndarray:
    """For each voiceprint (n, d + 3): a unit vector (d), its channel (`CHANNEL`), and five notes.

    Those are the voiceprint's own three, the log of the length that compensation left, and the chance of a voice.
    """
    vectors = (prints[:, :-3] - model["mean"]) @ model["projection"]
    length = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-6)
    voiced = expit(prints[:, :-3] @ model["voice"][:-1] + model["voice"][-1])
    parts = vectors / length[:, None], prints[:, :-3] @ model["channel"], comparison.notes(prints), np.log(length)
    return np.column_stack([*parts, voiced]).astype(np.float32, copy=False)


def terms(these: np.ndarray, those: np.ndarray) -> list[np.ndarray]:
    """What is weighed (each n, m) in comparing compensated voiceprints."""
    voice, channel = slice(-CHANNEL - _NOTES), slice(-CHANNEL - _NOTES, -_NOTES)
    cosine = these[:, voice] @ those[:, voice].T
    here, there = these[:, channel], those[:, channel]
    apart = np.einsum("ij,ij->i", here, here)[:, None] + np.einsum("ij,ij->i", there, there) - 2 * here @ there.T
    ours, theirs = these[:, -_NOTES:].T[:, :, None], those[:, -_NOTES:].T
    trusted = ours[0] * theirs[0]
    notes = ours[1] + theirs[1], ours[2] * theirs[2], ours[3] + theirs[3]
    return [cosine, cosine * trusted, trusted, *notes, np.sqrt(apart.clip(0))]


def prepared(kind: str, prints: np.ndarray) -> np.ndarray:
    """What may stand for voiceprints (n, d) that are compared many times. It is made only once."""
    model = weights.part(_FILE, kind)
    if not model or prints.shape[1] != len(model["mean"]) + 3:
        return prints
    return np.hstack([prints[:, : _plain_size(kind)], compensated(prints, model)])


def _plain_size(kind: str) -> int:
    """The values that come first in a prepared voiceprint: the built-in one is also compared as it is."""
    return embeddings.SIZE + 3 if kind == embeddings.NETWORK else 0


def brevity(kind: str, these: np.ndarray, others: Sequence[np.ndarray]) -> list[float]:
    """With each other set: from 1 for voiceprints of a sentence each, to 0 if more speech would hardly change them."""
    if not weights.part(_FILE, kind):
        return [1.0] * len(others)
    ours, *theirs = (prepared(kind, own)[:, -_NOTES].sum() / len(own) for own in (these, *others))
    return _briefness(ours * np.array(theirs)).tolist()


def same_person(kind: str, these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Log-odds (n, m). Noises sound alike too, so what is hardly a voice is like no one.

    Brief built-in voiceprints tell tuning speakers apart better without compensation.
    """
    these, those = prepared(kind, these), prepared(kind, those)
    model, plain = weights.part(_FILE, kind), _plain_size(kind)
    (*factors, constant), trusted = model["calibration"], these[:, -_NOTES, None] * those[:, -_NOTES]
    found = terms(these[:, plain:], those[:, plain:])
    odds = sum((term * factor for term, factor in zip(found, factors, strict=True)), constant)
    odds += np.interp(trusted, *model["offsets"])
    if plain:
        uncompensated = comparison.plain_odds(these[:, :plain], those[:, :plain])
        odds += _briefness(trusted) * (uncompensated - odds)
    return np.minimum(odds, _MOST_ODDS * trusted * these[:, -1:] * those[:, -1] - 1)


def _briefness(trusted: np.ndarray) -> np.ndarray:
    return ((_AMPLE - trusted) / (_AMPLE - _BRIEF)).clip(0, 1)
