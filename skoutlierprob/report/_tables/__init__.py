"""The tables behind a report, which the command writes as CSV files under these names.

A table is a function of the evidence that returns a DataFrame, or None where it does not apply.
"""

from collections.abc import Callable, Mapping
from typing import TypeVar

import pandas as pd

from . import genes, performance, samples

SAMPLE_TABLES = {
    "outliers": samples.outliers,
    "outlier_genes": samples.outlier_genes,
    "replicates": samples.replicates,
    "annotation_checks": samples.annotation_checks,
    "annotation_contradictions": samples.annotation_contradictions,
}
MODEL_TABLES = {
    "performance_summary": performance.summary,
    "performance_by_split": performance.by_split,
    "performance_differences": performance.differences,
    "performance_batches_left_out": performance.batches_left_out,
    "class_recall": performance.class_recall,
    "gain_sources": performance.gain_sources,
    "confusion_counts": performance.confusion_counts,
    "misclassification": performance.misclassification,
    "threshold_path": performance.threshold_path,
    "failed_fits": performance.failed_fits,
    "gene_selection_frequency": genes.selection_frequency,
    "gene_overlap": genes.overlap,
    "gene_rank_shifts": genes.rank_shifts,
}
TABLE_NAMES = (*SAMPLE_TABLES, *MODEL_TABLES)

Evidence = TypeVar("Evidence")


def make_tables(
    registry: Mapping[str, Callable[[Evidence], pd.DataFrame | None]], evidence: Evidence
) -> dict[str, pd.DataFrame]:
    """Make the tables of a registry that apply."""
    tables = {name: make(evidence) for name, make in registry.items()}
    return {name: table for name, table in tables.items() if table is not None}
