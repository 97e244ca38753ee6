import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.neighbors import KNeighborsClassifier

from skoutlierprob import (
    BootstrapSplit,
    RepeatedHoldout,
    StrategyScorer,
    apparent_score,
    point632_score,
)
from skoutlierprob.classifiers import DiagonalLDA, SmallSampleForest


@pytest.mark.parametrize("kind", [RepeatedHoldout, BootstrapSplit])
def test_splits_are_disjoint_and_keep_donors_whole(seed, kind, degenerate_cohort, unless_refused):
    cohort = degenerate_cohort(seed)
    codes, rng, n = cohort.codes, cohort.rng, len(cohort.codes)
    donors = rng.integers(rng.integers(n) + 1, size=n) if seed % 2 else np.arange(n)
    groups = [f"donor {donor}" for donor in donors] if seed % 2 else None
    settings = {"n_repeats": 8, "stratify": rng.random() < 0.8, "random_state": seed}
    if kind is RepeatedHoldout:
        settings["train_size"] = rng.choice([0.01, 0.5, 2 / 3, 2 / 3, 0.99])
    stratum = codes if settings["stratify"] else 0 * codes
    classes_of = {donor: frozenset(stratum[donors == donor]) for donor in set(donors)}
    donors_of = {code: set(donors[stratum == code]) for code in set(stratum)}
    sole = {donor for own in donors_of.values() if len(own) == 1 for donor in own}
    splits = unless_refused(
        lambda: list(kind(**settings).split(cohort.X, cohort.y, groups)),
        must={
            "at least two samples": len(classes_of) < 2,
            "No sample is left to test on": kind is RepeatedHoldout and sole == set(donors),
            "No sample can be left out": kind is BootstrapSplit
            and len(set(classes_of.values())) == len(classes_of),
        },
    )
    if splits is None:
        return

    assert len(splits) == 8
    for train, test in splits:
        assert len(test)
        assert_array_equal(np.sort([*np.unique(train), *test]), np.arange(n))
        copies = np.bincount(train, minlength=n)
        assert len(set(zip(donors, copies, strict=True))) == len(classes_of)
        assert set(stratum[train]) == set(stratum)
        if kind is RepeatedHoldout and groups is None:
            sizes = np.bincount(stratum)
            assert set(stratum[test]) == set(np.flatnonzero(sizes > 1))
            assert np.abs(np.bincount(stratum[train]) - settings["train_size"] * sizes).max() < 2
        elif groups is None:
            assert_array_equal(np.bincount(stratum[train]), np.bincount(stratum))

    excluded = rng.random(n) < 0.2
    paired = unless_refused(
        lambda: list(kind(**settings, exclude=excluded).split(cohort.values, codes, groups)),
        must={"would leave class": set(codes[~excluded]) != set(codes)},
    )
    for whole, reduced in zip(splits, paired or [], strict=False):
        for side, rows in zip(whole, reduced, strict=True):
            assert_array_equal(rows, side[~excluded[side]])


def expected_scores(truth, predicted, probabilities, judged):
    def mean_rate(score, negate):
        return np.mean(
            [
                score((truth == c) ^ negate, (predicted == c) ^ negate, zero_division=np.nan)
                for c in judged
            ]
        )

    areas = [
        metrics.roc_auc_score(truth == c, probabilities[:, c])
        if 0 < np.mean(truth == c) < 1
        else np.nan
        for c in judged
    ]
    brier = sum(np.mean((probabilities[:, c] - (truth == c)) ** 2) for c in judged)
    return {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced_accuracy": metrics.recall_score(
            truth, predicted, labels=np.unique(truth), average="macro"
        )
        if len(set(truth)) > 1
        else np.nan,
        "sensitivity": mean_rate(metrics.recall_score, False),
        "specificity": mean_rate(metrics.recall_score, True),
        "ppv": mean_rate(metrics.precision_score, False),
        "npv": mean_rate(metrics.precision_score, True),
        "roc_auc": np.mean(areas),
        "neg_brier": -brier,
        "neg_rmse": -np.sqrt(brier),
        "neg_mae": np.mean([row[c] - 1 for row, c in zip(probabilities, truth, strict=True)]),
    }


def test_scores_are_scikit_learns(seed, degenerate_cohort):
    cohort = degenerate_cohort(seed, max_classes=4)
    values, codes, rng, classes = cohort.values, cohort.codes, cohort.rng, cohort.classes
    # Either side may lack a class, and the test set may be one sample.
    train, test = (rng.permutation(len(codes))[: rng.integers(len(codes)) + 1] for _ in range(2))
    models = [DummyClassifier(), KNeighborsClassifier(min(3, len(train)))]
    models += [SmallSampleForest(7, random_state=0)] * (len(set(codes[train])) > 1)
    model = models[rng.integers(len(models))].fit(values[train], classes[codes[train]])
    present = np.union1d(codes[train], codes[test])
    positive = rng.integers(2) if len(present) == 2 else None

    scorer = StrategyScorer(None if positive is None else classes[present[positive]])
    y = cohort.y.iloc[test] if hasattr(cohort.y, "iloc") else np.asarray(cohort.y)[test]
    probabilities = np.zeros((len(test), len(present)))
    probabilities[:, np.isin(present, codes[train])] = model.predict_proba(values[test])
    expected = expected_scores(
        present.searchsorted(codes[test]),
        classes[present].searchsorted(model.predict(values[test])),
        probabilities,
        range(len(present)) if positive is None else [positive],
    )
    assert scorer(model, values[test], y) == pytest.approx(expected, nan_ok=True)


def test_bootstrap_estimates_follow_efron_and_tibshirani(seed, degenerate_cohort, unless_refused):
    cohort, model = degenerate_cohort(seed), DiagonalLDA()
    values, codes, cv = cohort.values, cohort.codes, BootstrapSplit(3, random_state=seed)
    found = unless_refused(
        lambda: point632_score(model, cohort.X, cohort.y, cv=cv),
        must={
            "at least two samples": len(codes) == 1,
            "No sample can be left out": cohort.sizes.max() == 1,
            "at least two classes": len(cohort.sizes) == 1,
        },
    )
    if found is None:
        return
    assert apparent_score(model, cohort.X, cohort.y)["accuracy"] == found.apparent
    predicted = model.fit(values, codes).predict(values)
    apparent, chance = np.mean(predicted != codes), np.mean(predicted[:, None] != codes)
    out_of_bag = np.mean(
        [
            1 - model.fit(values[train], codes[train]).score(values[test], codes[test])
            for train, test in cv.split(values, codes)
        ]
    )
    capped = min(out_of_bag, chance)
    overfitting = (capped - apparent) / (chance - apparent) if capped > apparent else 0
    plain = 0.368 * apparent + 0.632 * out_of_bag
    plus = plain + (capped - apparent) * 0.368 * 0.632 * overfitting / (1 - 0.368 * overfitting)
    errors = [1 - accuracy for accuracy in found[:5]]
    assert errors == pytest.approx([plus, plain, out_of_bag, apparent, chance], abs=1e-9)
    assert 0 <= found.point632_plus <= found.point632 <= 1
