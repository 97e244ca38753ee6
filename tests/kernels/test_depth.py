from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skoutlierprob._kernels.depth.bagplot import fit_bag
from skoutlierprob._kernels.depth.depth_regions import Cloud, depth_region
from skoutlierprob._kernels.depth.halfspace_depth import halfspace_depths, sweep


def cloud(seed):
    """Weighted integer points: on a small grid, full of ties, or spread wide with none."""
    rng = np.random.default_rng(seed)
    n, span = rng.integers(5, 22), (4, 8, 1000)[seed % 3]
    return rng.integers(span, size=(n, 2)), rng.integers(1, 4, n), span


def brute_force_depth(place, points, weights):
    """Least weight in an open halfplane, and the weight on the place, in exact arithmetic."""
    rays = [(x - place[0], y - place[1]) for x, y in points.tolist()]
    away = [(ray, weight) for ray, weight in zip(rays, weights, strict=True) if ray != (0, 0)]
    # Every halfplane equals one whose edge is turned by a hair from a line through a point.
    sides = [
        sum(
            weight
            for (x, y), weight in away
            if (side * (u * y - v * x), turn * (u * x + v * y)) > (0, 0)
        )
        for (u, v), _ in away
        for side in (1, -1)
        for turn in (1, -1)
    ]
    return min(sides, default=0), weights.sum() - sum(weight for _, weight in away)


def region_of(points, weights, depth):
    x, y = points.T.copy()
    lines = sweep(x, y, weights, np.array([depth]))[1]
    copies = np.sort(x.repeat(weights)), np.sort(y.repeat(weights))
    return depth_region(Cloud(x, y, weights, *copies), lines, depth)


def contains(region, place):
    return len(region) > 0 and (region[:, 2:4] @ place <= region[:, 4]).all()


@pytest.mark.parametrize("seed", range(45))
def test_depths_equal_brute_force(seed):
    points, weights, span = cloud(seed)
    expected = [1 + brute_force_depth(point, points, weights)[0] for point in points.tolist()]
    assert_array_equal(halfspace_depths(points / span, weights), expected)


@pytest.mark.parametrize("seed", range(30))
def test_regions_hold_exactly_the_places_of_that_depth(seed):
    points, weights, span = cloud(seed)
    if seed % 5 == 0:
        points[:, 1] = 2 * points[:, 0]
    regions = [region_of(points / span, weights, depth) for depth in range(1, weights.sum() + 1)]
    midpoints = [
        tuple(Fraction(a + b, 2) for a, b in zip(*pair, strict=True))
        for pair in combinations(points[:6].tolist(), 2)
    ]
    for place in [*points.tolist(), *midpoints, (-1, -2)]:
        depth = sum(brute_force_depth(place, points, weights))
        inside = [contains(region, np.array(place, dtype=float) / span) for region in regions]
        assert inside == [k <= depth for k in range(1, len(regions) + 1)]


@pytest.mark.parametrize("seed", range(45))
def test_bag_is_affine_invariant_and_ignores_row_order(seed):
    points, weights, _ = cloud(seed)
    rng = np.random.default_rng(seed)
    moved = points @ rng.normal(size=(2, 2)) * 10.0 ** rng.integers(-6, 7)
    moved += moved.std() * rng.normal(size=2)
    order = rng.permutation(len(points))
    expected = fit_bag(points.astype(float), weights).ratio(points.astype(float))
    ratios = fit_bag(moved[order], weights[order]).ratio(moved)
    assert_allclose(ratios, expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("seed", range(15))
def test_weights_equal_repeated_rows(seed):
    points, weights, _ = cloud(seed)
    points = points.astype(float)
    copies = np.repeat(points, weights, axis=0)
    expected = fit_bag(copies, np.ones(len(copies), int)).ratio(points)
    assert_allclose(fit_bag(points, weights).ratio(points), expected, atol=1e-6)


def test_bag_on_a_line_follows_the_one_dimensional_rule():
    x = np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 100.0])
    points = np.column_stack([x, 2 * x])
    # The centre is 5.5, and the bag ends at the quartiles, 3 and 8.
    assert_allclose(fit_bag(points, np.ones(10, int)).ratio(points), abs(x - 5.5) / 2.5, atol=1e-6)


def test_outline_lies_at_the_factor():
    points = np.random.default_rng(0).normal(size=(400, 2))
    bag = fit_bag(points, np.ones(400, int))
    assert_allclose(bag.ratio(bag.outline(2)), 2, rtol=1e-6)
    assert (bag.ratio(points) <= 1).mean() == pytest.approx(0.5, abs=0.02)


def test_depths_of_many_points_equal_a_count_over_all_lines():
    rng = np.random.default_rng(0)
    points, weights = rng.standard_t(2, (400, 2)) * [1, 0.02], rng.integers(1, 4, 400)
    for point, depth in zip(points, halfspace_depths(points, weights), strict=True):
        rays = points - point
        crosses = np.outer(rays[:, 0], rays[:, 1]) - np.outer(rays[:, 1], rays[:, 0])
        sides = np.minimum((crosses > 0) @ weights, (crosses < 0) @ weights)
        assert depth == 1 + sides[rays.any(axis=1)].min()


def test_centre_of_a_ring_is_found_far_beyond_the_deepest_point():
    angles = np.linspace(0, 2 * np.pi, 1001)[:-1]
    ring = np.column_stack([3 + np.cos(angles), np.sin(angles) - 2])
    ring[:30] += 5 * (ring[:30] - [3, -2])  # Moves the mean, but leaves every diameter as it is.
    assert_allclose(fit_bag(ring, np.ones(1000, int)).centre, [3, -2], atol=1e-6)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("jitter", [1e-10, 1e-9, 1e-8])
def test_near_copies_do_not_empty_a_region(seed, jitter):
    rng = np.random.default_rng(seed)
    spots = rng.normal(size=(8, 2)) if seed % 2 else np.outer(rng.normal(size=8), [1, 0.7])
    points = spots[rng.integers(8, size=150)] + jitter * rng.normal(size=(150, 2))
    # By the centrepoint theorem, some place has a third of the points as its depth.
    assert len(region_of(points, np.ones(150, int), 50))
