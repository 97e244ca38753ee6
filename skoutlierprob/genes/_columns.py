"""Dropping genes without a second matrix."""

import numpy as np


def keep_columns(matrix: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
    """``matrix[:, is_kept]``, written over the start of a C-ordered `matrix`, which is lost."""
    if is_kept.all():
        return matrix
    columns = np.flatnonzero(is_kept)
    kept = matrix.ravel()[: len(matrix) * len(columns)].reshape(len(matrix), len(columns))
    # Each row moves towards the start, so it never overwrites a later one.
    for row, values in enumerate(matrix):
        kept[row] = values[columns]
    return kept
