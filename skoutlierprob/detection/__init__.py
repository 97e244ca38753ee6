"""Detector strategies, the bootstrap around them, and steps that remove what it flags."""

from .._kernels.geometry import Geometry
from ._bagplot import Bagplot
from ._bootstrap import BootstrapOutlierProbability
from ._pca_grid import PCAGrid
from ._strategy import DetectorStrategy, UnjudgedClassWarning, UnloggedValuesWarning
from ._removal import OutlierRemover, OutlierRemovingClassifier
