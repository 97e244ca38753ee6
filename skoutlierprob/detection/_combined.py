"""The default detector: one verdict on faults and on labels."""

import numpy as np

from .._kernels.outlyingness.distance_limits import RESIDUAL
from ._held_out import HeldOutDetector, typical_scores
from ._label_conflict import LabelConflict, measure_leans
from ._protocol import LABEL_CONFLICT, UNLIKE_CLASS, Cohort, Judgement
from ._residual import ResidualDistance, measure_classes


class CombinedDetector(HeldOutDetector):
    """Flag samples that are unlike their class, and samples that look like another class.

    The default detector. It joins `ResidualDistance`, which finds noise, low depth, degradation,
    contamination and foreign tissue, with `LabelConflict`, which finds wrong labels. With their
    outlyingness u and c in a resample, a sample's is the largest of u, c and

        √(min(u, 1)² + min(c, 1)²),

    so that one which reaches 71% of both cut-offs, as impure tissue does, is detected too.

    A flag's kind is "label_conflict" if the sample is plainly a sound one of another class, or
    would not be flagged without its lean towards one. Otherwise it is "unlike_class".

    Parameters
    ----------
    z_cutoff : float, default=2.7
        As for `ResidualDistance`.
    likelihood_ratio : float, default=10
        As for `LabelConflict`. It has no effect with a single class.

    See Also
    --------
    BootstrapOutlierProbability : Runs the detector, and gives the probabilities.

    Examples
    --------
    >>> from skoutlierprob import BootstrapOutlierProbability, CombinedDetector
    >>> from skoutlierprob.datasets import make_expression_outliers
    >>> X, y, _ = make_expression_outliers(n_outliers=0, class_effect=0.2, random_state=0)
    >>> X[3, :10] += 8
    >>> y[7] = 1
    >>> found = BootstrapOutlierProbability(CombinedDetector(), random_state=0).fit(X, y)
    >>> found.summary().query("outlier")["kind"].sort_index().to_dict()
    {3: 'unlike_class', 7: 'label_conflict'}
    """

    title = "Combined detector"
    meaning = "is unlike the rest of its class, or clearly resembles another class"
    method = f"{ResidualDistance.method}, together with {LabelConflict.method}"

    def __init__(self, z_cutoff: float = 2.7, likelihood_ratio: float = 10) -> None:
        self.z_cutoff = z_cutoff
        self.likelihood_ratio = likelihood_ratio

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of outlier that this detector finds."""
        return (UNLIKE_CLASS, LABEL_CONFLICT)

    def check_parameters(self, n_classes: int) -> None:
        ResidualDistance(self.z_cutoff).check_parameters(n_classes)
        LabelConflict(self.likelihood_ratio).check_parameters(n_classes=2)

    def judge(
        self, cohort: Cohort, resamples: np.ndarray, n_jobs: int | None, verbose: bool
    ) -> Judgement:
        measures, limits = measure_classes(cohort, resamples, self.z_cutoff)
        by_measure = limits.outlyingness(measures, cohort.labels)
        unlike = by_measure.max(axis=2)
        leans = measure_leans(cohort, resamples, self.likelihood_ratio)
        near_misses = np.hypot(unlike.clip(0, 1), leans.scores.clip(0, 1))
        scores = np.fmax(unlike, leans.scores)
        scores = np.where(near_misses > 0, np.fmax(scores, near_misses), scores)

        # The residual is from all classes, so a sample that is merely in the wrong one has an
        # ordinary residual, for its own class or for the rival.
        as_rival = limits.outlyingness(measures, leans.rivals)
        is_sound = typical_scores(np.fmin(by_measure, as_rival)[..., RESIDUAL]) < 1
        needs_the_lean = typical_scores(unlike) <= 1
        in_conflict = (leans.is_plain & is_sound) | (leans.is_notable & needs_the_lean)
        return Judgement(scores, in_conflict, leans.is_notable, leans.rivals)
