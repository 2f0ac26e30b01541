"""Trains the four nodes of Lahti's hierarchy, and chooses each one's features: python -m training.classic_classes"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from organizer.engine.features import texture
from organizer.engine.sounds import hierarchy
from organizer.engine.sounds.gmm import Gmm, GmmPair
from organizer.engine.sounds.hierarchy import NODES, Node
from training.classic_fitting import fit_gmm, fit_line, save, some
from training.classic_takes import Take, takes

HEARD, UNHEARD = 22, 32  # dB under a sound's loud parts; cells between the two teach nothing
STEADY = 12  # dB: a noise that stays within this of its loud parts is constant
MOST_FEATURES = {"silence": 6, "speech": 28, "music": 28, "constant_noise": 4}
COMPONENTS = {"silence": 4, "speech": 1, "music": 1, "constant_noise": 1}
FLOOR = 0.03  # added to the variance of each standardised feature


@dataclass(frozen=True)
class Examples:
    features: np.ndarray
    inside: np.ndarray
    folds: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(self.features[rows], self.inside[rows], self.folds[rows])


def elementary_class(take: Take) -> int:
    """The index in `NODES` of the node that should claim the take's sound, or one more for variable noise."""
    if take.kind in NODES:
        return NODES.index(take.kind)
    return len(NODES) - int(np.percentile(take.fall[take.fall < 60], 75) < STEADY)


def _silence_rows(take: Take, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    features, fall = hierarchy.silence_features(take.evidence), take.fall.min(axis=1)
    silent = (fall > UNHEARD) & (features[:, 0] > 15)
    if take.kind in ("speech", "music") and rng.random() < 0.3:  # as if something louder were in the recording too
        features[:, 0] = np.minimum(features[:, 0] + rng.uniform(0, 35), 45)
    known = (silent | (fall < HEARD)) & (take.evidence["class_levels"][:, 1] > -120)
    return features[known], silent[known]


def _rows(node: str, chosen: Sequence[Take]) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(0)
    for take in chosen:
        if node == "silence":
            features, inside = _silence_rows(take, rng)
        elif (own := elementary_class(take)) >= NODES.index(node):
            heard = take.fall.min(axis=1) < HEARD
            features = hierarchy.segment_features(take.evidence, heard + 1e-3)[heard]
            inside = np.full(len(features), own == NODES.index(node))
        else:
            continue
        yield features, inside, np.full(len(inside), take.fold)


def examples(node: str, chosen: Sequence[Take]) -> Examples:
    """The node's class against the classes below it, as the paper trains it."""
    return Examples(*map(np.concatenate, zip(*_rows(node, chosen), strict=True)))


def _gaussian(points: np.ndarray, components: int) -> Gmm:
    if components > 1:
        return fit_gmm(some(points, 10_000), components, covariance="full", floor=FLOOR)
    covariance = np.atleast_2d(np.cov(points.T, dtype=np.float32)) + FLOOR * np.eye(points.shape[1], dtype=np.float32)
    return Gmm(np.ones(1, np.float32), points.mean(axis=0)[None], covariance[None])


def _densities(points: np.ndarray, inside: np.ndarray, components: int = 1) -> GmmPair:
    return GmmPair(_gaussian(points[inside], components), _gaussian(points[~inside], components))


def _held_out_scores(known: Examples, columns: list[int], components: int = 1) -> np.ndarray:
    points, scores = known.features[:, columns], np.zeros(len(known.inside), np.float32)
    for fold in range(3):
        held = known.folds % 3 == fold
        scores[held] = _densities(points[~held], known.inside[~held], components).score(points[held])
    return scores


def _misordered(scores: np.ndarray, inside: np.ndarray) -> float:
    """The chance that a non-class example scores above a class example."""
    return float(np.cumsum(inside[np.argsort(scores)])[~inside[np.argsort(scores)]].mean() / inside.sum())


def select(known: Examples, candidates: Sequence[int], most: int, start: Sequence[int] = ()) -> list[int]:
    """Add the feature that helps most on held-out sources, for as long as one helps."""
    sample, chosen, best = known[some(np.arange(len(known.inside)), 8000)], list(start), 1.0
    while len(chosen) < most and (left := [column for column in candidates if column not in chosen]):
        error, column = min((_misordered(_held_out_scores(sample, [*chosen, c]), sample.inside), c) for c in left)
        if error > best * 0.997:
            break
        chosen, best = [*chosen, column], error
    return chosen


def train_node(node: str, chosen: Sequence[Take], allowed: Sequence[str] | None = None) -> Node:
    names = hierarchy.SILENCE_FEATURES if node == "silence" else hierarchy.SEGMENT_FEATURES
    known = examples(node, chosen)
    centre, scale = known.features.mean(axis=0), known.features.std(axis=0)
    known = Examples((known.features - centre) / scale, known.inside, known.folds)
    candidates = [names.index(name) for name in allowed or names]
    columns = select(known, candidates, MOST_FEATURES[node], start=(0, 1) if node == "silence" else ())
    standard = _densities(known.features[:, columns], known.inside, COMPONENTS[node])
    centre, scale = centre[columns], scale[columns]
    densities = GmmPair(
        *(
            Gmm(g.weights, g.means * scale + centre, g.covariances * np.outer(scale, scale))
            for g in vars(standard).values()
        )
    )
    line = fit_line(_held_out_scores(known, columns, COMPONENTS[node]).clip(-30, 30), known.inside)
    return Node(np.array(columns), densities, line)


def on_six_descriptors() -> dict[str, Node]:
    """The hierarchy with the paper's features alone, for comparison."""
    return {node: train_node(node, takes(), texture.PAPER) for node in NODES}


def main() -> None:
    for name in NODES:
        node = train_node(name, takes())
        names = hierarchy.SILENCE_FEATURES if name == "silence" else hierarchy.SEGMENT_FEATURES
        print(f"{name}: {', '.join(names[column] for column in node.columns)}")
        save(f"lahti_{name}", node.arrays())


if __name__ == "__main__":
    main()
