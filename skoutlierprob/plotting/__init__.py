"""Figures of outliers and of their effect on classifiers, as scikit-learn Displays."""

from ._bagplot import BagplotDisplay
from ._distance_map import DistanceMapDisplay
from ._gene_overlap import GeneOverlapDisplay
from ._outlier_probability import OutlierProbabilityDisplay
from ._performance_curve import PerformanceCurveDisplay
from ._rank_shift import RankShiftDisplay
from ._strategy_roc import StrategyRocDisplay
from ._threshold_path import ThresholdPathDisplay

__all__ = [
    "BagplotDisplay",
    "DistanceMapDisplay",
    "GeneOverlapDisplay",
    "OutlierProbabilityDisplay",
    "PerformanceCurveDisplay",
    "RankShiftDisplay",
    "StrategyRocDisplay",
    "ThresholdPathDisplay",
]
