import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from skoutlierprob.classifiers import PooledLDA

# From R: predict(MASS::lda(X[1:20, ], y[1:20]), X[21:23, ])$posterior, on `waves(n_genes)`.
MASS_POSTERIORS = {
    5: [
        [0.5383421, 0.2289908, 0.2326671],
        [0.0003468898, 0.9996288, 2.42992e-05],
        [0.3675992, 0.5435614, 0.08883937],
    ],
    60: [
        [0.5627625, 0.1450143, 0.2922232],
        [0.5959321, 0.3433739, 0.06069399],
        [0.2526589, 0.6452732, 0.1020679],
    ],
}


def waves(n_genes):
    """Three classes, from a formula that does not depend on NumPy's random numbers."""
    samples, genes = np.ogrid[1:24, 1 : n_genes + 1]
    y = np.arange(23) % 3
    return np.sin(samples**2 * genes + genes**2) + 0.2 * np.cos(genes * y[:, None]), y


@pytest.mark.parametrize("n_genes", MASS_POSTERIORS)
def test_posteriors_equal_those_of_mass(n_genes):
    X, y = waves(n_genes)
    ours = PooledLDA().fit(X[:20], y[:20]).predict_proba(X[20:])
    assert_allclose(ours, MASS_POSTERIORS[n_genes], rtol=1e-5)


@pytest.mark.parametrize("fault", [None, "copied genes", "copied samples", "constant gene"])
@pytest.mark.parametrize("n_genes", [4, 36, 37, 38, 40, 300])  # There are 37 degrees of freedom.
def test_the_rule_equals_scikit_learns(n_genes, fault):
    rng = np.random.default_rng(n_genes)
    y = np.arange(60) % 3
    X = (rng.normal(size=(60, n_genes)) + 0.3 * y[:, None]) * rng.uniform(0.1, 10, n_genes) + 8
    if fault == "copied genes":
        X[:, 2] = X[:, 0] - 2 * X[:, 1]
    elif fault == "copied samples":
        X[:9] = X[9:18]
    elif fault == "constant gene":
        X[:40, 1] = 3
    ours = PooledLDA([1 / 3] * 3).fit(X[:40], y[:40])
    theirs = LinearDiscriminantAnalysis(priors=[1 / 3] * 3).fit(X[:40], y[:40])
    assert_array_equal(ours.predict(X[40:]), theirs.predict(X[40:]))
    # Releases of scikit-learn divide the covariance by 40 samples or by 37 degrees of freedom.
    scores = theirs.decision_function(X[40:])
    gaps = [ours.predict_proba(X[40:]) - softmax(scores * s, axis=1) for s in (1, 37 / 40)]
    assert min(np.abs(gap).max() for gap in gaps) < 1e-7


def test_constant_genes_leave_the_priors():
    model = PooledLDA().fit(np.full((8, 20), 0.1), [0] * 6 + [1] * 2)
    assert_allclose(model.predict_proba(np.ones((1, 20))), [[0.75, 0.25]])
