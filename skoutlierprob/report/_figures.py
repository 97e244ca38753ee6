"""Which figures a report has."""

from functools import partial

import pandas as pd

from .. import design, plotting
from ._images import render_figure
from ._model_evidence import ModelEvidence
from ._sample_evidence import SampleEvidence

_HEADLINE = "balanced_accuracy"
_CURVES = (_HEADLINE, "brier", "sensitivity", "specificity", "ppv", "npv")
_N_MAPPED_ANNOTATIONS = 3
# An annotation that explains less of the variance, and says nothing of the class, gets no map.
_LEAST_MAPPED_VARIANCE = 0.03
# More categories than this, as donors have, cannot be told apart by colour and shape.
_MOST_MAPPED_CATEGORIES = 16


def sample_figures(evidence: SampleEvidence) -> dict[str, str]:
    """The verdict's probabilities, the maps of the samples, and the paper's two maps."""
    if evidence.found is None:
        return {}
    probabilities = plotting.OutlierProbabilityDisplay(
        evidence.found.summary(), threshold=evidence.found.threshold
    )
    figures = {
        "probabilities": render_figure([partial(probabilities.plot, n_samples=20)], 3.6),
        **_maps(evidence),
    }
    by_key = {detector.key: detector.found for detector in evidence.detectors}
    for key, display in (
        ("bagplot", plotting.BagplotDisplay),
        ("pca_grid", plotting.DistanceMapDisplay),
    ):
        if key in by_key:
            figures[key] = render_figure([partial(display.from_detector, by_key[key])], 4.6)
    return figures


def model_figures(model: ModelEvidence, tables: dict[str, pd.DataFrame]) -> dict[str, str]:
    """The curves of performance, and the changes in the selected genes."""
    comparison = model.comparison
    curve = partial(plotting.PerformanceCurveDisplay.from_comparison, comparison)
    figures = {}
    if len(comparison.n_genes) > 1:
        panels = [partial(curve, metric, classifier=model.classifier) for metric in _CURVES]
        figures["measures"] = render_figure(panels, 2.3, 2)
    if len(comparison.n_genes) > 1 and len(comparison.classifiers) > 1:
        names = comparison.classifiers
        panels = [partial(curve, _HEADLINE, classifier=name) for name in names]
        figures["classifiers"] = render_figure(panels, 2.9, 3, names, sharey=True)
    if model.is_complete:
        roc = partial(plotting.StrategyRocDisplay.from_comparison, comparison, **model.choice)
        figures["roc"] = render_figure([roc], 3.6)
    if "threshold_path" in tables:
        path = plotting.ThresholdPathDisplay(tables["threshold_path"])
        sides = [partial(path.plot, metric=metric) for metric in (_HEADLINE, "n_removed")]
        figures["path"] = render_figure(sides, 3, 2)
    if model.shifted_strategy is not None:
        figures["overlap"] = render_figure(
            [plotting.GeneOverlapDisplay(tables["gene_overlap"]).plot], 1.9
        )
        shifts = tables["gene_rank_shifts"]
        named = shifts.set_axis(model.samples.symbols(shifts.index))
        display = plotting.RankShiftDisplay(named, strategy=model.shifted_strategy)
        figures["shifts"] = render_figure([display.plot], 4)
    return figures


def _maps(evidence: SampleEvidence) -> dict[str, str]:
    """The map by class, with the suspects named, and the same map by each annotation."""
    points, shares = design.sample_map(evidence.logs)
    samples = points.join(evidence.verdicts[["outlier", "score"]])
    by_class = plotting.SampleMapDisplay(samples, evidence.y, axis_shares=shares.tolist())
    maps = {"map": render_figure([by_class.plot], 4.4)}

    panels = []
    titles = []
    for name in _mapped_annotations(evidence):
        display = plotting.SampleMapDisplay(
            samples, evidence.annotations[name], axis_shares=shares.tolist()
        )
        panels.append(partial(display.plot, n_names=0))
        titles.append(f"{name!s:.50}: explains {evidence.variance[name]:.0%} of the variance")
    if panels:
        maps["annotations"] = render_figure(panels, 3.4, 1, titles, shared_legend=False)
    return maps


def _mapped_annotations(evidence: SampleEvidence) -> list[str]:
    """The technical annotations that go with the class, the batch, and then the strongest."""
    linked = evidence.associations.query("technical and link != 'none'").index
    strong = evidence.variance.index[evidence.variance >= _LEAST_MAPPED_VARIANCE]
    explaining = [group.annotation for group in evidence.groups]
    names = []
    for name in dict.fromkeys([*linked, evidence.batch_name, *explaining, *strong]):
        if name is None or name not in evidence.annotations:
            continue
        values = evidence.annotations[name]
        is_measurement = pd.api.types.is_float_dtype(values)
        if is_measurement or name in linked or values.nunique() <= _MOST_MAPPED_CATEGORIES:
            names.append(name)
    return names[:_N_MAPPED_ANNOTATIONS]
