"""Order among clips that nobody has named (Lahti 5): groups of them, and a map. Both start from their distances."""

import numpy as np


def grouped(distances: np.ndarray, widest: float) -> list[np.ndarray]:
    """The numbers of each group's clips, most typical first; the largest group first.

    Average linkage needs no count of groups, and leaves a sound that is like no other by itself.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(distances) < 2:
        return []
    tree = linkage(distances[np.triu_indices(len(distances), 1)].astype(float), "average")
    labels = fcluster(tree, widest, "distance")
    groups = sorted((np.flatnonzero(labels == label) for label in np.unique(labels)), key=len, reverse=True)
    return [own[np.argsort(distances[np.ix_(own, own)].sum(axis=1), kind="stable")] for own in groups]


def mapped(distances: np.ndarray) -> np.ndarray:
    """Places (n, 2) in the unit square by t-SNE, which keeps neighbours together. Long distances mean little."""
    from sklearn.manifold import TSNE

    if len(distances) < 4:
        return np.array([(0.5, 0.2), (0.2, 0.8), (0.8, 0.8)])[: len(distances)]
    perplexity = min(30, (len(distances) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, metric="precomputed", init="random", max_iter=500, angle=0.7, random_state=0)
    places = tsne.fit_transform(np.sqrt(distances))
    return (places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9)
