"""Telling when a whole new cohort, rather than some of its samples, is unlike the training data."""

import pandas as pd
from scipy.special import bdtrc

# Fewer samples are no cohort: each of them may simply be bad.
_FEWEST_SAMPLES = 8
# Most of a cohort must be affected, and far more than chance would give.
_LEAST_SHARE = 0.5
_LEVEL = 0.001


class UnlikeCohortWarning(UserWarning):
    """Most samples of a new cohort are unlike the training data."""


def cohort_finding(assessment: pd.DataFrame, smallest_pvalue: float, rate: float) -> str | None:
    """Word the finding that a cohort is unlike the training data, if it is.

    Parameters
    ----------
    assessment : DataFrame
        The result of `DiagnosticModel.assess`.
    smallest_pvalue : float
        The `smallest_pvalue_` of the model's guard.
    rate : float
        The guard's `decline_rate`.

    Returns
    -------
    str or None
        A few sentences, or None if the cohort as a whole is ordinary.
    """
    n_samples = len(assessment)
    # A small training cohort declines little, but still shows which samples lie beyond it.
    level = max(rate, smallest_pvalue)
    n_unlike = int((assessment["outlier_pvalue"] <= level).sum())
    if n_samples < _FEWEST_SAMPLES or n_unlike < _LEAST_SHARE * n_samples:
        return None
    if bdtrc(n_unlike - 1, n_samples, level) > _LEVEL:
        return None
    return (
        f"This cohort as a whole is unlike the training data: {n_unlike:,} of its {n_samples:,} "
        f"samples stand out, where at most {level:.0%} would by chance. Another platform, "
        "laboratory or kind of patient does that, so being declined says little about any one "
        "sample. Every prediction is still given; check them on samples of known class."
    )
