"""Missing values: which samples have too many, and which genes a whole class lacks."""

from typing import Any

import numpy as np
import pandas as pd

from .._validation import check_per_sample, gene_names

# A gappy sample lacks at least a fifth of the values that the typical sample has. Above a half
# it is gappy however much the samples differ, since filling would make up most of it.
_LEAST_LOSS = 0.2
_MOST_LOSS = 0.5
# Between those, it lies this many standard deviations above the typical share of gaps, which
# chance gives about one sample in 30,000.
_DEVIATIONS = 4
# In a smaller class, chance alone would leave many genes without a value.
_SMALLEST_CLASS = 3
_MAD_TO_SD = 1.4826


def gap_limit(gap_shares: np.ndarray, n_genes: int) -> float:
    """The share of gaps above which a sample has far more than these samples have."""
    typical = np.median(gap_shares)
    by_chance = np.sqrt(typical * (1 - typical) / n_genes)
    observed = _MAD_TO_SD * np.median(np.abs(gap_shares - typical))
    spread = max(observed, by_chance)
    present = 1 - typical
    excess = np.clip(_DEVIATIONS * spread, _LEAST_LOSS * present, _MOST_LOSS * present)
    return float(typical + excess)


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
