"""The steps that the commands share."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from .._phrases import counted
from ..detection import BootstrapOutlierProbability
from ..report import Report
from ._console import Console
from ._csv import to_csv

_MOST_PRINTED = 30
REPORT_FILES = (
    "report.html",
    "outliers.csv",
    "outlier_genes.csv",
    "performance_summary.csv",
    "performance_differences.csv",
    "performance_by_split.csv",
    "gain_sources.csv",
    "confusion_counts.csv",
    "misclassification.csv",
    "threshold_path.csv",
    "gene_selection_frequency.csv",
    "gene_overlap.csv",
    "gene_rank_shifts.csv",
    "failed_fits.csv",
)


def fit_detectors(
    names: Iterable[str], X: pd.DataFrame, y: Any, console: Console, **settings: Any
) -> list[BootstrapOutlierProbability]:
    fitted = []
    for name in names:
        console.progress(f"Detecting outliers with {name}")
        bootstrap = BootstrapOutlierProbability(name, verbose=console.verbose, **settings)
        fitted.append(bootstrap.fit(X, y))
    return fitted


def report_files(report: Report) -> dict[str, str]:
    tables = {f"{name}.csv": to_csv(table) for name, table in report.tables.items()}
    return {**tables, "report.html": report.html}


def print_suspects(outliers: pd.DataFrame, detectors: Sequence[str]) -> None:
    suspects = outliers[outliers["n_flags"] > 0]
    print(f"\nFlagged: {len(suspects):,} of {counted(len(outliers), 'sample')}.")
    if suspects.empty:
        return
    table = suspects.filter(["class"])
    for name in detectors:
        shares = suspects[f"{name}_outlier_probability"].map("{:.2f}".format)
        table[name] = shares + suspects[f"{name}_outlier"].map({True: "*", False: " "})
    print(table.head(_MOST_PRINTED).rename_axis(None).to_string())
    rest = f" The other {len(table) - _MOST_PRINTED:,} are in outliers.csv."
    print("Outlier probabilities; * marks a flag." + rest * (len(table) > _MOST_PRINTED))
