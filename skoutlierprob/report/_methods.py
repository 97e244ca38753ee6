"""What a methods section needs to say of a comparison."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .._version import __version__
from ..classifiers import make_preset
from ..evaluation import RepeatedHoldout, StrategyComparison
from ..genes import ModeratedTSelector
from ._detectors import Detector

_PRESET_NAMES = {
    "svm": "linear support vector machine",
    "rf": "random forest",
    "lda": "linear discriminant analysis",
    "dlda": "diagonal linear discriminant analysis",
    "ccp": "compound covariate predictor",
}
_LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas", "numba")


def describe_methods(
    comparison: StrategyComparison, detectors: Sequence[Detector]
) -> dict[str, Any]:
    recipe, cv = comparison.recipe, comparison.cv
    ranking = type(recipe.selector).__name__
    if isinstance(recipe.selector, ModeratedTSelector):
        ranking = f"the moderated {'t' if len(comparison.classes) == 2 else 'F'}-statistic"
    splitting = f"splits ({type(cv).__name__})"
    if isinstance(cv, RepeatedHoldout):
        splitting = "stratified random splits" if cv.stratify else "random splits"
    steps = {
        "Preprocessor": recipe.preprocessor,
        **{detector.name: detector.found for detector in detectors},
        "Gene ranking": recipe.selector,
        **{f"Classifier {name}": model for name, model in recipe.classifiers.items()},
        "Splits": cv,
    }
    return {
        "classifiers": {name: _name(model) for name, model in recipe.classifiers.items()},
        "ranking": ranking,
        "splitting": splitting,
        "sizes": np.mean([[len(side) for side in split] for split in comparison.splits], axis=0),
        "version": __version__,
        "libraries": [
            f"Python {platform.python_version()}",
            *(f"{name} {version(name)}" for name in _LIBRARIES),
        ],
        "parameters": {name: _spell_out(step) for name, step in steps.items() if step is not None},
    }


def _name(model: Any) -> str:
    names = {type(make_preset(key)): name for key, name in _PRESET_NAMES.items()}
    return names.get(type(model), type(model).__name__)


def _spell_out(value: Any) -> str:
    """A repr with the defaults too, but without what cannot change a result."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spell_out, value))}]"
    if not isinstance(value, BaseEstimator):
        return repr(value)
    parameters = value.get_params(deep=False)
    if hasattr(value, "detector_"):
        parameters["detector"] = value.detector_
    shown = (
        f"{name}={_spell_out(setting)}"
        for name, setting in parameters.items()
        if name not in ("n_jobs", "verbose", "memory", "copy")
        and not (name == "k" and isinstance(value, ModeratedTSelector))
    )
    return f"{type(value).__name__}({', '.join(shown)})"
