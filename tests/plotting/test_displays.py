from io import BytesIO
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

from skoutlierprob import (
    Bagplot,
    BootstrapOutlierProbability,
    PCAGrid,
    compare_strategies,
    plotting,
)
from skoutlierprob.datasets import make_expression_outliers

OF_DETECTOR = [
    "OutlierProbabilityDisplay",
    "BagplotDisplay",
    "DistanceMapDisplay",
    "SampleMapDisplay",
]
OF_COMPARISON = [
    "GeneOverlapDisplay",
    "PerformanceCurveDisplay",
    "RankShiftDisplay",
    "StrategyRocDisplay",
    "ThresholdPathDisplay",
]


@pytest.fixture(scope="module")
def data():
    """Every name is invalid mathtext, and a class starts with what hides legend entries."""
    X, y, _ = make_expression_outliers(
        n_regular=25, n_outliers=2, n_genes=200, outlier_effect=1, as_frame=True, random_state=0
    )
    X = X.rename(index=lambda name: rf"$\no{name[-2:]}$", columns=lambda name: rf"$\no{name}$")
    return X, y.map({"group_1": r"_$\no$", "group_2": r"z$\no$"}).set_axis(X.index)


@pytest.fixture(scope="module")
def result(data):
    return compare_strategies(
        *data, classifiers="dlda", n_genes=[10, 30], detector="bagplot", n_repeats=4, random_state=0
    )


@pytest.fixture
def ax():
    return Figure(layout="constrained").subplots()


@pytest.mark.parametrize("name", OF_DETECTOR + OF_COMPARISON)
def test_displays_keep_their_axes_and_take_names_literally(name, result, ax):
    kind = getattr(plotting, name)
    if name in OF_DETECTOR:
        display = kind.from_detector(result.detector, ax=ax)
    else:
        display = kind.from_comparison(result, ax=ax)
    assert (display.ax_, display.figure_) == (ax, ax.figure)
    ax.figure.savefig(BytesIO())

    assert display.plot() is display
    assert display.ax_ is not ax
    plt.close(display.figure_)


def test_probabilities_and_intervals(result, ax):
    top = result.detector.summary().head(10)
    display = plotting.OutlierProbabilityDisplay.from_detector(result.detector, n_samples=10, ax=ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == list(top.index)
    assert_allclose(display.flagged_.get_xdata(), top.query("outlier")["outlier_probability"])
    ends = np.array(display.intervals_.get_segments())[..., 0]
    assert_allclose(ends, top[["ci_low", "ci_high"]])


def test_bagplot_names_the_flagged_samples_apart(data, result, ax):
    display = plotting.BagplotDisplay.from_detector(result.detector, ax=ax)
    flagged = data[0].index[result.detector.outlier_mask_]
    assert len(flagged) > 1
    assert {text.get_text() for text in display.annotations_} == set(flagged)
    assert display.legend_.get_texts()[0].get_text() == r"_$\no$"
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in display.annotations_]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_fence_of_a_resample_parts_its_detections_from_the_rest(data, ax):
    found = BootstrapOutlierProbability(Bagplot(1.5), n_bootstrap=20, random_state=0).fit(*data)
    display = plotting.BagplotDisplay.from_detector(found, resample=2, ax=ax)
    assert_array_equal(display.samples["drawn"], found.resample_counts_[2] > 0)
    for name, drawn in display.samples.query("drawn").groupby("class", observed=True):
        inside = Path(display.fences[name]).contains_points(drawn[["pc1", "pc2"]].to_numpy())
        assert_array_equal(~inside, drawn["outlier"])
    with pytest.raises(ValueError, match="below 20"):
        plotting.BagplotDisplay.from_detector(found, resample=20)


def test_distance_map_shows_pca_grids_scores(data, result, ax):
    samples = plotting.DistanceMapDisplay.from_detector(result.detector, ax=ax).samples
    larger = samples[["score_distance", "orthogonal_distance"]].max(axis=1)
    assert_allclose(larger, PCAGrid().fit(*data).outlier_scores_, atol=1e-6)


@pytest.mark.parametrize("name", OF_DETECTOR)
def test_unfitted_unlabelled_and_unjudged(name, data):
    draw = getattr(plotting, name).from_detector
    found, X = BootstrapOutlierProbability(n_bootstrap=20, random_state=0), data[0].to_numpy()
    with pytest.raises(NotFittedError):
        draw(found)
    draw(found.fit(X), ax=Figure().subplots()).figure_.savefig(BytesIO())
    with pytest.warns(UserWarning, match="never judged"):
        found.fit(X[:2])
    draw(found, ax=Figure().subplots()).figure_.savefig(BytesIO())


def test_performance_curve_and_bands(result, ax):
    scores = result.scores.query("strategy == 'C'").groupby("n_genes")["brier"]
    display = plotting.PerformanceCurveDisplay.from_comparison(result, "brier", ax=ax)
    assert_allclose(display.lines_["C"].get_xydata(), scores.mean().reset_index())
    top = display.bands_["C"].get_paths()[0].vertices[:, 1].max()
    assert top == pytest.approx((scores.mean() + scores.sem()).max())
    assert display.plot(ax, band=None).bands_ == {}
    with pytest.raises(ValueError, match="band must be"):
        display.plot(ax, band="ci")


def test_roc_starts_at_the_origin(result, ax):
    points = plotting.StrategyRocDisplay.from_comparison(result, ax=ax).lines_["A"].get_xydata()
    assert_array_equal(points[0], [0, 0])
    assert_allclose(points[1:, 1], result.roc_curves()["A"])


def test_overlap_bars_are_stacked_to_scale(ax):
    overlap = pd.DataFrame({"shared": [167], "only_A": [33], "only_other": [30]}, ["C"])
    bars = plotting.GeneOverlapDisplay(overlap).plot(ax).bars_.values()
    assert [(bar.get_x(), bar.get_width()) for (bar,) in bars] == [(0, 33), (33, 167), (200, 30)]


def test_rank_shift_keeps_genes_without_a_rank(ax):
    shifts = pd.DataFrame({"rank_A": [1, 2, 3], "rank_other": [1, np.nan, 2]}, list("abc"))
    display = plotting.RankShiftDisplay(shifts, strategy="C").plot(ax)
    ((before, after),) = display.unranked_.get_offsets()
    assert before == 2
    assert after > 3
    assert [text.get_text() for text in display.annotations_] == ["b", "c"]


def test_rank_shift_without_c_takes_d(data, ax):
    result = compare_strategies(*data, strategies="AD", classifiers="dlda", n_genes=10, cv=2)
    assert plotting.RankShiftDisplay.from_comparison(result, ax=ax).strategy == "D"


def test_sample_map_gives_every_sample_a_colour(data, result, ax):
    ages = pd.Series(np.arange(54.0), data[0].index).mask(lambda age: age > 50)
    display = plotting.SampleMapDisplay.from_detector(result.detector, ages[::-1], ax=ax)
    sizes = {name: len(points.get_offsets()) for name, points in display.scatters_.items()}
    assert sizes == {"0 to 16": 17, "17 to 33": 17, "34 to 50": 17, "(not given)": 3}
    assert_allclose(
        display.scatters_["(not given)"].get_offsets(), display.samples[["pc1", "pc2"]][51:]
    )


def test_threshold_path_meets_the_comparison(result, ax):
    display = plotting.ThresholdPathDisplay.from_comparison(result, thresholds=[0.5], ax=ax)
    mean = result.scores.query("strategy == 'D' and n_genes == 30")["accuracy"].mean()
    assert_allclose(display.lines_["D"].get_xydata(), [[0.5, mean]])
