"""What C, D and E leave out with the default detector."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from skoutlierprob import BootstrapOutlierProbability, ModeratedTSelector, compare_strategies
from skoutlierprob.classifiers import DiagonalLDA
from skoutlierprob.detection import NewSampleGuard, UnjudgedClassWarning

NOISY = [0, 1]
SWAPPED = [2, 3, 4]


def cohort():
    rng = np.random.default_rng(0)
    y = np.arange(72) % 2
    X = rng.normal(size=(72, 400))
    X[:, :80] += 1.5 * y[:, None]
    X[NOISY] += rng.normal(0, 3, (2, 400))
    y[SWAPPED] = 1 - y[SWAPPED]
    return X, y


X, Y = cohort()


@pytest.fixture(scope="module")
def result():
    options = {"classifiers": "dlda", "n_genes": 20, "strategies": "ACDE", "n_repeats": 8}
    return compare_strategies(X, Y, decline_rate=0.1, random_state=0, **options)


def test_c_keeps_the_doubtful_labels_that_d_removes(result):
    assert np.flatnonzero(result.excluded["C"]).tolist() == NOISY
    assert np.flatnonzero(result.removal_frequency() > 0.5).tolist() == NOISY + SWAPPED
    path = result.threshold_path()
    assert path.loc[("C", 0.5), "n_removed"] == len(NOISY)
    assert path.loc[("D", 0.5), "n_removed"] == result.training_removals()["n_removed"].mean()


def test_c_and_d_share_their_models_when_they_keep_the_same_rows():
    sizes = []

    class Counting(DiagonalLDA):
        def fit(self, X, y):
            sizes.append(len(y))
            return super().fit(X, y)

    rows = np.setdiff1d(np.arange(72), SWAPPED)
    split = [(np.arange(50), np.arange(50, 69))]
    options = {"classifiers": {"counting": Counting()}, "n_genes": 20, "random_state": 0}
    compare_strategies(X[rows], Y[rows], cv=split, **options)
    assert sizes == [50, 48]


def test_errors_fall_on_the_doubtful_labels(result):
    table = result.errors_by_kind()
    rates = result.misclassification()["A"]
    assert table["n_samples"].tolist() == [3, 2, 67]
    assert table.loc["label_conflict", "n_errors"] == rates[SWAPPED].sum() > 0
    assert table.loc["label_conflict", "share_of_errors"] == pytest.approx(
        rates[SWAPPED].sum() / rates.sum()
    )


def test_e_is_d_on_the_samples_that_a_guard_of_the_training_set_lets_through(result):
    expected = []
    for train, test in result.splits:
        removed = BootstrapOutlierProbability(random_state=0).fit(X[train], Y[train]).outlier_mask_
        guard = NewSampleGuard(0.1).fit(X[train], Y[train], outliers=removed)
        declined = guard.assess(X[test])["declined"].to_numpy()
        model = make_pipeline(ModeratedTSelector(20), DiagonalLDA())
        model.fit(X[train[~removed]], Y[train[~removed]])
        expected.append([declined.mean(), model.score(X[test[~declined]], Y[test[~declined]])])
    scores = result.scores.set_index("strategy")
    assert_allclose(scores.loc["E", ["declined", "accuracy"]], expected)
    assert scores.loc["E", "declined"].any()
    assert not scores.loc[["A", "C", "D"], "declined"].any()


def test_the_decline_curve_runs_from_d_through_e(result):
    curve = result.decline_curve()
    means = result.scores.groupby("strategy")[curve.columns].mean()
    assert_allclose(curve.loc[0], means.loc["D"])
    assert_allclose(curve.loc[0.1], means.loc["E"])
    assert curve["declined"].is_monotonic_increasing
    assert curve.loc[0.5, "declined"] == pytest.approx(0.5, abs=0.12)


def test_differences_cover_balanced_accuracy(result):
    gaps = result.differences("balanced_accuracy")
    assert gaps.index.get_level_values("strategy").tolist() == ["C", "D", "E"]
    assert gaps[["mean", "low", "high"]].notna().all(axis=None)


def test_training_sets_too_small_to_judge_are_recorded(result):
    counts = result.training_removals()
    pd.testing.assert_series_equal(counts["n_judged"], counts["n_samples"], check_names=False)
    options = {"classifiers": "dlda", "n_genes": 20, "n_repeats": 3, "random_state": 0}
    with pytest.warns(UnjudgedClassWarning):
        small = compare_strategies(X[10:22], Y[10:22], detector="bagplot", **options)
    assert small.training_removals()["n_judged"].tolist() == [0, 0, 0]
