"""Solving with a Cholesky factor, and deleting a sample from it.

The factor U of a matrix A = U'U is upper triangular, and fills the first `size` rows and columns
of a larger array. Loops count in unsigned integers, which lets the compiler use vectors.
"""

import numpy as np

from ..compiled import compiled_sums_step
from ..integers import unsigned


@compiled_sums_step
def solve_lower(factor: np.ndarray, size: int, vector: np.ndarray) -> None:
    """Replace `vector` by the x of U'x = vector."""
    for row in range(unsigned(size)):
        solved = vector[row] / factor[row, row]
        vector[row] = solved
        for column in range(unsigned(row + 1), unsigned(size)):
            vector[column] -= solved * factor[row, column]


@compiled_sums_step
def solve_upper(factor: np.ndarray, size: int, vector: np.ndarray) -> None:
    """Replace `vector` by the x of Ux = vector."""
    for row in range(size - 1, -1, -1):
        known = 0.0
        for column in range(unsigned(row + 1), unsigned(size)):
            known += factor[unsigned(row), column] * vector[column]
        vector[row] = (vector[row] - known) / factor[row, row]


@compiled_sums_step
def delete_sample(factor: np.ndarray, size: int, place: int, solved: np.ndarray) -> None:
    """Make U the factor of A without one row and column, and keep `solved` up to date.

    The rows of `solved` are results of `solve_lower`. Deleting a column of U leaves an entry below
    the diagonal in each later column. A Givens rotation of two rows clears each of them.
    """
    one = unsigned(1)
    for row in range(unsigned(size)):
        first = unsigned(place if row <= place else row - 1)
        for column in range(first, unsigned(size - 1)):
            factor[row, column] = factor[row, column + one]
    for row in range(unsigned(place), unsigned(size - 1)):
        length = np.sqrt(factor[row, row] ** 2 + factor[row + one, row] ** 2)
        cosine = factor[row, row] / length
        sine = factor[row + one, row] / length
        for column in range(row, unsigned(size - 1)):
            upper = factor[row, column]
            lower = factor[row + one, column]
            factor[row, column] = cosine * upper + sine * lower
            factor[row + one, column] = cosine * lower - sine * upper
        for vector in range(len(solved)):
            upper = solved[vector, row]
            lower = solved[vector, row + one]
            solved[vector, row] = cosine * upper + sine * lower
            solved[vector, row + one] = cosine * lower - sine * upper
