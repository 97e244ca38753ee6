"""The containers that users hold their data in, as pandas frames and plain arrays.

AnnData and polars are optional, so they are recognised without being imported.
"""

import functools
import re
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

_ID_HEADING = re.compile(r"(sample|patient|subject|donor|case)([ _.]?id)?|id|index", re.IGNORECASE)


def as_frame(X: Any) -> Any:
    """An AnnData or polars frame as a pandas frame, and a masked array as one with NaN.

    Anything else is returned as it is. The result may share memory with `X`.
    """
    if is_anndata(X):
        return X.to_df()
    if is_polars_frame(X):
        samples, genes = polars_names(X)
        values = X.drop(samples.name) if samples.name else X
        return pd.DataFrame(values.to_numpy(), samples, genes, copy=False)
    if isinstance(X, np.ma.MaskedArray):
        return np.ma.filled(X if X.dtype.kind in "fO" else X.astype(np.float64), np.nan)
    return X


def is_anndata(X: Any) -> bool:
    """Whether `X` is an AnnData."""
    return "anndata" in sys.modules and isinstance(X, sys.modules["anndata"].AnnData)


def is_polars_frame(X: Any) -> bool:
    """Whether `X` is a polars DataFrame."""
    return "polars" in sys.modules and isinstance(X, sys.modules["polars"].DataFrame)


def polars_names(X: Any) -> tuple[pd.Index, pd.Index]:
    """The samples and the genes. polars has no index, so a first column of ids serves as one."""
    genes = pd.Index(X.columns)
    if len(genes) > 1 and _holds_ids(X.to_series(0)):
        return pd.Index(X.to_series(0).to_list(), name=genes[0]), genes[1:]
    return pd.RangeIndex(len(X)), genes


def _holds_ids(column: Any) -> bool:
    """Whether a polars column has distinct texts, or whole numbers under a name such as "id"."""
    if column.dtype.is_integer():
        return bool(_ID_HEADING.fullmatch(column.name))
    polars = sys.modules["polars"]
    is_text = column.dtype in (polars.String, polars.Categorical, polars.Enum)
    return is_text and column.is_unique().all()


def are_names(index: pd.Index) -> bool:
    """Whether an index names its samples or genes: text, or integers other than 0, 1, 2, …."""
    if index.inferred_type == "categorical":
        index = index.astype(object)
    if index.inferred_type == "integer":
        return not index.equals(pd.RangeIndex(len(index)))
    return index.inferred_type == "string"


def as_text(names: pd.Index) -> pd.Index:
    """Names in the form in which they are compared, so that 7157 is the gene "7157"."""
    return names if names.inferred_type == "string" else names.astype(str)


class KeepsSampleNamesMixin:
    """Makes a transformer's pandas output keep the samples of an AnnData or a polars frame.

    scikit-learn copies the index from pandas input only, in a wrapper around each method, so the
    input is converted outside that wrapper. List this class before the other bases.
    """

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in {"transform", "fit_transform"} & vars(cls).keys():
            setattr(cls, name, _taking_frames(vars(cls)[name]))


def _taking_frames(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def converting(self: Any, X: Any, *arguments: Any, **options: Any) -> Any:
        return method(self, as_frame(X), *arguments, **options)

    return converting
