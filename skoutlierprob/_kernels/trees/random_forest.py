"""Fully grown Gini trees, without sorting.

Each gene is ranked once, so no node ever sorts: it drops its samples into a table of ranks ×
genes, and walks down that table with one gene in each vector lane. A small node first closes
the gaps between its ranks, by counting bits, so that its walk is short.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import compiled
from ..lanes.vector_type import WIDTH, each, if_greater, lane_table, load, store
from . import voting


class Trees(NamedTuple):
    """All nodes of a forest. A right child follows the left one, and a leaf is its own child."""

    roots: np.ndarray
    child: np.ndarray
    gene: np.ndarray
    threshold: np.ndarray
    class_weights: np.ndarray
    """Nodes × classes: how many drawn samples reached the node."""


def grow_forest(
    values: np.ndarray,
    labels: np.ndarray,
    n_classes: int,
    chances: np.ndarray,
    n_trees: int,
    n_tried: int,
    seed: int,
) -> Trees:
    """Grow trees on resamples drawn with these chances, trying `n_tried` genes at each node."""
    n, n_genes = values.shape
    by_gene = np.array(values.T, order="C")
    ranks = np.empty((n_genes, n), np.uint32)
    labels = labels.astype(np.uint32)
    _rank(by_gene, by_gene.argsort(axis=1), ranks)
    cumulative = chances.cumsum()
    room = 2 * n * n_trees
    trees = Trees(
        roots=np.empty(n_trees, np.uint32),
        child=np.empty(room, np.uint32),
        gene=np.empty(room, np.uint32),
        threshold=np.empty(room),
        class_weights=np.empty((room, n_classes), np.int32),
    )
    size = _grow(
        by_gene,
        ranks,
        labels,
        cumulative / cumulative[-1],
        n_tried,
        np.array([seed], np.uint64),
        *trees,
        genes=np.arange(n_genes, dtype=np.uint32),
        copies=np.empty(n, np.float32),
        members=np.empty(n, np.uint32),
        spans=np.empty((2 * n, 2), np.uint32),
        slots=np.empty(n_classes, np.uint32),
        present=np.empty(n_classes, np.float32),
        places=np.empty((WIDTH, n), np.uint32),
        words=np.empty((2, n // 64 + 1), np.uint64),
        table=lane_table(n * n_classes),
        walk=lane_table(n_classes + 2),
    )
    return Trees(trees.roots, *(nodes[:size].copy() for nodes in trees[1:]))


def forest_probabilities(trees: Trees, values: np.ndarray) -> np.ndarray:
    """The mean over trees of the class shares in each sample's leaf."""
    votes = np.zeros((len(values), trees.class_weights.shape[1]))
    # Read-only arrays, as joblib makes them, would be compiled for a second time.
    values, *nodes = (np.require(part, requirements=("C", "W")) for part in (values, *trees))
    _vote(values, *Trees(*nodes), np.empty(len(values), np.uint32), votes)
    return votes / len(trees.roots)


@compiled
def _uniform(state: np.ndarray) -> float:
    """SplitMix64: the same stream on every platform, and no generator shared between threads."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits >> np.uint64(11)) * 2.0**-53


@compiled
def _rank(by_gene: np.ndarray, order: np.ndarray, ranks: np.ndarray) -> None:
    """Ties share a rank."""
    for gene in range(len(by_gene)):
        rank, previous = -1, -np.inf
        for sample in order[gene]:
            rank += by_gene[gene, sample] > previous
            previous = by_gene[gene, sample]
            ranks[gene, sample] = rank


@compiled
def _count_bits(word: np.uint64) -> np.uint64:
    """The compiler knows this pattern, and makes it one instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


@compiled
def _close_gaps(places: np.ndarray, lane: int, size: int, words: np.ndarray) -> None:
    """Replace one lane's ranks by their ranks among themselves."""
    one, six, low = np.uint64(1), np.uint64(6), np.uint64(63)
    for word in range(words.shape[1]):
        words[0, word] = 0
    for position in range(size):
        rank = np.uint64(places[lane, position])
        words[0, rank >> six] |= one << (rank & low)
    passed = np.uint64(0)
    for word in range(words.shape[1]):
        words[1, word] = passed
        passed += _count_bits(words[0, word])
    for position in range(size):
        rank = np.uint64(places[lane, position])
        below = words[0, rank >> six] & ((one << (rank & low)) - one)
        places[lane, position] = words[1, rank >> six] + _count_bits(below)


