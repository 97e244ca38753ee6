"""Three measures of how unlike its class a sample is, each as a logarithm.

- The distance: the median squared distance to the class's other groups, less the share of those
  other samples. It shows faults that many samples share, such as degradation.
- The extremes: see `extreme_genes`. They show contamination.
- The residual: what is left when the sample is rebuilt from the typical samples of all classes
  (see `held_out_weights`). It shows noise and low depth, under any amount of shared variation.
"""

import numpy as np

from ..linalg.geometry import Geometry
from ..ridge.held_out_weights import HeldOutRidge
from ..statistics.medians import median
from ..statistics.thinning import spaced
from .comparison_plan import Plan, can_learn_from, ridge_core
from .distance_limits import DISTANCE, EXTREMES, RESIDUAL, robust_z
from .extreme_genes import extreme_gene_squares

# These three were chosen on simulations, and on faults planted in public data.
_PENALTY = 0.03  # Of the ridge, times the variance within classes.
_CORE_Z = 2.0  # Samples beyond this robust z-score do not help to rebuild others.
_SMALLEST_CORE = 0.6  # The share of each class that starts in the core, however odd.
_FREE_LEVERAGE = 25  # Five standard deviations along a factor that the cohort shares.
_BATCH_VARIANCE = 100  # Times the variance within classes; any large value will do.
_MOST_PEERS = 300  # Ample for a median.
_NEGLIGIBLE = 1e-12  # Squares that come from inner products are rounding error below this share.


def class_measures(geometry: Geometry, plan: Plan) -> tuple[np.ndarray, Plan]:
    """Samples × measures, and the plan without the classes that have no spread."""
    distances = np.zeros(len(plan.labels))
    varying = []
    for label in plan.classes:
        rows = plan.members[label]
        distances[rows] = _squared_distances(geometry, rows, plan.groups)
        if median(distances[rows]) > _NEGLIGIBLE * geometry.squared_norms[rows].max():
            varying.append(label)
    plan = plan._replace(classes=varying)
    measures = np.zeros((len(distances), 3))
    if not varying:
        return measures, plan

    variance = float(median(distances[plan.judged]))
    measures[:, DISTANCE] = _log(distances / variance)
    measures[:, EXTREMES] = _log(extreme_gene_squares(geometry, plan))
    trusted = _least_odd(robust_z(measures, plan).max(axis=1), plan)
    measures[:, RESIDUAL] = _log_residuals(geometry, plan, trusted, variance)
    # Drop outliers before readmitting samples: one left in the core lowers the residuals of
    # similar ones.
    for readmission_z in (-np.inf, _CORE_Z / 2):
        limits = np.where(trusted, _CORE_Z, readmission_z)
        revised = robust_z(measures, plan)[:, RESIDUAL] <= limits
        if (revised != trusted).any() and can_learn_from(plan, revised):
            trusted = revised
            measures[:, RESIDUAL] = _log_residuals(geometry, plan, trusted, variance)
    return measures, plan


def _squared_distances(geometry: Geometry, rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each sample of a class, about its squared distance from the class's centre."""
    peers = spaced(rows, _MOST_PEERS)
    norms = geometry.squared_norms
    squares = norms[rows, None] + norms[peers] - 2 * geometry.products(rows, peers)
    same_group = groups[rows, None] == groups[peers]
    same_group[same_group.all(axis=1)] = False
    squares[same_group] = np.inf
    squares.sort()
    # The lower median, so that one bad sample of three does not make the other two remote.
    middles = (len(peers) - same_group.sum(axis=1) - 1) // 2
    to_peers = squares[np.arange(len(rows)), middles]
    # A squared distance between two samples is the sum of their own. The floor holds for a sample
    # at the centre, where the difference is mere noise.
    return np.maximum(to_peers - median(to_peers) / 2, to_peers / 4)


def _least_odd(z_scores: np.ndarray, plan: Plan) -> np.ndarray:
    trusted = z_scores <= _CORE_Z
    for rows in plan.members:
        fewest = int(np.ceil(_SMALLEST_CORE * len(rows)))
        trusted[rows[z_scores[rows].argsort(kind="stable")[:fewest]]] = True
    return trusted if can_learn_from(plan, trusted) else np.ones_like(trusted)


def _log_residuals(
    geometry: Geometry, plan: Plan, trusted: np.ndarray, variance: float
) -> np.ndarray:
    core = ridge_core(plan, trusted)
    # A batch without its offset sums to about zero, so its samples would rebuild each other too
    # well. Giving each batch a large coordinate of its own makes any offset cancel in the mix.
    coordinates = np.sqrt(_BATCH_VARIANCE * variance) * plan.in_batch
    ridge = HeldOutRidge(geometry, core, plan.groups, _PENALTY * variance, coordinates)
    left, leverages = ridge.residuals()
    # Mixing samples adds their noise in proportion to the leverage. Up to a limit, that is the
    # model's doing and not the sample's.
    excused = median(leverages[core]) + _FREE_LEVERAGE / len(core)
    # A batch's own samples in the core share a weight of 1, however few they are.
    excused = excused + plan.in_batch @ (1 / np.maximum(plan.in_batch[core].sum(axis=0) - 1, 1))
    return _log(left / variance / (1 + np.minimum(leverages, excused)))


def _log(squares: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(squares, _NEGLIGIBLE))
