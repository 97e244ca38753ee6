"""Missing values: where they are, which samples have too many, and which genes a class lacks."""

from typing import Any

import numpy as np
import pandas as pd

from .._kernels.statistics.value_scale import ValueScale
from .._validation import check_per_sample, gene_names
from ._measured import Measured

# Logs of protein intensities lie above this, so a zero among them stands for a missing value.
_LOWEST_LOG_INTENSITY = 10
# A gappy sample lacks at least a fifth of the values that the typical sample has. Above a half
# it is gappy however much the samples differ, since filling would make up most of it.
_LEAST_LOSS = 0.2
_MOST_LOSS = 0.5
# Between those, it lies this many standard deviations above the typical share of gaps, which
# chance gives about one sample in 30,000.
_DEVIATIONS = 4
# In a smaller class, chance alone would leave many genes without a value.
_SMALLEST_CLASS = 3
# The MAD of normal values, times this, is their standard deviation.
_MAD_TO_SD = 1.4826


def find_gaps(measured: Measured, kind: ValueScale) -> np.ndarray:
    """Samples × genes, True for NaN and for each zero that stands for no measurement."""
    gaps = np.zeros(measured.values.shape, dtype=bool)
    if measured.has_nan.any():
        np.isnan(measured.values, out=gaps)
    if kind != "log":
        gaps[measured.highest <= 0] = True
    if kind in ("counts", "abundances"):
        return gaps
    # Where a sample has negative values, a zero is a measurement like its neighbours.
    may_have_gaps = measured.lowest == 0
    if kind == "log":  # The first genes rule out the logs of counts, at little cost.
        first = measured.values[:, :100]
        may_have_gaps &= ~((first > 0) & (first < _LOWEST_LOG_INTENSITY)).any(axis=1)
    for row in np.flatnonzero(may_have_gaps):
        sample = measured.values[row]
        is_zero = sample == 0
        if kind == "intensities" or np.array_equal(is_zero, sample < _LOWEST_LOG_INTENSITY):
            gaps[row] |= is_zero
    return gaps


def gap_shares(gaps: np.ndarray) -> np.ndarray:
    """Each sample's share of gaps."""
    # Counting row by row is several times faster than along an axis.
    return np.array([np.count_nonzero(row) for row in gaps]) / gaps.shape[1]


def gap_limit(shares: np.ndarray, n_genes: int) -> float:
    """The share of gaps above which a sample has far more than these samples have."""
    typical = np.median(shares)
    by_chance = np.sqrt(typical * (1 - typical) / n_genes)
    observed = _MAD_TO_SD * np.median(np.abs(shares - typical))
    spread = max(observed, by_chance)
    present = 1 - typical
    excess = np.clip(_DEVIATIONS * spread, _LEAST_LOSS * present, _MOST_LOSS * present)
    one_gap = 1 / max(n_genes, 2)  # Even in a small panel, that makes no sample gappy.
    return float(max(typical + excess, one_gap))


def genes_missing_in_class(gaps: np.ndarray, X: Any, y: Any) -> dict[Any, pd.Index]:
    """For each class that has some, the genes with no value in it but with values elsewhere."""
    labels, classes = pd.factorize(check_per_sample(y, X, "y"), sort=True)
    is_measured = ~gaps.all(axis=0)
    missing = {}
    for label, name in enumerate(classes.tolist()):
        members = gaps[labels == label]
        is_missing = members.all(axis=0) & is_measured
        if len(members) >= _SMALLEST_CLASS and is_missing.any():
            missing[name] = gene_names(X)[is_missing]
    return missing
