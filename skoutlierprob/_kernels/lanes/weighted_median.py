"""Exact weighted medians of many columns at once, one a lane, without sorting."""

from typing import Any

import numpy as np

from ..compiled import compiled
from .vector_type import any_greater, each, if_greater, load

Lanes = Any


@compiled
def _tally(
    values: Lanes, weight: float, probe: Lanes, passed: Lanes, below: Lanes, above: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    return (
        if_greater(values, probe, passed, passed + each(weight)),
        if_greater(values, probe, below, if_greater(values, below, values, below)),
        if_greater(values, probe, if_greater(above, values, values, above), above),
    )


@compiled
def twice_median(
    table: np.ndarray,
    weights: np.ndarray,
    total: float,
    low: Lanes,
    high: Lanes,
    probe: Lanes,
    floor: Lanes,
) -> Lanes:
    """The sum of each lane's two middle values, in a table with an even number of rows.

    All values lie from `low` to `high`, and `probe` is a guess. Each pass weighs what lies at or
    below the probe, moves one bound to the nearest value beyond it, and interpolates the next.
    A lane whose middle values prove to be below `floor` may get any result below twice that.
    """
    middle = each(np.floor((total + 1) / 2) - 0.5)
    under_low, up_to_high, after_high = each(0), each(total), high
    while any_greater(if_greater(floor, after_high, low, high), low):
        # Two rows at a time, so that each addition need not wait for the one before.
        even = odd = each(0), each(-np.inf), each(np.inf)
        for pair in range(len(weights) // 2):
            row = 2 * pair
            even = _tally(load(table, row), weights[row], probe, *even)
            odd = _tally(load(table, row + 1), weights[row + 1], probe, *odd)
        passed = even[0] + odd[0]
        below = if_greater(even[1], odd[1], even[1], odd[1])
        above = if_greater(even[2], odd[2], odd[2], even[2])
        high = if_greater(passed, middle, below, high)
        after_high = if_greater(passed, middle, above, after_high)
        up_to_high = if_greater(passed, middle, passed, up_to_high)
        low = if_greater(passed, middle, low, above)
        under_low = if_greater(passed, middle, under_low, passed)
        probe = low + (high - low) * ((middle - under_low) / (up_to_high - under_low))
        probe = if_greater(high, probe, probe, low)
    return high + if_greater(up_to_high, each(total / 2), high, after_high)
