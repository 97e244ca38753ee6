"""What the presets with linear scores share."""

from abc import abstractmethod
from typing import Any

import numpy as np

from ._base import ProbabilityClassifier, Training
from ._stored_arrays import StoredArrays


class LinearClassifier(ProbabilityClassifier):
    """A classifier whose probabilities follow from ``X @ coef_.T + intercept_``."""

    coef_: np.ndarray
    intercept_: np.ndarray

    @abstractmethod
    def _n_scores(self) -> int:
        """The number of rows of `coef_`."""

    def _scores(self, values: np.ndarray) -> np.ndarray:
        # A matrix product would round a sample's score differently in batches of other sizes.
        return np.vecdot(values[:, None, :], np.ascontiguousarray(self.coef_)) + self.intercept_

    def _export(self) -> dict[str, np.ndarray]:
        return {"coef": self.coef_.copy(), "intercept": self.intercept_.copy()}

    def _restore(self, stored: StoredArrays) -> None:
        self.coef_ = stored.numbers("coef", (self._n_scores(), self.n_features_in_))
        self.intercept_ = stored.numbers("intercept", (self._n_scores(),))


class Discriminant(LinearClassifier):
    """Bayes' rule for normal classes with one covariance matrix. Scores are log posteriors."""

    def __init__(self, priors: Any = None, *, class_weight: Any = None) -> None:
        self.priors = priors
        self.class_weight = class_weight

    def decision_function(self, X: Any) -> np.ndarray:
        """Give each class's log posterior, up to a term that all classes share.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Samples.

        Returns
        -------
        ndarray of shape (n_samples, n_classes) or (n_samples,)
            For two classes, the log-odds of the second.
        """
        values = self._check_new(X)
        return self._decisions(values)

    def _decisions(self, values: np.ndarray) -> np.ndarray:
        scores = self._scores(values)
        if len(self.classes_) == 2:
            return scores[:, 1] - scores[:, 0]
        return scores

    def _probabilities(self, values: np.ndarray) -> np.ndarray:
        scores = self._scores(values)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def _n_scores(self) -> int:
        return len(self.classes_)

    def _log_priors(self, training: Training) -> np.ndarray:
        priors = training.sizes if self.priors is None else np.asarray(self.priors, float)
        if priors.shape != self.classes_.shape or not (np.isfinite(priors) & (priors > 0)).all():
            raise ValueError(f"priors must be {len(self.classes_)} positive numbers, one a class.")
        weighted = priors * training.weights
        return np.log(weighted / weighted.sum())

    def _set_rule(self, coef: np.ndarray, means: np.ndarray, log_priors: np.ndarray) -> None:
        """Take `coef`, the inverse covariance times each class's mean less the mean of those."""
        midpoints = (means + means.mean(axis=0)) / 2
        self.coef_ = coef
        self.intercept_ = log_priors - np.vecdot(coef, midpoints)


def check_variances(variances: np.ndarray) -> None:
    """Refuse values whose squares are infinite."""
    if not np.isfinite(variances).all():
        raise ValueError("X is so large that its variances overflow. Pass log values.")


def check_replicated(labels: np.ndarray) -> None:
    """Refuse a training set from which no pooled variance can be estimated."""
    if len(labels) == labels.max() + 1:
        raise ValueError("Every class has one sample, so there is no variance within classes.")
