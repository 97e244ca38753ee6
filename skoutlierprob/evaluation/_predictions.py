"""Any classifier's labels, probabilities and ranking of the samples, in one form."""

from itertools import combinations
from typing import Any

import numpy as np

from .._kernels.statistics.metrics import Predictions
from ..classifiers import Answers


def nan_error(answers: Answers, classifier: Any) -> ValueError | None:
    """An error if any probability is NaN, which would otherwise pass for having none."""
    if answers.probabilities is not None and np.isnan(answers.probabilities).any():
        return ValueError(f"{type(classifier).__name__} predicted probabilities that are NaN.")
    return None


def as_predictions(answers: Answers, classifier: Any, classes: np.ndarray) -> Predictions:
    """A classifier's answers, with a column for each of the sorted `classes`."""
    columns = classes.searchsorted(answers.classes)
    labels = classes.searchsorted(answers.labels)
    probabilities = np.full((len(labels), len(classes)), np.nan)
    if answers.probabilities is not None:
        probabilities[:] = 0
        probabilities[:, columns] = answers.probabilities

    evidence = probabilities.copy()
    # As in scikit-learn, decision values come first for two classes: probabilities can round to
    # 0 and 1, and then no longer rank the samples.
    if answers.decisions is not None and (len(classes) == 2 or answers.probabilities is None):
        decisions = _decisions_by_class(answers, answers.decisions, classifier)
        if decisions.shape[1] == len(columns):
            evidence[:, columns] = decisions
    return Predictions(labels, probabilities, evidence)


def _decisions_by_class(answers: Answers, decisions: np.ndarray, classifier: Any) -> np.ndarray:
    """Decision values with a column for each class, also if they came for each pair of classes."""
    if decisions.ndim == 1:
        return np.column_stack([-decisions, decisions])
    n_classes = len(answers.classes)
    if decisions.shape[1] != n_classes * (n_classes - 1) // 2:
        return decisions
    from_pairs = _from_pairs(decisions, n_classes)
    if n_classes != 3:
        return from_pairs
    # Three classes have three pairs. Parameters alone do not tell which these are, since a wrapper
    # such as OneVsRestClassifier gives classes around a pairwise SVM. The predictions do.
    as_classes = np.sum(answers.classes[decisions.argmax(axis=1)] == answers.labels)
    as_pairs = np.sum(answers.classes[from_pairs.argmax(axis=1)] == answers.labels)
    if as_pairs > as_classes or (as_pairs == as_classes and _has_pairwise_svm(classifier)):
        return from_pairs
    return decisions


def _has_pairwise_svm(classifier: Any) -> bool:
    parameters = getattr(classifier, "best_estimator_", classifier).get_params()
    return any(
        name.endswith("decision_function_shape") and value == "ovo"
        for name, value in parameters.items()
    )


def _from_pairs(decisions: np.ndarray, n_classes: int) -> np.ndarray:
    """Each class's votes, with ties broken by its summed margins, as in SVC's "ovr" shape."""
    votes = np.zeros((len(decisions), n_classes))
    margins = np.zeros_like(votes)
    for margin, (first, second) in zip(decisions.T, combinations(range(n_classes), 2), strict=True):
        votes[:, first] += margin >= 0
        votes[:, second] += margin < 0
        margins[:, first] += margin
        margins[:, second] -= margin
    # This maps the margins into (-1/3, 1/3), so that they never outweigh a vote.
    return votes + margins / (3 * (np.abs(margins) + 1))
