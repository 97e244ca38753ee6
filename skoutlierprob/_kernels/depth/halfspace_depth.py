"""Exact halfspace depth of weighted points in the plane, by turning a line around each point.

Coordinates are taken to have a spread of about 1, so that one tolerance tells ties from gaps.
The other points are dealt into sectors by direction. The sectors' weights bound what the line
can meet, so only the few sectors that matter are sorted, and memory stays linear.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import compiled

TOLERANCE = 1e-11
# Directions are measured in a frame at an angle that no grid of data shares, so that collinear
# points never land on both sides of a sector's edge.
_TILT = 0.7390851332151607
_POINTS_A_SECTOR = 4


class Sweep(NamedTuple):
    """What turning a line around every point finds."""

    depths: np.ndarray
    """Halfspace depth of each point, with all that coincides with it counted once."""
    lines: np.ndarray
    """Rows (from, to, weight strictly on the right, that and the weight on the line)."""


def sweep(points: np.ndarray, weights: np.ndarray, region_depths: np.ndarray | tuple = ()) -> Sweep:
    """Every point's depth, and the lines that may bound the regions of `region_depths`."""
    x, y = np.array(points.T, dtype=np.float64, order="C")
    weights = np.ascontiguousarray(weights, dtype=np.int64)
    n = len(x)
    # wanted[d] counts the region depths up to d.
    wanted = np.bincount(np.asarray(region_depths, int), minlength=weights.sum() + 1).cumsum()
    depths, keys = np.empty(n, np.int64), np.empty(n)
    cells, following, order = np.empty((3, n), np.uint32)
    sectors = np.empty((n // _POINTS_A_SECTOR + 2, 3), np.int64)
    room = n * min(n, 4 * len(region_depths))
    while True:
        lines = np.empty((room, 4), np.int32)
        room = _sweep(x, y, weights, wanted, keys, cells, following, order, sectors, depths, lines)
        if room <= len(lines):
            return Sweep(depths, lines[:room])


@compiled
def _deal(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    pivot: int,
    keys: np.ndarray,
    cells: np.ndarray,
    following: np.ndarray,
    sectors: np.ndarray,
) -> None:
    """Give each sector its weight behind and ahead of the pivot, and a chain of its points.

    `keys` grow with the slope. The last sector holds what coincides with the pivot.
    """
    n, last = len(x), len(sectors) - 1
    pivot_x, pivot_y = x[pivot], y[pivot]
    for j in range(n):
        dx, dy = x[j] - pivot_x, y[j] - pivot_y
        along, across = dx + _TILT * dy, dy - _TILT * dx
        key = (across if along > 0 else -across) / (abs(along) + abs(across))
        place = min((key + 1) * (last / 2), last - 1.0) if abs(dx) + abs(dy) > TOLERANCE else last
        keys[j], cells[j] = key, 2 * np.int32(place) + (along > 0)
    for sector in range(last + 1):
        sectors[sector, 0], sectors[sector, 1], sectors[sector, 2] = 0, 0, n
    for j in range(n):
        sector, side = cells[j] >> np.uint32(1), cells[j] & np.uint32(1)
        sectors[sector, side] += weights[j]
        following[j], sectors[sector, 2] = sectors[sector, 2], j


@compiled
def _sort_chain(first: int, following: np.ndarray, keys: np.ndarray, order: np.ndarray) -> int:
    """Shell-sort a sector's points into `order`, and return their number."""
    size = 0
    while first < len(keys):
        order[size], first = first, int(following[first])
        size += 1
    gap = size
    while gap > 1:
        gap = max(gap * 2 // 7, 1)
        for start in range(gap, size):
            point, position = order[start], start
            while position >= gap and keys[order[position - gap]] > keys[point]:
                order[position] = order[position - gap]
                position -= gap
            order[position] = point
    return size


@compiled
def _sweep(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    wanted: np.ndarray,
    keys: np.ndarray,
    cells: np.ndarray,
    following: np.ndarray,
    order: np.ndarray,
    sectors: np.ndarray,
    depths: np.ndarray,
    lines: np.ndarray,
) -> int:
    """Return the number of lines, of which only those that fit are written."""
    total, last, n_lines = len(wanted) - 1, len(sectors) - 1, 0
    for pivot in range(len(x)):
        _deal(x, y, weights, pivot, keys, cells, following, sectors)
        own = sectors[last, 0] + sectors[last, 1]
        others = total - own
        # The line starts with all points ahead on its left, and ends with all those behind.
        change = lowest = highest = left = 0
        for sector in range(last):
            left += sectors[sector, 1]
            change += sectors[sector, 0] - sectors[sector, 1]
            lowest, highest = min(lowest, change), max(highest, change)
        least = min(left + lowest, others - left - highest)

        for sector in range(last):
            low, high = left - sectors[sector, 1], left + sectors[sector, 0]
            if not (
                (min(low, others - high) < least)
                | (wanted[high + own] > wanted[low])
                | (wanted[total - low] > wanted[others - high])
            ):
                left = low + sectors[sector, 0]
                continue
            size, start = _sort_chain(sectors[sector, 2], following, keys, order), 0
            while start < size:
                # Pass all points on one line at once. Only the farthest tells its direction well.
                far, ux, uy = pivot, 0.0, 0.0
                ahead = behind = 0
                while start < size:
                    j = int(order[start])
                    dx, dy = x[j] - x[pivot], y[j] - y[pivot]
                    if abs(ux * dy - uy * dx) > TOLERANCE * (abs(ux) + abs(uy) + abs(dx) + abs(dy)):
                        break
                    if abs(dx) + abs(dy) > abs(ux) + abs(uy):
                        far, ux, uy = j, dx, dy
                    ahead += weights[j] if cells[j] & 1 else 0
                    behind += 0 if cells[j] & 1 else weights[j]
                    start += 1
                left -= ahead
                on_line = own + ahead + behind
                back, front = (pivot, far) if cells[far] & 1 else (far, pivot)
                for weight, origin, end, right in (
                    (ahead, back, front, total - left - on_line),
                    (behind, front, back, left),
                ):
                    # Only a line at which the weight on its right passes a depth can be an edge.
                    if weight and wanted[right + on_line] > wanted[right]:
                        if n_lines < len(lines):
                            lines[n_lines, 0], lines[n_lines, 1] = origin, end
                            lines[n_lines, 2], lines[n_lines, 3] = right, right + on_line
                        n_lines += 1
                left += behind
                least = min(least, min(left, others - left))
        depths[pivot] = 1 + least
    return n_lines
