import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import IsolationForest

from skoutlierprob import (
    Bagplot,
    BootstrapOutlierProbability,
    OutlierRemover,
    OutlierRemovingClassifier,
    PCAGrid,
)

pytestmark = pytest.mark.filterwarnings(
    "ignore::skoutlierprob.detection.UnjudgedClassWarning",
    "ignore::skoutlierprob.detection.UnloggedValuesWarning",
    "ignore::skoutlierprob.detection.TooFewResamplesWarning",
)
BUILT_IN = ["bagplot", "pca_grid", "combined", "residual", "label_conflict"]


def bootstrap(detector, seed):
    return BootstrapOutlierProbability(detector, n_bootstrap=12, random_state=seed)


@pytest.fixture
def fitted(degenerate_cohort, unless_refused):
    def fit(detector, seed):
        cohort = degenerate_cohort(seed)
        one_class = detector == "label_conflict" and len(cohort.sizes) == 1
        return cohort, unless_refused(
            lambda: bootstrap(detector, seed).fit(cohort.X, cohort.y),
            must={"at least two classes": one_class},
            may={"resamples judge it": detector not in BUILT_IN[2:] or len(cohort.codes) < 8},
        )

    return fit


@pytest.mark.parametrize("detector", [*BUILT_IN, IsolationForest(n_estimators=1)], ids=str)
def test_verdicts_are_complete_and_consistent(fitted, detector, seed):
    cohort, found = fitted(detector, seed)
    if found is None:
        return
    judged = found.n_occurrences_ > 0
    assert not judged[cohort.sizes[cohort.codes] < found.detector_.smallest_class].any()
    assert not found.outlier_mask_[~judged].any()
    assert (found.detections_ <= found.judged_).all()
    for values in (found.outlier_probability_, found.outlier_scores_, found.pvalues_):
        assert_array_equal(np.isfinite(values), judged)
    assert (found.confidence_interval_[judged, 0] <= found.outlier_probability_[judged]).all()
    assert (found.outlier_probability_[found.outlier_mask_] > 0.5).all()
    assert found.summary()["outlier"].sum() == found.outlier_mask_.sum()


@pytest.mark.parametrize("detector", BUILT_IN[:3])
def test_container_dtype_and_unit_do_not_matter(fitted, detector, seed):
    cohort, found = fitted(detector, seed)
    if found is not None:
        plain = bootstrap(detector, seed).fit(cohort.values * 2.0**-20, cohort.codes)
        assert_array_equal(plain.detections_, found.detections_)
        assert_allclose(plain.outlier_scores_, found.outlier_scores_, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("detector", BUILT_IN[:3])
def test_new_samples_and_explanations(fitted, unless_refused, detector, seed):
    cohort, found = fitted(detector, seed)
    if found is None:
        return
    for y in (cohort.y, None):
        shares = found.predict_outlier_probability(cohort.X, y)
        assert shares.shape == cohort.codes.shape
        assert not ((shares < 0) | (shares > 1)).any()
    row = np.nan_to_num(found.outlier_scores_).argmax()
    peers = (cohort.codes == cohort.codes[row]) & ~found.outlier_mask_
    genes = unless_refused(
        lambda: found.explain(found.sample_names_[row]),
        must={"too few samples to compare": np.delete(peers, row).sum() < 2},
    )
    assert genes is None or np.isfinite(genes).all(axis=None)


@pytest.mark.parametrize("detector", [Bagplot(), PCAGrid(), PCAGrid(5)], ids=str)
def test_copies_of_a_sample_get_one_score(degenerate_cohort, detector, seed):
    cohort = degenerate_cohort(seed)
    scores = clone(detector).fit(cohort.X, cohort.y).outlier_scores_
    assert not np.isinf(scores).any()
    keys = np.column_stack([cohort.codes, cohort.values])
    _, first, copy_of = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    assert_allclose(scores, scores[first][copy_of.ravel()], rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("detector", BUILT_IN[:3])
def test_a_gross_outlier_is_flagged_however_far_and_hides_no_class(detector, seed):
    rng = np.random.default_rng(seed)
    n, n_genes = rng.integers(40, 80), rng.choice([1, 2, 5, 30, 300])
    X, y = rng.normal(size=(n, n_genes)) + rng.choice([0, 1e3]), np.arange(n) % 2
    direction = np.outer(np.arange(n) == 0, rng.choice([-1, 1], n_genes))
    near, found = (
        BootstrapOutlierProbability(detector, n_bootstrap=30, random_state=seed).fit(moved, y)
        for moved in (X + 1e3 * direction, X + 10.0 ** rng.integers(4, 13) * direction)
    )
    # A resample that draws it many times puts it into the bag, as in R.
    assert found.outlier_probability_[0] > (0.5 if detector == "bagplot" else 0.9)
    assert (found.detections_ == near.detections_).mean() > 0.97
    assert_array_equal(found.judged_, (found.resample_counts_ > 0) | (detector == "combined"))
    assert found.outlier_mask_.mean() < 0.3


def test_removers_drop_exactly_the_flagged_rows(degenerate_cohort, unless_refused, seed):
    cohort, detector = degenerate_cohort(seed), bootstrap(BUILT_IN[seed % 3], seed)
    detector.set_params(alpha=0.6)  # Even a class that is seldom drawn can then be flagged.
    kept = ~clone(detector).fit(cohort.X, cohort.y).outlier_mask_
    emptied = {"empty": len(set(cohort.codes[kept])) < len(cohort.sizes)}
    found = unless_refused(
        lambda: OutlierRemover(detector).fit_resample(cohort.X, cohort.y), must=emptied
    )
    if found is not None:
        assert_array_equal(found[0], cohort.values[kept])
        assert_array_equal(found[1], np.asarray(cohort.y)[kept])
        weights = cohort.rng.random(len(kept))
        model = OutlierRemovingClassifier(DummyClassifier(), detector)
        shares = model.fit(cohort.X, cohort.y, sample_weight=weights).predict_proba(cohort.X)[0]
        assert_allclose(shares, np.bincount(cohort.codes, weights * kept) / (weights @ kept))


@pytest.mark.fewer_cases(4)
@pytest.mark.parametrize("detector", BUILT_IN[:3])
def test_large_cohorts_of_few_distinct_samples(degenerate_cohort, detector, seed):
    """Large enough for the iterative and the blocked solvers, which low rank upsets."""
    cohort = degenerate_cohort(seed, max_classes=3)
    rows = cohort.rng.integers(len(cohort.codes), size=480)
    X = np.tile(cohort.values[rows], cohort.rng.choice([1, 1 + 500 // cohort.values.shape[1]]))
    X = X + cohort.rng.choice([0, 1e-7, 0.1]) * X.std() * cohort.rng.normal(size=X.shape)
    y = cohort.codes[rows] if len(cohort.sizes) > 1 else np.arange(len(rows)) % 2
    found = BootstrapOutlierProbability(detector, n_bootstrap=2, alpha=0.6, random_state=seed)
    found.fit(X, y)
    assert_array_equal(np.isfinite(found.outlier_scores_), found.n_occurrences_ > 0)
    again = clone(found).set_params(n_jobs=1).fit(X, y)
    assert_array_equal(again.outlier_scores_, found.outlier_scores_)
