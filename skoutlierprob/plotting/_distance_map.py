"""PCA-Grid's map of score and orthogonal distances."""

from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..detection import BootstrapOutlierProbability, PCAGrid
from ._sample_points import SamplePoints, mapped_samples
from ._style import GUIDE


class DistanceMapDisplay(SamplePoints):
    """Each sample's distance within and from its class's robust principal plane.

    Distances are divided by their class's cut-offs, so that all classes share one map and a
    sample is an outlier beyond 1 on either axis.

    Parameters
    ----------
    samples : DataFrame
        By sample name: `score_distance` and `orthogonal_distance` (NaN if not judged), `class`
        (categorical), the booleans `outlier` and `drawn`, and `score`, which decides whose names
        come first.

    Attributes
    ----------
    scatters_ : dict of class to PathCollection
        Each class's samples.
    outliers_ : PathCollection
        The rings.
    cutoffs_ : list of Line2D
        The two cut-offs.
    annotations_ : list of Annotation
        The names.
    legend_, ax_, figure_ : Legend, Axes and Figure
        Where it was drawn.

    Examples
    --------
    >>> from skoutlierprob import BootstrapOutlierProbability, datasets, plotting
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> found = BootstrapOutlierProbability("pca_grid", random_state=0).fit(X, y)
    >>> plotting.DistanceMapDisplay.from_detector(found).ax_.get_xlabel()
    'Score distance / cut-off'
    """

    def __init__(self, samples: pd.DataFrame) -> None:
        self.samples = samples

    @classmethod
    def from_detector(
        cls,
        found: BootstrapOutlierProbability,
        *,
        resample: int | None = None,
        n_names: int = 15,
        ax: Axes | None = None,
    ) -> Self:
        """Plot the distance map of a fitted bootstrap's cohort.

        Parameters
        ----------
        found : BootstrapOutlierProbability
            Fitted, with any detector.
        resample : int, default=None
            One resample to show, with its own detections. By default the whole cohort is shown.
        n_names : int, default=15
            How many outliers to name.
        ax : Axes, default=None
            Where to draw, by default on a new figure.

        Returns
        -------
        DistanceMapDisplay
            The display, with its artists.
        """
        counts, samples = mapped_samples(found, resample)
        grid = found.detector_ if isinstance(found.detector_, PCAGrid) else PCAGrid()
        labels = found.cohort_.labels
        within = np.full(len(labels), np.nan)
        off = np.full(len(labels), np.nan)
        for own in grid.distance_maps(found.cohort_.geometry, labels, counts).values():
            within[own.samples] = own.score_distance / own.score_cutoff
            off[own.samples] = own.orthogonal_distance / own.orthogonal_cutoff
        display = cls(samples.assign(score_distance=within, orthogonal_distance=off))
        return display.plot(ax, n_names=n_names)

    def plot(self, ax: Axes | None = None, *, n_names: int = 15) -> Self:
        """Draw the map.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw, by default on a new figure.
        n_names : int, default=15
            How many outliers to name.

        Returns
        -------
        DistanceMapDisplay
            The display, with its artists.
        """
        ax = self._start(ax)
        self.cutoffs_ = [ax.axvline(1, label="Cut-off", **GUIDE), ax.axhline(1, **GUIDE)]
        ax.set(xlabel="Score distance / cut-off", ylabel="Orthogonal distance / cut-off")
        ax.margins(0.08)
        self._draw_samples(
            self.samples, ["score_distance", "orthogonal_distance"], n_names, self.cutoffs_[:1]
        )
        return self
