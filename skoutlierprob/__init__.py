"""Bootstrap outlier probabilities for gene expression classifiers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from . import classifiers, datasets, io, plotting, report  # noqa: F401
    from .detection import *  # noqa: F403
    from .evaluation import *  # noqa: F403
    from .genes import *  # noqa: F403
else:
    # Names load on first use, so that the command answers --help without scikit-learn.
    _NAMES = {
        "detection": [
            "Bagplot",
            "BootstrapOutlierProbability",
            "LabelConflict",
            "OutlierRemover",
            "OutlierRemovingClassifier",
            "PCAGrid",
            "ResidualDistance",
        ],
        "evaluation": [
            "BootstrapSplit",
            "RepeatedHoldout",
            "StrategyComparison",
            "StrategyScorer",
            "apparent_score",
            "binomial_interval",
            "compare_strategies",
            "point632_score",
        ],
        "genes": ["ModeratedTSelector", "Voom"],
    }
    _MODULES = ["classifiers", "datasets", "io", "plotting", "report"]
    _HOMES = {name: module for module, names in _NAMES.items() for name in names}
    # A star import leaves out `io`, which would hide the standard library's, and matplotlib.
    __all__ = [*_HOMES, "classifiers", "datasets"]

    def __getattr__(name: str) -> Any:
        if name in _HOMES:
            return getattr(import_module(f".{_HOMES[name]}", __name__), name)
        if name in _MODULES or name in _NAMES:
            return import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted([*_HOMES, *_MODULES, "__version__"])
