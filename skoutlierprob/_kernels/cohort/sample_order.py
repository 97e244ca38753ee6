"""An order of samples that depends on their values alone.

Resamples and folds are dealt in this order, so a table gives the same result however its rows
were sorted.
"""

import numpy as np

from ..linalg.geometry import Geometry

_DECIMALS = 7  # Distances that agree this far are ties, whatever the rounding of their sums.
_GROSS = 100  # Times the median squared distance. Such a sample has no say in the mean.
_GENES_FOR_TIES = 8


def intrinsic_order(geometry: Geometry, labels: np.ndarray) -> np.ndarray:
    """The samples by their distance from the cohort's mean, which no unit or gene order alters."""
    distances = _squared_distances(geometry, np.arange(len(labels)))
    ordinary = np.flatnonzero(distances <= _GROSS * np.median(distances))
    if len(ordinary) < len(labels):
        distances = _squared_distances(geometry, ordinary)
    distances /= distances[ordinary].max() or 1.0
    # Whole numbers in few genes tie often, and the first genes then settle the order.
    first_genes = geometry.values[:, :_GENES_FOR_TIES].T
    return np.lexsort((labels, *first_genes, distances.round(_DECIMALS)))


def _squared_distances(geometry: Geometry, rows: np.ndarray) -> np.ndarray:
    """Of every sample, from the mean of `rows`."""
    everyone = np.arange(geometry.n_cohort)
    with_mean = geometry.mix(everyone, rows, np.full((len(rows), 1), 1 / len(rows)))[:, 0]
    distances = geometry.squared_norms - 2 * with_mean + with_mean[rows].mean()
    return np.maximum(distances, 0)


def renumber(groups: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Number the groups from 0, as their first samples come in `order`."""
    _, first_places, inverse = np.unique(groups[order], return_index=True, return_inverse=True)
    numbers = np.empty(len(groups), int)
    numbers[order] = first_places.argsort().argsort()[inverse]
    return numbers
