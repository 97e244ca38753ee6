"""How far a sample leans towards a class other than its own."""

import numpy as np

from ..linalg.geometry import Geometry
from ..statistics.medians import MAD_TO_SD, median
from .leave_one_out import fit_ridge, probes, remoteness

# These constants were chosen on simulations and on labels swapped in public data.
_PENALTY = 0.3  # Times the total variance.
_N_REFITS = 2
_CORE_LIMIT = 0.7
_LEAST_SEPARATION = 0.5
_LEAST_MIXTURE = 0.5
_SMALL_COHORT = 25
_TRIM = 2.5
_TRIMMED_SD = 0.955  # Of a standard normal variable within _TRIM.


def conflict_outlyingness(
    geometry: Geometry, drawn: np.ndarray, labels: np.ndarray, evidence: float
) -> np.ndarray | None:
    """Samples × classes: the conflict if a sample had that label; None if there is no spread.

    `labels` numbers the classes of the `drawn` samples from 0, and is sorted.
    """
    some, norms = drawn[probes(len(drawn))], geometry.squared_norms
    distances = remoteness(geometry.products(some, some), norms[some], norms[some])
    if (variance := float(median(distances))) <= 1e-12 * norms[drawn].max():
        return None
    indicators = np.eye(labels[-1] + 1)[labels]
    ridge, core = fit_ridge(geometry, drawn, _PENALTY * variance), np.ones(len(drawn), dtype=bool)
    for _ in range(1 + _N_REFITS):
        affinities = ridge.predictions(indicators, core)
        centres, cutoffs = _lean_limits(affinities[drawn], labels, evidence)
        trusted = _conflicts(affinities[drawn], labels, centres, cutoffs) < _CORE_LIMIT
        if (trusted == core).all() or indicators[trusted].sum(axis=0).min() < 3:
            break
        core = trusted
    return np.column_stack(
        [_conflicts(affinities, [label], centres, cutoffs) for label in range(len(centres))]
    )


def _conflicts(
    affinities: np.ndarray, labels: np.ndarray | list[int], centres: np.ndarray, cutoffs: np.ndarray
) -> np.ndarray:
    """Each sample's worst lean away from its label, over the cut-off."""
    leans = affinities - affinities[np.arange(len(affinities)), labels][:, None]
    return ((leans - centres[labels]) / cutoffs[labels]).max(axis=1)


def _lean_limits(
    affinities: np.ndarray, labels: np.ndarray, evidence: float
) -> tuple[np.ndarray, np.ndarray]:
    """Classes × rivals: the usual lean, and the excess that makes the rival that much likelier.

    Leans count as normal within classes. The cut-off is then a quarter of the way for classes that
    are far apart (halfway to an even mixture), and out of reach for classes that hardly differ.
    """
    sizes, rows = np.bincount(labels), np.arange(len(labels))
    # Classes × rivals × members, padded with what sorts last.
    leans = np.full((len(sizes), len(sizes), sizes.max()), np.inf)
    leans[labels, :, rows - labels.searchsorted(labels)] = (
        affinities - affinities[rows, labels][:, None]
    )
    centres = _padded_median(leans, sizes[:, None])
    deviations = np.abs(leans - centres[..., None])
    # A trimmed variance is steadier than the MAD, and less inflated by the conflicts.
    of_pairs = np.concatenate([deviations, deviations.transpose(1, 0, 2)], axis=2)
    limits = _TRIM * MAD_TO_SD * _padded_median(of_pairs, sizes[:, None] + sizes)
    within = deviations <= limits[..., None]
    squares, counts = np.square(np.where(within, deviations, 0)).sum(axis=2), within.sum(axis=2)
    own = np.where(counts > 0, squares / np.maximum(counts, 1), limits**2)
    scales = np.sqrt((own + (squares + squares.T) / (counts + counts.T)) / 2) / _TRIMMED_SD
    # In a small cohort the resamples disagree, so the bootstrap's vote is strict already.
    cohort = np.maximum((sizes[:, None] + sizes / 2) / _SMALL_COHORT, 1)
    log_ratios = np.log(evidence * np.sqrt(cohort) * (len(sizes) - 1))
    gaps = np.maximum(-(centres + centres.T), np.maximum(_LEAST_SEPARATION * scales, 1e-9))
    # Of all mixtures with the rival, take the one that gives such evidence soonest.
    gaps = np.minimum(np.maximum(np.sqrt(2 * log_ratios) * scales, _LEAST_MIXTURE * gaps), gaps)
    np.fill_diagonal(centres, np.inf)  # A class is no rival of its own.
    return centres, gaps / 2 + log_ratios * scales**2 / gaps


def _padded_median(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    ordered, across = np.sort(values), np.arange(len(values))
    down = across[:, None]
    return (ordered[down, across, (counts - 1) // 2] + ordered[down, across, counts // 2]) / 2
