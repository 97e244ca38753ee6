import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.neighbors import LocalOutlierFactor

from skoutlierprob import BootstrapOutlierProbability

each_detector = pytest.mark.parametrize(
    "detector", ["bagplot", "pca_grid", "residual", "label_conflict"]
)


def draw(n, seed=0, n_genes=300):
    """Alternating classes with latent factors, far apart in the first 30 genes."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4)) @ rng.normal(0, 0.5, (4, n_genes)) + rng.normal(8, 1, (n, n_genes))
    X[1::2, :30] += 6
    names = [f"s{row}" for row in range(n)]
    labels = pd.Series(np.tile(["a", "b"], n // 2), names)
    return pd.DataFrame(X, names, [f"g{column}" for column in range(n_genes)]), labels


def fit(detector, X, y=None, seed=0):
    return BootstrapOutlierProbability(detector, n_bootstrap=50, random_state=seed).fit(X, y)


@each_detector
@pytest.mark.parametrize("n_genes", [35, 300])
def test_one_at_a_time_equals_a_batch(detector, n_genes):
    X, y = draw(46, n_genes=n_genes)
    X.iloc[40:] += np.linspace(0, 3, 6)[:, None] * np.r_[np.full(30, -1), np.ones(n_genes - 30)]
    found = fit(detector, X[:40], y[:40])
    for labelled in (True, False):
        batch, *singles = (
            found.predict_outlier_probability(X[rows], y[rows] if labelled else None)
            for rows in (slice(40, 46), *(slice(row, row + 1) for row in range(40, 46)))
        )
        assert_array_equal(batch, np.concatenate(singles))
        assert batch.max() > batch.min()


@each_detector
def test_clean_new_samples_are_flagged_no_more_often_than_the_cohort(detector):
    own, new = [], []
    for seed in range(12):
        X, y = draw(360, seed)
        found = fit(detector, X[:60], y[:60], seed)
        own.append(found.outlier_mask_.mean())
        new.append((found.predict_outlier_probability(X[60:], y[60:]) > 0.5).mean())
    assert np.mean(new) <= np.mean(own) + 0.01


@each_detector
def test_a_sample_of_another_class_is_odd_only_under_the_wrong_label(detector):
    X, y = draw(82)
    X.iloc[81, :30] -= 24
    found = fit(detector, X[:80], y[:80])
    assert found.predict_outlier_probability(X[80:81], ["a"]) < 0.5
    assert found.predict_outlier_probability(X[80:81], ["b"]) > 0.9
    typical, alien = found.predict_outlier_probability(X[80:])
    assert typical < 0.5
    assert alien > 0.9


def test_gross_outliers_in_the_cohort_do_not_hide_milder_new_ones():
    X, _ = draw(62)
    X.iloc[:3] += np.random.default_rng(1).normal(0, 20, (3, 300))
    X.iloc[61] += np.random.default_rng(2).normal(0, 3, 300)
    assert fit("pca_grid", X[:60]).predict_outlier_probability(X[61:]) > 0.9


def test_the_fit_survives_pickling_and_later_changes_to_x():
    X, _ = draw(50)
    values, new = X.to_numpy()[:40].copy(), X.to_numpy()[40:] * np.linspace(1, 1.2, 10)[:, None]
    found = fit("pca_grid", values)
    expected = found.predict_outlier_probability(new)
    values[:] = 0
    assert_array_equal(pickle.loads(pickle.dumps(found)).predict_outlier_probability(new), expected)


def test_mistakes_are_named():
    X, y = draw(30)
    found = fit("bagplot", X, y)
    with pytest.raises(ValueError, match="Class 'c' is not one of"):
        found.predict_outlier_probability(X[:1], ["c"])
    with pytest.raises(ValueError, match="same order"):
        found.predict_outlier_probability(X.iloc[:, ::-1])
    with pytest.raises(ValueError, match="without labels"):
        fit("bagplot", X).predict_outlier_probability(X, y)
    with pytest.raises(ValueError, match="No sample is named 'nobody'"):
        found.explain("nobody")


@each_detector
def test_explain_lists_the_planted_genes(detector):
    X, y = draw(60)
    X["g299"] = 5.0
    X.loc["s4", ["g50", "g60", "g70"]] += [30, -25, 20]
    found = fit(detector, X, y)
    table = found.explain("s4", 5)
    assert table.index[:3].tolist() == ["g50", "g60", "g70"]
    assert table["difference"].iloc[:3].tolist() == pytest.approx([30, -25, 20], abs=4)
    assert table["value"].equals(X.loc["s4", table.index])
    assert found.explain(4, 300)["z"]["g299"] == 0


def test_a_conflict_is_explained_by_genes_that_separate_the_classes():
    X, y = draw(60)
    y["s1"] = "a"
    X.loc["s1", "g200"] += 12
    table = fit("label_conflict", X, y).explain("s1", 10)
    assert set(table.index) <= set(X.columns[:30])
    assert (table["conflicting_median"] > table["class_median"] + 2).all()


def test_any_detector_can_score_new_samples():
    X, _ = draw(30)
    found = fit(LocalOutlierFactor(3), X)
    assert found.predict_outlier_probability(X[:1] + 5).tolist() == [1]
