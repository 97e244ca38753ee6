"""What a reader is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd


@dataclass(frozen=True)
class Request:
    """The options of `read_study`, the sample sheet, and the list that collects the notes."""

    notes: list[str]
    samples_in: str | None
    decimal: str | None
    measurement: str | None
    sample_columns: Sequence[str]
    count_column: str | None
    shared_genes: bool
    layer: str | None
    r_object: str | None
    wants_transcripts: bool
    label: str | None  # The name of the annotation that holds the labels.
    sheet: pd.DataFrame | None
    sheet_path: Path | None
