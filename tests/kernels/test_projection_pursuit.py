import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import median_abs_deviation

from skoutlierprob._kernels.robust_pca.projection_pursuit import robust_axes, spatial_median


@pytest.mark.parametrize("n", [4, 5, 16, 17, 31, 64, 101])
def test_first_axis_is_at_least_as_wide_as_any_angle_of_the_first_sweep(n):
    points = np.random.default_rng(n).normal(size=(n, 2))
    axis = robust_axes(points, np.ones(n, int), 1)[:, 0]
    angles = np.linspace(0, np.pi, 25)
    widths = median_abs_deviation(points @ [np.cos(angles), np.sin(angles)])
    assert median_abs_deviation(points @ axis) >= widths.max() * (1 - 1e-6)


def test_axes_are_orthonormal_and_ignore_outliers():
    rng = np.random.default_rng(0)
    rotation = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    points = rng.normal(size=(600, 6)) * [20, 6, 1, 1, 1, 1]
    points[:30, 5] += 500
    axes = robust_axes(points @ rotation, np.ones(600, int), 3)
    assert_allclose(axes.T @ axes, np.eye(3), atol=1e-9)
    assert (np.abs(np.diag(rotation @ axes))[:2] > 0.9).all()


def test_spatial_median_balances_the_weighted_pulls():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(20, 5)), rng.integers(1, 4, 20)
    rays = points - spatial_median(points, weights)
    assert_allclose(weights @ (rays / np.linalg.norm(rays, axis=1)[:, None]), 0, atol=1e-7)


def test_spatial_median_can_rest_on_a_data_point():
    points = np.array([[0.0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
    assert_allclose(spatial_median(points, np.ones(5, int)), 0, atol=1e-12)
