"""The default detector: one verdict on faults and on labels."""

import numpy as np

from ._label_conflict import LabelConflict
from ._protocol import LABEL_CONFLICT, UNLIKE_CLASS, BaseDetector, Cohort, Judgement
from ._residual import ResidualDistance


class CombinedDetector(BaseDetector):
    """Flag samples that are unlike their class, and samples that look like another class."""

    title = "Combined detector"
    meaning = "is unlike the rest of its class, or clearly resembles another class"
    method = "each sample's distance from its class and its lean towards other classes"
    smallest_class = 3
    uses_other_classes = False
    groups_replicates = True

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of outlier that this detector finds."""
        return (UNLIKE_CLASS, LABEL_CONFLICT)

    def judge(
        self, cohort: Cohort, resamples: np.ndarray, n_jobs: int | None, verbose: bool
    ) -> Judgement:
        unlike = ResidualDistance().judge(cohort, resamples, n_jobs, verbose)
        if cohort.labels.max() == 0:
            return unlike
        conflict = LabelConflict().judge(cohort, resamples, n_jobs, verbose)
        in_conflict = (conflict.scores > 1).sum(axis=0) * 2 > np.isfinite(conflict.scores).sum(0)
        scores = np.fmax(unlike.scores, conflict.scores)
        return conflict._replace(scores=scores, in_conflict=in_conflict)

    def judging_bytes(
        self, n_resamples: int, n_jobs: int | None, class_sizes: np.ndarray, n_genes: int
    ) -> float:
        return ResidualDistance().judging_bytes(n_resamples, n_jobs, class_sizes, n_genes)
