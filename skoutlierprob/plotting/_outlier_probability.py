"""Outlier probabilities with their intervals."""

from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from .._validation import check_count
from ..detection import BootstrapOutlierProbability
from ._display import Display
from ._names import LITERAL, shorten
from ._style import GREY, GUIDE, VERMILION


class OutlierProbabilityDisplay(Display):
    """The likeliest outliers' probabilities, with their one-sided intervals.

    A sample is flagged when its whole interval lies above the threshold.

    Parameters
    ----------
    summary : DataFrame
        As from `BootstrapOutlierProbability.summary`, likeliest outliers first.
    threshold : float, default=0.5
        The probability that a flagged sample significantly exceeds.

    Attributes
    ----------
    flagged_, others_, threshold_ : Line2D
        The two sorts of points, and the threshold.
    intervals_ : LineCollection
        The one-sided intervals.
    legend_, ax_, figure_ : Legend, Axes and Figure
        Where it was drawn.

    Examples
    --------
    >>> from skoutlierprob import BootstrapOutlierProbability, datasets, plotting
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> found = BootstrapOutlierProbability(random_state=0).fit(X, y)
    >>> display = plotting.OutlierProbabilityDisplay.from_detector(found, n_samples=12)
    >>> display.ax_.get_ylabel()
    'Top 12 of 110 samples'
    """

    def __init__(self, summary: pd.DataFrame, *, threshold: float = 0.5) -> None:
        self.summary = summary
        self.threshold = threshold

    @classmethod
    def from_detector(
        cls, found: BootstrapOutlierProbability, *, n_samples: int = 25, ax: Axes | None = None
    ) -> Self:
        """Plot the likeliest outliers of a fitted bootstrap.

        Parameters
        ----------
        found : BootstrapOutlierProbability
            Fitted, with any detector.
        n_samples : int, default=25
            How many of the likeliest outliers to show.
        ax : Axes, default=None
            Where to draw, by default on a new figure.

        Returns
        -------
        OutlierProbabilityDisplay
            The display, with its artists.
        """
        return cls(found.summary(), threshold=found.threshold).plot(ax, n_samples=n_samples)

    def plot(self, ax: Axes | None = None, *, n_samples: int = 25) -> Self:
        """Draw the probabilities.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw, by default on a new figure.
        n_samples : int, default=25
            How many of the likeliest outliers to show.

        Returns
        -------
        OutlierProbabilityDisplay
            The display, with its artists.
        """
        top = self.summary.head(check_count(n_samples, "n_samples"))
        ax = self._start(ax, height=1.2 + 0.18 * len(top))
        rows = np.arange(len(top))
        flagged = top["outlier"].to_numpy()
        probability = top["outlier_probability"].to_numpy()
        colours = np.where(flagged, VERMILION, GREY).tolist()
        self.intervals_ = ax.hlines(rows, top["ci_low"], top["ci_high"], colours, alpha=0.45)
        (self.flagged_,) = ax.plot(
            probability[flagged], rows[flagged], "o", color=VERMILION, ms=5, label="Flagged"
        )
        (self.others_,) = ax.plot(
            probability[~flagged], rows[~flagged], "o", c=GREY, mfc="w", ms=5, label="Not flagged"
        )
        self.threshold_ = ax.axvline(self.threshold, label="Threshold", **GUIDE)
        ax.set_yticks(rows, [shorten(name) for name in top.index], fontsize="small", **LITERAL)
        ax.set(xlim=(-0.03, 1.03), ylim=(len(top) - 0.4, -0.6), xlabel="Outlier probability")
        if len(top) < len(self.summary):
            ax.set_ylabel(f"Top {len(top)} of {len(self.summary):,} samples")
        self._legend([self.flagged_, self.others_, self.threshold_])
        return self
