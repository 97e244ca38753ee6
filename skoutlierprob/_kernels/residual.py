"""How badly a class's typical samples can rebuild another sample."""

import numpy as np
from scipy.special import ndtr, stdtrit

from .ridge import held_out_residuals, remoteness
from .robust import median, median_and_scale

# These constants were chosen on simulations and on faults planted in public data.
_PENALTY = 0.03  # Times the class's total variance.
_CORE_Z = 2.0
_CORE_PROJECTION_Z = 3.5
_SMALLEST_CORE = 0.6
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
    least_scale = max(1.3 / n, 0.02)

    def z_scores(log_values: np.ndarray, reference: np.ndarray | slice) -> np.ndarray:
        centre, scale = median_and_scale(log_values[reference])
        return (log_values - centre) / np.hypot(scale, least_scale)

    def residual_z(kept: np.ndarray) -> np.ndarray:
        core = drawn[kept]
        residuals, leverage = held_out_residuals(
            products[:, kept], squared_norms, core, _PENALTY * variance
        )
        # Mixing samples adds their noise in proportion to the leverage. Up to a limit, that is
        # the model's doing and not the sample's.
        excused = np.minimum(leverage, median(leverage[core]) + _FREE_LEVERAGE / len(core))
        return z_scores(np.log(np.maximum(residuals, 1e-14 * variance) / (1 + excused)), drawn)

    oddness = np.maximum(
        z_scores(np.log(np.maximum(distances, 1e-14 * variance)), slice(None)) / _CORE_Z,
        _projection_z(gram, distances <= variance) / _CORE_PROJECTION_Z,
    )
    first = oddness <= max(1, np.sort(oddness)[max(3, int(np.ceil(_SMALLEST_CORE * n))) - 1])
    scores = residual_z(first)
    # A sample that was set aside returns only if it is plainly typical.
    second = scores[drawn] <= np.where(first, _CORE_Z, _CORE_Z / 2)
    if second.sum() >= 3 and (second != first).any():
        scores = residual_z(second)
    return scores / stdtrit(2 * n, ndtr(z))


def _projection_z(gram: np.ndarray, central: np.ndarray) -> np.ndarray:
    """How far each sample sticks out towards another, or another towards it.

    Similar outliers rebuild each other, which hides them from a residual. But they all lie far out
    on the line from the centre to any one of them.
    """
    n = len(gram)
    with_centre = gram[:, central].mean(axis=1)
    projections = gram - with_centre
    centres, scales = median_and_scale(projections[~np.eye(n, dtype=bool)].reshape(n, n - 1))
    scores = (projections - centres[:, None]) / np.maximum(scales, 1e-12 * gram.max())[:, None]
    np.fill_diagonal(scores, 0)
    return np.maximum(scores.max(axis=0), scores.max(axis=1))
