"""Removing the offset that a batch adds to each gene, by median polish (Tukey 1977).

The model is value = class level + batch offset + residual, gene by gene. Class levels are taken
first, so a difference that class and batch share counts as the classes'.
"""

import numpy as np

from ..statistics.medians import median

_SMALLEST_BATCH = 3  # In a smaller one, a bad sample cannot be told from the batch's offset.
_SWEEPS = 3
_BLOCK_GENES = 2048


def remove_batch_offsets(values: np.ndarray, labels: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """A copy of samples × genes `values` without the offsets of the `batches`."""
    classes = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    large = np.flatnonzero(np.bincount(batches) >= _SMALLEST_BATCH)
    members = [np.flatnonzero(batches == batch) for batch in large]
    levelled = np.empty(values.shape, values.dtype)
    for start in range(0, values.shape[1], _BLOCK_GENES):
        genes = slice(start, start + _BLOCK_GENES)
        block = np.array(values[:, genes].T, order="C")
        for _ in range(_SWEEPS):
            residuals = block.copy()
            for rows in classes:
                residuals[:, rows] -= median(block[:, rows])[:, None]
            for rows in members:
                block[:, rows] -= median(residuals[:, rows])[:, None]
        levelled[:, genes] = block.T
    return levelled
