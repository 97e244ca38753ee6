"""What the classifiers share."""

from abc import ABCMeta, abstractmethod
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from .._validation import check_expression, encode_labels, quoted


class ProbabilityClassifier(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    """A classifier that predicts its most probable class."""

    @abstractmethod
    def predict_proba(self, X: Any) -> np.ndarray:
        """Each sample's probability of each of `classes_`."""

    def predict(self, X: Any) -> np.ndarray:
        """Each sample's most probable class."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def _check_training(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        values = check_expression(self, X)
        self.classes_, labels = encode_labels(y, X)
        if len(self.classes_) < 2:
            raise ValueError(
                f"{type(self).__name__} needs at least two classes, but y has one class: "
                f"{quoted(self.classes_[0])}."
            )
        return values, labels

    def _check_new(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "classes_")
        return check_expression(self, X, reset=False)
