"""How badly a class's typical samples can rebuild another sample."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, stdtrit

from ..linalg.geometry import Geometry
from ..linalg.symmetric import shift_and_scale
from ..statistics.medians import median, median_and_scale
from .leave_one_out import Residuals, fit_ridge, probes, remoteness

# These constants were chosen on simulations and on faults planted in public data.
_PENALTY = 0.03  # Times the class's total variance.
_CORE_Z = 2.0
_CORE_PROJECTION_Z = 3.5
_CORE_GROUP_Z = 4.0
_SMALLEST_CORE = 0.6
_LARGEST_SCALE = 1.1  # With very few genes, logs have a long lower tail that says nothing.
_FREE_LEVERAGE = 25  # Five standard deviations along a factor that the class shares.
_MOST_STARTS = 150  # A group that matters has a member among so many samples.


def residual_outlyingness(
    geometry: Geometry, drawn: np.ndarray, others: np.ndarray, z: float
) -> np.ndarray | None:
    """Robust z-scores of log residuals over their cut-off; None if the class has no spread.

    The scores are those of a class's `drawn` samples, followed by those of any `others`.
    """
    gram, norms, n = geometry.products(drawn, drawn), geometry.squared_norms[drawn], len(drawn)
    distances = remoteness(gram[:, probes(n)], norms, norms[probes(n)])
    if (variance := float(median(distances))) <= 1e-12 * norms.max():
        return None
    # A small class learns its factors only in part, and the rest has a long upper tail that a MAD
    # of so few values misses. A large one should not flag a few percent of extra variance.
    least_scale = max(1.4 / n, 0.02)

    def standardiser(log_values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        centre, scale = median_and_scale(log_values)
        spread = np.hypot(min(float(scale), _LARGEST_SCALE), least_scale)
        return lambda logs: (logs - centre) / spread

    def fit(kept: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        """The drawn samples' z-scores, and a function that gives those of other samples."""
        ridge = fit_ridge(geometry, drawn[kept], _PENALTY * variance)
        own = ridge.core_residuals()
        # Mixing samples adds their noise in proportion to the leverage. Up to a limit, that is
        # the model's doing and not the sample's.
        excused = median(own[1]) + _FREE_LEVERAGE / len(ridge.core)

        def logs(found: Residuals) -> np.ndarray:
            left, leverage = found
            return np.log(np.maximum(left, 1e-14 * variance) / (1 + np.minimum(leverage, excused)))

        log_values = np.empty(n)
        log_values[kept], log_values[~kept] = logs(own), logs(ridge.residuals(drawn[~kept]))
        z_scores = standardiser(log_values[kept])
        return z_scores(log_values), lambda samples: z_scores(logs(ridge.residuals(samples)))

    log_distances = np.log(np.maximum(distances, 1e-14 * variance))
    oddness = np.maximum(
        standardiser(log_distances)(log_distances) / _CORE_Z,
        _protrusion(gram, distances <= variance, 1e-12 * norms.max()),
    )
    del gram
    kept = oddness <= max(1, np.sort(oddness)[max(3, int(np.ceil(_SMALLEST_CORE * n))) - 1])
    scores, score_of = fit(kept)
    # Purge before anyone returns: one outlier left in the core would vouch for its like.
    for returning in (-np.inf, _CORE_Z / 2):
        revised = scores <= np.where(kept, _CORE_Z, returning)
        if revised.sum() >= max(3, n // 2) and (revised != kept).any():
            kept, (scores, score_of) = revised, fit(revised)
    return np.append(scores, score_of(others)) / stdtrit(2 * n, ndtr(z))


def _protrusion(gram: np.ndarray, central: np.ndarray, least_scale: float) -> np.ndarray:
    """How far each sample sticks out towards other samples, where 1 is the core's limit.

    Similar outliers rebuild each other, which hides them from a residual. But they all lie far out
    on the line from the centre to any one of them, and farther still on the line to their mean.
    `gram` is overwritten.
    """
    n, shares = len(gram), central / central.sum()
    with_centre = gram @ shares
    shift_and_scale(gram, with_centre - with_centre @ shares / 2, np.ones(n))
    pairs = gram.astype(np.float32)
    pairs.flat[:: n + 1] = 0  # A sample's own noise always points its way.

    def row_z(projections: np.ndarray, reference: np.ndarray) -> np.ndarray:
        centres, scales = median_and_scale(reference)
        z = projections - centres[:, None]
        z /= np.maximum(scales, np.float32(least_scale))[:, None]
        return z

    before_diagonal = np.arange(n - 1)[probes(n)] < np.arange(n)[:, None]
    off_diagonal = np.where(
        before_diagonal, pairs[:, :-1][:, probes(n)], pairs[:, 1:][:, probes(n)]
    )
    single = row_z(pairs, off_diagonal)
    single.flat[:: n + 1] = 0
    # From each start, move on to the mean of the quarter that lies farthest out that way.
    starts = np.linspace(0, n - 1, min(n, _MOST_STARTS)).round().astype(int)
    size, along = max(3, n // 4), pairs[starts]
    along[np.arange(len(starts)), starts] = np.inf
    for _ in range(3):
        group = (along >= np.sort(along)[:, -size, None]).astype(np.float32)
        along = group @ pairs / (size - group)
    grouped = row_z(along, along).max(axis=0) / _CORE_GROUP_Z
    paired = np.maximum(single.max(axis=0), single.max(axis=1)) / _CORE_PROJECTION_Z
    return np.maximum(paired, grouped)
