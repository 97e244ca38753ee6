"""The machine of one pair of classes, with the cross-validation that calibrates it."""

import numpy as np

from .active_set import Machine, Room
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
        self._machine = Machine(self._signs, self._costs, np.zeros(len(self.samples)))
        self._folds: np.ndarray | None = None
        self._fold_machines: list[tuple[np.ndarray, Machine]] = []

    def fit(self, kernel: np.ndarray, folds: np.ndarray, room: Room) -> tuple[np.ndarray, float]:
        """The log-odds of the second class, as coefficients of `samples` and an intercept."""
        if len(self.samples) < len(kernel):
            kernel = kernel.take(self.samples, axis=0).take(self.samples, axis=1)
        offset, decisions = self._machine.solve(kernel, room)
        if folds is not self._folds:
            self._start_folds(folds)
        for held_out, machine in self._fold_machines:
            _, fold_decisions = machine.solve(kernel, room)
            decisions[held_out] = fold_decisions[held_out]
        slope, intercept = fit_sigmoid(decisions, self._signs > 0, self._weights)
        return slope * self._machine.duals, slope * offset + intercept

    def _start_folds(self, folds: np.ndarray) -> None:
        """Give each fold a machine that starts from the solution for all samples."""
        self._folds = folds
        self._fold_machines = []
        for fold in range(_N_FOLDS):
            held_out = folds[self.samples] == fold
            if held_out.any():
                costs = np.where(held_out, 0.0, self._costs)
                machine = Machine(self._signs, costs, self._machine.duals)
                self._fold_machines.append((held_out, machine))
