"""Whether the rows of a table are samples or genes."""

import numpy as np
import pandas as pd

from ..._errors import OptionError
from .._headings import is_identifier, is_label, may_head_samples
from .._matching import pairings
from .._request import Request
from .._table import Table
from .blocks import fields_around_ids

# Genes differ in their level far more than samples do. The levels along one side count as those
# of genes if their spread is this many times that along the other side.
_CLEAR_RATIO = 2
# Without a hint in the header, only a table of at least this many rows and columns is in doubt.
_FEWEST_ROWS = 5
_FEWEST_COLUMNS = 50
# A table with this many rows, and fewer columns, has its genes in the rows.
_MANY_ROWS = 1000


def has_samples_in_rows(
    table: Table, key: int, numeric: list[int], sheet: pd.DataFrame | None, request: Request
) -> bool:
    """Go by the option, the sample sheet, the column of labels, or else the values."""
    if request.samples_in is not None:
        return request.samples_in == "rows"
    if request.sample_columns or request.measurement:
        return False
    if sheet is not None:
        columns = [table.header[column] for column in numeric]
        return _sheet_names_the_rows(table.text(key).tolist(), columns, sheet)
    if request.label and request.label.casefold() in map(str.casefold, table.header):
        return True
    return _values_show_samples_in_rows(table, key, numeric, request.notes)


def _sheet_names_the_rows(rows: list[str], columns: list[str], sheet: pd.DataFrame) -> bool:
    # A few chance matches among thousands of numeric gene ids must not turn the table.
    if len(rows) > max(len(columns), 2 * len(sheet)) and rows[0].isdigit():
        return False
    # Classes can be named after genes, as knockouts are.
    groupings = [
        column
        for column, cells in sheet.iloc[:, 1:].items()
        if is_label(column) or not (is_identifier(column) or cells.dropna().is_unique)
    ]
    sheet = sheet.drop(columns=groupings)
    of_columns = pairings(columns, sheet)[0].n_found / max(1, len(columns))
    if of_columns > 2 * len(sheet) / len(rows):
        return False  # The rows could not come near that share.
    n_in_rows = pairings(rows, sheet)[0].n_found
    if 0 < n_in_rows <= len(sheet) / 2:  # Perhaps by chance, with the ids inside longer names.
        fields = fields_around_ids(dict(enumerate(columns)), sheet)
        if any(len(field.samples) > n_in_rows for field in fields):
            return False
    of_rows = n_in_rows / len(rows)
    if of_rows and of_columns / 2 <= of_rows <= 2 * of_columns:
        raise _ambiguous("the sample sheet names both the rows and the columns")
    return of_rows > of_columns


def _values_show_samples_in_rows(
    table: Table, key: int, numeric: list[int], notes: list[str]
) -> bool:
    corner = table.header[key]
    n_rows = len(table.cells)
    if may_head_samples(corner):
        if not numeric or n_rows > max(_MANY_ROWS, len(numeric)):
            return False
        of_rows, of_columns = _spreads(table.preview(numeric))
        if of_rows > _CLEAR_RATIO * of_columns and n_rows > len(numeric):
            return False
        if of_columns <= _CLEAR_RATIO * of_rows:
            raise _ambiguous(f"{corner!r} may name the first column or the header")
        notes.append(f"Took the rows as the samples, since they stand below {corner!r}.")
        return True
    has_labels = any(map(is_label, table.header))
    is_wide = _FEWEST_ROWS <= n_rows < len(numeric)
    is_in_doubt = is_wide and (has_labels or len(numeric) >= _FEWEST_COLUMNS)
    if is_in_doubt and (not is_identifier(corner) or corner.lower() in ("id", "name")):
        of_rows, of_columns = _spreads(table.preview(numeric))
        if of_columns > _CLEAR_RATIO * of_rows:
            raise _ambiguous("there are more columns than rows, and they differ as genes do")
    return False


def _spreads(values: pd.DataFrame) -> tuple[float, float]:
    """Give the spread of the rows' and of the columns' levels, on the scale of ranks."""
    ranks = pd.Series(values.to_numpy().ravel()).rank().to_numpy().reshape(values.shape)
    levels = pd.DataFrame(ranks)
    return np.nan_to_num(levels.mean(axis=1).std()), np.nan_to_num(levels.mean(axis=0).std())


def _ambiguous(reason: str) -> OptionError:
    message = f"The orientation is ambiguous: {reason}. Set"
    return OptionError(message, "samples_in", " to 'rows' or 'columns'.")
