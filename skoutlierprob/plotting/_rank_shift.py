"""How the selected genes' ranks move when outliers are removed."""

from typing import Self

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..evaluation import StrategyComparison
from ._display import Display
from ._names import name_points
from ._style import BLUE, GUIDE, VERMILION


class RankShiftDisplay(Display):
    """Each often selected gene's rank under A against its rank under another strategy.

    Genes are ranked by how often they are selected, and the largest shifts are named.

    Parameters
    ----------
    shifts : DataFrame
        As from `StrategyComparison.rank_shifts`.
    strategy : str
        The other strategy.

    Attributes
    ----------
    ranked_, unranked_ : PathCollection
        Genes that both strategies select at times, and the others, which are drawn last in rank.
    diagonal_ : Line2D
        Where ranks are equal.
    annotations_ : list of Annotation
        The names.
    legend_, ax_, figure_ : Legend, Axes and Figure
        Where it was drawn.

    Examples
    --------
    >>> from skoutlierprob import compare_strategies, datasets, plotting
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> result = compare_strategies(X, y, classifiers="svm", n_genes=50, cv=3, random_state=0)
    >>> plotting.RankShiftDisplay.from_comparison(result, "D").ax_.get_ylabel()
    'Rank under D'
    """

    def __init__(self, shifts: pd.DataFrame, *, strategy: str) -> None:
        self.shifts = shifts
        self.strategy = strategy

    @classmethod
    def from_comparison(
        cls,
        comparison: StrategyComparison,
        strategy: str | None = None,
        *,
        n_genes: int | None = None,
        n_names: int = 8,
        ax: Axes | None = None,
    ) -> Self:
        """Plot the genes that A or another strategy selects most often.

        Parameters
        ----------
        comparison : StrategyComparison
            From `compare_strategies`.
        strategy : str, default=None
            The other strategy, by default C, or the last one where C was not run.
        n_genes : int, default=None
            The length of the lists, by default the largest count compared.
        n_names : int, default=8
            How many of the largest shifts to name.
        ax : Axes, default=None
            Where to draw, by default on a new figure.

        Returns
        -------
        RankShiftDisplay
            The display, with its artists.
        """
        if strategy is None:
            strategy = "C" if "C" in comparison.strategies else comparison.strategies[-1]
        shifts = comparison.rank_shifts(strategy, n_genes)
        return cls(shifts, strategy=strategy).plot(ax, n_names=n_names)

    def plot(self, ax: Axes | None = None, *, n_names: int = 8) -> Self:
        """Draw the ranks.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw, by default on a new figure.
        n_names : int, default=8
            How many of the largest shifts to name.

        Returns
        -------
        RankShiftDisplay
            The display, with its artists.
        """
        ax = self._start(ax)
        ranks = self.shifts[["rank_A", "rank_other"]].to_numpy(float)
        unranked = np.isnan(ranks).any(axis=1)
        # A gene without a rank is drawn a little beyond the last one.
        last = 1.05 * np.nanmax(ranks, initial=1) + 1
        ranks = np.nan_to_num(ranks, nan=last)
        before, after = ranks.T
        (self.diagonal_,) = ax.plot([0, last], [0, last], label="Same rank", **GUIDE)
        self.ranked_ = ax.scatter(
            before[~unranked], after[~unranked], s=14, c=BLUE, alpha=0.7, lw=0, label="Gene"
        )
        self.unranked_ = ax.scatter(
            before[unranked],
            after[unranked],
            s=18,
            c=VERMILION,
            marker="x",
            lw=1,
            label="Never selected\nunder one",
        )
        ax.set(xlabel="Rank under A", ylabel=f"Rank under {self.strategy}")
        genes = [self.ranked_, self.unranked_] if unranked.any() else [self.ranked_]
        self._legend([*genes, self.diagonal_])

        moves = np.abs(before - after)
        rows = np.argsort(-moves, kind="stable")[: min(n_names, np.count_nonzero(moves))]
        self.annotations_ = name_points(ax, ranks, rows, self.shifts.index[rows])
        return self
