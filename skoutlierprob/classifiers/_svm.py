"""The paper's support vector machine."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import expit

from .._kernels.svm.active_set import Room
from .._kernels.svm.calibrated_pair import CalibratedPair, deal_folds, find_originals
from .._kernels.svm.platt_scaling import couple_pairs
from .._memory import check_memory
from ._base import Training
from ._linear import LinearClassifier, check_variances


class PlattSVM(LinearClassifier):
    """A linear SVM on standardised genes, with Platt probabilities.

    It is the machine of ``SVC(kernel="linear")``. Each pair of classes gets a sigmoid from
    decision values of five-fold cross-validation, and the pairs are coupled into class
    probabilities. The predicted class is the most probable one. A class's only sample stays in
    every fold.

    Parameters
    ----------
    C : float, default=10
        Cost of a margin violation.
    class_weight : "balanced", dict or None, default=None
        Multiplies each class's cost, and its samples' weight in the fit of the sigmoids. With
        "balanced", every class counts the same in both.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        Class labels.
    coef_ : ndarray of shape (n_pairs, n_features_in_)
        Each unscaled gene's weight in the log-odds of a pair's second class against its first.
        Pairs are in the order (0, 1), (0, 2), ..., (1, 2), ...
    intercept_ : ndarray of shape (n_pairs,)
        The constant in those log-odds.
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

    def __init__(self, C: float = 10, *, class_weight: Any = None) -> None:
        self.C = C
        self.class_weight = class_weight

    def _fit_path(self, training: Training, counts: Sequence[int]) -> Iterator[None]:
        if not (isinstance(self.C, Real) and 0 < self.C < np.inf):
            raise ValueError(f"C must be a positive number, not {self.C!r}.")
        n_samples, n_genes = training.values.shape
        # The kernel, a product to add to it, the solver's factor, and two copies of the values.
        check_memory(
            8.0 * n_samples * (3 * n_samples + 2 * n_genes),
            f"PlattSVM on {n_samples:,} samples",
            "LinearSVC needs no kernel matrix.",
        )
        means, scales = _means_and_scales(training.values)
        standard = (training.values - means) / scales
        pairs = [
            CalibratedPair(training.labels, classes, training.weights, float(self.C))
            for classes in combinations(range(len(self.classes_)), 2)
        ]

        kernel = np.zeros((n_samples, n_samples))
        room = Room(n_samples)
        may_have_copies = True
        for previous, count in zip([0, *counts], counts, strict=False):
            added = standard[:, previous:count]
            kernel += added @ added.T
            if may_have_copies:  # Once all samples differ, more genes cannot change the folds.
                originals = find_originals(standard[:, :count], training.labels)
                folds = deal_folds(originals, training.labels)
                may_have_copies = len(set(originals.tolist())) < n_samples
            duals = np.zeros((len(pairs), n_samples))
            intercepts = np.empty(len(pairs))
            for row, pair in enumerate(pairs):
                duals[row, pair.samples], intercepts[row] = pair.fit(kernel, folds, room)
            self.coef_ = duals @ standard[:, :count] / scales[:count]
            self.intercept_ = intercepts - self.coef_ @ means[:count]
            yield

    def _probabilities(self, values: np.ndarray) -> np.ndarray:
        return couple_pairs(expit(-self._scores(values)), len(self.classes_))

    def _n_scores(self) -> int:
        return comb(len(self.classes_), 2)


def _means_and_scales(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's mean and standard deviation. A constant gene's is infinite: it gets no weight."""
    scales = values.std(axis=0, ddof=1)
    check_variances(scales)
    scales[(np.ptp(values, axis=0) == 0) | (scales == 0)] = np.inf
    return values.mean(axis=0), scales
