"""Score and orthogonal distances from a class's robust principal plane.

A sample x, measured from the spatial median, has the scores t_j on the k robust axes u_j. Each
axis has the scale s_j, which is 1.4826 times the MAD of its scores.

    score distance       sqrt(sum_j (t_j / s_j)^2),  with the cut-off sqrt(chi2(k, 0.975))
    orthogonal distance  |x - sum_j t_j u_j|,        with the cut-off (m + z(0.975) s)^(3/2)

Here m and s are the median and the scale of the orthogonal distances to the power 2/3, which are
roughly normal. These are the cut-offs of R's rrcov::PcaGrid.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, ndtri

from ..linalg.geometry import Geometry
from ..statistics.medians import median, median_and_scale
from .projection_pursuit import robust_axes, spatial_median

_TAIL = 0.025  # The share of normal samples beyond each cut-off.
# Squared distances that come from inner products leave half of the digits.
_NEGLIGIBLE = 1e-6
# Samples lie on one spot when they are closer than this share of the widest gap, or than the least
# gap. Both are rounding error, since a usual sample has a length of about 1.
_SAME_SPOT = 1e-9
_LEAST_GAP = 1e-12


class DistanceMap(NamedTuple):
    """Some samples' distances within and from the robust plane, and their cut-offs."""

    samples: np.ndarray
    score_distance: np.ndarray
    orthogonal_distance: np.ndarray
    score_cutoff: float
    orthogonal_cutoff: float

    def outlyingness(self) -> np.ndarray:
        """The larger of the two distances, each over its cut-off."""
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
    samples = np.append(drawn, others)
    points, off_span = _starting_basis(geometry, drawn, weights, samples)
    copies = np.repeat(np.arange(len(drawn)), weights)
    fitted = points[: len(drawn)]
    gaps = np.abs(fitted - median_and_scale(fitted.T, copies)[0]).sum(axis=1)[copies]
    if np.sort(gaps)[len(copies) // 2] <= _SAME_SPOT * gaps.max() + _LEAST_GAP:
        return None

    points -= spatial_median(fitted, weights)
    axes = robust_axes(fitted, weights, n_components)
    scores = points @ axes
    scales = median_and_scale(scores.T, copies)[1]
    varying = scales > _NEGLIGIBLE * median(gaps)
    if not varying.any():
        return None
    axes = axes[:, varying]
    scores = scores[:, varying]
    scales = scales[varying]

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


def _starting_basis(
    geometry: Geometry, drawn: np.ndarray, weights: np.ndarray, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The samples' coordinates for the search, and their squared distances from what those span."""
    if geometry.coordinates is not None and geometry.n_genes <= weights.sum():
        return geometry.coordinates[samples], np.zeros(len(samples))
    # The search depends on its basis. R's starts from the axes of the uncentred samples.
    points, squared_norms = geometry.project(drawn, weights, centred=False, samples=samples)
    off_span = np.maximum(squared_norms - np.einsum("ij,ij->i", points, points), 0)
    off_span[: len(drawn)] = 0
    return points, off_span
