"""Values as they were measured: reading them, deciding their kind, and checking each sample's."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from .._errors import OptionError
from .._kernels.statistics.value_scale import (
    LARGEST_LOG,
    ValueScale,
    guess_scale,
    largest_values,
    looks_logged,
    looks_unlogged,
)
from .._validation import check_expression, describe_cell, describe_samples


class Measured(NamedTuple):
    """Samples × genes, which must not be written to, and each sample's extremes beside NaN."""

    values: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    has_nan: np.ndarray


def read_values(estimator: BaseEstimator, X: Any, *, reset: bool) -> Measured:
    """Check `X`, which may have gaps but no infinity."""
    values = check_expression(estimator, X, reset=reset, finite=False, keep_float32=True)
    lowest = values.min(axis=1)
    has_nan = np.isnan(lowest)
    if has_nan.any():
        lowest = np.fmin.reduce(values, axis=1)
    measured = Measured(values, lowest, largest_values(values), has_nan)
    if np.isinf(measured.lowest).any() or np.isinf(measured.highest).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise ValueError(
            f"The value at {describe_cell(X, row, column)} is infinite, as a log of zero is. "
            "Give the unlogged values, or leave such cells empty."
        )
    return measured


def decide_kind(values: np.ndarray) -> ValueScale:
    """What the values are, or an error that asks."""
    kind = guess_scale(values)
    if kind is None:
        raise OptionError(
            "The values could be logs or unlogged: their size, their shape and the way they vary "
            "do not settle it. Set",
            "values",
            " to counts, abundances, intensities or log.",
        )
    return kind


def check_scale(measured: Measured, kind: ValueScale, has_large_values: bool, X: Any) -> None:
    """Refuse samples that plainly are not of this kind.

    Small shares can look like logs, and the user may have said that large values are logs. So
    beside counts, a sample is refused only if its size differs from that of the training samples,
    most of which have or have not large values.
    """
    if kind in ("counts", "abundances") and (measured.lowest < 0).any():
        row, column = np.argwhere(measured.values < 0)[0]
        raise OptionError(
            f"The value at {describe_cell(X, row, column)} is negative, which {kind} never are. "
            f"If these are not {kind}, set",
            "values",
        )
    is_large = measured.highest > LARGEST_LOG
    is_odd = np.zeros(len(is_large), dtype=bool)
    if kind == "log" and not has_large_values:
        is_odd[is_large] = looks_unlogged(measured.values[is_large])
    elif kind == "counts" or (kind != "log" and has_large_values):
        is_odd[~is_large] = looks_logged(measured.values[~is_large])
    if is_odd.any():
        seems = "unlogged" if kind == "log" else "already logged"
        taken = "logs" if kind == "log" else kind
        raise OptionError(
            f"{describe_samples(X, is_odd)} looks {seems}, but the values were taken as {taken}. "
            f"All samples must be on one scale. If these are not {taken}, set",
            "values",
        )
