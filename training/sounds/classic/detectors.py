"""Trains a GMM and two SVMs for each of Arias's sounds, and keeps the best.

python -m training.sounds.classic.detectors
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from sklearn.cluster import KMeans
from sklearn.svm import SVC

from organizer.engine.evidence import Evidence
from organizer.engine.features import texture
from organizer.engine.grid import FRAMES_PER_CELL
from organizer.engine.sounds import arias
from organizer.engine.sounds.discriminator import Discriminator
from organizer.engine.sounds.gmm import GmmPair
from organizer.engine.sounds.network import SOUNDS
from organizer.engine.sounds.svm import Svm
from training.mixtures import AS_IT_IS, fit_gmm, fit_line, save, some
from training.sounds.answers import EITHER
from training.sounds.classic.takes import takes, vectors

COMPONENTS = {"speech": 64, "music": 128, "applause": 64, "laughter": 64}  # Arias 3.2
PAPER_WEIGHT = 0.3  # of the paper's features beside the context, in the distances of VQ and the kernel
MISS_WEIGHT = {"speech": 1.0, "music": 0.7, "applause": 0.5, "laughter": 0.5}
"""The beta of the F-score. Rare sounds are rarer still in a real library, where false alarms would drown them."""

Machine: TypeAlias = Literal["GMM", "SVM"]
Sides: TypeAlias = tuple[np.ndarray, np.ndarray]
"""Class vectors and non-class vectors, in random order."""


@dataclass(frozen=True)
class Recipe:
    machine: Machine
    sizes: tuple[int, int]
    """Of the class and of the non-class training set."""

    reduction: Literal["random", "VQ"] = "random"
    context: bool = True

    def __str__(self) -> str:
        return f"{self.machine}, {self.reduction} {self.sizes[0]:,} + {self.sizes[1]:,}"


def recipes(sound: str) -> tuple[Recipe, ...]:
    """After Arias's Table 2, where a rare sound meets many more non-class vectors than it has itself."""
    random = (5000, 5000) if sound in ("speech", "music") else (2500, 10_000)
    return Recipe("GMM", (30_000, 30_000)), Recipe("SVM", random), Recipe("SVM", (1024, 1024), "VQ")


def truth(evidence: Evidence, sound: str) -> np.ndarray:
    return evidence["sounds"][:, SOUNDS.index(sound)]


def sides(recordings: Sequence[Evidence], sound: str, most: int = 30_000) -> Sides:
    rng, per_cell = np.random.default_rng(0), FRAMES_PER_CELL // arias.STRIDE
    labels = [truth(evidence, sound).repeat(per_cell) for evidence in recordings]
    shares = [most / sum(np.sum(own == side) for own in labels) for side in (1, 0)]
    drawn: tuple[list[np.ndarray], ...] = ([], [])
    for evidence, own in zip(recordings, labels, strict=True):
        rows, luck = vectors(evidence, sound), rng.random(len(own))
        for kept, side, share in zip(drawn, (1, 0), shares, strict=True):
            kept.append(rows[(own == side) & (luck < share)])
    inside, outside = (some(np.concatenate(kept).astype(np.float32), most) for kept in drawn)
    return inside, outside


def standardiser(both: Sides, *, context: bool) -> tuple[np.ndarray, np.ndarray]:
    """A centre, and a matrix that scales features to like sizes, and drops the context unless it is wanted."""
    points = np.vstack(both)
    papers, scales = points.shape[1] - len(texture.NAMES), np.diag(1 / points.std(axis=0))
    if not context:
        return points.mean(axis=0), scales[:, :papers]
    # Many measures of the context say the same thing, and would say it many times over in a distance.
    spreads, axes = np.linalg.eigh(np.corrcoef(points[:, papers:].T))
    scales[:, papers:] = scales[:, papers:] @ (axes / np.sqrt(spreads + 1))
    scales[:, :papers] *= PAPER_WEIGHT / 2
    return points.mean(axis=0), scales


