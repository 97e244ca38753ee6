"""Dropping genes without a second matrix."""

import numpy as np


def narrower(matrix: np.ndarray, n_columns: int) -> np.ndarray:
    """A matrix of fewer columns, in the memory at the start of a C-ordered `matrix`.

    Each of its rows starts no later than that row of `matrix`. Filled from the top, it therefore
    overwrites no row that is still to be read.
    """
    return matrix.ravel()[: len(matrix) * n_columns].reshape(len(matrix), n_columns)


def keep_columns(matrix: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
    """``matrix[:, is_kept]``, written over a C-ordered `matrix`, which is lost."""
    if is_kept.all():
        return matrix
    columns = np.flatnonzero(is_kept)
    kept = narrower(matrix, len(columns))
    for row, values in enumerate(matrix):
        kept[row] = values[columns]
    return kept
