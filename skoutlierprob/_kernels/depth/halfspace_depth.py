"""Exact halfspace depth of weighted points in the plane, by turning a line around each point.

The depth of a point p is one plus the least weight strictly on one side of a line through p.
Copies of p itself thus count once, as they do in R's aplpack.

The line turns half a circle around a pivot, and the weight on its left changes whenever it passes
another point. Those points are dealt into sectors by direction. The sectors' weights bound what
the line can meet, so only the few sectors that matter are sorted, and memory stays linear.

Coordinates are taken to have a spread of about 1, so that one tolerance tells ties from gaps.
"""

import numpy as np

from ..compiled import compiled
from .shell_sort import shell_sort

# Some 10,000 rounding errors of a coordinate near 1, and far below any real gap between samples.
TOLERANCE = 1e-11
# The columns of a table of lines. A line runs from one point to another, and has some weight
# strictly on its right, and more when the points on the line are added.
FROM, TO, RIGHT, RIGHT_OR_ON = range(4)

# The columns of a table of sectors: the weight behind and ahead of the pivot, and the first point
# of the chain that links the sector's points.
_BEHIND, _AHEAD, _FIRST = range(3)
# Directions are measured in a frame at an angle that no grid of data shares, so that collinear
# points never land on both sides of a sector's edge. Any irrational slope would do.
_TILT = 0.7390851332151607
# These two affect only speed. Finer sectors need less sorting, but take longer to scan, and a
# table of lines that proves too short costs a second sweep.
_POINTS_A_SECTOR = 4
_LINES_A_POINT_AND_DEPTH = 4


