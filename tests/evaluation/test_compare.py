import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.exceptions import FitFailedWarning, InconsistentVersionWarning
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from skoutlierprob import (
    BootstrapOutlierProbability,
    BootstrapSplit,
    LogExpression,
    ModeratedTSelector,
    OutlierRemover,
    RepeatedHoldout,
    StrategyScorer,
    Voom,
    compare_strategies,
)
from skoutlierprob.classifiers import DiagonalLDA, make_preset
from skoutlierprob.datasets import make_expression_outliers

QUICK = BootstrapOutlierProbability("residual", n_bootstrap=30)


def simulate(n_classes=2, **options):
    shape = {"n_regular": 24, "n_outliers": 3, "n_genes": 150, "outlier_effect": 0.4}
    return make_expression_outliers(n_classes, **shape | options, random_state=0)


def compare(X, y, **options):
    defaults = {"detector": QUICK, "classifiers": ["dlda"], "n_genes": 10, "cv": RepeatedHoldout(3)}
    return compare_strategies(X, y, **defaults | options, random_state=0)


@pytest.mark.parametrize(("n_classes", "selector"), [(2, ModeratedTSelector), (3, SelectKBest)])
def test_scores_equal_the_same_pipelines_under_cross_validate(n_classes, selector):
    X, y, known = simulate(n_classes, as_frame=True)
    counts = np.round(2 ** X.clip(upper=14))
    known.iloc[0] = True
    models = {name: make_preset(name, 0) for name in ("svm", "rf", "lda")} | {"bare": SVC()}
    result = compare(
        counts,
        y,
        known_outliers=known,
        preprocessor=Voom(normalization="tmm"),
        selector=selector(),
        classifiers=models,
        n_genes=[5, 60],
    )
    detected = OutlierRemover(QUICK, random_state=0).fit(Voom(1, "tmm").fit_transform(counts), y)
    excluded = {"B": known, "C": detected.detector_.outlier_mask_}
    assert 0 < excluded["C"].sum() < known.sum()
    assert result.removal_frequency().max() > 0

    for (strategy, name, k), ours in result.scores.groupby(["strategy", "classifier", "n_genes"]):
        remover = [OutlierRemover(QUICK, random_state=0)] * (strategy == "D")
        theirs = model_selection.cross_validate(
            make_pipeline(Voom(1, "tmm"), *remover, selector(k=k), models[name]),
            counts,
            y,
            cv=RepeatedHoldout(3, exclude=excluded.get(strategy), random_state=0),
            scoring=StrategyScorer(),
        )
        assert not ours["declined"].any()
        for metric in ours.columns[4:].drop("declined"):
            expected = theirs.get(f"test_{metric}", -theirs.get(f"test_neg_{metric}", np.nan))
            assert_allclose(ours[metric], expected, atol=1e-10)


def test_permuted_labels_score_at_chance():
    X, y, _ = simulate(n_genes=2000, class_effect=0.2)
    rng = np.random.default_rng(0)
    scores = pd.concat(
        compare(X, rng.permutation(y), classifiers=["svm", "rf", "lda"], strategies="AD").scores
        for _ in range(15)
    )
    assert_allclose(scores.groupby(["strategy", "classifier"])["accuracy"].mean(), 0.5, atol=0.06)


@pytest.mark.parametrize("detector", ["bagplot", "combined"])
def test_pure_noise_scores_at_chance(detector):
    rng = np.random.default_rng(0)
    bootstrap = BootstrapOutlierProbability(detector, n_bootstrap=20)
    scores = pd.concat(
        compare(X, np.arange(40) % 2, detector=bootstrap, n_genes=50, strategies="AD").scores
        for X in rng.normal(size=(20, 40, 5000))
    )
    assert_allclose(scores.groupby("strategy")["accuracy"].mean(), 0.5, atol=0.06)


def test_n_jobs_never_changes_the_numbers(real_workers):
    X, y, _ = simulate()
    models = {"svm": "svm", "rf": "rf", "unseeded": DecisionTreeClassifier(max_features=1)}
    one, two = (compare(X, y, classifiers=models, n_jobs=n).scores for n in (1, 2))
    assert one.equals(two)


def test_which_strategies_run():
    X, y, known = simulate()
    assert compare(X, y).strategies == ("A", "C", "D")
    assert compare(X, y, known_outliers=known).strategies == ("A", "B", "C", "D")
    assert compare(X, y, strategies=["C"]).strategies == ("A", "C")
    assert compare(X, y, detector="label_conflict").strategies == ("A", "D")


@pytest.mark.parametrize(
    ("cv", "n_splits", "has_interval"),
    [
        (4, 4, True),
        (model_selection.RepeatedStratifiedKFold(n_splits=3, n_repeats=2), 6, True),
        (model_selection.LeaveOneOut(), 54, False),
        (BootstrapSplit(4), 4, False),
        ([(np.arange(0, 54, 2), np.arange(1, 54, 2))] * 2, 2, False),
    ],
)
def test_any_splitter(cv, n_splits, has_interval):
    X, y, known = simulate(class_effect=0.15)
    result = compare(X, y, known_outliers=known, strategies="AB", cv=cv)
    summary = result.summary("accuracy")
    assert summary["n_repeats"].iloc[0] == n_splits
    assert summary["mean"].min() > 0.8
    assert result.differences("accuracy")["low"].notna().all() == has_interval
    assert result.roc_curves().iloc[20].min() > 0.8


