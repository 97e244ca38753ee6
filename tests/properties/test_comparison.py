import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from skoutlierprob import (
    BootstrapOutlierProbability,
    ModeratedTSelector,
    RepeatedHoldout,
    compare_strategies,
)
from skoutlierprob.classifiers import SmallSampleForest
from skoutlierprob.report import write_report

pytestmark = pytest.mark.filterwarnings(
    "ignore::skoutlierprob.detection.UnjudgedClassWarning",
    "ignore:X looks like",
    "ignore::skoutlierprob.evaluation.ReplicateLeakWarning",
    "ignore::sklearn.exceptions.FitFailedWarning",
)


@pytest.fixture
def compared(seed, degenerate_cohort, unless_refused):
    """A cohort, its known outliers, and their comparison unless that is refused."""
    cohort = degenerate_cohort(seed, max_classes=5)
    codes, rng = cohort.codes, cohort.rng
    known = rng.random(len(codes)) < rng.choice([0, 0.1, 0.4])
    name = rng.choice(["bagplot", "pca_grid", "residual"])
    other = rng.choice(["svm", "lda", "dlda", "ccp"])
    if other == "lda":  # scikit-learn's divides by zero if all class means are equal.
        warnings.filterwarnings("ignore", "invalid value encountered in divide")
    cv = RepeatedHoldout(int(rng.integers(1, 4)), stratify=rng.random() < 0.7)
    result = unless_refused(
        lambda: compare_strategies(
            cohort.X,
            cohort.y,
            detector=BootstrapOutlierProbability(str(name), n_bootstrap=25),
            known_outliers=known,
            classifiers={"forest": SmallSampleForest(9), "other": str(other)},
            n_genes=[1, 5],
            cv=cv,
            random_state=seed,
        ),
        must={
            "at least two classes": len(cohort.sizes) == 1,
            "No sample is left to test on": cv.stratify and cohort.sizes.max() == 1,
            "would leave class": set(codes[~known]) != set(codes),
        },
        may={
            "No split can be learned from": np.sort(cohort.sizes)[-2:].min() < 3 or not cv.stratify,
            "Use more resamples": True,
        },
    )
    return cohort, known, result


def sides(result, cohort, known, strategy):
    """Each split's training and test samples under a strategy."""
    excluded = {"B": known, "C": result.detector.outlier_mask_}.get(strategy, known & False)
    for split in result.splits:
        train, test = (side[~excluded[side]] for side in split)
        if strategy == "D":
            found = clone(result.recipe.detector).fit(cohort.values[train], cohort.codes[train])
            train = train[~found.outlier_mask_]
        yield train, test


@pytest.mark.fewer_cases(2)
def test_each_strategy_scores_as_its_pipeline_does(compared):
    cohort, known, result = compared
    if result is None:
        return
    values, codes = cohort.values, cohort.codes
    for (strategy, k), scores in result.scores.groupby(["strategy", "n_genes"]):
        model = make_pipeline(ModeratedTSelector(k), result.recipe.classifiers["forest"])
        expected, n_failed = [], 0
        for train, test in sides(result, cohort, known, strategy):
            can_learn = 1 < len(set(codes[train])) < len(train)
            n_failed += not can_learn
            expected.append(
                model.fit(values[train], codes[train]).score(values[test], codes[test])
                if can_learn and len(test)
                else np.nan
            )
        assert_allclose(scores.query("classifier == 'forest'")["accuracy"], expected)
        row = result.summary("accuracy", classifier="forest", n_genes=k).loc[strategy].iloc[0]
        assert row["n_failed"] == n_failed
        assert_allclose(row["mean"], np.nan if n_failed else pd.Series(expected).mean())


@pytest.mark.fewer_cases(2)
def test_the_tables_agree_with_each_other(compared, unless_refused):
    cohort, known, result = compared
    if result is None:
        return
    assert "StrategyComparison" in repr(result)
    summary, differences, gains = result.summary(), result.differences(), result.gain_sources()
    assert summary[["mean", "low", "high"]].stack().dropna().between(0, 2 + 1e-9).all()
    assert not (differences["low"] > differences["high"]).any()
    assert differences["pvalue"].dropna().between(0, 1).all()
    total = gains["total"].xs("accuracy", level="metric")
    assert_allclose(total, differences["mean"].xs("accuracy", level="metric")[total.index], 0, 1e-9)

    k = result.n_genes[-1]
    frequency, overlap = result.gene_frequency(), result.gene_overlap()
    assert frequency.index.isin(getattr(cohort.X, "columns", range(cohort.values.shape[1]))).all()
    assert not (frequency > 1).any(axis=None)
    assert not (overlap[["shared", "only_A"]].sum(axis=1) > k).any()
    assert result.rank_shifts()["frequency_shift"].between(-1, 1).all()
    assert result.removal_frequency().dropna().between(0, 1).all()
    path = result.threshold_path([0.5], n_genes=k)["accuracy"].droplevel("threshold")
    accuracy = summary["mean"].xs(("forest", k, "accuracy"), level=[1, 2, 3])
    assert_allclose(path, accuracy[path.index])

    failed = (result.failures["classifier"] == "forest").any()
    confusion = unless_refused(lambda: result.confusion(n_genes=k), must={"failed in": failed})
    if confusion is None:
        return
    assert_allclose(frequency.sum(), k)
    wrong, curves = result.misclassification(n_genes=k), result.roc_curves(n_genes=k)
    assert not (curves.diff() < -1e-12).any(axis=None)
    assert curves.iloc[-1].dropna().eq(1).all()
    for strategy in "ABC":
        tested = np.concatenate([test for _, test in sides(result, cohort, known, strategy)])
        counts = confusion.loc[strategy].to_numpy()
        assert_array_equal(counts.sum(axis=1), np.bincount(cohort.codes[tested], None, len(counts)))
        errors = wrong[strategy][result.y.index[tested]].sum()
        assert errors == pytest.approx(counts.sum() - counts.trace())


@pytest.mark.fewer_cases(10)
def test_every_comparison_makes_a_report(compared, tmp_path):
    *_, result = compared
    if result is not None:
        page = write_report(result, tmp_path / "report.html")
        assert "<b>x</b>" not in page.html
        assert "nan" not in " ".join(page.findings).split()
        assert len(page.tables["outliers"]) == len(result.y)