def reduced(points: np.ndarray, size: int, reduction: str) -> np.ndarray:
    """Arias 4.2: a random choice of the training vectors, or their codebook."""
    if reduction == "random":
        return points[:size]
    return KMeans(size, init="random", n_init=1, max_iter=6, random_state=0).fit(points[: 12 * size]).cluster_centers_


def fit_svc(inside: np.ndarray, outside: np.ndarray, kernel: str = "rbf") -> SVC:
    points, labels = np.vstack([inside, outside]), np.arange(len(inside) + len(outside)) < len(inside)
    gamma = (0.1 if kernel == "sigmoid" else 1) / float(points.var(axis=0).sum())
    return SVC(kernel=kernel, gamma=gamma, coef0=float(kernel == "poly")).fit(points, labels)


def as_arrays(svc: SVC) -> Svm:
    parts = (svc.support_vectors_, svc.dual_coef_[0], svc.gamma, svc.intercept_[0])
    return Svm(*(np.asarray(part, np.float32) for part in parts))


def train(sound: str, both: Sides, recipe: Recipe) -> Discriminator:
    centre, projection = standardiser(both, context=recipe.context)
    inside, outside = (
        reduced((side - centre) @ projection, size, recipe.reduction)
        for side, size in zip(both, recipe.sizes, strict=True)
    )
    machine: GmmPair | Svm
    if recipe.machine == "GMM":
        machine = GmmPair(*(fit_gmm(side, COMPONENTS[sound], floor=0.1) for side in (inside, outside)))
    else:
        machine = as_arrays(fit_svc(inside, outside))
    return Discriminator(centre, projection, machine, AS_IT_IS)


def smoothed(odds: Sequence[np.ndarray], sound: str) -> np.ndarray:
    """Whether the sound is found in each cell of some recordings, given the odds of their frames."""
    found = [arias.keep_zones(arias.drop_blips(own), arias.SMOOTHING[sound])[0] for own in odds]
    return np.concatenate(found).reshape(-1, arias.SCORES_PER_CELL).mean(axis=1) > 0.5


def f_score(found: np.ndarray, right: np.ndarray, beta: float = 1.0) -> float:
    hits = np.sum(found & (right == 1))
    return float((1 + beta**2) * hits / (np.sum(found & (right != EITHER)) + beta**2 * np.sum(right == 1)))


def tuned_line(
    score: Callable[[np.ndarray], np.ndarray], held: Sequence[Evidence], sound: str
) -> tuple[np.ndarray, float]:
    """The line from scores to log-odds whose zero gives the best F-score on held-out recordings, and that score."""
    scores = [score(vectors(evidence, sound).astype(np.float32)) for evidence in held]
    right = np.concatenate([truth(evidence, sound) for evidence in held])
    sample = np.concatenate(scores)[:: FRAMES_PER_CELL // arias.STRIDE]
    slope, even = fit_line(sample[right != EITHER], right[right != EITHER] == 1)
    offsets = even + np.arange(-4, 1.1, 0.5)
    results = [
        f_score(smoothed([slope * own + at for own in scores], sound), right, MISS_WEIGHT[sound]) for at in offsets
    ]
    return np.array([slope, offsets[np.argmax(results)]], np.float32), max(results)


def main() -> None:
    fitting, held = ([take.evidence for take in takes() if (take.fold == 0) == out] for out in (False, True))
    for sound in arias.SMOOTHING:
        both = sides(fitting, sound)
        results = {recipe: tuned_line(train(sound, both, recipe).odds, held, sound) for recipe in recipes(sound)}
        print(f"{sound}: " + "; ".join(f"{recipe}: F {result[1]:.3f}" for recipe, result in results.items()))
        best = max(results, key=lambda recipe: results[recipe][1])
        arrays = replace(train(sound, sides(fitting + held, sound), best), line=results[best][0]).arrays()
        save(f"arias_{sound}", {name: a.astype(np.float16) if name == "vectors" else a for name, a in arrays.items()})


if __name__ == "__main__":
    main()
