"""The default detector: one verdict on faults and on labels."""

import numpy as np

from .._kernels.outlyingness.distance_limits import RESIDUAL
from ._held_out import HeldOutDetector, typical_scores
from ._label_conflict import LabelConflict
from ._protocol import LABEL_CONFLICT, UNLIKE_CLASS, Cohort, Judgement
from ._residual import ResidualDistance


class CombinedDetector(HeldOutDetector):
    """Flag samples that are unlike their class, and samples that look like another class.

    The default detector. It joins `ResidualDistance`, which finds noise, low depth, degradation,
    contamination and foreign tissue, with `LabelConflict`, which finds wrong labels. With their
    outlyingness u and c in a resample, a sample's is the largest of u, c and

        √(min(u, 1)² + min(c, 1)²),

    so that one which reaches 71% of both cut-offs, as impure tissue does, is detected too.

    A flag's kind is "label_conflict" if the sample leans notably to another class, unless it
    differs still more from the samples of all classes. Otherwise it is "unlike_class".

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
        by_measure = ResidualDistance(self.z_cutoff)._scores_by_measure(cohort, resamples)
        unlike = by_measure.max(axis=2)
        conflict = LabelConflict(self.likelihood_ratio).judge(cohort, resamples, n_jobs, verbose)

        near_misses = np.hypot(unlike.clip(0, 1), conflict.scores.clip(0, 1))
        scores = np.fmax(unlike, conflict.scores)
        scores = np.where(near_misses > 0, np.fmax(scores, near_misses), scores)
        return conflict._replace(scores=scores, in_conflict=_in_conflict(conflict, by_measure))


def _in_conflict(conflict: Judgement, by_measure: np.ndarray) -> np.ndarray:
    """Whether another class explains each sample better than a fault does."""
    leans = typical_scores(conflict.scores)
    # The residual is from all classes, so it stays small for a sample that is merely in the wrong
    # one. It can still look large, if the right class varies more than the labelled one.
    residuals = typical_scores(by_measure[..., RESIDUAL])
    is_plain = (leans > 1) & (leans > residuals / 2)
    return is_plain | (conflict.leans_to_rival & (leans > residuals))
