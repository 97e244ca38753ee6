"""Which samples count as outliers for their gaps."""

import numpy as np


def removed_for_gaps(gappy: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The gappy samples, but for a class in which most are, and gaps are thus no fault of one."""
    n_gappy = np.bincount(labels, weights=gappy)
    is_exception = n_gappy <= np.bincount(labels) / 2
    return gappy & is_exception[labels]
