"""Mean ROC curves by strategy."""

from typing import Any, Self

import pandas as pd
from matplotlib.axes import Axes

from ..evaluation import StrategyComparison
from ._names import LITERAL, shorten
from ._strategy_lines import StrategyLines
from ._style import GUIDE


class StrategyRocDisplay(StrategyLines):
    """One model's ROC curve under each strategy, averaged over the splits.

    Parameters
    ----------
    curves : DataFrame
        As from `StrategyComparison.roc_curves`.
    pos_label : label, default=None
        The positive class. None stands for the mean of each class against the rest.

    Attributes
    ----------
    lines_ : dict of strategy to Line2D
        Each strategy's curve.
    chance_ : Line2D
        The diagonal of guessing.
    legend_, ax_, figure_ : Legend, Axes and Figure
        Where it was drawn.

    Examples
    --------
    >>> from skoutlierprob import compare_strategies, datasets, plotting
    >>> X, y, _ = datasets.make_expression_outliers(as_frame=True, random_state=0)
    >>> result = compare_strategies(X, y, classifiers="svm", n_genes=50, cv=3, random_state=0)
    >>> plotting.StrategyRocDisplay.from_comparison(result).ax_.get_ylabel()
    'Sensitivity (group_2)'
    """

    def __init__(self, curves: pd.DataFrame, *, pos_label: Any = None) -> None:
        self.curves = curves
        self.pos_label = pos_label

    @classmethod
    def from_comparison(
        cls,
        comparison: StrategyComparison,
        *,
        classifier: str | None = None,
        n_genes: int | None = None,
        ax: Axes | None = None,
    ) -> Self:
        """Plot one model's curves.

        Parameters
        ----------
        comparison : StrategyComparison
            From `compare_strategies`.
        classifier : str, default=None
            The classifier, by default the first.
        n_genes : int, default=None
            The gene count, by default the one nearest 50.
        ax : Axes, default=None
            Where to draw, by default on a new figure.

        Returns
        -------
        StrategyRocDisplay
            The display, with its artists.
        """
        curves = comparison.roc_curves(classifier, n_genes)
        return cls(curves, pos_label=comparison.pos_label).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the curves.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw, by default on a new figure.

        Returns
        -------
        StrategyRocDisplay
            The display, with its artists.
        """
        ax = self._start(ax)
        # A curve starts at the origin, also if its first step is straight up.
        origin = self.curves.iloc[:1] * 0  # A curve that is not defined stays so.
        self._draw_lines(pd.concat([origin, self.curves]), markevery=(1, 10))
        (self.chance_,) = ax.plot([0, 1], [0, 1], **GUIDE)
        positive = "mean over classes" if self.pos_label is None else shorten(self.pos_label)
        ax.set_ylabel(f"Sensitivity ({positive})", **LITERAL)
        ax.set(xlabel="1 − specificity", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
        return self
