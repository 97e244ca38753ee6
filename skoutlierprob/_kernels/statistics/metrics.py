"""Performance measures, for the predictions of one model or of many at once.

A new measure is a function of a `Tally`, and one line of `METRICS`. The scorer, the tables of
`compare_strategies` and the report all take it from there.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv
from scipy.stats import rankdata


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
        """Predictions to fill in, which stand for a failure until then."""
        labels = np.full(shape, -1, np.int32)
        probabilities = np.full((*shape, n_classes), np.nan)
        return cls(labels, probabilities, probabilities.copy())

    def of_samples(self, kept: np.ndarray) -> "Predictions":
        """The predictions for some of the samples."""
        return Predictions(
            self.labels[..., kept], self.probabilities[..., kept, :], self.evidence[..., kept, :]
        )

    def of_model(self, index: tuple[int | slice, ...]) -> "Predictions":
        """The predictions of some of the models."""
        return Predictions(self.labels[index], self.probabilities[index], self.evidence[index])


class Tally:
    """The counts that the measures share. The last axis of each is the judged classes.

    Of two classes only the `positive` one is judged. If that is None, each class is judged against
    the rest. `costs` is true classes × predicted classes. Declined samples are not in `truth`.
    """

    def __init__(
        self,
        truth: np.ndarray,
        predictions: Predictions,
        positive: int | None,
        costs: np.ndarray | None = None,
        n_declined: int = 0,
    ) -> None:
        self.truth = truth
        self.predictions = predictions
        self.costs = costs
        self.n_samples = np.float64(len(truth))
        self.n_offered = self.n_samples + n_declined
        n_classes = predictions.probabilities.shape[-1]
        self.judged = np.arange(n_classes) if positive is None else np.array([positive])
        self.class_sizes = np.bincount(truth, minlength=n_classes)
        self.is_right = predictions.labels == truth

        self.is_member = truth[:, None] == self.judged
        is_called = predictions.labels[..., None] == self.judged
        self.n_members = self.is_member.sum(axis=0)
        self.n_others = len(truth) - self.n_members
        self.n_called = is_called.sum(axis=-2)
        self.n_uncalled = len(truth) - self.n_called
        self.true_positives = (self.is_member & is_called).sum(axis=-2)
        self.true_negatives = self.n_others - self.n_called + self.true_positives

    @cached_property
    def squared_error(self) -> np.ndarray:
        """The sum of (p - y)² over the samples and the judged classes."""
        errors = self.predictions.probabilities[..., self.judged] - self.is_member
        return (errors**2).sum(axis=(-2, -1))


def _accuracy(tally: Tally) -> np.ndarray:
    return tally.is_right.sum(axis=-1) / tally.n_samples


def _balanced_accuracy(tally: Tally) -> np.ndarray:
    """The mean recall of the classes that were tested, of which there must be two."""
    n_classes = np.count_nonzero(tally.class_sizes)
    recall_sum = tally.is_right @ (1 / tally.class_sizes[tally.truth])
    # Rounding can carry a sum of reciprocals past 1.
    return np.minimum(recall_sum / (n_classes if n_classes > 1 else np.nan), 1.0)


def _sensitivity(tally: Tally) -> np.ndarray:
    return np.mean(tally.true_positives / tally.n_members, axis=-1)


def _specificity(tally: Tally) -> np.ndarray:
    return np.mean(tally.true_negatives / tally.n_others, axis=-1)


def _ppv(tally: Tally) -> np.ndarray:
    return np.mean(tally.true_positives / tally.n_called, axis=-1)


def _npv(tally: Tally) -> np.ndarray:
    return np.mean(tally.true_negatives / tally.n_uncalled, axis=-1)


def _roc_auc(tally: Tally) -> np.ndarray:
    """The Mann-Whitney form: (R - m (m + 1) / 2) / (m (n - m)), for m members of rank sum R."""
    ranks = rankdata(tally.predictions.evidence[..., tally.judged], axis=-2)
    rank_sums = (ranks * tally.is_member).sum(axis=-2)
    pairs_in_order = rank_sums - tally.n_members * (tally.n_members + 1) / 2
    return np.mean(pairs_in_order / (tally.n_members * tally.n_others), axis=-1)


def _brier(tally: Tally) -> np.ndarray:
    return tally.squared_error / tally.n_samples


def _rmse(tally: Tally) -> np.ndarray:
    return np.sqrt(_brier(tally))


def _mae(tally: Tally) -> np.ndarray:
    """The mean probability that is given to wrong classes."""
    samples = np.arange(len(tally.truth))
    of_true_class = tally.predictions.probabilities[..., samples, tally.truth]
    return (1 - of_true_class).sum(axis=-1) / tally.n_samples


def _cost(tally: Tally) -> np.ndarray:
    """The mean of costs[true class, predicted class]."""
    labels = tally.predictions.labels
    if tally.costs is None:
        return np.full(labels.shape[:-1], np.nan)
    return tally.costs[tally.truth, labels].sum(axis=-1) / tally.n_samples


def _declined(tally: Tally) -> np.ndarray:
    share = (tally.n_offered - tally.n_samples) / tally.n_offered
    return np.full(tally.is_right.shape[:-1], share)


class Metric(NamedTuple):
    """A performance measure."""

    title: str
    """Its name in a sentence."""
    compute: Callable[[Tally], np.ndarray]
    denominators: Callable[[Tally], np.ndarray] | None = None
    """If it is a mean of shares of samples: the number of samples behind each share."""
    is_loss: bool = False
    """Whether smaller is better."""

    @property
    def is_share(self) -> bool:
        """Whether it is a share of samples, and so has a binomial interval."""
        return self.denominators is not None


METRICS = {
    "accuracy": Metric("accuracy", _accuracy, lambda tally: np.array([tally.n_samples])),
    "sensitivity": Metric("sensitivity", _sensitivity, lambda tally: tally.n_members),
    "specificity": Metric("specificity", _specificity, lambda tally: tally.n_others),
    "ppv": Metric("positive predictive value", _ppv, lambda tally: tally.n_called),
    "npv": Metric("negative predictive value", _npv, lambda tally: tally.n_uncalled),
    "roc_auc": Metric("area under the ROC curve", _roc_auc),
    "brier": Metric("Brier score", _brier, is_loss=True),
    "rmse": Metric("root mean square error", _rmse, is_loss=True),
    "mae": Metric("mean absolute error", _mae, is_loss=True),
    "balanced_accuracy": Metric(
        "balanced accuracy",
        _balanced_accuracy,
        lambda tally: tally.class_sizes[tally.class_sizes > 0],
    ),
    "declined": Metric(
        "share declined", _declined, lambda tally: np.array([tally.n_offered]), is_loss=True
    ),
    "cost": Metric("mean cost", _cost, is_loss=True),
}


def measure(
    truth: np.ndarray,
    predictions: Predictions,
    positive: int | None,
    costs: np.ndarray | None = None,
    n_declined: int = 0,
) -> np.ndarray:
    """(..., `METRICS`) for the `positive` class of two, or else as means over the classes.

    A measure is NaN when its denominator is zero, and for a model that failed.
    """
    tally = Tally(truth, predictions, positive, costs, n_declined)
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.stack([metric.compute(tally) for metric in METRICS.values()], axis=-1)
    has_failed = (predictions.labels < 0).any(axis=-1, keepdims=True)
    return np.where(has_failed, np.nan, values)


def count_trials(
    truth: np.ndarray, labels: np.ndarray, n_classes: int, positive: int | None, n_declined: int = 0
) -> np.ndarray:
    """(..., `METRICS`): the number of samples behind each share; NaN for the other measures."""
    predictions = Predictions.blank(labels.shape, n_classes)._replace(labels=labels)
    tally = Tally(truth, predictions, positive, n_declined=n_declined)
    trials = np.full((*labels.shape[:-1], len(METRICS)), np.nan)
    for column, metric in enumerate(METRICS.values()):
        if metric.denominators is not None:
            trials[..., column] = effective_trials(metric.denominators(tally))
    return trials


def effective_trials(denominators: np.ndarray) -> np.ndarray:
    """The size of one share that varies as much as the mean of k shares: k² / Σ 1/nᵢ."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return denominators.shape[-1] ** 2 / np.sum(1 / denominators, axis=-1)


def binomial_ends(
    shares: np.ndarray, trials: np.ndarray, confidence: float
) -> tuple[np.ndarray, np.ndarray]:
    """The two-sided Clopper-Pearson interval of each share; NaN without trials.

    For x hits in n trials the ends are quantiles of Beta(x, n - x + 1) and Beta(x + 1, n - x).
    Neither x nor n needs to be whole.
    """
    tail = (1 - confidence) / 2
    hits = shares * trials
    misses = trials - hits
    low = np.where(hits == 0, 0.0, betaincinv(hits, misses + 1, tail))
    high = np.where(misses == 0, 1.0, betaincinv(hits + 1, misses, 1 - tail))
    return np.where(trials > 0, low, np.nan), np.where(trials > 0, high, np.nan)
