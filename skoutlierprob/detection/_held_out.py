"""The base class of detectors that measure each sample once, with its own group held out."""

import numpy as np

from .._kernels.outlyingness.comparison_plan import SMALLEST_CLASS, Plan, core_size, make_plan
from .._kernels.ridge.held_out_weights import BLOCK_ROWS
from ._protocol import BaseDetector, Cohort


class HeldOutDetector(BaseDetector):
    """A detector whose resamples set the cut-offs, for measures that are taken only once.

    Every resample that draws from a sample's class judges that sample, drawn or not.
    """

    smallest_class = SMALLEST_CLASS
    groups_replicates = True

    def judging_bytes(
        self, n_resamples: int, n_jobs: int | None, class_sizes: np.ndarray, n_genes: int
    ) -> float:
        # The factors count the arrays that are alive together, at 8 bytes a value.
        n_samples = float(class_sizes.sum())
        n_classes = len(class_sizes)
        core = core_size(int(n_samples))
        ridge = 8 * core * (4 * core + 6 * min(n_samples, BLOCK_ROWS))
        signatures = 8 * n_genes * (12 * (n_classes + 1) + n_samples / 4)
        verdicts = 8 * n_resamples * (10 * n_samples + 3 * n_classes * class_sizes.max())
        return ridge + signatures + verdicts


def plan_of(cohort: Cohort) -> Plan:
    return make_plan(cohort.labels, cohort.groups, cohort.in_batch, cohort.order)


def typical_scores(scores: np.ndarray) -> np.ndarray:
    """Each sample's mean over the resamples that judged it; 0 if none did."""
    n_verdicts = np.isfinite(scores).sum(axis=0)
    return np.nansum(scores, axis=0) / np.maximum(n_verdicts, 1)
