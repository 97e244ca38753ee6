"""How many selected genes each strategy shares with A."""

from typing import Self

import pandas as pd
from matplotlib.axes import Axes

from ..evaluation import StrategyComparison
from ._display import Display
from ._style import ORANGE, SKY

_PARTS = {
    "only_A": ("Only in A", SKY),
    "shared": ("In both", "#DDDDDD"),
    "only_other": ("Only after removal", ORANGE),
}


class GeneOverlapDisplay(Display):
    """The overlap of the most often selected genes: a Venn diagram as a bar, drawn to scale.

    Parameters
    ----------
    overlap : DataFrame
        As from `StrategyComparison.gene_overlap`.

    Attributes
    ----------
    bars_ : dict of {"only_A", "shared", "only_other"} to BarContainer
        The three parts of the bars.
    legend_, ax_, figure_ : Legend, Axes and Figure
        Where it was drawn.

    Examples
    --------
    >>> from skoutlierprob import compare_strategies, datasets, plotting
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> result = compare_strategies(X, y, classifiers="svm", n_genes=50, cv=3, random_state=0)
    >>> display = plotting.GeneOverlapDisplay.from_comparison(result)
    >>> [label.get_text() for label in display.ax_.get_yticklabels()]
    ['A and C', 'A and D']
    """

    def __init__(self, overlap: pd.DataFrame) -> None:
        self.overlap = overlap

    @classmethod
    def from_comparison(
        cls, comparison: StrategyComparison, *, n_genes: int | None = None, ax: Axes | None = None
    ) -> Self:
        """Plot the overlap of a comparison's gene lists.

        Parameters
        ----------
        comparison : StrategyComparison
            From `compare_strategies`.
        n_genes : int, default=None
            The length of the lists, by default the largest count compared.
        ax : Axes, default=None
            Where to draw, by default on a new figure.

        Returns
        -------
        GeneOverlapDisplay
            The display, with its artists.
        """
        return cls(comparison.gene_overlap(n_genes)).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the bars.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw, by default on a new figure.

        Returns
        -------
        GeneOverlapDisplay
            The display, with its artists.
        """
        ax = self._start(ax, height=1 + 0.5 * len(self.overlap))
        pairs = [f"A and {strategy}" for strategy in self.overlap.index]
        sizes = self.overlap[list(_PARTS)]
        starts = sizes.cumsum(axis=1) - sizes
        self.bars_ = {}
        for part, (label, colour) in _PARTS.items():
            bars = ax.barh(pairs, sizes[part], 0.7, starts[part], color=colour, label=label)
            ax.bar_label(bars, [str(size or "") for size in sizes[part]], label_type="center")
            self.bars_[part] = bars
        ax.set_xlabel("Number of genes")
        ax.use_sticky_edges = False
        ax.margins(x=0.02)
        ax.yaxis.set_inverted(True)
        self._legend(list(self.bars_.values()))
        return self
