"""Class means and residual variances of every gene, in one pass over the matrix.

With weights w (1 by default), d the values less those of their class's first sample, and n
samples in k classes, each gene has

    class mean = first value + Σ w d / Σ w        (sums over the class),
    variance   = (Σ w d² - Σ_classes (Σ w d)² / Σ w) / (n - k).

Measuring from a member of the class avoids cancellation, and keeps constant genes exact.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import compiled

# Rows that are not contiguous are read so many genes at a time, which then stay in cache.
_GENES_A_TILE = 128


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
    origins = np.ascontiguousarray(values[first], dtype=np.float64)
    sums = np.zeros(origins.shape)
    squares = np.zeros(values.shape[1])
    if weights is None:
        totals = sizes[:, None].astype(float)
    else:
        totals = np.zeros(origins.shape)
        weights = _read_only(weights)
    has_contiguous_rows = values.strides[1] == values.itemsize
    tile = values.shape[1] if has_contiguous_rows else _GENES_A_TILE
    _accumulate(_read_only(values), labels, weights, origins, tile, totals, sums, squares)

    df = len(labels) - len(sizes)
    with np.errstate(invalid="ignore", over="ignore"):
        shifts = sums / totals
        squares -= np.einsum("cg,cg->g", sums, shifts)
        differences = (origins[1:] - origins[0]) + (shifts[1:] - shifts[0])
        variances = np.maximum(squares, 0) / df
        return ClassMoments(origins + shifts, differences, totals, variances, df)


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
    """Add up Σ w and Σ w d by class, and Σ w d² over all samples."""
    n_samples, n_genes = values.shape
    for start in range(0, n_genes, tile):
        stop = start + tile if start + tile < n_genes else n_genes
        for row in range(n_samples):
            label = labels[row]
            # Unsigned indices need no wrap-around test, so this loop is vectorised.
            for gene in range(np.uint64(start), np.uint64(stop)):
                deviation = values[row, gene] - origins[label, gene]
                weighted = deviation
                if weights is not None:
                    totals[label, gene] += weights[row, gene]
                    weighted *= weights[row, gene]
                sums[label, gene] += weighted
                squares[gene] += weighted * deviation
