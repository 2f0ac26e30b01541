"""Trains the frames and the voiceprints of the classic diarizer: python -m training.classic_voices"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import det_curve

from organizer.engine.blocks import blocks_of
from organizer.engine.speakers import activity, densities, timbre
from organizer.engine.speakers.clustering import totals
from organizer.engine.speakers.densities import VoiceSpace
from training import augment, corpus
from training.classic_fitting import fit_gmm, save, some
from training.corpus import Clip
from training.voice.speech import tuning_clips

SESSION_SECONDS = (6, 28)
COMPONENTS = 16


@dataclass(frozen=True)
class Session:
    speaker: str
    name: str
    degraded: bool
    frames: np.ndarray


def sessions(clips: Sequence[Clip], rng: np.random.Generator, split: str = "train") -> Iterator[Session]:
    """The spoken frames of each sitting, as recorded and through a random recording chain."""
    grouped = defaultdict(list)
    for clip in clips:
        grouped[clip.group, clip.session if clip.corpus == "librispeech" else ""].append(clip)
    for (speaker, name), own in grouped.items():
        lengths = np.cumsum([clip.seconds for clip in own])
        if lengths[-1] >= SESSION_SECONDS[0]:
            taken = own[: np.searchsorted(lengths, SESSION_SECONDS[1]) + 1]
            clean = np.concatenate([augment.at_level(clip.samples(), -28) for clip in taken])
            for degraded, samples in enumerate((clean, augment.degrade(clean, rng, split, codecs=0.05))):
                frames = np.vstack(
                    [
                        timbre.cepstra_and_pitch(block)[activity.active(*timbre.levels(block).T.astype(np.float32))]
                        for block in blocks_of(samples)
                    ]
                )
                if len(frames) >= densities.PIECE:
                    yield Session(speaker, name, bool(degraded), frames)


def _scatters(vectors: np.ndarray, speakers: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The covariances between speakers, and within them."""
    numbers = np.unique(speakers, return_inverse=True)[1]
    means = (totals(vectors, numbers) / np.bincount(numbers)[:, None])[numbers]
    return np.cov(means.T), np.cov((vectors - means).T)


def _discriminants(between: np.ndarray, within: np.ndarray, count: int) -> np.ndarray:
    return scipy.linalg.eigh(between, within)[1][:, ::-1][:, :count]


def frame_projection(heard: Sequence[Session]) -> tuple[np.ndarray, np.ndarray]:
    means = np.array([session.frames.mean(axis=0) for session in heard])
    words = np.mean([np.cov(session.frames.T) for session in heard], axis=0)
    voices, microphones = _scatters(means, [session.speaker for session in heard])
    axes = _discriminants(voices, words + 2 * microphones, timbre.SIZE)
    whitened = axes @ np.linalg.inv(np.linalg.cholesky(axes.T @ words @ axes)).T
    return means.mean(axis=0), whitened.astype(np.float32)


def voice_space(heard: Sequence[Session]) -> VoiceSpace:
    background = fit_gmm(some(np.vstack([session.frames for session in heard]), 60_000), COMPONENTS)
    pieces = [densities.shifts(background, s.frames, densities.even_starts(len(s.frames), 100)) for s in heard]
    shifts = np.vstack(pieces)
    between, within = _scatters(shifts, [s.speaker for s, own in zip(heard, pieces, strict=True) for _ in own])
    directions = _discriminants(between, within + 0.1 * np.diag(within).mean() * np.eye(len(within)), densities.SIZE)
    return VoiceSpace(background, shifts.mean(axis=0), directions.astype(np.float32), np.zeros(4, np.float32))


def trials(space: VoiceSpace, heard: Sequence[Session]) -> tuple[np.ndarray, np.ndarray]:
    """The terms of the log-odds for pairs of different sessions, and which pairs are one person."""
    prints = np.array([space.voiceprint(session.frames) for session in heard])
    speakers, names = (np.array([getattr(s, column) for s in heard]) for column in ("speaker", "name"))
    same = speakers[:, None] == speakers
    wanted = np.triu(~(same & (names[:, None] == names)))
    return densities.terms(prints, prints)[wanted], same[wanted]


def equal_error(scores: np.ndarray, same: np.ndarray) -> float:
    false, missed, _ = det_curve(same, scores)
    return float(np.maximum(false, missed).min())


def main() -> None:
    rng, held = np.random.default_rng(0), set(tuning_clips())
    heard = list(sessions([clip for clip in corpus.clips("train", kind="speech") if clip not in held], rng))
    tuning = list(sessions([clip for clip in tuning_clips() if clip.corpus == "librispeech"], rng))
    centre, projection = frame_projection(heard)
    heard, tuning = ([replace(s, frames=(s.frames - centre) @ projection) for s in own] for own in (heard, tuning))
    space = voice_space(heard)
    cut = [replace(s, frames=s.frames[: int(np.exp(rng.uniform(2.5, 5.5)))]) for s in tuning]
    terms, same = trials(space, tuning + cut)
    calibration = LogisticRegression(C=100, class_weight="balanced", fit_intercept=False).fit(terms, same).coef_[0]
    print(f"equal error rate of tuning voices, whole and cut: {equal_error(terms @ calibration, same):.1%}")
    arrays = {
        "centre": centre,
        "projection": projection,
        "mean_shift": space.mean_shift,
        "directions": space.directions,
    }
    save(timbre.MODEL, {**arrays, **vars(space.background), "calibration": calibration.astype(np.float32)})


if __name__ == "__main__":
    main()
