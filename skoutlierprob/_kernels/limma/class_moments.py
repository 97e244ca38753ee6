"""Class means and residual variances of every gene, in one pass over the matrix."""

from typing import NamedTuple

import numpy as np

from ..compiled import compiled


class ClassMoments(NamedTuple):
    """The weighted least-squares fit of one mean a class to every gene."""

    means: np.ndarray  # classes × genes
    differences: np.ndarray  # of each later class from the first, not rounded at the means' size
    totals: np.ndarray  # the weight behind each mean; a single column without weights
    variances: np.ndarray
    df: int


def class_moments(
    values: np.ndarray, labels: np.ndarray, weights: np.ndarray | None = None
) -> ClassMoments:
    """Fit samples × genes `values`, whose `labels` take every value from 0 to their largest.

    A gene with a non-finite value gets a non-finite variance.
    """
    _, first, sizes = np.unique(labels, return_index=True, return_counts=True)
    # Measuring from a member of the class avoids cancellation, and keeps constant genes exact.
    origins = np.ascontiguousarray(values[first])
    sums, squares = np.zeros(origins.shape), np.zeros(values.shape[1])
    totals = sizes[:, None].astype(float) if weights is None else np.zeros(origins.shape)
    # Rows that are not contiguous are read a few genes at a time, which then stay in cache.
    tile = values.shape[1] if values.strides[1] == values.itemsize else 128
    weights = None if weights is None else _read_only(weights)
    _accumulate(_read_only(values), labels, weights, origins, tile, totals, sums, squares)
    df = len(labels) - len(sizes)
    with np.errstate(invalid="ignore", over="ignore"):
        shifts = sums / totals
        squares -= np.einsum("cg,cg->g", sums, shifts)
        differences = (origins[1:] - origins[0]) + (shifts[1:] - shifts[0])
        return ClassMoments(origins + shifts, differences, totals, np.maximum(squares, 0) / df, df)


def _read_only(array: np.ndarray) -> np.ndarray:
    """Numba would otherwise compile once for writable and once for read-only input."""
    view = array.view()
    view.flags.writeable = False
    return view


@compiled
def _accumulate(
    values: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray | None,
    origins: np.ndarray,
    tile: int,
    totals: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None:
    n_samples, n_genes = values.shape
    for start in range(0, n_genes, tile):
        stop = start + tile if start + tile < n_genes else n_genes
        for i in range(n_samples):
            c = labels[i]
            # Unsigned indices need no wrap-around test, so this loop is vectorised.
            for g in range(np.uint64(start), np.uint64(stop)):
                weighted = deviation = values[i, g] - origins[c, g]
                if weights is not None:
                    totals[c, g] += weights[i, g]
                    weighted *= weights[i, g]
                sums[c, g] += weighted
                squares[g] += weighted * deviation
