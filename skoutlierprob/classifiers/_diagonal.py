"""Linear classifiers that treat genes as independent."""

from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.utils import Tags

from .._kernels.limma.class_moments import class_moments
from ._base import ProbabilityClassifier


def _class_means_and_precisions(
    values: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Classes × genes of means, and one over each gene's pooled within-class variance."""
    if len(labels) == labels.max() + 1:
        raise ValueError("Every class has one sample, so there is no variance within classes.")
    means, _, _, variances, _ = class_moments(values, labels)
    # A gene that differs only between classes is decisive but finite; a constant one is ignored.
    variances = np.maximum(variances, 1e-9 * values.var(axis=0))
    return means, 1 / np.where(np.ptp(values, axis=0) > 0, variances, np.inf)


class DiagonalLDA(ProbabilityClassifier):
    """Linear discriminant analysis with a diagonal covariance matrix that all classes share.

    Parameters
    ----------
    priors : array-like of shape (n_classes,), default=None
        Class probabilities. By default, the classes' shares of the training samples.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        Class labels.
    coef_ : ndarray of shape (n_classes, n_features_in_)
    intercept_ : ndarray of shape (n_classes,)
        Each class's log posterior, up to a term that all classes share.
    n_features_in_ : int
        Number of genes seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Gene names, when `X` has them.

    Examples
    --------
    >>> from skoutlierprob.classifiers import DiagonalLDA
    >>> DiagonalLDA().fit([[0], [2], [7], [9]], list("aabb")).predict([[3], [6]]).tolist()
    ['a', 'b']
    """

    def __init__(self, priors: Any = None) -> None:
        self.priors = priors

    def fit(self, X: Any, y: Any) -> Self:
        """Estimate the class means and the pooled variances from samples × genes and classes."""
        values, labels = self._check_training(X, y)
        priors = np.bincount(labels) if self.priors is None else np.asarray(self.priors, float)
        if priors.shape != self.classes_.shape or not (priors > 0).all():
            raise ValueError(f"priors must be {len(self.classes_)} positive numbers, one a class.")
        means, precisions = _class_means_and_precisions(values, labels)
        centre = means.mean(axis=0)
        self.coef_ = (means - centre) * precisions
        self.intercept_ = np.log(priors) - (self.coef_ * (means + centre)).sum(axis=1) / 2
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """Log posteriors up to a constant; for two classes, the log-odds of the second."""
        scores = self._class_scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> np.ndarray:
        """Posterior probabilities, which correlated genes push towards 0 and 1."""
        return softmax(self._class_scores(X), axis=1)

    def _class_scores(self, X: Any) -> np.ndarray:
        return self._check_new(X) @ self.coef_.T + self.intercept_


class CompoundCovariate(ProbabilityClassifier):
    """The compound covariate predictor for two classes (Radmacher, McShane and Simon 2002).

    A sample's genes are summed with their t statistics as weights, and the sample goes to the
    class whose mean sum is nearer. Probabilities take that sum as normal within each class.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        Class labels.
    coef_ : ndarray of shape (1, n_features_in_)
        Each gene's t statistic, second class minus first.
    intercept_ : ndarray of shape (1,)
        Minus the midpoint between the classes' mean sums.
    log_odds_slope_ : float
        Turns a decision value into log-odds.
    n_features_in_ : int
        Number of genes seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Gene names, when `X` has them.

    Examples
    --------
    >>> from skoutlierprob.classifiers import CompoundCovariate
    >>> CompoundCovariate().fit([[0], [2], [7], [9]], list("aabb")).predict([[3], [6]]).tolist()
    ['a', 'b']
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Estimate the weights and the midpoint from samples × genes and two classes."""
        values, labels = self._check_training(X, y)
        if len(self.classes_) > 2:
            raise ValueError(
                f"Only binary classification is supported, but y has {len(self.classes_)} "
                "classes. Use DiagonalLDA, or wrap this in OneVsOneClassifier."
            )
        means, precisions = _class_means_and_precisions(values, labels)
        t = (means[1] - means[0]) * np.sqrt(precisions / (1 / np.bincount(labels)).sum())
        sums, sum_precision = _class_means_and_precisions((values @ t)[:, None], labels)
        self.coef_, self.intercept_ = t[None], -sums.mean(axis=0)
        self.log_odds_slope_ = ((sums[1] - sums[0]) * sum_precision).item()
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """The compound covariate, less the midpoint. Positive values favour the second class."""
        return self._check_new(X) @ self.coef_[0] + self.intercept_[0]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each sample's probability of each class, with equal priors."""
        return expit(np.outer(self.decision_function(X) * self.log_odds_slope_, [-1, 1]))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
