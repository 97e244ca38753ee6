"""Tables of what one model predicted, over all splits."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from .._kernels.statistics.metrics import Predictions

_FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)


class Scored(NamedTuple):
    """One model's predictions for the test samples that count under a strategy."""

    rows: np.ndarray
    truth: np.ndarray
    predictions: Predictions


def pool(splits: Sequence[Scored]) -> Scored:
    rows, truth, predictions = zip(*splits, strict=True)
    joined = (np.concatenate(part) for part in zip(*predictions, strict=True))
    return Scored(np.concatenate(rows), np.concatenate(truth), Predictions(*joined))


def mean_roc(splits: Sequence[Scored], judged: Sequence[int]) -> pd.Series:
    """Sensitivity at fixed false positive rates, averaged over splits and the judged classes."""

    def curves(scored: Sequence[Scored], label: int) -> list[np.ndarray]:
        found = []
        for _, truth, predictions in scored:
            actual, evidence = truth == label, predictions.evidence[:, label]
            if 0 < actual.sum() < len(actual) and np.isfinite(evidence).all():
                false_rate, true_rate, _ = roc_curve(actual, evidence)
                found.append(np.interp(_FALSE_POSITIVE_RATES, false_rate, true_rate))
        return found

    # A leave-one-out split has no curve of its own.
    by_class = [curves(splits, label) or curves([pool(splits)], label) for label in judged]
    mean = np.mean([np.mean(c, axis=0) for c in by_class], axis=0) if all(by_class) else np.nan
    return pd.Series(mean, pd.Index(_FALSE_POSITIVE_RATES, name="false_positive_rate"))


def confusion_counts(splits: Sequence[Scored], classes: np.ndarray) -> pd.DataFrame:
    _, truth, predictions = pool(splits)
    counts = np.zeros((len(classes), len(classes)), dtype=int)
    np.add.at(counts, (truth, predictions.labels), 1)
    return pd.DataFrame(counts, pd.Index(classes, name="true"), pd.Index(classes, name="predicted"))


def error_rates(splits: Sequence[Scored], n_samples: int) -> np.ndarray:
    rows, truth, predictions = pool(splits)
    with np.errstate(invalid="ignore"):
        wrong = np.bincount(rows, predictions.labels != truth, n_samples)
        return wrong / np.bincount(rows, minlength=n_samples)
