"""For `benchmarks.papers`: Lahti's class recall, and Arias's comparison of GMMs with SVMs.

The models that follow the papers to the letter are trained here, on programmes of the corpus's `train` rows.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from benchmarks.sounds import tracks
from organizer.engine.blocks import blocks_of
from organizer.engine.evidence import Evidence
from organizer.engine.measure import measure
from organizer.engine.sounds.arias import AriasDetector
from organizer.engine.sounds.hierarchy import BayesianClassifier
from organizer.engine.sounds.network import SOUNDS
from training import corpus
from training.sounds.answers import EITHER
from training.sounds.classic import detectors
from training.sounds.classic.classes import as_in_the_paper
from training.sounds.classic.detectors import Recipe, Sides
from training.sounds.classic.takes import Take, measured, vectors
from training.sounds.studio import stitched

TRAIN_MINUTES, TEST_MINUTES = 60, 30
RECALL = {"speech": 99.43, "music": 78.98, "music without drums, notes and solo singing": 96.45, "environment": 80.95}
ACCURACY = {"GMM": (98.93, 97.63, 98.58, 97.26), "SVM": (96.4, 97.53, 98.35, 97.12)}  # in the order of SOUNDS
APPLAUSE = {("GMM", 7500): 98.58, ("GMM", 2500): 95.04, ("SVM", 2500): 97.56}


@cache
def _programmes(split: str, minutes: int) -> list[Evidence]:
    made = stitched(split, minutes // 2)
    return [Evidence(programme.duration, measured(programme)) for programme in made]


def class_table() -> Iterator[list[str]]:
    plain = BayesianClassifier(as_in_the_paper([Take(0, evidence) for evidence in _programmes("train", TRAIN_MINUTES)]))
    classifiers = {"Six descriptors, one Gaussian": plain, "Shipped": BayesianClassifier()}
    given = {(row, name): Counter[str]() for row in RECALL for name in classifiers}
    for clip, truth in tracks.lone(corpus.clips("test"), "test", degraded=False):
        true_class, family = tracks.family(clip)
        usual = true_class == "music" and clip.corpus in ("cc_songs", "cc_instrumental") and family != "solo singing"
        evidence = measure(blocks_of(truth.samples), [plain])
        for name, classifier in classifiers.items():
            seconds = tracks.Result(truth, classifier.classify(evidence), []).given(true_class)
            for row in RECALL:
                if row == true_class or (usual and row.startswith("music")):
                    given[row, name].update(seconds)
    yield ["", "Paper", *classifiers]
    for row, paper in RECALL.items():
        shares = (given[row, name][row.split()[0]] / given[row, name].total() for name in classifiers)
        yield [row.capitalize(), f"{paper:.1f}", *(f"{100 * share:.1f}" for share in shares)]


def _with_kernel(both: Sides, recipe: Recipe, kernel: str) -> Callable[[np.ndarray], np.ndarray]:
    """The engine runs radial kernels only."""
    centre, projection = detectors.standardiser(both, context=False)
    inside, outside = ((side[:size] - centre) @ projection for side, size in zip(both, recipe.sizes, strict=True))
    svc = detectors.fit_svc(inside, outside, kernel)
    svm = detectors.as_arrays(svc)

    def score(points: np.ndarray) -> np.ndarray:
        scaled = (points - centre) @ projection
        values = scaled @ svm.vectors.T * svm.gamma + np.float32(svc.coef0)
        return (values * values * values if kernel == "poly" else np.tanh(values)) @ svm.multipliers + svm.bias

    return score


def _systems(sound: str) -> Iterator[tuple[str, float | None, Callable[[np.ndarray], np.ndarray]]]:
    """Each one's name, its accuracy in the paper if it has one, and its score for frames."""
    both = detectors.sides(_programmes("train", TRAIN_MINUTES), sound)
    paper = {machine: figures[SOUNDS.index(sound)] for machine, figures in ACCURACY.items()}

    def sized(machine: detectors.Machine, size: int) -> Recipe:
        return Recipe(machine, (size, size if sound in ("speech", "music") else 7500), context=False)

    def trained(recipe: Recipe) -> Callable[[np.ndarray], np.ndarray]:
        return detectors.train(sound, both, recipe).odds

    yield "GMM, up to 30,000 vectors", paper["GMM"], trained(Recipe("GMM", (30_000, 30_000), context=False))
    for size in (7500, 2500):
        yield f"GMM, {size:,}", APPLAUSE["GMM", size] if sound == "applause" else None, trained(sized("GMM", size))
    yield "SVM, radial, 7,500 at random", None if sound == "music" else paper["SVM"], trained(sized("SVM", 7500))
    yield "SVM, radial, 2,500", APPLAUSE["SVM", 2500] if sound == "applause" else None, trained(sized("SVM", 2500))
    yield "SVM, polynomial, 2,500", None, _with_kernel(both, sized("SVM", 2500), "poly")
    yield "SVM, sigmoid, 2,500", None, _with_kernel(both, sized("SVM", 2500), "sigmoid")
    codebook = Recipe("SVM", (1024, 1024), "VQ", context=False)
    yield "SVM, radial, 1,024 by VQ", paper["SVM"] if sound == "music" else None, trained(codebook)
    yield "Shipped, with context", None, AriasDetector().models[sound].odds


def detector_table() -> Iterator[list[str]]:
    """Each cell: our accuracy / our F-score, and the paper's accuracy in brackets. Sizes count class vectors."""
    held, rows = _programmes("test", TEST_MINUTES), dict[str, list[str]]()
    for sound in SOUNDS:
        frames = [vectors(evidence, sound).astype(np.float32) for evidence in held]
        right = np.concatenate([detectors.truth(evidence, sound) for evidence in held])
        for name, paper, score in _systems(sound):
            found = detectors.smoothed([score(own) for own in frames], sound)
            accuracy, f_score = np.mean((found == right)[right != EITHER]), detectors.f_score(found, right)
            rows.setdefault(name, []).append(
                f"{100 * accuracy:.1f} / {100 * f_score:.0f}{f' ({paper:.1f})' if paper else ''}"
            )
    yield ["Accuracy / F (the paper's accuracy)", *(sound.capitalize() for sound in SOUNDS)]
    yield from ([name, *cells] for name, cells in rows.items())
