"""Checks of users' matrices, labels and masks, with errors that name the sample and the gene."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data


def sample_names(X: Any) -> pd.Index:
    """The index of a DataFrame, or row positions."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.index
    return pd.RangeIndex(X.shape[0] if hasattr(X, "shape") else len(np.asarray(X)))


def gene_names(X: Any) -> pd.Index:
    """The columns of a DataFrame, or column positions."""
    return pd.Index(X.columns) if hasattr(X, "columns") else pd.RangeIndex(np.asarray(X).shape[1])


def take_rows(data: Any, rows: np.ndarray) -> Any:
    """Rows by position. Frames stay frames, with their names."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data.take(rows)
    return data[rows] if hasattr(data, "shape") else np.asarray(data)[rows]


def quoted(name: Any) -> str:
    """A name as messages show it, without NumPy's type wrapper."""
    return repr(name.item() if isinstance(name, np.generic) else name)


def describe_cell(X: Any, row: int, column: int) -> str:
    return f"sample {quoted(sample_names(X)[row])}, gene {quoted(gene_names(X)[column])}"


def describe_samples(X: Any, faulty: np.ndarray) -> str:
    """The subject of a message: the first faulty sample, and how many more there are."""
    first = f"Sample {quoted(sample_names(X)[faulty.argmax()])}"
    n_others = faulty.sum() - 1
    return f"{first} (like {n_others:,} more)" if n_others else first


def check_expression(
    estimator: BaseEstimator | None,
    X: Any,
    *,
    reset: bool = True,
    finite: bool = True,
    keep_float32: bool = False,
) -> np.ndarray:
    """Return `X` as finite float64 values, which may share memory with `X`: never write to them.

    The estimator, if there is one, records its genes (`reset`) or checks them against the fit.
    """
    dtypes = [np.float64, np.float32] if keep_float32 else [np.float64]
    # check_array inspects a frame column by column, and even a ready array for longer than a
    # small fit takes.
    values = _frame_values(X) if isinstance(X, pd.DataFrame) else X
    if not (
        type(values) is np.ndarray and values.dtype in dtypes and values.ndim == 2 and values.size
    ):
        values = check_array(
            values, dtype=dtypes, ensure_all_finite=False, estimator=estimator, input_name="X"
        )
    if estimator is not None:
        _check_genes(estimator, X if hasattr(X, "columns") else values, reset)
    if finite:
        check_finite(values, X)
    return values


def check_finite(values: np.ndarray, X: Any) -> None:
    with np.errstate(all="ignore"):
        suspect = not np.isfinite(values @ np.ones(values.shape[1], values.dtype)).all()
    if suspect and len(cells := np.argwhere(~np.isfinite(values))):
        row, column = cells[0]
        kind = "NaN" if np.isnan(values[row, column]) else "infinity"
        raise ValueError(
            f"X contains {kind} at {describe_cell(X, row, column)} ({len(cells)} non-finite "
            "in all). Drop or impute such values first; a log of zero gives infinity."
        )


def is_view(values: np.ndarray, X: Any) -> bool:
    """Whether checked `values` would change with `X`, as they do unless they were converted."""
    return np.may_share_memory(values, X.iloc[:, 0] if isinstance(X, pd.DataFrame) else X)


def check_unique_genes(genes: pd.Index) -> None:
    if not genes.is_unique:
        raise ValueError(
            f"X has several genes named {quoted(genes[genes.duplicated()][0])}. Results list "
            "genes by name, so make the names unique, or merge such columns."
        )


def _check_genes(estimator: BaseEstimator, X: Any, reset: bool) -> None:
    if isinstance(X, pd.DataFrame):
        check_unique_genes(X.columns)
    # validate_data walks the names in Python, which costs more than a fit.
    if isinstance(X, pd.DataFrame) and X.columns.inferred_type == "string":
        names = np.asarray(X.columns, dtype=object)
        if reset:
            estimator.feature_names_in_, estimator.n_features_in_ = names.copy(), len(names)
            return
        if np.array_equal(names, getattr(estimator, "feature_names_in_", ())):
            return
    validate_data(estimator, X, reset=reset, skip_check_array=True)


def _frame_values(X: pd.DataFrame) -> np.ndarray:
    values = X.to_numpy()
    if values.dtype != object:
        return values
    for name, column in X.items():
        if not pd.api.types.is_numeric_dtype(column.infer_objects()):
            raise ValueError(
                f"Column {quoted(name)} of X is not numeric. X holds expression values only, "
                "samples in rows and genes in columns."
            )
    return X.to_numpy(dtype=np.float64, na_value=np.nan)


def check_aligned(values: Any, X: Any, name: str) -> None:
    """Refuse a per-sample argument of the wrong length, or a Series in another order than `X`."""
    names = sample_names(X)
    if len(given := sample_names(values)) != len(names):
        raise ValueError(
            f"{name} has {len(given)} entries, but X has {len(names)} samples: inconsistent "
            "numbers of samples. X must have samples in rows and genes in columns."
        )
    # Integer indexes are often mere leftovers of shuffling, so only text counts as a name.
    by_name = names.inferred_type == given.inferred_type == "string"
    if by_name and not given.equals(names) and given.isin(names).any():
        row = int(np.flatnonzero(given != names)[0])
        raise ValueError(
            f"{name} and X list their samples differently: row {row} is {quoted(given[row])} in "
            f"{name} and {quoted(names[row])} in X. Reorder with {name}.loc[X.index]."
        )


def check_per_sample(values: Any, X: Any, name: str) -> np.ndarray:
    """Return labels or groups as a flat array that has an entry for every sample of `X`."""
    if values is None:
        raise ValueError(f"This step requires {name} to be passed, but the target {name} is None.")
    flat = values.to_numpy() if isinstance(values, pd.Series) else np.asarray(values)
    if flat.ndim != 1:
        flat = column_or_1d(flat, warn=True)
    check_aligned(values, X, name)
    # NumPy turns a NaN in a list of strings into the text "nan".
    missing = np.ravel(pd.isna(np.array(values, dtype=object) if type(values) is list else flat))
    if missing.any():
        raise ValueError(
            f"{name} is missing (NaN) for sample {quoted(sample_names(X)[missing.argmax()])} "
            f"({missing.sum()} missing in all). Drop such samples or fill in the value."
        )
    return flat


def encode_labels(y: Any, X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each sample's position among them."""
    labels = check_per_sample(y, X, "y")
    if pd.api.types.infer_dtype(labels) not in ("string", "integer", "boolean"):
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
    return np.unique(labels, return_inverse=True)


def check_mask(mask: Any, X: Any, name: str) -> np.ndarray:
    """Return a boolean mask over the samples of `X`."""
    flat = np.asarray(mask)
    if flat.dtype != bool or flat.ndim != 1:
        raise ValueError(
            f"{name} must be a one-dimensional boolean mask, not {flat.dtype} of shape "
            f"{flat.shape}: 0/1, ±1 and positions cannot be told apart. Pass a comparison such "
            "as `flags == 1`."
        )
    if len(flat) != len(sample_names(X)):
        raise ValueError(
            f"{name} has {len(flat)} entries, but X has {len(sample_names(X))} samples. A mask "
            "fits only the full data it was made for, not the subsets of a nested "
            "cross-validation; use OutlierRemover there."
        )
    check_aligned(mask, X, name)
    return flat


def check_count(value: Any, name: str, minimum: int = 1) -> int:
    """Return an integer parameter."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, not {value!r}.")
    return int(value)


def check_share(value: Any, name: str) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise ValueError(f"{name} must lie strictly between 0 and 1, not {value!r}.")
