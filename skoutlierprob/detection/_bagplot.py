"""The bagplot on the first two principal components."""

from numbers import Real

import numpy as np

from .._kernels.depth.bagplot import Bag, fit_bag
from .._kernels.linalg.geometry import Geometry, projection_bytes
from ._standalone import StandaloneStrategy
from ._strategy import drawn_classes, no_verdicts

_SWEEP_BYTES_A_SAMPLE = 6000.0  # Fitted to measured peaks. Most of it is the table of lines.


class Bagplot(StandaloneStrategy):
    """Flag samples far outside their class's bag, in the plane of two principal components.

    All classes share one classical, unscaled PCA. Each class then gets a bag that holds its
    deeper half by exact halfspace depth (Rousseeuw, Ruts and Tukey 1999). Points on a line are
    judged by the same rule along that line. A class with over half of its samples on one spot
    has a bag of size zero, and is not judged.

    Parameters
    ----------
    factor : float, default=2
        A sample is an outlier beyond `factor` times the bag, seen from the bag's centre.

    Attributes
    ----------
    outlier_scores_ : ndarray of shape (n_samples,)
        Distance from the centre over the fence's distance. Above 1 is an outlier.
    outlier_mask_ : ndarray of shape (n_samples,)
        True for outliers.
    n_features_in_ : int
        Number of genes seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Gene names, when `X` has them.

    See Also
    --------
    BootstrapOutlierProbability : Repeats this on resamples, to give a probability.

    Examples
    --------
    >>> from skoutlierprob import Bagplot
    >>> Bagplot().fit_predict([[x, 2 * x] for x in (1, 2, 3, 4, 5, 6, 7, 8, 9, 100)])
    array([ 1,  1,  1,  1,  1,  1,  1,  1,  1, -1])
    """

    title = "Bagplot"
    meaning = "lies far from its class on the map of the two main patterns in the data"
    method = "a bagplot of each class on the first two principal components"
    releases_gil = True

    def __init__(self, factor: float = 2) -> None:
        self.factor = factor

    def check_parameters(self, n_classes: int) -> None:
        if not (isinstance(self.factor, Real) and 1 <= self.factor < np.inf):
            raise ValueError(f"factor must be a number of at least 1, not {self.factor!r}.")

    def working_bytes(self, n_drawn: np.ndarray, n_genes: int) -> float:
        projecting = projection_bytes(float(n_drawn.sum()), n_genes)
        return max(projecting, _SWEEP_BYTES_A_SAMPLE * n_drawn.max())

    def class_outlyingness(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        points, bags = self.bags(geometry, labels, counts)
        scores = no_verdicts(labels)
        for label, bag in bags.items():
            scores[:, label] = bag.ratio(points)
        scores /= self.factor
        # Rounding error must not decide on a point that lies exactly on the fence.
        return scores.round(7)

    def bags(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, dict[int, Bag]]:
        """Every sample in one resample's principal plane, and the bag of each judged class.

        Parameters
        ----------
        geometry : Geometry
            The cohort's samples.
        labels : ndarray of shape (n_samples,)
            Classes, numbered from 0.
        counts : ndarray of shape (n_samples,)
            How often each sample was drawn.

        Returns
        -------
        points : ndarray of shape (n_samples, 2)
            The samples' scores on the two axes.
        bags : dict of int to Bag
            By class number.
        """
        (drawn,) = counts.nonzero()
        scores = geometry.project(drawn, counts[drawn], 2).scores
        # A resample that lies on a line has only one axis.
        points = np.zeros((len(scores), 2))
        np.multiply(scores, geometry.unit, out=points[:, : scores.shape[1]])
        bags = {}
        for label, rows in drawn_classes(labels, counts):
            bag = fit_bag(points.take(rows, axis=0), counts[rows])
            if bag is not None:
                bags[label] = bag
        return points, bags
