import json
import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from skoutlierprob import Bagplot, PCAGrid
from skoutlierprob.detection import Geometry, UnjudgedClassWarning

HERE = Path(__file__).parent
both = pytest.mark.parametrize("detector", [Bagplot(), PCAGrid()], ids=repr)


@pytest.mark.parametrize("shape", ["wide", "narrow"])
@pytest.mark.parametrize(
    ("name", "detector", "least"), [("bagplot", Bagplot(), 0.985), ("pca_grid", PCAGrid(), 0.99)]
)
def test_flags_agree_with_r(shape, name, detector, least):
    X, y, resamples = runpy.run_path(str(HERE / "make_r_flags.py"))["case"](shape)
    rows = json.loads((HERE / "r_flags.json").read_text())[f"{shape} {name}"]
    theirs = np.array([list(row) for row in rows])
    ours = np.array([detector.outlyingness(Geometry(X), y, counts) for counts in resamples])
    assert_array_equal(np.isnan(ours), theirs == ".")
    assert (theirs == "1").sum() > 40
    assert ((ours > 1) == (theirs == "1"))[theirs != "."].mean() >= least


@both
@pytest.mark.parametrize("far", [1000, 100_000])
def test_a_gross_outlier_does_not_change_the_other_flags(detector, far):
    clouds = np.random.default_rng(0).normal(size=(20, 39, 2))
    near, gross = (
        np.array([detector.fit(np.vstack([cloud, [at, at]])).outlier_mask_ for cloud in clouds])
        for at in (5, far)
    )
    assert gross[:, -1].all()
    assert np.abs(near.sum(axis=1) - gross.sum(axis=1)).mean() <= 0.5


@both
@pytest.mark.parametrize("n_genes", [1, 2, 15])
def test_collinear_points(detector, n_genes):
    X = np.outer([1, 2, 3, 4, 5, 6, 7, 8, 9, 100], np.arange(1, n_genes + 1))
    scores = detector.fit(X).outlier_scores_
    assert scores[-1] > 10
    assert scores[:-1].max() < 1


@both
@pytest.mark.parametrize("n_identical", [6, 7, 10])
@pytest.mark.parametrize("n_genes", [2, 50])
def test_a_class_on_one_spot_is_not_judged(detector, n_identical, n_genes):
    X = np.random.default_rng(0).normal(size=(10, n_genes))
    X[:n_identical] = X[0]
    with pytest.warns(UnjudgedClassWarning, match="identical"):
        assert_array_equal(detector.fit_predict(X), 1)


@both
def test_samples_are_judged_within_their_class(detector):
    rng = np.random.default_rng(0)
    y = np.repeat(["a", "b", "c"], 30)
    X = rng.normal(size=(90, 40)) + 4 * rng.normal(size=(3, 40)).repeat(30, axis=0)
    y[0] = "c"
    assert detector.fit(X, y).outlier_scores_.argmax() == 0


def test_a_larger_factor_scales_the_scores():
    X = np.random.default_rng(0).normal(size=(40, 5))
    assert Bagplot(4).fit(X).outlier_scores_ == pytest.approx(
        Bagplot(2).fit(X).outlier_scores_ / 2, abs=1e-6
    )


def test_pca_grid_is_unmoved_by_a_huge_offset():
    X = np.random.default_rng(0).normal(size=(30, 100))
    X[3] *= 2
    assert PCAGrid().fit(X + 1e9).outlier_scores_.argmax() == 3


@pytest.mark.parametrize(
    ("detector", "name"), [(Bagplot(0.5), "factor"), (PCAGrid(0), "n_components")]
)
def test_bad_parameters_are_named(detector, name):
    with pytest.raises(ValueError, match=name):
        detector.fit(np.eye(6))
