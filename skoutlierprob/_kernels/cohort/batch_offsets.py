"""Removing the offset that a batch adds to each gene.

The model is value = class level + batch offset + residual, gene by gene. The class levels come
from least squares. A batch's offset is then the median of its samples' values less their levels,
so that one bad sample does not move its batch.
"""

import numpy as np

from ..statistics.medians import median

_SMALLEST_BATCH = 3  # In a smaller one, a bad sample cannot be told from the batch's offset.
# A slight ridge penalty on offsets gives to the classes a difference that class and batch share.
_OFFSET_PENALTY = 0.05
_LARGEST_SAY = 0.4  # In a difference of class levels: between a third and a half.
_BLOCK_GENES = 512


def large_batches(batches: np.ndarray) -> np.ndarray:
    """Samples × batches: who is in each of the batches whose offset can be estimated."""
    return batches[:, None] == np.flatnonzero(np.bincount(batches) >= _SMALLEST_BATCH)


def remove_batch_offsets(
    values: np.ndarray, labels: np.ndarray, in_batch: np.ndarray
) -> np.ndarray:
    """A copy of samples × genes `values` without the offsets of the `large_batches`."""
    members = [np.flatnonzero(column) for column in in_batch.T]
    to_levels = _class_level_weights(labels, in_batch)

    levelled = np.array(values, order="C")
    for start in range(0, values.shape[1], _BLOCK_GENES):
        genes = slice(start, start + _BLOCK_GENES)
        block = levelled[:, genes]
        levels = to_levels @ block
        for rows in members:
            residuals = block[rows] - levels[labels[rows]]
            # Single precision sorts twice as fast, and is ample once the levels are gone.
            block[rows] -= median(np.array(residuals.T, np.float32, order="C"))
    return levelled


def _class_level_weights(labels: np.ndarray, in_batch: np.ndarray) -> np.ndarray:
    """Classes × samples: the weights that give each class's level from a gene's values."""
    n_classes = labels.max() + 1
    in_class = np.eye(n_classes)[labels]
    plain_means = (in_class / in_class.sum(axis=0)).T
    design = np.hstack([in_class, in_batch])
    penalties = np.append(np.zeros(n_classes), np.full(in_batch.shape[1], _OFFSET_PENALTY))
    adjusted = np.linalg.solve(design.T @ design + np.diag(penalties), design.T)[:n_classes]
    # Where only one or two samples tell class from batch, their labels may simply be wrong.
    extra_weights = np.ptp(adjusted - plain_means, axis=0)
    return adjusted if extra_weights.max() < _LARGEST_SAY else plain_means