@compiled
def _draw(
    cumulative: np.ndarray, state: np.ndarray, copies: np.ndarray, members: np.ndarray
) -> int:
    """Draw a resample: each sample's copies, the drawn samples, and how many those are."""
    n = len(copies)
    for sample in range(n):
        copies[sample] = 0
    for _ in range(n):
        draw = _uniform(state)
        sample = int(draw * n)  # Right at once when all chances are equal.
        while cumulative[sample] <= draw:
            sample += 1
        while sample > 0 and cumulative[sample - 1] > draw:
            sample -= 1
        copies[sample] += 1
    n_drawn = 0
    for sample in range(n):
        members[n_drawn] = sample
        n_drawn += copies[sample] > 0
    return n_drawn


@compiled
def _walk_table(
    table: np.ndarray, n_ranks: int, totals: np.ndarray, n_classes: int, walk: np.ndarray
) -> None:
    """Empty the table. End `walk` with each lane's best gain and the last rank on its left.

    A split lowers the Gini impurity by the squared excess of each class on its left, over the
    product of the two sides' weights. A lane that cannot be split keeps a gain of -1.
    """
    zero, one = each(0), each(1)
    weight = zero
    for label in range(n_classes):
        store(walk, label, zero)
        weight = weight + each(totals[label])
    # The first two classes' running sums stay in registers, the others' in `walk`.
    first = second = rank = best_rank = zero
    first_total, second_total, best = each(totals[0]), each(totals[1]), each(-1)
    for position in range(n_ranks):
        row = position * n_classes
        first, second = first + load(table, row), second + load(table, row + 1)
        store(table, row, zero)
        store(table, row + 1, zero)
        left = first + second
        for label in range(2, n_classes):
            store(walk, label, load(walk, label) + load(table, row + label))
            store(table, row + label, zero)
            left = left + load(walk, label)
        first_excess = first * weight - first_total * left
        second_excess = second * weight - second_total * left
        squares = first_excess * first_excess + second_excess * second_excess
        for label in range(2, n_classes):
            excess = load(walk, label) * weight - each(totals[label]) * left
            squares = squares + excess * excess
        gain = squares / (left * (weight - left))  # NaN, and never best, if a side is empty.
        best_rank = if_greater(gain, best, rank, best_rank)
        best, rank = if_greater(gain, best, gain, best), rank + one
    store(walk, len(walk) - 2, best)
    store(walk, len(walk) - 1, best_rank)


