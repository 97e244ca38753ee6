"""Classifiers by short name."""

from typing import Any

from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from .._seeding import seed_unseeded
from ._diagonal import CompoundCovariate, DiagonalLDA
from ._forest import SmallSampleForest
from ._svm import PlattSVM

_PRESETS = {
    "svm": PlattSVM,
    "rf": SmallSampleForest,
    "lda": LinearDiscriminantAnalysis,
    "dlda": DiagonalLDA,
    "ccp": CompoundCovariate,
}


def make_preset(name: str, random_state: Any = None) -> Any:
    """The classifier that `compare_strategies` uses under a short name.

    Parameters
    ----------
    name : {"svm", "rf", "lda", "dlda", "ccp"}
        The first three are the paper's.
    random_state : int, RandomState or None, default=None
        Seeds the forest.

    Examples
    --------
    >>> from skoutlierprob.classifiers import make_preset
    >>> make_preset("rf", random_state=0)
    SmallSampleForest(random_state=0)
    """
    if name not in _PRESETS:
        raise ValueError(f"Unknown classifier {name!r}. The presets are {', '.join(_PRESETS)}.")
    return seed_unseeded(_PRESETS[name](), random_state)
