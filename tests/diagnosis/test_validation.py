import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.stats import binomtest

from skoutlierprob import DiagnosticModel
from skoutlierprob.diagnosis import Validation, validate_by_folds
from skoutlierprob.plotting import DeclineCurveDisplay, ProbabilityCalibrationDisplay

CLASSES = ["ill", "normal"]
# Two of six ill samples are missed, and one of those is declined. One normal sample is wrong.
ILL = np.array([0.9, 0.9, 0.9, 0.7, 0.3, 0.1, 0.1, 0.1, 0.3, 0.9])
TRUTH = ["ill"] * 6 + ["normal"] * 4
PVALUES = np.array([0.9, 0.8, 0.7, 0.6, 0.55, 0.02, 0.9, 0.8, 0.7, 0.08])
ASSESSMENT = pd.DataFrame(
    {
        "prediction": np.where(ILL > 0.5, "ill", "normal"),
        "probability_ill": ILL,
        "probability_normal": 1 - ILL,
        "outlier_pvalue": PVALUES,
        "declined": PVALUES <= 0.05,
    }
)


def exact(hits, trials):
    return [hits / trials, *binomtest(hits, trials).proportion_ci()]


def test_measures_have_exact_intervals_with_and_without_the_declined():
    validation = Validation(ASSESSMENT, TRUTH, CLASSES)
    summary = validation.summary()
    assert validation.positive_class == "ill"
    assert_allclose(summary.loc["all", "accuracy"], exact(7, 10))
    assert_allclose(summary.loc["all", "sensitivity"], exact(4, 6))
    assert_allclose(summary.loc["accepted", "sensitivity"], exact(4, 5))
    assert_allclose(summary.loc["accepted", "declined"], exact(1, 10))
    assert_allclose(validation.recall().loc["all", "normal"], [4, *exact(3, 4)])
    assert validation.confusion().to_numpy().tolist() == [[4, 2], [1, 3]]
    assert validation.confusion("accepted").to_numpy().tolist() == [[4, 1], [1, 3]]


def test_repeats_do_not_narrow_the_intervals():
    thrice = Validation(pd.concat([ASSESSMENT] * 3), TRUTH * 3, CLASSES, n_repeats=3)
    assert_allclose(thrice.summary(), Validation(ASSESSMENT, TRUTH, CLASSES).summary())


def test_the_displays_draw_the_calibration_and_the_decline_curve():
    validation = Validation(ASSESSMENT, TRUTH, CLASSES)
    drawn = ProbabilityCalibrationDisplay.from_validation(validation, ax=Figure().subplots())
    points = drawn.points_["all"].lines[0].get_xydata()
    assert_allclose(points, [[0.1, 1 / 3], [0.3, 0.5], [0.7, 1], [0.9, 0.75]])
    curve = DeclineCurveDisplay.from_validation(validation, "accuracy", ax=Figure().subplots())
    assert_allclose(
        np.unique(curve.line_.get_xydata(), axis=0), [[0, 0.7], [0.1, 7 / 9], [0.2, 7 / 8]]
    )


def test_a_cohort_that_is_all_declined_keeps_its_figures():
    summary = Validation(ASSESSMENT.assign(declined=True), TRUTH, CLASSES).summary()["value"]
    assert summary["all", "accuracy"] == 0.7
    assert summary["accepted"].dropna().to_dict() == {"declined": 1}


def test_wrong_labels_are_named(model, draw):
    X, y = draw(6, seed=1)
    assert model.validate(X, y).summary().loc[("all", "accuracy"), "value"] == 1
    with pytest.raises(ValueError, match="does not know the class 'Tumor'"):
        model.validate(X, y.replace("tumour", "Tumor"))
    with pytest.raises(ValueError, match="list their samples differently"):
        model.validate(X, y[::-1])


def test_folds_keep_undeclared_twins_together_and_learn_nothing_from_noise():
    rng = np.random.default_rng(0)
    rows = np.arange(40).repeat(2)
    X = rng.normal(8, 1, (40, 300))[rows] + rng.normal(0, 0.05, (80, 300))
    result = validate_by_folds(DiagnosticModel(), X, rows % 2, n_folds=3, random_state=0)
    folds = result.assessment["fold"].to_numpy()
    assert (folds[::2] == folds[1::2]).all()
    assert result.summary().loc[("all", "accuracy"), "value"] < 0.7
