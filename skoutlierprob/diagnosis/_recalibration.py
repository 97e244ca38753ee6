"""Correcting a classifier's probabilities for the selection of its genes.

Genes that were selected on the training samples separate those samples better than new ones. So the
classifier is too sure of itself, and it overlooks a small class, whose luck the selection fitted
most. Probabilities p become q, with q_c proportional to exp(slope × log(p_c + 1e-6) + offset_c).
The slope and offsets maximise the likelihood of folds that were held out of the selection too.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

_N_FOLDS = 5
# Added to each probability, so that a zero has a log.
_LEAST_PROBABILITY = 1e-6
# The correction may only make a classifier less sure, and always keeps its order of the samples.
_SLOPES = (0.01, 1.0)


class Recalibration(NamedTuple):
    """The slope of all classes' log probabilities, and each class's offset."""

    slope: float
    offsets: np.ndarray

    @classmethod
    def neutral(cls, n_classes: int) -> "Recalibration":
        """Make the correction that changes nothing."""
        return cls(1.0, np.zeros(n_classes))

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        """Correct samples × classes of probabilities."""
        logs = np.log(probabilities + _LEAST_PROBABILITY)
        return softmax(self.slope * logs + self.offsets, axis=1)


def fit_recalibration(
    predict_fold: Callable[[np.ndarray], np.ndarray],
    labels: np.ndarray,
    donors: np.ndarray,
    *,
    balanced: bool,
) -> Recalibration:
    """Fit the correction. `predict_fold` gives a mask's probabilities, learned from the rest."""
    n_classes = labels.max() + 1
    probabilities = np.full((len(labels), n_classes), np.nan)
    folds = _deal_folds(labels, donors)
    for fold in np.unique(folds):
        held_out = folds == fold
        if np.bincount(labels[~held_out], minlength=n_classes).min() >= 2:
            probabilities[held_out] = predict_fold(held_out)
    is_tested = ~np.isnan(probabilities[:, 0])
    truth = labels[is_tested]
    sizes = np.bincount(truth, minlength=n_classes)
    if not sizes.all():
        return Recalibration.neutral(n_classes)

    weights = len(truth) / n_classes / sizes[truth] if balanced else np.ones(len(truth))
    logs = np.log(probabilities[is_tested] + _LEAST_PROBABILITY)
    start = np.append(1.0, np.zeros(n_classes))
    bounds = [_SLOPES, *[(None, None)] * n_classes]
    best = minimize(_loss, start, (logs, truth, weights), jac=True, bounds=bounds).x
    return Recalibration(float(best[0]), best[1:])


def _loss(
    parameters: np.ndarray, logs: np.ndarray, truth: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """Give the weighted log loss and its gradient.

    A penalty of (slope - 1)² / 2 + the sum of offsets² keeps a few samples from deciding.
    """
    slope = parameters[0]
    offsets = parameters[1:]
    corrected = log_softmax(slope * logs + offsets, axis=1)
    is_true = truth[:, None] == np.arange(len(offsets))
    loss = -weights @ corrected[is_true] + (slope - 1) ** 2 / 2 + offsets @ offsets
    errors = weights[:, None] * (np.exp(corrected) - is_true)
    gradient = np.append((errors * logs).sum() + slope - 1, errors.sum(axis=0) + 2 * offsets)
    return loss, gradient


def _deal_folds(labels: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """Deal whole donors out, class by class."""
    _, first_rows, donor_of = np.unique(donors, return_index=True, return_inverse=True)
    turns = np.argsort(np.argsort(labels[first_rows], kind="stable"))
    return turns[donor_of] % _N_FOLDS
