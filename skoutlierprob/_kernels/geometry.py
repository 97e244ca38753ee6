"""The geometry of a cohort's samples: genes enter once, through inner products."""

import copy
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh

_BLOCK_VALUES = 2**18
_RANK_TOLERANCE = 1e-13
# Beyond this many spreads, the distance to the origin costs precision and no longer turns the
# uncentred axes.
_FARTHEST_ORIGIN = 1e3
_LANCZOS_SIZE = 300


class Projection(NamedTuple):
    """Every sample on the principal axes of some of the samples."""

    scores: np.ndarray
    """Samples × axes. An axis along which those samples do not vary is left out."""
    squared_norms: np.ndarray
    """Each sample's squared distance from the origin of the axes, in all dimensions."""


class Geometry:
    """Where samples lie: a cohort, followed by any guests that are only judged against it.

    Attributes
    ----------
    values : ndarray of shape (n_cohort, n_genes)
        A copy of the cohort's expression values.
    centre : ndarray of shape (n_genes,)
        The cohort's mean, from which everything below is measured.
    unit : float
        The length, in expression values, that counts as 1 below.
    squared_norms : ndarray of shape (n_samples,)
        Squared length of each sample.
    coordinates : ndarray of shape (n_samples, n_genes) or None
        The samples themselves, kept when genes do not outnumber the cohort.
    """

    def __init__(self, values: np.ndarray) -> None:
        self.values = np.array(values, dtype=np.float64)
        self.n_cohort, self.n_genes = values.shape
        self.centre = self.values.mean(axis=0)
        self.coordinates: np.ndarray | None = None
        self._products: np.ndarray | None = None
        if self.n_genes <= self.n_cohort:
            self.coordinates = self.values - self.centre
            self.squared_norms = np.einsum("ij,ij->i", self.coordinates, self.coordinates)
            self._lifts = self.coordinates @ self.centre
        else:
            self._products, self.squared_norms, self._lifts = self._multiply(self.values)
        self.unit = float(np.sqrt(self.squared_norms.mean())) or 1.0
        self.squared_norms /= self.unit**2
        self._lifts /= self.unit**2
        if self.coordinates is not None:
            self.coordinates /= self.unit
        if self._products is not None:
            self._products /= self.unit**2

    def __sizeof__(self) -> int:
        """Lets Dask see that this is worth sending only once."""
        return sum(part.nbytes for part in vars(self).values() if isinstance(part, np.ndarray))

    def with_guests(self, guests: np.ndarray) -> "Geometry":
        """The same cohort, followed by more samples."""
        wider = copy.copy(self)
        products, norms, lifts = (part / self.unit**2 for part in self._multiply(guests))
        wider.squared_norms = np.append(self.squared_norms, norms)
        wider._lifts = np.append(self._lifts, lifts)
        if self._products is not None:
            wider._products = np.vstack([self._products, products])
        if self.coordinates is not None:
            wider.coordinates = np.vstack([self.coordinates, (guests - self.centre) / self.unit])
        return wider

    def products(self, rows: np.ndarray) -> np.ndarray:
        """Inner products of every sample (down) with some of the cohort (across)."""
        if self.coordinates is not None:
            return self.coordinates @ self.coordinates[rows].T
        assert self._products is not None
        return self._products.take(rows, axis=1)

    def project(
        self,
        rows: np.ndarray,
        weights: np.ndarray,
        n_axes: int | None = None,
        *,
        centred: bool = True,
    ) -> Projection:
        """Classical PCA of some weighted samples, on whichever side is smaller.

        Without `centred`, the axes pass through the origin of the expression values.
        """
        shares = weights / weights.sum()
        roots = np.sqrt(shares)
        origin_distance = np.linalg.norm(self.centre) / self.unit if not centred else 0.0
        pulled_in = _FARTHEST_ORIGIN / max(origin_distance, _FARTHEST_ORIGIN)

        if self.coordinates is not None and self.n_genes <= len(rows):
            origin = (
                shares @ self.coordinates[rows] if centred else -pulled_in * self.centre / self.unit
            )
            moved = self.coordinates - origin
            weighted = moved[rows] * roots[:, None]
            _, axes = _leading_eigenpairs(weighted.T @ weighted, n_axes)
            return Projection(moved @ axes, np.einsum("ij,ij->i", moved, moved))

        products = self.products(rows)
        if centred:
            with_origin = products @ shares
            origin_norm = shares @ with_origin[rows]
        else:
            with_origin = -pulled_in * self._lifts
            origin_norm = (pulled_in * origin_distance) ** 2
        products -= with_origin[:, None]
        products -= with_origin[rows] - origin_norm
        weighted = products[rows]
        weighted *= roots
        weighted *= roots[:, None]
        variances, vectors = _leading_eigenpairs(weighted, n_axes)
        scores = products @ (vectors * roots[:, None] / np.sqrt(variances))
        return Projection(scores, self.squared_norms - 2 * with_origin + origin_norm)

    def _multiply(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Products of centred samples with the cohort, with themselves, and with the centre."""
        products = np.zeros((len(samples), self.n_cohort))
        norms, lifts = np.zeros((2, len(samples)))
        # Centring a block at a time keeps it in the cache, and spares a second matrix.
        step = max(_BLOCK_VALUES // self.n_cohort, 2048)
        for start in range(0, self.n_genes, step):
            genes = slice(start, start + step)
            cohort = self.values[:, genes] - self.centre[genes]
            block = cohort if samples is self.values else samples[:, genes] - self.centre[genes]
            products += block @ cohort.T
            norms += np.einsum("ij,ij->i", block, block)
            lifts += block @ self.centre[genes]
        return products, norms, lifts


def _leading_eigenpairs(matrix: np.ndarray, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues that exceed rounding error, and their vectors."""
    size = len(matrix)
    if count is None or count >= size:
        values, vectors = np.linalg.eigh(matrix)
    elif size > _LANCZOS_SIZE and matrix.any():
        values, vectors = eigsh(matrix, count, which="LA", v0=np.cos(np.arange(size)), tol=1e-13)
    else:
        values, vectors = eigh(
            matrix, subset_by_index=(size - count, size - 1), driver="evx", check_finite=False
        )
    kept = np.flatnonzero(values > _RANK_TOLERANCE * max(values[-1], 1e-9))[::-1]
    return values[kept], vectors[:, kept]
