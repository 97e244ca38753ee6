"""Pipeline steps that drop flagged samples from a training set, and never from a test set."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    MetaEstimatorMixin,
    OneToOneFeatureMixin,
    clone,
)
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._validation import check_aligned, check_per_sample, quoted, take_rows
from ._bootstrap import as_bootstrap


def kept_rows(mask: np.ndarray, labels: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
    """Positions of the samples outside `mask`, provided that every class keeps one."""
    for label in np.setdiff1d(labels, labels[~mask]):
        name = "the data" if classes is None else f"class {quoted(classes[label])}"
        raise ValueError(
            f"Removing the outliers would leave {name} empty: all {(labels == label).sum()} of "
            "its samples are marked as outliers."
        )
    return np.flatnonzero(~mask)


class OutlierRemover(OneToOneFeatureMixin, BaseEstimator):
    """Drop flagged samples while an imbalanced-learn Pipeline is fitted.

    The Pipeline skips this step when it predicts, so every test sample is scored.

    Parameters
    ----------
    detector : BootstrapOutlierProbability, str or estimator, default=None
        The bootstrap, or the detector to put in a default one. None is "bagplot".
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
    >>> remover = OutlierRemover("pca_grid", random_state=0)
    >>> X_kept, y_kept = remover.fit_resample(X, y)
    >>> 3 in remover.sample_indices_
    False
    """

    def __init__(self, detector: Any = None, *, random_state: Any = None) -> None:
        self.detector = detector
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the samples to keep.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on a log scale.
        y : array-like of shape (n_samples,), default=None
            Classes.

        Returns
        -------
        self
        """
        self.detector_ = as_bootstrap(self.detector, self.random_state).fit(X, y)
        _, labels, classes = self.detector_.cohort_
        self.sample_indices_ = kept_rows(self.detector_.outlier_mask_, labels, classes)
        _copy_gene_record(self.detector_, self)
        return self

    def fit_resample(self, X: Any, y: Any = None) -> tuple[Any, Any]:
        """Fit, and return `X` and `y` without the flagged samples, names and types intact."""
        kept = self.fit(X, y).sample_indices_
        return take_rows(X, kept), None if y is None else take_rows(y, kept)


def _copy_gene_record(source: Any, target: Any) -> None:
    for name in ("n_features_in_", "feature_names_in_"):
        vars(target).pop(name, None)
        if hasattr(source, name):
            setattr(target, name, getattr(source, name))


def _estimator_has(method: str) -> Any:
    return lambda self: hasattr(getattr(self, "estimator_", self.estimator), method)


class OutlierRemovingClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Fit a classifier to the training samples that are not flagged.

    scikit-learn's own Pipeline cannot hold a step that drops rows. This wraps the steps that
    follow the removal instead. Every test sample is scored.

    Parameters
    ----------
    estimator : classifier
        A classifier, or a Pipeline that ends in one.
    detector : BootstrapOutlierProbability, str or estimator, default=None
        The bootstrap, or the detector to put in a default one. None is "bagplot".
    random_state : int, RandomState or None, default=None
        Seeds a bootstrap that has no seed of its own.

    Attributes
    ----------
    estimator_ : classifier
        The fitted clone of `estimator`.
    detector_ : BootstrapOutlierProbability
        The fitted bootstrap.
    sample_indices_ : ndarray of shape (n_kept,)
        Positions of the samples that were kept.
    classes_ : ndarray of shape (n_classes,)
        Class labels.
    n_features_in_ : int
        Number of genes seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Gene names, when `X` has them.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn.svm import SVC
    >>> from skoutlierprob import ModeratedTSelector, OutlierRemovingClassifier
    >>> from skoutlierprob.datasets import make_expression_outliers
    >>> X, y, _ = make_expression_outliers(random_state=0)
    >>> model = make_pipeline(ModeratedTSelector(), SVC(kernel="linear"))
    >>> OutlierRemovingClassifier(model, random_state=0).fit(X, y).predict(X).shape
    (110,)
    """

    def __init__(self, estimator: Any, detector: Any = None, *, random_state: Any = None) -> None:
        self.estimator = estimator
        self.detector = detector
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, **fit_params: Any) -> Self:
        """Remove the outliers, and fit the classifier to the rest.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on a log scale.
        y : array-like of shape (n_samples,)
            Classes.
        sample_weight : array-like of shape (n_samples,), default=None
            Weights for the classifier (a Pipeline's last step). The detector ignores them.
        **fit_params
            Passed to the classifier. Those with an entry for each sample lose the same rows.

        Returns
        -------
        self
        """
        check_per_sample(y, X, "y")
        if sample_weight is not None:
            check_aligned(sample_weight, X, "sample_weight")
            fit_params[_weight_parameter(self.estimator)] = np.asarray(sample_weight)
        remover = OutlierRemover(self.detector, random_state=self.random_state)
        X_kept, y_kept = remover.fit_resample(X, y)
        self.detector_, self.sample_indices_ = remover.detector_, remover.sample_indices_
        _copy_gene_record(remover, self)
        per_sample = self.detector_.outlier_mask_.shape
        for name, value in fit_params.items():
            if hasattr(value, "__len__") and np.shape(value)[:1] == per_sample:
                fit_params[name] = take_rows(value, self.sample_indices_)
        self.estimator_ = clone(self.estimator).fit(X_kept, y_kept, **fit_params)
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The classifier's predicted classes."""
        check_is_fitted(self)
        return self.estimator_.predict(X)

    @available_if(_estimator_has("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """The classifier's class probabilities."""
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    @available_if(_estimator_has("predict_log_proba"))
    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The logarithm of the classifier's class probabilities."""
        check_is_fitted(self)
        return self.estimator_.predict_log_proba(X)

    @available_if(_estimator_has("decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        """The classifier's decision values."""
        check_is_fitted(self)
        return self.estimator_.decision_function(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Set the output container of the transformers inside `estimator`."""
        if hasattr(self.estimator, "set_output"):
            self.estimator.set_output(transform=transform)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags = get_tags(self.estimator).classifier_tags or tags.classifier_tags
        tags.classifier_tags = replace(tags.classifier_tags, multi_label=False)
        return tags


def _weight_parameter(estimator: Any) -> str:
    """The name under which `estimator.fit` takes the classifier's sample weights."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        inner = _weight_parameter(last)
        return inner if get_config()["enable_metadata_routing"] else f"{name}__{inner}"
    return "sample_weight"
