"""How well a model did on samples of known class, with and without those that it declined."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._kernels.statistics.metrics import (
    METRICS,
    Predictions,
    binomial_ends,
    count_trials,
    measure,
)
from .._phrases import listing
from .._positive_class import positive_position
from .._validation import check_count, check_per_sample, check_share

_SUBSETS = ("all", "accepted")
_RATES = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)


class Validation:
    """A model's performance on samples of known class, with and without the declined ones.

    `DiagnosticModel.validate` and `validate_by_folds` make one. Its tables call the two sets of
    samples "all" and "accepted". Intervals are exact binomial ones, which take the samples to be
    independent; for a mean over classes they are approximate.

    Parameters
    ----------
    assessment : DataFrame
        The result of `DiagnosticModel.assess`.
    y : array-like of shape (n_samples,)
        The true class of each row.
    classes : array-like of shape (n_classes,)
        The model's `classes_`.
    pos_label : label, default=None
        The positive class of two. By default, the one that is not named like a control.
    confidence : float, default=0.95
        The level of the intervals.
    n_repeats : int, default=1
        How often `assessment` lists each sample. Counts and intervals are for one listing.

    Attributes
    ----------
    positive_class : label or None
        The class whose recall is the sensitivity. With more than two classes it is None, and the
        measures are means over the classes.

    Examples
    --------
    >>> from skoutlierprob import DiagnosticModel
    >>> from skoutlierprob.datasets import make_expression_outliers
    >>> X, y, _ = make_expression_outliers(random_state=0)
    >>> validation = DiagnosticModel(random_state=0).fit(X[::2], y[::2]).validate(X[1::2], y[1::2])
    >>> validation.summary().columns.tolist()
    ['value', 'low', 'high']
    >>> int(validation.confusion().sum().sum())
    55
    """

    def __init__(
        self,
        assessment: pd.DataFrame,
        y: Any,
        classes: Any,
        *,
        pos_label: Any = None,
        confidence: float = 0.95,
        n_repeats: int = 1,
    ) -> None:
        check_share(confidence, "confidence")
        self.assessment = assessment
        self.classes = np.asarray(classes)
        self.confidence = confidence
        self.n_repeats = check_count(n_repeats, "n_repeats")
        self._truth = self._positions(check_per_sample(y, assessment, "y"))
        self.y = pd.Series(self.classes[self._truth], assessment.index, name="class")
        self._positive = positive_position(self.classes, pos_label)
        self.positive_class = None if self._positive is None else self.classes[self._positive]
        probabilities = assessment[[f"probability_{name}" for name in self.classes]].to_numpy()
        labels = self._positions(assessment["prediction"].to_numpy())
        self._predictions = Predictions(labels, probabilities, probabilities)

    def summary(self) -> pd.DataFrame:
        """Tabulate every measure, for all samples and for the accepted ones.

        Returns
        -------
        DataFrame
            By `samples` and `metric`: the `value`, and the `low` and `high` ends of its interval,
            which only shares of samples have. A measure that is not defined is NaN.
        """
        tables = {subset: self._measures(self._members(subset)) for subset in _SUBSETS}
        return pd.concat(tables, names=["samples"])

    def recall(self) -> pd.DataFrame:
        """Tabulate the share of each class that is predicted rightly.

        Returns
        -------
        DataFrame
            By `samples` and `class`: `n_samples`, the `value`, `low` and `high`.
        """
        tables = {}
        for subset in _SUBSETS:
            counts = self._counts(self._members(subset))
            tables[subset] = self._shares(np.diag(counts), counts.sum(axis=1))
            tables[subset].index = pd.Index(self.classes, name="class")
        return pd.concat(tables, names=["samples"])

    def confusion(self, samples: str = "all") -> pd.DataFrame:
        """Count the predictions for each true class.

        Parameters
        ----------
        samples : {"all", "accepted"}, default="all"
            Whether the declined samples count.

        Returns
        -------
        DataFrame
            True classes in rows and predicted ones in columns; with repeats, mean counts.
        """
        counts = self._counts(self._members(samples))
        return pd.DataFrame(
            counts if self.n_repeats == 1 else counts / self.n_repeats,
            pd.Index(self.classes, name="class"),
            pd.Index(self.classes, name="prediction"),
        )

    def calibration(self, samples: str = "all", n_bins: int = 5) -> pd.DataFrame:
        """Compare the probabilities with how often they came true.

        Of two classes, the probability is the positive class's. Of more, it is the predicted one's.

        Parameters
        ----------
        samples : {"all", "accepted"}, default="all"
            Whether the declined samples count.
        n_bins : int, default=5
            The number of equally wide ranges of probability.

        Returns
        -------
        DataFrame
            By the mean `probability` in each range that has samples: `n_samples`, the share that
            came true as `value`, and its `low` and `high`.
        """
        check_count(n_bins, "n_bins")
        labels, probabilities, _ = self._predictions
        claimed = labels if self._positive is None else np.full(len(labels), self._positive)
        stated = probabilities[np.arange(len(labels)), claimed]
        cases = pd.DataFrame({"probability": stated, "is_true": claimed == self._truth})
        cases = cases[self._members(samples)].dropna()
        bins = cases.groupby(np.minimum(cases["probability"] * n_bins // 1, n_bins - 1))
        table = self._shares(bins["is_true"].sum().to_numpy(), bins.size().to_numpy())
        return table.set_index(bins["probability"].mean())

    def decline_curve(self, rates: Sequence[float] = _RATES) -> pd.DataFrame:
        """Measure the samples that would be accepted at other decline rates.

        Parameters
        ----------
        rates : sequence of float, default=(0, 0.01, 0.02, 0.05, 0.1, ..., 0.5)
            A sample is declined when its p-value is at most the rate.

        Returns
        -------
        DataFrame
            By `decline_rate`: every measure, among them the share `declined`.
        """
        pvalues = self.assessment["outlier_pvalue"].to_numpy()
        rows = [self._measures(pvalues > rate)["value"] for rate in rates]
        return pd.DataFrame(rows, pd.Index(rates, name="decline_rate", dtype=float))

    def _positions(self, labels: np.ndarray) -> np.ndarray:
        """Number labels as the model's classes. A file's "1" is the class 1."""
        positions = pd.Index(self.classes).get_indexer(labels)
        by_text = pd.Index(self.classes.astype(str)).get_indexer(labels.astype(str))
        positions = np.where(positions >= 0, positions, by_text)
        if (positions < 0).any():
            raise ValueError(
                f"The model does not know the class {listing(pd.unique(labels[positions < 0]))}: "
                f"its classes are {listing(self.classes, 40)}. Spell the labels as in training, or "
                "leave out the samples of other classes."
            )
        return positions

    def _members(self, samples: str) -> np.ndarray:
        if samples not in _SUBSETS:
            raise ValueError(f'samples must be "all" or "accepted", not {samples!r}.')
        declined = self.assessment["declined"].to_numpy()
        return ~declined if samples == "accepted" else np.ones_like(declined)

    def _counts(self, members: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(self.classes), len(self.classes)), dtype=int)
        np.add.at(counts, (self._truth[members], self._predictions.labels[members]), 1)
        return counts

    def _measures(self, members: np.ndarray) -> pd.DataFrame:
        truth = self._truth[members]
        predictions = self._predictions.of_samples(members)
        n_declined = int((~members).sum())
        values = measure(truth, predictions, self._positive, n_declined=n_declined)
        trials = count_trials(
            truth, predictions.labels, len(self.classes), self._positive, n_declined
        )
        low, high = binomial_ends(values, trials / self.n_repeats, self.confidence)
        columns = {"value": values, "low": low, "high": high}
        return pd.DataFrame(columns, pd.Index(list(METRICS), name="metric")).drop("cost")

    def _shares(self, hits: np.ndarray, trials: np.ndarray) -> pd.DataFrame:
        with np.errstate(invalid="ignore"):
            shares = hits / trials
        n_samples = trials if self.n_repeats == 1 else trials / self.n_repeats
        low, high = binomial_ends(shares, n_samples, self.confidence)
        return pd.DataFrame({"n_samples": n_samples, "value": shares, "low": low, "high": high})