@compiled
def _grow(
    by_gene: np.ndarray,
    ranks: np.ndarray,
    labels: np.ndarray,
    cumulative: np.ndarray,
    n_tried: int,
    state: np.ndarray,
    roots: np.ndarray,
    child: np.ndarray,
    gene_of: np.ndarray,
    threshold: np.ndarray,
    class_weights: np.ndarray,
    genes: np.ndarray,
    copies: np.ndarray,
    members: np.ndarray,
    spans: np.ndarray,
    slots: np.ndarray,
    present: np.ndarray,
    places: np.ndarray,
    words: np.ndarray,
    table: np.ndarray,
    walk: np.ndarray,
) -> int:
    n_genes, n_classes = len(genes), class_weights.shape[1]
    size = 0
    for tree in range(len(roots)):
        # Each node owns a span of `members`. Nodes are split in the order of their making.
        root = node = roots[tree] = size
        spans[0, 0], spans[0, 1] = 0, _draw(cumulative, state, copies, members)
        size += 1
        while node < size:
            first, stop = spans[node - root, 0], spans[node - root, 1]
            here, totals = members[first:stop], class_weights[node]
            for label in range(n_classes):
                totals[label] = 0
            for sample in here:
                totals[labels[sample]] += np.int32(copies[sample])
            # The table has rows only for the classes that are here.
            n_present = 0
            for label in range(n_classes):
                slots[label], present[n_present] = n_present, totals[label]
                n_present += totals[label] > 0
            is_small = len(here) * min(WIDTH, n_tried) < (len(labels) - len(here)) * n_present

            best, best_gene, last_left, n_seen = -1.0, np.uint32(0), 0, 0
            # Beyond `n_tried`, go on only while every gene so far was constant here.
            while n_present > 1 and n_seen < n_genes and (n_seen < n_tried or best < 0):
                n_lanes = max(1, min(WIDTH, min(n_tried, n_genes) - n_seen))
                for lane in range(n_lanes):
                    place = n_seen + lane
                    pick = place + int(_uniform(state) * (n_genes - place))
                    genes[pick], genes[place] = genes[place], genes[pick]
                for lane in range(n_lanes):
                    gene = genes[np.uint64(n_seen + lane)]
                    for position in range(len(here)):
                        places[lane, position] = ranks[gene, here[position]]
                    if is_small:
                        _close_gaps(places, lane, len(here), words)
                for position in range(len(here)):
                    slot, weight = slots[labels[here[position]]], copies[here[position]]
                    for lane in range(n_lanes):
                        table[np.uint64(places[lane, position] * n_present + slot), lane] += weight
                _walk_table(table, len(here) if is_small else len(labels), present, n_present, walk)
                winner = -1
                for lane in range(n_lanes):
                    if walk[n_classes, lane] > best:
                        best, winner = walk[n_classes, lane], lane
                if winner >= 0:
                    best_gene, place = genes[n_seen + winner], int(walk[n_classes + 1, winner])
                    for position in range(len(here)):
                        if places[winner, position] == place:
                            last_left = ranks[best_gene, here[position]]
                n_seen += n_lanes

            child[node], gene_of[node], threshold[node] = node, best_gene, np.inf
            if best >= 0:
                n_left, below, above = 0, -np.inf, np.inf
                for position in range(len(here)):
                    sample = here[position]
                    goes_left = ranks[best_gene, sample] <= last_left
                    below = max(below, by_gene[best_gene, sample] if goes_left else -np.inf)
                    above = min(above, np.inf if goes_left else by_gene[best_gene, sample])
                    here[position], here[n_left] = here[n_left], sample
                    n_left += goes_left
                halfway = below / 2 + above / 2
                child[node], threshold[node] = size, halfway if halfway < above else below
                spans[size - root, 0], spans[size - root, 1] = first, first + n_left
                spans[size - root + 1, 0], spans[size - root + 1, 1] = first + n_left, stop
                size += 2
            node += 1
    return size


@compiled
def _vote(
    values: np.ndarray,
    roots: np.ndarray,
    child: np.ndarray,
    gene_of: np.ndarray,
    threshold: np.ndarray,
    class_weights: np.ndarray,
    nodes: np.ndarray,
    votes: np.ndarray,
) -> None:
    for root in roots:
        for sample in range(len(values)):
            nodes[sample] = root
        # All samples descend together, which leaves the processor no branch to guess wrongly.
        moved = True
        while moved:
            moved = False
            for sample in range(len(values)):
                node = nodes[sample]
                nodes[sample] = child[node] + (values[sample, gene_of[node]] > threshold[node])
                moved |= nodes[sample] != node
        for sample in range(len(values)):
            weight = 0
            for label in range(votes.shape[1]):
                weight += class_weights[nodes[sample], label]
            for label in range(votes.shape[1]):
                votes[sample, label] += class_weights[nodes[sample], label] / weight


class ForestGrower:
    def __init__(self, values, labels, chances, n_draws, n_trees, seed):
        self.values, self.rest = values, (labels, labels.max() + 1, chances, n_trees)
        self.seed = seed

    def grow(self, genes, n_tried):
        roots, child, gene, threshold, weights = grow_forest(self.values[:, genes], *self.rest, n_tried, self.seed)
        k = weights.shape[1]
        purity = np.square(weights, dtype=float).sum(axis=1) / weights.sum(axis=1)
        split = np.flatnonzero(child != np.arange(len(child)))
        gains = purity[child[split]] + purity[child[split] + 1] - purity[split]
        number = weights.argmax(axis=1)
        number[split] = k + np.arange(len(split))
        children = np.vstack([np.arange(k).repeat(2).reshape(k, 2), number[child[split, None] + np.arange(2)]])
        used = genes[gene[split]]
        trees = voting.Trees(number[roots], children, np.r_[np.zeros(k, int), used], np.r_[np.zeros(k), threshold[split]])
        return trees, np.bincount(used, gains, len(genes))