def test_summaries_count_only_the_splits_that_define_a_measure():
    X, y, _ = simulate()
    splits = [(np.arange(5, 49), test) for test in ([0, 1], [2, 50], [51, 52], [3, 53])]
    counts = compare(X, y, cv=splits, strategies="A").summary()["n_repeats"].loc["A", "dlda", 10]
    assert counts[["accuracy", "sensitivity", "roc_auc"]].tolist() == [4, 3, 2]


@pytest.mark.parametrize("cv", [None, 3])
def test_donors_never_straddle_a_split(cv):
    X, y, _ = simulate()
    donors = np.arange(54) % 27
    for train, test in compare(X, y, groups=donors, cv=cv, strategies="A").splits:
        assert not set(donors[train]) & set(donors[test])


def test_a_failing_classifier_is_named_and_never_averaged():
    class Fussy(GaussianNB):
        def fit(self, X, y):
            if X.shape[1] == 10 and (marked == X).any():
                raise RuntimeError("no good")
            return super().fit(X, y)

    X, y, _ = simulate(n_genes=100, n_outliers=0)
    X[0] = marked = 8.125
    with pytest.warns(FitFailedWarning, match="'fussy' failed in .* RuntimeError: no good"):
        result = compare(
            X,
            y,
            classifiers={"fussy": Fussy(), "fine": DiagonalLDA()},
            n_genes=[5, 10],
            strategies="AD",
            cv=RepeatedHoldout(8),
        )
    with_first = [repeat for repeat, (train, _) in enumerate(result.splits) if 0 in train]
    assert result.failures.query("strategy == 'A'")["repeat"].tolist() == with_first
    summary = result.summary("accuracy").loc["A"]
    assert 0 < summary.loc[("fussy", 10, "accuracy"), "n_failed"] == len(with_first) < 8
    assert_array_equal(summary["mean"].isna(), summary["n_failed"] > 0)
    assert result.differences("accuracy", classifier="fussy", n_genes=10)["mean"].isna().all()
    with pytest.raises(ValueError, match="'fussy' with 10 genes failed"):
        result.confusion("fussy", 10)


def test_a_strategy_that_fails_leaves_the_others_tables():
    class NeedsAll(GaussianNB):
        def fit(self, X, y):
            if len(y) < 36:
                raise RuntimeError("too few")
            return super().fit(X, y)

    X, y, _ = simulate()
    X[0] += np.arange(150) % 2 * 9
    with pytest.warns(FitFailedWarning):
        result = compare(X, y, classifiers={"model": NeedsAll()}, strategies="AD")
    assert result.recall()["mean"].isna().tolist() == [False, False, True, True]
    guessing = result.against_guessing()
    assert guessing["pvalue"].isna().tolist() == [False, True]
    assert guessing["beats_guessing"].tolist() == [True, False]
    assert result.errors_by_kind()["n_samples"].sum() == len(y)


def test_a_warning_of_every_split_is_given_once():
    X, y, _ = simulate()
    y[:6] = 2
    with pytest.warns(
        UserWarning, match="In a training set: .* class 2 were never judged"
    ) as raised:
        compare(X, y, strategies="D", detector="bagplot")
    assert len(raised) == 1


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_warning_with_its_own_constructor_is_passed_on(n_jobs, real_workers):
    def warn(X):
        versions = {"current_sklearn_version": "2", "original_sklearn_version": "1"}
        warnings.warn(InconsistentVersionWarning(estimator_name="old", **versions), stacklevel=1)
        return X

    X, y, _ = simulate()
    with pytest.warns(InconsistentVersionWarning, match="old from version 1") as raised:
        compare(X, y, strategies="A", preprocessor=FunctionTransformer(warn), n_jobs=n_jobs)
    assert [warning.message.estimator_name for warning in raised] == ["old"]


@pytest.mark.parametrize(
    ("train", "fault"), [([0, 1, 2], "fewer than two classes"), ([0, 4], "one sample a class")]
)
def test_a_training_set_too_poor_to_learn_from_fails_only_its_split(train, fault):
    X, y = np.arange(8.0)[:, None], np.repeat([0, 1], 4)
    good, poor = ([0, 1, 6, 7], [2, 5]), (train, [3, 7])
    with pytest.warns(FitFailedWarning, match=fault):
        result = compare(X, y, strategies="A", cv=[good, poor])
    assert_array_equal(result.scores["accuracy"], [1, np.nan])
    assert result.failures["repeat"].tolist() == [1]
    with pytest.raises(ValueError, match=f"No split can be learned from.*{fault}"):
        compare(X, y, strategies="A", cv=[poor])


