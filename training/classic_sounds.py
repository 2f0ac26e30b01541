"""Trains a GMM and two SVMs for each of Arias's sounds, and keeps the best: python -m training.classic_sounds"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from sklearn.cluster import KMeans
from sklearn.svm import SVC

from organizer.engine.features import texture
from organizer.engine.grid import FRAMES_PER_CELL
from organizer.engine.sounds import arias
from organizer.engine.sounds.arias import FrameModel
from organizer.engine.sounds.gmm import GmmPair
from organizer.engine.sounds.svm import Svm
from training.classic_fitting import fit_gmm, fit_line, save, some
from training.classic_takes import Take, takes, vectors

COMPONENTS = {"speech": 64, "music": 128, "applause": 64, "laughter": 64}  # Arias 3.2
HEARD = 22  # dB under a sound's loud parts
PAPER_WEIGHT = 0.4  # of the paper's features beside the context, in the distances of VQ and the kernel
RARITY = {"speech": 0.0, "music": 0.0, "applause": 2.0, "laughter": 2.0}
"""Log-odds against each sound before anything is heard."""


@dataclass(frozen=True)
class Recipe:
    machine: Literal["gmm", "svm"]
    vectors: int
    """For each side: class, and non-class."""

    reduction: Literal["random", "vq"] = "random"
    context: bool = True


RECIPES = (Recipe("gmm", 30_000), Recipe("svm", 3000), Recipe("svm", 1024, "vq"))


def truth(take: Take, sound: str) -> np.ndarray:
    """For each cell: 1 if it holds the sound, 0 if not, and -1 if that is unclear."""
    fall = take.fall.min(axis=1)
    if take.kind == sound:
        return np.where(fall < HEARD, 1, np.where(fall > 40, 0, -1))
    return np.full(len(fall), -1 if sound == "music" and take.over_music else 0)


def sides(chosen: Sequence[Take], sound: str, most: int = 40_000) -> tuple[np.ndarray, np.ndarray]:
    """Class and non-class vectors, in random order."""
    rng, per_cell = np.random.default_rng(0), FRAMES_PER_CELL // arias.STRIDE
    labels = [truth(take, sound).repeat(per_cell) for take in chosen]
    shares = [most / sum(np.sum(own == side) for own in labels) for side in (1, 0)]
    drawn: tuple[list[np.ndarray], ...] = ([], [])
    for take, own in zip(chosen, labels, strict=True):
        rows, luck = vectors(take.evidence, sound), rng.random(len(own))
        for kept, side, share in zip(drawn, (1, 0), shares, strict=True):
            kept.append(rows[(own == side) & (luck < share)])
    inside, outside = (some(np.concatenate(kept).astype(np.float32), most) for kept in drawn)
    return inside, outside


def standardiser(outside: np.ndarray, *, context: bool) -> tuple[np.ndarray, np.ndarray]:
    """A centre, and a matrix that scales features to like sizes, and drops the context unless it is wanted."""
    papers = outside.shape[1] - len(texture.NAMES)
    scales = np.diag(1 / outside.std(axis=0))
    scales[:, :papers] *= PAPER_WEIGHT if context else 1
    return outside.mean(axis=0), scales if context else scales[:, :papers]


def reduce(points: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Arias 4.2: a random choice of the training vectors, or their codebook."""
    if recipe.reduction == "random":
        return points[: recipe.vectors]
    codebook = KMeans(recipe.vectors, init="random", n_init=1, max_iter=6, random_state=0)
    return codebook.fit(points[: 12 * recipe.vectors]).cluster_centers_


def fit_svc(inside: np.ndarray, outside: np.ndarray, kernel: str = "rbf", penalty: float = 1.0) -> SVC:
    points, labels = np.vstack([inside, outside]), np.arange(len(inside) + len(outside)) < len(inside)
    gamma = (0.1 if kernel == "sigmoid" else 1) / float(points.var(axis=0).sum())
    return SVC(kernel=kernel, C=penalty, gamma=gamma, coef0=float(kernel == "poly"), class_weight="balanced").fit(
        points, labels
    )


def as_arrays(svc: SVC) -> Svm:
    parts = (svc.support_vectors_.astype(np.float16), svc.dual_coef_[0], svc.gamma, svc.intercept_[0])
    return Svm(*(np.asarray(part, np.float32) for part in parts))


def train(sound: str, both: tuple[np.ndarray, np.ndarray], recipe: Recipe) -> FrameModel:
    centre, projection = standardiser(both[1], context=recipe.context)
    inside, outside = (reduce((side - centre) @ projection, recipe) for side in both)
    machine: GmmPair | Svm
    if recipe.machine == "gmm":
        machine = GmmPair(*(fit_gmm(side, COMPONENTS[sound], floor=0.1) for side in (inside, outside)))
    else:
        machine = as_arrays(fit_svc(inside, outside))
    return FrameModel(centre, projection, machine, np.array([1, 0], np.float32))


def main() -> None:
    for sound in arias.SMOOTHING:
        fitting, tuning = (
            sides([take for take in takes() if (take.fold == 0) == held], sound) for held in (False, True)
        )
        model = train(sound, fitting, RECIPES[1])
        scores = [model.odds(side[:5000]) for side in tuning]
        line = fit_line(np.concatenate(scores), np.repeat([True, False], [len(s) for s in scores]))
        print(sound, (scores[0] > 0).mean(), (scores[1] < 0).mean(), line, len(model.machine.vectors))
        line[1] -= RARITY[sound]
        save(f"arias_{sound}", replace(model, line=line).arrays())


if __name__ == "__main__":
    main()
