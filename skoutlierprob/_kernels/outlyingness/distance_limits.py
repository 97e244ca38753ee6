"""When the log of a distance is too large for its class.

With the class's mean μ and standard deviation σ in a resample, a measure m has the outlyingness

    (m - μ) / (z × strictness × widening × √(σ² + doubt²)).

μ and σ are shrunk towards what the classes share, which is how a class of three can be judged.
The doubt and the widening both fade as the degrees of freedom grow. Their constants were set so
that clean draws of 3 to 10 samples a class, from public cohorts, have under 5% flagged.
"""

from typing import NamedTuple

import numpy as np

from .comparison_plan import SMALLEST_CLASS, Plan
from .resampled_moments import (
    TRIM,
    class_medians,
    deviations_from_medians,
    resampled_moments,
    robust_scale,
)

# The columns of a table of measures.
DISTANCE, EXTREMES, RESIDUAL = range(3)

# The spreads that the measures have within the classes of real cohorts.
_TYPICAL_SPREADS = np.array([0.35, 0.45, 0.25])
# Sound samples often have a few extreme genes, or a pattern of their own, for biological reasons.
# These factors keep those two measures from raising more false flags than the distance does.
_STRICTNESS = np.array([1.0, 1.5, 1.2])
# Sound samples at the far end of a shared factor have a large distance, but no residual. So the
# distance counts 85% at a residual's outlyingness of 0, and in full from a half. That keeps
# simulations with a few strong factors under 1% flagged.
_DISTANCE_BY_RESIDUAL = ([0, 0.5], [0.85, 1])
_LARGEST_SPREAD = 1.1  # With very few genes, logs have a long lower tail that says nothing.
_SHARED_DEGREES = 10  # The weight of the shared variance, against the class's own.
_LARGEST_SHIFT = 0.25  # Of a class's mean, as a share of the limit: classes may truly differ.
# The doubt is the typical spread times 4 / (degrees + 1). It stays at a tenth, so that a large,
# uniform cohort does not flag a few percent of extra variance.
_DOUBT_DEGREES = 4
_LEAST_DOUBT = 0.1
# In a small class, neighbours share their distances, so its spread looks smaller than it is. Many
# such classes do not mend that, and a class borrows the degrees of freedom of only so many.
_CLASSES_FOR_DOUBT = 2
_CLASSES_FOR_WIDENING = 4


def robust_z(measures: np.ndarray, plan: Plan) -> np.ndarray:
    """Samples × measures, from each class's median and the MAD of all classes."""
    deviations = deviations_from_medians(measures, plan)
    return deviations / _with_doubt(robust_scale(deviations[plan.judged]), plan)[plan.labels]


class Limits(NamedTuple):
    """Resamples × classes × measures."""

    means: np.ndarray
    """NaN where a class is not judged."""
    widths: np.ndarray
    """From the mean to the cut-off."""

    def outlyingness(self, measures: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Resamples × samples × measures, were the samples of these classes. 1 is the cut-off."""
        scores = (measures - self.means[:, labels]) / self.widths[:, labels]
        scores[..., DISTANCE] *= np.interp(scores[..., RESIDUAL], *_DISTANCE_BY_RESIDUAL)
        return scores


def class_limits(
    measures: np.ndarray, plan: Plan, resamples: np.ndarray, z_cutoff: float
) -> Limits:
    """The usual range of samples × `measures` in each class, as each resample has it."""
    if not plan.classes:
        no_limits = np.full((len(resamples), len(plan.members), measures.shape[1]), np.nan)
        return Limits(no_limits, no_limits)
    ordinary = np.abs(robust_z(measures, plan)) <= TRIM
    means, squares, degrees = resampled_moments(measures, ordinary, plan, resamples)
    shared = squares.sum(axis=1, keepdims=True) / np.maximum(degrees.sum(axis=1, keepdims=True), 1)
    variances = (squares + _SHARED_DEGREES * shared) / (degrees + _SHARED_DEGREES)
    # Like Student's t, this is 1.8 for three against three, and 1.1 for 80 samples.
    widening = 1 + 8 / (_degrees(plan, _CLASSES_FOR_WIDENING) + 6)
    widths = z_cutoff * _STRICTNESS * widening * _with_doubt(np.sqrt(variances), plan)
    largest_shifts = _LARGEST_SHIFT * widths
    means += np.clip(_shifts_to_shared_centre(measures, plan), -largest_shifts, largest_shifts)
    return Limits(means, widths)


def _shifts_to_shared_centre(measures: np.ndarray, plan: Plan) -> np.ndarray:
    """Classes × measures. A class of three moves all the way, and one of ten a tenth of it."""
    medians = class_medians(measures, plan)
    sizes = plan.sizes
    shared = np.average(medians[plan.classes], axis=0, weights=sizes[plan.classes])
    return (shared - medians) * (SMALLEST_CLASS / sizes[:, None]) ** 2


def _with_doubt(spreads: np.ndarray, plan: Plan) -> np.ndarray:
    """Classes × measures, for each resample if `spreads` has that axis."""
    degrees = _degrees(plan, _CLASSES_FOR_DOUBT)
    doubts = np.maximum(_DOUBT_DEGREES / (degrees + 1), _LEAST_DOUBT) * _TYPICAL_SPREADS
    return np.hypot(np.minimum(spreads, _LARGEST_SPREAD), doubts)


def _degrees(plan: Plan, most_classes: int) -> np.ndarray:
    """A column of each class's degrees of freedom: the cohort's, up to so many times its own."""
    own = np.maximum(plan.sizes - 1, 1)
    return np.minimum(own[plan.classes].sum(), most_classes * own)[:, None]
