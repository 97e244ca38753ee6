"""Robust principal axes by the grid search of Croux, Filzmoser and Oliveira (2007)."""

from functools import lru_cache

import numpy as np

from .compiled import compiled
from .lanes import WIDTH, each, if_greater, lane_table, load, store
from .robust import median_and_scale

_N_SWEEPS = 11
_N_ANGLES = 25
# Each sweep's turns away from the current direction fill two rows of lanes; spare lanes repeat.
_TURNS = np.outer(
    np.pi / 2.0 ** np.arange(_N_SWEEPS),
    np.minimum(np.arange(2 * WIDTH) / (_N_ANGLES - 1), 1) - 0.5,
)
_COSINES, _SINES = np.cos(_TURNS), np.sin(_TURNS)


def spatial_median(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The place with the least weighted sum of distances to the points."""
    centre = weights @ points / weights.sum()
    _weiszfeld(np.ascontiguousarray(points), weights.astype(float), centre, np.empty_like(centre))
    return centre


def robust_axes(points: np.ndarray, weights: np.ndarray, n_axes: int) -> np.ndarray:
    """Orthonormal columns along which the centred, weighted points have the largest MAD."""
    rows = np.repeat(points, weights, axis=0).T
    basis = np.eye(len(rows))
    network = _sorting_network(rows.shape[1])
    table, projected = lane_table(2 * rows.shape[1]), np.empty(rows.shape[1])
    axes = []
    for _ in range(min(n_axes, len(rows))):
        order = np.argsort(-median_and_scale(rows)[1], kind="stable")
        rows, basis = np.ascontiguousarray(rows[order]), basis[order]
        direction, best = np.zeros((2, len(rows)))
        _search(rows, network, _COSINES, _SINES, table, lane_table(4), projected, direction, best)
        axes.append(best @ basis)
        # Reflect the direction found onto the first axis, and go on without that axis.
        mirror = best.copy()
        mirror[0] -= 1
        if (length := mirror @ mirror) > 1e-24:
            rows = rows - np.outer(mirror, mirror @ rows * (2 / length))
            basis = basis - np.outer(mirror, mirror @ basis * (2 / length))
        rows, basis = rows[1:], basis[1:]
    return np.transpose(axes)


@lru_cache(maxsize=256)
def _sorting_network(n: int) -> np.ndarray:
    """The pairs that Batcher's merge exchange compares to sort `n` values."""
    positions = np.arange(n)
    top = 1 << max((n - 1).bit_length() - 1, 0)
    pairs = []
    bit = top
    while bit:
        reach, side, gap = top, 0, bit
        while gap:
            lows = positions[(positions & bit == side) & (positions + gap < n)]
            pairs.append(np.column_stack([lows, lows + gap]))
            reach, side, gap = reach // 2, bit, max(reach - bit, 0)
        bit //= 2
    return np.concatenate(pairs).astype(np.uint32)


@compiled
def _search(
    rows: np.ndarray,
    network: np.ndarray,
    cosines: np.ndarray,
    sines: np.ndarray,
    table: np.ndarray,
    angles: np.ndarray,
    projected: np.ndarray,
    direction: np.ndarray,
    best: np.ndarray,
) -> None:
    """Write to `best` the direction of largest MAD; `rows` is axes × samples."""
    n_axes, n = rows.shape
    direction[0] = best[0] = 1.0
    for sample in range(n):
        projected[sample] = rows[0, sample]
    spread = best_spread = 0.0
    for sweep in range(len(cosines)):
        for lane in range(2 * WIDTH):
            angles[lane // WIDTH, lane % WIDTH] = cosines[sweep, lane]
            angles[2 + lane // WIDTH, lane % WIDTH] = sines[sweep, lane]
        for axis in range(n_axes):
            sine = direction[axis]
            if 1 - sine * sine < 1e-12:
                continue
            secant = 1 / np.sqrt(1 - sine * sine)
            # In the plane of this axis and the current direction, all angles side by side.
            for sample in range(n):
                along = each(projected[sample])
                across = each((rows[axis, sample] - sine * projected[sample]) * secant)
                for half in range(2):
                    turned = along * load(angles, half) + across * load(angles, 2 + half)
                    store(table, 2 * sample + half, turned)
            _sort_and_spread(table, network)

            chosen = _N_ANGLES // 2
            spread = table[0, chosen]
            for lane in range(_N_ANGLES):
                if table[lane // WIDTH, lane % WIDTH] > spread:
                    chosen, spread = lane, table[lane // WIDTH, lane % WIDTH]
            added = sines[sweep, chosen] * secant
            kept = cosines[sweep, chosen] - added * sine
            for other in range(n_axes):
                direction[other] *= kept
            direction[axis] += added
            for sample in range(n):
                projected[sample] = kept * projected[sample] + added * rows[axis, sample]
        if spread > best_spread:
            best_spread = spread
            for axis in range(n_axes):
                best[axis] = direction[axis]


@compiled
def _sort_and_spread(table: np.ndarray, network: np.ndarray) -> None:
    """Replace the first sample's two rows by twice the MAD of each lane."""
    n = len(table) // 2
    for pair in range(len(network)):
        low, high = 2 * network[pair, 0], 2 * network[pair, 1]
        for half in range(2):
            first, second = load(table, low + half), load(table, high + half)
            store(table, low + half, if_greater(second, first, first, second))
            store(table, high + half, if_greater(first, second, first, second))
    for half in range(2):
        middle = load(table, (n - 1) // 2 * 2 + half) + load(table, n // 2 * 2 + half)
        median, total = middle * each(0.5), each(0)
        # The values nearest to the median are neighbours, so the MAD needs no second sort.
        for parity in range(2):
            width, least = (n - parity) // 2, each(np.inf)
            for start in range(n - width):
                below = median - load(table, 2 * start + half)
                above = load(table, 2 * (start + width) + half) - median
                reach = if_greater(below, above, below, above)
                least = if_greater(least, reach, reach, least)
            total = total + least
        store(table, half, total)


@compiled
def _weiszfeld(
    points: np.ndarray, weights: np.ndarray, centre: np.ndarray, pull: np.ndarray
) -> None:
    """Move `centre` to the spatial median, which may be a data point (Vardi and Zhang 2000)."""
    n, n_axes = points.shape
    for _ in range(500):
        for axis in range(n_axes):
            pull[axis] = 0.0
        nearness = resting = weight_away = 0.0
        for sample in range(n):
            distance = 0.0
            for axis in range(n_axes):
                distance += (points[sample, axis] - centre[axis]) ** 2
            if distance == 0:
                resting += weights[sample]
                continue
            share = weights[sample] / np.sqrt(distance)
            nearness += share
            weight_away += weights[sample]
            for axis in range(n_axes):
                pull[axis] += share * (points[sample, axis] - centre[axis])
        force = 0.0
        for axis in range(n_axes):
            force += pull[axis] ** 2
        force = np.sqrt(force)
        if force <= resting + 1e-10 * weight_away:
            return
        for axis in range(n_axes):
            centre[axis] += (1 - resting / force) * pull[axis] / nearness
