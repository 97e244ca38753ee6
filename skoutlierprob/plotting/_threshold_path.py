"""A measure against the probability threshold for removal."""

from typing import Any, Self

import pandas as pd
from matplotlib.axes import Axes

from ..evaluation import StrategyComparison
from ._strategy_lines import StrategyLines
from ._style import METRIC_NAMES

_COLUMN_NAMES = {**METRIC_NAMES, "n_removed": "Samples removed"}


class ThresholdPathDisplay(StrategyLines):
    """How one model's performance depends on the outlier probability that removes a sample.

    Parameters
    ----------
    path : DataFrame
        As from `StrategyComparison.threshold_path`.

    Attributes
    ----------
    lines_ : dict of strategy to Line2D
        Each strategy's curve.
    legend_, ax_, figure_ : Legend, Axes and Figure
        Where it was drawn.

    Examples
    --------
    >>> from skoutlierprob import compare_strategies, datasets, plotting
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> result = compare_strategies(X, y, classifiers="svm", n_genes=50, cv=3, random_state=0)
    >>> display = plotting.ThresholdPathDisplay.from_comparison(result, thresholds=[0.3, 0.7])
    >>> display.lines_["D"].get_xdata().tolist()
    [0.3, 0.7]
    """

    def __init__(self, path: pd.DataFrame) -> None:
        self.path = path

    @classmethod
    def from_comparison(
        cls,
        comparison: StrategyComparison,
        metric: str = "accuracy",
        *,
        ax: Axes | None = None,
        **options: Any,
    ) -> Self:
        """Fit one model at several thresholds, and plot it.

        Parameters
        ----------
        comparison : StrategyComparison
            From `compare_strategies`.
        metric : str, default="accuracy"
            A measure of `StrategyComparison.scores`, or "n_removed".
        ax : Axes, default=None
            Where to draw, by default on a new figure.
        **options : dict
            The arguments of `StrategyComparison.threshold_path`.

        Returns
        -------
        ThresholdPathDisplay
            The display, with its artists.
        """
        return cls(comparison.threshold_path(**options)).plot(ax, metric=metric)

    def plot(self, ax: Axes | None = None, *, metric: str = "accuracy") -> Self:
        """Draw the path.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw, by default on a new figure.
        metric : str, default="accuracy"
            A measure of `StrategyComparison.scores`, or "n_removed".

        Returns
        -------
        ThresholdPathDisplay
            The display, with its artists.
        """
        if metric not in _COLUMN_NAMES:
            raise ValueError(f"metric must be one of {list(_COLUMN_NAMES)}, not {metric!r}.")
        ax = self._start(ax)
        self._draw_lines(self.path[metric].unstack("strategy"))
        ax.set(xlabel="Outlier probability threshold", ylabel=_COLUMN_NAMES[metric], xlim=(0, 1))
        return self
