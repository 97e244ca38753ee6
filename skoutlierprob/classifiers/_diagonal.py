"""Linear classifiers that treat genes as independent."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.utils import Tags

from .._kernels.limma.class_moments import class_moments
from ._base import Training
from ._linear import Discriminant, LinearClassifier, check_replicated, check_variances
from ._stored_arrays import StoredArrays, damaged

# The least variance within classes, as a share of that between them. It keeps a gene that
# differs only between classes decisive but finite, and is far below that of any measured gene.
_LEAST_VARIANCE_SHARE = 1e-9


def _class_means_and_precisions(
    values: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Classes × genes of means, and one over each gene's pooled within-class variance."""
    check_replicated(labels)
    moments = class_moments(values, labels)
    # Measured from the first class, the means of a constant gene are exactly 0.
    offsets = np.vstack([np.zeros(values.shape[1]), moments.differences])
    shares = np.bincount(labels) / len(labels)
    between = shares @ (offsets - shares @ offsets) ** 2
    check_variances(moments.variances + between)
    variances = np.maximum(moments.variances, _LEAST_VARIANCE_SHARE * between)
    variances[variances == 0] = np.inf  # A constant gene is ignored.
    return moments.means, 1 / variances


class DiagonalLDA(Discriminant):
    """Linear discriminant analysis with a diagonal covariance matrix that all classes share.

    With class means m_c, pooled variances v and priors p_c, the log posterior of class c is
    ``log(p_c) - sum((x - m_c)**2 / v) / 2``, up to a term that all classes share. Correlated genes
    push the probabilities towards 0 and 1.

    Parameters
    ----------
    priors : array-like of shape (n_classes,), default=None
        Class probabilities. By default, the classes' shares of the training samples.
    class_weight : "balanced", dict or None, default=None
        Multiplies each class's prior. With "balanced" and no `priors`, all classes are equally
        likely beforehand.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        Class labels.
    coef_ : ndarray of shape (n_classes, n_features_in_)
        Each gene's weight in each class's log posterior.
    intercept_ : ndarray of shape (n_classes,)
        The constant in each class's log posterior.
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

    def _fit_path(self, training: Training, counts: Sequence[int]) -> Iterator[None]:
        log_priors = self._log_priors(training)
        means, precisions = _class_means_and_precisions(training.values, training.labels)
        coef = (means - means.mean(axis=0)) * precisions
        for count in counts:
            self._set_rule(coef[:, :count], means[:, :count], log_priors)
            yield


class CompoundCovariate(LinearClassifier):
    """The compound covariate predictor for two classes (Radmacher, McShane and Simon 2002).

    A sample's genes are summed with their t statistics as weights, and the sample goes to the
    class whose mean sum is nearer. Probabilities take that sum as normal within each class.

    Parameters
    ----------
    class_weight : "balanced", dict or None, default=None
        The method weighs both classes equally, whatever their sizes, so None and "balanced" are
        the same. A dict multiplies the odds by the ratio of its weights.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        Class labels.
    coef_ : ndarray of shape (1, n_features_in_)
        Each gene's t statistic, second class minus first.
    intercept_ : ndarray of shape (1,)
        Minus the midpoint between the classes' mean sums, moved by `class_weight`.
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

    def __init__(self, *, class_weight: Any = None) -> None:
        self.class_weight = class_weight

    def decision_function(self, X: Any) -> np.ndarray:
        """Give the compound covariate, less the point at which both classes are equally likely.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Samples.

        Returns
        -------
        ndarray of shape (n_samples,)
            Positive values favour the second class.
        """
        values = self._check_new(X)
        return self._decisions(values)

    def _fit_path(self, training: Training, counts: Sequence[int]) -> Iterator[None]:
        if len(self.classes_) > 2:
            raise ValueError(
                f"Only binary classification is supported, but y has {len(self.classes_)} "
                "classes. Use DiagonalLDA, or wrap this in OneVsOneClassifier."
            )
        prior_log_odds = 0.0
        if self.class_weight != "balanced":
            prior_log_odds = np.log(training.weights[1] / training.weights[0])
        means, precisions = _class_means_and_precisions(training.values, training.labels)
        t = (means[1] - means[0]) * np.sqrt(precisions / (1 / training.sizes).sum())

        for count in counts:
            sums = np.vecdot(training.values[:, :count], t[:count])
            mean_sums, precision = _class_means_and_precisions(sums[:, None], training.labels)
            self.coef_ = t[None, :count]
            self.intercept_ = -mean_sums.mean(axis=0)
            self.log_odds_slope_ = ((mean_sums[1] - mean_sums[0]) * precision).item()
            if self.log_odds_slope_ > 0:
                self.intercept_ += prior_log_odds / self.log_odds_slope_
            yield

    def _decisions(self, values: np.ndarray) -> np.ndarray:
        return self._scores(values)[:, 0]

    def _probabilities(self, values: np.ndarray) -> np.ndarray:
        log_odds = self._decisions(values) * self.log_odds_slope_
        return expit(np.column_stack([-log_odds, log_odds]))

    def _n_scores(self) -> int:
        return 1

    def _export(self) -> dict[str, np.ndarray]:
        return super()._export() | {"log_odds_slope": np.array([self.log_odds_slope_])}

    def _restore(self, stored: StoredArrays) -> None:
        if len(self.classes_) != 2:
            raise damaged("a compound covariate has two classes")
        super()._restore(stored)
        self.log_odds_slope_ = stored.numbers("log_odds_slope", (1,)).item()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
