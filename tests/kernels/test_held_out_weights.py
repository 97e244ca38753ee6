import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from skoutlierprob._kernels.linalg.geometry import Geometry
from skoutlierprob._kernels.ridge.held_out_weights import HeldOutRidge


@pytest.mark.parametrize("n_genes", [3, 12, 80])
def test_each_sample_gets_the_fit_that_never_saw_its_group(n_genes):
    rng = np.random.default_rng(0)
    X, targets = rng.normal(size=(30, n_genes)), rng.normal(size=(30, 2))
    groups, core = rng.integers(14, size=30), rng.permutation(30)[:22]
    geometry = Geometry(X)
    ridge = HeldOutRidge(geometry, core, groups, 0.2)
    left, leverages = ridge.residuals()
    predictions = ridge.predictions(targets)

    points = X / geometry.unit
    for row in range(30):
        others = core[groups[core] != groups[row]]
        weights = Ridge(0.2).fit(points[others], np.eye(len(others))).predict(points[[row]])[0]
        assert_allclose(predictions[row], weights @ targets[others])
        assert_allclose(left[row], np.sum((points[row] - weights @ points[others]) ** 2))
        assert_allclose(leverages[row], weights @ weights)
