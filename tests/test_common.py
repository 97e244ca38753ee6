import importlib
import inspect
import subprocess
import sys

import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import estimator_checks

import skoutlierprob
from skoutlierprob import BootstrapOutlierProbability

FLAGS_NOTHING = {
    "check_outliers_fit_predict": (
        "It demands outliers in clean, unlabelled blobs, as detectors with a fixed contamination "
        "find them. Ours rightly flag none, and LabelConflict needs labels."
    )
}
EXPECTED_FAILURES = {
    "Bagplot": FLAGS_NOTHING,
    "PCAGrid": FLAGS_NOTHING,
    "BootstrapOutlierProbability": FLAGS_NOTHING,
    "Voom": {
        "check_estimators_dtypes": "Its cast to integers leaves a sample with no reads.",
    },
    "SmallSampleForest": {
        "check_sample_weight_equivalence_on_dense_data": (
            "Weights are chances to be drawn, so they equal repeated rows only on average, as in "
            "RandomForestClassifier."
        ),
    },
}


def all_estimators():
    for name in ("detection", "genes", "classifiers", "diagnosis"):
        module = importlib.import_module(f"skoutlierprob.{name}")
        for kind in (getattr(module, public) for public in module.__all__):
            if not (inspect.isclass(kind) and issubclass(kind, BaseEstimator)):
                continue
            if inspect.isabstract(kind):
                continue
            quick = BootstrapOutlierProbability(n_bootstrap=15)
            arguments = {
                "BootstrapOutlierProbability": {"n_bootstrap": 15},
                "OutlierRemover": {"detector": quick, "random_state": 0},
                "OutlierRemovingClassifier": {"estimator": LogisticRegression(), "detector": quick},
                "SmallSampleForest": {"n_estimators": 30},
            }
            yield kind(**arguments.get(kind.__name__, {}))


# ResidualDistance and LabelConflict judge left-out samples, so only the bootstrap can fit them.
FITTABLE = [
    estimator
    if hasattr(estimator, "fit")
    else BootstrapOutlierProbability(estimator, n_bootstrap=30)
    for estimator in all_estimators()
]


def expected_failures(estimator):
    return EXPECTED_FAILURES.get(type(estimator).__name__, {})


@pytest.mark.filterwarnings("ignore::skoutlierprob.detection.UnjudgedClassWarning")
@pytest.mark.filterwarnings("ignore::skoutlierprob.detection.SmallCohortWarning")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@estimator_checks.parametrize_with_checks(FITTABLE, expected_failed_checks=expected_failures)
def test_scikit_learns_common_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [*all_estimators()], ids=lambda model: type(model).__name__)
def test_every_parameter_is_documented_and_cloned(estimator):
    assert repr(clone(estimator)) == repr(estimator)
    for name in estimator.get_params(deep=False):
        assert f"\n{name} : " in inspect.getdoc(estimator)


def test_every_public_name_resolves():
    for name in dir(skoutlierprob):
        assert getattr(skoutlierprob, name) is not None
    assert "compare_strategies" in skoutlierprob.__all__


def test_the_core_imports_no_plotting():
    code = "from skoutlierprob import *; import sys; print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
