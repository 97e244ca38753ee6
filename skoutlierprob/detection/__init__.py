"""Detector strategies, the bootstrap around them, and steps that remove what it flags."""

from .._kernels.geometry import Geometry
from ._bagplot import Bagplot
from ._bootstrap import BootstrapOutlierProbability
from ._label_conflict import LabelConflict
from ._pca_grid import PCAGrid
from ._removal import OutlierRemover, OutlierRemovingClassifier
from ._residual import ResidualDistance
from ._strategy import DetectorStrategy, UnjudgedClassWarning, UnloggedValuesWarning

__all__ = [
    "Bagplot",
    "BootstrapOutlierProbability",
    "DetectorStrategy",
    "Geometry",
    "LabelConflict",
    "OutlierRemover",
    "OutlierRemovingClassifier",
    "PCAGrid",
    "ResidualDistance",
    "UnjudgedClassWarning",
    "UnloggedValuesWarning",
]
