"""Samples that look like another class."""

import numpy as np

from .._kernels.conflict import conflict_outlyingness
from .._kernels.geometry import Geometry
from ._strategy import DetectorStrategy, check_z_cutoff, drawn_classes, no_verdicts


class LabelConflict(DetectorStrategy):
    """Flag samples that look like another class, such as swapped labels or mixed tissue.

    A strategy for `BootstrapOutlierProbability`, which judges the samples that a resample left
    out. A ridge classifier on all genes is fitted to the drawn samples, and again without those in
    conflict. A sample is detected when it leans more than halfway to another class, and far more
    than its class usually does; so classes that merely overlap are not flagged. The bootstrap's
    `conflicting_class_` names the other class.

    Removing such samples from a test set raises accuracy by construction, so `compare_strategies`
    refuses strategy C with this detector.

    Parameters
    ----------
    z_cutoff : float, default=2.4
        How unusual the lean must be, as a robust z-score. It is widened for small classes, and
        for more than one rival class.

    See Also
    --------
    ResidualDistance : Finds samples that are unlike their class.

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

    judges_left_out = True
    uses_other_classes = True

    def __init__(self, z_cutoff: float = 2.4) -> None:
        self.z_cutoff = z_cutoff

    def check_cohort(self, n_classes: int) -> None:
        check_z_cutoff(self.z_cutoff)
        if n_classes < 2:
            raise ValueError(
                "LabelConflict needs labels y with at least two classes. For one class, use "
                "ResidualDistance."
            )

    def class_outlyingness(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        scores = no_verdicts(geometry, labels)
        members = dict(drawn_classes(labels, counts))
        if len(members) > 1:
            drawn = np.concatenate(list(members.values()))
            renumbered = np.searchsorted(list(members), labels[drawn])
            products = geometry.products(drawn)
            found = conflict_outlyingness(products, drawn, renumbered, self.z_cutoff)
            if found is not None:
                scores[:, list(members)] = found
        return scores


def rival_classes(
    by_class: np.ndarray, judged: np.ndarray, labels: np.ndarray, classes: np.ndarray
) -> np.ndarray:
    """The class that each sample fits best over the resamples, or None if that is its own."""
    counted = judged[..., None] & ~np.isnan(by_class)
    with np.errstate(invalid="ignore"):
        means = np.where(counted, by_class, 0).sum(axis=0) / counted.sum(axis=0)
    best = np.nan_to_num(means, nan=np.inf).argmin(axis=1)
    return np.where((best != labels) & judged.any(axis=0), classes.astype(object)[best], None)
