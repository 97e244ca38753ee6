"""The nodes of a growing tree: planting the root, dividing a node, and a leaf's vote.

Training samples are numbered class by class, and so are a tree's drawn `samples`. A node is a small
table with a row for each class that is present in it. That class's samples are
``samples[START:STOP]``, and WEIGHT is the number of their copies. Nodes wait on a stack.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import compiled_step
from .split_mix import random_below

LABEL, START, STOP, WEIGHT = range(4)


class Resample(NamedTuple):
    """The samples of one tree."""

    ranks: np.ndarray
    """Genes × all training samples, flattened. Equal values share a rank."""
    samples: np.ndarray
    """The drawn samples. It has room for all."""
    copies: np.ndarray
    """How often each training sample was drawn."""


class Stack(NamedTuple):
    """Nodes that wait to be divided or to become leaves."""

    nodes: np.ndarray
    n_present: np.ndarray
    """The number of rows of each."""


@compiled_step
def plant(resample: Resample, copies: np.ndarray, class_stops: np.ndarray, stack: Stack) -> None:
    """Fill the resample from `copies`, and put its root at the bottom of the stack."""
    stack.n_present[0] = 0
    class_start = n_drawn = 0
    for label in range(len(class_stops)):
        start = n_drawn
        weight = 0
        for sample in range(np.uint64(class_start), np.uint64(class_stops[label])):
            resample.copies[sample] = copies[sample]
            resample.samples[np.uint64(n_drawn)] = sample
            n_drawn += copies[sample] > 0
            weight += copies[sample]
        _add_row(stack, np.uint64(0), label, start, n_drawn, weight)
        class_start = class_stops[label]


@compiled_step
def pop(stack: Stack, top: int, node: np.ndarray) -> int:
    """Copy the node at `top` to `node`, and return its number of rows."""
    for row in range(stack.n_present[top]):
        for column in range(4):
            node[row, column] = stack.nodes[top, row, column]
    return stack.n_present[top]


@compiled_step
def divide(
    resample: Resample,
    node: np.ndarray,
    n_present: int,
    gene: int,
    cut: int,
    stack: Stack,
    top: int,
) -> tuple[int, int]:
    """Stack the samples up to rank `cut` at `top`, and the others above them.

    Return the node's two ranks between which the cut lies.
    """
    ranks, samples, copies = resample
    gene_start = np.uint64(gene * len(samples))
    left = np.uint64(top)
    right = np.uint64(top + 1)
    stack.n_present[left] = stack.n_present[right] = 0
    # As an unsigned number, a negative distance is huge. So the least distance is that of the
    # nearest sample on the right, and the greatest that of the nearest on the left.
    least = np.uint64(len(samples))
    greatest = np.uint64(0)
    for row in range(n_present):
        middle = np.uint64(node[row, START])
        left_weight = 0
        # No branch depends on a sample's side, since the processor could not guess it.
        for place in range(middle, np.uint64(node[row, STOP])):
            sample = samples[place]
            distance = np.int64(ranks[gene_start + sample]) - (cut + 1)
            least = min(least, np.uint64(distance))
            greatest = max(greatest, np.uint64(distance))
            goes_left = distance < 0
            left_weight += copies[sample] * goes_left
            samples[place] = samples[middle]
            samples[middle] = sample
            middle += np.uint64(goes_left)
        label = np.int64(node[row, LABEL])
        right_weight = node[row, WEIGHT] - left_weight
        _add_row(stack, left, label, node[row, START], np.int64(middle), left_weight)
        _add_row(stack, right, label, np.int64(middle), node[row, STOP], right_weight)
    return cut + 1 + np.int64(greatest), cut + 1 + np.int64(least)


@compiled_step
def _add_row(stack: Stack, place: int, label: int, start: int, stop: int, weight: int) -> None:
    """Add a class to a stacked node. If it has no weight, the next class overwrites it."""
    row = np.uint64(stack.n_present[place])
    stack.nodes[place, row, LABEL] = label
    stack.nodes[place, row, START] = start
    stack.nodes[place, row, STOP] = stop
    stack.nodes[place, row, WEIGHT] = weight
    stack.n_present[place] += weight > 0


@compiled_step
def total_weight(node: np.ndarray, n_present: int) -> int:
    """The number of copies in a node."""
    total = 0
    for row in range(n_present):
        total += node[row, WEIGHT]
    return total


@compiled_step
def vote(node: np.ndarray, n_present: int, state: np.ndarray) -> int:
    """A leaf's class. If no gene tells its samples apart, one of them is drawn to decide."""
    row = 0
    if n_present > 1:
        ticket = random_below(total_weight(node, n_present), state)
        while ticket >= node[row, WEIGHT]:
            ticket -= node[row, WEIGHT]
            row += 1
    return node[row, LABEL]
