"""A measure against the number of genes, by strategy."""

from typing import Literal, Self

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..evaluation import StrategyComparison
from ._strategy_lines import StrategyLines
from ._style import METRIC_NAMES

Band = Literal["se", "splits"] | None


class PerformanceCurveDisplay(StrategyLines):
    """One classifier's mean performance against the number of genes, under each strategy.

    Parameters
    ----------
    summary : DataFrame
        Columns as from `StrategyComparison.summary`, indexed by strategy and gene count.
    metric : str
        The measure's name.

    Attributes
    ----------
    lines_, bands_ : dict of strategy to artist
        Each strategy's curve and band.
    legend_, ax_, figure_ : Legend, Axes and Figure
        Where it was drawn.

    Examples
    --------
    >>> from skoutlierprob import compare_strategies, datasets, plotting
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> result = compare_strategies(X, y, classifiers="svm", cv=3, random_state=0)
    >>> list(plotting.PerformanceCurveDisplay.from_comparison(result, "brier").lines_)
    ['A', 'C', 'D']
    """

    def __init__(self, summary: pd.DataFrame, *, metric: str) -> None:
        self.summary = summary
        self.metric = metric

    @classmethod
    def from_comparison(
        cls,
        comparison: StrategyComparison,
        metric: str = "accuracy",
        *,
        classifier: str | None = None,
        band: Band = "se",
        ax: Axes | None = None,
    ) -> Self:
        """Plot one measure of one classifier.

        Parameters
        ----------
        comparison : StrategyComparison
            From `compare_strategies`.
        metric : str, default="accuracy"
            A measure of `StrategyComparison.scores`.
        classifier : str, default=None
            The classifier, by default the first.
        band : {"se", "splits"} or None, default="se"
            "se" is the paper's ± one standard error over splits, and "splits" the central 95% of
            the splits. Neither is a confidence interval for another cohort.
        ax : Axes, default=None
            Where to draw, by default on a new figure.

        Returns
        -------
        PerformanceCurveDisplay
            The display, with its artists.
        """
        classifier, _ = comparison.reference_model(classifier)
        summary = comparison.summary(metric, classifier=classifier)
        return cls(summary.droplevel(["classifier", "metric"]), metric=metric).plot(ax, band=band)

    def plot(self, ax: Axes | None = None, *, band: Band = "se") -> Self:
        """Draw the curves.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw, by default on a new figure.
        band : {"se", "splits"} or None, default="se"
            "se" is the paper's ± one standard error over splits, and "splits" the central 95% of
            the splits. Neither is a confidence interval for another cohort.

        Returns
        -------
        PerformanceCurveDisplay
            The display, with its artists.
        """
        if band not in ("se", "splits", None):
            raise ValueError(f'band must be "se", "splits" or None, not {band!r}.')
        ax = self._start(ax)
        table = self.summary.unstack("strategy")
        self._draw_lines(table["mean"])
        low = table["low"]
        high = table["high"]
        if band == "se":
            low = table["mean"] - table["monte_carlo_se"]
            high = table["mean"] + table["monte_carlo_se"]
        self.bands_ = {}
        if band is not None:
            for name, line in self.lines_.items():
                self.bands_[name] = ax.fill_between(
                    table.index, low[name], high[name], color=line.get_color(), alpha=0.15, lw=0
                )
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        ax.set(xlabel="Number of genes", ylabel=METRIC_NAMES.get(self.metric, self.metric))
        return self
