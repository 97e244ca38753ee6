import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import average_precision_score

from skoutlierprob import BootstrapOutlierProbability, LogExpression, OutlierRemover, Voom
from skoutlierprob.datasets import make_expression_outliers

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/contamination.py"))
clean_cohort, plant = SIMULATION["clean_cohort"], SIMULATION["plant"]
each_kind = pytest.mark.parametrize("kind", SIMULATION["CLEAN_KINDS"])


def fit(X, y=None, detector="combined", **design):
    return BootstrapOutlierProbability(detector, random_state=0).fit(X, y, **design)


def flagged(found):
    return np.flatnonzero(found.outlier_mask_).tolist()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_it_is_the_default(rng):
    X, y = clean_cohort("independent", 10, 1, rng)
    assert type(OutlierRemover().fit(X, y).detector_.detector_).__name__ == "CombinedDetector"
    assert BootstrapOutlierProbability().detector == "combined"


@each_kind
def test_clean_cohorts_raise_few_flags(kind, rng):
    flags = [
        fit(*clean_cohort(kind, size, separation, rng)).outlier_mask_
        for size in (15, 15, 30, 80)
        for separation in (0, 0.5, 1)
    ]
    assert np.concatenate(flags).mean() <= 0.01


@each_kind
@pytest.mark.parametrize(("fault", "share"), [("noise", 0.05), ("cluster", 0.1)])
def test_noisy_samples_and_a_fifth_of_a_class_in_one_cluster(kind, fault, share):
    rng = np.random.default_rng(1)
    X, y, bad = plant(fault, *clean_cohort(kind, 40, 1, rng), rng, share)
    found = fit(X, y)
    assert set(found.outlier_kind_[bad]) == {"unlike_class"}
    assert found.outlier_mask_[~bad].sum() <= 1


@pytest.mark.parametrize("with_labels", [True, False])
def test_contamination_that_three_samples_share_in_a_few_genes(with_labels, rng):
    X, y = clean_cohort("latent", 15, 1, rng, n_genes=10_000)
    X[:3, :20] += 16
    assert flagged(fit(X, y if with_labels else None)) == [0, 1, 2]


@pytest.mark.parametrize("detector", ["combined", "label_conflict"])
@pytest.mark.parametrize("sizes", [(40, 40), (70, 12)])
def test_wrong_labels_when_classes_differ_in_three_genes(detector, sizes, rng):
    y = np.repeat([0, 1], sizes)
    X = rng.normal(size=(len(y), 5000))
    X[y == 1, :3] += 6
    y[[0, 1, -1]] = [1, 1, 0]
    found = fit(X, y, detector)
    assert flagged(found) == [0, 1, len(y) - 1]
    assert set(found.outlier_kind_) == {"label_conflict", None}
    assert set(found.explain(0, 3).index) == {0, 1, 2}


@pytest.mark.parametrize("detector", ["combined", "label_conflict"])
def test_conflict_names_the_class_that_a_sample_came_from(detector):
    X, y, _ = make_expression_outliers(
        4, n_regular=25, n_outliers=0, class_effect=0.25, as_frame=True, random_state=0
    )
    y.iloc[[0, 30, 99]] = ["group_3", "group_4", "group_1"]
    table = fit(X, y, detector).summary()
    assert table.query("outlier")["conflicting_class"].to_dict() == {
        "sample_001": "group_1",
        "sample_031": "group_2",
        "sample_100": "group_4",
    }
    assert table.query("not outlier")["conflicting_class"].isna().all()


@pytest.mark.parametrize("size", [3, 6, 30])
def test_a_swap_and_a_fault_get_their_own_kinds_however_far_apart_the_classes(size, rng):
    X, y = clean_cohort("independent", size + 1, 20, rng)
    y[0] = 1
    X[-1] = rng.permutation(X[-1])
    found = fit(X, y)
    assert flagged(found) == [0, len(y) - 1]
    assert found.outlier_kind_[[0, -1]].tolist() == ["label_conflict", "unlike_class"]
    assert np.flatnonzero(found.mask_at(0.5, "unlike_class")).tolist() == [len(y) - 1]


def test_conflict_needs_two_classes():
    with pytest.raises(ValueError, match="at least two classes"):
        fit(np.eye(10), None, "label_conflict")


@pytest.mark.parametrize("size", [3, 4, 5, 8, 12])
@pytest.mark.parametrize("fault", ["shuffled", "noise"])
def test_small_experiments(size, fault, rng):
    flags = []
    for kind in SIMULATION["CLEAN_KINDS"] * 5:
        X, y = clean_cohort(kind, size, 1, rng, n_genes=500)
        X[0] = rng.permutation(X[0]) if fault == "shuffled" else rng.normal(X[0], 10)
        flags.append(fit(X, y).outlier_mask_)
    assert np.mean(flags, axis=0)[0] >= 0.9
    assert np.mean(flags, axis=0)[1:].mean() <= 0.05


