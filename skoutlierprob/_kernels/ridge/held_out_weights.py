"""Each sample as a mix of a core of others, none of them from its own group.

The weights w of a sample x minimise |x - Σ w_j x_j|² + λ |w|², with Σ w_j = 1. Let K be the inner
products of the m core samples around their mean, k those of x with them, and
A = (K + λI)⁻¹ - 11ᵀ / (mλ). Then

    w = 1/m + A k,

and the solution in which the core samples G get no weight is w - A[:, G] A[G, G]⁻¹ w[G]. So one
inverse serves every held-out group. The same weights give kernel ridge regression's held-out
prediction of any target, as Σ w_j t_j.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack

from ..linalg.geometry import Geometry

BLOCK_ROWS = 512  # Samples whose weights are held at once.


class HeldOutRidge:
    """A fit to the samples `core`, which must come from at least two `groups`.

    `covariates` are further coordinates of the samples. The mix must match them as it does the
    genes, but they do not count in its residual.
    """

    def __init__(
        self,
        geometry: Geometry,
        core: np.ndarray,
        groups: np.ndarray,
        penalty: float,
        covariates: np.ndarray | None = None,
    ) -> None:
        self.geometry = geometry
        self.core = core
        self.groups = groups
        self.penalty = penalty
        self._products = geometry.products(core, core)
        self._covariates = np.empty((len(groups), 0)) if covariates is None else covariates
        system = self._products + self._covariates[core] @ self._covariates[core].T
        with_mean = system.mean(axis=0)
        self._shifts = with_mean - with_mean.mean()
        system -= with_mean[:, None]
        system -= self._shifts
        system[np.diag_indices_from(system)] += penalty
        self._inverse = _inverse(system)
        self._inverse -= 1 / (len(core) * penalty)

    def residuals(self) -> tuple[np.ndarray, np.ndarray]:
        """For every sample, the squared length of what its mix leaves, and its leverage |w|²."""
        left = np.empty(len(self.groups))
        leverages = np.empty(len(self.groups))
        for rows, products, weights in self._blocks():
            towards_mix = np.einsum("ij,ij->i", weights, weights @ self._products - 2 * products)
            left[rows] = self.geometry.squared_norms[rows] + towards_mix
            leverages[rows] = np.einsum("ij,ij->i", weights, weights)
        return left, leverages

    def predictions(self, targets: np.ndarray) -> np.ndarray:
        """Predict the columns of `targets` for every sample, from their values in the core."""
        return np.vstack([weights @ targets[self.core] for _, _, weights in self._blocks()])

    def _blocks(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Some samples at a time, with their inner products with the core and their weights."""
        everyone = np.arange(len(self.groups))
        for start in range(0, len(everyone), BLOCK_ROWS):
            rows = everyone[start : start + BLOCK_ROWS]
            products = self.geometry.products(rows, self.core)
            centred = products + self._covariates[rows] @ self._covariates[self.core].T
            centred -= centred.mean(axis=1, keepdims=True)
            centred -= self._shifts
            weights = centred @ self._inverse + 1 / len(self.core)
            self._hold_out(weights, self.groups[rows])
            yield rows, products, weights

    def _hold_out(self, weights: np.ndarray, groups: np.ndarray) -> None:
        """Take each row's own group out of its weights."""
        is_own = groups[:, None] == self.groups[self.core]
        n_own = is_own.sum(axis=1)
        # Rows with equally many core samples in their group are solved side by side.
        for count in np.unique(n_own[n_own > 0]):
            alike = np.flatnonzero(n_own == count)
            for rows in np.array_split(alike, min(count, len(alike))):
                own = np.nonzero(is_own[rows])[1].reshape(len(rows), count)
                corners = self._inverse[own[:, :, None], own[:, None, :]]
                own_weights = weights[rows[:, None], own]
                amounts = np.linalg.solve(corners, own_weights[..., None])[..., 0]
                weights[rows] -= np.einsum("ij,ijk->ik", amounts, self._inverse[own])


def _inverse(matrix: np.ndarray) -> np.ndarray:
    """The inverse of a positive definite matrix, which is overwritten."""
    factor, _ = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    lower, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    return lower + np.tril(lower, -1).T
