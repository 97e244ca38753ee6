"""Means, spreads and tests over splits. The last axis of each array counts the splits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import stdtr, stdtrit
from sklearn import model_selection

from ._recipe import Split
from ._splitters import RepeatedHoldout

# Nadeau and Bengio derive their correction for random subsampling, and Bouckaert and Frank (2004)
# carry it over to k-fold. It does not cover the bootstrap, leave-one-out or fixed splits.
_SUBSAMPLING = (
    RepeatedHoldout,
    model_selection.ShuffleSplit,
    model_selection.StratifiedShuffleSplit,
    model_selection.GroupShuffleSplit,
    model_selection.KFold,
    model_selection.StratifiedKFold,
    model_selection.GroupKFold,
    model_selection.StratifiedGroupKFold,
    model_selection.RepeatedKFold,
    model_selection.RepeatedStratifiedKFold,
)


def count(values: np.ndarray) -> np.ndarray:
    """How many of the values are defined."""
    return np.count_nonzero(~np.isnan(values), axis=-1)


@np.errstate(divide="ignore", invalid="ignore")
def mean(values: np.ndarray) -> np.ndarray:
    """The mean of the defined values. Unlike np.nanmean, it is silent if there are none."""
    return np.nansum(values, axis=-1) / count(values)


@np.errstate(divide="ignore", invalid="ignore")
def variance(values: np.ndarray) -> np.ndarray:
    """The sample variance of the defined values; NaN for fewer than two."""
    squares = np.nansum((values - mean(values)[..., None]) ** 2, axis=-1)
    return squares / np.maximum(count(values) - 1, 0)


def standard_error(values: np.ndarray) -> np.ndarray:
    """The standard error of `mean`, were the values independent."""
    return np.sqrt(variance(values) / np.maximum(count(values), 1))


def central_range(values: np.ndarray, confidence: float) -> tuple[np.ndarray, np.ndarray]:
    """The quantiles between which the share `confidence` of the defined values lies."""
    levels = [(1 - confidence) / 2, (1 + confidence) / 2]
    ends = np.quantile(values, levels, axis=-1)
    # np.nanquantile takes the rows one by one, so it gets only those that need it.
    has_gaps = np.isnan(ends[0]) & (count(values) > 0)
    if has_gaps.any():
        ends[:, has_gaps] = np.nanquantile(values[has_gaps], levels, axis=-1)
    return ends[0], ends[1]


def overlap_term(splitter: Any, splits: Sequence[Split]) -> float:
    """Test size over training size, or NaN if the correction does not hold for this splitter."""
    n_train = np.mean([len(train) for train, _ in splits])
    n_test = np.mean([len(test) for _, test in splits])
    return float(n_test / n_train) if isinstance(splitter, _SUBSAMPLING) and n_test > 1 else np.nan


@np.errstate(divide="ignore", invalid="ignore")
def corrected_test(
    estimate: np.ndarray, differences: np.ndarray, overlap: float, confidence: float
) -> dict[str, np.ndarray]:
    """The interval and two-sided p-value of a mean difference (Nadeau and Bengio 2003).

    For J paired differences of variance s², the mean's variance is (1/J + n_test/n_train) s², and
    its t statistic has J - 1 degrees of freedom.
    """
    n_splits = count(differences)
    error = np.sqrt(variance(differences) * (1 / n_splits + overlap))
    margin = stdtrit(n_splits - 1, (1 + confidence) / 2) * error
    t = np.where((estimate == 0) & (error == 0), 0.0, estimate / error)
    return {
        "low": estimate - margin,
        "high": estimate + margin,
        "pvalue": 2 * stdtr(n_splits - 1, -np.abs(t)),
    }
