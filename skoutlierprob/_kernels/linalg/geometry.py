"""The geometry of a cohort's samples: genes enter once, through inner products."""

import copy
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from ..statistics.medians import median
from .symmetric import gather, leading_eigenpairs, shift_and_scale

_BLOCK_VALUES = 2**18
_LEAST_BLOCK_GENES = 2048
# Beyond this many spreads, the distance to the origin costs precision and no longer turns the
# uncentred axes.
_FARTHEST_ORIGIN = 1e3
# A sample beyond this many usual distances would drown the others in its rounding errors.
_FARTHEST_SAMPLE = 1e4
_N_CANDIDATE_CENTRES = 7
# With more samples a gene than this, inner products are cheaper to compute than to keep.
_TALL = 4


class Projection(NamedTuple):
    """Samples on the principal axes of some of the cohort."""

    scores: np.ndarray
    """Samples × axes. An axis along which those of the cohort do not vary is left out."""
    squared_norms: np.ndarray
    """Each sample's squared distance from the origin of the axes, in all dimensions."""


class Geometry:
    """Where samples lie: a cohort, followed by any guests that are only judged against it.

    Parameters
    ----------
    values : ndarray of shape (n_cohort, n_genes)
        The cohort's expression values, as float64 or float32. They are kept, not copied.
    labels : ndarray of shape (n_cohort,), default=None
        Classes, numbered from 0. A sample more than 10,000 times as far out as is usual, in the
        cohort and in its class, is placed at that distance in its direction.

    Attributes
    ----------
    values : ndarray of shape (n_cohort, n_genes)
        The values given. Everything else is float64.
    centre : ndarray of shape (n_genes,)
        A central sample, from which everything below is measured.
    unit : float
        The length, in expression values, that counts as 1 below.
    squared_norms : ndarray of shape (n_samples,)
        Squared length of each sample.
    coordinates : ndarray of shape (n_samples, n_genes) or None
        The samples themselves, kept when genes do not outnumber the cohort.
    """

    def __init__(self, values: np.ndarray, labels: np.ndarray | None = None) -> None:
        self.values = values
        self.n_cohort, self.n_genes = values.shape
        self.centre = _central_sample(values)
        self._products, norms, lifts = self._multiply(values)
        pulls = _pulls(norms, labels)
        self.unit = float(np.sqrt((norms * pulls**2).mean())) or 1.0
        scales = pulls / self.unit
        self.squared_norms, self._lifts = norms * scales**2, lifts * scales / self.unit
        if self._products.size:
            shift_and_scale(self._products, np.zeros(self.n_cohort), scales)
        self._scales = scales
        self.coordinates = self._place(values, scales) if self.n_genes <= self.n_cohort else None

    def __sizeof__(self) -> int:
        """Lets Dask see that this is worth sending only once."""
        return sum(part.nbytes for part in vars(self).values() if isinstance(part, np.ndarray))

    def with_guests(self, guests: np.ndarray) -> "Geometry":
        """The same cohort, followed by more samples."""
        wider = copy.copy(self)
        products, norms, lifts = self._multiply(guests)
        scales = np.full(len(guests), 1 / self.unit)
        wider.squared_norms = np.append(self.squared_norms, norms * scales**2)
        wider._lifts = np.append(self._lifts, lifts * scales**2)
        if self._products.size:
            wider._products = np.vstack([self._products, products * (self._scales / self.unit)])
        if self.coordinates is not None:
            wider.coordinates = np.vstack([self.coordinates, self._place(guests, scales)])
        return wider

    def products(self, samples: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Inner products of any samples (down) with rows of the cohort (across)."""
        if self.coordinates is not None and not self._products.size:
            return self.coordinates[samples] @ self.coordinates[rows].T
        # Indexing checks the positions, which compiled code does not.
        down = np.arange(len(self._products), dtype=np.uint32)[samples]
        across = np.arange(self.n_cohort, dtype=np.uint32)[rows]
        products, table = np.empty((len(down), len(across))), self._products.view()
        table.flags.writeable = False  # As joblib may make it; each kind would be compiled anew.
        gather(table, down, across, products)
        return products

    def mix(self, samples: np.ndarray, rows: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """``products(samples, rows) @ amounts``, without holding all of those products."""
        mixed, step = np.empty((len(samples), amounts.shape[1])), max(64, amounts.shape[1])
        step = max(step, _BLOCK_VALUES // 4 // len(rows))
        for start in range(0, len(samples), step):
            block = slice(start, start + step)
            np.matmul(self.products(samples[block], rows), amounts, out=mixed[block])
        return mixed

    def project(
        self,
        rows: np.ndarray,
        weights: np.ndarray,
        n_axes: int | None = None,
        *,
        centred: bool = True,
        samples: np.ndarray | None = None,
    ) -> Projection:
        """Classical PCA of weighted rows of the cohort, on whichever side is smaller.

        It places `samples`, by default all. Without `centred`, the axes pass through the origin
        of the expression values.
        """
        samples = np.arange(len(self.squared_norms)) if samples is None else samples
        shares = weights / weights.sum()
        roots = np.sqrt(shares)
        origin_distance = np.linalg.norm(self.centre) / self.unit if not centred else 0.0
        pulled_in = _FARTHEST_ORIGIN / max(origin_distance, _FARTHEST_ORIGIN)

        if self.coordinates is not None and self.n_genes <= len(rows):
            fitted = self.coordinates[rows]
            origin = shares @ fitted if centred else -pulled_in * self.centre / self.unit
            weighted, moved = (fitted - origin) * roots[:, None], self.coordinates[samples] - origin
            _, axes = leading_eigenpairs(weighted.T @ weighted, n_axes)
            return Projection(moved @ axes, np.einsum("ij,ij->i", moved, moved))

        gram = self.products(rows, rows)
        with_origin = gram @ shares if centred else -pulled_in * self._lifts[rows]
        origin_norm = shares @ with_origin if centred else (pulled_in * origin_distance) ** 2
        shift_and_scale(gram, with_origin - origin_norm / 2, roots)
        variances, vectors = leading_eigenpairs(gram, n_axes)
        del gram
        vectors *= roots[:, None]
        vectors /= np.sqrt(variances)
        mixed = self.mix(samples, rows, np.column_stack([vectors, shares]))
        to_origin = mixed[:, -1] if centred else -pulled_in * self._lifts[samples]
        scores = mixed[:, :-1]
        scores -= (with_origin - origin_norm) @ vectors
        scores -= to_origin[:, None] * vectors.sum(axis=0)
        return Projection(scores, self.squared_norms[samples] - 2 * to_origin + origin_norm)

    def _place(self, samples: np.ndarray, scales: np.ndarray) -> np.ndarray:
        coordinates = np.subtract(samples, self.centre, order="C")
        coordinates *= scales[:, None]
        return coordinates

    @np.errstate(over="ignore", invalid="ignore")
    def _multiply(self, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Products of centred samples with the cohort, with themselves, and with the centre."""
        products = np.zeros((len(samples), _kept_products(self.n_cohort, self.n_genes)))
        norms, lifts = np.zeros((2, len(samples)))
        # Centring a block at a time keeps it in the cache, and spares a second matrix.
        step = max(_BLOCK_VALUES // self.n_cohort, _LEAST_BLOCK_GENES)
        for start in range(0, self.n_genes, step):
            genes = slice(start, start + step)
            cohort = self.values[:, genes] - self.centre[genes]
            block = cohort if samples is self.values else samples[:, genes] - self.centre[genes]
            if products.size:
                products += block @ cohort.T
            norms += np.einsum("ij,ij->i", block, block)
            lifts += block @ self.centre[genes]
        if not np.isfinite(norms.sum() + lifts.sum()):
            raise ValueError("X has values too large to square. Take a log, or rescale them.")
        return products, norms, lifts


def _central_sample(values: np.ndarray) -> np.ndarray:
    """Unlike the mean, it stays among the others however far out one sample lies."""
    candidates = values[:: -(-len(values) // _N_CANDIDATE_CENTRES)].astype(np.float64, order="C")
    return candidates[squareform(pdist(candidates)).sum(axis=1).argmin()].copy()


def _pulls(squared_norms: np.ndarray, labels: np.ndarray | None) -> np.ndarray:
    """The share of its distance from the centre that each sample keeps."""
    limits = np.full(len(squared_norms), _FARTHEST_SAMPLE**2 * median(squared_norms))
    if labels is not None:
        for label in np.flatnonzero(np.bincount(labels) > 2):
            own = _FARTHEST_SAMPLE**2 * median(squared_norms[labels == label])
            limits[labels == label] = np.maximum(limits[labels == label], own)
    too_far = (squared_norms > limits) & (limits > 0)
    return np.sqrt(np.divide(limits, squared_norms, out=np.ones(len(limits)), where=too_far))


def geometry_bytes(n_samples: int, n_genes: int) -> tuple[int, int]:
    """What a `Geometry` keeps beside the values, and what more it needs while it is built."""
    products = 8 * n_samples * _kept_products(n_samples, n_genes)
    coordinates = 8 * n_samples * n_genes * (n_genes <= n_samples)
    return products + coordinates, products + 16 * n_samples * min(n_genes, _LEAST_BLOCK_GENES)


def projection_bytes(n_rows: float, n_genes: int) -> float:
    """What `Geometry.project` needs for a few axes of so many rows."""
    return 40 * n_rows * n_genes + 8 * n_genes**2 if n_genes <= n_rows else 8 * n_rows**2


def _kept_products(n_samples: int, n_genes: int) -> int:
    return n_samples if n_samples <= _TALL * n_genes else 0
