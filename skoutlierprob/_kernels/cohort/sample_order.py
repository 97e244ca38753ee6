"""An order of samples that depends on their values alone.

Resamples and folds are dealt in this order, so a table gives the same result however its rows
were sorted.
"""

import numpy as np

from ..linalg.geometry import Geometry

_DECIMALS = 9  # Distances that agree this far are ties, whatever the rounding of their sums.


def intrinsic_order(geometry: Geometry, labels: np.ndarray) -> np.ndarray:
    """The samples by their distance from the cohort's mean, which no unit or gene order alters."""
    everyone = np.arange(len(labels))
    shares = np.full((len(labels), 1), 1 / len(labels))
    with_mean = geometry.mix(everyone, everyone, shares)[:, 0]
    distances = geometry.squared_norms - 2 * with_mean + with_mean.mean()
    distances /= distances.max() or 1.0
    # Whole numbers in few genes tie often, and the first genes then settle the order.
    first_genes = geometry.values[:, :8].T
    return np.lexsort((labels, *first_genes, distances.round(_DECIMALS)))


def renumber(groups: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Number the groups from 0, as their first samples come in `order`."""
    _, first_places, inverse = np.unique(groups[order], return_index=True, return_inverse=True)
    numbers = np.empty(len(groups), int)
    numbers[order] = first_places.argsort().argsort()[inverse]
    return numbers
