import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import average_precision_score

from skoutlierprob import BootstrapOutlierProbability, LabelConflict, ResidualDistance, Voom
from skoutlierprob.datasets import make_expression_outliers
from skoutlierprob.detection import Geometry

SIMULATION = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/contamination.py"))
clean_cohort, plant = SIMULATION["clean_cohort"], SIMULATION["plant"]


def fit(detector, X, y, seed=0):
    return BootstrapOutlierProbability(detector, random_state=seed).fit(X, y)


@pytest.mark.parametrize("detector", ["residual", "label_conflict"])
@pytest.mark.parametrize("kind", SIMULATION["CLEAN_KINDS"])
def test_clean_cohorts_raise_few_flags(detector, kind):
    rng = np.random.default_rng(0)
    flags = [
        fit(detector, *clean_cohort(kind, size, separation, rng)).outlier_mask_
        for size in (15, 15, 30, 80)
        for separation in (0, 0.5, 1)
    ]
    assert np.concatenate(flags).mean() <= 0.01


@pytest.mark.parametrize("kind", SIMULATION["CLEAN_KINDS"])
@pytest.mark.parametrize(("fault", "share"), [("noise", 0.05), ("cluster", 0.1)])
def test_residual_finds_noisy_samples_and_a_fifth_of_a_class_in_one_cluster(kind, fault, share):
    rng = np.random.default_rng(1)
    X, y, bad = plant(fault, *clean_cohort(kind, 40, 1, rng), rng, share)
    flags = fit("residual", X, y).outlier_mask_
    assert flags[bad].all()
    assert flags[~bad].sum() <= 1


def test_conflict_names_the_class_that_a_sample_came_from():
    X, y, _ = make_expression_outliers(
        4, n_regular=25, n_outliers=0, class_effect=0.25, as_frame=True, random_state=0
    )
    y.iloc[[0, 30, 99]] = ["group_3", "group_4", "group_1"]
    table = fit("label_conflict", X, y).summary()
    assert table.query("outlier")["conflicting_class"].to_dict() == {
        "sample_001": "group_1",
        "sample_031": "group_2",
        "sample_100": "group_4",
    }
    assert table.query("not outlier")["conflicting_class"].isna().all()


@pytest.mark.parametrize("strategy", [ResidualDistance(), LabelConflict()], ids=repr)
def test_a_left_out_sample_has_no_say_in_the_model(strategy):
    rng = np.random.default_rng(0)
    X, y = clean_cohort("latent", 20, 1, rng)
    counts = np.bincount(rng.integers(40, size=40), minlength=40)
    changed, *others = np.flatnonzero(counts == 0)
    before = strategy.outlyingness(Geometry(X), y, counts)
    X[changed] *= 3
    after = strategy.outlyingness(Geometry(X), y, counts)
    assert after[others] == pytest.approx(before[others], abs=1e-6)
    assert_array_equal(np.isnan(after), counts > 0)


def test_conflict_needs_two_classes():
    with pytest.raises(ValueError, match="at least two classes"):
        fit("label_conflict", np.eye(10), None)


def listed_medians(detector, X, sheet):
    listed = sheet["listed_outlier"].to_numpy() == 1
    rows = []
    for seed in range(5):
        found = fit(detector, X, sheet["class"], seed)
        precision = average_precision_score(listed, found.outlier_scores_)
        rows.append(
            [found.outlier_mask_[listed].sum(), found.outlier_mask_[~listed].sum(), precision]
        )
    return np.median(rows, axis=0)


def test_residual_finds_the_bad_yeast_replicates(real_data):
    counts, sheet = real_data("yeast48")
    found, others, _ = listed_medians("residual", Voom().fit_transform(counts), sheet)
    assert found >= 9
    assert others <= 2


def test_conflict_finds_the_suspect_colon_samples(real_data):
    found, others, precision = listed_medians("label_conflict", *real_data("alon_colon"))
    assert found >= 6
    assert others <= 1
    assert precision >= 0.85
