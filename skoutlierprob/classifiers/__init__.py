"""Classifiers for few samples and many genes."""

from ._diagonal import CompoundCovariate, DiagonalLDA
from ._forest import SmallSampleForest
from ._presets import make_preset
from ._svm import PlattSVM

__all__ = ["CompoundCovariate", "DiagonalLDA", "PlattSVM", "SmallSampleForest", "make_preset"]
