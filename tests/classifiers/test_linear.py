import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import norm, ttest_ind
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import PredefinedSplit
from sklearn.svm import SVC

from skoutlierprob._kernels.svm.platt_scaling import couple_pairs, fit_sigmoid
from skoutlierprob.classifiers import CompoundCovariate, DiagonalLDA, PlattSVM, make_preset


def classes(sizes, n_genes=12, seed=0):
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = rng.normal(size=(len(y), n_genes)) + rng.normal(0, 0.7, (len(sizes), n_genes))[y]
    return X * rng.uniform(0.1, 10, n_genes) + 8, y


@pytest.mark.parametrize("n_genes", [5, 100])
def test_svm_equals_scikit_learns_calibrated_svc(n_genes):
    X, y = classes([30, 22], n_genes)
    standard = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    folds = PredefinedSplit(np.arange(52) % 5)
    reference = CalibratedClassifierCV(SVC(kernel="linear", C=10), cv=folds, ensemble=False)
    expected = reference.fit(standard, y).predict_proba(standard)
    assert_allclose(PlattSVM().fit(X, y).predict_proba(X), expected, atol=2e-3)


def test_each_pair_of_a_multiclass_svm_is_svcs_hyperplane():
    X, y = classes([20, 25, 15, 20], 30)
    scales = X.std(axis=0, ddof=1)
    theirs = SVC(kernel="linear", C=10).fit((X - X.mean(axis=0)) / scales, y).coef_
    model = PlattSVM().fit(X, y)
    for ours, expected in zip(model.coef_ * scales, theirs, strict=True):
        assert np.corrcoef(ours, -expected)[0, 1] > 0.9999
    assert model.score(X, y) == 1


def test_copies_of_samples_do_not_make_the_svm_sure_of_noise():
    rng = np.random.default_rng(0)
    X, y = np.tile(rng.normal(size=(42, 300)), (2, 1)), np.arange(84) % 2
    chances = PlattSVM().fit(X, y).predict_proba(X)[np.arange(84), y]
    assert chances.mean() < 0.9


def test_the_sigmoid_does_not_magnify_the_solvers_tolerance():
    positive = np.arange(60) < 18
    decisions = -1 + 1e-7 * (positive + np.random.default_rng(0).normal(size=60))
    slope, _ = fit_sigmoid(decisions, positive, np.ones(60))
    assert abs(slope) < 10


def test_coupling_recovers_consistent_probabilities():
    truth = np.random.default_rng(0).dirichlet(np.ones(4), 10)
    first, second = np.triu_indices(4, 1)
    assert_allclose(couple_pairs(truth[:, first] / (truth[:, first] + truth[:, second]), 4), truth)


@pytest.mark.parametrize("sizes", [[1, 1], [1, 9], [2, 2], [3, 1, 8]])
def test_svm_copes_with_tiny_classes(sizes):
    X, y = classes(sizes, 40)
    X[:, 0] = 3.3
    assert_allclose(PlattSVM().fit(X, y).predict_proba(X).sum(axis=1), 1)


@pytest.mark.parametrize("priors", [None, [0.2, 0.3, 0.5]])
def test_diagonal_lda_is_bayes_rule_with_pooled_variances(priors):
    X, y = classes([10, 20, 15])
    means = np.array([X[y == label].mean(axis=0) for label in range(3)])
    scales = np.sqrt(((X - means[y]) ** 2).sum(axis=0) / 42)
    densities = norm.logpdf(X[:, None], means, scales).sum(axis=2)
    expected = softmax(densities + np.log(priors or np.bincount(y)), axis=1)
    with_constant = np.column_stack([X, np.full(45, 0.1)])
    assert_allclose(
        DiagonalLDA(priors).fit(with_constant, y).predict_proba(with_constant), expected
    )


def test_compound_covariate_follows_its_definition():
    X, y = classes([12, 25], 3)
    sums = X @ ttest_ind(X[y == 1], X[y == 0]).statistic
    expected = sums - (sums[y == 0].mean() + sums[y == 1].mean()) / 2
    model = CompoundCovariate().fit(X, y)
    assert_allclose(model.decision_function(X), expected)
    assert_array_equal(model.predict(X), expected > 0)


def test_an_unknown_preset_lists_the_known_ones():
    with pytest.raises(ValueError, match="svm, rf, lda"):
        make_preset("tree")


def test_the_svm_takes_many_small_classes_without_a_warning():
    y = np.repeat(np.arange(30), 2)
    X = np.eye(30)[y] + np.random.default_rng(0).normal(0, 0.01, (60, 30))
    assert_array_equal(PlattSVM().fit(X, y).predict(X), y)
