"""Eigenvectors and parts of symmetric matrices."""

import numpy as np

from ..compiled import compiled
from .lanczos import lanczos_eigenpairs

# An eigenvalue below this share of the largest is rounding error. Samples have a length of about 1,
# and the largest counts as at least the least scale, so that identical samples have no axis.
_RANK_TOLERANCE = 1e-13
_LEAST_SCALE = 1e-9


def leading_eigenpairs(matrix: np.ndarray, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues that exceed rounding error, in falling order, and their vectors."""
    if count is None or count >= len(matrix):
        values, vectors = np.linalg.eigh(matrix)
    else:
        values, vectors = lanczos_eigenpairs(matrix, count)
    first = values.searchsorted(_RANK_TOLERANCE * max(values[-1], _LEAST_SCALE), "right")
    return values[first:][::-1].copy(), vectors[:, first:][:, ::-1].copy()


@compiled
def gather(table: np.ndarray, down: np.ndarray, across: np.ndarray, out: np.ndarray) -> None:
    """``table[down][:, across]``, in one pass."""
    for i in range(len(down)):
        source, target = table[down[i]], out[i]
        for j in range(len(across)):
            target[j] = source[across[j]]


@compiled
def shift_and_scale(matrix: np.ndarray, shifts: np.ndarray, scales: np.ndarray) -> None:
    """Subtract `shifts` from both rows and columns, then multiply both by `scales`."""
    for i in range(len(matrix)):
        row, shift, scale = matrix[i], shifts[i], scales[i]
        for j in range(len(row)):
            row[j] = (row[j] - (shift + shifts[j])) * (scale * scales[j])
