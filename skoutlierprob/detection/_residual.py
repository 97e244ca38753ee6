"""Samples that are unlike their class, in any dimension."""

from numbers import Real

import numpy as np

from .._kernels.linalg.geometry import Geometry
from .._kernels.ridge.class_residual import residual_outlyingness
from .._kernels.ridge.leave_one_out import works_among_genes
from ._strategy import DetectorStrategy, drawn_classes, no_verdicts, undrawn


class ResidualDistance(DetectorStrategy):
    """Flag samples that the typical samples of their class cannot rebuild.

    A strategy for `BootstrapOutlierProbability`, which judges the samples that a resample left
    out. Each is rebuilt by ridge regression from the drawn samples of its class, without the
    remote ones and without tight remote clusters. The log of what is left over becomes a robust
    z-score. Variation that the class shares, such as a batch that holds half of it, is
    rebuilt and so does not count.

    Parameters
    ----------
    z_cutoff : float, default=2.75
        The z-score of a detection. It is widened for small classes, as Student's t is.

    See Also
    --------
    LabelConflict : Finds samples that look like another class.

    Examples
    --------
    >>> from skoutlierprob import BootstrapOutlierProbability, ResidualDistance
    >>> from skoutlierprob.datasets import make_expression_outliers
    >>> X, y, is_outlier = make_expression_outliers(random_state=0)
    >>> found = BootstrapOutlierProbability(ResidualDistance(), random_state=0).fit(X, y)
    >>> bool((found.outlier_mask_ == is_outlier).all())
    True
    """

    judges_left_out = True
    title = "Residual distance"
    meaning = "is unlike the rest of its class"
    method = "each sample's distance from its class"
    releases_gil = True

    def __init__(self, z_cutoff: float = 2.75) -> None:
        self.z_cutoff = z_cutoff

    def check_parameters(self, n_classes: int) -> None:
        if not (isinstance(self.z_cutoff, Real) and 0 < self.z_cutoff <= 8):
            raise ValueError(f"z_cutoff must be above 0 and at most 8, not {self.z_cutoff!r}.")

    def working_bytes(self, n_drawn: np.ndarray, n_genes: int) -> float:
        n = int(n_drawn.max())
        return (18.0 if works_among_genes(n // 2, n_genes) else 32.0) * n**2

    def class_outlyingness(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        scores = no_verdicts(geometry, labels)
        for label, drawn in drawn_classes(labels, counts):
            others = undrawn(labels, counts, label)
            found = residual_outlyingness(geometry, drawn, others, self.z_cutoff)
            if found is not None:
                scores[np.append(drawn, others), label] = found
        return scores
