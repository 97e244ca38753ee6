"""Growing Breiman's random forest: Gini trees on resamples, divided until their leaves are pure.

Numba counts references to arrays in any function that calls others, which costs as much as a small
node. So `_grow` unpacks its arrays once, and calls every step itself.
"""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import compiled, compiled_step
from ..integers import signed, unsigned
from ..lanes.vector_type import WIDTH, lane_table, store
from .gini_search import compare_samples, fill_table, suits_walk, walk_table, walk_two_classes
from .nodes import Resample, Stack, divide, label_of_copy, plant, pop
from .resamples import draw_resamples
from .split_mix import random_below
from .voting import Trees

_PURITY, _CUT = range(2)  # The rows of `_Room.found`.


class _Draws(NamedTuple):
    """How often each tree draws each sample, and where each class ends among the samples."""

    copies: np.ndarray
    class_stops: np.ndarray


class _Splits(NamedTuple):
    """`Trees` as they grow. In place of a threshold, a node has the ranks on its two sides."""

    roots: np.ndarray
    children: np.ndarray
    genes: np.ndarray
    sides: np.ndarray


class _Lottery(NamedTuple):
    """The genes to draw from, how many a node tries, and the state of the random numbers."""

    genes: np.ndarray
    n_tried: int
    state: np.ndarray


class _Cut(NamedTuple):
    """Samples up to this rank in this gene go left. A purity of 0 means that there is no cut."""

    gene: int
    rank: int
    purity: float


class _Room(NamedTuple):
    """Arrays to work in."""

    node: np.ndarray
    """The node at hand."""
    links: np.ndarray
    """Where each stacked node hangs: twice its parent's number, plus 1 for a right child."""
    tried: np.ndarray
    """Where each lane's gene starts in `Resample.ranks`."""
    node_ranks: np.ndarray
    """For the comparison: each of the node's samples' ranks in the tried genes."""
    node_copies: np.ndarray
    """For the comparison: its copies, in every lane."""
    table: np.ndarray
    """For the walk: the weight of each class at each rank. It is empty between searches."""
    passed: np.ndarray
    """For the walk: each class's weight so far."""
    found: np.ndarray
    """Each lane's best purity and cut."""


class ForestGrower:
    """Ranks the genes and draws the resamples once, for forests on any subset of the genes.

    `draw_resamples` explains `chances` and `admissions`.
    """

    def __init__(
        self,
        values: np.ndarray,
        labels: np.ndarray,
        chances: np.ndarray,
        admissions: np.ndarray,
        n_trees: int,
        seed: int,
    ) -> None:
        n_samples = len(labels)
        class_stops = np.bincount(labels).cumsum()
        n_classes = len(class_stops)
        by_class = labels.argsort(kind="stable")
        ranks, self._levels = _rank(np.ascontiguousarray(values[by_class].T))
        generator = np.random.default_rng(seed)
        copies = draw_resamples(chances[by_class], admissions[by_class], n_trees, generator)
        self._draws = _Draws(copies, class_stops)
        self._state = generator.integers(2**64, size=1, dtype=np.uint64)

        whole = np.int16 if n_samples < 2**15 else np.int32  # Holds any rank or weight.
        self._resample = Resample(
            ranks.ravel().astype(whole),
            np.empty(n_samples, np.uint32),
            np.empty(n_samples, np.int32),
        )
        self._stack = Stack(np.empty((n_samples, n_classes, 4), int), np.empty(n_samples, int))
        self._room = _Room(
            node=np.empty((n_classes, 4), int),
            links=np.empty(n_samples, int),
            tried=np.empty(WIDTH, np.uint64),
            node_ranks=lane_table(n_samples, whole).ravel(),
            node_copies=lane_table(n_samples, whole).ravel(),
            table=lane_table(n_classes * n_samples).ravel(),
            passed=lane_table(n_classes),
            found=lane_table(2),
        )
        self._splits = _empty_splits(n_trees, int(np.count_nonzero(copies)), n_classes)

    def grow(self, genes: np.ndarray, n_tried: int) -> tuple[Trees, np.ndarray]:
        """A forest on some of the first columns, and each one's decrease in Gini impurity."""
        lottery = _Lottery(genes.astype(np.int64), n_tried, self._state.copy())
        gains = np.zeros(genes.max() + 1)
        size = _grow(
            self._draws, lottery, self._resample, self._stack, self._room, self._splits, gains
        )
        roots, children, split_genes, sides = self._splits
        split_genes = split_genes[:size].copy()
        below, above = self._levels.take(split_genes * self._levels.shape[1] + sides[:, :size])
        thresholds = _round_between(below, above)
        thresholds[: len(self._draws.class_stops)] = 0  # The leaves need none.
        # Rounding can leave a gene that gains nothing a little below 0.
        return Trees(roots.copy(), children[:size].copy(), split_genes, thresholds), gains.clip(0)


