"""Medians and MADs, without the overhead that `numpy.median` has on short arrays."""

import numpy as np

from ..compiled import compiled

MAD_TO_SD = 1.4826


def median(values: np.ndarray) -> np.ndarray:
    """The median along the last axis."""
    ordered = np.sort(values)
    n = values.shape[-1]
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
    centres = np.empty(len(ordered), ordered.dtype)
    scales = np.empty_like(centres)
    _middles(ordered, centres, scales)
    if values.ndim == 1:
        return centres[0], scales[0]
    return centres, scales


@compiled
def _middles(ordered: np.ndarray, centres: np.ndarray, scales: np.ndarray) -> None:
    """Write the median and the scaled MAD of each sorted row."""
    n = ordered.shape[1]
    for row in range(len(ordered)):
        centre = (ordered[row, (n - 1) // 2] + ordered[row, n // 2]) / 2
        # The values nearest to the median are neighbours, so the MAD needs no second sort. A
        # bisection finds the run of the nearest half; its reach is one of the two middle distances.
        sum_of_reaches = 0.0
        for parity in range(2):
            width = (n - parity) // 2
            start = 0
            last = n - 1 - width
            while start < last:
                middle = (start + last) // 2
                if centre - ordered[row, middle] > ordered[row, middle + width] - centre:
                    start = middle + 1
                else:
                    last = middle
            reach = max(centre - ordered[row, start], ordered[row, start + width] - centre)
            if start > 0:  # The run that starts one place earlier may be shorter.
                reach = min(reach, centre - ordered[row, start - 1])
            sum_of_reaches += reach
        centres[row] = centre
        scales[row] = MAD_TO_SD * sum_of_reaches / 2
