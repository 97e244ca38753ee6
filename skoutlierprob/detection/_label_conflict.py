"""Samples that look like another class."""

from numbers import Real
from typing import NamedTuple

import numpy as np

from .._blas import one_blas_thread
from .._kernels.outlyingness.class_affinities import class_affinities
from .._kernels.outlyingness.class_lean import best_rivals, lean_outlyingness
from ._held_out import HeldOutDetector, plan_of, typical_scores
from ._protocol import LABEL_CONFLICT, Cohort, Judgement

# Twins under this distance ratio are surely one material; the score of a pair is this over its own.
_SURE_TWINS = 0.5
_LARGEST_TWIN_SCORE = 2
# If more than this share of the samples have a twin in another class, the study is a paired one.
_MOST_TWINS_IN_CONFLICT = 0.1
# From this share of the cut-off on, the class that a sample leans to is worth naming.
_NOTABLE_LEAN = 0.5
_PLAIN_MARGIN = 0.5  # Of the affinities: three quarters of the way to a class that is well apart.


class LabelConflict(HeldOutDetector):
    """Flag samples that look like another class: the half of `CombinedDetector` for wrong labels.

    Each sample is classified by models that saw neither it nor its donor or replicates: a ridge
    regression on all genes, and signatures of the best 2 to 1,024 genes. The better they separate
    a class, the more they count, so classes may differ in thousands of genes or in three. Each
    resample gives the usual range of the result in each class. A sample is detected when it lies
    on another class's side, and is many times as likely there. Classes that hardly differ give no
    such evidence, and are not flagged.

    Two replicates with different labels are both detected, unless the models tell which is wrong.

    Removing such samples from a test set raises accuracy by construction, so `compare_strategies`
    refuses strategy C with this detector.

    Parameters
    ----------
    likelihood_ratio : float, default=10
        How many times as likely, for each rival class, when 3% of the labels are plainly wrong.
        Up to ten times as much is needed when fewer are, and down to a third when more are.

    See Also
    --------
    ResidualDistance : Finds samples that are unlike their class.
    CombinedDetector : Gives one verdict from both.

    Examples
    --------
    >>> from skoutlierprob import BootstrapOutlierProbability
    >>> from skoutlierprob.datasets import make_expression_outliers
    >>> X, y, _ = make_expression_outliers(n_outliers=0, class_effect=0.2, random_state=0)
    >>> y[3] = 1
    >>> found = BootstrapOutlierProbability("label_conflict", random_state=0).fit(X, y)
    >>> found.summary().query("outlier")[["class", "conflicting_class"]]
            class conflicting_class
    sample
    3           1                 0
    """

    title = "Label conflict"
    meaning = "clearly resembles another class, and so may be mislabelled or mixed"
    method = (
        "each sample's lean towards another class, in a ridge regression and in gene signatures "
        "that were fitted without it"
    )

    def __init__(self, likelihood_ratio: float = 10) -> None:
        self.likelihood_ratio = likelihood_ratio

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of outlier that this detector finds."""
        return (LABEL_CONFLICT,)

    def check_parameters(self, n_classes: int) -> None:
        ratio = self.likelihood_ratio
        if not (isinstance(ratio, Real) and 1 <= ratio < np.inf):
            raise ValueError(f"likelihood_ratio must be a number of at least 1, not {ratio!r}.")
        if n_classes < 2:
            raise ValueError(
                "LabelConflict needs labels y with at least two classes. For one class, use "
                "ResidualDistance."
            )

    def judge(
        self, cohort: Cohort, resamples: np.ndarray, n_jobs: int | None, verbose: bool
    ) -> Judgement:
        leans = measure_leans(cohort, resamples, self.likelihood_ratio)
        in_conflict = np.ones(len(cohort.labels), dtype=bool)
        return Judgement(leans.scores, in_conflict, leans.is_notable, leans.rivals)


class Leans(NamedTuple):
    """How far samples lean towards the other class that they fit best."""

    scores: np.ndarray
    """Resamples × samples of outlyingness."""
    rivals: np.ndarray
    is_notable: np.ndarray
    is_plain: np.ndarray
    """Detected, or else much more like the rival in a cohort too small for a detection."""


@one_blas_thread()
def measure_leans(cohort: Cohort, resamples: np.ndarray, likelihood_ratio: float) -> Leans:
    plan = plan_of(cohort)
    affinities = class_affinities(cohort.geometry, plan, likelihood_ratio)
    if affinities is None:
        nobody = np.zeros(len(cohort.labels), dtype=bool)
        return Leans(np.full(resamples.shape, np.nan), cohort.labels, nobody, nobody)
    scores = lean_outlyingness(affinities, plan, resamples, likelihood_ratio)
    rivals = best_rivals(affinities, plan)
    _doubt_unequal_twins(cohort, scores, rivals)

    rows = np.arange(len(rivals))
    margins = affinities.values[rows, rivals] - affinities.values[rows, cohort.labels]
    typical = typical_scores(scores)
    is_notable = typical > _NOTABLE_LEAN
    is_plain = (typical > 1) | (is_notable & (margins > _PLAIN_MARGIN))
    return Leans(scores, rivals, is_notable, is_plain)


def _doubt_unequal_twins(cohort: Cohort, scores: np.ndarray, rivals: np.ndarray) -> None:
    """Raise the `scores` of replicates with different labels, and make them each other's rivals."""
    labels = cohort.labels
    twins = cohort.undeclared_twins
    twins = twins.subset(labels[twins.first] != labels[twins.second])
    n_samples_in_conflict = len(np.union1d(twins.first, twins.second))
    if n_samples_in_conflict > max(3, _MOST_TWINS_IN_CONFLICT * len(labels)):
        return
    in_conflict = typical_scores(scores) > 1
    for first, second, ratio in zip(*twins, strict=True):
        pair = [first, second]
        others_labels = labels[[second, first]]
        is_settled = (in_conflict[pair] & (rivals[pair] == others_labels)).any()
        if is_settled or ratio >= _SURE_TWINS:
            continue
        score = _SURE_TWINS / max(ratio, _SURE_TWINS / _LARGEST_TWIN_SCORE)
        scores[:, pair] = np.maximum(scores[:, pair], score)
        rivals[pair] = others_labels
