"""Replicates: mutual nearest neighbours that share what no other sample has.

With each gene centred, d(i, j) is one minus the correlation of samples i and j. The usual distance
u(i) is that to i's third neighbour, or to the first one beyond a tight set of lanes. Two samples
are candidates if each has the other within that neighbour, and d(i, j) is well under √(u(i) u(j)).

Samples at the far end of a shared factor pass that test, and so do outliers with a shared fault.
So each sample is also rebuilt from the others, without its candidates. What is left is its own
variance. Unrelated samples differ by at least the sum of theirs, and replicates by less.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..linalg.geometry import Geometry
from ..ridge.held_out_weights import HeldOutRidge
from ..statistics.thinning import spaced

# Of d to the usual distance. Most tissues that were run twice have from 0.1 to 0.7.
_LARGEST_RATIO = 0.75
# Of the squared distance to the sum of the own variances. Unrelated samples have 1 or more.
_LARGEST_OWN_RATIO = 0.85
_USUAL_NEIGHBOUR = 3  # The second may be a triplicate, or another sample of the same donor.
# A larger set must stand out by this much, since a subtype can reach the ratio of a pair.
_TIGHT_SET_RATIO = 0.3
_LARGEST_SET = 8  # The lanes of a flow cell.
_SETS_A_COHORT = 6  # A tight set that holds more than one in so many samples is a class.
_FEWEST_SAMPLES = 8  # In three against three, the third neighbour is of another class.
# In few dimensions, near neighbours are chance, and no variance is a sample's own. A small panel's
# replicates must be all but copies.
_FEWEST_GENES = 20
_LARGEST_PANEL = 100
_LARGEST_RATIO_IN_PANEL = 0.1
_FEWEST_SETS_A_CLASS = 3
_PENALTY = 0.03  # Of the ridge, times the total variance: as for the residuals of outliers.
_LARGEST_CORE = 300  # Ample to learn the factors that a cohort shares.
_BLOCK_VALUES = 2**16


class Pairs(NamedTuple):
    """Positions of replicates, and the ratio of their distance to the usual one."""

    first: np.ndarray
    second: np.ndarray
    ratios: np.ndarray

    def subset(self, kept: np.ndarray) -> "Pairs":
        return Pairs(self.first[kept], self.second[kept], self.ratios[kept])


NO_PAIRS = Pairs(np.empty(0, int), np.empty(0, int), np.empty(0))


class _Correlations:
    """Inner products of samples, after each gene and then each sample has been centred."""

    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.everyone = np.arange(geometry.n_cohort)
        shares = np.full((geometry.n_cohort, 1), 1 / geometry.n_cohort)
        with_mean = geometry.mix(self.everyone, self.everyone, shares)[:, 0]
        self.shifts = with_mean - with_mean.mean() / 2
        # A sample's overall level tells how much was measured, and not whose material it was.
        levels = geometry.values.mean(axis=1, dtype=float)
        self.levels = (levels - levels.mean()) * np.sqrt(geometry.n_genes) / geometry.unit
        squares = geometry.squared_norms - 2 * self.shifts - self.levels**2
        self.lengths = np.sqrt(np.maximum(squares, 1e-12))

    def nearest(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's nearest others, in order, and the correlation distances to them."""
        n = len(self.everyone)
        neighbours = np.empty((n, count), int)
        distances = np.empty((n, count))
        for rows in np.array_split(self.everyone, 1 + n * n // max(_BLOCK_VALUES, 16 * n)):
            products = self.geometry.products(rows, self.everyone)
            products -= self.shifts + self.shifts[rows, None]
            products -= np.outer(self.levels[rows], self.levels)
            block = 1 - products / self.lengths / self.lengths[rows, None]
            block[np.arange(len(rows)), rows] = np.inf
            nearest = np.argpartition(block, count, axis=1)[:, :count]
            found = np.take_along_axis(block, nearest, axis=1)
            neighbours[rows] = np.take_along_axis(nearest, found.argsort(axis=1), axis=1)
            distances[rows] = np.sort(found, axis=1)
        distances[distances < 1e-9] = 0  # Exact copies differ by rounding alone.
        return neighbours, distances


def replicate_pairs(geometry: Geometry, labels: np.ndarray | None) -> Pairs:
    """Every pair of replicates, with the earlier sample first."""
    n = geometry.n_cohort
    if n < _FEWEST_SAMPLES or geometry.n_genes < _FEWEST_GENES:
        return NO_PAIRS
    largest_set = int(np.clip(n // _SETS_A_COHORT, 2, _LARGEST_SET))
    correlations = _Correlations(geometry)
    pairs, distances = _candidates(correlations, largest_set)
    if geometry.n_genes < _LARGEST_PANEL:
        pairs = pairs.subset(pairs.ratios < _LARGEST_RATIO_IN_PANEL)
    elif len(pairs.first):
        pairs = pairs.subset(_share_own_variance(correlations, pairs, distances))

    sets = join_groups(np.arange(n), pairs)
    is_replicate = np.bincount(sets)[sets] <= largest_set
    if labels is not None:
        is_replicate &= ~_in_collapsed_class(sets, labels)
    return pairs.subset(is_replicate[pairs.first] | is_replicate[pairs.second])


def join_groups(groups: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Merge the groups, numbered from 0, that hold the two samples of a pair."""
    if len(pairs.first) == 0:
        return groups
    n_groups = groups.max() + 1
    ends = (groups[pairs.first], groups[pairs.second])
    links = coo_array((np.ones(len(pairs.first)), ends), shape=(n_groups, n_groups))
    return connected_components(links, directed=False)[1][groups].astype(int)


def _candidates(correlations: _Correlations, largest_set: int) -> tuple[Pairs, np.ndarray]:
    """Mutual neighbours that are much nearer than usual, and their correlation distances."""
    neighbours, distances = correlations.nearest(max(largest_set, _USUAL_NEIGHBOUR))
    n = len(neighbours)
    n_near = np.full(n, _USUAL_NEIGHBOUR - 1)
    for count in range(_USUAL_NEIGHBOUR, largest_set):
        n_near[distances[:, count - 1] < _TIGHT_SET_RATIO * distances[:, count]] = count
    usual = distances[np.arange(n), n_near]

    first, ranks = np.nonzero(np.arange(neighbours.shape[1]) < n_near[:, None])
    second = neighbours[first, ranks]
    is_mutual = np.isin(first * n + second, second * n + first)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = distances[first, ranks] / np.sqrt(usual[first] * usual[second])
    kept = is_mutual & (first < second) & (ratios < _LARGEST_RATIO)
    return Pairs(first, second, ratios).subset(kept), distances[first, ranks][kept]


def _share_own_variance(
    correlations: _Correlations, pairs: Pairs, distances: np.ndarray
) -> np.ndarray:
    lengths = correlations.lengths
    sets = join_groups(correlations.everyone, pairs)
    if sets.max() == 0:
        return np.zeros(len(distances), dtype=bool)
    core = spaced(lengths.argsort(), _LARGEST_CORE)
    penalty = _PENALTY * np.median(lengths) ** 2
    left, leverages = HeldOutRidge(correlations.geometry, core, sets, penalty).residuals()
    own_variances = left / (1 + leverages)
    # Outliers with a shared fault have a large own variance, and must pass at the usual one.
    own_variances = np.minimum(own_variances, np.median(own_variances))

    first_lengths = lengths[pairs.first]
    second_lengths = lengths[pairs.second]
    squares = (first_lengths - second_lengths) ** 2 + 2 * first_lengths * second_lengths * distances
    return squares < _LARGEST_OWN_RATIO * (own_variances[pairs.first] + own_variances[pairs.second])


def _in_collapsed_class(sets: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Samples of classes whose supposed replicates would leave too few independent samples."""
    class_of_each_set = np.unique(np.column_stack([labels, sets]), axis=0)[:, 0]
    return np.bincount(class_of_each_set)[labels] < _FEWEST_SETS_A_CLASS
