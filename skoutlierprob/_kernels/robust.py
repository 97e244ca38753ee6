"""Medians and MADs, without the overhead that `numpy.median` has on short arrays."""

import numpy as np

MAD_TO_SD = 1.4826


def median(values: np.ndarray) -> np.ndarray:
    """The median along the last axis."""
    ordered, n = np.sort(values), values.shape[-1]
    return (ordered[..., (n - 1) // 2] + ordered[..., n // 2]) / 2


def median_and_scale(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The median along the last axis, and the MAD as an estimate of a standard deviation."""
    centre = median(values)
    return centre, MAD_TO_SD * median(np.abs(values - centre[..., None]))
