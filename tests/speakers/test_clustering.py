from functools import partial
from itertools import product

import numpy as np
import pytest

from organizer.engine.features.windows import by_stretches, moving_sum
from organizer.engine.speakers import clustering, resegmentation
from organizer.engine.speakers.clustering import unit


def near(these, those):
    return unit(these) @ unit(those).T - 0.5


def scattered(voices, pieces, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(voices, size=pieces)
    return (np.eye(40)[truth] + rng.normal(0, 0.07, (pieces, 40))).astype(np.float32), clustering.renumbered(truth)


@pytest.mark.parametrize(("voices", "pieces"), [(1, 1), (1, 30), (5, 60), (20, 3000)])
def test_grouping_finds_the_voices_without_comparing_all_pairs(voices, pieces):
    vectors, truth = scattered(voices, pieces)
    largest = []

    def watched(these, those):
        largest.append(len(these) * len(those))
        return near(these, those)

    assert np.array_equal(clustering.agglomerate_in_stretches(vectors, watched), truth)
    assert max(largest) <= 256**2


def test_grouping_ends_even_when_nothing_is_alike():
    vectors = np.random.default_rng(0).normal(size=(600, 200)).astype(np.float32)
    assert 100 < clustering.agglomerate_in_stretches(vectors, near).max() < 256


def test_bisecting_parts_two_voices_and_never_leaves_a_side_empty():
    vectors, truth = scattered(2, 40)
    assert np.array_equal(clustering.renumbered(clustering.bisect(vectors)), truth)
    for same in np.ones((5, 8), np.float32), np.zeros((2, 8), np.float32):
        assert 0 < clustering.bisect(same).sum() < len(same)


def test_posteriors_equal_the_sum_over_all_paths():
    rng = np.random.default_rng(0)
    scores, switch = rng.normal(size=(6, 3)), rng.uniform(0.05, 0.9, 6)
    expected = np.zeros((6, 3))
    for path in map(np.array, product(range(3), repeat=6)):
        moves = switch[1:] / 3 + (1 - switch[1:]) * (path[1:] == path[:-1])
        expected[range(6), path] += np.exp(scores[range(6), path].sum()) * moves.prod()
    assert resegmentation.posteriors(scores, switch) == pytest.approx(expected / expected[0].sum(), abs=1e-5)


def test_resegmenting_in_stretches_overrules_noise_and_keeps_every_turn():
    truth = np.arange(2000) // 25 % 4
    vectors = np.eye(4)[truth] + np.random.default_rng(0).normal(0, 0.5, (2000, 4))
    labels, _ = resegmentation.resegment(vectors, 4 * np.eye(4), np.full(2000, 0.02))
    assert np.mean(vectors.argmax(axis=1) == truth) < 0.85 < 0.97 < np.mean(labels == truth)


@pytest.mark.parametrize("rows", [1, 4096, 4099, 30_000])
def test_a_long_recording_is_summed_in_parts_as_it_would_be_whole(rows):
    rng = np.random.default_rng(rows)
    values, labels = rng.integers(-9, 9, (rows, 94)).astype(np.float32), rng.integers(-1, 5, rows)
    around = partial(moving_sum, before=3, after=2)
    assert np.array_equal(by_stretches(around, values, 3), around(values))
    assert np.array_equal(clustering.totals(values, labels, 5), (labels == np.arange(5)[:, None]) @ values)
