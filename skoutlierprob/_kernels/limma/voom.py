"""Log counts per million and their precision weights (Law et al. 2014).

A count r in a library of R reads becomes y = log2((r + 0.5) / (R + 1) × 10⁶). A lowess curve is
fitted to the square root of each gene's residual standard deviation against its mean log count.
A value's weight is that curve, read at the value's fitted log count, to the power -4.
"""

import numpy as np

from .class_moments import class_moments
from .lowess import lowess

# The share of the genes in each window of the lowess curve, as by default in limma.
_SPAN = 0.5


def library_sizes(counts: np.ndarray) -> np.ndarray:
    """Each sample's total."""
    # Extended precision keeps sums of fractional counts the same in any order of addition.
    return counts.sum(axis=1, dtype=np.longdouble).astype(np.float64)


def log_cpm(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """log2((count + 0.5) / (size + 1) × 10⁶), written over `counts`."""
    counts += 0.5
    counts /= _millions(sizes)
    return np.log2(counts, out=counts)


def voom_weights(
    logs: np.ndarray, sizes: np.ndarray, labels: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """Inverse variances of log-CPM values, read off the trend of the `seen` genes."""
    means, _, totals, variances, _ = class_moments(logs, labels)
    offsets = np.log2(_millions(sizes))  # from log-CPM to log counts
    log_counts = totals[:, 0] @ means / len(labels) + offsets.mean()
    trend = lowess(log_counts[seen], np.sqrt(np.sqrt(variances[seen])), _SPAN)
    weights = np.empty(logs.shape)
    for label, class_means in enumerate(means):
        order = np.argsort(class_means)  # np.interp is several times faster on sorted points.
        ordered = class_means[order]
        for i in np.flatnonzero(labels == label):
            weights[i, order] = np.interp(ordered + offsets[i], *trend)
    # Squaring twice is faster than a power.
    weights *= weights
    weights *= weights
    with np.errstate(divide="ignore"):
        return np.reciprocal(weights, out=weights)


def _millions(sizes: np.ndarray) -> np.ndarray:
    return (sizes[:, None] + 1) / 1e6
