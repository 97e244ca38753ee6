"""Robust principal axes by the grid search of Croux, Filzmoser and Oliveira (2007).

An axis is the direction u along which the projections u . x have the largest median absolute
deviation (MAD). The coordinate axes are put in order of falling MAD, and u starts on the first.
A sweep visits each coordinate axis e in turn, and turns u within the plane of u and e:

    u' = u cos(t) + v sin(t),  with v = (e - (u . e) u) / sqrt(1 - (u . e)^2)

It keeps the best of some evenly spaced angles t, which span pi in the first sweep and half as much
in each that follows. The direction found is then removed, and the search starts again.
"""

import numpy as np

from ..compiled import compiled, compiled_sums
from ..lanes.vector_type import WIDTH, each, if_greater, lane_table, load, store
from ..lanes.weighted_median import twice_median
from ..statistics.medians import median_and_scale

# The numbers of sweeps and angles with which the flags agree with those of R's rrcov::PcaGrid.
_N_SWEEPS = 11
_N_ANGLES = 25
# Each sweep's turns away from the current direction fill two rows of lanes; spare lanes repeat.
_TURNS = np.outer(
    np.pi / 2.0 ** np.arange(_N_SWEEPS),
    np.minimum(np.arange(2 * WIDTH) / (_N_ANGLES - 1), 1) - 0.5,
)
_COSINES = np.cos(_TURNS)
_SINES = np.sin(_TURNS)
# The search's table of lanes has two rows for each of these, which hold one value an angle.
# Medians and MADs are doubled, as `twice_median` gives them.
_COSINE, _SINE, _MEDIAN, _MAD, _N_LANE_ROWS = range(0, 10, 2)
# Two directions whose angle has a squared sine below this span no plane, but for rounding error.
_PARALLEL = 1e-12
# A doubled MAD times this is a little under the MAD, by more than single precision's rounding.
_UNDER_HALF = 0.4999
# The spatial median is reached when the mean pull on it is below this. The limit on the steps ends
# the slow approach to a median that is a data point.
_LEAST_PULL = 1e-10
_MOST_STEPS = 500


def spatial_median(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The place with the least weighted sum of distances to the points."""
    centre = weights @ points / weights.sum()
    _weiszfeld(np.ascontiguousarray(points), weights.astype(float), centre, np.empty_like(centre))
    return centre


def robust_axes(points: np.ndarray, weights: np.ndarray, n_axes: int) -> np.ndarray:
    """Orthonormal columns along which the centred, weighted points have the largest MAD."""
    # The search takes samples in pairs, so an odd one out comes again without weight.
    paired = np.arange(len(points) + len(points) % 2) % len(points)
    # It magnifies its single-precision rounding, so that must not depend on the unit.
    rows = points[paired].T / (np.abs(points).max() or 1.0)
    copies = np.repeat(np.arange(len(points)), weights)
    paired_weights = np.append(weights, 0)[: len(paired)].astype(np.float32)
    basis = np.eye(len(rows))
    table = lane_table(len(paired))
    lanes = lane_table(_N_LANE_ROWS)
    projected = np.empty(len(paired))
    axes = []
    for _ in range(min(n_axes, len(rows))):
        order = np.argsort(-median_and_scale(rows, copies)[1], kind="stable")
        rows = np.ascontiguousarray(rows[order])
        basis = basis[order]
        direction, best = np.zeros((2, len(rows)))
        _search(rows, paired_weights, _COSINES, _SINES, table, lanes, projected, direction, best)
        axes.append(best @ basis)
        # Reflect the direction found onto the first axis, and go on without that axis.
        mirror = best.copy()
        mirror[0] -= 1
        length = mirror @ mirror
        if length > _PARALLEL**2:
            rows -= np.outer(mirror, mirror @ rows * (2 / length))
            basis -= np.outer(mirror, mirror @ basis * (2 / length))
        rows = rows[1:]
        basis = basis[1:]
    return np.transpose(axes)


@compiled
def _search(
    rows: np.ndarray,
    weights: np.ndarray,
    cosines: np.ndarray,
    sines: np.ndarray,
    table: np.ndarray,
    lanes: np.ndarray,
    projected: np.ndarray,
    direction: np.ndarray,
    best: np.ndarray,
) -> None:
    """Write to `best` the direction of largest MAD; `rows` is axes × samples.

    The rest is scratch: `table` takes each sample's projections at a row of angles, and `projected`
    its projection on the current `direction`.
    """
    n_axes, n = rows.shape
    direction[0] = best[0] = 1.0
    total = 0.0
    for sample in range(n):
        projected[sample] = rows[0, sample]
        total += weights[sample]
    centre = spread = best_spread = 0.0
    for sweep in range(len(cosines)):
        for lane in range(2 * WIDTH):
            lanes[_COSINE + lane // WIDTH, lane % WIDTH] = cosines[sweep, lane]
            lanes[_SINE + lane // WIDTH, lane % WIDTH] = sines[sweep, lane]
        for axis in range(n_axes):
            sine = direction[axis]
            if 1 - sine * sine < _PARALLEL:
                continue
            secant = 1 / np.sqrt(1 - sine * sine)
            # In the plane of this axis and the current direction, all angles side by side.
            for half in range(2):
                low, high = each(np.inf), each(-np.inf)
                for sample in range(n):
                    along = each(projected[sample])
                    across = each((rows[axis, sample] - sine * projected[sample]) * secant)
                    turned = along * load(lanes, _COSINE + half) + across * load(
                        lanes, _SINE + half
                    )
                    store(table, sample, turned)
                    low = if_greater(low, turned, turned, low)
                    high = if_greater(turned, high, turned, high)
                doubled = twice_median(table, weights, total, low, high, each(centre / 2), low)
                middle = doubled * each(0.5)
                for sample in range(n):
                    below = middle - load(table, sample)
                    above = load(table, sample) - middle
                    store(table, sample, if_greater(below, above, below, above))
                high = if_greater(middle - low, high - middle, middle - low, high - middle)
                store(lanes, _MEDIAN + half, doubled)
                # An angle that is clearly narrower than the current one needs no exact MAD.
                floor = each(_UNDER_HALF * spread)
                doubled = twice_median(table, weights, total, each(0), high, floor, floor)
                store(lanes, _MAD + half, doubled)

            # The middle angle is no turn at all, and wins a tie.
            chosen = _N_ANGLES // 2
            spread = lanes[_MAD, chosen]
            for lane in range(_N_ANGLES):
                turned_spread = lanes[_MAD + lane // WIDTH, lane % WIDTH]
                if turned_spread > spread:
                    chosen = lane
                    spread = turned_spread
            centre = lanes[_MEDIAN + chosen // WIDTH, chosen % WIDTH]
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


@compiled_sums
def _weiszfeld(
    points: np.ndarray, weights: np.ndarray, centre: np.ndarray, pull: np.ndarray
) -> None:
    """Move `centre` to the spatial median, which may be a data point (Vardi and Zhang 2000).

    The points x at distances d > 0 pull with R = sum(w (x - centre) / d), and those on the centre
    resist with their weight r. While |R| > r, the centre moves by (1 - r / |R|) R / sum(w / d).
    """
    n, n_axes = points.shape
    for _ in range(_MOST_STEPS):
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
        if force <= resting + _LEAST_PULL * weight_away:
            return
        for axis in range(n_axes):
            centre[axis] += (1 - resting / force) * pull[axis] / nearness
