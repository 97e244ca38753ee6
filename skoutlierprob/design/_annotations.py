"""The columns of a sample sheet as categories or numbers, matched to the samples."""

import numpy as np
import pandas as pd

from .._phrases import listing
from ._dates import days_since_first
from ._names import names_donors, names_sets

# A column with no more distinct numbers than this holds codes, such as 0 and 1 or a stage.
_MOST_CODES = 6
# Text names single samples when more than this share of its values are distinct.
_MOST_DISTINCT = 0.75


def typed_annotations(annotations: pd.DataFrame, samples: pd.Index | None = None) -> pd.DataFrame:
    """Tell the measurements of a sample sheet from its categories, and drop what says nothing.

    Parameters
    ----------
    annotations : DataFrame
        One row a sample. Numbers and dates may be text, as `io.read_study` gives them.
    samples : Index, default=None
        The samples to take, by name. If either side has only positions, rows match by position.

    Returns
    -------
    DataFrame
        Columns of floats and categorical columns. Dates that are too many to be categories become
        days. Constant columns and text that names single samples are left out.

    Examples
    --------
    >>> import pandas as pd
    >>> from skoutlierprob.design import typed_annotations
    >>> sheet = pd.DataFrame({"age": list("12345678"), "sex": list("FMFMFMFM"), "organ": "liver"})
    >>> typed_annotations(sheet).dtypes.astype(str).to_dict()
    {'age': 'float64', 'sex': 'category'}
    """
    if samples is not None:
        annotations = rows_of(annotations, samples)
    columns = {name: _typed(name, values) for name, values in annotations.items()}
    kept = {name: values for name, values in columns.items() if values is not None}
    return pd.DataFrame(kept, annotations.index)


def rows_of(annotations: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    """Take the samples' rows from a sample sheet.

    Parameters
    ----------
    annotations : DataFrame
        One row a sample.
    samples : Index
        The samples to take, by name. If either side has only positions, rows match by position.

    Returns
    -------
    DataFrame
        The rows, in the order and under the names of `samples`.

    Examples
    --------
    >>> import pandas as pd
    >>> from skoutlierprob.design import rows_of
    >>> rows_of(pd.DataFrame({"age": [61, 48]}, ["a", "b"]), pd.Index(["b"]))["age"].tolist()
    [48]
    """
    if not isinstance(annotations, pd.DataFrame) or annotations.columns.has_duplicates:
        raise ValueError("annotations must be a DataFrame whose columns have distinct names.")
    if annotations.index.equals(samples):
        return annotations
    positions = pd.RangeIndex(len(samples))
    has_positions = positions.equals(samples) or positions.equals(annotations.index)
    is_missing = ~samples.isin(annotations.index)
    if has_positions and is_missing.any() and len(annotations) == len(samples):
        return annotations.set_axis(samples)
    if is_missing.any():
        raise ValueError(f"annotations has no row for {listing(samples[is_missing])}.")
    if annotations.index.has_duplicates:
        repeated = annotations.index[annotations.index.duplicated()]
        raise ValueError(f"annotations has several rows for {listing(repeated)}.")
    return annotations.loc[samples]


def is_categorical(values: pd.Series) -> bool:
    """Whether a typed annotation holds categories, rather than numbers."""
    return isinstance(values.dtype, pd.CategoricalDtype)


def _typed(name: object, values: pd.Series) -> pd.Series | None:
    n_distinct = values.nunique()
    if n_distinct < 2:
        return None
    repeats = n_distinct <= _MOST_DISTINCT * values.count()
    if repeats and (is_categorical(values) or names_sets(name) or names_donors(name)):
        return _categories(values)
    if n_distinct > _MOST_CODES or not repeats:
        numbers = _numbers(values)
        if numbers is not None:
            return None if names_donors(name) else numbers
    return _categories(values) if repeats else None


def _categories(values: pd.Series) -> pd.Series:
    if is_categorical(values):
        return values.cat.remove_unused_categories()
    return values.astype(str).where(values.notna()).astype("category")


def _numbers(values: pd.Series) -> pd.Series | None:
    """The values as floats or as days, if they all are numbers or all are dates."""
    text = values.astype(str).where(values.notna())
    numbers = pd.to_numeric(text, errors="coerce").astype(float)
    if numbers.count() == values.count():
        return numbers.where(np.isfinite(numbers))
    return days_since_first(text)
