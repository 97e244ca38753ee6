"""The bag of a bagplot (Rousseeuw, Ruts and Tukey 1999), and how far points lie beyond it.

Let n be the total weight, n_k the weight of the points of depth k or more, and k the least depth
with n_k <= n / 2. The centre is the centroid of the deepest region that is not empty. Along each
ray from the centre, the bag's radius lies between those of the regions k and k - 1:

    r = r_k + (r_{k-1} - r_k) * (n / 2 - n_k) / (n_{k-1} - n_k)

If no point has depth k, or all points lie on one line, the bag is region k - 1.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import compiled
from .depth_regions import A, B, C, Cloud, X, Y, depth_region
from .halfspace_depth import RIGHT, RIGHT_OR_ON, TOLERANCE, sweep
from .shell_sort import sorted_copies

# Towards some points a tiny class's bag has no extent at all. They get this finite ratio, ten
# times the usual fence, since one infinity would swamp a sample's mean over all resamples.
_RATIO_WITHOUT_EXTENT = 20.0
# In units of the points' spread. It is a thousand times the margin by which regions are grown.
_NO_EXTENT = 1e-7
# It affects only speed: more depths make a sweep keep more lines, and fewer need more sweeps.
_DEPTHS_A_SWEEP = 48
_OUTLINE_ANGLES = 180


class Bag(NamedTuple):
    """A bag: along each ray from the centre, `share` of the way from one region to the next."""

    centre: np.ndarray
    unit: float
    inner: np.ndarray
    outer: np.ndarray
    """Polygons as `depth_region` gives them, around the centre and in units of `unit`."""
    share: float

    def ratio(self, points: np.ndarray) -> np.ndarray:
        """Each point's distance from the centre, over the bag's radius in its direction."""
        return _ratios(points, *self)

    def outline(self, factor: float = 1.0) -> np.ndarray:
        """Points around the bag inflated by `factor`, counter-clockwise."""
        corners = np.vstack([self.inner, self.outer])
        angles = np.union1d(
            np.arctan2(corners[:, Y], corners[:, X]), np.linspace(-np.pi, np.pi, _OUTLINE_ANGLES)
        )
        x, y = np.cos(angles), np.sin(angles)
        radii = factor * self.unit * _reach(x, y, self.inner, self.outer, self.share)
        return self.centre + np.column_stack([x * radii, y * radii])


def fit_bag(points: np.ndarray, weights: np.ndarray) -> Bag | None:
    """The bag of weighted points, or None if over half of the weight lies on one spot."""
    bag = _fit(points, weights)
    return None if bag is None else Bag(*bag)


@compiled
def _fit(
    points: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, float, np.ndarray, np.ndarray, float] | None:
    """The fields of a `Bag`."""
    cloud, middle_x, middle_y, unit = _standardise(points, weights)
    if unit == 0:
        return None
    total = len(cloud.sorted_x)
    depths = sweep(cloud.x, cloud.y, weights, np.empty(0, np.int64))[0]
    k, weight_within, weight_around, has_depth_k = _half_depth(depths, weights, total)
    reached, limit = _greatest_depth_bounds(depths, weights, total)

    # One sweep serves the bag's two regions and the first round of the search for the deepest.
    trials = _depths_to_sweep(k, reached, limit)
    lines = sweep(cloud.x, cloud.y, weights, trials)[1]
    outer = depth_region(cloud, lines, k - 1)
    # On a line the bag is a boxplot's box, which ends on data points.
    are_collinear = lines[0, RIGHT_OR_ON] - lines[0, RIGHT] == total
    has_inner = has_depth_k and not are_collinear
    inner = depth_region(cloud, lines, k if has_inner else k - 1)
    share = (total / 2 - weight_within) / (weight_around - weight_within) if has_inner else 1.0

    # Bisection: the regions of trials[:low] are not empty, and those of trials[high:] are.
    deepest = outer
    while True:
        low, high = 2, len(trials)
        while low < high:
            halfway = (low + high) // 2
            region = depth_region(cloud, lines, trials[halfway])
            if len(region):
                deepest = region
                reached = trials[halfway]
                low = halfway + 1
            else:
                limit = trials[halfway] - 1
                high = halfway
        if reached >= limit:
            break
        trials = _depths_to_sweep(k, reached, limit)
        lines = sweep(cloud.x, cloud.y, weights, trials)[1]

    centre = _centroid(deepest)
    _move_origin(inner, centre)
    _move_origin(outer, centre)
    centre[X] = middle_x + unit * centre[X]
    centre[Y] = middle_y + unit * centre[Y]
    return centre, unit, inner, outer, share


@compiled
def _standardise(points: np.ndarray, weights: np.ndarray) -> tuple[Cloud, float, float, float]:
    """The points from their median, in units of their median distance; that median and unit.

    The unit is zero where it is no more than rounding error.
    """
    n = len(points)
    x, y, gaps = np.empty(n), np.empty(n), np.empty(n)
    largest = 0.0
    for point in range(n):
        x[point] = points[point, X]
        y[point] = points[point, Y]
        largest = max(largest, max(abs(x[point]), abs(y[point])))
    sorted_x = sorted_copies(x, weights)
    sorted_y = sorted_copies(y, weights)
    half = len(sorted_x) // 2
    middle_x, middle_y = sorted_x[half], sorted_y[half]
    for point in range(n):
        gaps[point] = abs(x[point] - middle_x) + abs(y[point] - middle_y)
    unit = sorted_copies(gaps, weights)[half]
    for values, middle in (x, middle_x), (y, middle_y), (sorted_x, middle_x), (sorted_y, middle_y):
        for position in range(len(values)):
            values[position] = (values[position] - middle) / unit
    cloud = Cloud(x, y, weights, sorted_x, sorted_y)
    return cloud, middle_x, middle_y, unit if unit > TOLERANCE * largest else 0.0


@compiled
def _half_depth(depths: np.ndarray, weights: np.ndarray, total: int) -> tuple[int, int, int, bool]:
    """The k, n_k and n_{k-1} of the module's equation, and whether a point has depth k."""
    weight_at = np.empty(total + 2, np.int64)
    for depth in range(total + 2):
        weight_at[depth] = 0
    for point in range(len(depths)):
        weight_at[depths[point]] += weights[point]
    k, weight_within = 0, total
    while weight_within > total // 2:
        weight_within -= weight_at[k]
        k += 1
    return k, weight_within, weight_within + weight_at[k - 1], weight_at[k] > 0