def _rank(by_gene: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each value's rank in its gene, and the sorted values. Ties share their first's rank."""
    order = by_gene.argsort(axis=1)
    levels = np.take_along_axis(by_gene, order, axis=1)
    sorted_ranks = np.zeros(by_gene.shape, np.int32)
    is_new = levels[:, 1:] > levels[:, :-1]
    sorted_ranks[:, 1:] = np.where(is_new, np.arange(1, by_gene.shape[1]), 0)
    ranks = np.empty_like(sorted_ranks)
    np.put_along_axis(ranks, order, np.maximum.accumulate(sorted_ranks, axis=1), axis=1)
    return ranks, levels


def _empty_splits(n_trees: int, most_splits: int, n_classes: int) -> _Splits:
    """The shared leaves, and room for the splits. Room that stays unused takes no memory."""
    size = n_classes + most_splits
    children = np.empty((size, 2), np.intp)
    children[:n_classes] = np.arange(n_classes)[:, None]
    genes = np.zeros(size, np.intp)
    return _Splits(np.empty(n_trees, np.intp), children, genes, np.zeros((2, size), np.int32))


def _round_between(below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """Numbers with few binary digits, each within an eighth of its gap from the middle.

    Exact midpoints would give the samples away, since those of three values determine all three.
    """
    middles = below / 2 + above / 2
    _, exponents = np.frexp(above / 8 - below / 8)
    rounded = np.ldexp(np.rint(np.ldexp(middles, -exponents)), exponents)
    # No number lies between two neighbouring floats.
    return np.where((below <= rounded) & (rounded < above), rounded, below)


@compiled
def _grow(
    draws: _Draws,
    lottery: _Lottery,
    resample: Resample,
    stack: Stack,
    room: _Room,
    trees: _Splits,
    gains: np.ndarray,
) -> int:
    """Grow every tree, depth first. Return the number of nodes."""
    copies, class_stops = draws
    genes, n_tried, state = lottery
    node, links, tried, node_ranks, node_copies, table, passed, found = room
    n_ranks = copies.shape[1]
    size = len(class_stops)
    for tree in range(len(copies)):
        plant(resample, copies[tree], class_stops, stack)
        links[0] = -1
        top = signed(0)
        while top >= 0:
            summary = pop(stack, top, node)
            n_present = summary.n_present

            # Any gene that varies divides two samples perfectly, so the first such would win.
            n_wanted = 1 if summary.size == 2 else n_tried
            # Further genes are drawn only while all have been constant in this node.
            best = _Cut(0, 0, 0.0)
            n_seen = signed(0)
            while n_present > 1 and n_seen < (n_wanted if best.purity > 0 else len(genes)):
                n_lanes = _draw_genes(genes, n_seen, n_wanted, state, n_ranks, tried)
                if not suits_walk(summary, n_ranks):
                    lanes = compare_samples(
                        resample, node, summary, tried, n_lanes, node_ranks, node_copies
                    )
                else:
                    fill_table(resample, node, n_present, tried, n_lanes, table)
                    if n_present == 2:
                        lanes = walk_two_classes(table, n_ranks, node)
                    else:
                        lanes = walk_table(table, n_ranks, node, summary, passed)
                best = _better_cut(best, lanes, genes, n_seen, n_lanes, found)
                n_seen += n_lanes

            if best.purity == 0:
                # If no gene tells a leaf's classes apart, a random one of its copies decides.
                label = label_of_copy(node, random_below(summary.weight, state))
                _hang(trees, tree, links[top], label)
                top -= 1
                continue
            below, above = divide(resample, node, n_present, best.gene, best.rank, stack, top)
            gains[best.gene] += best.purity - summary.squares / summary.weight
            _add_split(trees, size, best.gene, below, above)
            _hang(trees, tree, links[top], size)
            links[top] = 2 * size
            links[top + 1] = 2 * size + 1
            size += 1
            top += 1
    return size


@compiled_step
def _draw_genes(
    genes: np.ndarray,
    n_seen: int,
    n_wanted: int,
    state: np.ndarray,
    n_ranks: int,
    tried: np.ndarray,
) -> int:
    """Shuffle more genes to the front, so that a node draws none twice. Return how many."""
    n_lanes = max(1, min(WIDTH, n_wanted - n_seen))
    for lane in range(n_lanes):
        front = n_seen + lane
        drawn = unsigned(front + random_below(len(genes) - front, state))
        gene = genes[drawn]
        genes[drawn] = genes[unsigned(front)]
        genes[unsigned(front)] = gene
        tried[lane] = gene * n_ranks
    return n_lanes


@compiled_step
def _better_cut(
    best: _Cut, lanes: Any, genes: np.ndarray, n_seen: int, n_lanes: int, found: np.ndarray
) -> _Cut:
    """The purest of `best` and the cuts that a search found. The earliest wins a tie."""
    store(found, _PURITY, lanes[_PURITY])
    store(found, _CUT, lanes[_CUT])
    for lane in range(n_lanes):
        purity = np.float64(found[_PURITY, lane])
        if purity > best.purity:
            best = _Cut(genes[unsigned(n_seen + lane)], int(found[_CUT, lane]), purity)
    return best


@compiled_step
def _add_split(trees: _Splits, number: int, gene: int, below: int, above: int) -> None:
    trees.genes[number] = gene
    trees.sides[0, number] = below
    trees.sides[1, number] = above


@compiled_step
def _hang(trees: _Splits, tree: int, link: int, number: int) -> None:
    """Make a node the child that `link` names, or the root."""
    if link < 0:
        trees.roots[tree] = number
    else:
        trees.children[link // 2, link % 2] = number
