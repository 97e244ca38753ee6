"""The report's figures, as SVG images that carry their own data."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from .. import plotting
from ..evaluation import StrategyComparison
from ._detectors import Detector
from ._images import render_figure

_CURVES = ("accuracy", "brier", "sensitivity", "specificity", "ppv", "npv")


def detector_figures(detectors: Sequence[Detector]) -> dict[str, str]:
    if not detectors:
        return {}
    by_key = {detector.key: detector.found for detector in detectors}
    probability = partial(plotting.OutlierProbabilityDisplay.from_detector, n_samples=20)
    panels = [partial(probability, detector.found) for detector in detectors]
    mapped = by_key.get("bagplot", detectors[0].found)
    figures = {
        "probabilities": render_figure(panels, 3.6, 2, [detector.name for detector in detectors]),
        "bagplot": render_figure([partial(plotting.BagplotDisplay.from_detector, mapped)], 4.6),
    }
    if "pca_grid" in by_key:
        distances = partial(plotting.DistanceMapDisplay.from_detector, by_key["pca_grid"])
        figures["distances"] = render_figure([distances], 4.6)
    return figures


def model_figures(
    comparison: StrategyComparison, classifier: str, n_genes: int, tables: dict[str, pd.DataFrame]
) -> dict[str, str]:
    curve = partial(plotting.PerformanceCurveDisplay.from_comparison, comparison)
    figures, names = {}, comparison.classifiers
    if len(comparison.n_genes) > 1:
        panels = [partial(curve, metric, classifier=classifier) for metric in _CURVES]
        figures["measures"] = render_figure(panels, 2.3, 2)
        if len(names) > 1:
            panels = [partial(curve, classifier=name) for name in names]
            figures["classifiers"] = render_figure(panels, 2.9, 3, names, sharey=True)
    if "confusion_counts" in tables:
        curves = comparison.roc_curves(classifier, n_genes)
        roc = plotting.StrategyRocDisplay(curves, pos_label=comparison.pos_label)
        figures["roc"] = render_figure([roc.plot], 3.6)
    if "threshold_path" in tables:
        path = plotting.ThresholdPathDisplay(tables["threshold_path"]).plot
        figures["path"] = render_figure([path, partial(path, metric="n_removed")], 3, 2)
    return figures


def gene_figures(tables: dict[str, pd.DataFrame], strategy: str | None) -> dict[str, str]:
    if strategy is None:
        return {}
    overlap = plotting.GeneOverlapDisplay(tables["gene_overlap"])
    shifts = plotting.RankShiftDisplay(tables["gene_rank_shifts"], strategy=strategy)
    return {
        "overlap": render_figure([overlap.plot], 1.9),
        "shifts": render_figure([shifts.plot], 4),
    }
