"""The files of a report: its page, and its tables as CSV text that a spreadsheet cannot run."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def file_names(tables: Iterable[str]) -> list[str]:
    """The files that a report with these tables can have."""
    return ["report.html", *(f"{name}.csv" for name in tables)]


def report_files(report: Any) -> dict[str, str]:
    """The text of a report's `tables` and of its `html`, by file name."""
    tables = {f"{name}.csv": to_csv(table) for name, table in report.tables.items()}
    return {**tables, "report.html": report.html}


def to_csv(table: pd.DataFrame) -> str:
    """The table with its index, and an apostrophe before any text that starts like a formula."""
    flat = table.reset_index(allow_duplicates=True)
    for position, dtype in enumerate(flat.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            flat.isetitem(position, flat.iloc[:, position].map(_defuse))
    # With this line ending, a name that holds either of its characters is quoted.
    return flat.rename(columns=_defuse).to_csv(index=False, lineterminator="\r\n")


def _defuse(cell: Any) -> Any:
    runs = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if runs else cell
