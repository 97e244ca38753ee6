import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.svm import SVC

from skoutlierprob.classifiers import (
    PRESETS,
    DiagonalLDA,
    make_preset,
    predict_answers,
    predict_path,
)

COUNTS = [70, 1, 2, 12, 30, 45, 12, 500]  # Unsorted, repeated, and beyond the ranking.


def cohort(n_classes, kind="logs"):
    rng = np.random.default_rng(0)
    y = np.array(list("abc"))[np.arange(55) % 4 % n_classes]
    X = rng.normal(size=(55, 90)) + 0.4 * (y == "a")[:, None]
    if kind == "tied counts":
        X = rng.poisson(np.exp(X - 1)).astype(float)
    elif kind == "copies":
        X[:8] = X[8:16]
    return X[:40], y[:40], X[40:], rng.permutation(90)[:80]


@pytest.mark.parametrize("kind", ["logs", "tied counts", "copies"])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize("name", PRESETS)
def test_a_presets_path_equals_separate_fits_and_does_without_them(
    name, class_weight, kind, monkeypatch
):
    X, y, new, ranking = cohort(2 if name == "ccp" or class_weight is None else 3, kind)
    model = make_preset(name, 0, class_weight)
    with monkeypatch.context() as patch:
        patch.setattr(type(model), "fit", None)
        path = predict_path(model, X, y, new, ranking, COUNTS)
    assert not hasattr(model, "classes_")
    for count, answers in zip(COUNTS, path, strict=True):
        genes = np.sort(ranking[:count])
        alone = clone(model).fit(X[:, genes], y)
        tolerance = 0 if name == "rf" else 1e-6
        expected = alone.predict_proba(new[:, genes])
        assert_allclose(answers.probabilities, expected, rtol=0, atol=tolerance)
        assert_array_equal(answers.labels, alone.classes_[answers.probabilities.argmax(axis=1)])
        if hasattr(alone, "decision_function"):
            assert_allclose(answers.decisions, alone.decision_function(new[:, genes]), atol=1e-6)
        else:
            assert answers.decisions is None


def test_any_classifier_gets_its_genes_in_order_and_its_fit_parameters():
    X, y, new, ranking = cohort(2)
    weights = np.linspace(0.01, 1, 40)
    (answers,) = predict_path(SVC(), X, y, new, ranking, [9], sample_weight=weights)
    genes = np.sort(ranking[:9])
    alone = SVC().fit(X[:, genes], y, sample_weight=weights)
    assert_array_equal(answers.decisions, alone.decision_function(new[:, genes]))
    assert answers.probabilities is None


def test_a_subclass_keeps_its_own_methods():
    class Stubborn(DiagonalLDA):
        def predict(self, X):
            return np.full(len(X), "b")

    X, y, new, ranking = cohort(2)
    assert set(predict_path(Stubborn(), X, y, new, ranking, [30])[0].labels) == {"b"}
    assert set(predict_answers(Stubborn().fit(X, y), new).labels) == {"b"}


@pytest.mark.parametrize("name", PRESETS)
def test_a_bad_gene_fails_only_the_sets_that_hold_it(name):
    X, y, new, ranking = cohort(2)
    X[3, ranking[10]] = np.nan
    good, bad = predict_path(make_preset(name, 0), X, y, new, ranking, [10, 11])
    assert len(good.labels) == len(new)
    assert isinstance(bad, ValueError)
    assert "NaN" in str(bad)


@pytest.mark.parametrize("ranking", [[], [0, 0], [-1], [90], [0.5], [[0]], [True]])
def test_a_bad_ranking_is_refused(ranking):
    X, y, new, _ = cohort(2)
    with pytest.raises(ValueError, match="ranking"):
        predict_path(DiagonalLDA(), X, y, new, ranking, [1])
