"""The nodes of a growing tree: planting the root, dividing a node, and reading a leaf.

Training samples are numbered class by class, and so are a tree's drawn `samples`. A node is a small
table with a row for each class that is present in it. That class's samples are
``samples[START:STOP]``, and WEIGHT is the number of their copies. Nodes wait on a stack.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import compiled_step
from ..integers import signed, unsigned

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


class Summary(NamedTuple):
    """What the steps need to know of a node as a whole."""

    n_present: int
    """Its rows."""
    size: int
    """Its samples, without their copies."""
    weight: int
    """Its samples, with their copies."""
    squares: int
    """The sum of the classes' squared weights."""
    largest: int
    """The row with the most samples."""
    n_others: int
    """The samples in the other rows."""


@compiled_step
def plant(resample: Resample, copies: np.ndarray, class_stops: np.ndarray, stack: Stack) -> None:
    """Fill the resample from `copies`, and put its root at the bottom of the stack."""
    stack.n_present[0] = 0
    class_start = n_drawn = 0
    for label in range(len(class_stops)):
        start = n_drawn
        weight = 0
        for sample in range(unsigned(class_start), unsigned(class_stops[label])):
            resample.copies[sample] = copies[sample]
            resample.samples[unsigned(n_drawn)] = sample
            n_drawn += copies[sample] > 0
            weight += copies[sample]
        _add_row(stack, unsigned(0), label, start, n_drawn, weight)
        class_start = class_stops[label]


@compiled_step
def pop(stack: Stack, top: int, node: np.ndarray) -> Summary:
    """Copy the node at `top` to `node`."""
    place = unsigned(top)
    size = weight = squares = largest = largest_size = 0
    for row in range(stack.n_present[place]):
        for column in range(4):
            node[row, column] = stack.nodes[place, row, column]
        class_size = node[row, STOP] - node[row, START]
        size += class_size
        weight += node[row, WEIGHT]
        squares += node[row, WEIGHT] * node[row, WEIGHT]
        if class_size > largest_size:
            largest = row
            largest_size = class_size
    return Summary(stack.n_present[place], size, weight, squares, largest, size - largest_size)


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
    gene_start = unsigned(gene * len(samples))
    left = unsigned(top)
    right = unsigned(top + 1)
    stack.n_present[left] = stack.n_present[right] = 0
    # As an unsigned number, a negative distance is huge. So the least distance is that of the
    # nearest sample on the right, and the greatest that of the nearest on the left.
    least = unsigned(len(samples))
    greatest = unsigned(0)
    for row in range(n_present):
        middle = unsigned(node[row, START])
        left_weight = 0
        # No branch depends on a sample's side, since the processor could not guess it.
        for place in range(middle, unsigned(node[row, STOP])):
            sample = samples[place]
            distance = signed(ranks[gene_start + sample]) - (cut + 1)
            least = min(least, unsigned(distance))
            greatest = max(greatest, unsigned(distance))
            goes_left = distance < 0
            left_weight += copies[sample] * goes_left
            samples[place] = samples[middle]
            samples[middle] = sample
            middle += unsigned(goes_left)
        label = signed(node[row, LABEL])
        right_weight = node[row, WEIGHT] - left_weight
        _add_row(stack, left, label, node[row, START], signed(middle), left_weight)
        _add_row(stack, right, label, signed(middle), node[row, STOP], right_weight)
    return cut + 1 + signed(greatest), cut + 1 + signed(least)


@compiled_step
def _add_row(stack: Stack, place: int, label: int, start: int, stop: int, weight: int) -> None:
    """Add a class to a stacked node. If it has no weight, the next class overwrites it."""
    row = unsigned(stack.n_present[place])
    stack.nodes[place, row, LABEL] = label
    stack.nodes[place, row, START] = start
    stack.nodes[place, row, STOP] = stop
    stack.nodes[place, row, WEIGHT] = weight
    stack.n_present[place] += weight > 0


@compiled_step
def label_of_copy(node: np.ndarray, copy: int) -> int:
    """The class of one of a node's copies, which are counted row by row."""
    row = 0
    while copy >= node[row, WEIGHT]:
        copy -= node[row, WEIGHT]
        row += 1
    return node[row, LABEL]
