"""The tables behind a report."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..evaluation import StrategyComparison
from ._detectors import Detector
from ._outliers import outlier_table


def result_tables(
    comparison: StrategyComparison, detectors: Sequence[Detector], classifier: str, n_genes: int
) -> dict[str, pd.DataFrame]:
    """All that needs no new fits. A table that does not apply is left out."""
    strategies, model = set(comparison.strategies), (classifier, n_genes)
    tables = {
        "performance_summary": comparison.summary(),
        "performance_by_split": comparison.scores.set_index(
            ["strategy", "classifier", "n_genes", "repeat"]
        ),
        "gene_selection_frequency": comparison.gene_frequency(),
    }
    if detectors:
        outliers = tables["outliers"] = outlier_table(detector.found for detector in detectors)
        if not outliers.index.sort_values().equals(comparison.y.index.sort_values()):
            raise ValueError("The detectors must be fitted to the samples of the comparison.")
        if genes := _explanations(outliers, detectors):
            tables["outlier_genes"] = pd.concat(genes, names=["sample", "gene"])
    if other := shifted_strategy(comparison):
        differences = tables["performance_differences"] = comparison.differences()
        # B and C are tested on other samples than A, so no test of their difference is fair.
        biased = differences.index.get_level_values("strategy") != "D"
        differences.loc[biased, ["low", "high", "pvalue"]] = np.nan
        tables["gene_overlap"] = comparison.gene_overlap()
        tables["gene_rank_shifts"] = comparison.rank_shifts(other)
    if strategies & {"B", "C"}:
        tables["gain_sources"] = comparison.gain_sources()
    if len(comparison.failures):
        tables["failed_fits"] = comparison.failures.set_index("strategy")
    if not comparison.summary(classifier=classifier, n_genes=n_genes)["n_failed"].any():
        tables["confusion_counts"] = comparison.confusion(*model)
        tables["misclassification"] = comparison.misclassification(*model)
    return tables


def _explanations(outliers: pd.DataFrame, detectors: Sequence[Detector]) -> dict[Any, pd.DataFrame]:
    """Each suspect's genes, from the first detector that flags it."""
    found = {detector.key: detector.found for detector in detectors}
    genes = {}
    for sample, keys in outliers.query("n_flags > 0")["flagged_by"].items():
        with suppress(ValueError):  # Its class has too few unflagged samples to compare with.
            genes[sample] = found[keys.split()[0]].explain(sample)
    return genes


def shifted_strategy(comparison: StrategyComparison) -> str | None:
    """The strategy whose gene ranks are set against A's."""
    return next((name for name in "CDB" if name in comparison.strategies), None)
