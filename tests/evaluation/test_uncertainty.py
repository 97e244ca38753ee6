"""Means, intervals and the test against guessing, for each way of splitting."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics, model_selection
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from skoutlierprob import ModeratedTSelector, compare_strategies
from skoutlierprob.classifiers import DiagonalLDA

Y = np.arange(48) % 2
X = np.random.default_rng(0).normal(size=(48, 40)) + 0.3 * Y[:, None]
MODEL = make_pipeline(ModeratedTSelector(10), DiagonalLDA())


def compare(X=X, y=Y, **options):
    defaults = {"strategies": "A", "classifiers": "dlda", "n_genes": 10, "random_state": 0}
    return compare_strategies(X, y, **defaults | options)


def summary(result):
    return result.summary().loc["A"].droplevel(["classifier", "n_genes"])


def exact_interval(hits):
    return stats.binomtest(int(hits.sum()), len(hits)).proportion_ci()


def test_leave_one_out_is_pooled():
    cv = model_selection.LeaveOneOut()
    chances = model_selection.cross_val_predict(MODEL, X, Y, cv=cv, method="predict_proba")[:, 1]
    called = chances > 0.5
    table = summary(compare(cv=cv))
    expected = {
        "rmse": metrics.root_mean_squared_error(Y, chances),
        "mae": metrics.mean_absolute_error(Y, chances),
        "roc_auc": metrics.roc_auc_score(Y, chances),
        "ppv": metrics.precision_score(Y, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(Y, called),
    }
    assert_allclose(table.loc[list(expected), "mean"], list(expected.values()))
    assert_allclose(table.loc["accuracy", ["low", "high"]], exact_interval(called == Y))


def test_repeated_folds_are_summed_up_by_repetition():
    cv = model_selection.RepeatedStratifiedKFold(n_splits=4, n_repeats=5, random_state=0)
    by_repetition = model_selection.cross_val_score(MODEL, X, Y, cv=cv).reshape(5, 4).mean(axis=1)
    ends = np.quantile(by_repetition, [0.025, 0.975])
    for splits in (cv, list(cv.split(X, Y))):
        result = compare(cv=splits)
        assert result.spread == "repetitions"
        expected = [by_repetition.mean(), *ends, stats.sem(by_repetition), 20, 0]
        assert_allclose(summary(result).loc["accuracy"], expected)


def test_a_single_split_has_binomial_intervals():
    train, test = np.arange(24), np.arange(24, 48)
    called = MODEL.fit(X[train], Y[train]).predict(X[test])
    right = called == Y[test]
    result = compare(cv=[(train, test)])
    ends = summary(result)[["low", "high"]]
    assert result.spread == "binomial"
    assert_allclose(ends.loc["accuracy"], exact_interval(right))
    assert_allclose(ends.loc["sensitivity"], exact_interval(right[Y[test] == 1]))
    assert_allclose(ends.loc["npv"], exact_interval(right[called == 0]))
    assert_allclose(result.recall().loc[("A", 0), ["low", "high"]], ends.loc["specificity"])
    assert ends.loc[["roc_auc", "brier"]].isna().all(axis=None)


def test_copies_of_a_sample_make_no_interval_narrower():
    apart = X + 9 * Y[:, None]
    once = compare(apart, cv=[(np.arange(24), np.arange(24, 48))])
    copies = np.arange(48).repeat(3)
    thrice = compare(
        apart[copies], Y[copies], groups=copies, cv=[(np.arange(72), np.arange(72, 144))]
    )
    assert summary(once).loc["accuracy", "low"] < 0.9
    assert_allclose(summary(thrice)["low"], summary(once)["low"])
    pd.testing.assert_frame_equal(thrice.against_guessing(), once.against_guessing())


@pytest.mark.parametrize(
    ("sizes", "n_genes", "splits"),
    [((30, 8), 60, {"n_repeats": 8}), ((12, 12), 2, {"cv": 4})],
    ids=["unequal", "few genes"],
)
def test_meaningless_labels_seldom_beat_guessing(sizes, n_genes, splits):
    y = np.repeat([0, 1], sizes)
    cohorts = np.random.default_rng(0).normal(size=(50, len(y), n_genes))
    rows = pd.concat(
        compare(noise, y, class_weight="balanced", **splits).against_guessing() for noise in cohorts
    )
    assert rows["balanced_accuracy"].mean() == pytest.approx(0.5, abs=0.04)
    assert rows["beats_guessing"].sum() <= 2
    assert (rows["pvalue"] < 0.2).mean() <= 0.25


def test_more_splits_are_no_more_evidence():
    few, many = (compare(n_repeats=n).against_guessing().loc["A"] for n in (15, 150))
    assert many["beats_guessing"]
    assert many["high"] - many["low"] > 0.85 * (few["high"] - few["low"])


def test_a_high_accuracy_on_unequal_classes_is_set_beside_guessing():
    y = (np.arange(48) < 6).astype(int)
    timid = {"timid": LogisticRegression(C=1e-4)}
    row = compare(y=y, classifiers=timid, n_repeats=4).against_guessing().loc["A"]
    assert row["accuracy"] == row["guessing_accuracy"] == 42 / 48
    assert row["balanced_accuracy"] == row["guessing_balanced_accuracy"] == 0.5
    assert not row["beats_guessing"]


def test_class_weights_reach_presets_and_estimators_and_costs_are_counted():
    y = (np.arange(48) < 12).astype(int)
    values = X - 0.3 * Y[:, None] + 0.8 * y[:, None]
    models = {"preset": "lda", "own": LogisticRegression(C=0.01)}
    options = {"classifiers": models, "n_genes": 1, "n_repeats": 6, "costs": [[0, 0], [4, 0]]}
    plain, weighted = (
        compare(values, y, class_weight=weights, **options).scores.groupby("classifier")
        for weights in (None, "balanced")
    )
    assert (weighted["sensitivity"].mean() > plain["sensitivity"].mean()).all()
    assert_allclose(weighted["cost"].mean(), 1 - weighted["sensitivity"].mean())
