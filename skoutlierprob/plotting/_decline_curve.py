"""A measure against the share of samples that are declined."""

from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from .._kernels.statistics.metrics import METRICS
from ._display import Display
from ._style import BLACK, GUIDE, METRIC_NAMES, PURPLE

if TYPE_CHECKING:
    from ..diagnosis import Validation
    from ..evaluation import StrategyComparison


class DeclineCurveDisplay(Display):
    """How performance on the accepted samples changes as more samples are declined.

    Parameters
    ----------
    curve : DataFrame
        As from the `decline_curve` of a `Validation` or of a `StrategyComparison`.
    decline_rate : float, default=None
        The rate in use, which is marked if it is in the curve's index.

    Attributes
    ----------
    line_ : Line2D
        The curve.
    legend_ : Legend
        The legend.
    ax_ : Axes
        The axes.
    figure_ : Figure
        The figure.

    Examples
    --------
    >>> from skoutlierprob import DiagnosticModel, datasets, plotting
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> validation = DiagnosticModel(random_state=0).fit(X[::2], y[::2]).validate(X[1::2], y[1::2])
    >>> plotting.DeclineCurveDisplay.from_validation(validation).ax_.get_ylabel()
    'Balanced accuracy of the rest'
    """

    def __init__(self, curve: pd.DataFrame, decline_rate: float | None = None) -> None:
        self.curve = curve
        self.decline_rate = decline_rate

    @classmethod
    def from_validation(
        cls, validation: "Validation", metric: str = "balanced_accuracy", *, ax: Axes | None = None
    ) -> Self:
        """Plot the curve of a `DiagnosticModel`.

        Parameters
        ----------
        validation : Validation
            From `DiagnosticModel.validate` or `validate_by_folds`.
        metric : str, default="balanced_accuracy"
            The measure to draw.
        ax : Axes, default=None
            Where to draw. By default, in a new figure.

        Returns
        -------
        DeclineCurveDisplay
            The drawn display.
        """
        return cls(validation.decline_curve()).plot(ax, metric=metric)

    @classmethod
    def from_comparison(
        cls,
        comparison: "StrategyComparison",
        metric: str = "balanced_accuracy",
        *,
        ax: Axes | None = None,
        **options: Any,
    ) -> Self:
        """Plot the curve of one model of a comparison that ran strategy E.

        Parameters
        ----------
        comparison : StrategyComparison
            From `compare_strategies`, with "E" among its strategies.
        metric : str, default="balanced_accuracy"
            The measure to draw.
        ax : Axes, default=None
            Where to draw. By default, in a new figure.
        **options
            Passed to `StrategyComparison.decline_curve`.

        Returns
        -------
        DeclineCurveDisplay
            The drawn display.
        """
        curve = comparison.decline_curve(**options)
        return cls(curve, comparison.decline_rate).plot(ax, metric=metric)

    def plot(self, ax: Axes | None = None, *, metric: str = "balanced_accuracy") -> Self:
        """Draw the curve.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw. By default, in a new figure.
        metric : str, default="balanced_accuracy"
            The measure to draw.

        Returns
        -------
        DeclineCurveDisplay
            The drawn display.
        """
        if metric not in self.curve or metric not in METRICS:
            raise ValueError(f"metric must be one of {list(self.curve)}, not {metric!r}.")
        ax = self._start(ax, height=3.5)
        curve = self.curve.sort_index()
        (self.line_,) = ax.plot(
            curve["declined"], curve[metric], "v-", color=PURPLE, ms=4, label="Accepted samples"
        )
        handles = [self.line_]
        if curve["declined"].iloc[0] == 0:
            handles.append(ax.axhline(curve[metric].iloc[0], label="All samples", **GUIDE))
        if self.decline_rate in curve.index:
            in_use = curve.loc[[self.decline_rate]]
            label = f"Decline rate {self.decline_rate:g}"
            handles += ax.plot(
                in_use["declined"], in_use[metric], "o", color=BLACK, mfc="none", ms=11, label=label
            )
        ax.set(xlabel="Samples declined", ylabel=f"{METRIC_NAMES[metric]} of the rest")
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        if METRICS[metric].is_share:
            ax.yaxis.set_major_formatter(PercentFormatter(1))
            # Ten points at least, so that a change of one sample does not fill the picture.
            ax.set_ylim(min(ax.get_ylim()[0], curve[metric].fillna(1).max() - 0.1), 1.005)
        self._legend(handles)
        return self
