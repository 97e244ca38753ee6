import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from skoutlierprob._kernels.svm.active_set import Machine, Room


def solve_duals(kernel, signs, costs, start):
    machine = Machine(signs, costs, start)
    return machine.duals, *machine.solve(kernel, Room(len(signs)))


def problem(shape, shift, decimals=1):
    rng = np.random.default_rng(shape[0])
    signs = np.where(np.arange(shape[0]) % 3 == 1, 1.0, -1.0)
    return np.round(rng.normal(size=shape) + shift * signs[:, None], decimals), signs


@pytest.mark.parametrize("cost", [1e-3, 1, 10])
@pytest.mark.parametrize("shape", [(2, 1), (7, 1), (40, 300), (150, 12), (400, 3)])
def test_a_fit_and_a_warm_refit_reach_the_optimum_of_svc(shape, cost):
    X, signs = problem(shape, 0.4)
    kernel, duals = X @ X.T, np.zeros(len(X))
    for kept in (np.ones(len(X), bool), np.arange(len(X)) % 5 != 4):
        duals, offset, decisions = solve_duals(kernel, signs, cost * kept, duals)
        assert_allclose(decisions, kernel @ duals + offset, atol=1e-8)
        theirs = SVC(kernel="linear", C=cost, tol=1e-6).fit(X[kept], signs[kept])
        assert_allclose(decisions, theirs.decision_function(X), atol=5e-3)


@pytest.mark.parametrize("cost", [1e-6, 10, 1e5])
@pytest.mark.parametrize("decimals", [-2, 0, 9], ids=["constant", "tied", "continuous"])
@pytest.mark.parametrize("shape", [(60, 2), (200, 4), (120, 50), (30, 90)])
def test_the_duality_gap_closes_on_noise_with_copies_in_both_classes(shape, decimals, cost):
    X, signs = problem(shape, 0, decimals)
    X[-10:] = X[:10]
    kernel = X @ X.T
    duals, _, decisions = solve_duals(kernel, signs, np.full(len(X), cost), np.zeros(len(X)))
    assert abs(duals.sum()) < 1e-9 * cost
    assert (np.abs(duals * signs - cost / 2) <= cost / 2 * (1 + 1e-9)).all()
    half_norm = duals @ kernel @ duals / 2
    primal = half_norm + cost * np.maximum(1 - signs * decisions, 0).sum()
    assert primal == pytest.approx(signs @ duals - half_norm, rel=1e-5)
