"""What a methods section needs to say."""

import platform
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .._version import __version__
from ..classifiers import PRESETS, preset_name
from ..evaluation import RepeatedHoldout, StrategyComparison
from ..genes import ModeratedTSelector
from ._detectors import Detector

_LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas", "numba")
_WITHOUT_EFFECT = ("n_jobs", "verbose", "memory", "copy")


def describe_methods(
    detectors: Sequence[Detector], comparison: StrategyComparison | None
) -> dict[str, Any]:
    """The software, each step's parameters, and the words for a comparison's steps."""
    libraries = [f"{name} {version(name)}" for name in _LIBRARIES]
    methods: dict[str, Any] = {
        "version": __version__,
        "libraries": [f"Python {platform.python_version()}", *libraries],
    }
    steps = {detector.name: detector.found for detector in detectors}
    if comparison is not None:
        recipe = comparison.recipe
        methods |= _describe_comparison(comparison)
        steps = {
            "Preprocessor": recipe.preprocessor,
            **steps,
            "Gene ranking": recipe.selector,
            **{f"Classifier {name}": model for name, model in recipe.classifiers.items()},
            "Splits": comparison.cv,
        }
    parameters = {name: _spell_out(step) for name, step in steps.items() if step is not None}
    return methods | {"parameters": parameters}


def _describe_comparison(comparison: StrategyComparison) -> dict[str, Any]:
    recipe = comparison.recipe
    ranking = type(recipe.selector).__name__
    if isinstance(recipe.selector, ModeratedTSelector):
        ranking = f"the moderated {'t' if len(comparison.classes) == 2 else 'F'}-statistic"
    splitting = f"splits ({type(comparison.cv).__name__})"
    if isinstance(comparison.cv, RepeatedHoldout):
        splitting = "stratified random splits" if comparison.cv.stratify else "random splits"
    weights = [getattr(model, "class_weight", None) for model in recipe.classifiers.values()]
    return {
        "classifiers": {name: _title(model) for name, model in recipe.classifiers.items()},
        "is_balanced": all(weight == "balanced" for weight in weights),
        "ranking": ranking,
        "splitting": splitting,
        "n_train": np.mean([len(train) for train, _ in comparison.splits]),
        "n_test": np.mean([len(test) for _, test in comparison.splits]),
    }


def _title(model: Any) -> str:
    name = preset_name(model)
    return type(model).__name__ if name is None else PRESETS[name].title


def _spell_out(value: Any) -> str:
    """A repr with the defaults too, but without what cannot change a result."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spell_out, value))}]"
    if not isinstance(value, BaseEstimator):
        return repr(value)
    parameters = value.get_params(deep=False)
    if hasattr(value, "detector_"):
        parameters["detector"] = value.detector_
    if isinstance(value, ModeratedTSelector):
        del parameters["k"]  # The gene counts of the comparison take its place.
    shown = [
        f"{name}={_spell_out(setting)}"
        for name, setting in parameters.items()
        if name not in _WITHOUT_EFFECT
    ]
    return f"{type(value).__name__}({', '.join(shown)})"
