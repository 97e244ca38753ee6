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
from .._warnings import warn_user

# One or two samples on another scale are bad samples, even where they are most of a small test set.
_MOST_STRAYS = 2


class MixedScaleWarning(UserWarning):
    """A few samples look logged among unlogged ones, or unlogged among logged ones."""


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


def check_scale(measured: Measured, kind: ValueScale, has_large_values: bool, X: Any) -> np.ndarray:
    """Mark the samples that plainly are not of this kind, and refuse `X` if most are.

    A few such samples are outliers, which a detector must get to see.
    """
    is_stray = _on_another_scale(measured, kind, has_large_values)
    are_many = is_stray.sum() > max(_MOST_STRAYS, len(is_stray) / 2)
    is_negative = (measured.lowest < 0) & (are_many | ~is_stray)
    if kind in ("counts", "abundances") and is_negative.any():
        row = int(is_negative.argmax())
        column = int((measured.values[row] < 0).argmax())
        raise OptionError(
            f"The value at {describe_cell(X, row, column)} is negative, which {kind} never are. "
            f"If these are not {kind}, set",
            "values",
        )
    if not is_stray.any():
        return is_stray

    seems = "unlogged" if kind == "log" else "already logged"
    taken = "logs" if kind == "log" else kind
    finding = (
        f"{describe_samples(X, is_stray)} looks {seems}, but the values were taken as {taken}."
    )
    if are_many:
        raise OptionError(f"{finding} If these are not {taken}, set", "values")
    warn_user(f"{finding} It was treated like the others, and will stand out.", MixedScaleWarning)
    return is_stray


def _on_another_scale(measured: Measured, kind: ValueScale, has_large_values: bool) -> np.ndarray:
    """Mark the samples that look logged among unlogged values, or the reverse.

    Small shares can look like logs, and the user may have said that large values are logs. So
    beside counts, a sample is marked only if its size differs from that of the training samples,
    most of which have or have not large values.
    """
    is_large = measured.highest > LARGEST_LOG
    is_stray = np.zeros(len(is_large), dtype=bool)
    if kind == "log" and not has_large_values:
        is_stray[is_large] = looks_unlogged(measured.values[is_large])
    elif kind == "counts" or (kind != "log" and has_large_values):
        is_stray[~is_large] = looks_logged(measured.values[~is_large])
    return is_stray
