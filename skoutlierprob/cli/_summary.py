"""The findings, as the terminal shows them."""

import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:  # `predict` prints lists too, and must not load the detectors.
    from ..report import SampleReport

_MOST_PRINTED = 30
_N_PRINTED_GENES = 3


def print_samples(report: "SampleReport") -> None:
    """Print any confounding first, and then the findings on the samples and the suspects."""
    for sentence in report.confounding:
        print(f"\nCaution: {sentence}")
    count, *findings = report.sample_findings
    print(f"\n{count}")
    print_list(findings)
    outliers = report.tables["outliers"]
    suspects = outliers[outliers["outlier"]]
    if not suspects.empty:
        print(f"\n{_table(suspects.head(_MOST_PRINTED))}")
    if len(suspects) > _MOST_PRINTED:
        print(f"The other {len(suspects) - _MOST_PRINTED:,} are in outliers.csv.")


def print_list(sentences: Iterable[str]) -> None:
    """Print each sentence as an item of a list."""
    for sentence in sentences:
        print(f"- {sentence}")


def _table(suspects: pd.DataFrame) -> str:
    table = suspects.filter(["class", "reason"]).rename_axis(None)
    table["probability"] = suspects["outlier_probability"]
    table["genes"] = [
        "; ".join(genes.split("; ")[:_N_PRINTED_GENES]) for genes in suspects["genes"].fillna("")
    ]
    return textwrap.indent(table.to_string(float_format="{:.2f}".format, na_rep=""), "  ")
