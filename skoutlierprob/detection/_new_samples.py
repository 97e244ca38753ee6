"""Outlier probabilities of samples from outside the cohort."""

import numpy as np

# The share of clean new samples that may lie beyond all of a class's unflagged ones.
_EXCESS_RATE = 0.002
_TAIL_SHARE = 0.25


def calibrated_cutoffs(
    left_out_scores: np.ndarray,
    labels: np.ndarray,
    flagged: np.ndarray,
    threshold: float,
    judges_left_out: bool,
) -> np.ndarray:
    """For each class, the outlyingness that flags new samples no more often than its own.

    A new sample is never drawn, so it compares only with the cohort's `left_out_scores`
    (resamples × samples, NaN where drawn). Its probability passes `threshold` when the matching
    quantile of its scores passes the cut-off.
    """
    seen = ~np.isnan(left_out_scores).all(axis=0)
    typical = np.nanquantile(left_out_scores[:, seen], 1 - threshold, axis=0)
    cutoffs = np.full(labels.max() + 1, np.nan)
    for label in np.unique(labels[seen]):
        members = labels[seen] == label
        ranked, n_flagged = np.sort(typical[members])[::-1], flagged[seen][members].sum()
        ordinary = ranked[min(n_flagged, len(ranked) - 1) :]
        if judges_left_out:  # Such a strategy's own cut-off already holds out of bag.
            cutoffs[label] = max(1.0, ordinary[0])
            continue
        # A new sample passes the k-th largest of n with probability k / (n + 1). Where that one
        # is a gross outlier, or there is none, extend the ordinary samples' exponential tail.
        tail = ordinary[: max(3, int(_TAIL_SHARE * len(ordinary))) + 1]
        decay = (tail - tail[-1]).sum() / max(len(tail) - 1, 1)
        beyond = tail[0] + decay * max(np.log(1 / (_EXCESS_RATE * (len(ordinary) + 1))), 0)
        cutoffs[label] = min(beyond, ranked[n_flagged - 1]) if n_flagged else beyond
    return cutoffs


def guest_probabilities(
    by_class: np.ndarray, cutoffs: np.ndarray, labels: np.ndarray | None
) -> np.ndarray:
    """The share of resamples that detect each guest in its class or, without labels, in all."""
    margins = by_class - cutoffs
    if labels is not None:
        margins = np.take_along_axis(margins, labels[None, :, None], axis=2)
    # A resample that could not judge a class says nothing of whether a guest would fit it.
    judgeable = ~np.isnan(margins).all(axis=0)
    judged = (np.isnan(margins) != judgeable).all(axis=2) & judgeable.any(axis=1)
    detected = judged & ~(margins <= 0).any(axis=2)
    with np.errstate(invalid="ignore"):
        return detected.sum(axis=0) / judged.sum(axis=0)
