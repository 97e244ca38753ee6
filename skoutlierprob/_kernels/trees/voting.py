"""A forest as flat arrays, and its votes. Plain NumPy, so a stored model has nothing to compile.

Following each sample down each tree is slow in NumPy. Here a set of samples is a row of 64-bit
words, with a bit for each sample, so that one operation on a node serves many samples.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

# Samples that are judged together: enough to hide the cost of each node. They fill four words.
_BATCH = 255
_WORD = 64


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


def forms_trees(trees: Trees, n_classes: int) -> bool:
    """Whether each split hangs in one place, and after its parent, as `count_votes` needs."""
    nodes = np.arange(len(trees.children))[:, None]
    leaves_stay = (trees.children == nodes)[:n_classes]
    splits_advance = ((trees.children > nodes) | (trees.children < n_classes))[n_classes:]
    n_parents = np.bincount(np.append(trees.roots, trees.children), minlength=len(nodes))
    in_order = len(nodes) >= n_classes and leaves_stay.all() and splits_advance.all()
    return bool(in_order and (n_parents[n_classes:] == 1).all())


def count_votes(trees: Trees, values: np.ndarray, n_classes: int) -> np.ndarray:
    """Samples × classes: how many trees lead each sample to each class."""
    levels = _levels(trees, n_classes)
    votes = np.empty((len(values), n_classes), int)
    for start in range(0, len(values), _BATCH):
        rows = slice(start, start + _BATCH)
        goes_left = _samples_going_left(trees, values[rows])
        digits = _carry_classes_up(trees, levels, goes_left, n_classes)
        labels = _read_digits(digits, len(values[rows]), np.min_scalar_type(n_classes))
        for label in range(n_classes):
            votes[rows, label] = (labels == label).sum(axis=0, dtype=np.uint32)
    return votes


def _levels(trees: Trees, n_classes: int) -> list[np.ndarray]:
    """The splits of all trees by their depth, the deepest first."""
    levels = []
    nodes = trees.roots[trees.roots >= n_classes]
    while len(nodes):
        levels.append(nodes)
        children = trees.children.take(nodes, axis=0).ravel()
        nodes = children.compress(children >= n_classes)
    return levels[::-1]


def _samples_going_left(trees: Trees, values: np.ndarray) -> np.ndarray:
    """Nodes × words: the samples that do not exceed each node's threshold.

    They are the lowest few in the node's gene, and a binary search finds how many.
    """
    n_samples = len(values)
    is_used = np.bincount(trees.genes) > 0
    by_gene = values.T[np.flatnonzero(is_used)]
    order = by_gene.argsort(axis=1)
    # A row for each gene, padded to a power of two for the search.
    width = 2 ** n_samples.bit_length()
    ordered = np.full((len(by_gene), width), np.inf)
    ordered[:, :n_samples] = np.sort(by_gene, axis=1)

    n_words = ceil(n_samples / _WORD)
    singles = np.packbits(np.eye(n_samples, n_words * _WORD, dtype=bool), axis=1).view(np.uint64)
    lowest = np.zeros((len(by_gene), width, n_words), np.uint64)
    np.cumsum(singles.take(order, axis=0), axis=1, out=lowest[:, 1 : n_samples + 1])

    row_starts = (is_used.cumsum() - 1) * width
    places = row_starts.take(trees.genes)  # `take` is much faster than indexing.
    step = width // 2
    while step:
        places += step * (ordered.ravel()[step - 1 :].take(places) <= trees.thresholds)
        step //= 2
    return lowest.reshape(-1, n_words).take(places, axis=0)


def _carry_classes_up(
    trees: Trees, levels: list[np.ndarray], goes_left: np.ndarray, n_classes: int
) -> np.ndarray:
    """Trees × binary digits × words: the number of the class that each tree gives each sample.

    A split gives the class of its left child to the samples that go left, and that of its right
    child to the others.
    """
    n_nodes, n_words = goes_left.shape
    n_digits = int(n_classes - 1).bit_length()
    leaf_digits = (np.arange(n_classes)[:, None] >> np.arange(n_digits)) & 1
    digits = np.empty((n_nodes, n_digits, n_words), np.uint64)
    digits[:n_classes] = np.where(leaf_digits[:, :, None], ~np.uint64(0), np.uint64(0))
    for nodes in levels:
        left, right = digits.take(trees.children.take(nodes, axis=0).T, axis=0)
        chosen = goes_left.take(nodes, axis=0)[:, None].repeat(n_digits, axis=1)
        digits[nodes] = (left & chosen) | (right & ~chosen)
    return digits.take(trees.roots, axis=0)


def _read_digits(digits: np.ndarray, n_samples: int, dtype: np.dtype) -> np.ndarray:
    """Trees × samples of class numbers."""
    bits = np.unpackbits(digits.view(np.uint8), axis=2, count=n_samples)
    labels = np.zeros((len(digits), n_samples), dtype)
    for digit in range(digits.shape[1]):
        labels += bits[:, digit] * dtype.type(2**digit)
    return labels
