"""When a sample leans too far towards a class other than its own.

A sample's lean towards a rival class is its affinity to the rival less that to its own class. Its
position p is the lean on a scale from 0, its class's mean, to 1, the rival's. Positions count as
normal with the spread s. A sample that is the share m of the rival is then e^L times as likely as
one of the own class to lie at

    cut-off = m / 2 + L s² / m,

and m, from a half to 1, is chosen to give the lowest cut-off. The outlyingness is p over the
cut-off. Less evidence L is needed in a cohort that plainly has other wrong labels. The constants
were set on labels swapped in public data, so that removal helps there and costs little elsewhere.
"""

from typing import NamedTuple

import numpy as np

from .comparison_plan import Plan
from .resampled_moments import TRIM, deviations_from_medians, resampled_moments, robust_scale

# The likelihood ratio that is asked for holds when this share of the labels is plainly wrong. It
# scales inversely with that share, within these limits.
_USUAL_SHARE = 0.03
_LEAST_SHARE = 0.003
_LARGEST_SHARE = 0.1
# Real classes have long tails towards each other, and a classifier needs the samples in them. So a
# sample must lie beyond the middle, and well beyond it unless wrong labels are common.
_MIDDLE = 0.5
_WELL_BEYOND_MIDDLE = 0.7
_COMMON_SHARE = 0.02
_BEYOND_ANY_TAIL = 8  # Spreads from its class, where even a smaller lean is a mixture.
# Far beyond the rival, a sample is no more like it. Classes that hardly differ have their cut-off
# out there, and so get no flags.
_FARTHEST_POSITION = 1.25
_USUAL_REMOTENESS = 1.5  # Sound samples differ this much in noise; beyond it, leans count less.
_LARGEST_SCALE_RATIO = 2  # Tumours lean about twice as widely as their normal tissue.
_SHARED_DEGREES = 10  # The weight of the variance of all pairs of classes, against one pair's.
# In few samples, choosing the best view flatters the spread. With so many, it is doubled.
_FLATTERED_SAMPLES = 12
_DOUBT_DEGREES = 2  # The spread is at least this over the degrees of freedom of the two classes.


class Affinities(NamedTuple):
    """Samples × classes."""

    values: np.ndarray
    """About 1 for a class that a sample is like, and 0 for one that it is unlike."""
    remoteness: np.ndarray
    """A sample that is far from all others has noisier affinities, by this factor."""


class _Scale(NamedTuple):
    """Resamples × classes × rivals: where the leans of a class lie."""

    centres: np.ndarray
    gaps: np.ndarray
    """From the centre to where the rival's samples lie."""
    spreads: np.ndarray
    """In units of the gap."""


def lean_outlyingness(
    affinities: Affinities, plan: Plan, resamples: np.ndarray, evidence: float
) -> np.ndarray:
    """Resamples × samples of the worst lean, where 1 is the cut-off and NaN no verdict."""
    own = affinities.values[np.arange(len(plan.labels)), plan.labels]
    leans = affinities.values - own[:, None]
    scale = _scale_of_leans(leans, plan, resamples)
    # Each rival is one more chance of a false flag.
    evidence *= len(plan.classes) - 1

    shares = np.full(len(resamples), _LEAST_SHARE)
    cutoffs = _cutoffs(scale.spreads, shares, evidence)
    in_plain_conflict = _worst_leans(leans, affinities.remoteness, scale, cutoffs, plan) > 1
    # The first conflict is not counted, since it would lower the bar for itself.
    n_others = (in_plain_conflict * resamples) @ plan.weights - 1
    shares = np.clip(n_others / plan.weights.sum(), _LEAST_SHARE, _LARGEST_SHARE)
    cutoffs = _cutoffs(scale.spreads, shares, evidence)
    return _worst_leans(leans, affinities.remoteness, scale, cutoffs, plan)


