"""Robust PCA by projection pursuit."""

import numpy as np

from .._kernels.linalg.geometry import Geometry
from .._kernels.robust_pca.distance_map import DistanceMap, distance_map
from .._validation import check_count
from ._standalone import StandaloneStrategy
from ._strategy import drawn_classes, no_verdicts, undrawn


class PCAGrid(StandaloneStrategy):
    """Flag samples that lie far within, or far from, their class's robust principal plane.

    Each class gets its own axes: the directions of largest median absolute deviation, found by
    the grid search of Croux, Filzmoser and Oliveira (2007). A sample is an outlier when its score
    distance or its orthogonal distance passes a 97.5% cut-off. An axis with a scale of zero is
    left out. A class with over half of its samples on one spot is not judged.

    Parameters
    ----------
    n_components : int, default=2
        Number of robust axes.

    Attributes
    ----------
    outlier_scores_ : ndarray of shape (n_samples,)
        The larger of the two distances, each over its cut-off. Above 1 is an outlier.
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
    >>> import numpy as np
    >>> from skoutlierprob import PCAGrid
    >>> X = np.random.default_rng(0).normal(size=(30, 200))
    >>> X[7] += 2
    >>> int(PCAGrid().fit(X).outlier_scores_.argmax())
    7
    """

    title = "PCA-Grid"
    meaning = "does not follow the main patterns of its own class"
    method = (
        "score and orthogonal distances from each class's robust principal components (PCA-Grid)"
    )
    releases_gil = True

    def __init__(self, n_components: int = 2) -> None:
        self.n_components = n_components

    def check_parameters(self, n_classes: int) -> None:
        check_count(self.n_components, "n_components")

    def working_bytes(self, n_drawn: np.ndarray, n_genes: int) -> float:
        # Fitted to measured peaks: about eight copies of a class's coordinates, and the lanes.
        n = float(n_drawn.max())
        return n * (65 * min(n, n_genes) + 200)

    def class_outlyingness(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        scores = no_verdicts(labels)
        for label, distances in self.distance_maps(geometry, labels, counts).items():
            scores[distances.samples, label] = np.round(distances.outlyingness(), 7)
        return scores

    def distance_maps(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> dict[int, DistanceMap]:
        """For each class that one resample judges, the distances of its samples.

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
        dict of int to DistanceMap
            By class number.
        """
        maps = {}
        for label, rows in drawn_classes(labels, counts):
            others = undrawn(labels, counts, label)
            distances = distance_map(geometry, rows, counts[rows], others, self.n_components)
            if distances is not None:
                maps[label] = distances
        return maps
