"""The best cut of one node in each of up to 16 genes, one gene in each vector lane.

A cut leaves the weights l_c of the classes on its left and r_c on its right, which sum to L and R.
The two sides' Gini impurity, weighted by their sizes, is L + R less the purity

    sum(l_c²) / L + sum(r_c²) / R,

so the best cut is the purest. Genes are ranked beforehand, so no node sorts. There are two exact
searches, and each node takes the cheaper:

- The walk drops the node's samples into a table with a row for each rank, and goes down the table.
  Its cost grows with the whole training set, so it suits large nodes.
- The comparison counts the weight on each side of the samples outside the node's largest class.
  That is enough, since the best cut never lies between two samples of one class. It suits the many
  nodes that are small or nearly pure.

Both give each lane's highest purity, or 0 if its gene is constant in the node, and the highest rank
that goes left at that cut. Lane tables are flat here, which saves a multiplication for each cell.
"""

from typing import Any

import numpy as np

from ..compiled import compiled_step
from ..integers import unsigned
from ..lanes.integer_type import add_if_greater, as_floats, fill_row, load_integers, zeros_like
from ..lanes.vector_type import WIDTH, each, if_greater, load, store
from .nodes import START, STOP, WEIGHT, Resample, Summary

Lanes = Any

# In comparisons of two samples. Set by timing; half or twice as much makes little difference.
_WALK_COST = 3.5  # Of one rank and class in the walk.
_CANDIDATE_COST = 10  # Of summing up one class for one sample in the comparison.

_WIDTH = unsigned(WIDTH)


@compiled_step
def suits_walk(summary: Summary, n_ranks: int) -> bool:
    """Whether the walk is the cheaper search."""
    walk = _WALK_COST * n_ranks * summary.n_present
    comparison = summary.n_others * (summary.size + _CANDIDATE_COST * summary.n_present)
    return walk < comparison


@compiled_step
def _purity(left: Lanes, right: Lanes, left_squares: Lanes, right_squares: Lanes) -> Lanes:
    """NaN if a side is empty, which no comparison takes for the best."""
    return (left_squares * right + right_squares * left) / (left * right)


@compiled_step
def compare_samples(
    resample: Resample,
    node: np.ndarray,
    summary: Summary,
    gene_starts: np.ndarray,
    n_lanes: int,
    node_ranks: np.ndarray,
    node_copies: np.ndarray,
) -> tuple[Lanes, Lanes]:
    """Try the cuts just before and just after each sample outside the largest class."""
    ranks, samples, copies = resample
    n_present = summary.n_present
    for row in range(n_present):
        for place in range(unsigned(node[row, START]), unsigned(node[row, STOP])):
            sample = samples[place]
            fill_row(node_copies, place, copies[sample])
            for lane in range(unsigned(n_lanes)):
                node_ranks[place * _WIDTH + lane] = ranks[gene_starts[lane] + sample]

    zero = best = best_cut = each(0)
    total = each(summary.weight)
    for own_row in range(n_present):
        if own_row == summary.largest:
            continue
        for candidate in range(node[own_row, START], node[own_row, STOP]):
            rank = load_integers(node_ranks, candidate)
            below = below_squares = not_below_squares = zero
            above = above_squares = not_above_squares = zero
            for row in range(n_present):
                n_lower = n_higher = zeros_like(rank)
                for place in range(unsigned(node[row, START]), unsigned(node[row, STOP])):
                    other = load_integers(node_ranks, place)
                    weight = load_integers(node_copies, place)
                    n_lower = add_if_greater(rank, other, n_lower, weight)
                    n_higher = add_if_greater(other, rank, n_higher, weight)
                lower = as_floats(n_lower)
                higher = as_floats(n_higher)
                not_lower = each(node[row, WEIGHT]) - lower
                not_higher = each(node[row, WEIGHT]) - higher
                below = below + lower
                below_squares = below_squares + lower * lower
                not_below_squares = not_below_squares + not_lower * not_lower
                above = above + higher
                above_squares = above_squares + higher * higher
                not_above_squares = not_above_squares + not_higher * not_higher
            purity = _purity(below, total - below, below_squares, not_below_squares)
            best_cut = if_greater(purity, best, as_floats(rank) - each(1), best_cut)
            best = if_greater(purity, best, purity, best)
            purity = _purity(total - above, above, not_above_squares, above_squares)
            best_cut = if_greater(purity, best, as_floats(rank), best_cut)
            best = if_greater(purity, best, purity, best)
    return best, best_cut


@compiled_step
def fill_table(
    resample: Resample,
    node: np.ndarray,
    n_present: int,
    gene_starts: np.ndarray,
    n_lanes: int,
    table: np.ndarray,
) -> None:
    """Add each sample's copies to the row of its class and rank, in an empty table."""
    ranks, samples, copies = resample
    for row in range(n_present):
        class_start = unsigned(row * len(samples))
        for place in range(unsigned(node[row, START]), unsigned(node[row, STOP])):
            sample = samples[place]
            weight = np.float32(copies[sample])
            for lane in range(unsigned(n_lanes)):
                rank = unsigned(ranks[gene_starts[lane] + sample])
                table[(class_start + rank) * _WIDTH + lane] += weight


@compiled_step
def walk_table(
    table: np.ndarray, n_ranks: int, node: np.ndarray, summary: Summary, passed: np.ndarray
) -> tuple[Lanes, Lanes]:
    """Try the cut after each rank, and empty the table on the way."""
    n_present = summary.n_present
    zero = best = best_cut = cut = each(0)
    total = each(summary.weight)
    for row in range(n_present):
        store(passed, row, zero)
    for rank in range(n_ranks):
        left = left_squares = right_squares = zero
        for row in range(n_present):
            on_left = load(passed, row) + load(table, row * n_ranks + rank)
            on_right = each(node[row, WEIGHT]) - on_left
            store(passed, row, on_left)
            store(table, row * n_ranks + rank, zero)
            left = left + on_left
            left_squares = left_squares + on_left * on_left
            right_squares = right_squares + on_right * on_right
        purity = _purity(left, total - left, left_squares, right_squares)
        best_cut = if_greater(purity, best, cut, best_cut)
        best = if_greater(purity, best, purity, best)
        cut = cut + each(1)
    return best, best_cut


@compiled_step
def walk_two_classes(table: np.ndarray, n_ranks: int, node: np.ndarray) -> tuple[Lanes, Lanes]:
    """The walk in half the operations, for classes of the weights A and B.

    The purity is then (A² + B² + 2 e² / (L R)) / (A + B), where e = l_1 B - l_2 A.
    """
    first_total = each(node[0, WEIGHT])
    second_total = each(node[1, WEIGHT])
    total = first_total + second_total
    zero = first = second = best_cut = cut = each(0)
    best = each(-1)
    for rank in range(n_ranks):
        first = first + load(table, rank)
        second = second + load(table, n_ranks + rank)
        store(table, rank, zero)
        store(table, n_ranks + rank, zero)
        left = first + second
        excess = first * second_total - second * first_total
        gain = excess * excess / (left * (total - left))
        best_cut = if_greater(gain, best, cut, best_cut)
        best = if_greater(gain, best, gain, best)
        cut = cut + each(1)
    purity = (first_total * first_total + second_total * second_total + best + best) / total
    return if_greater(zero, best, zero, purity), best_cut
