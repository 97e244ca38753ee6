import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skoutlierprob._kernels.novelty.class_reference import CentredCohort
from skoutlierprob._kernels.novelty.conformal import Calibration, conformal_pvalues
from skoutlierprob.detection import NewSampleGuard, SmallCohortWarning

N_GENES = 120
LEVELS = np.random.default_rng(99).normal(8, 2, N_GENES)


def draw(n, rng, n_classes=2):
    X = LEVELS + rng.normal(0, 0.5, (n, N_GENES)) * rng.lognormal(0, 0.15, (n, 1))
    y = np.arange(n) % n_classes
    for label in range(n_classes):
        X[y == label, 10 * label : 10 * label + 10] += 3
    return X, y


def declined(guard, X):
    return guard.assess(X)["declined"].mean()


def test_a_fold_is_summarised_as_if_its_samples_had_never_been_there():
    X, y = draw(50, np.random.default_rng(0))
    left_out = np.arange(50) % 7 == 0
    quick = CentredCohort(X, y, np.ones(50, bool)).reference(left_out)
    X, y = X[~left_out], y[~left_out]
    means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
    variances = ((X - means[y]) ** 2).sum(axis=0) / (len(y) - 2)
    scales = np.sqrt(variances + np.median(variances) / 2)
    axes = np.linalg.svd((X - means[y]) / scales)[2][:10]
    assert_allclose(quick.means, means, atol=1e-5)
    assert_allclose(quick.scales, scales, rtol=1e-4)
    assert_allclose(quick.axes.T @ quick.axes, axes.T @ axes, atol=1e-3)


def test_the_pvalue_weighs_the_scores_that_are_at_least_as_large():
    calibration = Calibration(np.array([1.0, 2, 3, 4]), np.array([1, 0.5, 0.5, 1]))
    found = conformal_pvalues(calibration, np.array([0, 2, 2.5, 9]))
    assert_allclose(found, np.array([4, 3, 2.5, 1]) / 4)


@pytest.mark.parametrize("case", ["plain", "donors", "false flags"])
def test_the_rate_bounds_the_share_of_sound_samples_declined(case):
    rng = np.random.default_rng(0)
    shares = []
    for _ in range(30):
        X, y = draw(239, rng)
        options = {}
        rows = np.arange(39)
        if case == "donors":
            rows = options["groups"] = rows.repeat(3)
        if case == "false flags":
            spread = (X[rows, 20:] - LEVELS[20:]).std(axis=1)
            options["outliers"] = spread > np.quantile(spread, 0.9)
        guard = NewSampleGuard(0.1).fit(X[rows], y[rows], **options)
        shares.append(declined(guard, X[39:]))
    # The mean of 30 cohorts has a standard error of about 0.01.
    assert 0.05 < np.mean(shares) < 0.12


def test_each_kind_of_fault_is_declined_with_its_reason():
    rng = np.random.default_rng(0)
    X, y = draw(60, rng, n_classes=3)
    guard = NewSampleGuard().fit(X[y < 2], y[y < 2])
    assert declined(guard, X[y == 2]) == 1
    new = draw(4, rng)[0]
    new[0] = rng.permutation(new[0])
    new[1] = 7
    new[2, 100:103] += 12
    found = guard.assess(new)
    assert found["declined"].tolist() == [True, True, True, False]
    assert found["reason"].tolist()[1:] == ["all values are equal", "extreme in some genes", ""]


def test_ruined_training_samples_do_not_hide_milder_faults():
    rng = np.random.default_rng(0)
    X, y = draw(60, rng)
    is_ruined = np.arange(60) < 8
    X[is_ruined] += rng.normal(0, 20, (8, N_GENES))
    noisy = draw(20, rng)[0] + rng.normal(0, 1.5, (20, N_GENES))
    assert declined(NewSampleGuard().fit(X, y, outliers=is_ruined), noisy) == 1


def test_a_small_cohort_warns_and_declines_only_gross_faults():
    rng = np.random.default_rng(0)
    X, y = draw(212, rng)
    with pytest.warns(SmallCohortWarning, match="needs 19 independent .* the cohort has 12"):
        guard = NewSampleGuard().fit(X[:12], y[:12])
    assert declined(guard, X[12:]) < 0.05
    shuffled = guard.assess(rng.permuted(X[12:], axis=1))
    assert shuffled["declined"].all()
    assert_allclose(shuffled["outlier_pvalue"], 1 / 13)
    assert NewSampleGuard().fit(X[:19], y[:19]).smallest_pvalue_ == 0.05


def test_order_unit_and_a_few_gaps_hardly_matter():
    rng = np.random.default_rng(0)
    X, y = draw(140, rng)
    expected = NewSampleGuard().fit(X[:40], y[:40]).pvalues(X[40:])
    order = rng.permutation(40)
    guard = NewSampleGuard().fit(X[order] * 1e6, y[order])
    assert_array_equal(guard.pvalues(X[40:] * 1e6), expected)
    X[rng.random(X.shape) < 0.05] = np.nan
    with_gaps = NewSampleGuard().fit(X[:40], y[:40]).pvalues(X[40:])
    assert np.corrcoef(with_gaps, expected)[0, 1] > 0.9
