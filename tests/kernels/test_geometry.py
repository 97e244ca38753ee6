import numpy as np
import pytest
from numpy.testing import assert_allclose

from skoutlierprob._kernels.linalg.geometry import Geometry
from skoutlierprob._kernels.ridge.leave_one_out import fit_ridge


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


@pytest.mark.parametrize("shape", [(12, 30), (40, 3), (40, 17), (210, 220)])
def test_held_out_values_equal_explicit_refits(shape):
    rng = np.random.default_rng(0)
    X, targets = rng.normal(5, size=shape), rng.normal(size=(shape[0], 2))
    core, outside = np.arange(2, len(X) - 2), np.array([0, 1, len(X) - 2, len(X) - 1])
    trusted = core % 5 > 0
    geometry = Geometry(X)
    ridge = fit_ridge(geometry, core, 3 / geometry.unit**2)

    def mix_of(others, row):
        others = others[others != row]
        mean = X[others].mean(axis=0)
        centred = X[others] - mean
        system = centred @ centred.T + 3 * np.eye(len(others))
        return others, np.linalg.solve(system, centred @ (X[row] - mean)) + 1 / len(others)

    for rows, found in [(core, ridge.core_residuals()), (outside, ridge.residuals(outside))]:
        for row, left, leverage in zip(rows, *found, strict=True):
            others, mix = mix_of(core, row)
            assert_allclose(left * geometry.unit**2, ((X[row] - mix @ X[others]) ** 2).sum())
            assert_allclose(leverage, mix @ mix)
    for part in (trusted, trusted | True):
        for row, prediction in enumerate(ridge.predictions(targets[core], part)):
            others, mix = mix_of(core[part], row)
            assert_allclose(prediction, mix @ targets[others])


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
