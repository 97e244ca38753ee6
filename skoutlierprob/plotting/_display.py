"""What all Displays share: their axes and their legend."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from ._names import LITERAL


class Display:
    """The base of the Displays."""

    def _start(self, ax: Axes | None, height: float = 4.5) -> Axes:
        """Take the axes, or make a figure of this height in inches."""
        if ax is None:
            import matplotlib.pyplot as plt  # Whoever brings axes is spared pyplot and a backend.

            _, ax = plt.subplots(figsize=(8, height), layout="constrained")
        self.ax_ = ax
        self.figure_ = ax.figure
        ax.spines[["top", "right"]].set_visible(False)
        return ax

    def _legend(self, handles: Sequence[Any], title: str | None = None) -> None:
        """A legend beside the axes, where it can hide no sample."""
        self.legend_ = self.ax_.legend(
            handles,
            [handle.get_label() for handle in handles],
            title=title,
            loc="upper left",
            bbox_to_anchor=(1.01, 1),
            alignment="left",
            frameon=False,
            fontsize="small",
            title_fontsize="small",
        )
        for text in self.legend_.get_texts():
            text.set(**LITERAL)
