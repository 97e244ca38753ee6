"""How much each sample is like each class, from models that never saw the sample or its group.

For each class there are two views: a ridge regression on all genes, for classes that differ in
many, and signatures of the best genes (see `gene_signatures`), for classes that differ in few.
Each is scaled to 1 in the class and 0 outside, and they are averaged with weights that favour the
view with the smallest error. The fit is repeated without the samples that are in conflict.
"""

import numpy as np

from ..linalg.geometry import Geometry
from ..ridge.held_out_weights import HeldOutRidge
from ..statistics.medians import median
from ..statistics.thinning import spaced
from .class_lean import Affinities, lean_outlyingness
from .comparison_plan import Plan, can_learn_from, ridge_core
from .gene_signatures import SignatureScorer

# Of the ridge, times the total variance. A strong one keeps the fit from learning wrong labels.
_PENALTY = 1.0
_N_REFITS = 2  # A third seldom changes who is trusted.
_GROSS_REMOTENESS = 3  # A sample that is so much noisier would swamp its class's mean.
_MOST_PEERS = 300  # Ample for a median.
# Weights fall with this power of the error variance, so a view that is clearly worse has no say.
_WEIGHT_POWER = 4
# Squared errors are cut off here, or at 16 times their median, so that wrong labels count little.
_LARGEST_ERROR = 0.5
# A class whose best view has this error variance counts half, as evidence against other classes.
_HALF_RELIABLE = 0.3**2


def class_affinities(geometry: Geometry, plan: Plan, evidence: float) -> Affinities | None:
    """The affinities; None without two classes to compare, or without any spread."""
    if len(plan.classes) < 2:
        return None
    variance = _total_variance(geometry, plan)
    if variance <= 1e-12 * geometry.squared_norms.max():
        return None
    ridge = _fit_ridge(geometry, plan, plan.judged, variance)
    remoteness = _remoteness(ridge, plan)
    usable = plan.judged & (remoteness.min(axis=1) < _GROSS_REMOTENESS)
    if not can_learn_from(plan, usable):
        usable = plan.judged
    if (usable != plan.judged).any():
        ridge = _fit_ridge(geometry, plan, usable, variance)
    signatures = SignatureScorer(geometry, plan, usable)
    affinities = Affinities(_blend_views(ridge, signatures, plan, usable), remoteness)

    trusted = usable
    whole_cohort = np.ones((1, len(trusted)))
    for _ in range(_N_REFITS):
        revised = usable & (lean_outlyingness(affinities, plan, whole_cohort, evidence)[0] <= 1)
        if (revised == trusted).all() or not can_learn_from(plan, revised):
            break
        trusted = revised
        ridge = _fit_ridge(geometry, plan, trusted, variance)
        affinities = Affinities(_blend_views(ridge, signatures, plan, trusted), remoteness)
    return affinities


def _fit_ridge(
    geometry: Geometry, plan: Plan, trusted: np.ndarray, variance: float
) -> HeldOutRidge:
    return HeldOutRidge(geometry, ridge_core(plan, trusted), plan.groups, _PENALTY * variance)


def _total_variance(geometry: Geometry, plan: Plan) -> float:
    """Half of the typical squared distance between two samples."""
    some = spaced(np.concatenate(plan.members), _MOST_PEERS)
    norms = geometry.squared_norms[some]
    return float(median(median((norms + norms[:, None]) / 2 - geometry.products(some, some))))


def _remoteness(ridge: HeldOutRidge, plan: Plan) -> np.ndarray:
    """Samples × rivals: how many times noisier a sample is than those of its class or the rival."""
    left, leverages = ridge.residuals()
    residuals = np.maximum(left / (1 + leverages), 1e-12 * ridge.penalty)
    usual = np.array([median(residuals[rows]) for rows in plan.members])
    of_pairs = np.maximum(usual, usual[plan.labels, None])
    return np.sqrt(np.maximum(residuals[:, None] / of_pairs, 1))


def _blend_views(
    ridge: HeldOutRidge, signatures: SignatureScorer, plan: Plan, trusted: np.ndarray
) -> np.ndarray:
    indicators = plan.labels[:, None] == plan.classes
    views = np.dstack([ridge.predictions(indicators.astype(float)), signatures.scores(trusted)])
    judged = plan.judged
    blends = np.zeros((len(trusted), len(plan.members)))
    for column, label in enumerate(plan.classes):
        inside = indicators[judged, column]
        blends[judged, label] = _blend(views[judged, column], inside, trusted[judged])
    return blends


def _blend(views: np.ndarray, inside: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """One class's affinities, from samples × views of which the first is the ridge."""
    low = median(views[~inside].T)
    high = median(views[inside].T)
    positions = (views - low) / np.maximum(high - low, 1e-9)
    errors = np.square(positions - inside[:, None])
    errors = np.minimum(errors, np.maximum(_LARGEST_ERROR, 16 * median(errors.T)))
    # Both sides count equally, however unequal their sizes.
    variances = errors[inside & trusted].mean(axis=0) + errors[~inside & trusted].mean(axis=0)
    variances = variances / 2 + 1e-6
    # A view that sees no difference at all has no error either.
    variances[high - low <= 1e-9] = 1e18
    weights = (variances.min() / variances) ** _WEIGHT_POWER
    # The signatures share most of their genes, so together they count as one view.
    weights[1:] *= weights[1:].max() / weights[1:].sum()
    reliability = 1 / (1 + variances.min() / _HALF_RELIABLE)
    return reliability * (positions @ weights) / weights.sum()
