"""The dual problem of a two-class support vector machine, by sequential minimal optimisation.

Pairs are chosen by second-order information (Fan, Chen and Lin 2005). Each dual carries its class's
sign, so it lies between its own two bounds, and the duals sum to zero. Since a fit can start from
another's duals, the folds of a cross-validation cost little.
"""

from math import isnan

import numpy as np

from ..compiled import compiled
from ..linalg.symmetric import gather

_TOLERANCE = 1e-3  # The margin is 1.
_REACH = 0.2
_LEAST_STEPS = 2500
# A key holds a number in its upper bits and a position in the others, so one vector maximum of
# whole numbers finds both.
_POSITION_MASK = 2**20 - 1
_NO_KEY = -(2**62)


def solve_duals(
    kernel: np.ndarray, signs: np.ndarray, costs: np.ndarray, start: np.ndarray
) -> tuple[np.ndarray, float]:
    """The duals and the offset. A sample with a cost of 0 is left out; each sign needs another."""
    low, high = np.minimum(signs * costs, 0), np.maximum(signs * costs, 0)
    duals = np.minimum(np.maximum(start, low), high)
    if surplus := duals.sum():
        heavier = signs * surplus > 0
        duals[heavier] *= max(1 - surplus / duals[heavier].sum(), 0)
    slopes, near = signs - kernel @ duals, np.empty(len(duals), np.uint32)
    # Returning to Python between rounds lets Ctrl-C end a hard problem.
    while isnan(offset := _round(kernel, low, high, slopes, duals, near)):
        pass
    return duals, offset


@compiled
def _round(
    kernel: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    slopes: np.ndarray,
    duals: np.ndarray,
    near: np.ndarray,
) -> float:
    """Return the offset if the duals are optimal; or else improve them, and return NaN."""
    top, bottom, free_slopes, n_free = -np.inf, np.inf, 0.0, 0
    for t in range(len(duals)):
        top = max(top, slopes[t] if duals[t] < high[t] else -np.inf)
        bottom = min(bottom, slopes[t] if duals[t] > low[t] else np.inf)
        if low[t] < duals[t] < high[t]:
            free_slopes, n_free = free_slopes + slopes[t], n_free + 1
    if top - bottom < _TOLERANCE:
        return free_slopes / n_free if n_free else (top + bottom) / 2

    # Work for a while on the samples that are near to forming a pair that gains.
    reach, size = min(top - bottom, _REACH), 0
    for t in range(len(duals)):
        near[size] = t
        size += (duals[t] < high[t] and slopes[t] >= bottom - reach) or (
            duals[t] > low[t] and slopes[t] <= top + reach
        )
    part, own = np.empty((size, size)), np.empty((5, size))
    gather(kernel, near[:size], near[:size], part)
    for place in range(size):
        t = near[place]
        own[0, place], own[1, place], own[2, place] = kernel[t, t], low[t], high[t]
        own[3, place], own[4, place] = slopes[t], duals[t]
    _step(part, own[0], own[1], own[2], own[3], own[4], _LEAST_STEPS + size)
    for place in range(size):
        row, change = kernel[near[place]], own[4, place] - duals[near[place]]
        if change:
            duals[near[place]] = own[4, place]
            for t in range(len(duals)):
                slopes[t] -= change * row[t]
    return np.nan


@compiled
def _key(value: float, position: int) -> int:
    """In the order of the values, to about nine digits."""
    bits = int(np.float64(value).view(np.int64))
    return ((bits if bits >= 0 else ~bits ^ (-1 << 63)) >> 1) & ~_POSITION_MASK | position


@compiled
def _step(
    kernel: np.ndarray,
    norms: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    slopes: np.ndarray,
    duals: np.ndarray,
    n_steps: int,
) -> None:
    n, i, j, amount = len(duals), 0, 0, 0.0
    for _ in range(n_steps):
        rising = falling = partner = _NO_KEY
        for t in range(n):
            slope = slopes[t] - amount * (kernel[i, t] - kernel[j, t])
            slopes[t] = slope
            rising = max(rising, _key(slope, t) if duals[t] < high[t] else _NO_KEY)
            falling = max(falling, _key(-slope, t) if duals[t] > low[t] else _NO_KEY)
        i = rising & _POSITION_MASK
        top, norm = slopes[i], norms[i]
        # A little beyond the caller's test, lest rounding make it ask again and again.
        if (
            min(rising, falling) == _NO_KEY
            or top - slopes[falling & _POSITION_MASK] < 0.9 * _TOLERANCE
        ):
            return
        for t in range(n):
            gap, curve = top - slopes[t], max(norm + norms[t] - 2 * kernel[i, t], 1e-12)
            gain = _key(gap * gap / curve, t)
            partner = max(partner, gain if (duals[t] > low[t]) & (gap > 0) else _NO_KEY)
        j = partner & _POSITION_MASK
        room_up, room_down = high[i] - duals[i], duals[j] - low[j]
        amount = (top - slopes[j]) / max(norm + norms[j] - 2 * kernel[i, j], 1e-12)
        amount = min(amount, min(room_up, room_down))
        duals[i] = high[i] if amount == room_up else duals[i] + amount
        duals[j] = low[j] if amount == room_down else duals[j] - amount
