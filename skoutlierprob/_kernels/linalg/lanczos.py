"""The few largest eigenpairs of a symmetric matrix, by the Lanczos iteration.

From a starting vector q_0, each step takes one product with the matrix M:

    M q_j = beta_{j-1} q_{j-1} + alpha_j q_j + beta_j q_{j+1}

After m steps the orthonormal rows Q turn M into the tridiagonal T = Q M Q', which has the alphas
on its diagonal and the betas beside it. An eigenpair (value, s) of T gives the pair (value, Q's)
of M, with a residual of length |beta_{m-1} s_{m-1}|.

SciPy's solvers give the same pairs, but take longer on the matrices of a resample.
benchmarks/linear_algebra.py measures what that costs a bootstrap.
"""

import numpy as np
from scipy.linalg import lapack

from ..compiled import compiled

# The residual as a share of its eigenvalue. Outlier scores are rounded to seven digits.
_RESIDUAL = 1e-10
# What is left of a product below this share of its length is rounding error.
_ROUNDING = 1e-14
# These affect only speed. Resamples of 60 to 600 simulated samples took 17 to 50 steps for two
# axes, and a check costs about as much as 20 steps on a small matrix.
_FIRST_STEPS = 32
_MORE_STEPS = 8


def lanczos_eigenpairs(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The `count` largest eigenvalues in rising order, and their vectors as columns."""
    size = len(matrix)
    alphas, betas = np.empty(size), np.empty(size)
    n_steps = min(max(_FIRST_STEPS, 2 * count), size)
    basis = np.empty((n_steps + 1, size))
    done = 0
    while True:
        _take_steps(matrix, basis, alphas, betas, done)
        # LAPACK overwrites the betas. Range 2 chooses eigenvalues by their places, counted from 1.
        _, values, vectors, failure = lapack.dstemr(
            alphas[:n_steps], betas[:n_steps].copy(), 2, 0, 0, n_steps - count + 1, n_steps
        )
        if failure:
            raise np.linalg.LinAlgError("The principal components did not converge.")
        values, vectors = values[:count], vectors[:, :count]
        if n_steps == size or _have_converged(values, vectors[-1].copy(), betas[n_steps - 1]):
            return values, basis[:n_steps].T @ vectors
        done = n_steps
        n_steps = min(n_steps + _MORE_STEPS, size)
        basis = np.vstack([basis, np.empty((n_steps - done, size))])


@compiled
def _have_converged(values: np.ndarray, last_entries: np.ndarray, beta: float) -> bool:
    for pair in range(len(values)):
        if abs(beta * last_entries[pair]) > _RESIDUAL * values[pair] + _ROUNDING * values[-1]:
            return False
    return True


@compiled
def _take_steps(
    matrix: np.ndarray, basis: np.ndarray, alphas: np.ndarray, betas: np.ndarray, done: int
) -> None:
    """Go on from step `done` until `basis` is full."""
    amounts, overlap = np.empty(len(basis)), np.empty(len(matrix))
    if done == 0:
        _start_afresh(basis, done, amounts, overlap)
    for step in range(done, len(basis) - 1):
        product = basis[step + 1]
        np.dot(matrix, basis[step], product)
        length = np.sqrt(np.dot(product, product))
        alphas[step] = np.dot(product, basis[step])
        betas[step] = _orthonormalise(basis, step + 1, amounts, overlap)
        # The rows so far span all that they can reach, as with a matrix of low rank.
        if not betas[step] > _ROUNDING * length:
            betas[step] = 0.0
            _start_afresh(basis, step + 1, amounts, overlap)


@compiled
def _start_afresh(basis: np.ndarray, row: int, amounts: np.ndarray, overlap: np.ndarray) -> None:
    """Fill a row with a direction that no pattern in the order of samples shares."""
    for i in range(basis.shape[1]):
        basis[row, i] = np.cos((row + 1.0) * i * i)
    _orthonormalise(basis, row, amounts, overlap)


@compiled
def _orthonormalise(basis: np.ndarray, row: int, amounts: np.ndarray, overlap: np.ndarray) -> float:
    """Make a row orthogonal to those before it, and of length 1. Return the length it had left."""
    vector, earlier = basis[row], basis[:row]
    # The second pass removes the rounding error of the first.
    for _ in range(2 if row else 0):
        np.dot(earlier, vector, amounts[:row])
        np.dot(amounts[:row], earlier, overlap)
        for i in range(len(vector)):
            vector[i] -= overlap[i]
    length = np.sqrt(np.dot(vector, vector))
    for i in range(len(vector)):
        vector[i] /= length
    return length
