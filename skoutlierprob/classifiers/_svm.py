"""The paper's support vector machine."""

from itertools import combinations
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.special import expit

from .._kernels.svm.platt_scaling import couple_pairs, fit_sigmoid
from .._kernels.svm.sequential_minimal_optimisation import solve_duals
from .._memory import check_memory
from ._base import ProbabilityClassifier

_N_FOLDS = 5


class PlattSVM(ProbabilityClassifier):
    """A linear SVM on standardised genes, with Platt probabilities.

    It is the machine of ``SVC(kernel="linear")``, solved to the same tolerance. Each pair of
    classes gets a sigmoid from decision values of five-fold cross-validation, and the pairs are
    coupled into class probabilities. A class's only sample stays in every fold.

    Parameters
    ----------
    C : float, default=10
        Cost of a margin violation.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        Class labels.
    coef_ : ndarray of shape (n_pairs, n_features_in_)
    intercept_ : ndarray of shape (n_pairs,)
        The log-odds of each pair's second class against its first, as a linear function of the
        unscaled genes. Pairs are in the order (0, 1), (0, 2), ..., (1, 2), ...
    n_features_in_ : int
        Number of genes seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Gene names, when `X` has them.

    Examples
    --------
    >>> from skoutlierprob.classifiers import PlattSVM
    >>> PlattSVM().fit([[0], [1], [2], [7], [8], [9]], list("aaabbb")).predict([[3], [6]]).tolist()
    ['a', 'b']
    """

    def __init__(self, C: float = 10) -> None:
        self.C = C

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the machine and its sigmoids.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Training samples.
        y : array-like of shape (n_samples,)
            Classes.

        Returns
        -------
        self
        """
        if not (isinstance(self.C, Real) and 0 < self.C < np.inf):
            raise ValueError(f"C must be a positive number, not {self.C!r}.")
        values, labels = self._check_training(X, y)
        check_memory(
            16.0 * len(values) * (len(values) + values.shape[1]),
            f"PlattSVM on {len(values):,} samples",
            "LinearSVC needs no kernel matrix.",
        )
        # The solver magnifies rounding, which would otherwise depend on the memory layout.
        values = np.ascontiguousarray(values)
        means = values.mean(axis=0)
        scales = values.std(axis=0, ddof=1)
        if not np.isfinite(scales).all():
            raise ValueError("X is so large that its variances overflow. Pass log values.")
        scales[(np.ptp(values, axis=0) == 0) | (scales == 0)] = np.inf
        standard = (values - means) / scales
        kernel, folds = standard @ standard.T, _folds(standard, labels)

        pairs = list(combinations(range(len(self.classes_)), 2))
        duals, intercepts = np.zeros((len(pairs), len(labels))), np.empty(len(pairs))
        for pair, (first, second) in enumerate(pairs):
            rows = np.flatnonzero((labels == first) | (labels == second))
            own = kernel if len(pairs) == 1 else kernel[rows[:, None], rows]
            duals[pair, rows], intercepts[pair] = _log_odds(
                own, labels[rows] == second, folds[rows], float(self.C)
            )
        self.coef_: np.ndarray = duals @ standard / scales
        self.intercept_: np.ndarray = intercepts - self.coef_ @ means
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each sample's probability of each of `classes_`."""
        log_odds = self._check_new(X) @ self.coef_.T + self.intercept_
        return couple_pairs(expit(-log_odds), len(self.classes_))


def _folds(standard: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Deal the samples out to the folds, class by class; -1 for a class's only sample.

    Copies of a sample, as in a bootstrap resample, share a fold, lest one give the other away.
    """
    fingerprints = (standard * np.cos(np.arange(standard.shape[1]))).sum(axis=1) + 1j * labels
    _, firsts, copy_of = np.unique(fingerprints, return_index=True, return_inverse=True)
    dealt = firsts[np.lexsort((firsts, labels[firsts]))]
    dealt = dealt[np.bincount(labels[dealt])[labels[dealt]] > 1]
    folds = np.full(len(labels), -1)
    folds[dealt] = np.arange(len(dealt)) % _N_FOLDS
    return folds[firsts[copy_of]]


def _log_odds(
    kernel: np.ndarray, positive: np.ndarray, folds: np.ndarray, cost: float
) -> tuple[np.ndarray, float]:
    """The calibrated machine of one pair of classes, as samples' coefficients and an intercept."""
    signs = 2.0 * positive - 1
    duals, offset = solve_duals(kernel, signs, np.full(len(signs), cost), np.zeros(len(signs)))
    decisions = kernel @ duals + offset
    for fold in range(folds.max() + 1):
        held_out = folds == fold
        fold_duals, fold_offset = solve_duals(kernel, signs, cost * ~held_out, duals)
        support = np.flatnonzero(fold_duals)
        decisions[held_out] = (fold_duals[support] @ kernel[support])[held_out] + fold_offset
    slope, intercept = fit_sigmoid(decisions, positive)
    return slope * duals, slope * offset + intercept