def test_a_small_class_may_vary_more_than_a_large_one(rng):
    X = rng.normal(size=(63, 1000))
    X[:3] *= 2
    assert flagged(fit(X, np.arange(63) < 3)) == []


BATCHES = {
    "a tenth": np.arange(60) < 6,
    "many small": np.arange(60) % 15,
    "unbalanced": np.append(np.arange(30) % 2, 1 + np.arange(30) % 3),
    "the classes": np.arange(60) // 30,
}


@pytest.mark.parametrize("design", BATCHES)
def test_a_batchs_offset_makes_no_outliers_and_hides_none(design, rng):
    X, y = clean_cohort("independent", 30, 1, rng)
    batch = BATCHES[design].astype(int)
    X += rng.normal(0, 3, (15, 1000))[batch]
    X[4] += rng.normal(0, 1.5, 1000)
    # In a batch of four, a bad sample moves the median a little.
    allowed = [4, 34] if design == "many small" else [4]
    assert flagged(fit(X, y, batch=batch)) in ([4], allowed)
    if design == "a tenth":
        assert flagged(fit(X, y)) == [0, 1, 2, 3, 4, 5]


def test_a_wrong_label_shows_when_batches_follow_the_classes(rng):
    X, y = clean_cohort("independent", 30, 3, rng)
    batch = y.copy()
    y[0] = 1
    assert fit(X, y, batch=batch).outlier_kind_[0] == "label_conflict"


def test_a_donors_samples_do_not_vouch_for_each_other(rng):
    X, y = clean_cohort("independent", 20, 2, rng)
    y[0] = 1
    X, y = np.repeat(X, 3, axis=0), np.repeat(y, 3)
    X += rng.normal(0, 1.5, X.shape)  # Too unlike to pass for replicates.
    assert flagged(fit(X, y, groups=np.arange(120) // 3)) == [0, 1, 2]


def test_a_class_from_one_donor_is_still_judged(rng):
    X, y = clean_cohort("independent", 6, 1, rng)
    X[0] = rng.permutation(X[0])
    assert flagged(fit(X, y, groups=y)) == [0]


def test_residual_finds_the_bad_yeast_replicates(real_data):
    counts, sheet = real_data("yeast48")
    flags = fit(Voom().fit_transform(counts), sheet["class"], "residual").outlier_mask_
    listed = sheet["listed_outlier"] == 1
    assert flags[listed].sum() >= 9
    assert flags[~listed].sum() <= 2


def test_the_suspect_colon_samples_are_found(real_data):
    X, sheet = real_data("alon_colon")
    found = fit(X, sheet["class"], groups=sheet["donor"])
    listed = sheet["listed_outlier"] == 1
    assert found.outlier_mask_[listed].sum() >= 6
    assert found.outlier_mask_[~listed].sum() <= 1
    assert average_precision_score(listed, found.outlier_scores_) >= 0.85


def test_yeast_in_another_order_gets_the_same_flags(real_data, rng):
    counts, sheet = real_data("yeast48")
    logs, y = LogExpression().fit_transform(counts), sheet["class"].to_numpy()
    order = rng.permutation(len(y))
    assert_array_equal(fit(logs[order], y[order]).outlier_mask_, fit(logs, y).outlier_mask_[order])


def test_a_gross_outlier_does_not_hide_a_wrong_label(rng):
    y = np.arange(60) % 2
    X = rng.normal(size=(60, 2000))
    X[y == 1, :3] += 6
    X[0] *= 1e6
    y[1] = 0
    assert fit(X, y).outlier_kind_[:3].tolist() == ["unlike_class", "label_conflict", None]


@pytest.mark.parametrize(("n_classes", "size"), [(8, 3), (12, 5)])
def test_many_small_classes_raise_few_flags(n_classes, size, rng):
    y = np.repeat(np.arange(n_classes), size)
    flags = []
    for _ in range(6):
        X, _ = clean_cohort("latent", len(y) // 2, 0, rng)
        X += rng.normal(size=(n_classes, 1000))[y]
        X[0] = rng.permutation(X[0])
        flags.append(fit(X, y).outlier_mask_)
    assert np.all(flags, axis=0)[0]
    assert np.mean(flags, axis=0)[1:].mean() <= 0.02


def test_a_small_class_of_which_two_fifths_are_wrong_labels(rng):
    X, y = clean_cohort("independent", 60, 4, rng)
    X, y = X[:66], y[:66]
    y[:4] = 1
    assert flagged(fit(X, y)) == [0, 1, 2, 3]
