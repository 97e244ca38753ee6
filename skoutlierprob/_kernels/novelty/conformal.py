"""Conformal p-values, from the scores that a cohort's own samples get when they are held out.

Each sample i is scored against a reference without its fold, as a new sample would be. Its weight
w_i is one over the number of samples of its group (donor), so each group weighs 1. A new sample of
score s then has

    p = (1 + sum of the w_i with s_i >= s) / (1 + sum of all w_i).

If a sample of a new donor is exchangeable with these, P(p <= a) <= a. The new sample meets the
reference of the whole cohort, which is a little more accurate, so p errs on the large side.
"""

from typing import NamedTuple

import numpy as np

from .class_reference import CentredCohort, Reference
from .evidence import Yardstick, combine, fit_yardstick, measure, standardise

# Both scores were set on draws of 4 to 39 donors from public and simulated cohorts. About 1% of
# sound new samples lay beyond the whole draw and the first score, and 0.2% beyond the second.
_GROSS_SCORE = 5.5
_RUINED_SCORE = 8.0
# The decline rate for which `_GROSS_SCORE` was set.
_USUAL_RATE = 0.05
# The share of sound samples that a detector may flag by mistake in a real cohort.
_FALSE_FLAG_SHARE = 0.02
# Fewer folds make the p-values more cautious, since each reference then lacks more samples. That
# matters less in a large cohort, where folds also cost more.
_FOLDS_IF_SMALL = 10
_FOLDS_IF_LARGE = 5
_LARGE_COHORT = 100


class ScoredCohort(NamedTuple):
    """A cohort's reference, and the held-out score of each sample (NaN if it has none)."""

    reference: Reference
    yardstick: Yardstick
    scores: np.ndarray


class Calibration(NamedTuple):
    """The scores of sound samples in rising order, and their weights."""

    scores: np.ndarray
    weights: np.ndarray


def score_cohort(
    values: np.ndarray,
    labels: np.ndarray,
    groups: np.ndarray,
    outliers: np.ndarray,
    *,
    in_own_class: bool = False,
) -> ScoredCohort:
    """Score each sample without its group, in the nearest class or in its own.

    Labels and groups are numbered from 0. Outliers are scored, but are in no reference.
    """
    cohort = CentredCohort(values, labels, ~outliers)
    folds = _deal_folds(cohort, groups)
    measures = np.empty((len(values), 3))
    for fold in np.unique(folds):
        held_out = folds == fold
        own = labels[held_out] if in_own_class else None
        measures[held_out] = measure(cohort.reference(held_out), values[held_out], own)
    yardstick = fit_yardstick(measures[~outliers])
    reference = cohort.reference(np.zeros(len(values), dtype=bool))
    return ScoredCohort(reference, yardstick, combine(standardise(measures, yardstick)))


def calibrate(scores: np.ndarray, groups: np.ndarray, outliers: np.ndarray) -> Calibration:
    """Choose the scores that new samples are ranked among.

    A detector also flags some sound samples, and they score high. Without them, more than the
    stated share of sound samples would be declined, so outliers stay. But a few ruined samples
    would then hide every milder fault, so those leave, except for as many of the mildest as may
    be false flags.
    """
    ruined = np.flatnonzero(outliers & (scores > _RUINED_SCORE))
    ruined = ruined[np.argsort(scores[ruined])]
    kept = ~np.isnan(scores)
    kept[ruined[int(_FALSE_FLAG_SHARE * len(scores)) :]] = False
    weights = 1 / np.bincount(groups[kept], minlength=1)[groups[kept]]
    order = np.argsort(scores[kept], kind="stable")
    return Calibration(scores[kept][order], weights[order])


def conformal_pvalues(calibration: Calibration, scores: np.ndarray) -> np.ndarray:
    """Give the p-value of each new score."""
    weight_from = np.append(np.cumsum(calibration.weights[::-1])[::-1], 0)
    # Rounding keeps sums of thirds from moving a p-value across a rate such as 1 / 20.
    weight_from = weight_from.round(9)
    at_least = weight_from[np.searchsorted(calibration.scores, scores)]
    return (1 + at_least) / (1 + weight_from[0])


def gross_cutoff(calibration: Calibration, rate: float) -> float:
    """Give the score above which a cohort that is too small for `rate` declines a sample.

    No p-value can then be small enough, and nothing can be guaranteed. The cut-off lies beyond the
    whole cohort, and moves out for a lower rate as it would for scores with an exponential tail.
    """
    if not len(calibration.scores):
        return np.inf
    strictness = max(1, np.log(rate) / np.log(_USUAL_RATE))
    return float(max(calibration.scores[-1], strictness * _GROSS_SCORE))


def _deal_folds(cohort: CentredCohort, groups: np.ndarray) -> np.ndarray:
    """Deal whole groups out class by class, in an order that does not depend on the rows'."""
    n_folds = _FOLDS_IF_LARGE if groups.max() + 1 >= _LARGE_COHORT else _FOLDS_IF_SMALL
    distances = np.einsum("ij,ij->i", cohort.deviations, cohort.deviations)
    order = np.lexsort((distances, cohort.labels, ~cohort.trusted))
    _, first_seen = np.unique(groups[order], return_index=True)
    turns = np.argsort(np.argsort(first_seen))
    return turns[groups] % n_folds
