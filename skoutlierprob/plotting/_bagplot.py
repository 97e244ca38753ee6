"""The PCA map with each class's bag and fence."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..detection import Bagplot, BootstrapOutlierProbability
from ._sample_points import SamplePoints, class_names, mapped_samples
from ._style import GREY, class_style


class BagplotDisplay(SamplePoints):
    """Samples on two principal components, with each class's bag, fence and named outliers.

    Parameters
    ----------
    samples : DataFrame
        By sample name: `pc1`, `pc2`, `class` (categorical), the booleans `outlier` and `drawn`,
        and `score`, which decides whose names come first.
    bags, fences : dict of class to ndarray of shape (n_corners, 2)
        Outlines. A class that could not be judged has none.

    Attributes
    ----------
    scatters_, bags_, fences_ : dict of class to artist
        Each class's samples, bag and fence.
    outliers_ : PathCollection
        The rings.
    annotations_ : list of Annotation
        The names.
    legend_, ax_, figure_ : Legend, Axes and Figure
        Where it was drawn.

    Examples
    --------
    >>> from skoutlierprob import BootstrapOutlierProbability, datasets, plotting
    >>> X, y, _ = datasets.make_expression_outliers(as_frame=True, random_state=0)
    >>> found = BootstrapOutlierProbability(random_state=0).fit(X, y)
    >>> list(plotting.BagplotDisplay.from_detector(found, resample=3).bags_)
    ['group_1', 'group_2']
    """

    def __init__(
        self,
        samples: pd.DataFrame,
        *,
        bags: Mapping[Any, np.ndarray],
        fences: Mapping[Any, np.ndarray],
    ) -> None:
        self.samples = samples
        self.bags = bags
        self.fences = fences

    @classmethod
    def from_detector(
        cls,
        found: BootstrapOutlierProbability,
        *,
        resample: int | None = None,
        n_names: int = 15,
        ax: Axes | None = None,
    ) -> Self:
        """Plot the bagplot of a fitted bootstrap's cohort.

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
        BagplotDisplay
            The display, with its artists.
        """
        counts, samples = mapped_samples(found, resample)
        bagplot = found.detector_ if isinstance(found.detector_, Bagplot) else Bagplot()
        points, bags = bagplot.bags(found.cohort_.geometry, found.cohort_.labels, counts)
        names = class_names(found).tolist()
        samples = samples.assign(pc1=points[:, 0], pc2=points[:, 1])
        outlines = {names[label]: bag.outline() for label, bag in bags.items()}
        fences = {names[label]: bag.outline(bagplot.factor) for label, bag in bags.items()}
        return cls(samples, bags=outlines, fences=fences).plot(ax, n_names=n_names)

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
        BagplotDisplay
            The display, with its artists.
        """
        ax = self._start(ax)
        self.bags_ = {}
        self.fences_ = {}
        for name, bag in self.bags.items():
            colour = class_style(self.samples["class"].cat.categories.get_loc(name))["color"]
            (self.bags_[name],) = ax.fill(*bag.T, color=colour, alpha=0.2, linewidth=0)
            (self.fences_[name],) = ax.fill(
                *self.fences[name].T, ec=colour, fill=False, ls="--", zorder=2
            )
        ax.set(xlabel="Principal component 1", ylabel="Principal component 2")
        keys = [
            Patch(color=GREY, alpha=0.3, linewidth=0, label="Bag: inner half"),
            Line2D([], [], color=GREY, linestyle="--", linewidth=1, label="Fence"),
        ]
        self._draw_samples(self.samples, ["pc1", "pc2"], n_names, keys)
        return self
