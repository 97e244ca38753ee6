"""Performance measures, for the predictions of one model or of many at once."""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

LOSSES = ("brier", "rmse", "mae")
METRICS = ("accuracy", "sensitivity", "specificity", "ppv", "npv", "roc_auc", *LOSSES)


class Predictions(NamedTuple):
    """What models say of some samples. Any leading axes count the models."""

    labels: np.ndarray
    """(..., samples): numbered classes; -1 throughout for a model that failed."""
    probabilities: np.ndarray
    """(..., samples, classes): NaN for a model that has none."""
    evidence: np.ndarray
    """(..., samples, classes): what ranks the samples for each class's ROC curve."""

    @classmethod
    def blank(cls, shape: tuple[int, ...], n_classes: int) -> "Predictions":
        return cls(np.full(shape, -1, np.int32), *np.full((2, *shape, n_classes), np.nan))

    def of_samples(self, kept: np.ndarray) -> "Predictions":
        return Predictions(
            self.labels[..., kept], self.probabilities[..., kept, :], self.evidence[..., kept, :]
        )

    def of_model(self, index: tuple[int, ...]) -> "Predictions":
        return Predictions(*(part[index] for part in self))


def measure(truth: np.ndarray, predictions: Predictions, positive: int | None) -> np.ndarray:
    """(..., `METRICS`) for the `positive` class of two, or else as means over the classes.

    A measure is NaN when its denominator is zero.
    """
    labels, probabilities, evidence = predictions
    n, n_classes = len(truth), probabilities.shape[-1]
    judged = np.arange(n_classes) if positive is None else np.array([positive])
    actual, called = truth[:, None] == judged, labels[..., None] == judged
    n_actual, n_called = actual.sum(axis=0), called.sum(axis=-2)
    true_positives = (actual & called).sum(axis=-2)
    true_negatives = n - n_actual - n_called + true_positives
    rank_sums = (rankdata(evidence[..., judged], axis=-2) * actual).sum(axis=-2)
    errors = probabilities[..., judged] - actual

    with np.errstate(divide="ignore", invalid="ignore"):
        by_class = [
            true_positives / n_actual,
            true_negatives / (n - n_actual),
            true_positives / n_called,
            true_negatives / (n - n_called),
            (rank_sums - n_actual * (n_actual + 1) / 2) / (n_actual * (n - n_actual)),
        ]
        brier = (errors**2).sum(axis=(-2, -1)) / n
        values = [
            (labels == truth).sum(axis=-1) / np.float64(n),
            *(rate.mean(axis=-1) for rate in by_class),
            brier,
            np.sqrt(brier),
            (1 - probabilities[..., np.arange(n), truth]).sum(axis=-1) / n,
        ]
    return np.where((labels < 0).any(axis=-1, keepdims=True), np.nan, np.stack(values, axis=-1))
