"""Means and intervals over repeated splits."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit
from sklearn import model_selection

from .._validation import check_share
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


def overlap_term(splitter: Any, splits: Sequence[Split]) -> float:
    """Test size over training size, or NaN if the correction does not hold for this splitter."""
    n_train, n_test = np.mean([[len(side) for side in split] for split in splits], axis=0)
    return n_test / n_train if isinstance(splitter, _SUBSAMPLING) and n_test > 1 else np.nan


def describe(repeats: pd.DataFrame, failed: pd.Series, confidence: float) -> pd.DataFrame:
    """Each row's mean over the repeats in its columns, and their spread."""
    check_share(confidence, "confidence")
    ends = repeats.T.quantile([(1 - confidence) / 2, (1 + confidence) / 2]).to_numpy()
    statistics = {"low": ends[0], "high": ends[1], "monte_carlo_se": repeats.sem(axis=1)}
    return _with_counts(repeats, failed, statistics)


def corrected_test(
    differences: pd.DataFrame, failed: pd.Series, overlap: float, confidence: float
) -> pd.DataFrame:
    """Each row's mean paired difference, with the corrected t interval and two-sided p-value."""
    check_share(confidence, "confidence")
    n, mean = differences.count(axis=1), differences.mean(axis=1)
    error = differences.std(axis=1) * np.sqrt(1 / n + overlap)
    margin = stdtrit(n - 1, (1 + confidence) / 2) * error
    t = (mean / error).mask((mean == 0) & (error == 0), 0.0)
    statistics = {"low": mean - margin, "high": mean + margin, "pvalue": 2 * stdtr(n - 1, -t.abs())}
    return _with_counts(differences, failed, statistics)


def _with_counts(
    repeats: pd.DataFrame, failed: pd.Series, statistics: dict[str, Any]
) -> pd.DataFrame:
    # The splits that a model survives are no random sample, so their mean would mislead.
    table = pd.DataFrame({"mean": repeats.mean(axis=1), **statistics})
    table.loc[failed.to_numpy() > 0] = np.nan
    return table.assign(n_repeats=repeats.count(axis=1), n_failed=failed)
