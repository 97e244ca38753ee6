"""The dual problem of a two-class support vector machine, solved exactly by an active set.

For a kernel K and signs y of ±1, the duals a maximise y'a - a'Ka / 2. They sum to zero, and each
lies between 0 and its sign times its cost. A dual's slope is its entry of y - Ka. At the optimum
there is a level, the machine's offset, such that no dual with a higher slope can rise and none with
a lower slope can fall.

The solver keeps a set F of free samples whose slopes are all at one level. It takes a sample j that
breaks the rule and moves its dual, while those of F move by d for each unit, to keep the sum at
zero and their slopes level. With A = K_FF + 1 = U'U, U'u = 1 and U'v = K_Fj + 1:

    d = -U⁻¹(v + bu),  where b = (1 - u'v) / u'u,
    and the slope of j nears the level at the rate K_jj + 1 - v'v + b² u'u.

A free sample that meets a bound leaves F. The move ends when j meets a bound, or reaches the level
and joins F. Adding 1 to the kernel changes nothing for duals that sum to zero, and keeps A regular.

A move costs about |F|² operations, and a sample needs a move or two, however much the classes
overlap. Any duals can be the start, so a fit with a few more genes costs little.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import compiled, compiled_step, compiled_sums_step
from ..integers import signed
from .cholesky_updates import delete_sample, solve_lower, solve_upper

# How far a slope may break the rule, where the margin is 1. LIBSVM stops at 1e-3. This is small
# enough that the start of a fit leaves no trace in its predictions.
_TOLERANCE = 1e-7
# A round moves the samples that break the rule by this share of the worst or more. Set by timing.
_SHARE_OF_WORST = 0.5
# Rounds for each sample, after which rounding must be to blame. Classes of noise take under 1.
_MOST_ROUNDS = 10
# A dual within this share of its range from a bound is at that bound, but for rounding.
_AT_BOUND = 1e-12

_ONES, _MOVER = 0, 1  # The rows of `_FreeSet.solved`.


class _Problem(NamedTuple):
    kernel: np.ndarray
    signs: np.ndarray
    low: np.ndarray
    high: np.ndarray
    duals: np.ndarray


class _FreeSet(NamedTuple):
    """The set F. Its size is passed beside it."""

    samples: np.ndarray
    is_member: np.ndarray
    factor: np.ndarray  # U
    solved: np.ndarray  # u and v
    direction: np.ndarray  # d


class Room:
    """Arrays for problems of up to `n` samples to work in, one problem at a time."""

    def __init__(self, n: int) -> None:
        self.slopes = np.empty(n)
        self.counted = np.empty(n)
        self.free = _FreeSet(
            samples=np.empty(n, np.uint64),
            is_member=np.empty(n, bool),
            factor=np.empty((n, n)),
            solved=np.empty((2, n)),
            direction=np.empty(n),
        )


class Machine:
    """Signs and costs, with the duals of the last kernel or, at first, those nearest to `start`.

    A sample with a cost of 0 is left out. Each sign needs a sample that is not.
    """

    def __init__(self, signs: np.ndarray, costs: np.ndarray, start: np.ndarray) -> None:
        self._signs = signs
        self._low = np.minimum(signs * costs, 0)
        self._high = np.maximum(signs * costs, 0)
        self.duals = _feasible(start, self._low, self._high)

    def solve(self, kernel: np.ndarray, room: Room) -> tuple[float, np.ndarray]:
        """Make `duals` optimal. Return the offset, and every sample's decision value."""
        problem = _Problem(kernel, self._signs, self._low, self._high, self.duals)
        slopes = room.slopes[: len(kernel)]
        tolerance = _TOLERANCE
        highest, lowest = _optimise(problem, room.free, slopes, room.counted, tolerance)
        # A slope on each side of the level may be off by the tolerance. A wider gap comes from
        # rounding, which builds up with a huge cost. Then rebuild F, and ask for less.
        while highest - lowest > 3 * tolerance:
            tolerance *= 10
            highest, lowest = _optimise(problem, room.free, slopes, room.counted, tolerance)
        offset = (highest + lowest) / 2
        return offset, self._signs - slopes + offset


