"""The pseudo-inverse of the within-class correlation matrix, for the first 10, 20, ... genes.

Let Z be the samples × genes residuals from the class means, scaled so that R = Z'Z is the
correlation matrix. Discriminant analysis needs D R⁺ for the classes' contrasts D.

- With few genes, R = LL' has a Cholesky factor. The factor of the first k genes is the leading
  block of L, and likewise for its inverse, so one factorisation serves every gene count.
- With more genes than degrees of freedom, R⁺ = Z'(G⁺)²Z, where G = ZZ' is samples × samples and
  grows by one product for each gene count. G is singular, since each class's residuals sum to zero.
  Adding 1 to its entries within each class makes it regular, and changes no product with Z.
- If genes or samples depend on each other, as copies do, eigenvectors replace the factor.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import lapack

# Directions with less variance are ignored. It is the square of the tolerance of 1e-4 that
# MASS::lda and scikit-learn apply to the singular values of Z.
_LEAST_VARIANCE = 1e-8


def solve_nested(
    residuals: np.ndarray, labels: np.ndarray, contrasts: np.ndarray, counts: Sequence[int]
) -> Iterator[np.ndarray]:
    """D R⁺, as classes × genes, for each of the rising `counts` of leading genes."""
    degrees_of_freedom = len(labels) - len(contrasts)
    few = [count for count in counts if count <= degrees_of_freedom]
    many = counts[len(few) :]
    if few:
        yield from _solve_among_genes(residuals[:, : few[-1]], contrasts, few)
    if many:
        yield from _solve_among_samples(residuals, labels, contrasts, many)


def _solve_among_genes(
    residuals: np.ndarray, contrasts: np.ndarray, counts: Sequence[int]
) -> Iterator[np.ndarray]:
    correlations = residuals.T @ residuals
    # A constant gene has a contrast of 0. With a variance of 1 it stays without weight.
    np.fill_diagonal(correlations, 1)
    shared = _inverse_factor(correlations)
    for count in counts:
        if count <= len(shared):
            root = shared[:count, :count]
        else:
            root = _pseudoinverse_root(correlations[:count, :count])
        yield contrasts[:, :count] @ root.T @ root


def _solve_among_samples(
    residuals: np.ndarray, labels: np.ndarray, contrasts: np.ndarray, counts: Sequence[int]
) -> Iterator[np.ndarray]:
    products = (labels[:, None] == labels).astype(float)
    for previous, count in zip([0, *counts], counts, strict=False):
        added = residuals[:, previous:count]
        products += added @ added.T
        root = _inverse_factor(products)
        if len(root) < len(products):
            root = _pseudoinverse_root(products)
        projected = contrasts[:, :count] @ residuals[:, :count].T
        divided_once = projected @ root.T @ root
        divided_twice = divided_once @ root.T @ root
        yield divided_twice @ residuals[:, :count]


def _inverse_factor(matrix: np.ndarray) -> np.ndarray:
    """L⁻¹ for the largest leading block that surely has no eigenvalue below the least variance."""
    factor, failed_order = lapack.dpotrf(matrix, lower=True)
    if failed_order:
        regular = failed_order - 1
        return _inverse_factor(matrix[:regular, :regular])
    inverse, _ = lapack.dtrtri(factor, lower=True)
    # These are the traces of the blocks' inverses, which exceed one over their least eigenvalues.
    traces = np.vecdot(inverse, inverse).cumsum()
    size = np.count_nonzero(traces < 1 / _LEAST_VARIANCE)
    return inverse[:size, :size]


def _pseudoinverse_root(matrix: np.ndarray) -> np.ndarray:
    """W such that W'W is the pseudo-inverse."""
    variances, directions = np.linalg.eigh(matrix)
    kept = variances > _LEAST_VARIANCE
    return (directions[:, kept] / np.sqrt(variances[kept])).T
