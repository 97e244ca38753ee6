import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import median_abs_deviation

from skoutlierprob._kernels.lanes.vector_type import WIDTH, lane_table, load, store
from skoutlierprob._kernels.lanes.weighted_median import twice_median
from skoutlierprob._kernels.statistics.medians import MAD_TO_SD, median_and_scale


def columns(rng, n):
    """Smooth, heavy-tailed, tied, constant and two-humped values."""
    values = rng.normal(size=(n, WIDTH))
    values[:, :3] = rng.standard_cauchy((n, 3)) ** 3
    values[:, 3:8] = np.round(values[:, 3:8] * np.arange(5))
    values[:, 8:10] += 1e4 * rng.integers(2, size=(n, 2))
    return values


@njit
def lane_medians(table, weights, bounds):
    low, high, probe = load(bounds, 0), load(bounds, 1), load(bounds, 2)
    found = twice_median(table, weights, weights.sum(), low, high, probe, low)
    store(bounds, 0, found)
    return bounds[0] / 2


@pytest.mark.parametrize("n", [2, 4, 6, 30, 500])
def test_lane_medians_equal_those_of_the_repeated_rows(n):
    rng = np.random.default_rng(n)
    for _ in range(20):
        table, bounds, weights = lane_table(n), lane_table(3), rng.integers(1, 5, n)
        table[:] = columns(rng, n)
        bounds[:] = table.min(axis=0), table.max(axis=0), rng.normal(0, 3, WIDTH)
        expected = np.median(np.repeat(table, weights, axis=0), axis=0)
        assert_array_equal(lane_medians(table, weights.astype(np.float32), bounds), expected)


@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 30, 31])
def test_median_and_scale_equal_scipy(n):
    values = columns(np.random.default_rng(n), n).T
    centres, scales = median_and_scale(values)
    assert_allclose(centres, np.median(values, axis=1))
    assert_allclose(scales, MAD_TO_SD * median_abs_deviation(values, axis=1))