def best_rivals(affinities: Affinities, plan: Plan) -> np.ndarray:
    """The other judged class that each sample is most like."""
    candidates = np.full(affinities.values.shape, -np.inf)
    candidates[:, plan.classes] = affinities.values[:, plan.classes]
    candidates[np.arange(len(plan.labels)), plan.labels] = -np.inf
    return candidates.argmax(axis=1)


def _scale_of_leans(leans: np.ndarray, plan: Plan, resamples: np.ndarray) -> _Scale:
    ordinary = _ordinary_leans(leans, plan)
    centres, squares, degrees = resampled_moments(leans, ordinary, plan, resamples)
    degrees *= 1 - np.eye(len(plan.members))  # A class is no rival of its own.
    # A class's variance is shrunk towards its pair's, and that towards the variance of all pairs.
    of_all = squares.sum(axis=(1, 2)) / np.maximum(degrees.sum(axis=(1, 2)), 1)
    of_pair = squares + squares.mT + _SHARED_DEGREES * of_all[:, None, None]
    of_pair /= degrees + degrees.mT + _SHARED_DEGREES
    of_class = (squares + of_pair) / (degrees + 1)
    gaps = np.maximum(-(centres + centres.mT), 1e-9)
    spreads = np.sqrt((of_class + of_pair) / 2) / gaps
    pair_degrees = np.maximum(plan.sizes[:, None] + plan.sizes - 2, 1)
    spreads *= min(1 + (_FLATTERED_SAMPLES / plan.sizes.sum()) ** 2, 2)
    return _Scale(centres, gaps, np.hypot(spreads, _DOUBT_DEGREES / pair_degrees))


def _ordinary_leans(leans: np.ndarray, plan: Plan) -> np.ndarray:
    """Samples × rivals: whether a lean is near its class's median."""
    deviations = deviations_from_medians(leans, plan)
    limits = np.zeros((len(plan.members), len(plan.members)))
    for label in plan.classes:
        rows = plan.members[label]
        own_scales = robust_scale(deviations[rows])
        for rival in plan.classes:
            both = np.append(deviations[rows, rival], deviations[plan.members[rival], label])
            pair_scale = robust_scale(both)
            # A small class may be nearly half wrong labels, which inflate its own scale.
            scale = min(max(own_scales[rival], pair_scale), _LARGEST_SCALE_RATIO * pair_scale)
            limits[label, rival] = TRIM * scale
    return np.abs(deviations) <= limits[plan.labels] + 1e-9


def _cutoffs(spreads: np.ndarray, shares: np.ndarray, evidence: float) -> np.ndarray:
    """The positions of a detection, given each resample's share of plainly wrong labels."""
    shares = shares[:, None, None]
    log_ratios = np.log(np.maximum(evidence * _USUAL_SHARE / shares, 1))
    mixtures = np.clip(np.sqrt(2 * log_ratios) * spreads, 0.5, 1)
    cutoffs = mixtures / 2 + log_ratios * spreads**2 / mixtures
    floors = np.interp(shares, [_LEAST_SHARE, _COMMON_SHARE], [_WELL_BEYOND_MIDDLE, _MIDDLE])
    return np.maximum(cutoffs, np.minimum(floors, _BEYOND_ANY_TAIL * spreads))


def _worst_leans(
    leans: np.ndarray, remoteness: np.ndarray, scale: _Scale, cutoffs: np.ndarray, plan: Plan
) -> np.ndarray:
    scores = np.full((len(cutoffs), len(leans)), np.nan)
    for label in plan.classes:
        rows = plan.members[label]
        rivals = [rival for rival in plan.classes if rival != label]
        # Resamples × rivals × members.
        positions = leans[rows][:, rivals].T - scale.centres[:, label, rivals, None]
        positions /= scale.gaps[:, label, rivals, None]
        ratios = np.minimum(positions, _FARTHEST_POSITION) / cutoffs[:, label, rivals, None]
        ratios /= np.maximum(remoteness[rows][:, rivals].T / _USUAL_REMOTENESS, 1)
        scores[:, rows] = np.fmax.reduce(ratios, axis=1)
    return scores
