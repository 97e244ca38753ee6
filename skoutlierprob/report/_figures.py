"""The report's figures, as SVG images that carry their own data."""

import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import partial
from io import BytesIO
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib.figure import Figure

from .. import plotting
from ..evaluation import StrategyComparison
from ._detectors import Detector

_WIDTH = 8.5
# Text stays text, so that the browser finds a font for any script; the salt fixes the ids.
_STYLE = {"font.size": 9.5, "svg.fonttype": "none", "svg.hashsalt": "report"}
_CURVES = ("accuracy", "brier", "sensitivity", "specificity", "ppv", "npv")


def detector_figures(detectors: Sequence[Detector]) -> dict[str, str]:
    if not detectors:
        return {}
    by_key = {detector.key: detector.found for detector in detectors}
    probability = partial(plotting.OutlierProbabilityDisplay.from_detector, n_samples=20)
    panels = [partial(probability, detector.found) for detector in detectors]
    mapped = by_key.get("bagplot", detectors[0].found)
    figures = {
        "probabilities": _render(panels, 3.6, 2, [detector.name for detector in detectors]),
        "bagplot": _render([partial(plotting.BagplotDisplay.from_detector, mapped)], 4.6),
    }
    if "pca_grid" in by_key:
        distances = partial(plotting.DistanceMapDisplay.from_detector, by_key["pca_grid"])
        figures["distances"] = _render([distances], 4.6)
    return figures


def model_figures(
    comparison: StrategyComparison, classifier: str, n_genes: int, tables: dict[str, pd.DataFrame]
) -> dict[str, str]:
    curve = partial(plotting.PerformanceCurveDisplay.from_comparison, comparison)
    figures, names = {}, comparison.classifiers
    if len(comparison.n_genes) > 1:
        panels = [partial(curve, metric, classifier=classifier) for metric in _CURVES]
        figures["measures"] = _render(panels, 2.3, 2)
        if len(names) > 1:
            panels = [partial(curve, classifier=name) for name in names]
            figures["classifiers"] = _render(panels, 2.9, 3, names, sharey=True)
    if "confusion_counts" in tables:
        curves = comparison.roc_curves(classifier, n_genes)
        roc = plotting.StrategyRocDisplay(curves, pos_label=comparison.pos_label)
        figures["roc"] = _render([roc.plot], 3.6)
    if "threshold_path" in tables:
        path = plotting.ThresholdPathDisplay(tables["threshold_path"]).plot
        figures["path"] = _render([path, partial(path, metric="n_removed")], 3, 2)
    return figures


def gene_figures(tables: dict[str, pd.DataFrame], strategy: str | None) -> dict[str, str]:
    if strategy is None:
        return {}
    overlap = plotting.GeneOverlapDisplay(tables["gene_overlap"])
    shifts = plotting.RankShiftDisplay(tables["gene_rank_shifts"], strategy=strategy)
    return {"overlap": _render([overlap.plot], 1.9), "shifts": _render([shifts.plot], 4)}


def _render(
    panels: Sequence[Callable[..., Any]],
    height: float,
    columns: int = 1,
    titles: Sequence[str] = (),
    sharey: bool = False,
) -> str:
    """Draw panels of one kind in a grid, without pyplot and whatever the user's style."""
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure((_WIDTH, height * rows), layout="constrained")
        axes = figure.subplots(rows, columns, squeeze=False, sharey=sharey).ravel()
        for ax, title in zip(axes, titles, strict=False):
            ax.set_title(title, loc="left", fontsize="medium", weight="bold", parse_math=False)
        for ax in axes[len(panels) :]:
            ax.remove()
        legends = [draw(ax=ax).legend_ for ax, draw in zip(axes, panels, strict=False)]
        if len(legends) > 1:
            handles = legends[0].legend_handles
            figure.legend(
                handles=handles,
                loc="outside lower center",
                ncols=4,
                frameon=False,
                fontsize="small",
            )
            for legend in legends:
                legend.remove()
        image = BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + b64encode(image.getvalue()).decode()
