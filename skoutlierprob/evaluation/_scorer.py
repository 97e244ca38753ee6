"""All performance measures in one scorer."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._containers import as_frame, as_text
from .._kernels.statistics.metrics import METRICS, measure
from .._positive_class import positive_position
from .._validation import check_per_sample, quoted
from ..classifiers import predict_answers
from ._costs import check_costs
from ._predictions import as_predictions, nan_error


class StrategyScorer:
    """A scorer for `scoring=` that gives ten measures from one round of predictions.

    They are `accuracy`, `balanced_accuracy`, `sensitivity`, `specificity`, `ppv`, `npv`, `roc_auc`,
    `neg_brier`, `neg_rmse` and `neg_mae`. Larger is better for each, so any of them can be
    `refit=`. A measure that a test set leaves undefined is NaN, as are the last three without
    `predict_proba`.

    With more than two classes, the rates and the AUC are means of each class against the rest,
    and the Brier score sums over the classes, so that it lies between 0 and 2.

    Parameters
    ----------
    pos_label : label, default=None
        The positive class of two. By default it is the one that is not named like a control
        (such as "normal", "healthy", "NEG", "WT" or "mock"), or else the second in sorted order.
    leave_out : dict of str to sample names, default=None
        For each entry, the same model is also scored without those test samples, under keys
        such as ``C_accuracy``. `X` must then be a DataFrame indexed by sample name.
    costs : DataFrame, dict of dicts or array-like of shape (n_classes, n_classes), default=None
        What each prediction (columns) costs for each true class (rows). The mean cost of a sample
        is then given too, as `neg_cost`. An array follows the sorted classes.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from skoutlierprob import StrategyScorer
    >>> model = LogisticRegression().fit([[0], [1], [8], [9]], ["ill", "ill", "well", "well"])
    >>> scorer = StrategyScorer(pos_label="ill")
    >>> scorer(model, [[0], [9], [9]], ["ill", "ill", "well"])["sensitivity"]
    0.5
    """

    def __init__(
        self,
        pos_label: Any = None,
        leave_out: Mapping[str, Any] | None = None,
        *,
        costs: Any = None,
    ) -> None:
        self.pos_label = pos_label
        self.leave_out = leave_out
        self.costs = costs
        for key, names in (leave_out or {}).items():
            if isinstance(names, str) or pd.api.types.is_bool_dtype(np.array(list(names))):
                raise ValueError(
                    f"leave_out[{key!r}] must be a list of sample names, such as X.index[mask]."
                )

    def __call__(self, estimator: Any, X: Any, y: Any) -> dict[str, float]:
        """Score a fitted classifier.

        Parameters
        ----------
        estimator : classifier
            A fitted classifier, Pipeline or search.
        X : array-like of shape (n_samples, n_genes)
            The test samples, as `estimator` takes them.
        y : array-like of shape (n_samples,)
            Their classes.

        Returns
        -------
        dict of str to float
            Each measure by its key.
        """
        subsets = self._subsets(X)
        actual = check_per_sample(y, X, "y")
        classes = np.union1d(estimator.classes_, actual)
        truth = classes.searchsorted(actual)
        positive = positive_position(classes, self.pos_label)
        costs = check_costs(self.costs, classes)
        answers = predict_answers(estimator, X)
        error = nan_error(answers, estimator)
        if error:
            raise error
        predictions = as_predictions(answers, estimator, classes)

        scores = {}
        for prefix, kept in {"": np.ones(len(truth), bool), **subsets}.items():
            values = measure(truth[kept], predictions.of_samples(kept), positive, costs)
            for (name, metric), value in zip(METRICS.items(), values.tolist(), strict=True):
                if name == "declined" or (name == "cost" and costs is None):
                    continue
                if metric.is_loss:
                    scores[f"{prefix}neg_{name}"] = -value
                else:
                    scores[f"{prefix}{name}"] = value
        return scores

    def __repr__(self) -> str:
        arguments = [f"pos_label={quoted(self.pos_label)}"]
        if self.leave_out:
            arguments.append(f"leave_out=<{', '.join(self.leave_out)}>")
        if self.costs is not None:
            arguments.append("costs=<table>")
        return f"StrategyScorer({', '.join(arguments)})"

    def _subsets(self, X: Any) -> dict[str, np.ndarray]:
        """The samples that each entry of `leave_out` keeps, by the prefix of its keys."""
        if not self.leave_out:
            return {}
        X = as_frame(X)
        if not isinstance(X, pd.DataFrame):
            raise ValueError(
                "leave_out finds test samples by name, so X must be a DataFrame indexed by "
                f"sample, not {type(X).__name__}."
            )
        samples = as_text(X.index.to_flat_index())
        return {
            f"{key}_": ~samples.isin(as_text(pd.Index(list(names), tupleize_cols=False)))
            for key, names in self.leave_out.items()
        }
