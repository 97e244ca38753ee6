import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from skoutlierprob import BootstrapOutlierProbability, LogExpression, find_replicates
from skoutlierprob.detection import replicate_groups


def fit(X, y, groups=None):
    return BootstrapOutlierProbability(random_state=0).fit(X, y, groups)


def pairs(table):
    return set(zip(table["sample"], table["other"], strict=True))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def cohort(rng):
    y = np.arange(40) % 2
    return rng.normal(size=(40, 600)) + np.outer(y, rng.normal(0, 0.4, 600)), y


def test_twins_are_found_by_name_whatever_their_overall_level(cohort, rng):
    X, y = cohort
    X[11] = X[3] + rng.normal(0, 0.4, 600) + 2
    X[20] = X[5]
    table = find_replicates(pd.DataFrame(X, [f"s{row}" for row in range(40)]), y)
    assert table[["sample", "other", "same_class"]].to_numpy().tolist() == [
        ["s5", "s20", False],
        ["s3", "s11", True],
    ]
    assert table["distance_ratio"].tolist() == pytest.approx([0, 0.08], abs=0.02)


def test_unrelated_samples_shared_faults_and_tight_classes_are_no_replicates(cohort, rng):
    X, y = cohort
    assert find_replicates(X).empty
    assert find_replicates(X + rng.normal(size=(40, 2)) @ rng.normal(0, 4, (2, 600))).empty
    X[:3] += rng.normal(0, 3, 600)
    assert find_replicates(X).empty
    for n_classes in (2, 8):
        y = np.repeat(np.arange(n_classes), 3)
        X = rng.normal(size=(len(y), 600)) + rng.normal(0, 5, (n_classes, 600))[y]
        assert find_replicates(X, y).empty


def test_found_replicates_join_the_declared_groups(cohort):
    X, _ = cohort
    X[2] = X[0]
    groups = replicate_groups(X, np.arange(40) // 2)
    assert len(set(groups[:4])) == 1
    assert len(set(groups)) == 19


@pytest.mark.parametrize("n_runs", [2, 3, 4])
@pytest.mark.parametrize("is_declared", [True, False])
def test_a_cohort_run_again_gets_the_flags_of_one_run(cohort, n_runs, is_declared, rng):
    X, y = cohort
    X[0] += rng.normal(size=600)
    y[1] = 0
    once = fit(X, y).outlier_kind_
    assert once[:3].tolist() == ["unlike_class", "label_conflict", None]
    runs = np.tile(X, (n_runs, 1)) + rng.normal(0, 0.2, (40 * n_runs, 600))
    groups = np.tile(np.arange(40), n_runs) if is_declared else None
    assert_array_equal(fit(runs, np.tile(y, n_runs), groups).outlier_kind_, np.tile(once, n_runs))


def test_of_twins_with_different_labels_the_wrong_one_is_flagged_or_else_both(cohort, rng):
    X, y = cohort
    X[1] = X[0] + rng.normal(0, 0.3, 600)
    assert np.flatnonzero(fit(X, y).outlier_mask_).tolist() == [1]
    meaningless = np.append([0, 1], rng.integers(2, size=38))
    found = fit(X, meaningless)
    assert found.conflicting_class_[found.outlier_mask_].tolist() == [1, 0]
    assert found.replicates_["same_class"].tolist() == [False]


def test_a_paired_study_is_not_flagged_for_its_pairs(rng):
    X = np.repeat(rng.normal(size=(20, 600)), 2, axis=0) + rng.normal(0, 0.4, (40, 600))
    found = fit(X, np.arange(40) % 2)
    assert len(found.replicates_) == 20
    assert not found.outlier_mask_.any()


def test_the_tissues_that_were_run_twice(real_data):
    X, sheet = real_data("kidney_twice")
    found = pairs(find_replicates(LogExpression().set_output(transform="pandas").fit_transform(X)))
    repeats = sheet["duplicate_of"].dropna()
    assert len(found & set(zip(repeats, repeats.index, strict=True))) >= 15


def test_cell_lines_of_one_origin(real_data):
    X, sheet = real_data("nci60")
    groups = pd.Series(replicate_groups(X), sheet.index)
    assert (groups.groupby(sheet["same_origin"]).nunique() == 1).all()


@pytest.mark.parametrize("name", ["hapmap", "breast_pairs"])
def test_independent_donors_have_no_replicates(real_data, name):
    assert find_replicates(LogExpression().fit_transform(real_data(name)[0])).empty


def test_reads_split_into_two_lanes_get_about_the_same_flags(real_data, rng):
    counts, sheet = real_data("cervical_mirna")
    y, lane = sheet["class"].to_numpy(), rng.binomial(counts, 0.5)
    once = fit(LogExpression().fit_transform(counts), y).outlier_mask_.mean()
    logs = LogExpression().fit_transform(np.vstack([lane, counts - lane]))
    for groups in (None, np.tile(np.arange(len(y)), 2)):
        assert fit(logs, np.tile(y, 2), groups).outlier_mask_.mean() == pytest.approx(
            once, abs=0.04
        )


def test_copies_in_a_small_panel_cause_no_flags(rng):
    X = rng.normal(size=(30, 30))
    assert find_replicates(X).empty
    rows = np.append(np.arange(30), np.arange(20))
    found = fit(X[rows] + rng.normal(0, 0.02, (50, 30)), rows % 2)
    assert len(found.replicates_) == 20
    assert not found.outlier_mask_.any()
