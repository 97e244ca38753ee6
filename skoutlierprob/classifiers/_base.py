"""What the presets share: input checks, class weights, and `fit` as a path of one gene count."""

from abc import ABCMeta, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .._validation import check_expression, encode_labels, quoted
from ._stored_arrays import StoredArrays


class Answers(NamedTuple):
    """All that a fitted classifier says of some samples.

    Parameters
    ----------
    classes : ndarray of shape (n_classes,)
        The classifier's `classes_`.
    labels : ndarray of shape (n_samples,)
        What `predict` gives.
    probabilities : ndarray of shape (n_samples, n_classes) or None
        What `predict_proba` gives, or None if there is no such method.
    decisions : ndarray or None
        What `decision_function` gives, or None if there is no such method.
    """

    classes: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray | None
    decisions: np.ndarray | None


class Training(NamedTuple):
    """A checked training set. The subset of k genes is the first k columns of `values`."""

    values: np.ndarray
    """Samples × genes, with contiguous rows. It may be the user's array: never write to it."""
    columns: np.ndarray
    """Each gene's column in the user's matrix."""
    labels: np.ndarray
    """Each sample's position in `classes_`."""
    sizes: np.ndarray
    """Each class's number of samples."""
    weights: np.ndarray
    """How much one sample of each class counts."""


class ProbabilityClassifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """The base of the presets: a classifier that predicts its most probable class."""

    class_weight: Any

    def fit(self, X: Any, y: Any) -> Self:
        """Fit the classifier.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Training samples.
        y : array-like of shape (n_samples,)
            Classes.

        Returns
        -------
        self
            The fitted classifier.
        """
        training = self._check_training(X, y)
        next(self._fit_path(training, [self.n_features_in_]))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give each sample's probability of each class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Samples. Each gets the same result alone as among others.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Probabilities, in the order of `classes_`.
        """
        values = self._check_new(X)
        return self._probabilities(values)

    def predict(self, X: Any) -> np.ndarray:
        """Give each sample's most probable class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Samples.

        Returns
        -------
        ndarray of shape (n_samples,)
            Class labels.
        """
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    @abstractmethod
    def _fit_path(self, training: Training, counts: Sequence[int]) -> Iterator[None]:
        """For each of the rising `counts`, become the model of that many genes, and yield."""

    @abstractmethod
    def _probabilities(self, values: np.ndarray) -> np.ndarray:
        """`predict_proba` of checked values, in plain NumPy, so that nothing must be compiled."""

    @abstractmethod
    def _export(self) -> dict[str, np.ndarray]:
        """All that prediction needs. Model files hold these arrays, so they must not change."""

    @abstractmethod
    def _restore(self, stored: StoredArrays) -> None:
        """Take back what `_export` gave. `classes_` and `n_features_in_` are already set."""

    def _decisions(self, values: np.ndarray) -> np.ndarray | None:
        """`decision_function` of checked values, if the classifier has that method."""
        return None

    def _answers(self, values: np.ndarray) -> Answers:
        probabilities = self._probabilities(values)
        labels = self.classes_[probabilities.argmax(axis=1)]
        return Answers(self.classes_, labels, probabilities, self._decisions(values))

    def _check_training(self, X: Any, y: Any) -> Training:
        # One memory layout, since the rounding of sums depends on it.
        values = np.ascontiguousarray(check_expression(self, X))
        self.classes_, labels = encode_labels(y, X)
        if len(self.classes_) < 2:
            raise ValueError(
                f"{type(self).__name__} needs at least two classes, but y has one class: "
                f"{quoted(self.classes_[0])}."
            )
        sizes = np.bincount(labels)
        weights = _class_weights(self.class_weight, self.classes_.tolist(), sizes)
        return Training(values, np.arange(values.shape[1]), labels, sizes, weights)

    def _check_new(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "classes_")
        return np.ascontiguousarray(check_expression(self, X, reset=False))


def _class_weights(class_weight: Any, classes: list[Any], sizes: np.ndarray) -> np.ndarray:
    """The weight of one sample of each class, by scikit-learn's conventions."""
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str) and class_weight == "balanced":
        return sizes.mean() / sizes
    if not isinstance(class_weight, Mapping):
        raise ValueError(
            f"class_weight must be None, 'balanced' or a dict by class, not {class_weight!r}."
        )
    # A training set may lack a class. A stray key beside a class without one is a misspelling.
    strays = [key for key in class_weight if key not in classes]
    if strays and any(label not in class_weight for label in classes):
        raise ValueError(
            f"class_weight names {quoted(strays[0])}, which is not one of the classes {classes}."
        )
    weights = [class_weight.get(label, 1) for label in classes]
    if not all(isinstance(weight, Real) and 0 < float(weight) < np.inf for weight in weights):
        raise ValueError(f"class_weight must hold positive numbers, not {class_weight!r}.")
    return np.array(weights, dtype=float)
