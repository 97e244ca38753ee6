"""Probabilities from decision values: Platt's sigmoid, and the coupling of class pairs."""

import numpy as np

from ..compiled import compiled

_MOST_STEPS = 100  # Newton's method takes about ten.
_FLAT_GRADIENT = 1e-7  # The loss is a sum over samples, so this is far below one sample's pull.
# A penalty on the squared slope. A machine that has learned nothing gives decision values that
# differ only by its tolerance, and no slope may magnify that. Others are affected by a millionth.
_RIDGE = 1e-6


def fit_sigmoid(
    decisions: np.ndarray, positive: np.ndarray, weights: np.ndarray
) -> tuple[float, float]:
    """Slope and intercept of the log-odds, by a weighted logistic regression on Platt's targets.

    With P positive and N negative samples, the targets are (P + 1) / (P + 2) and 1 / (N + 2) in
    place of 1 and 0, which keeps the slope finite for separable classes. P and N are sums of
    weights that average 1, so equally weighted classes get equally soft targets.
    """
    weights = weights / weights.mean()
    n_positive = weights[positive].sum()
    n_negative = len(weights) - n_positive
    targets = np.where(positive, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    prior_log_odds = np.log((n_positive + 1) / (n_negative + 1))
    return _newton(decisions, targets, weights, prior_log_odds)


@compiled
def _newton(
    decisions: np.ndarray, targets: np.ndarray, weights: np.ndarray, intercept: float
) -> tuple[float, float]:
    """Minimise the cross-entropy. A step that raises it is halved."""
    least_loss = np.inf
    slope = slope_step = intercept_step = 0.0
    for _ in range(_MOST_STEPS):
        trial_slope = slope + slope_step
        loss = _RIDGE * trial_slope * trial_slope / 2
        by_slope = _RIDGE * trial_slope
        by_intercept = mixed_curve = 0.0
        slope_curve = _RIDGE
        intercept_curve = _RIDGE  # Only keeps the Hessian regular.
        for sample in range(len(decisions)):
            value = decisions[sample]
            log_odds = trial_slope * value + intercept + intercept_step
            tail = np.exp(-abs(log_odds))  # Cannot overflow.
            chance = (1.0 if log_odds > 0 else tail) / (1 + tail)
            softplus = (log_odds if log_odds > 0 else 0.0) + np.log1p(tail)
            loss += weights[sample] * (softplus - targets[sample] * log_odds)
            error = weights[sample] * (chance - targets[sample])
            by_slope += error * value
            by_intercept += error
            curve = weights[sample] * chance * (1 - chance)
            slope_curve += curve * value * value
            mixed_curve += curve * value
            intercept_curve += curve

        is_flat = abs(by_slope) + abs(by_intercept) < _FLAT_GRADIENT
        if not (is_flat or loss <= least_loss):
            slope_step /= 2
            intercept_step /= 2
            continue
        least_loss = loss
        slope += slope_step
        intercept += intercept_step
        if is_flat:
            break
        determinant = slope_curve * intercept_curve - mixed_curve * mixed_curve
        slope_step = (mixed_curve * by_intercept - intercept_curve * by_slope) / determinant
        intercept_step = (mixed_curve * by_slope - slope_curve * by_intercept) / determinant
    return slope, intercept


def couple_pairs(first_wins: np.ndarray, n_classes: int) -> np.ndarray:
    """Class probabilities from those of each pair (Wu, Lin and Weng 2004, second method).

    `first_wins` is samples × pairs, in the order (0, 1), (0, 2), ..., (1, 2), ... With r[i, j] the
    chance that class i beats j, the probabilities p minimise the sum of (r[j, i] p[i] -
    r[i, j] p[j])², which is p'Qp, among those that sum to 1. So Qp is the same for every class.
    """
    if n_classes == 2:
        return np.hstack([first_wins, 1 - first_wins])
    first, second = np.triu_indices(n_classes, 1)
    wins = np.zeros((len(first_wins), n_classes, n_classes))
    wins[:, first, second] = first_wins
    wins[:, second, first] = 1 - first_wins
    # This is Q + 1, which is regular, and has the same minimum where the probabilities sum to 1.
    system = 1 - wins * wins.transpose(0, 2, 1)
    system[:, range(n_classes), range(n_classes)] += (wins**2).sum(axis=1)
    solution = np.linalg.solve(system, np.ones(n_classes)).clip(0)
    return solution / solution.sum(axis=1, keepdims=True)
