import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import binomtest
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.covariance import EllipticEnvelope
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.exceptions import NotFittedError
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from skoutlierprob import BootstrapOutlierProbability
from skoutlierprob._kernels.statistics.binomial import exceedance_pvalue, lower_bound
from skoutlierprob.datasets import make_expression_outliers
from skoutlierprob.detection import (
    DetectorStrategy,
    TooFewResamplesWarning,
    UnjudgedClassWarning,
    UnloggedValuesWarning,
)

PAPERS = ["bagplot", "pca_grid"]
BUILT_IN = [*PAPERS, "combined", "residual", "label_conflict"]
each_detector = pytest.mark.parametrize("detector", BUILT_IN)

# Occurrences, detections, probability, lower bound and p-value; 0 stands for "<0.001".
PAPER_TABLES = [
    (68, 68, 1.00, 0.96, 0), (64, 64, 1.00, 0.95, 0), (67, 66, 0.99, 0.93, 0),
    (66, 65, 0.98, 0.93, 0), (66, 63, 0.95, 0.89, 0), (60, 57, 0.95, 0.88, 0),
    (63, 59, 0.94, 0.86, 0), (57, 53, 0.93, 0.85, 0), (63, 45, 0.71, 0.61, 0),
    (61, 43, 0.70, 0.59, 0.001), (87, 59, 0.68, 0.59, 0.001), (72, 43, 0.60, 0.49, 0.062),
    (66, 38, 0.58, 0.47, 0.134), (58, 33, 0.57, 0.45, 0.179), (67, 37, 0.55, 0.44, 0.232),
    (59, 31, 0.53, 0.41, 0.397), (66, 33, 0.50, 0.39, 0.549), (60, 29, 0.48, 0.37, 0.651),
    (71, 55, 0.77, 0.68, 0), (66, 23, 0.35, 0.25, 0.995), (68, 21, 0.31, 0.22, 1),
    (69, 18, 0.26, 0.18, 1), (62, 12, 0.19, 0.12, 1), (62, 11, 0.18, 0.10, 1),
    (64, 11, 0.17, 0.10, 1), (62, 10, 0.16, 0.09, 1), (61, 9, 0.15, 0.08, 1),
    (64, 8, 0.12, 0.06, 1),
]  # fmt: skip


@pytest.fixture(scope="module")
def cohort():
    """Two classes of 20. The first sample is wildly off, towards the other class."""
    X, y, _ = make_expression_outliers(
        n_regular=20, n_outliers=0, n_genes=120, class_effect=0.2, as_frame=True, random_state=0
    )
    X.iloc[0] += 3 * (X.iloc[20:].mean() - X.iloc[:20].mean())
    return X, y


def fit(detector, X, y=None, **parameters):
    return BootstrapOutlierProbability(detector, random_state=0, **parameters).fit(X, y)


@pytest.mark.parametrize(("trials", "hits", "probability", "low", "pvalue"), PAPER_TABLES)
def test_rows_of_the_papers_tables(trials, hits, probability, low, pvalue):
    assert round(hits / trials, 2) == probability
    assert round(float(lower_bound(hits, trials, 0.05)), 2) == low
    assert exceedance_pvalue(hits, trials, 0.5) == pytest.approx(pvalue, abs=0.001)


@each_detector
def test_attributes_follow_from_the_resamples(cohort, detector):
    found = fit(detector, *cohort, threshold=0.4, alpha=0.1)
    assert_array_equal(found.resample_counts_.sum(axis=1), np.full(100, 40))
    assert_array_equal(found.judged_, (found.resample_counts_ > 0) | (detector not in PAPERS))
    assert not (found.detections_ & ~found.judged_).any()
    tests = [
        binomtest(hits, trials, 0.4, alternative="greater")
        for hits, trials in zip(found.detections_.sum(0), found.judged_.sum(0), strict=True)
    ]
    assert_allclose(found.outlier_probability_, [test.statistic for test in tests])
    assert_allclose(found.pvalues_, [test.pvalue for test in tests])
    intervals = [test.proportion_ci(0.9) for test in tests]
    assert_allclose(found.confidence_interval_, intervals, atol=1e-9)
    assert_array_equal(found.outlier_mask_, found.pvalues_ < 0.1)
    assert found.outlier_mask_[0]
    assert found.outlier_scores_.argmax() == 0


def test_summary_names_samples_and_leads_with_the_outlier(cohort):
    model = BootstrapOutlierProbability(random_state=0)
    assert_array_equal(model.fit_predict(*cohort), np.where(model.outlier_mask_, -1, 1))
    table = model.summary()
    assert table.index[0] == "sample_001"
    assert table["outlier_probability"].is_monotonic_decreasing
    assert_array_equal(table.loc[cohort[0].index, "pvalue"], model.pvalues_)
    assert_array_equal(table.loc[cohort[0].index, "class"], cohort[1])


