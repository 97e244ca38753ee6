"""Telling counts, unlogged intensities and logs apart."""

from typing import Literal

import numpy as np

ValueScale = Literal["counts", "intensities", "log"]

_LARGEST_LOG = 30


def guess_scale(values: np.ndarray) -> ValueScale:
    """What a samples × genes matrix seems to hold. Missing values are ignored.

    Logs stay small, or are about symmetric. Unlogged values have a long upper tail, and are
    counts if none is negative and they are whole or, like estimated counts, often exactly zero.
    """
    n_samples, n_genes = values.shape
    seen = values[:: -(-n_samples // 16), :: -(-n_genes // 1000)]
    seen = seen[np.isfinite(seen)]
    if not seen.size:
        return "log"
    is_whole = seen.min() >= 0 and (seen == np.round(seen)).all()
    if is_whole and (seen.max() > _LARGEST_LOG or 0.1 < (seen == 0).mean() < 1):
        return "counts"
    low, middle, high = np.quantile(seen, [0.01, 0.5, 0.99])
    if high <= _LARGEST_LOG or high - middle <= 3 * (middle - low):
        return "log"
    return "counts" if seen.min() >= 0 and (seen == 0).mean() > 0.01 else "intensities"
