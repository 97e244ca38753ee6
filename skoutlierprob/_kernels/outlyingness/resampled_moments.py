"""The usual value and the spread of some measures in each class, in each resample.

Samples within 2.5 robust standard deviations of their class's median are ordinary. A resample
takes the mean and the variance of the ordinary samples that it drew.
"""

from typing import NamedTuple

import numpy as np

from ..statistics.medians import MAD_TO_SD, median
from .comparison_plan import Plan

TRIM = 2.5
_TRIMMED_VARIANCE = 0.911  # Of a standard normal variable within TRIM.


class Moments(NamedTuple):
    """Resamples × classes × measures."""

    means: np.ndarray
    """NaN where no ordinary sample was drawn."""
    squares: np.ndarray
    """Sums of squares around the means, scaled up for the tails that were trimmed."""
    degrees: np.ndarray
    """Their degrees of freedom."""


def class_medians(measures: np.ndarray, plan: Plan) -> np.ndarray:
    """Classes × measures."""
    return np.array([median(measures[rows].T) for rows in plan.members])


def deviations_from_medians(measures: np.ndarray, plan: Plan) -> np.ndarray:
    """Samples × measures, less the median of each sample's class."""
    return measures - class_medians(measures, plan)[plan.labels]


def robust_scale(deviations: np.ndarray) -> np.ndarray:
    """The standard deviation of each column, from its MAD."""
    return MAD_TO_SD * median(np.abs(deviations.T))


def resampled_moments(
    measures: np.ndarray, ordinary: np.ndarray, plan: Plan, resamples: np.ndarray
) -> Moments:
    """The moments of the `ordinary` entries of samples × `measures`, as each resample drew them."""
    shape = (len(resamples), len(plan.members), measures.shape[1])
    means = np.full(shape, np.nan)
    squares = np.zeros(shape)
    totals = np.zeros(shape)
    for label in plan.classes:
        rows = plan.members[label]
        drawn = resamples[:, rows] * plan.weights[rows]
        values = np.where(ordinary[rows], measures[rows], 0)
        sums = drawn @ values
        totals[:, label] = drawn @ ordinary[rows]
        with np.errstate(invalid="ignore"):
            means[:, label] = sums / totals[:, label]
        squares[:, label] = np.fmax(drawn @ values**2 - sums * means[:, label], 0)
    return Moments(means, squares / _TRIMMED_VARIANCE, np.maximum(totals - 1, 0))