@pytest.mark.parametrize("detector", [*BUILT_IN, IsolationForest(n_estimators=5)], ids=str)
def test_n_jobs_never_changes_the_result(cohort, detector, real_workers):
    one, two = (fit(detector, *cohort, n_bootstrap=23, n_jobs=n) for n in (1, 2))
    assert_array_equal(one.outlier_scores_, two.outlier_scores_)
    assert_array_equal(one.detections_, two.detections_)


def test_verbose_shows_a_progress_bar(cohort, capsys):
    fit("bagplot", *cohort)
    assert capsys.readouterr().err == ""
    fit("bagplot", *cohort, verbose=True)
    assert "100/100" in capsys.readouterr().err


@pytest.mark.parametrize(
    "detector",
    [
        LocalOutlierFactor(3),
        LocalOutlierFactor(3, novelty=True),
        IsolationForest(n_estimators=10),
        make_pipeline(PCA(2), EllipticEnvelope(support_fraction=0.9)),
    ],
    ids=["lof", "novelty", "forest", "pipeline"],
)
def test_any_scikit_learn_detector(cohort, detector):
    found = fit(detector, *cohort, n_bootstrap=15)
    assert found.outlier_mask_[0]
    assert found.outlier_scores_.argmax() == 0


def test_a_wrapped_detector_sees_each_classs_distinct_drawn_rows(cohort):
    X, y = cohort
    found = fit(LocalOutlierFactor(3, contamination=0.2), X, y, n_bootstrap=12)
    rows = (found.resample_counts_[0] > 0) & (y == "group_2")
    expected = LocalOutlierFactor(3, contamination=0.2).fit_predict(X[rows])
    assert_array_equal(found.detections_[0, rows], expected == -1)


def test_a_detector_that_predicts_zero_and_one_is_refused(cohort):
    class ZeroOne(OutlierMixin, BaseEstimator):
        def fit_predict(self, X):
            return np.arange(len(X)) % 2

    with pytest.raises(ValueError, match=r"-1 for outliers"):
        fit(ZeroOne(), *cohort)


def test_a_users_own_strategy(cohort):
    class FirstGene(DetectorStrategy):
        def class_outlyingness(self, geometry, labels, counts):
            return np.column_stack([geometry.values[:, 0]] * 2) / cut

    cut = cohort[0].iloc[:, 0].median()
    assert_array_equal(fit(FirstGene(), *cohort).outlier_mask_, cohort[0].iloc[:, 0] > cut)


@each_detector
def test_scale_and_type_never_change_flags_or_input(cohort, detector):
    X = np.round(cohort[0].to_numpy() * 100) - 800
    X.flags.writeable = False
    expected = fit(detector, X, cohort[1].to_numpy(), n_bootstrap=30)
    for other in (X * 1e-8, X * 1e8, X.astype(np.float32), X.astype(int), np.asfortranarray(X)):
        before = other.copy()
        found = fit(detector, other, cohort[1].to_numpy(), n_bootstrap=30)
        assert_array_equal(found.detections_, expected.detections_)
        assert_array_equal(other, before)


@each_detector
@pytest.mark.parametrize("is_single", [True, False])
def test_a_tiny_class_is_named_and_the_others_are_judged(cohort, detector, is_single):
    smallest = 5 if detector in PAPERS else 3
    size = 1 if is_single else smallest - 1
    X, y = cohort[0], cohort[1].copy()
    y.iloc[-size:] = "rare"
    with pytest.warns(UnjudgedClassWarning, match=f"class 'rare'.*at least {smallest}"):
        found = fit(detector, X, y)
    assert_array_equal(np.isnan(found.outlier_probability_), y == "rare")
    assert found.outlier_mask_[0]
    assert not found.outlier_mask_[-size:].any()


