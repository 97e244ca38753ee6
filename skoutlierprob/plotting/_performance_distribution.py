"""How a measure varies over many data sets, by strategy: the paper's Figure 5."""

from collections.abc import Iterable
from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from ..evaluation import StrategyComparison
from ._display import Display
from ._style import METRIC_NAMES, strategy_style

_GROUP_WIDTH = 0.8  # The share of a gene count's room that its boxes take.
_MOST_TICKS = 10
_HATCHES = {"A": "", "B": "////", "C": "....", "D": "\\\\\\\\", "E": "xxxx"}


class PerformanceDistributionDisplay(Display):
    """Box plots of one classifier's mean performance over many data sets, under each strategy.

    This is the paper's Figure 5, whose data sets are the runs of its simulation. Each gene count
    has one box a strategy. Whiskers reach the last data set within 1.5 box lengths.

    Parameters
    ----------
    means : DataFrame
        One row a data set, with its mean over splits. The columns have the levels `strategy` and
        `n_genes`.
    metric : str
        The measure's name.

    Attributes
    ----------
    boxes_ : dict of strategy to dict
        Each strategy's artists, as `matplotlib.axes.Axes.boxplot` returns them.
    legend_, ax_, figure_ : Legend, Axes and Figure
        Where it was drawn.

    Examples
    --------
    >>> from skoutlierprob import compare_strategies, datasets, plotting
    >>> models = {"classifiers": "svm", "n_genes": (10, 50), "cv": 3, "strategies": "AB"}
    >>> runs = [datasets.make_expression_outliers(random_state=seed) for seed in range(3)]
    >>> results = [compare_strategies(X, y, known_outliers=known, **models) for X, y, known in runs]
    >>> list(plotting.PerformanceDistributionDisplay.from_comparisons(results).boxes_)
    ['A', 'B']
    """

    def __init__(self, means: pd.DataFrame, *, metric: str) -> None:
        self.means = means
        self.metric = metric

    @classmethod
    def from_comparisons(
        cls,
        comparisons: Iterable[StrategyComparison],
        metric: str = "accuracy",
        *,
        classifier: str | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Plot one measure of one classifier.

        Parameters
        ----------
        comparisons : iterable of StrategyComparison
            One result of `compare_strategies` for each data set. Only their means are kept, so a
            generator needs the memory of one.
        metric : str, default="accuracy"
            A measure of `StrategyComparison.scores`.
        classifier : str, default=None
            The classifier, by default the first of the first comparison.
        ax : Axes, default=None
            Where to draw, by default on a new figure.

        Returns
        -------
        PerformanceDistributionDisplay
            The display, with its artists.
        """
        rows = []
        for comparison in comparisons:
            classifier, _ = comparison.reference_model(classifier)
            summary = comparison.summary(metric, classifier=classifier)
            rows.append(summary["mean"].droplevel(["classifier", "metric"]))
        if not rows:
            raise ValueError("comparisons is empty. Pass one comparison for each data set.")
        return cls(pd.concat(rows, axis=1, ignore_index=True).T, metric=metric).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the boxes.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw, by default on a new figure.

        Returns
        -------
        PerformanceDistributionDisplay
            The display, with its artists.
        """
        ax = self._start(ax)
        strategies = self.means.columns.unique("strategy").sort_values()
        gene_counts = self.means.columns.unique("n_genes").sort_values()
        places = np.arange(len(gene_counts))
        width = _GROUP_WIDTH / len(strategies)
        self.boxes_ = {}
        keys = []
        for position, strategy in enumerate(strategies):
            table = self.means.xs(strategy, axis=1, level="strategy").reindex(columns=gene_counts)
            style = strategy_style(strategy)
            colour = style["color"]
            box = {"fc": to_rgba(colour, 0.2), "ec": colour, "hatch": _HATCHES[strategy]}
            self.boxes_[strategy] = ax.boxplot(
                [values.dropna() for _, values in table.items()],
                positions=places + width * (position - (len(strategies) - 1) / 2),
                widths=0.85 * width,
                patch_artist=True,
                manage_ticks=False,
                showcaps=False,
                boxprops=box,
                medianprops={"color": colour, "linewidth": 2},
                whiskerprops={"color": colour},
                flierprops={"marker": style["marker"], "markersize": 2, "markeredgecolor": colour},
            )
            keys.append(Patch(label=style["label"], **box))
        step = int(np.ceil(len(gene_counts) / _MOST_TICKS))
        ax.set_xticks(places[::step], [str(count) for count in gene_counts[::step]])
        ax.set(xlabel="Number of genes", ylabel=METRIC_NAMES.get(self.metric, self.metric))
        ax.grid(axis="y", alpha=0.25)
        self._legend(keys)
        return self
