"""Outlier probabilities of samples from outside the cohort."""

import numpy as np

from .._kernels.novelty.conformal import score_cohort
from .._kernels.novelty.evidence import combine, measure, standardise

# The share of clean new samples that may lie beyond all of a class's unflagged ones.
_EXCESS_RATE = 0.002
# The share of the highest scores from which the decay of their tail is estimated.
_TAIL_SHARE = 0.25
# A class needs two samples for one to be scored against the other.
_FEWEST_TO_JUDGE = 2


def new_sample_probabilities(
    values: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray | None,
    flagged: np.ndarray,
    resample_counts: np.ndarray,
    new_values: np.ndarray,
    new_labels: np.ndarray | None = None,
) -> np.ndarray:
    """Give the share of resamples in which each new sample lies beyond the cohort's cut-off.

    The scores are those of `NewSampleGuard`. Each resample sets a cut-off from the held-out scores
    of the samples that it drew, which a clean new sample passes no more often than the cohort's
    own are flagged.

    Parameters
    ----------
    values : ndarray of shape (n_samples, n_genes)
        The cohort's log values.
    labels : ndarray of shape (n_samples,)
        Its classes, numbered from 0.
    groups : ndarray of shape (n_samples,) or None
        Its donors or replicates.
    flagged : ndarray of shape (n_samples,)
        Its outliers.
    resample_counts : ndarray of shape (n_bootstrap, n_samples)
        How often each resample drew each sample.
    new_values : ndarray of shape (n_new, n_genes)
        The new samples, on the cohort's scale.
    new_labels : ndarray of shape (n_new,), default=None
        Their classes, numbered as the cohort's. Without them, each is judged in its nearest class.

    Returns
    -------
    ndarray of shape (n_new,)
        NaN for a sample whose class is too small to judge.
    """
    donors = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
    reference, yardstick, scores = score_cohort(
        values, labels, donors, flagged, in_own_class=new_labels is not None
    )
    new_scores = combine(standardise(measure(reference, new_values, new_labels), yardstick))
    if new_labels is not None:
        new_scores[reference.sizes[new_labels] < _FEWEST_TO_JUDGE] = np.nan

    cutoffs = []
    for counts in resample_counts:
        drawn = (counts > 0) & np.isfinite(scores)
        if (drawn & ~flagged).sum() >= _FEWEST_TO_JUDGE:
            cutoffs.append(_cutoff(scores[drawn], int(flagged[drawn].sum())))
    if not cutoffs:
        return np.full(len(new_values), np.nan)
    shares = np.searchsorted(np.sort(cutoffs), new_scores) / len(cutoffs)
    return np.where(np.isnan(new_scores), np.nan, shares)


def _cutoff(scores: np.ndarray, n_flagged: int) -> float:
    """Find the score that new samples pass about as often as the cohort's own were flagged.

    A new sample passes the k-th largest of n scores with probability k / (n + 1). Where that one
    is a gross outlier, or none was flagged, the ordinary scores' exponential tail is extended.
    """
    falling = np.sort(scores)[::-1]
    ordinary = falling[n_flagged:]
    tail = ordinary[: max(3, int(_TAIL_SHARE * len(ordinary))) + 1]
    decay = (tail[:-1] - tail[-1]).mean()
    extension = decay * np.log(1 / (_EXCESS_RATE * (len(ordinary) + 1)))
    beyond = ordinary[0] + max(extension, 0)
    if n_flagged:
        return float(min(beyond, falling[n_flagged - 1]))
    return float(beyond)
