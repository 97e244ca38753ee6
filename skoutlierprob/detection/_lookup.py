"""From whatever users give as a detector to an object that the bootstrap can run."""

from pkgutil import resolve_name
from typing import Any

from sklearn.base import BaseEstimator, clone, is_outlier_detector

from ._protocol import BaseDetector
from ._registry import DETECTORS
from ._wrapped import WrappedDetector


def as_strategy(detector: Any) -> BaseDetector:
    """Make a fresh detector from a name, a strategy or a scikit-learn outlier detector.

    Parameters
    ----------
    detector : str or estimator
        As `BootstrapOutlierProbability` takes it.

    Returns
    -------
    BaseDetector
        A new object; `detector` is left as it is.
    """
    if isinstance(detector, str) and detector in DETECTORS:
        return resolve_name(DETECTORS[detector])()
    if isinstance(detector, BaseDetector):
        return clone(detector)
    if isinstance(detector, BaseEstimator) and is_outlier_detector(detector):
        return WrappedDetector(clone(detector))
    raise ValueError(
        f"detector must be one of {', '.join(map(repr, DETECTORS))}, a detector strategy or a "
        f"scikit-learn outlier detector, not {detector!r}."
    )


def detector_name(detector: BaseDetector) -> str:
    """Give the short name of a built-in detector, or else the name of its class.

    Parameters
    ----------
    detector : BaseDetector
        Such as a bootstrap's `detector_`.

    Returns
    -------
    str
        A key of `DETECTORS`, or a class name.
    """
    if isinstance(detector, WrappedDetector):
        return type(detector.estimator).__name__
    for name, path in DETECTORS.items():
        if type(detector) is resolve_name(path):
            return name
    return type(detector).__name__
