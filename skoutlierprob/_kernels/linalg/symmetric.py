"""Eigenvectors, inverses and parts of symmetric matrices."""

import numpy as np
from scipy.linalg import lapack

from ..compiled import compiled
from .lanczos import lanczos_eigenpairs

# An eigenvalue below this share of the largest is rounding error. Samples have a length of about 1,
# and the largest counts as at least the least scale, so that identical samples have no axis.
_RANK_TOLERANCE = 1e-13
_LEAST_SCALE = 1e-9
_BLOCK = 96


def leading_eigenpairs(matrix: np.ndarray, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues that exceed rounding error, in falling order, and their vectors."""
    if count is None or count >= len(matrix):
        values, vectors = np.linalg.eigh(matrix)
    else:
        values, vectors = lanczos_eigenpairs(matrix, count)
    first = values.searchsorted(_RANK_TOLERANCE * max(values[-1], _LEAST_SCALE), "right")
    return values[first:][::-1].copy(), vectors[:, first:][:, ::-1].copy()


def inverse_root(matrix: np.ndarray) -> np.ndarray:
    """Overwrite a positive definite matrix with a triangular R whose ``R @ R.T`` is its inverse."""
    # SciPy's LAPACK holds the GIL, so it gets only the blocks on the diagonal. Each step adds rows
    # to the inverse of the lower Cholesky factor.
    for start in range(0, len(matrix), _BLOCK):
        rows, earlier = slice(start, start + _BLOCK), range(0, start, _BLOCK)
        factor = np.empty((len(matrix[rows]), start))
        for first in earlier:
            stop = first + _BLOCK
            np.matmul(matrix[rows, :stop], matrix[first:stop, :stop].T, out=factor[:, first:stop])
        corner = matrix[rows, rows] - factor @ factor.T if start else matrix[rows, rows]
        matrix[rows, rows] = lapack.dtrtri(lapack.dpotrf(corner, lower=True)[0], lower=True)[0]
        if start:
            factor = -matrix[rows, rows] @ factor
            for first in earlier:
                block = slice(first, first + _BLOCK)
                np.matmul(factor[:, first:], matrix[first:start, block], out=matrix[rows, block])
            matrix[:start, rows] = 0
    return matrix.T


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
