"""What the figures with a line for each strategy share."""

from typing import Any

import pandas as pd

from ._display import Display
from ._style import strategy_style

_SMALLEST_SPAN = 0.04  # A tighter axis would make a mountain of noise.


class StrategyLines(Display):
    """A Display with a line for each strategy."""

    def _draw_lines(self, table: pd.DataFrame, **style: Any) -> None:
        """Draw each column, which is a strategy, against the index."""
        self.lines_ = {}
        for strategy, values in table.items():
            (self.lines_[strategy],) = self.ax_.plot(
                table.index, values.to_numpy(), **strategy_style(strategy), **style
            )
        if table.isna().all(axis=None):
            self.ax_.text(0.5, 0.5, "Not defined", ha="center", transform=self.ax_.transAxes)
            self.ax_.set_yticks([])
        else:
            low = max(table.max(axis=None) - _SMALLEST_SPAN, 0)
            self.ax_.update_datalim([(0, low), (0, low + _SMALLEST_SPAN)], updatex=False)
        self.ax_.grid(axis="y", alpha=0.25)
        self._legend(list(self.lines_.values()))
