import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from skoutlierprob._kernels.svm.sequential_minimal_optimisation import solve_duals


@pytest.mark.parametrize("cost", [1e-3, 1, 10])
@pytest.mark.parametrize("shape", [(2, 1), (7, 1), (40, 300), (150, 12), (400, 3)])
def test_a_fit_and_a_warm_refit_reach_the_optimum_of_svc(shape, cost):
    rng = np.random.default_rng(shape[0])
    signs = np.where(np.arange(shape[0]) % 3 == 1, 1.0, -1.0)
    X = np.round(rng.normal(size=shape) + 0.4 * signs[:, None], 1)
    kernel, duals = X @ X.T, np.zeros(len(X))
    for kept in (np.ones(len(X), bool), np.arange(len(X)) % 5 != 4):
        duals, offset = solve_duals(kernel, signs, cost * kept, duals)
        assert abs(duals.sum()) < 1e-9
        assert ((duals * signs >= 0) & (duals * signs <= cost * kept)).all()
        theirs = SVC(kernel="linear", C=cost, tol=1e-6).fit(X[kept], signs[kept])
        assert_allclose(kernel @ duals + offset, theirs.decision_function(X), atol=0.02)
