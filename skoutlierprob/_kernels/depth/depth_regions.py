"""Depth regions: the convex polygons of all places with at least some halfspace depth."""

import numpy as np

from ..compiled import compiled
from .halfspace_depth import TOLERANCE, sweep

# Regions grow by this much, so that one that is a point or a segment survives rounding.
_MARGIN = 1e-10


class DepthRegions:
    """The regions of some depths, which count every copy of a point, from one sweep."""

    def __init__(self, points: np.ndarray, weights: np.ndarray, depths: np.ndarray) -> None:
        self.points = np.ascontiguousarray(points, dtype=np.float64)
        self.weights = np.ascontiguousarray(weights, dtype=np.int64)
        self._lines = sweep(points, weights, depths).lines
        self._axis_order = self.points.argsort(axis=0)

    @property
    def are_collinear(self) -> bool:
        """Whether one line holds all points."""
        first = self._lines[0]
        return bool(first[3] - first[2] == self.weights.sum())

    def region(self, depth: int) -> np.ndarray:
        """The polygon of one of the depths. An empty region has no rows.

        Each row is a corner (x, y), counter-clockwise, and then the edge that leaves it, as the
        halfplane ``a x + b y <= c``.
        """
        polygons = np.empty((2, 2 * len(self.points) + 16, 5))
        current, size = _clip_region(
            self.points, self.weights, self._lines, self._axis_order, depth, polygons
        )
        return polygons[current, :size]


@compiled
def _clip_region(
    points: np.ndarray,
    weights: np.ndarray,
    lines: np.ndarray,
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
    for line in range(len(lines)):
        if (lines[line, 2] >= depth) | (lines[line, 3] < depth):
            continue
        i, j = lines[line, 0], lines[line, 1]
        a, b = points[j, 1] - points[i, 1], points[i, 0] - points[j, 0]
        length = np.sqrt(a * a + b * b)
        a, b = a / length, b / length
        c = a * points[i, 0] + b * points[i, 1] + _MARGIN
        cuts = False
        for corner in range(size):
            cuts |= (
                a * polygons[current, corner, 0] + b * polygons[current, corner, 1] > c + TOLERANCE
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
