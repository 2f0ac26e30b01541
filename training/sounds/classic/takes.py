"""Labelled recordings, measured once, on which the class hierarchy and Arias's detectors are trained."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from organizer.engine.blocks import Block, blocks_of
from organizer.engine.evidence import Arrays, Evidence
from organizer.engine.features import texture
from organizer.engine.grid import CELL
from organizer.engine.measure import measure
from organizer.engine.sounds import arias
from organizer.engine.sounds.hierarchy import BayesianClassifier
from training import corpus
from training.arrays import concatenate
from training.sounds.answers import answers
from training.sounds.drills import Drills
from training.sounds.material import material
from training.sounds.programmes import Programme

FOLDS = 3
ROUNDS = 100  # for each fold: about two hours
CACHE = corpus.WORK / "classic_takes.npz"


@dataclass(frozen=True)
class Take:
    """No speaker, artist or source is in two folds. The evidence also holds Arias's vectors and the answers."""

    fold: int
    evidence: Evidence


class Vectors:
    """A stage that keeps what Arias's detectors are given."""

    name = "arias-vectors"

    def measure(self, block: Block) -> Arrays:
        speech, others = (arias.features(block, sound).astype(np.float16) for sound in ("speech", "music"))
        speech, others = (rows.reshape(block.cells, -1, rows.shape[1]) for rows in (speech, others))
        papers = slice(-len(texture.NAMES))
        return {
            "cepstral": speech[..., papers],
            "spectral": others[..., papers],
            "context": others[:, 0, papers.stop :],
        }


def vectors(evidence: Evidence, sound: str) -> np.ndarray:
    """`arias.features` again, from what `Vectors` kept."""
    papers = evidence["cepstral" if sound == "speech" else "spectral"]
    return np.hstack([papers.reshape(-1, papers.shape[2]), evidence["context"].repeat(papers.shape[1], axis=0)])


def measured(recording: Programme) -> Arrays:
    """The evidence, with "classes" (cells, CLASSES): which are right, and "sounds" (cells, SOUNDS): 1, 0 or EITHER."""
    evidence = measure(blocks_of(recording.samples), [BayesianClassifier({}), Vectors()])
    right = answers(recording, len(evidence["context"]))
    return {**evidence.arrays, "classes": right["classes"], "sounds": right["sounds"].astype(np.int8)}


def _make() -> Iterator[Arrays]:
    clips = material()
    for fold in range(FOLDS):
        workshop = Drills([c for c in clips if c.fold(FOLDS) == fold], np.random.default_rng(fold))
        for recording, _ in workshop.recordings(ROUNDS, lone=6):
            arrays = measured(recording)
            yield arrays | {"fold": np.array([fold]), "cells": np.array([len(arrays["classes"])])}


@cache
def takes() -> list[Take]:
    if not CACHE.exists():
        np.savez(CACHE, allow_pickle=False, **concatenate(_make()))
    arrays = dict(np.load(CACHE))
    folds, cells = arrays.pop("fold"), arrays.pop("cells")
    return [
        Take(fold, Evidence(size * CELL, {name: rows[stop - size : stop] for name, rows in arrays.items()}))
        for fold, size, stop in zip(folds.tolist(), cells.tolist(), cells.cumsum().tolist(), strict=True)
    ]
