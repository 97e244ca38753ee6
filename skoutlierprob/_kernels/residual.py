"""How badly a class's typical samples can rebuild another sample."""

import numpy as np
from scipy.special import ndtr, stdtrit

from .ridge import held_out_residuals, remoteness
from .robust import median, median_and_scale

# These constants were chosen on simulations and on faults planted in public data.
_PENALTY = 0.03  # Times the class's total variance.
_CORE_Z = 2.0
_CORE_PROJECTION_Z = 3.5
_CORE_GROUP_Z = 4.0
_SMALLEST_CORE = 0.6
_LARGEST_SCALE = 1.1  # With very few genes, logs have a long lower tail that says nothing.
_FREE_LEVERAGE = 25  # Five standard deviations along a factor that the class shares.


def residual_outlyingness(
    products: np.ndarray, squared_norms: np.ndarray, drawn: np.ndarray, z: float
) -> np.ndarray | None:
    """Robust z-scores of log residuals over their cut-off; None if the class has no spread.

    `products` is samples × drawn samples, and `drawn` says which rows those are.
    """
    gram, n = products[drawn], len(drawn)
    distances = remoteness(gram)
    if (variance := float(median(distances))) <= 1e-12 * gram.diagonal().max():
        return None
    # A small class learns its factors only in part, and the rest has a long upper tail that a MAD
    # of so few values misses. A large one should not flag a few percent of extra variance.
    least_scale = max(1.4 / n, 0.02)

    def z_scores(log_values: np.ndarray, reference: np.ndarray | slice) -> np.ndarray:
        centre, scale = median_and_scale(log_values[reference])
        return (log_values - centre) / np.hypot(min(float(scale), _LARGEST_SCALE), least_scale)

    def residual_z(kept: np.ndarray) -> np.ndarray:
        core = drawn[kept]
        residuals, leverage = held_out_residuals(
            products[:, kept], squared_norms, core, _PENALTY * variance
        )
        # Mixing samples adds their noise in proportion to the leverage. Up to a limit, that is
        # the model's doing and not the sample's.
        excused = np.minimum(leverage, median(leverage[core]) + _FREE_LEVERAGE / len(core))
        return z_scores(np.log(np.maximum(residuals, 1e-14 * variance) / (1 + excused)), core)

    oddness = np.maximum(
        z_scores(np.log(np.maximum(distances, 1e-14 * variance)), slice(None)) / _CORE_Z,
        _protrusion(gram, distances <= variance),
    )
    kept = oddness <= max(1, np.sort(oddness)[max(3, int(np.ceil(_SMALLEST_CORE * n))) - 1])
    scores = residual_z(kept)
    # Purge before anyone returns: one outlier left in the core would vouch for its like.
    for returning in (-np.inf, _CORE_Z / 2):
        revised = scores[drawn] <= np.where(kept, _CORE_Z, returning)
        if revised.sum() >= max(3, n // 2) and (revised != kept).any():
            kept, scores = revised, residual_z(revised)
    return scores / stdtrit(2 * n, ndtr(z))


def _protrusion(gram: np.ndarray, central: np.ndarray) -> np.ndarray:
    """How far each sample sticks out towards other samples, where 1 is the core's limit.

    Similar outliers rebuild each other, which hides them from a residual. But they all lie far out
    on the line from the centre to any one of them, and farther still on the line to their mean.
    """
    n = len(gram)
    with_centre = gram[:, central].mean(axis=1)
    pairs = gram - with_centre - (with_centre - with_centre[central].mean())[:, None]
    np.fill_diagonal(pairs, 0)  # A sample's own noise always points its way.

    def row_z(projections: np.ndarray, reference: np.ndarray) -> np.ndarray:
        centres, scales = median_and_scale(reference)
        return (projections - centres[:, None]) / np.maximum(scales, 1e-12 * gram.max())[:, None]

    single = row_z(pairs, pairs[~np.eye(n, dtype=bool)].reshape(n, n - 1))
    np.fill_diagonal(single, 0)
    # From each sample, move on to the mean of the quarter that lies farthest out that way.
    size, along = max(3, n // 4), pairs + np.diag(np.full(n, np.inf))
    for _ in range(3):
        group = (along >= np.sort(along)[:, [-size]]).astype(float)
        along = group @ pairs / (size - group)
    grouped = row_z(along, along).max(axis=0) / _CORE_GROUP_Z
    return np.maximum(np.maximum(single, single.T).max(axis=0) / _CORE_PROJECTION_Z, grouped)