def halfspace_depths(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The depth of each of some points, given as rows (x, y), among them all."""
    x, y = np.array(points.T, dtype=np.float64, order="C")
    return sweep(x, y, weights.astype(np.int64), np.empty(0, np.int64))[0]


@compiled
def sweep(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, region_depths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Every point's depth, and the lines that may bound the regions of `region_depths`."""
    n, total = len(x), 0
    for weight in weights:
        total += weight
    # wanted[d] counts the region depths up to d.
    wanted = np.empty(total + 1, np.int64)
    for depth in range(total + 1):
        wanted[depth] = 0
        for region_depth in region_depths:
            wanted[depth] += region_depth <= depth

    depths = np.empty(n, np.int64)
    n_lines = n * min(n, _LINES_A_POINT_AND_DEPTH * len(region_depths))
    while True:
        lines = np.empty((n_lines + 1, 4), np.int32)  # The last row is scratch.
        n_lines = _turn_lines(x, y, weights, wanted, depths, lines)
        if n_lines < len(lines):
            return depths, lines[:n_lines]


@compiled
def _turn_lines(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    wanted: np.ndarray,
    depths: np.ndarray,
    lines: np.ndarray,
) -> int:
    """Fill `depths` and `lines`. Return the number of lines, which may be more than fit."""
    n, total, n_lines = len(x), len(wanted) - 1, 0
    n_sectors = n // _POINTS_A_SECTOR + 1
    sectors = np.empty((n_sectors + 1, 3), np.int64)
    slopes = np.empty(n)
    cells = np.empty(n, np.uint32)
    following = np.empty(n, np.uint32)
    order = np.empty(n, np.uint32)
    for pivot in range(n):
        _deal(x, y, weights, pivot, slopes, cells, following, sectors)
        own = sectors[n_sectors, _BEHIND] + sectors[n_sectors, _AHEAD]
        others = total - own
        left, least = _scan_sectors(sectors, others)

        for sector in range(n_sectors):
            # Within this sector, the weight on the left stays between `low` and `high`.
            low = left - sectors[sector, _AHEAD]
            high = left + sectors[sector, _BEHIND]
            may_lower_depth = min(low, others - high) < least
            may_bound_left = wanted[high + own] > wanted[low]
            may_bound_right = wanted[total - low] > wanted[others - high]
            if not (may_lower_depth | may_bound_left | may_bound_right):
                left = low + sectors[sector, _BEHIND]
                continue

            size = 0
            link = sectors[sector, _FIRST]
            while link < n:
                order[size] = link
                link = following[link]
                size += 1
            shell_sort(order, int(size), slopes)

            # Points on one line through the pivot are passed at once. `far` is the farthest of
            # them, which tells the line's direction best.
            far, far_x, far_y = pivot, 0.0, 0.0
            ahead = behind = 0
            for position in range(size):
                j = order[position]
                is_ahead = np.int64(cells[j] & 1)
                ahead += weights[j] * is_ahead
                behind += weights[j] * (1 - is_ahead)
                dx, dy = x[j] - x[pivot], y[j] - y[pivot]
                if abs(dx) + abs(dy) > abs(far_x) + abs(far_y):
                    far, far_x, far_y = j, dx, dy
                if position + 1 < size:
                    after = order[position + 1]
                    if _are_parallel(far_x, far_y, x[after] - x[pivot], y[after] - y[pivot]):
                        continue

                left -= ahead
                on_line = own + ahead + behind
                back = pivot if cells[far] & 1 else far
                front = pivot + far - back
                for weight, origin, end, right in (
                    (ahead, back, front, total - left - on_line),
                    (behind, front, back, left),
                ):
                    # Only a line at which the weight on its right passes a depth can be an edge.
                    # Any other is written too, and then overwritten, which spares a branch.
                    row = min(n_lines, len(lines) - 1)
                    lines[row, FROM] = origin
                    lines[row, TO] = end
                    lines[row, RIGHT] = right
                    lines[row, RIGHT_OR_ON] = right + on_line
                    n_lines += (weight > 0) & (wanted[right + on_line] > wanted[right])
                left += behind
                least = min(least, min(left, others - left))
                far_x = far_y = 0.0
                ahead = behind = 0
        depths[pivot] = 1 + least
    return n_lines


@compiled
def _deal(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    pivot: int,
    slopes: np.ndarray,
    cells: np.ndarray,
    following: np.ndarray,
    sectors: np.ndarray,
) -> None:
    """Give each sector its weight behind and ahead of the pivot, and a chain of its points.

    `slopes` run from -1 to 1 with the angle. A point's cell is twice its sector, plus 1 if it lies
    ahead. `following` links the chains. The last sector holds what coincides with the pivot.
    """
    n, last = len(x), len(sectors) - 1
    pivot_x, pivot_y = x[pivot], y[pivot]
    for j in range(n):
        dx, dy = x[j] - pivot_x, y[j] - pivot_y
        along = dx + _TILT * dy
        across = dy - _TILT * dx
        slope = (across if along > 0 else -across) / (abs(along) + abs(across))
        is_apart = abs(dx) + abs(dy) > TOLERANCE
        place = min((slope + 1) * (last / 2), last - 1.0) if is_apart else last
        slopes[j] = slope
        cells[j] = 2 * np.int32(place) + (along > 0)
    for sector in range(last + 1):
        sectors[sector, _BEHIND] = sectors[sector, _AHEAD] = 0
        sectors[sector, _FIRST] = n
    for j in range(n):
        sector = cells[j] >> np.uint32(1)
        side = cells[j] & np.uint32(1)
        sectors[sector, side] += weights[j]
        following[j] = sectors[sector, _FIRST]
        sectors[sector, _FIRST] = j


@compiled
def _scan_sectors(sectors: np.ndarray, others: int) -> tuple[int, int]:
    """The weight on the line's left at first, and the least on either side at a sector's edge."""
    # The line starts with all points ahead on its left, and ends with all those behind.
    left = change = lowest = highest = 0
    for sector in range(len(sectors) - 1):
        left += sectors[sector, _AHEAD]
        change += sectors[sector, _BEHIND] - sectors[sector, _AHEAD]
        lowest = min(lowest, change)
        highest = max(highest, change)
    return left, min(left + lowest, others - left - highest)


@compiled
def _are_parallel(x: float, y: float, other_x: float, other_y: float) -> bool:
    lengths = abs(x) + abs(y) + abs(other_x) + abs(other_y)
    return abs(x * other_y - y * other_x) <= TOLERANCE * lengths
