"""Ridge regression with a free intercept on a core of samples, giving only held-out values.

A sample of the core gets the value that it would have if it alone were left out, so that it
compares fairly with the others. The problem is solved among the samples or among the genes,
whichever are fewer.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from ..linalg.geometry import Geometry
from ..linalg.symmetric import inverse_root, shift_and_scale
from ..statistics.medians import median

_MOST_PROBES = 300
Residuals = tuple[np.ndarray, np.ndarray]


def probes(n: int) -> slice:
    """Of so many samples, enough for a median that only guides a fit: all, if they are few."""
    return slice(None, None, -(-n // _MOST_PROBES))


def remoteness(products: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Half of each row's median squared distance, from the norms; typically, the variance."""
    # Single precision sorts twice as fast, and is ample once the large terms have cancelled.
    halves = np.subtract(across / 2, products)
    return median(np.add(halves, down[:, None] / 2, out=halves).astype(np.float32)).astype(float)


class Ridge(ABC):
    """A fit to the rows `core` of a geometry's cohort."""

    def __init__(self, geometry: Geometry, core: np.ndarray, penalty: float) -> None:
        self.geometry, self.core, self.penalty = geometry, core, penalty

    @abstractmethod
    def residuals(self, samples: np.ndarray) -> Residuals:
        """Rebuild samples from outside the core as mixes of it, with weights that sum to 1.

        Returns the squared length of what is left, and the weights' sum of squares (the leverage).
        """

    @abstractmethod
    def core_residuals(self) -> Residuals:
        """The same for each sample of the core, from the others."""

    @abstractmethod
    def predictions(self, targets: np.ndarray, trusted: np.ndarray) -> np.ndarray:
        """Predict the columns of the core's `targets` for all samples, from its `trusted` part."""


def fit_ridge(geometry: Geometry, core: np.ndarray, penalty: float) -> Ridge:
    side = _AmongGenes if works_among_genes(len(core), geometry.n_genes) else _AmongSamples
    return side(geometry, core, penalty)


def works_among_genes(n_core: int, n_genes: int) -> bool:
    return 2 * n_genes < n_core


def _row_products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", first, second)


class _AmongSamples(Ridge):
    def __init__(self, geometry: Geometry, core: np.ndarray, penalty: float) -> None:
        super().__init__(geometry, core, penalty)
        system, n = geometry.products(core, core), len(core)
        self._shares = np.full(n, 1 / n)
        self._with_mean = system @ self._shares
        self._mean_norm = self._with_mean @ self._shares
        shift_and_scale(system, self._with_mean - self._mean_norm / 2, np.ones(n))
        system.flat[:: n + 1] += penalty
        self._root = inverse_root(system)
        # The intercept takes the constant direction, so the inverse must leave that out.
        self._constant = 1 / (n * penalty)

    @cached_property
    def _inverse(self) -> np.ndarray:
        inverse = self._root @ self._root.T
        inverse -= self._constant
        return inverse

    def residuals(self, samples: np.ndarray) -> Residuals:
        centred = self.geometry.products(samples, self.core)
        with_mean = centred @ self._shares
        centred -= with_mean[:, None]
        centred -= self._with_mean - self._mean_norm
        weights = centred @ self._inverse
        squares = _row_products(weights, weights)
        norms = self.geometry.squared_norms[samples] - 2 * with_mean + self._mean_norm
        left = norms - _row_products(weights, centred) - self.penalty * squares
        return left, squares + 1 / len(self.core)

    def core_residuals(self) -> Residuals:
        own = self._inverse.diagonal()
        leverage = _row_products(self._inverse, self._inverse) / own**2 - 1
        return 1 / own - self.penalty * (1 + leverage), leverage

    def predictions(self, targets: np.ndarray, trusted: np.ndarray) -> np.ndarray:
        root, dropped = self._root, np.flatnonzero(~trusted)
        duals = root @ (root.T @ targets) - self._constant * targets.sum(axis=0)
        own = _row_products(root, root) - self._constant
        if len(dropped):  # Taking a few samples out of the inverse is cheaper than a new one.
            columns = root @ root[dropped].T - self._constant
            corner = inverse_root(columns[dropped])
            columns = columns @ corner
            duals -= columns @ (corner.T @ duals[dropped])
            own -= _row_products(columns, columns)
        core, targets, duals = self.core[trusted], targets[trusted], duals[trusted]
        everyone = np.arange(len(self.geometry.squared_norms))
        predictions = self.geometry.mix(everyone, core, duals)
        predictions += (targets - predictions[core]).mean(axis=0)
        predictions[core] = targets - duals / own[trusted, None]
        return predictions


class _AmongGenes(Ridge):
    def __init__(self, geometry: Geometry, core: np.ndarray, penalty: float) -> None:
        super().__init__(geometry, core, penalty)
        assert geometry.coordinates is not None
        self._points, fitted = geometry.coordinates, geometry.coordinates[core]
        self._mean = fitted.mean(axis=0)
        self._fitted = fitted - self._mean
        self._scatter = self._fitted.T @ self._fitted
        root = inverse_root(self._scatter + penalty * np.eye(geometry.n_genes))
        self._inverse = root @ root.T

    def _own_weights(self) -> np.ndarray:
        return _row_products(self._fitted @ self._inverse, self._fitted) + 1 / len(self.core)

    def residuals(self, samples: np.ndarray) -> Residuals:
        solved = (self._points[samples] - self._mean) @ self._inverse
        leverage = _row_products(solved @ self._scatter, solved) + 1 / len(self.core)
        return self.penalty**2 * _row_products(solved, solved), leverage

    def core_residuals(self) -> Residuals:
        (left, leverage), own = self.residuals(self.core), self._own_weights()
        return left / (1 - own) ** 2, np.abs(leverage - own**2) / (1 - own) ** 2

    def predictions(self, targets: np.ndarray, trusted: np.ndarray) -> np.ndarray:
        if not trusted.all():
            refit = _AmongGenes(self.geometry, self.core[trusted], self.penalty)
            return refit.predictions(targets[trusted], trusted[trusted])
        slopes = self._inverse @ (self._fitted.T @ targets)
        predictions = self._points @ slopes + (targets.mean(axis=0) - self._mean @ slopes)
        own = self._own_weights()[:, None]
        predictions[self.core] = (predictions[self.core] - own * targets) / (1 - own)
        return predictions
