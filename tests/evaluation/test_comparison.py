import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.base import clone
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline

from skoutlierprob import (
    BootstrapOutlierProbability,
    ModeratedTSelector,
    RepeatedHoldout,
    StrategyScorer,
    compare_strategies,
)
from skoutlierprob.classifiers import DiagonalLDA
from skoutlierprob.datasets import make_expression_outliers

X, Y, KNOWN = make_expression_outliers(
    n_regular=27, n_outliers=3, n_genes=200, outlier_effect=0.3, as_frame=True, random_state=1
)
MODEL = make_pipeline(ModeratedTSelector(40), DiagonalLDA())


def compare(threshold=0.5):
    return compare_strategies(
        X,
        Y,
        detector=BootstrapOutlierProbability("pca_grid", n_bootstrap=40, threshold=threshold),
        known_outliers=KNOWN,
        classifiers=["dlda", "ccp"],
        n_genes=[5, 40],
        cv=RepeatedHoldout(12),
        random_state=0,
    )


@pytest.fixture(scope="module")
def result():
    return pickle.loads(pickle.dumps(compare()))


@pytest.fixture(scope="module")
def fitted(result):
    return [clone(MODEL).fit(X.iloc[train], Y.iloc[train]) for train, _ in result.splits]


def repeats(result, strategy, metric="brier"):
    rows = result.scores.query("strategy == @strategy and classifier == 'dlda' and n_genes == 40")
    return rows[metric].to_numpy()


def test_summary(result):
    values = repeats(result, "C")
    expected = [values.mean(), *np.quantile(values, [0.025, 0.975]), stats.sem(values), 12, 0]
    assert_allclose(result.summary().loc["C", "dlda", 40, "brier"], expected)
    assert "positive class 'group_2'" in repr(result)
    assert result.reference_model() == ("dlda", 40)


def test_differences_use_the_corrected_variance(result):
    gaps = repeats(result, "B") - repeats(result, "A")
    error = np.sqrt((1 / 12 + 20 / 40) * gaps.var(ddof=1))
    interval = stats.t.interval(0.95, 11, gaps.mean(), error)
    pvalue = 2 * stats.t.sf(abs(gaps.mean()) / error, 11)
    row = result.differences().loc["B", "dlda", 40, "brier"]
    assert_allclose(row, [gaps.mean(), *interval, pvalue, 12, 0])


def test_gain_sources_add_up_and_match_the_scorer(result):
    flagged = X.index[result.detector.outlier_mask_]
    assert len(flagged)
    scoring = StrategyScorer(leave_out={"C": flagged})
    scores = cross_validate(MODEL, X, Y, cv=result.splits, scoring=scoring)
    easier = np.mean(scores["test_neg_brier"] - scores["test_C_neg_brier"])
    total = np.mean(repeats(result, "C") - repeats(result, "A"))
    assert_allclose(
        result.gain_sources().loc["C", "dlda", 40, "brier"], [easier, total - easier, total]
    )


def test_confusion_and_misclassification_count_the_predictions(result, fitted):
    predicted = pd.concat(
        pd.Series(model.predict(X.iloc[test]), X.index[test])
        for model, (_, test) in zip(fitted, result.splits, strict=True)
    )
    truth = Y[predicted.index]
    assert_allclose(result.confusion().loc["A"], confusion_matrix(truth, predicted))
    expected = (predicted != truth).groupby(level=0).mean()
    table = result.misclassification()
    assert_allclose(table.loc[expected.index, "A"], expected)
    assert table.loc[KNOWN.index[KNOWN], "B"].isna().all()


def test_the_mean_roc_curve_encloses_the_mean_auc(result):
    for strategy, curve in result.roc_curves().items():
        auc = repeats(result, strategy, "roc_auc").mean()
        assert np.trapezoid(curve, curve.index) == pytest.approx(auc, abs=0.005)


def test_gene_tables(result, fitted):
    expected = pd.Series(np.mean([model[0].get_support() for model in fitted], axis=0), X.columns)
    frequency = result.gene_frequency()
    assert_allclose(frequency["A"].reindex(X.columns, fill_value=0), expected)

    shifts, overlap = result.rank_shifts("B"), result.gene_overlap().loc["B"]
    in_a, in_b = shifts["rank_A"] <= 40, shifts["rank_other"] <= 40
    assert in_a.sum() == in_b.sum() == 40
    assert overlap["jaccard"] == (in_a & in_b).sum() / len(shifts) < 1
    assert shifts.loc[in_a, "frequency_A"].min() >= shifts.loc[~in_a, "frequency_A"].max()
    assert_allclose(shifts["frequency_shift"], (frequency["B"] - frequency["A"])[shifts.index])


def test_the_threshold_path_equals_separate_runs(result):
    path = result.threshold_path([0.15, 0.5])
    for threshold, run in {0.5: result, 0.15: compare(0.15)}.items():
        for strategy in "ACD":
            assert path.loc[(strategy, threshold), "brier"] == pytest.approx(
                repeats(run, strategy).mean()
            )
        assert path.loc[("C", threshold), "n_removed"] == run.detector.outlier_mask_.sum()
    assert path.loc[("D", 0.15), "n_removed"] > path.loc[("D", 0.5), "n_removed"] > 0


def test_the_default_threshold_path_does_not_detect_again(result, monkeypatch):
    afresh = result.threshold_path([0.1, 0.11])
    monkeypatch.setattr(BootstrapOutlierProbability, "fit", None)
    recorded = result.threshold_path()
    pd.testing.assert_frame_equal(recorded.xs(0.1, level=1), afresh.xs(0.1, level=1))


def test_recall_is_sensitivity_and_specificity_by_name(result):
    recall = result.recall().loc["C"]
    summary = result.summary(classifier="dlda", n_genes=40).loc["C", "dlda", 40]
    statistics = ["mean", "low", "high"]
    assert_allclose(recall.loc["group_2", statistics], summary.loc["sensitivity", statistics])
    assert_allclose(recall.loc["group_1", statistics], summary.loc["specificity", statistics])
    assert recall["mean"].mean() == pytest.approx(summary.loc["balanced_accuracy", "mean"])


def test_d_removes_the_outliers_most_often(result):
    often = result.removal_frequency() > 0.1
    assert often.any()
    assert KNOWN[often].all()


def test_unknown_choices_list_the_known_ones(result):
    with pytest.raises(ValueError, match=r"n_genes must be one of \[5, 40\]"):
        result.roc_curves(n_genes=50)
    with pytest.raises(ValueError, match="metric must be one of"):
        result.summary("f1")
