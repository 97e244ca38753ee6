"""How far out a sample's most deviant genes lie. Contamination often shows in nothing else.

With m the class's median and s the MAD within classes, a gene's deviation is

    z = (x - m) / √(s² + median(s²) / 2),

and the measure is the mean of a sample's 20 largest z².
"""

import numpy as np

from ..linalg.geometry import Geometry
from ..statistics.medians import median
from ..statistics.thinning import spaced
from .comparison_plan import Plan

_N_EXTREMES = 20  # A foreign tissue has a few dozen genes that are silent in the right one.
_LARGEST_SHARE = 0.1  # Of a small panel's genes.
# The share of the typical variance that keeps a nearly constant gene from deciding.
_VARIANCE_FLOOR = 0.5
_MOST_FOR_MEDIAN = 64  # A median of so many adds under 3% to the variance of a deviation.
_MOST_FOR_SCALE = 128
_BLOCK_GENES = 2048
_LEAST_BLOCK_ROWS = 8  # A cache line, when genes are stored one after another.
_BLOCK_VALUES = 2**17  # So many stay in the processor's cache.


def extreme_gene_squares(geometry: Geometry, plan: Plan) -> np.ndarray:
    """The mean of each sample's largest squared deviations."""
    values = geometry.values
    medians, scales = _medians_and_scales(geometry, plan)
    inverse_scales = 1 / scales
    n_samples, n_genes = values.shape
    count = int(np.clip(_LARGEST_SHARE * n_genes, 1, _N_EXTREMES))
    squares = np.empty(n_samples)
    step = max(_LEAST_BLOCK_ROWS, _BLOCK_VALUES // n_genes)
    for start in range(0, n_samples, step):
        rows = slice(start, start + step)
        deviations = medians[plan.labels[rows]]
        deviations -= values[rows]
        deviations *= inverse_scales
        sizes = np.abs(deviations, dtype=np.float32)
        sizes.partition(n_genes - count)
        squares[rows] = np.square(sizes[:, -count:], dtype=float).mean(axis=1)
    return squares


def _medians_and_scales(geometry: Geometry, plan: Plan) -> tuple[np.ndarray, np.ndarray]:
    """Classes × genes of medians, and each gene's floored MAD."""
    members = [spaced(rows, _MOST_FOR_MEDIAN) for rows in plan.members]
    used = np.concatenate(members)
    ends = np.cumsum([len(rows) for rows in members])
    labels = plan.labels[used]
    for_scale = spaced(np.flatnonzero(np.isin(labels, plan.classes)), _MOST_FOR_SCALE)

    medians = np.empty((len(members), geometry.n_genes))
    mads = np.empty(geometry.n_genes)
    for start in range(0, geometry.n_genes, _BLOCK_GENES):
        genes = slice(start, start + _BLOCK_GENES)
        # Single precision sorts twice as fast, and is ample once the genes' levels are gone.
        centred = (geometry.values[used, genes] - geometry.centre[genes]) / geometry.unit
        block = np.array(centred.T, np.float32, order="C")
        for label, part in enumerate(np.split(block, ends[:-1], axis=1)):
            middles = median(part)
            part -= middles[:, None]
            medians[label, genes] = middles
        mads[genes] = median(np.abs(block.take(for_scale, axis=1)))
    variances = mads**2
    typical = median(variances[variances > 0]) if variances.any() else 1.0
    scales = np.sqrt(variances + _VARIANCE_FLOOR * typical)
    return medians * geometry.unit + geometry.centre, scales * geometry.unit
