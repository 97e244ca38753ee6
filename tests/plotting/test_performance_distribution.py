import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from skoutlierprob import compare_strategies
from skoutlierprob.datasets import make_expression_outliers
from skoutlierprob.plotting import PerformanceDistributionDisplay


def medians(display, strategy):
    return [line.get_ydata()[0] for line in display.boxes_[strategy]["medians"]]


def test_boxes_hold_each_data_sets_mean():
    results = []
    for seed in range(3):
        X, y, known = make_expression_outliers(n_regular=15, n_genes=100, random_state=seed)
        models = {"classifiers": ["lda", "dlda"], "n_genes": [5, 20], "cv": 2}
        results.append(compare_strategies(X, y, known_outliers=known, strategies="AB", **models))
    display = PerformanceDistributionDisplay.from_comparisons(
        iter(results), "brier", classifier="dlda", ax=Figure().subplots()
    )
    for strategy in "AB":
        chosen = f"strategy == '{strategy}' and classifier == 'dlda'"
        means = [r.scores.query(chosen).groupby("n_genes")["brier"].mean() for r in results]
        assert_allclose(medians(display, strategy), np.median(means, axis=0))
    assert [label.get_text() for label in display.ax_.get_xticklabels()] == ["5", "20"]


def test_undefined_means_are_left_out():
    columns = pd.MultiIndex.from_tuples([(10, "A"), (20, "A"), (20, "C")])
    means = pd.DataFrame([[0.5, 0.6, np.nan], [0.7, 0.8, 0.9]], columns=columns)
    means.columns.names = ["n_genes", "strategy"]
    display = PerformanceDistributionDisplay(means, metric="ppv").plot(Figure().subplots())
    assert_allclose(medians(display, "A"), [0.6, 0.7])
    assert_allclose(medians(display, "C"), [np.nan, 0.9])


def test_no_comparison_is_refused():
    with pytest.raises(ValueError, match="comparisons is empty"):
        PerformanceDistributionDisplay.from_comparisons([])
