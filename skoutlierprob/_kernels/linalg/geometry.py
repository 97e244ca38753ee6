"""The geometry of a cohort's samples: genes enter once, through inner products.

Classical PCA needs no more than those. Let K hold the products of some samples x_i, measured from
the origin o of the axes, and let w be their shares of the weight. If (value, v) is an eigenpair of
diag(sqrt(w)) K diag(sqrt(w)), then a principal axis is

    sum_i a_i (x_i - o),  with the amounts a = sqrt(w) v / sqrt(value),

and any sample's score on it follows from its products with the x_i.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from ..compiled import compiled
from ..statistics.medians import median
from .symmetric import gather, leading_eigenpairs, shift_and_scale

# Blocks of 2 MB stay in the cache. Fewer genes or samples than these would slow the matrix product.
_BLOCK_VALUES = 2**18
_LEAST_BLOCK_GENES = 2048
_LEAST_BLOCK_SAMPLES = 64
# Beyond this many spreads, the distance to the origin costs precision and no longer turns the
# uncentred axes.
_FARTHEST_ORIGIN = 1e3
# A sample beyond this many usual distances would drown the others in its rounding errors.
_FARTHEST_SAMPLE = 1e4
# The most central of so many samples is a usual one, even if three of them lie far out.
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
    """Where samples lie: their inner products, measured from a central sample.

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
        self._products, norms, lifts = self._multiply()
        pulls = _pulls(norms, labels)
        self.unit = float(np.sqrt((norms * pulls**2).mean())) or 1.0
        scales = pulls / self.unit
        self.squared_norms = norms * scales**2
        self._lifts = lifts * scales / self.unit
        if self._products.size:
            shift_and_scale(self._products, np.zeros(self.n_cohort), scales)
        self.coordinates = None
        if self.n_genes <= self.n_cohort:
            self.coordinates = np.subtract(values, self.centre, order="C")
            self.coordinates *= scales[:, None]

    def __sizeof__(self) -> int:
        """Lets Dask see that this is worth sending only once."""
        return sum(part.nbytes for part in vars(self).values() if isinstance(part, np.ndarray))

    def products(self, samples: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Inner products of some samples with others.

        Parameters
        ----------
        samples : ndarray of shape (n_chosen,)
            Positions in the cohort.
        rows : ndarray of shape (n_rows,)
            Positions in the cohort.

        Returns
        -------
        ndarray of shape (n_chosen, n_rows)
            The products, in a new array.
        """
        if self.coordinates is not None and not self._products.size:
            return self.coordinates[samples] @ self.coordinates[rows].T
        # Indexing checks the positions, which compiled code does not.
        positions = np.arange(self.n_cohort, dtype=np.uint32)
        down, across = positions[samples], positions[rows]
        table = self._products.view()
        table.flags.writeable = False  # As joblib may make it; each kind would be compiled anew.
        products = np.empty((len(down), len(across)))
        gather(table, down, across, products)
        return products

    def mix(self, samples: np.ndarray, rows: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """Inner products of some samples with mixtures of others.

        Parameters
        ----------
        samples : ndarray of shape (n_chosen,)
            Positions in the cohort.
        rows : ndarray of shape (n_rows,)
            Positions in the cohort.
        amounts : ndarray of shape (n_rows, n_mixtures)
            How much of each row goes into each mixture.

        Returns
        -------
        ndarray of shape (n_chosen, n_mixtures)
            ``products(samples, rows) @ amounts``, found without holding all of those products.
        """
        if self.coordinates is not None and not self._products.size:
            return self.coordinates[samples] @ (self.coordinates[rows].T @ amounts)
        mixed = np.empty((len(samples), amounts.shape[1]))
        step = max(_LEAST_BLOCK_SAMPLES, amounts.shape[1], _BLOCK_VALUES // 4 // len(rows))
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

        Parameters
        ----------
        rows : ndarray of shape (n_rows,)
            Positions in the cohort.
        weights : ndarray of shape (n_rows,)
            How often each row counts.
        n_axes : int, default=None
            The most axes to find, by default all.
        centred : bool, default=True
            Whether the axes pass through the rows' mean, or through the origin of the values.
        samples : ndarray of shape (n_chosen,), default=None
            The samples to place, by default all.

        Returns
        -------
        Projection
            The samples' `scores` and `squared_norms`.
        """
        samples = np.arange(self.n_cohort) if samples is None else samples
        shares = weights / weights.sum()
        if self.coordinates is not None and self.n_genes <= len(rows):
            fitted = self.coordinates[rows]
            origin = shares @ fitted if centred else -self._pull_of_zero() * self.centre / self.unit
            weighted = (fitted - origin) * np.sqrt(shares)[:, None]
            _, axes = leading_eigenpairs(weighted.T @ weighted, n_axes)
            moved = self.coordinates[samples] - origin
            return Projection(moved @ axes, np.einsum("ij,ij->i", moved, moved))

        gram = self.products(rows, rows)
        if centred:
            with_origin = gram @ shares
            origin_norm = shares @ with_origin
        else:
            pull = self._pull_of_zero()
            with_origin = -pull * self._lifts[rows]
            origin_norm = (pull * np.linalg.norm(self.centre) / self.unit) ** 2
        shift_and_scale(gram, with_origin - origin_norm / 2, np.sqrt(shares))
        variances, vectors = leading_eigenpairs(gram, n_axes)
        del gram
        amounts = _amounts(variances, vectors, shares)
        del vectors
        mixed = self.mix(samples, rows, amounts)
        if not centred:
            mixed[:, -1] = -pull * self._lifts[samples]
        squared_norms = self.squared_norms[samples]
        _measure_from_origin(mixed, squared_norms, amounts, with_origin, origin_norm)
        return Projection(mixed[:, :-1], squared_norms)

    def _pull_of_zero(self) -> float:
        """The share of its distance from the centre that the origin of the values keeps."""
        distance = float(np.linalg.norm(self.centre)) / self.unit
        return _FARTHEST_ORIGIN / max(distance, _FARTHEST_ORIGIN)

    @np.errstate(over="ignore", invalid="ignore")
    def _multiply(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Products of centred samples with each other, with themselves, and with the centre."""
        products = np.zeros((self.n_cohort, _kept_products(self.n_cohort, self.n_genes)))
        norms, lifts = np.zeros((2, self.n_cohort))
        # Centring a block at a time keeps it in the cache, and spares a second matrix.
        step = max(_BLOCK_VALUES // self.n_cohort, _LEAST_BLOCK_GENES)
        for start in range(0, self.n_genes, step):
            genes = slice(start, start + step)
            block = self.values[:, genes] - self.centre[genes]
            if products.size:
                products += block @ block.T
            norms += np.einsum("ij,ij->i", block, block)
            lifts += block @ self.centre[genes]
        if not np.isfinite(norms.sum() + lifts.sum()):
            raise ValueError("X has values too large to square. Take a log, or rescale them.")
        return products, norms, lifts


@compiled
def _amounts(variances: np.ndarray, vectors: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """How much of each sample makes each axis and, in a last column, the mean."""
    amounts = np.empty((len(shares), len(variances) + 1))
    for row in range(len(shares)):
        for axis in range(len(variances)):
            amounts[row, axis] = vectors[row, axis] * np.sqrt(shares[row] / variances[axis])
        amounts[row, -1] = shares[row]
    return amounts


@compiled
def _measure_from_origin(
    mixed: np.ndarray,
    squared_norms: np.ndarray,
    amounts: np.ndarray,
    with_origin: np.ndarray,
    origin_norm: float,
) -> None:
    """Turn products x . sum_i a_i x_i into scores (x - o) . sum_i a_i (x_i - o), and norms alike.

    The last column of `mixed` holds x . o, and `with_origin` holds x_i . o.
    """
    for axis in range(amounts.shape[1] - 1):
        offset = total = 0.0
        for row in range(len(amounts)):
            offset += (with_origin[row] - origin_norm) * amounts[row, axis]
            total += amounts[row, axis]
        for sample in range(len(mixed)):
            mixed[sample, axis] -= offset + total * mixed[sample, -1]
    for sample in range(len(mixed)):
        squared_norms[sample] += origin_norm - 2 * mixed[sample, -1]


def _central_sample(values: np.ndarray) -> np.ndarray:
    """Unlike the mean, it stays among the others however far out one sample lies."""
    step = math.ceil(len(values) / _N_CANDIDATE_CENTRES)
    candidates = values[::step].astype(np.float64, order="C")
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
    coordinates = 8 * n_samples * n_genes if n_genes <= n_samples else 0
    return products + coordinates, products + 16 * n_samples * min(n_genes, _LEAST_BLOCK_GENES)


def projection_bytes(n_rows: float, n_genes: int) -> float:
    """What `Geometry.project` needs for a few axes of so many rows."""
    return 40 * n_rows * n_genes + 8 * n_genes**2 if n_genes <= n_rows else 8 * n_rows**2


def _kept_products(n_samples: int, n_genes: int) -> int:
    return n_samples if n_samples <= _TALL * n_genes else 0
