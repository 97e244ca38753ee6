"""Checks of users' matrices, labels and masks, with errors that name the sample and the gene."""

import traceback
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from ._containers import are_names, as_frame, as_text, is_anndata, is_polars_frame, polars_names


def sample_names(X: Any) -> pd.Index:
    """The names that `X` gives its samples, or row positions."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.index
    if is_anndata(X):
        return X.obs_names
    if is_polars_frame(X):
        return polars_names(X)[0]
    return pd.RangeIndex(X.shape[0] if hasattr(X, "shape") else len(np.asarray(X)))


def gene_names(X: Any) -> pd.Index:
    """The names that `X` gives its genes, or column positions."""
    if is_anndata(X):
        return X.var_names
    if is_polars_frame(X):
        return polars_names(X)[1]
    if hasattr(X, "columns"):
        return pd.Index(X.columns)
    return pd.RangeIndex(X.shape[1] if hasattr(X, "shape") else np.asarray(X).shape[1])


def take_rows(data: Any, rows: np.ndarray) -> Any:
    """Rows by position, in the same kind of container and with their names."""
    if isinstance(data, pd.DataFrame | pd.Series):
        return data.take(rows)
    return data[rows] if hasattr(data, "shape") else np.asarray(data)[rows]


def quoted(name: Any) -> str:
    """A name as messages show it, without NumPy's type wrapper."""
    return repr(name.item() if isinstance(name, np.generic) else name)


def describe_cell(X: Any, row: int, column: int) -> str:
    """The sample and the gene of one value, for a message."""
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
    X = as_frame(X)
    dtypes = [np.float64, np.float32] if keep_float32 else [np.float64]
    # check_array inspects a frame column by column, and even a ready array for longer than a
    # small fit takes.
    values = _frame_values(X) if isinstance(X, pd.DataFrame) else X
    is_ready = type(values) is np.ndarray and values.dtype in dtypes and values.ndim == 2
    if not (is_ready and values.size):
        values = check_array(
            values, dtype=dtypes, ensure_all_finite=False, estimator=estimator, input_name="X"
        )
    if estimator is not None:
        check_gene_names(estimator, X if hasattr(X, "columns") else values, reset=reset)
    if finite:
        check_finite(values, X)
    return values


def check_finite(values: np.ndarray, X: Any) -> None:
    """Refuse NaN and infinity in `values`, by the names that `X` has for the first such cell."""
    # Finite row sums prove finite values, and BLAS forms them faster than any other pass.
    with np.errstate(all="ignore"):
        row_sums = values @ np.ones(values.shape[1], values.dtype)
    if np.isfinite(row_sums).all():
        return
    cells = np.argwhere(~np.isfinite(values))
    if len(cells):
        row, column = cells[0]
        kind = "NaN" if np.isnan(values[row, column]) else "infinity"
        raise ValueError(
            f"X contains {kind} at {describe_cell(X, row, column)} ({len(cells)} non-finite "
            "in all). LogExpression fills gaps, and takes logs without turning zero into infinity."
        )


def is_view(values: np.ndarray, X: Any) -> bool:
    """Whether checked `values` may change with `X`, as they do unless they were converted."""
    if is_anndata(X) or is_polars_frame(X):
        return True  # Finding out would convert X again.
    return np.may_share_memory(values, X.iloc[:, 0] if isinstance(X, pd.DataFrame) else X)


def check_unique_genes(genes: pd.Index) -> None:
    """Refuse a name that several genes share."""
    if not genes.is_unique:
        raise ValueError(
            f"X has several genes named {quoted(genes[genes.duplicated()][0])}. Results list "
            "genes by name, so make the names unique, or merge such columns."
        )


def check_gene_names(estimator: BaseEstimator, X: Any, *, reset: bool) -> None:
    """Record the genes or compare them with the fit. Integer names are recorded as text."""
    if isinstance(X, pd.DataFrame):
        check_unique_genes(X.columns)
        fitted = () if reset else getattr(estimator, "feature_names_in_", ())
        if are_names(X.columns) or _are_sorted_names(X.columns, fitted):
            names = np.array(as_text(X.columns), dtype=object)
            # validate_data walks the names in Python, which costs more than a fit.
            if reset:
                estimator.feature_names_in_ = names
                estimator.n_features_in_ = len(names)
                return
            if np.array_equal(names, fitted):
                return
            X = pd.DataFrame(np.empty((1, len(names))), columns=names)
        elif X.columns.inferred_type == "integer":
            X = np.empty((1, X.shape[1]))  # Positions: only their number matters.
    validate_data(estimator, X, reset=reset, skip_check_array=True)


def _are_sorted_names(columns: pd.Index, fitted: Any) -> bool:
    """Whether columns 0, 1, 2, … are the fitted names, which stood in another order."""
    return len(fitted) == len(columns) and as_text(columns).isin(fitted).all()


def _frame_values(X: pd.DataFrame) -> np.ndarray:
    values = X.to_numpy()
    if values.dtype != object:
        return values
    is_numeric = X.infer_objects().dtypes.map(pd.api.types.is_numeric_dtype)
    if not is_numeric.all():
        raise ValueError(
            f"Column {quoted(is_numeric.idxmin())} of X is not numeric. X holds expression values "
            "only, samples in rows and genes in columns."
        )
    return X.to_numpy(dtype=np.float64, na_value=np.nan)


def check_aligned(values: Any, X: Any, name: str) -> None:
    """Refuse a per-sample argument of the wrong length, or a Series in another order than `X`."""
    names = sample_names(X)
    given = sample_names(values)
    if len(given) != len(names):
        raise ValueError(
            f"{name} has {len(given)} entries, but X has {len(names)} samples: inconsistent "
            "numbers of samples. X must have samples in rows and genes in columns."
        )
    if given.equals(names) or not (are_names(names) and are_names(given)):
        return
    differs = as_text(given) != as_text(names)
    share_a_name = as_text(given).isin(as_text(names)).any()
    if differs.any() and share_a_name and not (name == "y" and _in_a_permutation()):
        row = differs.argmax()
        raise ValueError(
            f"{name} and X list their samples differently: row {row} is {quoted(given[row])} in "
            f"{name} and {quoted(names[row])} in X. Reorder with {name}.loc[X.index], or pass "
            f"{name}.to_numpy() if its index means nothing."
        )


def _in_a_permutation() -> bool:
    """Whether scikit-learn's permutation test has shuffled y, index and all, on purpose.

    Such a y looks exactly like one in the wrong order, so only the callers can tell. The test
    scores the true labels by a direct call, and those are checked as usual.
    """
    callers = [frame.f_code.co_name for frame, _ in traceback.walk_stack(None)]
    if "_permutation_test_score" not in callers:
        return False
    return callers[callers.index("_permutation_test_score") + 1] != "permutation_test_score"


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
    if isinstance(values, np.ma.MaskedArray):
        missing |= np.ma.getmaskarray(values).ravel()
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
    """Refuse a parameter that is not a share."""
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise ValueError(f"{name} must lie strictly between 0 and 1, not {value!r}.")
