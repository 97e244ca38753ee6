"""Tables of what one model predicted, over all splits. Each takes a run of that model alone."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from ..detection import BootstrapOutlierProbability
from ._performance_tables import describe
from ._run import Run, Scored, pool

_FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)


def predicted_labels(tested: Scored) -> np.ndarray:
    """The only model's prediction for each test sample."""
    return tested.predictions.labels[0, 0]


def roc_table(run: Run) -> pd.DataFrame:
    """Sensitivity at fixed false positive rates, averaged over splits and the judged classes."""
    judged = range(len(run.data.classes)) if run.positive is None else [run.positive]
    columns = {}
    for strategy in run.removals:
        splits = run.pooled(run.scored(strategy))
        columns[strategy] = np.mean([_mean_curve(splits, label) for label in judged], axis=0)
    index = pd.Index(_FALSE_POSITIVE_RATES, name="false_positive_rate")
    return pd.DataFrame(columns, index).rename_axis(columns="strategy")


def _mean_curve(splits: Sequence[Scored], label: int) -> np.ndarray:
    # If no test set has both members and others, only their union has a curve.
    curves = _curves(splits, label) or _curves([pool(splits)], label)
    return np.mean(curves, axis=0) if curves else np.full(len(_FALSE_POSITIVE_RATES), np.nan)


def _curves(splits: Sequence[Scored], label: int) -> list[np.ndarray]:
    curves = []
    for split in splits:
        is_member = split.truth == label
        evidence = split.predictions.evidence[0, 0, :, label]
        if 0 < is_member.sum() < len(is_member) and np.isfinite(evidence).all():
            false_rates, true_rates, _ = roc_curve(is_member, evidence)
            curves.append(np.interp(_FALSE_POSITIVE_RATES, false_rates, true_rates))
    return curves


def confusion_table(run: Run) -> pd.DataFrame:
    """Strategy and true class by predicted class."""
    true = pd.Index(run.data.classes, name="true")
    tables = {}
    for strategy in run.removals:
        counts = _confusion_counts(pool(run.scored(strategy)), len(true))
        tables[strategy] = pd.DataFrame(counts, true, true.rename("predicted"))
    return pd.concat(tables, names=["strategy"])


def _confusion_counts(tested: Scored, n_classes: int) -> np.ndarray:
    cells = tested.truth * n_classes + predicted_labels(tested)
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def recall_table(run: Run, confidence: float) -> pd.DataFrame:
    """The share of each class's test samples that are recognised."""
    classes = pd.Index(run.data.classes, name="class")
    tables = {}
    for strategy in run.removals:
        if run.failed[strategy].any():
            tables[strategy] = pd.DataFrame(np.nan, classes, ["mean", "low", "high", "n_samples"])
            continue
        splits = run.pooled(run.scored(strategy))
        counts = np.stack([_confusion_counts(split, len(classes)) for split in splits])
        with np.errstate(invalid="ignore"):
            recalls = counts.diagonal(axis1=1, axis2=2) / counts.sum(axis=2)
        rows = np.unique(pool(splits).rows)
        members = [rows[run.data.labels[rows] == label] for label in range(len(classes))]
        trials = None
        if run.repetitions.spread == "binomial":
            trials = np.array([len(own) * run.independent_share(own) for own in members])
        statistics = describe(recalls.T, trials, run.repetitions, confidence)
        table = pd.DataFrame(statistics, classes)[["mean", "low", "high"]]
        tables[strategy] = table.assign(n_samples=[len(own) for own in members])
    return pd.concat(tables, names=["strategy"])


def error_rates(run: Run, strategy: str) -> np.ndarray:
    """How often each sample is misclassified; NaN if it is never tested."""
    tested = pool(run.scored(strategy))
    n_samples = len(run.data.labels)
    n_wrong = np.bincount(tested.rows, predicted_labels(tested) != tested.truth, n_samples)
    with np.errstate(invalid="ignore"):
        return n_wrong / np.bincount(tested.rows, minlength=n_samples)


def error_kind_table(run: Run, detector: BootstrapOutlierProbability) -> pd.DataFrame:
    """A's errors, by the detector's verdict on the samples that they fall on."""
    kinds = np.where(detector.outlier_mask_, detector.outlier_kind_, "unflagged")
    by_kind = pd.Series(error_rates(run, "A")).groupby(kinds)
    order = pd.Index(["label_conflict", "unlike_class", "unflagged"], name="kind")
    n_errors = by_kind.sum().reindex(order, fill_value=0.0)
    return pd.DataFrame(
        {
            "n_samples": by_kind.size().reindex(order, fill_value=0),
            "n_errors": n_errors,
            "share_of_errors": n_errors / n_errors.sum(),
            "error_rate": by_kind.mean().reindex(order),
        }
    )
