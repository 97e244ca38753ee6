"""Donors, replicates and batches never leak into a score."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from skoutlierprob import (
    BootstrapOutlierProbability,
    ModeratedTSelector,
    OutlierRemovingClassifier,
    RepeatedHoldout,
    Voom,
    compare_strategies,
)
from skoutlierprob.classifiers import DiagonalLDA
from skoutlierprob.evaluation import ReplicateLeakWarning

QUICK = BootstrapOutlierProbability("pca_grid", n_bootstrap=20)


def compare(X, y, **options):
    defaults = {"detector": QUICK, "strategies": "A", "classifiers": "dlda", "n_genes": 20}
    return compare_strategies(X, y, **defaults | options, random_state=0)


def noise(n_samples, n_genes=300, seed=0):
    return np.random.default_rng(seed).normal(size=(n_samples, n_genes))


def run_twice(seed=0):
    """Thirty donors with meaningless labels, each measured twice."""
    X = noise(30, seed=seed).repeat(2, axis=0) + 0.2 * noise(60, seed=seed + 100)
    donors = np.arange(60) // 2
    return X, donors % 2, donors


def mean_accuracy(result):
    return result.scores["accuracy"].mean()


@pytest.mark.parametrize("splits", [{"n_repeats": 4}, {"cv": 3}], ids=["holdout", "folds"])
def test_undeclared_replicates_score_at_chance(splits):
    accuracies = []
    for seed in range(10):
        X, y, donors = run_twice(seed)
        result = compare(X, y, **splits)
        assert_array_equal(result.groups, donors)
        accuracies.append(mean_accuracy(result))
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.08)


def test_replicates_are_found_in_the_preprocessed_values():
    X, y, donors = run_twice()
    depths = np.tile([[1], [20]], (30, 1))
    result = compare(np.round(2 ** (X + 7) * depths), y, preprocessor=Voom(), n_repeats=2)
    assert_array_equal(result.groups, donors)


def test_replicates_join_the_declared_donors():
    X, y, _ = run_twice()
    declared = np.arange(60)
    declared[4] = 0
    groups = compare(X, y, groups=declared, n_repeats=2).groups
    assert np.flatnonzero(groups == groups[0]).tolist() == [0, 1, 4, 5]


def test_a_users_splitter_is_kept_but_warned_of():
    X, y, donors = run_twice()
    cv = RepeatedHoldout(4, random_state=0)
    with pytest.warns(ReplicateLeakWarning, match="look like replicates") as raised:
        result = compare(X, y, cv=cv)
    assert raised[0].filename == __file__
    assert mean_accuracy(result) > 0.7
    for (ours, _), (theirs, _) in zip(result.splits, cv.split(X, y), strict=True):
        assert_array_equal(ours, theirs)
    assert mean_accuracy(compare(X, y, cv=cv, groups=donors)) < 0.7


def test_a_class_that_replicates_join_into_one_group_is_still_tested():
    X, y, donors = run_twice()
    y[:12] = 2
    declared = np.arange(60)
    declared[2:12:2] = declared[1:11:2]  # Donors and replicates now form one chain.
    with pytest.warns(ReplicateLeakWarning, match="samples .* too few independent samples"):
        result = compare(X, y, groups=declared, n_repeats=3)
    for train, test in result.splits:
        assert 2 in set(y[train]) & set(y[test])
        assert set(donors[train]) & set(donors[test]) <= set(range(6))


@pytest.mark.filterwarnings("ignore:The least populated class")
def test_more_folds_than_independent_samples_still_run():
    X, _, donors = run_twice()
    with pytest.warns(ReplicateLeakWarning, match="too few independent samples"):
        assert len(compare(X, donors < 20, cv=32).splits) == 32


class RecordingFolds(model_selection.GroupKFold):
    """Notes the groups that it is given, beside the first column of each sample."""

    seen = []  # noqa: RUF012

    def split(self, X, y=None, groups=None):
        self.seen.append((np.asarray(X)[:, 0], groups))
        return super().split(X, y, groups)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "wrap",
    [
        lambda search: search,
        lambda search: make_pipeline(StandardScaler(with_mean=False, with_std=False), search),
        lambda search: OutlierRemovingClassifier(search, QUICK),
    ],
    ids=["bare", "pipeline", "removing"],
)
def test_a_nested_search_gets_the_kept_rows_groups(routing, wrap):
    X = noise(36, 40)
    donors = np.arange(36) // 2
    X[0] *= 8
    X[:, 0] = donors / 10
    search = model_selection.GridSearchCV(DiagonalLDA(), {}, cv=RecordingFolds(2))
    RecordingFolds.seen.clear()
    with sklearn.config_context(enable_metadata_routing=routing):
        result = compare(
            X,
            np.arange(36) % 2,
            classifiers={"search": wrap(search), "plain": KNeighborsClassifier()},
            groups=donors,
            strategies="AD",
            n_genes=40,
            cv=2,
        )
    assert result.training_removals()["n_removed"].any()
    assert len(RecordingFolds.seen) >= 3
    for first_column, groups in RecordingFolds.seen:
        assert_allclose(first_column * 10, groups)


def test_a_search_whose_folds_ignore_groups_is_not_given_them():
    X, y, donors = run_twice()
    search = model_selection.GridSearchCV(DiagonalLDA(), {}, cv=model_selection.StratifiedKFold(2))
    assert compare(X, y, classifiers={"search": search}, groups=donors, cv=2).failures.empty


def test_one_seed_reaches_nested_splitters_and_candidates():
    inner = model_selection.ShuffleSplit(2)
    grid = {"kneighborsclassifier": [DecisionTreeClassifier(max_features=1)] * 2}
    search = model_selection.GridSearchCV(make_pipeline(KNeighborsClassifier()), grid, cv=inner)
    runs = [compare(noise(40), np.arange(40) % 2, classifiers={"s": search}, cv=3) for _ in "12"]
    pd.testing.assert_frame_equal(runs[0].scores, runs[1].scores)
    assert runs[0].recipe.classifiers["s"].cv.random_state == 0
    assert inner.random_state is None
    assert grid["kneighborsclassifier"][0].random_state is None
    assert runs[0].cv.random_state is None  # Folds that do not shuffle refuse a seed.


def test_each_training_sets_detector_gets_its_donors_and_batches(monkeypatch):
    calls = []
    fit = BootstrapOutlierProbability.fit

    def recording_fit(self, X, y, groups, batch):
        calls.append((np.asarray(X.index), groups, batch))
        return fit(self, X, y, groups, batch)

    monkeypatch.setattr(BootstrapOutlierProbability, "fit", recording_fit)
    rows = np.arange(40)
    compare(noise(40), rows % 2, groups=rows // 2, batch=rows // 20, strategies="D", cv=2)
    assert [len(samples) for samples, _, _ in calls] == [40, 20, 20]
    for samples, groups, batch in calls:
        assert_array_equal(groups, samples // 2)
        assert_array_equal(batch, samples // 20)


def test_batches_left_out_equal_scikit_learns_pooled_predictions():
    y = np.arange(60) % 2
    batch = np.repeat(list("abc"), [10, 20, 30])
    X = noise(60) + 0.15 * y[:, None]
    result = compare(X, y, batch=pd.Series(batch, name="plate"), n_repeats=2)
    assert result.batch.name == "plate"
    assert result.batch_obstacle() is None
    model = make_pipeline(ModeratedTSelector(20), DiagonalLDA())
    cv = model_selection.LeaveOneGroupOut()
    right = model_selection.cross_val_predict(model, X, y, groups=batch, cv=cv) == y
    accuracy = result.leave_batches_out().summary("accuracy").iloc[0]
    assert accuracy["low"] < accuracy["mean"] == pytest.approx(right.mean())


def test_a_signal_that_is_only_batches_vanishes_when_they_are_left_out():
    batch = np.arange(80) // 5
    X = noise(80) + 0.5 * noise(16, seed=1)[batch]
    result = compare(X, batch % 2, batch=batch, classifiers="svm", n_repeats=5)
    assert result.against_guessing().loc["A", "beats_guessing"]
    assert not result.leave_batches_out().against_guessing().loc["A", "beats_guessing"]


def test_a_left_out_batchs_donors_leave_training_too():
    rows = np.arange(60)
    donors = (rows + 1) // 2
    result = compare(noise(60), rows % 2, batch=rows // 20, groups=donors, n_repeats=2)
    for train, test in result.leave_batches_out().splits:
        assert len(test) == 20
        assert not set(donors[train]) & set(donors[test])


@pytest.mark.parametrize(
    ("design", "reason"),
    [
        ({}, "No batches"),
        ({"batch": np.zeros(40)}, "in one batch"),
        ({"batch": np.repeat([0, 1, 2], [20, 10, 10])}, "class 'a' are in one batch"),
        ({"batch": np.repeat([0, 1, 0, 1], [19, 1, 1, 19])}, "too few samples of a class"),
        ({"batch": np.arange(40) % 2, "groups": np.arange(40) // 2}, "share their donors"),
    ],
)
def test_a_design_that_allows_no_batch_to_be_left_out_says_why(design, reason):
    result = compare(noise(40), np.repeat(["a", "b"], 20), n_repeats=1, **design)
    assert reason in result.batch_obstacle()
    with pytest.raises(ValueError, match=reason):
        result.leave_batches_out()
