import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from organizer.engine.similarity import density
from organizer.engine.similarity.density import Mixtures


def random_mixtures(rng, count, components, dimensions=2):
    shape = (count, components, dimensions)
    return Mixtures(rng.dirichlet(np.ones(components), count), rng.uniform(-2, 2, shape), rng.uniform(0.2, 1.5, shape))


def values_at(mixtures, points):
    return np.array(
        [
            sum(
                weight * multivariate_normal(mean, np.diag(spread)).pdf(points)
                for weight, mean, spread in zip(*one, strict=True)
            )
            for one in zip(mixtures.weights, mixtures.means, mixtures.variances, strict=True)
        ]
    )


def test_the_closed_form_distance_equals_numerical_integration():
    rng = np.random.default_rng(0)
    these, those = random_mixtures(rng, 3, 4), random_mixtures(rng, 2, 3)
    axis, step = np.linspace(-10, 10, 201, retstep=True)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    p, q = values_at(these, grid), values_at(those, grid)

    integrals = np.square(p[:, None] - q).sum(axis=2) * step**2
    assert density.squared_distances(these, those) == pytest.approx(integrals, rel=1e-6)

    p, q = (values / np.linalg.norm(values, axis=1, keepdims=True) for values in (p, q))
    halves = np.square(p[:, None] - q).sum(axis=2) / 2
    assert density.unit_distances(density.unit(these), density.unit(those)) == pytest.approx(halves, abs=1e-5)


def test_distances_do_not_depend_on_how_many_are_asked_for_at_once():
    many = random_mixtures(np.random.default_rng(1), 600, 2)
    together = density.squared_distances(many[:3], many)
    assert together[:, 550:] == pytest.approx(density.squared_distances(many[550:], many[:3]).T)
    assert together.diagonal() == pytest.approx(0, abs=1e-12)


def blobs(rng):
    centres = np.array([[-6, -2], [-6, 3], [5, -3], [6, 3]])
    return (centres[rng.choice(4, 800, p=[0.1, 0.2, 0.3, 0.4])] + rng.normal(0, 0.7, (800, 2))).astype(np.float32)


def test_batched_em_fits_each_set_as_well_as_scikit_learn():
    rng = np.random.default_rng(2)
    sets = np.stack([blobs(rng), blobs(rng)[:, ::-1] * 2])
    fitted = density.fit(sets, 4, floor=1e-3)
    for number, points in enumerate(sets):
        reference = GaussianMixture(4, covariance_type="diag", n_init=3, random_state=0).fit(points).score(points)
        assert np.log(values_at(fitted[number : number + 1], points)).mean() > reference - 0.02


def test_reducing_the_mixtures_of_parts_gives_the_mixture_of_the_whole():
    points = blobs(np.random.default_rng(3))
    whole = density.fit(points[None], 4, floor=0.1)
    parts = density.fit(points.reshape(4, 200, 2), 4, floor=0.1)
    means, spreads = parts.means.reshape(1, 16, 2), parts.variances.reshape(1, 16, 2)
    reduced = density.fit(means, 4, floor=0.1, weights=parts.weights.reshape(1, 16), spreads=spreads)
    assert density.unit_distances(density.unit(whole), density.unit(reduced)).item() < 0.01


def test_points_of_no_weight_do_not_count_and_identical_points_have_a_density():
    points = np.concatenate([np.ones((1, 5, 3)), np.full((1, 5, 3), 50)], axis=1).astype(np.float32)
    fitted = density.fit(points, 2, floor=0.5, weights=np.repeat([[1, 0]], 5, axis=1))
    assert fitted.means == pytest.approx(1)
    assert fitted.variances == pytest.approx(0.5)
