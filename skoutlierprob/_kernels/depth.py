"""Exact halfspace depth and depth regions of weighted points in the plane.

Coordinates are taken to have a spread of about 1, so that one tolerance tells ties from gaps.
"""

from typing import NamedTuple

import numpy as np

from .compiled import compiled

TOLERANCE = 1e-11
# Regions grow by this much, so that one that is a point or a segment survives rounding.
_MARGIN = 1e-10
# Lines are sorted by slope in a frame at an angle that no grid of data shares, so that none
# is vertical and collinear points never land on both ends of the order.
_TILT = 0.7390851332151607


class Arrangement(NamedTuple):
    """Weighted points and, for the line from each point to each other, the weight around it."""

    points: np.ndarray
    weights: np.ndarray
    depths: np.ndarray
    """Halfspace depth of each point, with all that coincides with it counted once."""
    right: np.ndarray
    """Weight strictly to the right of the line."""
    on_line: np.ndarray
    axis_order: np.ndarray
    """The order of the points along each of the two axes."""


def arrange(points: np.ndarray, weights: np.ndarray) -> Arrangement:
    """Sweep a line around every point, in O(n² log n) for them all."""
    points = np.ascontiguousarray(points, dtype=np.float64)
    weights = np.ascontiguousarray(weights, dtype=np.int64)
    n = len(points)
    slopes, depths = np.empty((n, n)), np.empty(n, dtype=np.int64)
    right, on_line = np.zeros((2, n, n), dtype=np.int32)
    _fill_slopes(points, slopes)
    _sweep(points, weights, slopes.argsort(axis=1), depths, right, on_line)
    return Arrangement(points, weights, depths, right, on_line, points.argsort(axis=0))


def depth_region(arrangement: Arrangement, depth: int) -> np.ndarray:
    """The convex polygon of all places of at least this depth, counting every copy.

    Each row is a corner (x, y), counter-clockwise, and then the edge that leaves it, as the
    halfplane ``a x + b y <= c``. An empty region has no rows.
    """
    points, weights, _, right, on_line, axis_order = arrangement
    polygons = np.empty((2, 2 * len(points) + 16, 5))
    current, size = _clip_region(points, weights, right, on_line, axis_order, depth, polygons)
    return polygons[current, :size]


@compiled
def _fill_slopes(points: np.ndarray, slopes: np.ndarray) -> None:
    for i in range(len(points)):
        for j in range(len(points)):
            dx, dy = points[j, 0] - points[i, 0], points[j, 1] - points[i, 1]
            coincide = abs(dx) + abs(dy) <= TOLERANCE
            slopes[i, j] = np.inf if coincide else (dy - _TILT * dx) / (dx + _TILT * dy)


@compiled
def _sweep(
    points: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    depths: np.ndarray,
    right: np.ndarray,
    on_line: np.ndarray,
) -> None:
    n = len(points)
    for i in range(n):
        x, y = points[i, 0], points[i, 1]
        # The line starts vertical in the tilted frame, with all points ahead on its left.
        left = others = n_others = 0
        for j in range(n):
            dx, dy = points[j, 0] - x, points[j, 1] - y
            if abs(dx) + abs(dy) > TOLERANCE:
                n_others += 1
                others += weights[j]
                left += weights[j] * (dx + _TILT * dy > 0)
        own = 0
        for position in range(n_others, n):
            own += weights[order[i, position]]

        least = others
        start = 0
        while start < n_others:
            ux, uy = points[order[i, start], 0] - x, points[order[i, start], 1] - y
            ahead = behind = 0
            stop = start
            while stop < n_others:
                j = order[i, stop]
                dx, dy = points[j, 0] - x, points[j, 1] - y
                if abs(ux * dy - uy * dx) > TOLERANCE * (abs(ux) + abs(uy) + abs(dx) + abs(dy)):
                    break
                weight_ahead = weights[j] * (dx + _TILT * dy > 0)
                ahead += weight_ahead
                behind += weights[j] - weight_ahead
                stop += 1
            left -= ahead
            for position in range(start, stop):
                j = order[i, position]
                is_ahead = (points[j, 0] - x) + _TILT * (points[j, 1] - y) > 0
                right[i, j] = others - left - ahead - behind if is_ahead else left
                on_line[i, j] = own + ahead + behind
            left += behind
            least = min(least, min(left, others - left))
            start = max(stop, start + 1)
        depths[i] = 1 + least


@compiled
def _clip_region(
    points: np.ndarray,
    weights: np.ndarray,
    right: np.ndarray,
    on_line: np.ndarray,
    axis_order: np.ndarray,
    depth: int,
    polygons: np.ndarray,
) -> tuple[int, int]:
    n = len(points)
    # Start from the box of the depth-th values from each side, which is all that bounds the
    # region of collinear points along their line. Sides: bottom, right, top, left.
    box = polygons[0]
    for side in range(4):
        axis, sign = 1 - side % 2, 1.0 if 0 < side < 3 else -1.0
        passed = point = 0
        for position in range(n):
            point = axis_order[n - 1 - position if sign > 0 else position, axis]
            passed += weights[point]
            if passed >= depth:
                break
        bound = points[point, axis] + sign * _MARGIN
        box[side, axis] = box[(side + 1) % 4, axis] = bound
        box[side, 2 + axis], box[side, 3 - axis], box[side, 4] = sign, 0.0, sign * bound
    if box[0, 0] > box[2, 0] or box[0, 1] > box[2, 1]:
        return 0, 0

    current, size = 0, 4
    for i in range(n):
        for j in range(n):
            # Only a line at which the weight on its right passes the depth can hold an edge.
            if (right[i, j] >= depth) | (right[i, j] + on_line[i, j] < depth):
                continue
            a, b = points[j, 1] - points[i, 1], points[i, 0] - points[j, 0]
            length = np.sqrt(a * a + b * b)
            a, b = a / length, b / length
            c = a * points[i, 0] + b * points[i, 1] + _MARGIN
            cuts = False
            for corner in range(size):
                cuts |= (
                    a * polygons[current, corner, 0] + b * polygons[current, corner, 1]
                    > c + TOLERANCE
                )
            if cuts:
                size = _cut(polygons[current], size, a, b, c, polygons[1 - current])
                current = 1 - current
                if size == 0:
                    return 0, 0
    return current, size


@compiled
def _cut(polygon: np.ndarray, size: int, a: float, b: float, c: float, kept: np.ndarray) -> int:
    """Write the part of a convex polygon with ``a x + b y <= c`` to `kept`; return its size."""
    count = 0
    for corner in range(size):
        following = corner + 1 if corner + 1 < size else 0
        here = a * polygon[corner, 0] + b * polygon[corner, 1] - c
        there = a * polygon[following, 0] + b * polygon[following, 1] - c
        if here <= 0 and count < len(kept):
            for column in range(5):
                kept[count, column] = polygon[corner, column]
            count += 1
        if (here <= 0) != (there <= 0) and count < len(kept):
            share = here / (here - there)
            for axis in range(2):
                start = polygon[corner, axis]
                kept[count, axis] = start + share * (polygon[following, axis] - start)
            if here <= 0:
                a_out, b_out, c_out = a, b, c
            else:
                a_out, b_out, c_out = polygon[corner, 2], polygon[corner, 3], polygon[corner, 4]
            kept[count, 2], kept[count, 3], kept[count, 4] = a_out, b_out, c_out
            count += 1
    return count
