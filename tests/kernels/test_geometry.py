import numpy as np
import pytest
from numpy.testing import assert_allclose

from skoutlierprob._kernels.linalg.geometry import Geometry


@pytest.mark.parametrize("shape", [(30, 5), (30, 25), (30, 9000), (520, 600)])
@pytest.mark.parametrize("centred", [True, False])
def test_projection_equals_the_svd_of_the_repeated_rows(shape, centred):
    rng = np.random.default_rng(0)
    X = rng.normal(8, 1, (shape[0] + 4, shape[1]))
    counts = np.bincount(rng.integers(shape[0], size=shape[0]))
    rows = np.flatnonzero(counts)
    geometry = Geometry(X)
    scores, norms = geometry.project(rows, counts[rows], 2, centred=centred)

    resample = np.repeat(X[rows], counts[rows], axis=0)
    origin = resample.mean(axis=0) * centred
    axes = np.linalg.svd(resample - origin, full_matrices=False)[2][:2]
    assert_allclose(np.abs(scores) * geometry.unit, np.abs((X - origin) @ axes.T), atol=1e-7)
    assert_allclose(norms * geometry.unit**2, ((X - origin) ** 2).sum(axis=1))


@pytest.mark.parametrize("shape", [(9, 40), (9, 2)])
def test_products_take_positions_as_numpy_does(shape):
    X = np.random.default_rng(0).normal(size=shape)
    geometry, rows = Geometry(X), np.arange(9) % 2 == 0
    points = (X - geometry.centre) / geometry.unit
    assert_allclose(geometry.products([-1, 2], rows), points[[-1, 2]] @ points[rows].T)
    amounts = np.arange(10.0).reshape(5, 2)
    assert_allclose(
        geometry.mix([-1, 2], rows, amounts), geometry.products([-1, 2], rows) @ amounts
    )
    with pytest.raises(IndexError):
        geometry.products([9], rows)
