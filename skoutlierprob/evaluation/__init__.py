"""Performance with and without outliers: splitters, a scorer, and the whole comparison."""

from .._kernels.statistics.metrics import METRICS
from ._compare_strategies import compare_strategies
from ._estimates import apparent_score, binomial_interval, point632_score
from ._result import StrategyComparison
from ._scorer import StrategyScorer
from ._split_choice import ReplicateLeakWarning
from ._splitters import BootstrapSplit, RepeatedHoldout

__all__ = [
    "METRICS",
    "BootstrapSplit",
    "RepeatedHoldout",
    "ReplicateLeakWarning",
    "StrategyComparison",
    "StrategyScorer",
    "apparent_score",
    "binomial_interval",
    "compare_strategies",
    "point632_score",
]