@pytest.mark.parametrize("as_frame", [True, False])
@pytest.mark.parametrize("step", [Voom(), SimpleImputer(), FunctionTransformer(np.log1p)], ids=repr)
def test_gene_names_survive_the_preprocessor(as_frame, step):
    X, y, _ = simulate(as_frame=True)
    X = X.iloc[:, :90]  # Too few to look for replicates in, which unlogged values seem to hold.
    X = np.round(2 ** X.clip(upper=14))
    X.iloc[:, :5] = 0
    X.iloc[0, 20] = np.nan if isinstance(step, SimpleImputer) else 1
    X.iloc[:, 7] = 100 + 5000 * (y == "group_2") + np.arange(54)
    result = compare(X if as_frame else X.to_numpy(), y, preprocessor=step, strategies="A")
    assert result.gene_frequency(1).index.tolist() == ["gene_0008" if as_frame else 7]


def test_one_progress_bar(capsys):
    compare(*simulate()[:2], verbose=True)
    shown = capsys.readouterr().err
    assert "3/3" in shown
    assert shown.count("\n") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategies": "AC", "detector": "label_conflict"}, "raises accuracy by construction"),
        ({"strategies": "AB"}, "needs known_outliers"),
        ({"strategies": "AF"}, "strategies must be"),
        ({"known_outliers": np.zeros(54, int)}, "boolean mask"),
        ({"known_outliers": np.arange(54) < 27}, "class 0 empty"),
        ({"classifiers": [SVC()]}, "or a dict"),
        ({"classifiers": {"x": Voom()}}, "not a classifier"),
        ({"n_genes": [0]}, "n_genes must"),
        ({"selector": SimpleImputer()}, "SimpleImputer has none"),
        ({"pos_label": 7}, "pos_label 7"),
        ({"n_repeats": 5}, "cannot go with cv"),
        ({"decline_rate": 5}, "decline_rate must"),
        ({"batch": [1, 2]}, "batch has 2 entries"),
        ({"class_weight": "balanced", "classifiers": {"nb": GaussianNB()}}, "no class_weight"),
        (
            {"groups": np.arange(54) % 27, "cv": [(np.arange(30), np.arange(30, 54))]},
            "group 3 in both",
        ),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        compare(*simulate()[:2], **options)


def test_the_result_is_safe_from_later_changes_to_x():
    X, y, _ = simulate()
    result = compare(X, y)
    before = result.threshold_path([0.2]), result.detector.explain(0)
    X[:] = 0
    pd.testing.assert_frame_equal(result.threshold_path([0.2]), before[0])
    pd.testing.assert_frame_equal(result.detector.explain(0), before[1])


def test_the_data_is_held_once_and_never_beside_a_training_set():
    X = np.random.default_rng(0).normal(size=(60, 40_000))
    y = np.arange(60) % 2
    X[0] += 5
    options = {"detector": BootstrapOutlierProbability("pca_grid", n_bootstrap=20), "cv": 2}
    compare(X[:, :200], y, **options)  # Compiles.
    tracemalloc.start()
    try:
        result = compare(X, y, **options)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result.training_removals()["n_removed"].any()
    assert peak < 1.4 * X.nbytes


@pytest.mark.parametrize("container", ["anndata", "polars", "integer ids"])
def test_other_containers_give_the_frames_numbers_and_names(container):
    X, y, _ = simulate(as_frame=True)
    X = np.round(2 ** X.clip(upper=14))
    if container == "integer ids":
        X.columns = np.arange(1000, 850, -1)
        given = X
    elif container == "anndata":
        given = pytest.importorskip("anndata").AnnData(X)
    else:
        columns = {"sample": X.index.tolist(), **X.to_dict("list")}
        given = pytest.importorskip("polars").DataFrame(columns)
    result = compare(given, y, preprocessor=Voom(), strategies="A")
    plain = compare(X.to_numpy(), y.to_numpy(), preprocessor=Voom(), strategies="A")
    pd.testing.assert_frame_equal(result.scores, plain.scores)
    assert result.y.index.tolist() == X.index.tolist()
    assert (
        result.gene_frequency().index.tolist() == X.columns[plain.gene_frequency().index].tolist()
    )


def test_duplicate_gene_names_are_refused():
    X, y, _ = simulate(as_frame=True)
    with pytest.raises(ValueError, match="several genes named 'gene_"):
        compare(X.iloc[:, [0, 0, 1]], y, strategies="A")


class NeverFlags(OutlierMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def predict(self, X):
        return np.ones(len(X), dtype=int)


@pytest.mark.parametrize(("n_gappy", "is_removed"), [(1, True), (12, False)])
def test_a_gappy_sample_is_removed_but_not_a_gappy_class(n_gappy, is_removed):
    X = np.random.default_rng(0).normal(8, 1, (48, 200))
    y = np.repeat(["a", "b"], [12, 36])
    X[:n_gappy, :80] = np.nan
    never_flags = BootstrapOutlierProbability(NeverFlags(), n_bootstrap=20)
    result = compare(X, y, preprocessor=LogExpression(), detector=never_flags, cv=2)
    assert result.gappy_samples.sum() == n_gappy
    assert result.removal_frequency().sum() == is_removed
    assert result.threshold_path([0.5])["n_removed"].tolist() == [0, is_removed, is_removed / 2]
