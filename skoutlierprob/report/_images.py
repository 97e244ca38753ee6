"""Displays as SVG images that a page can hold."""

import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from io import BytesIO
from math import ceil
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

_WIDTH = 8.5  # Inches.
# Text stays text, so that the browser finds a font for any script; the salt fixes the ids.
_STYLE = {"font.size": 9.5, "svg.fonttype": "none", "svg.hashsalt": "report"}


def render_figure(
    panels: Sequence[Callable[..., Any]],
    height: float,
    columns: int = 1,
    titles: Sequence[str] = (),
    sharey: bool = False,
    shared_legend: bool = True,
) -> str:
    """Draw panels of one kind in a grid, without pyplot and whatever the user's style.

    Each panel is called as ``panel(ax=ax)`` and returns its Display. `height` is that of a row, in
    inches. The result is a data URL.
    """
    columns = min(columns, len(panels))
    rows = ceil(len(panels) / columns)
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        layout = ConstrainedLayoutEngine()
        figure = Figure((_WIDTH, height * rows), layout=layout)
        axes = figure.subplots(rows, columns, squeeze=False, sharey=sharey).ravel()
        for ax, title in zip(axes, titles, strict=False):
            ax.set_title(title, loc="left", fontsize="medium", weight="bold", parse_math=False)
        for ax in axes[len(panels) :]:
            ax.remove()
        legends = [draw(ax=ax).legend_ for ax, draw in zip(axes, panels, strict=False)]
        if shared_legend and len(legends) > 1:
            _share_legend(figure, legends)
        # Left to itself, savefig would draw everything once more, only to settle the layout.
        layout.execute(figure)
        figure.set_layout_engine(None)
        image = BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + b64encode(image.getvalue()).decode()


def _share_legend(figure: Figure, legends: Sequence[Any]) -> None:
    """Put the first panel's legend below the figure, in place of all."""
    figure.legend(
        handles=legends[0].legend_handles,
        loc="outside lower center",
        ncols=4,
        frameon=False,
        fontsize="small",
    )
    for legend in legends:
        legend.remove()
