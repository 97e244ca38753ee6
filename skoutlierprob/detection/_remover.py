"""The Pipeline step that drops flagged samples from a training set, and never from a test set."""

from typing import Any, ClassVar, Self

import imblearn.base  # noqa: F401  Teaches scikit-learn's metadata routing `fit_resample`.
import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin

from .._containers import as_frame
from .._validation import quoted, take_rows
from ._bootstrap import as_bootstrap


def kept_rows(mask: np.ndarray, labels: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
    """Give the positions of the samples outside a mask, provided that every class keeps one.

    Parameters
    ----------
    mask : ndarray of shape (n_samples,)
        True for the samples to drop.
    labels : ndarray of shape (n_samples,)
        Classes, numbered from 0.
    classes : ndarray of shape (n_classes,) or None
        Their names, for the error.

    Returns
    -------
    ndarray of shape (n_kept,)
        Positions, in rising order.
    """
    emptied = np.setdiff1d(labels, labels[~mask])
    if len(emptied):
        label = emptied[0]
        name = "the data" if classes is None else f"class {quoted(classes[label])}"
        raise ValueError(
            f"Removing the outliers would leave {name} empty: all {(labels == label).sum()} of "
            "its samples are marked as outliers."
        )
    return np.flatnonzero(~mask)


class OutlierRemover(OneToOneFeatureMixin, BaseEstimator):
    """Drop flagged samples while an imbalanced-learn Pipeline is fitted.

    The Pipeline skips this step when it predicts, so every test sample is scored. It passes
    `groups` and `batch` to this step only with metadata routing enabled.

    Parameters
    ----------
    detector : BootstrapOutlierProbability, str or estimator, default=None
        The bootstrap, or the detector to put in a default one. None is "combined".
    random_state : int, RandomState or None, default=None
        Seeds a bootstrap that has no seed of its own.

    Attributes
    ----------
    detector_ : BootstrapOutlierProbability
        The fitted bootstrap.
    sample_indices_ : ndarray of shape (n_kept,)
        Positions of the samples that were kept.
    n_features_in_ : int
        Number of genes seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Gene names, when `X` has them.

    See Also
    --------
    OutlierRemovingClassifier : The same for scikit-learn's own Pipeline, and for sample weights.

    Examples
    --------
    >>> from skoutlierprob import OutlierRemover
    >>> from skoutlierprob.datasets import make_expression_outliers
    >>> X, y, _ = make_expression_outliers(n_outliers=0, random_state=0)
    >>> X[3] += 2
    >>> remover = OutlierRemover(random_state=0)
    >>> X_kept, y_kept = remover.fit_resample(X, y)
    >>> 3 in remover.sample_indices_
    False
    """

    __metadata_request__fit: ClassVar = {"groups": True, "batch": True}
    __metadata_request__fit_resample: ClassVar = {"groups": True, "batch": True}

    def __init__(self, detector: Any = None, *, random_state: Any = None) -> None:
        self.detector = detector
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, groups: Any = None, batch: Any = None) -> Self:
        """Find the samples to keep.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on a log scale.
        y : array-like of shape (n_samples,), default=None
            Classes. Without them, all samples are one class.
        groups : array-like of shape (n_samples,), default=None
            Donors or replicates. Samples of one group are drawn together.
        batch : array-like of shape (n_samples,), default=None
            Batches. The offset of each batch of three or more samples is removed before judging.

        Returns
        -------
        self
            The fitted step.
        """
        found = as_bootstrap(self.detector, self.random_state).fit(X, y, groups, batch)
        cohort = found.cohort_
        self.sample_indices_ = kept_rows(found.outlier_mask_, cohort.labels, cohort.classes)
        self.detector_ = found
        copy_gene_record(found, self)
        return self

    def fit_resample(
        self, X: Any, y: Any = None, groups: Any = None, batch: Any = None
    ) -> tuple[Any, Any]:
        """Fit, and drop the flagged samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on a log scale.
        y : array-like of shape (n_samples,), default=None
            Classes. Without them, all samples are one class.
        groups : array-like of shape (n_samples,), default=None
            Donors or replicates. Samples of one group are drawn together.
        batch : array-like of shape (n_samples,), default=None
            Batches. The offset of each batch of three or more samples is removed before judging.

        Returns
        -------
        X_kept : array-like of shape (n_kept, n_genes)
            The other samples, with their names and types intact.
        y_kept : array-like of shape (n_kept,) or None
            Their classes.
        """
        X = as_frame(X)
        kept = self.fit(X, y, groups, batch).sample_indices_
        return take_rows(X, kept), None if y is None else take_rows(y, kept)


def copy_gene_record(source: Any, target: Any) -> None:
    """Give `target` the genes that `source` saw in its fit, in place of its own."""
    for name in ("n_features_in_", "feature_names_in_"):
        vars(target).pop(name, None)
        if hasattr(source, name):
            setattr(target, name, getattr(source, name))
