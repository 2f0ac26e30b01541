"""Fitting the projection to traits, and a background for teaching."""

from collections.abc import Mapping

import numpy as np
import scipy.linalg

from organizer.engine.runs import runs
from organizer.engine.sounds import taught, traits

COMPONENTS = 700  # principal components of the cues, among which the traits are sought
SHRINKAGE = 1.0  # added to the variance within a sound, as a share of its mean
BACKGROUND = 1200  # windows of other sounds, which a taught one is told from


def fit_traits(lessons: Mapping[str, np.ndarray], unseen: tuple[int, ...] = ()) -> dict[str, np.ndarray]:
    """From standardised cues. No cell that may hold one of the `unseen` columns of names is used."""
    rng = np.random.default_rng(0)
    spans, labels = labelled_spans(lessons, unseen, rng)
    means = mean_cues(lessons, spans)
    projection = _projection(traits.unit(means), labels)
    model = {"projection": projection, "offset": means.mean(axis=0) @ projection}

    def window(span: slice, reach: int) -> np.ndarray:
        stored, decibels = traits.projected(lessons["cues"][span], model), -10 * lessons["standing"][span, 0]
        return traits.pooled(stored, decibels, decibels.argmax(keepdims=True), reach)[0]

    chosen = rng.choice(len(spans), min(BACKGROUND, len(spans)), replace=False)
    background = np.array([window(spans[index], int(rng.integers(taught.LONGEST_REACH + 1))) for index in chosen])
    return model | {"background": traits.packed(background)}


def mean_cues(lessons: Mapping[str, np.ndarray], spans: list[slice]) -> np.ndarray:
    loudness = 10 ** (-lessons["standing"][:, 0] / 4)  # `traits.weight`, of tens of decibels under the loudest cell
    return np.array([loudness[span] @ lessons["cues"][span] / loudness[span].sum() for span in spans], np.float32)


def labelled_spans(
    lessons: Mapping[str, np.ndarray], unseen: tuple[int, ...], rng: np.random.Generator
) -> tuple[list[slice], np.ndarray]:
    """Every recording of one everyday sound, and a few seconds of some others; each with its column of names."""
    spans, labels, others = [], [], []
    for first, stop in zip(*runs(lessons["recording"]), strict=True):
        right = lessons["names"][first:stop]
        label = right[~right[:, 0]].sum(axis=0).argmax()
        if lessons["clip"][first] and label not in unseen:
            spans.append(slice(first, stop))
            labels.append(label)
        elif not label:
            others += [slice(start, min(start + rng.integers(3, 11), stop)) for start in range(first, stop, 10)]
    others = [others[index] for index in rng.permutation(len(others))[: len(spans) // 8]]
    return spans + others, np.array(labels + [0] * len(others))


def _projection(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Damp the ways in which recordings of one sound differ, then keep the directions in which all differ most."""
    size = points.shape[1]
    covariance = np.cov(points.T, dtype=np.float32)
    _, components = scipy.linalg.eigh(covariance, subset_by_index=(size - COMPONENTS, size - 1))
    reduced = points @ components
    deviations = [reduced[labels == label] - reduced[labels == label].mean(axis=0) for label in set(labels) - {0}]
    within = np.cov(np.concatenate(deviations).T)
    within += SHRINKAGE * np.trace(within) / COMPONENTS * np.eye(COMPONENTS)
    _, kept = scipy.linalg.eigh(np.cov(reduced.T), within, subset_by_index=(COMPONENTS - traits.LENGTH, COMPONENTS - 1))
    projection = components @ kept
    return np.rint(projection * 127 / np.abs(projection).max()).astype(np.float32)  # whole numbers compress well
