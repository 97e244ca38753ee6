"""All of the paper's performance measures in one scorer."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._kernels.statistics.metrics import LOSSES, METRICS, Predictions, measure
from .._validation import check_per_sample, quoted
from ..classifiers._base import ProbabilityClassifier


class StrategyScorer:
    """A scorer for `scoring=` that gives nine measures from one round of predictions.

    They are `accuracy`, `sensitivity`, `specificity`, `ppv`, `npv`, `roc_auc`, `neg_brier`,
    `neg_rmse` and `neg_mae`. Larger is better for each, so any of them can be `refit=`. A measure
    that a test set leaves undefined is NaN, as are the last three without `predict_proba`.

    With more than two classes, the rates and the AUC are means of each class against the rest,
    and the Brier score sums over the classes, so that it lies between 0 and 2.

    Parameters
    ----------
    pos_label : label, default=None
        The positive class of two. By default the second in sorted order, such as 1, True or
        "tumour" against "normal".
    leave_out : dict of str to sample names, default=None
        For each entry, the same model is also scored without those test samples, under keys
        such as ``C_accuracy``. `X` must then be a DataFrame indexed by sample name.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from skoutlierprob import StrategyScorer
    >>> model = LogisticRegression().fit([[0], [1], [8], [9]], ["ill", "ill", "well", "well"])
    >>> scorer = StrategyScorer(pos_label="ill")
    >>> scorer(model, [[0], [9], [9]], ["ill", "ill", "well"])["sensitivity"]
    0.5
    """

    def __init__(self, pos_label: Any = None, leave_out: Mapping[str, Any] | None = None) -> None:
        self.pos_label = pos_label
        self.leave_out = leave_out
        for key, names in (leave_out or {}).items():
            if isinstance(names, str) or pd.api.types.is_bool_dtype(np.array(list(names))):
                raise ValueError(
                    f"leave_out[{key!r}] must be a list of sample names, such as X.index[mask]."
                )

    def __call__(self, estimator: Any, X: Any, y: Any) -> dict[str, float]:
        subsets: dict[str, np.ndarray] = {}
        for key, names in (self.leave_out or {}).items():
            if not isinstance(X, pd.DataFrame):
                raise ValueError(
                    "leave_out finds test samples by name, so X must be a DataFrame indexed by "
                    f"sample, not {type(X).__name__}."
                )
            subsets[f"{key}_"] = ~X.index.isin(names)
        actual = check_per_sample(y, X, "y")
        classes = np.union1d(estimator.classes_, actual)
        truth, positive = classes.searchsorted(actual), positive_position(classes, self.pos_label)
        predictions = predict(estimator, X, classes)

        scores = {}
        for prefix, kept in {"": np.ones(len(truth), bool), **subsets}.items():
            values = measure(truth[kept], predictions.of_samples(kept), positive)
            for name, value in zip(METRICS, values.tolist(), strict=True):
                is_loss = name in LOSSES
                scores[prefix + "neg_" * is_loss + name] = -value if is_loss else value
        return scores

    def __repr__(self) -> str:
        positive = "<second class>" if self.pos_label is None else quoted(self.pos_label)
        subsets = f", leave_out=<{', '.join(self.leave_out)}>" if self.leave_out else ""
        return f"StrategyScorer(pos_label={positive}{subsets})"


def positive_position(classes: np.ndarray, pos_label: Any) -> int | None:
    """Where the positive class is among two sorted classes; None for more classes."""
    names = classes.tolist()
    if pos_label is None:
        return 1 if len(names) == 2 else None
    if pos_label not in names:
        raise ValueError(f"pos_label {quoted(pos_label)} is not one of the classes {names}.")
    if len(names) != 2:
        raise ValueError(
            f"pos_label needs two classes, but there are {len(names)}: their measures are means "
            "over the classes."
        )
    return names.index(pos_label)


def predict(estimator: Any, X: Any, classes: np.ndarray) -> Predictions:
    """A fitted classifier's predictions, with a column for each of the sorted `classes`."""
    columns = classes.searchsorted(estimator.classes_)
    predictions = labels, probabilities, evidence = Predictions.blank((len(X),), len(classes))
    has_probabilities = hasattr(estimator, "predict_proba")
    if has_probabilities:
        probabilities[:] = 0
        probabilities[:, columns] = estimator.predict_proba(X)
        if np.isnan(probabilities).any():
            raise ValueError(f"{type(estimator).__name__} predicted probabilities that are NaN.")
        evidence[:] = probabilities
    # As in scikit-learn, decision values come first for two classes: probabilities can round to
    # 0 and 1, and then no longer rank the samples.
    if hasattr(estimator, "decision_function") and (len(classes) == 2 or not has_probabilities):
        decisions = np.asarray(estimator.decision_function(X))
        decisions = np.outer(decisions, [-1, 1]) if decisions.ndim == 1 else decisions
        if decisions.shape[1] == len(columns):
            evidence[:, columns] = decisions
    if isinstance(estimator, ProbabilityClassifier):
        labels[:] = probabilities.argmax(axis=1)
    else:
        labels[:] = classes.searchsorted(estimator.predict(X))
    return predictions