def _feasible(start: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Duals within their bounds that sum to zero, of which few differ from `start`."""
    duals = np.minimum(np.maximum(start, low), high)
    surplus = duals.sum()
    available = np.maximum(np.sign(surplus) * duals, 0)
    taken_before = available.cumsum() - available
    taken = np.clip(abs(surplus) - taken_before, 0, available)
    return duals - np.sign(surplus) * taken


@compiled_step
def _extreme_slopes(problem: _Problem, slopes: np.ndarray) -> tuple[float, float]:
    """The highest slope of a dual that can rise, and the lowest of one that can fall."""
    _, _, low, high, duals = problem
    largest = 0.0
    for sample in range(len(duals)):
        if abs(duals[sample]) > largest:
            largest = abs(duals[sample])
    highest = -np.inf
    lowest = np.inf
    for sample in range(len(duals)):
        if high[sample] - duals[sample] > _AT_BOUND * largest and slopes[sample] > highest:
            highest = slopes[sample]
        if duals[sample] - low[sample] > _AT_BOUND * largest and slopes[sample] < lowest:
            lowest = slopes[sample]
    return highest, lowest


@compiled
def _optimise(
    problem: _Problem, free: _FreeSet, slopes: np.ndarray, counted: np.ndarray, tolerance: float
) -> tuple[float, float]:
    """Move duals in rounds, until none breaks the rule. Fill `slopes`, and return its extremes.

    `counted` is room for the duals as they were when the slopes were last brought up to date.
    """
    kernel, signs, low, high, duals = problem
    n = len(duals)
    # F starts with the duals that are between their bounds, and at least one that can move.
    size = signed(0)
    for sample in range(n):
        slopes[sample] = signs[sample]
        counted[sample] = 0
        free.is_member[sample] = False
        is_inside = low[sample] < duals[sample] < high[sample]
        if is_inside or (size == 0 and low[sample] < high[sample]):
            size = _move(problem, free, size, sample, tolerance)

    n_rounds = 0
    while True:
        _update_slopes(kernel, duals, counted, slopes)
        level = slopes[free.samples[0]]
        worst = 0.0
        for sample in range(n):
            breach = _breach(slopes[sample] - level, low[sample], duals[sample], high[sample])
            if breach > worst and not free.is_member[sample]:
                worst = breach
        if worst <= tolerance or n_rounds > _MOST_ROUNDS * n:
            return _extreme_slopes(problem, slopes)
        least = _SHARE_OF_WORST * worst
        for sample in range(n):
            breach = _breach(slopes[sample] - level, low[sample], counted[sample], high[sample])
            if breach >= least and not free.is_member[sample]:
                size = _move(problem, free, size, sample, least)
        n_rounds += 1


@compiled_step
def _breach(excess: float, low: float, dual: float, high: float) -> float:
    """By how much a dual whose slope exceeds the level by `excess` breaks the rule."""
    can_move = dual < high if excess > 0 else dual > low
    return abs(excess) if can_move else 0.0


@compiled_sums_step
def _update_slopes(
    kernel: np.ndarray, duals: np.ndarray, counted: np.ndarray, slopes: np.ndarray
) -> None:
    """Bring `slopes` from the duals `counted` to the present ones."""
    for sample in range(len(duals)):
        change = duals[sample] - counted[sample]
        if change != 0:
            counted[sample] = duals[sample]
            for other in range(len(duals)):
                slopes[other] -= change * kernel[sample, other]


@compiled_sums_step
def _move(problem: _Problem, free: _FreeSet, size: int, mover: int, least: float) -> int:
    """Move one dual, if it still breaks the rule by `least`. Return the new size of F."""
    kernel, signs, low, high, duals = problem
    if size == 0:
        return _join(kernel, free, size, mover)
    member = free.samples[0]
    excess = signs[mover] - signs[member]
    for sample in range(len(duals)):
        excess -= (kernel[mover, sample] - kernel[member, sample]) * duals[sample]
    breach = _breach(excess, low[mover], duals[mover], high[mover])
    if breach < least:
        return size
    heading = 1.0 if excess > 0 else -1.0
    bound = high[mover] if excess > 0 else low[mover]

    for place in range(size):
        free.solved[_MOVER, place] = kernel[mover, free.samples[place]] + 1
    solve_lower(free.factor, size, free.solved[_MOVER])
    while size > 0:
        rate = _find_direction(free, size, kernel[mover, mover], heading)
        room = abs(bound - duals[mover])
        reaches_level = breach < rate * room
        step, blocker = _step_free_duals(
            problem, free, size, breach / rate if reaches_level else room
        )
        if blocker < 0 and not reaches_level:
            duals[mover] = bound
            return size
        duals[mover] += heading * step
        if blocker < 0:
            break
        breach -= rate * step
        size = _leave(free, size, blocker)
    return _join(kernel, free, size, mover)


@compiled_sums_step
def _find_direction(free: _FreeSet, size: int, own_product: float, heading: float) -> float:
    """Set d for a mover that rises (`heading` 1) or falls (-1). Return the rate."""
    solved, direction = free.solved, free.direction
    uu = uv = vv = 0.0
    for place in range(size):
        uu += solved[_ONES, place] * solved[_ONES, place]
        uv += solved[_ONES, place] * solved[_MOVER, place]
        vv += solved[_MOVER, place] * solved[_MOVER, place]
    b = (1 - uv) / uu
    for place in range(size):
        direction[place] = -heading * (solved[_MOVER, place] + b * solved[_ONES, place])
    solve_upper(free.factor, size, direction)
    return own_product + 1 - vv + b * b * uu


@compiled_step
def _step_free_duals(
    problem: _Problem, free: _FreeSet, size: int, step: float
) -> tuple[float, int]:
    """Go `step` along d, or up to a bound. Return how far, and who met the bound, or else -1."""
    _, _, low, high, duals = problem
    blocker = -1
    blocking_bound = 0.0
    for place in range(size):
        sample = free.samples[place]
        speed = free.direction[place]
        bound = high[sample] if speed > 0 else low[sample]
        if abs(bound - duals[sample]) < step * abs(speed):
            step = abs((bound - duals[sample]) / speed)
            blocker = place
            blocking_bound = bound
    for place in range(size):
        duals[free.samples[place]] += step * free.direction[place]
    if blocker >= 0:
        duals[free.samples[blocker]] = blocking_bound
    return step, blocker


@compiled_step
def _leave(free: _FreeSet, size: int, place: int) -> int:
    """Take the sample at `place` out of F. Return the new size."""
    free.is_member[free.samples[place]] = False
    for later in range(place, size - 1):
        free.samples[later] = free.samples[later + 1]
    delete_sample(free.factor, size, place, free.solved)
    return size - 1


@compiled_sums_step
def _join(kernel: np.ndarray, free: _FreeSet, size: int, mover: int) -> int:
    """Add the mover to F, with v as its column of U, unless rounding hides it. Return the size."""
    solved = free.solved
    uv = vv = 0.0
    for place in range(size):
        free.factor[place, size] = solved[_MOVER, place]
        uv += solved[_ONES, place] * solved[_MOVER, place]
        vv += solved[_MOVER, place] * solved[_MOVER, place]
    pivot = np.sqrt(kernel[mover, mover] + 1 - vv)
    if not pivot > 0:
        return size
    free.factor[size, size] = pivot
    solved[_ONES, size] = (1 - uv) / pivot
    free.samples[size] = mover
    free.is_member[mover] = True
    return size + 1
