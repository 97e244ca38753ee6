"""A forest as flat arrays, and its votes. Plain NumPy, so a stored model has nothing to compile."""

from typing import NamedTuple

import numpy as np

# Pairs of a sample and a tree that descend together: enough to hide the cost of NumPy's calls, and
# few enough to stay in the cache.
_BATCH = 2**15
_STEPS_A_COUNT = 2  # Setting aside the pairs that have arrived costs about as much as a step.


class Trees(NamedTuple):
    """All nodes of a forest.

    The first nodes, one for each class, are the leaves that all trees share. They are their own
    children. Every other node is a split, and its children are leaves or later nodes.
    """

    roots: np.ndarray
    """Each tree's first node."""
    children: np.ndarray
    """Nodes × 2: where a sample goes if its value is at most the threshold, and if it is above."""
    genes: np.ndarray
    """The column that each node looks at."""
    thresholds: np.ndarray
    """Where each node divides that column."""


def leads_to_leaves(trees: Trees, n_classes: int) -> bool:
    """Whether the nodes are in the order that `Trees` describes, so that every descent ends."""
    if len(trees.children) < n_classes:
        return False
    nodes = np.arange(len(trees.children))[:, None]
    leaves_stay = (trees.children == nodes)[:n_classes]
    splits_advance = ((trees.children > nodes) | (trees.children < n_classes))[n_classes:]
    return bool(leaves_stay.all() and splits_advance.all())


def count_votes(trees: Trees, values: np.ndarray, n_classes: int) -> np.ndarray:
    """Samples × classes: how many trees lead each sample to each class."""
    n_rows = max(1, _BATCH // len(trees.roots))
    batches = [values[start : start + n_rows] for start in range(0, len(values), n_rows)]
    return np.vstack([_descend(trees, batch, n_classes) for batch in batches])


def _descend(trees: Trees, values: np.ndarray, n_classes: int) -> np.ndarray:
    """Move every pair of a sample and a tree down, and count its vote once it is at a leaf."""
    n_samples, n_genes = values.shape
    cells = values.ravel()
    votes = np.zeros(n_samples * n_classes, int)
    # All samples start at the same nodes, which saves looking them up.
    is_above = values.take(trees.genes[trees.roots], axis=1) > trees.thresholds[trees.roots]
    nodes = trees.children.take(2 * trees.roots + is_above).ravel()
    samples = np.arange(n_samples).repeat(len(trees.roots))
    while len(nodes):
        row_starts = samples * n_genes
        for _ in range(_STEPS_A_COUNT):
            # `take` is much faster than indexing, and updates in place stay in the cache.
            tested = trees.genes.take(nodes)
            tested += row_starts
            is_above = cells.take(tested) > trees.thresholds.take(nodes)
            nodes *= 2
            nodes += is_above
            nodes = trees.children.take(nodes)
        arrived = np.flatnonzero(nodes < n_classes)
        ballots = samples.take(arrived) * n_classes + nodes.take(arrived)
        votes += np.bincount(ballots, minlength=len(votes))
        descending = np.flatnonzero(nodes >= n_classes)
        nodes = nodes.take(descending)
        samples = samples.take(descending)
    return votes.reshape(n_samples, n_classes)
