from ._bagplot import BagplotDisplay as BagplotDisplay
from ._calibration import ProbabilityCalibrationDisplay as ProbabilityCalibrationDisplay
from ._decline_curve import DeclineCurveDisplay as DeclineCurveDisplay
from ._distance_map import DistanceMapDisplay as DistanceMapDisplay
from ._gene_overlap import GeneOverlapDisplay as GeneOverlapDisplay
from ._outlier_probability import OutlierProbabilityDisplay as OutlierProbabilityDisplay
from ._performance_curve import PerformanceCurveDisplay as PerformanceCurveDisplay
from ._performance_distribution import (
    PerformanceDistributionDisplay as PerformanceDistributionDisplay,
)
from ._rank_shift import RankShiftDisplay as RankShiftDisplay
from ._sample_map import SampleMapDisplay as SampleMapDisplay
from ._strategy_roc import StrategyRocDisplay as StrategyRocDisplay
from ._style import METRIC_NAMES as METRIC_NAMES
from ._style import STRATEGY_NAMES as STRATEGY_NAMES
from ._threshold_path import ThresholdPathDisplay as ThresholdPathDisplay
