"""Samples that are unlike their class, in any dimension."""

from numbers import Real

import numpy as np

from .._blas import one_blas_thread
from .._kernels.outlyingness.class_distance import class_measures
from .._kernels.outlyingness.distance_limits import Limits, class_limits
from ._held_out import HeldOutDetector, plan_of
from ._protocol import Cohort, Judgement


class ResidualDistance(HeldOutDetector):
    """Flag samples that are unlike their class: the half of `CombinedDetector` that finds faults.

    Each sample is measured in three ways, never against its own donor or replicates:

    - its median distance to its class, which shows degradation and other shared faults;
    - its 20 most deviant genes, which show contamination;
    - what is left when ridge regression rebuilds it from the typical samples, which shows noise
      and low depth under any amount of variation that the cohort shares.

    Each resample gives the usual range of those measures in each class. Classes pool their
    spreads, so that three samples a class are enough.

    Parameters
    ----------
    z_cutoff : float, default=2.7
        The z-score of a detection by the log of the distance. It is 1.2 times that for the
        residual and 1.5 times for the genes, and is widened in small cohorts, as Student's t is.

    See Also
    --------
    LabelConflict : Finds samples that look like another class.
    CombinedDetector : Gives one verdict from both.

    Examples
    --------
    >>> from skoutlierprob import BootstrapOutlierProbability, ResidualDistance
    >>> from skoutlierprob.datasets import make_expression_outliers
    >>> X, y, _ = make_expression_outliers(n_outliers=0, random_state=0)
    >>> X[3, :10] += 8
    >>> found = BootstrapOutlierProbability(ResidualDistance(), random_state=0).fit(X, y)
    >>> found.outlier_mask_.nonzero()[0].tolist()
    [3]
    """

    title = "Residual distance"
    meaning = "is unlike the rest of its class, in all genes together or in a few"
    method = (
        "each sample's distance from its class, its most deviant genes, and its residual from a "
        "ridge regression on the other samples"
    )

    def __init__(self, z_cutoff: float = 2.7) -> None:
        self.z_cutoff = z_cutoff

    def check_parameters(self, n_classes: int) -> None:
        if not (isinstance(self.z_cutoff, Real) and 0 < self.z_cutoff <= 8):
            raise ValueError(f"z_cutoff must be above 0 and at most 8, not {self.z_cutoff!r}.")

    def judge(
        self, cohort: Cohort, resamples: np.ndarray, n_jobs: int | None, verbose: bool
    ) -> Judgement:
        measures, limits = measure_classes(cohort, resamples, self.z_cutoff)
        return Judgement.within_classes(limits.outlyingness(measures, cohort.labels).max(axis=2))


@one_blas_thread()
def measure_classes(
    cohort: Cohort, resamples: np.ndarray, z_cutoff: float
) -> tuple[np.ndarray, Limits]:
    """Samples × measures, and their usual ranges in each class."""
    measures, plan = class_measures(cohort.geometry, plan_of(cohort))
    return measures, class_limits(measures, plan, resamples, z_cutoff)
