"""Linear discriminant analysis for any number of genes."""

from collections.abc import Iterator, Sequence

import numpy as np

from .._kernels.discriminant.nested_pseudoinverse import solve_nested
from .._kernels.limma.class_moments import class_moments
from ._base import Training
from ._linear import Discriminant, check_replicated, check_variances


class PooledLDA(Discriminant):
    """Linear discriminant analysis, with the pooled covariance matrix of the classes.

    With class means m_c, priors p_c and the pooled covariance S, the log posterior of class c is
    ``log(p_c) - (x - m_c) @ inv(S) @ (x - m_c) / 2``, up to a term that all classes share.
    Directions in which the standardised genes do not vary within classes are ignored, so genes
    may outnumber samples. This is the model of ``MASS::lda`` in R, and of
    :class:`~sklearn.discriminant_analysis.LinearDiscriminantAnalysis` with its default solver.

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
    >>> from skoutlierprob.classifiers import PooledLDA
    >>> PooledLDA().fit([[0], [2], [7], [9]], list("aabb")).predict([[3], [6]]).tolist()
    ['a', 'b']
    """

    def _fit_path(self, training: Training, counts: Sequence[int]) -> Iterator[None]:
        log_priors = self._log_priors(training)
        check_replicated(training.labels)
        moments = class_moments(training.values, training.labels)
        check_variances(moments.variances)

        # A gene that is constant within every class gets an infinite scale, and so no weight.
        scales = np.sqrt(np.where(moments.variances > 0, moments.variances, np.inf))
        residuals = training.values - moments.means[training.labels]
        residuals /= scales * np.sqrt(moments.df)
        contrasts = (moments.means - moments.means.mean(axis=0)) / scales
        solutions = solve_nested(residuals, training.labels, contrasts, counts)
        for count, solution in zip(counts, solutions, strict=True):
            self._set_rule(solution / scales[:count], moments.means[:, :count], log_priors)
            yield
