"""A forest as flat arrays, and its votes. Plain NumPy, so a stored model has nothing to compile."""

from typing import NamedTuple

import numpy as np

# Pairs of a sample and a tree that descend together: enough to hide the cost of NumPy's calls, and
# few enough to stay in the cache.
_BATCH = 2**14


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
    n_samples, n_genes = values.shape
    cells = values.ravel()
    children = trees.children.ravel()
    nodes = np.tile(trees.roots, n_samples)
    samples = np.arange(n_samples).repeat(len(trees.roots))
    while (nodes >= n_classes).any():
        is_above = cells[samples * n_genes + trees.genes[nodes]] > trees.thresholds[nodes]
        nodes = children[2 * nodes + is_above]
    votes = np.bincount(samples * n_classes + nodes, minlength=n_samples * n_classes)
    return votes.reshape(n_samples, n_classes)
