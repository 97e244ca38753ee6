"""Eigenvectors and inverses of symmetric matrices, by routes that let other threads run."""

import numpy as np
from scipy.linalg import eigh, lapack
from scipy.sparse.linalg import LinearOperator, eigsh

from ..compiled import compiled, compiled_sums

_RANK_TOLERANCE = 1e-13
_LANCZOS_SIZE = 250
_BLOCK = 96


def leading_eigenpairs(matrix: np.ndarray, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues that exceed rounding error, and their vectors."""
    size = len(matrix)
    if count is None or count >= size:
        values, vectors = np.linalg.eigh(matrix)
    elif size > _LANCZOS_SIZE and matrix.diagonal().max() > 0:

        def times(vector: np.ndarray) -> np.ndarray:
            product = np.zeros(size)
            _add_product(matrix, vector.ravel(), product)
            return product

        operator = LinearOperator(matrix.shape, times, dtype=float)
        values, vectors = eigsh(operator, count, which="LA", v0=np.cos(np.arange(size)), tol=1e-11)
    else:
        values, vectors = eigh(
            matrix, subset_by_index=(size - count, size - 1), driver="evx", check_finite=False
        )
    kept = np.flatnonzero(values > _RANK_TOLERANCE * max(values[-1], 1e-9))[::-1]
    return values[kept], vectors[:, kept]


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


@compiled_sums
def _add_product(matrix: np.ndarray, vector: np.ndarray, product: np.ndarray) -> None:
    """Reads only the lower half, which then fits in the cache."""
    for i in range(len(vector)):
        row, value = matrix[i], vector[i]
        total = row[i] * value
        for j in range(i):
            total += row[j] * vector[j]
            product[j] += row[j] * value
        product[i] += total
