"""Samples that look like another class."""

from numbers import Real

import numpy as np

from .._kernels.linalg.geometry import Geometry
from .._kernels.ridge.class_lean import conflict_outlyingness
from .._kernels.ridge.leave_one_out import works_among_genes
from ._strategy import DetectorStrategy, drawn_classes, no_verdicts


class LabelConflict(DetectorStrategy):
    """Flag samples that look like another class, such as swapped labels or mixed tissue.

    A strategy for `BootstrapOutlierProbability`, which judges the samples that a resample left
    out. A ridge classifier on all genes is fitted to the drawn samples, and again without those in
    conflict. A sample is detected when the classifier's output is several times as likely for a
    sample that is at least half another class as for one of its own. Classes that hardly differ
    give no such evidence, and are not flagged. The bootstrap's `conflicting_class_` names the
    other class.

    Removing such samples from a test set raises accuracy by construction, so `compare_strategies`
    refuses strategy C with this detector.

    Parameters
    ----------
    likelihood_ratio : float, default=10
        How many times as likely. It is multiplied by the number of rival classes, and grows with
        the square root of the class sizes from about 25 samples a class.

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
    title = "Label conflict"
    meaning = "clearly resembles another class, and so may be mislabelled or mixed"
    method = "each sample's lean towards other classes"
    releases_gil = True

    def __init__(self, likelihood_ratio: float = 10) -> None:
        self.likelihood_ratio = likelihood_ratio

    def check_parameters(self, n_classes: int) -> None:
        ratio = self.likelihood_ratio
        if not (isinstance(ratio, Real) and 1 <= ratio < np.inf):
            raise ValueError(f"likelihood_ratio must be a number of at least 1, not {ratio!r}.")
        if n_classes < 2:
            raise ValueError(
                "LabelConflict needs labels y with at least two classes. For one class, use "
                "ResidualDistance."
            )

    def working_bytes(self, n_drawn: np.ndarray, n_genes: int) -> float:
        n = float(n_drawn.sum())
        ridge = n * (40 * n_genes if works_among_genes(int(n), n_genes) else 9 * n)
        return max(ridge, 2e6) + 64.0 * len(n_drawn) ** 2 * n_drawn.max()

    def class_outlyingness(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        scores = no_verdicts(geometry, labels)
        members = dict(drawn_classes(labels, counts))
        if len(members) > 1:
            drawn = np.concatenate(list(members.values()))
            renumbered = np.searchsorted(list(members), labels[drawn])
            found = conflict_outlyingness(geometry, drawn, renumbered, self.likelihood_ratio)
            if found is not None:
                scores[:, list(members)] = found
        return scores