@compiled
def _greatest_depth_bounds(depths: np.ndarray, weights: np.ndarray, total: int) -> tuple[int, int]:
    """A depth that some place reaches, and one that no place exceeds."""
    # Some place always has a third of the weight as its depth (the centrepoint theorem).
    reached = (total + 2) // 3
    heaviest = 0
    for point in range(len(depths)):
        reached = max(reached, depths[point])
        heaviest = max(heaviest, weights[point])
    return reached, min((total + heaviest) // 2 + 1, total)


@compiled
def _depths_to_sweep(k: int, reached: int, limit: int) -> np.ndarray:
    """The bag's two depths, and then depths from `reached` to `limit`: all, if they are few."""
    step = 1 + (limit - reached) // _DEPTHS_A_SWEEP
    n_steps = (limit - reached + step - 1) // step
    depths = np.empty(n_steps + 3, np.int64)
    depths[0], depths[1] = k - 1, k
    for trial in range(n_steps + 1):
        depths[2 + trial] = min(reached + trial * step, limit)
    return depths


@compiled
def _centroid(polygon: np.ndarray) -> np.ndarray:
    """The centre of gravity of a polygon, or the middle of one that is a segment or a point."""
    left = right = polygon[0, X]
    bottom = top = polygon[0, Y]
    # Triangles fan out from the first corner. Their areas are doubled.
    area = moment_x = moment_y = last_x = last_y = 0.0
    extent = 1.0
    for corner in range(1, len(polygon)):
        x = polygon[corner, X] - polygon[0, X]
        y = polygon[corner, Y] - polygon[0, Y]
        triangle = last_x * y - last_y * x
        area += triangle
        moment_x += triangle * (last_x + x)
        moment_y += triangle * (last_y + y)
        last_x, last_y = x, y
        extent = max(extent, max(abs(x), abs(y)))
        left, right = min(left, polygon[corner, X]), max(right, polygon[corner, X])
        bottom, top = min(bottom, polygon[corner, Y]), max(top, polygon[corner, Y])
    centre = np.empty(2)
    if area <= _NO_EXTENT * extent:
        centre[X] = (left + right) / 2
        centre[Y] = (bottom + top) / 2
    else:
        centre[X] = polygon[0, X] + moment_x / (3 * area)
        centre[Y] = polygon[0, Y] + moment_y / (3 * area)
    return centre


@compiled
def _move_origin(polygon: np.ndarray, centre: np.ndarray) -> None:
    """Measure a polygon from `centre`, which stays strictly inside it."""
    for corner in range(len(polygon)):
        polygon[corner, X] -= centre[X]
        polygon[corner, Y] -= centre[Y]
        height = polygon[corner, A] * centre[X] + polygon[corner, B] * centre[Y]
        polygon[corner, C] = max(polygon[corner, C] - height, TOLERANCE)


@compiled
def _reach(
    x: np.ndarray, y: np.ndarray, inner: np.ndarray, outer: np.ndarray, share: float
) -> np.ndarray:
    """How many times its own length each ray (x, y) from the centre goes within the bag."""
    # A ray leaves a polygon after 1 / max((a x + b y) / c) of its lengths.
    inner_rates, outer_rates, reach = np.empty(len(x)), np.empty(len(x)), np.empty(len(x))
    for polygon, rates in (inner, inner_rates), (outer, outer_rates):
        for ray in range(len(x)):
            rates[ray] = 0.0
        for edge in range(len(polygon)):
            a = polygon[edge, A] / polygon[edge, C]
            b = polygon[edge, B] / polygon[edge, C]
            for ray in range(len(x)):
                rates[ray] = max(rates[ray], a * x[ray] + b * y[ray])
    for ray in range(len(x)):
        inner_reach = 1 / inner_rates[ray]
        reach[ray] = inner_reach + share * (1 / outer_rates[ray] - inner_reach)
    return reach


@compiled
def _ratios(
    points: np.ndarray,
    centre: np.ndarray,
    unit: float,
    inner: np.ndarray,
    outer: np.ndarray,
    share: float,
) -> np.ndarray:
    x, y, ratios = np.empty(len(points)), np.empty(len(points)), np.empty(len(points))
    for point in range(len(points)):
        x[point] = (points[point, X] - centre[X]) / unit
        y[point] = (points[point, Y] - centre[Y]) / unit
    reach = _reach(x, y, inner, outer, share)
    for point in range(len(points)):
        length = np.sqrt(x[point] * x[point] + y[point] * y[point])
        if length <= _NO_EXTENT:
            ratios[point] = 0.0
        elif reach[point] * length > _NO_EXTENT:
            ratios[point] = 1 / reach[point]
        else:
            ratios[point] = _RATIO_WITHOUT_EXTENT
    return ratios
