"""Stated probabilities against how often they came true."""

from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ._display import Display
from ._names import LITERAL, shorten
from ._style import BLACK, GUIDE, PURPLE

if TYPE_CHECKING:
    from ..diagnosis import Validation

_STYLES: dict[str, dict[str, Any]] = {
    "all": {"label": "All samples", "color": BLACK, "marker": "o", "ms": 6},
    "accepted": {"label": "Accepted samples", "color": PURPLE, "marker": "v", "ms": 4},
}


class ProbabilityCalibrationDisplay(Display):
    """Whether a model's probabilities came true as often as they claim, with binomial intervals.

    Parameters
    ----------
    tables : dict of str to DataFrame
        `Validation.calibration` of "all" samples, of the "accepted" ones, or of both.
    positive_class : label, default=None
        The class whose probability is drawn. None stands for each sample's predicted class.

    Attributes
    ----------
    points_ : dict of str to ErrorbarContainer
        The points and intervals of each table.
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
    >>> plotting.ProbabilityCalibrationDisplay.from_validation(validation).ax_.get_ylabel()
    'Share that came true'
    """

    def __init__(self, tables: dict[str, pd.DataFrame], positive_class: Any = None) -> None:
        self.tables = tables
        self.positive_class = positive_class

    @classmethod
    def from_validation(
        cls, validation: "Validation", *, n_bins: int = 5, ax: Axes | None = None
    ) -> Self:
        """Plot all samples, and the accepted ones too if only some were declined.

        Parameters
        ----------
        validation : Validation
            From `DiagnosticModel.validate` or `validate_by_folds`.
        n_bins : int, default=5
            The number of equally wide ranges of probability.
        ax : Axes, default=None
            Where to draw. By default, in a new figure.

        Returns
        -------
        ProbabilityCalibrationDisplay
            The drawn display.
        """
        tables = {"all": validation.calibration("all", n_bins)}
        if validation.assessment["declined"].nunique() > 1:
            tables["accepted"] = validation.calibration("accepted", n_bins)
        return cls(tables, validation.positive_class).plot(ax)

    def plot(self, ax: Axes | None = None) -> Self:
        """Draw the points.

        Parameters
        ----------
        ax : Axes, default=None
            Where to draw. By default, in a new figure.

        Returns
        -------
        ProbabilityCalibrationDisplay
            The drawn display.
        """
        ax = self._start(ax, height=3.5)
        (diagonal,) = ax.plot([0, 1], [0, 1], label="Perfect calibration", **GUIDE)
        self.points_ = {}
        for samples, table in self.tables.items():
            share, low, high = table[["value", "low", "high"]].to_numpy().T
            reach = [share - low, high - share]
            self.points_[samples] = ax.errorbar(
                table.index, share, reach, ls="none", elinewidth=0.9, **_STYLES[samples]
            )
        claimed = "the predicted class"
        if self.positive_class is not None:
            claimed = shorten(self.positive_class)
        ax.set_xlabel(f"Stated probability of {claimed}", **LITERAL)
        ax.set(ylabel="Share that came true", xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        self._legend([*self.points_.values(), diagonal])
        return self