@pytest.mark.filterwarnings("ignore::skoutlierprob.detection.UnjudgedClassWarning")
@pytest.mark.filterwarnings("ignore::skoutlierprob.detection.TooFewResamplesWarning")
@each_detector
@pytest.mark.parametrize("n_identical", [6, 7, 10])
@pytest.mark.parametrize("n_genes", [1, 2, 50])
def test_identical_rows_are_never_flagged(detector, n_identical, n_genes):
    X = np.random.default_rng(0).normal(size=(20, n_genes))
    X[:n_identical] = X[0]
    found = fit(detector, X, np.arange(20) // 10)
    assert not found.outlier_mask_[:n_identical].any()
    assert np.isfinite(found.outlier_scores_[found.n_occurrences_ > 0]).all()


@pytest.mark.parametrize("detector", BUILT_IN[:4])
def test_the_far_point_of_a_line_and_of_a_cloud(detector):
    line = np.outer([1, 2, 3, 4, 5, 6, 7, 8, 9, 100], [1, 2])
    assert fit(detector, line).outlier_mask_[-1]
    cloud = np.vstack([np.random.default_rng(0).normal(size=(39, 2)), [1000, 1000]])
    flags = fit(detector, cloud).outlier_mask_
    assert flags[-1]
    assert flags.sum() <= 5


def test_unlogged_values_get_a_warning(cohort):
    with pytest.warns(UnloggedValuesWarning, match="raw counts.*Voom"):
        fit("bagplot", np.round(2 ** cohort[0].clip(upper=14)))
    with pytest.warns(UnloggedValuesWarning, match="unlogged intensities.*log"):
        fit("bagplot", 2 ** cohort[0] - 100)


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_a_non_finite_value_is_located(cohort, value, word):
    X = cohort[0].copy()
    X.iloc[[4, 9], [6, 2]] = value
    with pytest.raises(ValueError, match=f"{word} at sample 'sample_005', gene 'gene_0003'"):
        fit("bagplot", X)


@pytest.mark.parametrize("container", [list, pd.Categorical, lambda y: np.array(y, dtype=object)])
@pytest.mark.parametrize("missing", [None, np.nan])
def test_a_missing_label_is_located(cohort, container, missing):
    labels = container([*cohort[1][:2], missing, *cohort[1][3:]])
    with pytest.raises(ValueError, match=r"missing .* sample 'sample_003'"):
        fit("bagplot", cohort[0], labels)


def test_labels_in_another_order_or_a_transposed_matrix_are_refused(cohort):
    X, y = cohort
    with pytest.raises(ValueError, match=r"Reorder with y.loc\[X.index\]"):
        fit("bagplot", X, y[::-1])
    with pytest.raises(ValueError, match="samples in rows"):
        fit("bagplot", X.T, y)
    with pytest.raises(ValueError, match="Column 'class' of X is not numeric"):
        fit("bagplot", X.join(y))


@pytest.mark.parametrize(
    "bad", [{"detector": "bag"}, {"detector": SVC()}, {"n_bootstrap": 0}, {"alpha": 1}]
)
def test_bad_parameters_are_named(cohort, bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must"):
        BootstrapOutlierProbability(**bad).fit(*cohort)


@each_detector
def test_the_order_of_samples_and_genes_never_changes_the_result(cohort, detector):
    X, y = cohort
    rng = np.random.default_rng(0)
    shuffled = X.iloc[rng.permutation(len(X)), rng.permutation(X.shape[1])]
    expected = fit(detector, X, y).summary().sort_index()
    found = fit(detector, shuffled, y[shuffled.index]).summary().sort_index()
    assert_array_equal(found["outlier"], expected["outlier"])
    assert_array_equal(found["occurrences"], expected["occurrences"])
    assert_allclose(
        found["score"], expected["score"], atol=0.01 if detector == "pca_grid" else 1e-5
    )


@pytest.mark.parametrize("settings", [{"threshold": 0.97}, {"n_bootstrap": 10}])
def test_the_default_still_flags_at_strict_settings(cohort, settings):
    assert fit("combined", *cohort, **settings).outlier_mask_[0]


@pytest.mark.parametrize(
    ("detector", "settings"), [("bagplot", {"threshold": 0.97}), ("combined", {"n_bootstrap": 4})]
)
def test_settings_that_allow_no_flag_are_refused(cohort, detector, settings):
    with pytest.raises(ValueError, match=r"only if at least (99|5) resamples judge it"):
        fit(detector, *cohort, **settings)


def test_a_sample_that_too_few_resamples_hold_back_is_named_at_the_users_line(cohort):
    found = fit("pca_grid", *cohort)
    with pytest.warns(TooFewResamplesWarning, match="sample_001") as caught:
        assert not found.mask_at(0.99).any()
    assert caught[0].filename == __file__


@pytest.mark.parametrize("bad", [{"threshold": 50}, {"threshold": 0.5, "kind": "odd"}])
def test_mask_at_refuses_bad_arguments(cohort, bad):
    with pytest.raises(ValueError, match=f"^{list(bad)[-1]} must"):
        fit("combined", *cohort).mask_at(**bad)


def test_a_failed_fit_leaves_no_results(cohort):
    found = fit("combined", *cohort)
    with pytest.raises(ValueError, match="entries"):
        found.fit(cohort[0], cohort[1][:5])
    with pytest.raises(NotFittedError):
        found.summary()


@each_detector
def test_groups_are_drawn_whole(cohort, detector):
    donors = [f"donor {row % 20}" for row in range(40)]
    found = BootstrapOutlierProbability(detector, random_state=0).fit(*cohort, groups=donors)
    assert_array_equal(found.resample_counts_[:, :20], found.resample_counts_[:, 20:])
    assert found.outlier_mask_[0]


def test_all_outliers_are_explained_as_each_one_is(cohort):
    X = cohort[0].copy()
    X.iloc[25, :3] += 15
    found = fit("combined", X, cohort[1])
    table = found.explain_outliers(3)
    assert set(table.index.unique("sample")) == {"sample_001", "sample_026"}
    assert set(table.loc["sample_026"].index) == set(X.columns[:3])
    pd.testing.assert_frame_equal(table.loc["sample_001"], found.explain("sample_001", 3))
    assert fit("combined", cohort[0][1:], cohort[1][1:]).explain_outliers().empty
