"""The machine of one pair of classes, with the cross-validation that calibrates it."""

import numpy as np

from .active_set import solve_duals
from .platt_scaling import fit_sigmoid

_N_FOLDS = 5  # As in LIBSVM, which the paper's e1071 calls.


def find_originals(standard: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each sample, the first one with the same class and the same values."""
    # Unequal samples all but never agree in a sum with irrational weights.
    fingerprints = (standard * np.cos(np.arange(standard.shape[1]))).sum(axis=1)
    _, firsts, groups = np.unique(
        fingerprints + 1j * labels, return_index=True, return_inverse=True
    )
    return firsts[groups]


def deal_folds(originals: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Deal the samples out to the folds, class by class; -1 for a class's only sample.

    Copies of a sample, as in a bootstrap resample, share a fold. Otherwise a held-out sample
    would be predicted by its own copy.
    """
    distinct = np.unique(originals)
    dealt = distinct[labels[distinct].argsort(kind="stable")]
    class_sizes = np.bincount(labels[dealt])
    dealt = dealt[class_sizes[labels[dealt]] > 1]
    folds = np.full(len(labels), -1)
    folds[dealt] = np.arange(len(dealt)) % _N_FOLDS
    return folds[originals]


class CalibratedPair:
    """Fits two classes again and again as genes are added, each time from the last solutions."""

    def __init__(
        self, labels: np.ndarray, classes: tuple[int, int], class_weights: np.ndarray, cost: float
    ) -> None:
        first, second = classes
        self.samples = np.flatnonzero((labels == first) | (labels == second))
        self._signs = np.where(labels[self.samples] == second, 1.0, -1.0)
        self._weights = class_weights[labels[self.samples]]
        self._costs = cost * self._weights
        self._duals = np.zeros(len(self.samples))
        self._fold_duals: dict[int, np.ndarray] = {}

    def fit(self, kernel: np.ndarray, folds: np.ndarray) -> tuple[np.ndarray, float]:
        """The log-odds of the second class, as coefficients of `samples` and an intercept."""
        if len(self.samples) < len(kernel):
            kernel = kernel[self.samples[:, None], self.samples]
            folds = folds[self.samples]
        self._duals, offset, decisions = solve_duals(kernel, self._signs, self._costs, self._duals)
        for fold in range(folds.max() + 1):
            held_out = folds == fold
            costs = np.where(held_out, 0.0, self._costs)
            start = self._fold_duals.get(fold, self._duals)
            self._fold_duals[fold], _, fold_decisions = solve_duals(
                kernel, self._signs, costs, start
            )
            decisions[held_out] = fold_decisions[held_out]
        slope, intercept = fit_sigmoid(decisions, self._signs > 0, self._weights)
        return slope * self._duals, slope * offset + intercept
