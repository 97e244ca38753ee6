"""Depth regions: the convex polygons of all places with at least some halfspace depth.

The region of depth k is the intersection of the halfplanes that leave out a weight below k. Every
copy of a point counts. An edge of it lies on a line through two points that has a weight below k
strictly on its right, and k or more with the points on the line. `sweep` lists those lines.

A polygon has one row for each corner, counter-clockwise. The row holds the corner (x, y), and the
edge that leaves it, as the halfplane ``a x + b y <= c`` with a unit normal (a, b).
"""

from typing import NamedTuple

import numpy as np

from ..compiled import compiled
from .halfspace_depth import FROM, RIGHT, RIGHT_OR_ON, TO, TOLERANCE

X, Y, A, B, C = range(5)
# Regions grow by ten tolerances, so that one that is a point or a segment survives rounding.
_MARGIN = 10 * TOLERANCE
# Each point lies on at most two edges. The starting box and rounding may add a few corners.
_SPARE_CORNERS = 16


class Cloud(NamedTuple):
    """Weighted points. `sorted_x` and `sorted_y` hold a coordinate for each copy of a point."""

    x: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    sorted_x: np.ndarray
    sorted_y: np.ndarray


@compiled
def depth_region(cloud: Cloud, lines: np.ndarray, depth: int) -> np.ndarray:
    """The polygon of a depth that `lines` were swept for. An empty region has no rows."""
    x, y = cloud.x, cloud.y
    polygons = np.empty((2, 2 * len(x) + _SPARE_CORNERS, 5))
    current = 0
    size = _write_box(cloud.sorted_x, cloud.sorted_y, depth, polygons[current])
    for line in range(len(lines)):
        if (lines[line, RIGHT] >= depth) | (lines[line, RIGHT_OR_ON] < depth):
            continue
        origin, end = lines[line, FROM], lines[line, TO]
        a = y[end] - y[origin]
        b = x[origin] - x[end]
        length = np.sqrt(a * a + b * b)
        a, b = a / length, b / length
        c = a * x[origin] + b * y[origin] + _MARGIN
        cuts = False
        for corner in range(size):
            height = a * polygons[current, corner, X] + b * polygons[current, corner, Y]
            cuts |= height > c + TOLERANCE
        if cuts:
            size = _cut(polygons[current], size, a, b, c, polygons[1 - current])
            current = 1 - current
            if size == 0:
                break
    return polygons[current, :size]


@compiled
def _write_box(sorted_x: np.ndarray, sorted_y: np.ndarray, depth: int, box: np.ndarray) -> int:
    """Write the box of the depth-th values from each side; return its number of corners.

    Along the line of collinear points, nothing else bounds their region.
    """
    left = sorted_x[depth - 1] - _MARGIN
    bottom = sorted_y[depth - 1] - _MARGIN
    right = sorted_x[-depth] + _MARGIN
    top = sorted_y[-depth] + _MARGIN
    if left > right or bottom > top:
        return 0
    corners = (
        (left, bottom, 0.0, -1.0, -bottom),
        (right, bottom, 1.0, 0.0, right),
        (right, top, 0.0, 1.0, top),
        (left, top, -1.0, 0.0, -left),
    )
    for corner in range(4):
        for column in range(5):
            box[corner, column] = corners[corner][column]
    return 4


@compiled
def _cut(polygon: np.ndarray, size: int, a: float, b: float, c: float, kept: np.ndarray) -> int:
    """Write the part of a convex polygon with ``a x + b y <= c`` to `kept`; return its size."""
    count = 0
    for corner in range(size):
        following = corner + 1 if corner + 1 < size else 0
        here = a * polygon[corner, X] + b * polygon[corner, Y] - c
        there = a * polygon[following, X] + b * polygon[following, Y] - c
        if here <= 0 and count < len(kept):
            for column in range(5):
                kept[count, column] = polygon[corner, column]
            count += 1
        if (here <= 0) != (there <= 0) and count < len(kept):
            share = here / (here - there)
            for axis in (X, Y):
                start = polygon[corner, axis]
                kept[count, axis] = start + share * (polygon[following, axis] - start)
            # The outline goes on along the cut where it leaves, and along the edge on its return.
            leaves = here <= 0
            kept[count, A] = a if leaves else polygon[corner, A]
            kept[count, B] = b if leaves else polygon[corner, B]
            kept[count, C] = c if leaves else polygon[corner, C]
            count += 1
    return count
