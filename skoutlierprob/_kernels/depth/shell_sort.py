"""Shell's sort. The depth kernels sort a handful of points at a time, in arrays that they reuse."""

import numpy as np

from ..compiled import compiled


@compiled
def shell_sort(order: np.ndarray, size: int, keys: np.ndarray) -> None:
    """Arrange the first `size` positions in `order` by rising key."""
    gap = size
    while gap > 1:
        gap = max(gap * 2 // 7, 1)  # Up to six positions take a single pass.
        for start in range(gap, size):
            point, position = order[start], start
            while position >= gap and keys[order[position - gap]] > keys[point]:
                order[position] = order[position - gap]
                position -= gap
            order[position] = point


@compiled
def sorted_copies(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The values in rising order, each as often as its weight says."""
    order = np.empty(len(values), np.uint32)
    total = 0
    for point in range(len(values)):
        order[point] = point
        total += weights[point]
    shell_sort(order, len(values), values)
    copies = np.empty(total)
    filled = 0
    for following in order:
        for _ in range(weights[following]):
            copies[filled] = values[following]
            filled += 1
    return copies
