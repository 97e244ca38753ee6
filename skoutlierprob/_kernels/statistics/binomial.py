"""The exact binomial test and interval behind an outlier probability."""

import numpy as np
from scipy.special import bdtrc, betaincinv


def exceedance_pvalue(hits: np.ndarray, trials: np.ndarray, threshold: float) -> np.ndarray:
    """One-sided p-value for a probability above `threshold`; NaN without trials."""
    return np.where(trials > 0, bdtrc(hits - 1, trials, threshold), np.nan)


def lower_bound(hits: np.ndarray, trials: np.ndarray, alpha: float) -> np.ndarray:
    """The lower end of the one-sided Clopper-Pearson interval; NaN without trials."""
    bound = np.where(hits > 0, betaincinv(np.maximum(hits, 1), trials - hits + 1, alpha), 0.0)
    return np.where(trials > 0, bound, np.nan)
