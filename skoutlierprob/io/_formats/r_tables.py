"""R's matrices and data frames, as arrays and as data frames of pandas."""

import numpy as np
import pandas as pd

from .._files import check_cells
from .._table import trim
from .r_values import RValue

_SPARSE = "dgCMatrix"
# A sample sheet has numbers in fewer of its columns than this, and a matrix in more.
_NUMERIC_SHARE = 0.6


def is_matrix(value: RValue) -> bool:
    """Tell whether a value is a numeric matrix, of base R or of the Matrix package."""
    is_dense = value.type in ("INT", "REAL") and len(value.names_in("dim") or []) == 2
    return is_dense or _SPARSE in value.classes or "dgeMatrix" in value.classes


def as_array(
    value: RValue, max_bytes: int
) -> tuple[np.ndarray, list[str] | None, list[str] | None]:
    """Give a matrix with its row and column names."""
    slots = {name.lower(): slot for name, slot in value.attributes.items()}
    shape = tuple(slots["dim"].numbers())
    check_cells(shape[0], shape[1], max_bytes)
    if _SPARSE in value.classes:
        from scipy.sparse import csc_array

        values = csc_array(tuple(slots[name].numbers() for name in "xip"), shape).toarray()
    else:
        values = slots.get("x", value).numbers().reshape(shape, order="F")
    if "dimnames" not in slots:
        return values, None, None
    rows, columns = (list(map(trim, side.text())) for side in slots["dimnames"].elements())
    return values, rows or None, columns or None


def is_frame(value: RValue) -> bool:
    """Tell whether a value is a data.frame, or a DataFrame of S4Vectors."""
    return "data.frame" in value.classes or bool(value.slot("listData") and value.slot("nrows"))


def is_numeric_frame(value: RValue) -> bool:
    """Tell whether most columns of a data frame hold numbers, as those of a matrix do."""
    columns = (value.slot("listData") or value).elements() if is_frame(value) else []
    return sum(map(_is_numeric, columns)) > max(2, _NUMERIC_SHARE * len(columns))


def _is_numeric(column: RValue) -> bool:
    return column.type in ("INT", "REAL") and not column.classes


def as_frame(value: RValue | None) -> pd.DataFrame:
    """Convert a data frame, but for columns that are no vectors."""
    if value is None or not is_frame(value):
        return pd.DataFrame()
    listed = value.slot("listData") or value
    columns = [
        pd.Series(column.numbers() if _is_numeric(column) else column.text(), name=name)
        for name, column in zip(listed.names_in("names") or [], listed.elements(), strict=False)
        if column.type in ("LGL", "INT", "REAL", "STR") and not column.slot("dim")
    ]
    rows = _row_names(value)
    if not columns:
        return pd.DataFrame(index=rows)
    frame = pd.concat(columns, axis=1)
    return frame if rows is None else frame.set_axis(rows)


def _row_names(frame: RValue) -> pd.Index | None:
    names = frame.slot("rownames") or frame.slot("row.names")
    if names is None or not all(names.text()[:1]):  # R stores the row names 1 to n as NA and n.
        return None
    return pd.Index(names.text() if names.type == "STR" else names.numbers())
