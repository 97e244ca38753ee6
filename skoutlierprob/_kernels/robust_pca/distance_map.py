"""Score and orthogonal distances from a class's robust principal plane."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, ndtri

from ..linalg.geometry import Geometry
from ..statistics.medians import median, median_and_scale
from .projection_pursuit import robust_axes, spatial_median

_TAIL = 0.025
# Squared distances that come from inner products leave half of the digits.
_NEGLIGIBLE = 1e-6


class DistanceMap(NamedTuple):
    """Some samples' distances within and from the robust plane, and their cut-offs."""

    samples: np.ndarray
    score_distance: np.ndarray
    orthogonal_distance: np.ndarray
    score_cutoff: float
    orthogonal_cutoff: float

    def outlyingness(self) -> np.ndarray:
        return np.maximum(
            self.score_distance / self.score_cutoff,
            self.orthogonal_distance / self.orthogonal_cutoff,
        )


def distance_map(
    geometry: Geometry,
    drawn: np.ndarray,
    weights: np.ndarray,
    others: np.ndarray,
    n_components: int,
) -> DistanceMap | None:
    """Run PCA-Grid on weighted samples; None if over half of their weight lies on one spot."""
    samples, rows = np.append(drawn, others), np.arange(len(drawn))
    if geometry.coordinates is not None and geometry.n_genes <= weights.sum():
        points, off_span = geometry.coordinates[samples], np.zeros(len(samples))
    else:
        # The search depends on its basis, and the published method starts from this one.
        points, squared_norms = geometry.project(drawn, weights, centred=False, samples=samples)
        off_span = np.maximum(squared_norms - np.einsum("ij,ij->i", points, points), 0)
        off_span[rows] = 0
    copies = np.repeat(rows, weights)
    fitted = points[: len(rows)]
    gaps = np.abs(fitted - median_and_scale(fitted.T, copies)[0]).sum(axis=1)[copies]
    if np.sort(gaps)[len(copies) // 2] <= 1e-9 * gaps.max() + 1e-12:
        return None

    points -= spatial_median(fitted, weights)
    axes = robust_axes(fitted, weights, n_components)
    scores = points @ axes
    scales = median_and_scale(scores.T, copies)[1]
    varying = scales > _NEGLIGIBLE * median(gaps)
    if not varying.any():
        return None
    axes, scores, scales = axes[:, varying], scores[:, varying], scales[varying]

    residuals = np.subtract(points, scores @ axes.T, out=points)
    orthogonal = np.sqrt(np.einsum("ij,ij->i", residuals, residuals) + off_span)
    # A class that lies in its plane has only rounding error left, which is nobody's distance.
    floor = _NEGLIGIBLE * (scales.max() + np.abs(scores).max(axis=1))
    orthogonal[orthogonal <= floor] = 0
    centre, scale = median_and_scale(orthogonal[copies] ** (2 / 3))
    cutoff = max((centre + ndtri(1 - _TAIL) * scale) ** 1.5, _NEGLIGIBLE * scales.max())
    return DistanceMap(
        samples,
        np.sqrt(((scores / scales) ** 2).sum(axis=1)),
        orthogonal * geometry.unit,
        float(np.sqrt(chdtri(len(scales), _TAIL))),
        float(cutoff * geometry.unit),
    )
