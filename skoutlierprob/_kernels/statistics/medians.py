"""Medians and MADs, without the overhead that `numpy.median` has on short arrays."""

import numpy as np

from ..compiled import compiled

MAD_TO_SD = 1.4826


def median(values: np.ndarray) -> np.ndarray:
    """The median along the last axis."""
    ordered, n = np.sort(values), values.shape[-1]
    return (ordered[..., (n - 1) // 2] + ordered[..., n // 2]) / 2


def median_and_scale(
    values: np.ndarray, copies: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The median along the last axis, and the MAD as an estimate of a standard deviation.

    `copies` lists the positions along that axis that count, each as often as it does.
    """
    rows = np.atleast_2d(values)
    ordered = rows.copy() if copies is None else rows.take(copies, axis=1)
    ordered.sort()
    found = np.empty((2, len(ordered)), ordered.dtype)
    _middles(ordered, found)
    centre, scale = found if values.ndim > 1 else found[:, 0]
    return centre, scale


@compiled
def _middles(ordered: np.ndarray, found: np.ndarray) -> None:
    n = ordered.shape[1]
    for row in range(len(ordered)):
        centre, reach = (ordered[row, (n - 1) // 2] + ordered[row, n // 2]) / 2, 0.0
        # The values nearest to the median are neighbours, so the MAD needs no second sort.
        for parity in range(2):
            width = (n - parity) // 2
            start, last = 0, n - 1 - width
            while start < last:
                middle = (start + last) // 2
                if centre - ordered[row, middle] > ordered[row, middle + width] - centre:
                    start = middle + 1
                else:
                    last = middle
            around = max(centre - ordered[row, start], ordered[row, start + width] - centre)
            reach += min(around, centre - ordered[row, start - 1]) if start else around
        found[0, row], found[1, row] = centre, MAD_TO_SD * reach / 2
