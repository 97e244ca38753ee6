import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit
from sklearn.svm import SVC

from skoutlierprob._kernels.svm.platt_scaling import fit_sigmoid
from skoutlierprob.classifiers import PRESETS, PlattSVM, make_preset


def draw(sizes, seed):
    y = np.repeat(["common", "rare"], sizes)
    return np.random.default_rng(seed).normal(size=(len(y), 4)) + 0.6 * (y == "rare")[:, None], y


def recalls_and_mean_probability(name, class_weight):
    """On equally many new samples of each class, after training on 99 against 15."""
    new, truth = draw([300, 300], 99)
    results = []
    for seed in range(10):
        model = make_preset(name, seed, class_weight).fit(*draw([99, 15], seed))
        rare = model.predict_proba(new)[:, 1]
        is_right = (rare > 0.5) == (truth == "rare")
        results.append([is_right[:300].mean(), is_right[300:].mean(), rare.mean()])
    return np.mean(results, axis=0)


@pytest.mark.parametrize("name", PRESETS)
def test_balanced_weights_treat_both_classes_alike(name):
    common, rare, probability = recalls_and_mean_probability(name, "balanced")
    assert abs(common - rare) < 0.15
    assert (common + rare) / 2 > 0.65  # Bayes' rule reaches 0.73.
    assert probability == pytest.approx(0.5, abs=0.05)
    if name != "ccp":
        common, rare, _ = recalls_and_mean_probability(name, None)
        assert common - rare > 0.6


@pytest.mark.parametrize("name", ["svm", "rf", "lda", "dlda"])
def test_a_dict_of_the_balancing_weights_equals_balanced(name):
    X, y = draw([90, 30], 0)
    by_name = make_preset(name, 0, "balanced").fit(X, y)
    by_dict = make_preset(name, 0, {"common": 2 / 3, "rare": 2, "absent": 5}).fit(X, y)
    assert_allclose(by_dict.predict_proba(X), by_name.predict_proba(X))


@pytest.mark.parametrize("name", ["lda", "dlda", "ccp"])
def test_weights_multiply_the_odds_of_the_discriminants(name):
    X, y = draw([40, 20], 0)
    plain, weighted = (make_preset(name, 0, w).fit(X, y) for w in (None, {"rare": 3}))
    shift = logit(weighted.predict_proba(X)[:, 1]) - logit(plain.predict_proba(X)[:, 1])
    assert_allclose(shift, np.log(3))


def test_the_weighted_machine_is_svcs():
    X, y = draw([99, 15], 0)
    scales = X.std(axis=0, ddof=1)
    theirs = SVC(kernel="linear", C=10, class_weight="balanced", tol=1e-6).fit(X / scales, y)
    ratios = PlattSVM(class_weight="balanced").fit(X, y).coef_ * scales / theirs.coef_
    assert_allclose(ratios, ratios.mean(), rtol=1e-2)


def test_a_balanced_sigmoid_of_useless_decisions_gives_even_odds():
    positive = np.arange(114) < 15
    _, intercept = fit_sigmoid(np.zeros(114), positive, np.where(positive, 99.0, 15.0))
    assert intercept == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("bad", ["equal", [1, 2], {"rare": 0}, {"rare": np.nan}, {"Rare": 2}])
def test_bad_weights_are_refused(bad):
    with pytest.raises(ValueError, match="class_weight"):
        make_preset("dlda", class_weight=bad).fit(*draw([5, 5], 0))
