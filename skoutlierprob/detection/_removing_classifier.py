"""A classifier that is fitted to a training set without its flagged samples."""

from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._containers import as_frame
from .._nested import groups_parameters
from .._validation import check_aligned, check_gene_names, check_per_sample, take_rows
from ._remover import OutlierRemover, copy_gene_record

_PREDICTING_METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")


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
        The bootstrap, or the detector to put in a default one. None is "combined".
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

    # The detector takes the study's design. Weights go wherever `estimator` requests them.
    __metadata_request__fit: ClassVar = {"groups": True, "batch": True, "sample_weight": False}

    def __init__(self, estimator: Any, detector: Any = None, *, random_state: Any = None) -> None:
        self.estimator = estimator
        self.detector = detector
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        batch: Any = None,
        **fit_params: Any,
    ) -> Self:
        """Remove the outliers, and fit the classifier to the rest.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on a log scale.
        y : array-like of shape (n_samples,)
            Classes.
        sample_weight : array-like of shape (n_samples,), default=None
            Weights for the classifier (a Pipeline's last step). The detector ignores them.
        groups : array-like of shape (n_samples,), default=None
            Donors or replicates, for the detector and for any search inside the classifier.
        batch : array-like of shape (n_samples,), default=None
            Batches, for the detector.
        **fit_params : dict
            Passed to the classifier. Those with an entry for each sample lose the same rows.

        Returns
        -------
        self
            The fitted classifier.
        """
        X = as_frame(X)
        n_samples = len(check_per_sample(y, X, "y"))
        if sample_weight is not None:
            check_aligned(sample_weight, X, "sample_weight")
            sample_weight = np.asarray(sample_weight)
        arguments = self._fit_arguments(sample_weight, groups, batch, fit_params)

        remover = OutlierRemover(self.detector, random_state=self.random_state)
        X_kept, y_kept = remover.fit_resample(X, y, groups, batch)
        for name, value in arguments.items():
            if hasattr(value, "__len__") and np.shape(value)[:1] == (n_samples,):
                arguments[name] = take_rows(value, remover.sample_indices_)
        self.estimator_ = clone(self.estimator).fit(X_kept, y_kept, **arguments)
        self.classes_ = self.estimator_.classes_
        self.detector_ = remover.detector_
        self.sample_indices_ = remover.sample_indices_
        copy_gene_record(remover, self)
        return self

    def predict(self, X: Any, **params: Any) -> np.ndarray:
        """Predict the class of every sample.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on the scale of the training set.
        **params : dict
            Passed to the classifier.

        Returns
        -------
        ndarray of shape (n_samples,)
            The classifier's predictions.
        """
        return self._call("predict", X, params)

    @available_if(_estimator_has("predict_proba"))
    def predict_proba(self, X: Any, **params: Any) -> np.ndarray:
        """Give the classifier's class probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on the scale of the training set.
        **params : dict
            Passed to the classifier.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return self._call("predict_proba", X, params)

    @available_if(_estimator_has("predict_log_proba"))
    def predict_log_proba(self, X: Any, **params: Any) -> np.ndarray:
        """Give the logarithm of the classifier's class probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on the scale of the training set.
        **params : dict
            Passed to the classifier.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of `classes_`.
        """
        return self._call("predict_log_proba", X, params)

    @available_if(_estimator_has("decision_function"))
    def decision_function(self, X: Any, **params: Any) -> np.ndarray:
        """Give the classifier's decision values.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on the scale of the training set.
        **params : dict
            Passed to the classifier.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            As the classifier defines them.
        """
        return self._call("decision_function", X, params)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Set the output container of the transformers inside `estimator`.

        Parameters
        ----------
        transform : {"default", "pandas", "polars"}, default=None
            The container; None leaves it as it is.

        Returns
        -------
        self
            This classifier.
        """
        if hasattr(self.estimator, "set_output"):
            self.estimator.set_output(transform=transform)
        return self

    def get_metadata_routing(self) -> MetadataRouter:
        """Say which metadata the detector takes, and which go on to `estimator`.

        Returns
        -------
        MetadataRouter
            The routing, for scikit-learn's meta-estimators.
        """
        mapping = MethodMapping()
        for method in ("fit", *_PREDICTING_METHODS):
            mapping.add(caller=method, callee=method)
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        return router.add(estimator=self.estimator, method_mapping=mapping)

    def _fit_arguments(
        self, sample_weight: Any, groups: Any, batch: Any, fit_params: dict[str, Any]
    ) -> dict[str, Any]:
        """What `estimator.fit` is given beside the data, before any row is dropped."""
        if get_config()["enable_metadata_routing"]:
            named = {"sample_weight": sample_weight, "groups": groups, "batch": batch}
            given = {name: value for name, value in named.items() if value is not None}
            return dict(process_routing(self, "fit", **given, **fit_params).estimator.fit)
        arguments = groups_parameters(self.estimator, groups) | fit_params
        if sample_weight is not None:
            arguments[_weight_parameter(self.estimator)] = sample_weight
        return arguments

    def _call(self, method: str, X: Any, params: dict[str, Any]) -> np.ndarray:
        check_is_fitted(self, "estimator_")
        X = as_frame(X)
        # The classifier may be one that takes no notice of genes that are named by numbers.
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            check_gene_names(self, X, reset=False)
        if get_config()["enable_metadata_routing"]:
            params = process_routing(self, method, **params).estimator[method]
        return getattr(self.estimator_, method)(X, **params)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags = get_tags(self.estimator).classifier_tags or tags.classifier_tags
        tags.classifier_tags = replace(tags.classifier_tags, multi_label=False)
        return tags


def _weight_parameter(estimator: Any) -> str:
    """The name under which `estimator.fit` takes the classifier's sample weights."""
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_weight_parameter(last)}"
    return "sample_weight"
