"""Replicates, as mutual nearest neighbours that are far nearer than the next ones.

With each gene centred, d(i, j) is one minus the correlation of samples i and j. The
usual distance u(i) is that to i's third neighbour, or to the first one beyond a tight set of
lanes. Two samples are replicates if each has the other within that neighbour, and

    d(i, j) < _LARGEST_RATIO × √(u(i) u(j)).

Outliers that share a fault pass that test too, as all else is far from them. But they are no nearer
to each other than unrelated samples are, so a pair must also be close in plain distance.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..linalg.geometry import Geometry

# Tissues run twice have ratios from 0.1 to about 0.55, and unrelated donors seldom under 0.6.
_LARGEST_RATIO = 0.57
# Of the cohort's typical squared distance to the usual neighbour. Unrelated samples have about 1.
_LARGEST_PLAIN_RATIO = 0.7
_USUAL_NEIGHBOUR = 3  # The second may be a triplicate, or another sample of the same donor.
# A larger set must stand out by this much more, since a subtype can reach the ratio of a pair.
_TIGHT_SET_RATIO = 0.3
_LARGEST_SET = 8  # The lanes of a flow cell.
_SETS_A_COHORT = 6  # A tight set that holds more than one in so many samples is a class.
_FEWEST_SAMPLES = 8  # In three against three, the third neighbour is of another class.
_FEWEST_GENES = 100  # In few dimensions, near neighbours are chance.
_FEWEST_SETS_A_CLASS = 3
_BLOCK_ROWS = 256


class Pairs(NamedTuple):
    """Positions of replicates, and the ratio of their distance to the usual one."""

    first: np.ndarray
    second: np.ndarray
    ratios: np.ndarray

    def subset(self, kept: np.ndarray) -> "Pairs":
        return Pairs(self.first[kept], self.second[kept], self.ratios[kept])


def replicate_pairs(geometry: Geometry, labels: np.ndarray | None) -> Pairs:
    """Every pair of replicates, with the earlier sample first."""
    n = geometry.n_cohort
    if n < _FEWEST_SAMPLES or geometry.n_genes < _FEWEST_GENES:
        return Pairs(np.empty(0, int), np.empty(0, int), np.empty(0))
    largest_set = int(np.clip(n // _SETS_A_COHORT, 2, _LARGEST_SET))
    neighbours, distances, lengths = _nearest(geometry, max(largest_set, _USUAL_NEIGHBOUR))

    n_near = np.full(n, _USUAL_NEIGHBOUR - 1)
    for count in range(_USUAL_NEIGHBOUR, largest_set):
        n_near[distances[:, count - 1] < _TIGHT_SET_RATIO * distances[:, count]] = count
    usual = distances[np.arange(n), n_near]

    first, ranks = np.nonzero(np.arange(neighbours.shape[1]) < n_near[:, None])
    second = neighbours[first, ranks]
    is_mutual = np.isin(first * n + second, second * n + first)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = distances[first, ranks] / np.sqrt(usual[first] * usual[second])
    plain = (lengths[:, None] - lengths[neighbours]) ** 2
    plain += 2 * lengths[:, None] * lengths[neighbours] * distances
    is_close = plain[first, ranks] < _LARGEST_PLAIN_RATIO * np.median(plain[np.arange(n), n_near])
    pairs = Pairs(first, second, ratios)
    pairs = pairs.subset(is_mutual & is_close & (first < second) & (ratios < _LARGEST_RATIO))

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


def _nearest(geometry: Geometry, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sample's nearest others, in order, the distances to them, and its centred length."""
    everyone = np.arange(geometry.n_cohort)
    shares = np.full((len(everyone), 1), 1 / len(everyone))
    with_mean = geometry.mix(everyone, everyone, shares)[:, 0]
    shifts = with_mean - with_mean.mean() / 2
    # A sample's overall level tells how much was measured, and not whose material it was.
    levels = geometry.values.mean(axis=1, dtype=float)
    levels = (levels - levels.mean()) * np.sqrt(geometry.n_genes) / geometry.unit
    lengths = np.sqrt(np.maximum(geometry.squared_norms - 2 * shifts - levels**2, 1e-12))
    neighbours = np.empty((len(everyone), count), int)
    distances = np.empty((len(everyone), count))
    for start in range(0, len(everyone), _BLOCK_ROWS):
        rows = everyone[start : start + _BLOCK_ROWS]
        centred = geometry.products(rows, everyone) - shifts - shifts[rows, None]
        centred -= np.outer(levels[rows], levels)
        block = 1 - centred / lengths / lengths[rows, None]
        block[np.arange(len(rows)), rows] = np.inf
        nearest = np.argpartition(block, np.arange(count), axis=1)[:, :count]
        neighbours[rows] = nearest
        distances[rows] = np.take_along_axis(block, nearest, axis=1)
    distances[distances < 1e-9] = 0  # Exact copies differ by rounding alone.
    return neighbours, distances, lengths


def _in_collapsed_class(sets: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Samples of classes whose supposed replicates would leave too few independent samples."""
    class_of_each_set = np.unique(np.column_stack([labels, sets]), axis=0)[:, 0]
    return np.bincount(class_of_each_set)[labels] < _FEWEST_SETS_A_CLASS
