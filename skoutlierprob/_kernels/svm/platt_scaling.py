"""Probabilities from decision values: Platt's sigmoid, and the coupling of class pairs."""

import numpy as np

from ..compiled import compiled


@compiled
def fit_sigmoid(decisions: np.ndarray, positive: np.ndarray) -> tuple[float, float]:
    """Slope and intercept of the log-odds, by damped Newton steps on Platt's softened targets."""
    n, n_positive = len(decisions), 0
    for sample in range(n):
        n_positive += positive[sample]
    high, low = (n_positive + 1) / (n_positive + 2), 1 / (n - n_positive + 2)
    slope, intercept = 0.0, np.log((n_positive + 1) / (n - n_positive + 1))
    best, slope_step, intercept_step = np.inf, 0.0, 0.0
    for _ in range(100):
        loss = by_slope = by_intercept = mixed = 0.0
        slope_curve = intercept_curve = 1e-12
        for sample in range(n):
            value, target = decisions[sample], high if positive[sample] else low
            odds = (slope + slope_step) * value + intercept + intercept_step
            tail = np.exp(-abs(odds))
            chance = (1.0 if odds > 0 else tail) / (1 + tail)
            loss += max(odds, 0.0) + np.log1p(tail) - target * odds
            by_slope += (chance - target) * value
            by_intercept += chance - target
            slope_curve += chance * (1 - chance) * value * value
            mixed += chance * (1 - chance) * value
            intercept_curve += chance * (1 - chance)
        if not loss <= best:
            slope_step, intercept_step = slope_step / 2, intercept_step / 2
            continue
        best, slope, intercept = loss, slope + slope_step, intercept + intercept_step
        if abs(by_slope) + abs(by_intercept) < 1e-6:
            break
        determinant = slope_curve * intercept_curve - mixed * mixed
        slope_step = (mixed * by_intercept - intercept_curve * by_slope) / determinant
        intercept_step = (mixed * by_slope - slope_curve * by_intercept) / determinant
    return slope, intercept


def couple_pairs(first_wins: np.ndarray, n_classes: int) -> np.ndarray:
    """Class probabilities from those of each pair (Wu, Lin and Weng 2004, second method).

    `first_wins` is samples × pairs, in the order (0, 1), (0, 2), ..., (1, 2), ...
    """
    if n_classes == 2:
        return np.hstack([first_wins, 1 - first_wins])
    wins = np.zeros((len(first_wins), n_classes, n_classes))
    first, second = np.triu_indices(n_classes, 1)
    wins[:, first, second], wins[:, second, first] = first_wins, 1 - first_wins
    # Adding 1 throughout changes nothing where the probabilities sum to 1, and makes it regular.
    system = 1 - wins * wins.transpose(0, 2, 1)
    system[:, range(n_classes), range(n_classes)] += (wins**2).sum(axis=1)
    solution = np.linalg.solve(system, np.ones((n_classes, 1))[None])[..., 0].clip(0)
    return solution / solution.sum(axis=1, keepdims=True)
