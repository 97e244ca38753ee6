"""Declining new samples that are unlike a cohort, without their labels."""

import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._kernels.novelty.class_reference import Reference
from .._kernels.novelty.conformal import (
    Calibration,
    calibrate,
    conformal_pvalues,
    gross_cutoff,
    score_cohort,
)
from .._kernels.novelty.evidence import Yardstick, combine, measure, nearest_classes, standardise
from .._validation import (
    check_expression,
    check_finite,
    check_mask,
    check_per_sample,
    check_share,
    encode_labels,
    sample_names,
)
from .._warnings import warn_user

# The reason for each of the three measures, when it is the one that stands out most.
_REASONS = np.array(
    [
        "unlike the training samples in many genes",
        "extreme in some genes",
        "lacks the markers of every class",
    ],
    dtype=object,
)
_FLAT = "all values are equal"


class SmallCohortWarning(UserWarning):
    """A cohort has too few independent samples for a p-value to reach the decline rate."""


class NewSampleGuard(BaseEstimator):
    """Give new samples a conformal p-value for coming from the source of a cohort.

    A sample is compared with its nearest class in three ways: over all genes, in its 20 most
    extreme genes, and in the classes' marker genes. The three make one score, which is ranked
    among the scores that the cohort's own samples get when their donor is held out. The fitted
    guard holds class means and other summaries, and no sample.

    Parameters
    ----------
    decline_rate : float, default=0.05
        A sample is declined when its p-value is at most this. On average over cohorts, it bounds
        the share of sound samples from the same source that are declined.

    Attributes
    ----------
    reference_ : tuple of ndarray
        The classes' `sizes` and `means`, the genes' `scales`, the shared `axes` and the `markers`.
    yardstick_ : tuple of ndarray
        The `centres` and `spreads` of the three measures.
    calibration_ : tuple of ndarray
        The cohort's held-out `scores` in rising order, and their `weights`.
    smallest_pvalue_ : float
        One over one more than the number of independent samples. If it is above `decline_rate`,
        only samples that lie grossly beyond the whole cohort are declined.
    n_features_in_ : int
        Number of genes seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Gene names, when `X` has them.

    See Also
    --------
    DiagnosticModel : A classifier with such a guard.

    Examples
    --------
    >>> import numpy as np
    >>> from skoutlierprob.detection import NewSampleGuard
    >>> X = np.random.default_rng(0).normal(size=(41, 200))
    >>> X[40, :10] += 8
    >>> NewSampleGuard().fit(X[:39]).assess(X[39:])[["declined", "reason"]]
       declined                  reason
    0     False
    1      True  extreme in some genes
    """

    def __init__(self, decline_rate: float = 0.05) -> None:
        self.decline_rate = decline_rate

    def fit(self, X: Any, y: Any = None, groups: Any = None, outliers: Any = None) -> Self:
        """Summarise the cohort, and score each of its samples as if it were new.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on a log scale. NaN marks a gap.
        y : array-like of shape (n_samples,), default=None
            Classes. Without them, all samples are one class.
        groups : array-like of shape (n_samples,), default=None
            Donors or replicates. Each group counts as one sample.
        outliers : array-like of shape (n_samples,), default=None
            True for the samples that a detector flagged. Pass them here rather than dropping
            them: some are sound, and the bound on the share declined needs their scores.

        Returns
        -------
        self
            The fitted guard.
        """
        check_share(self.decline_rate, "decline_rate")
        values = self._check_values(X, reset=True)
        labels = np.zeros(len(values), dtype=int)
        if y is not None:
            _, labels = encode_labels(y, X)
        donors = np.arange(len(values))
        if groups is not None:
            donors, _ = pd.factorize(check_per_sample(groups, X, "groups"))
        flagged = np.zeros(len(values), dtype=bool)
        if outliers is not None:
            flagged = check_mask(outliers, X, "outliers")
        if flagged.all():
            raise ValueError(
                "Every sample is marked as an outlier, so none is left to compare with."
            )

        self.reference_, self.yardstick_, scores = score_cohort(values, labels, donors, flagged)
        self.calibration_ = calibrate(scores, donors, flagged)
        if self.smallest_pvalue_ > self.decline_rate:
            self._warn_of_small_cohort()
        return self

    @property
    def smallest_pvalue_(self) -> float:
        """The p-value of a sample that lies beyond the whole cohort."""
        return 1 / (1 + round(self.calibration_.weights.sum()))

    def pvalues(self, X: Any) -> np.ndarray:
        """Give each new sample its conformal p-value.

        Parameters
        ----------
        X : array-like of shape (n_new, n_genes)
            Samples on the cohort's scale. NaN marks a gap.

        Returns
        -------
        ndarray of shape (n_new,)
            Small for a sample that is unlike every class.
        """
        return self.assess(X)["outlier_pvalue"].to_numpy()

    def assess(self, X: Any) -> pd.DataFrame:
        """Say of each new sample whether, and why, it is declined.

        Parameters
        ----------
        X : array-like of shape (n_new, n_genes)
            Samples on the cohort's scale. NaN marks a gap.

        Returns
        -------
        DataFrame
            By sample: `outlier_pvalue`, `declined`, and `reason`, which is empty for a sample
            that is not declined.
        """
        check_is_fitted(self, "calibration_")
        values = self._check_values(X, reset=False)
        evidence = standardise(measure(self.reference_, values, None), self.yardstick_)
        scores = combine(evidence)
        pvalues = conformal_pvalues(self.calibration_, scores)
        is_flat = np.isinf(scores)
        if self.smallest_pvalue_ <= self.decline_rate:
            declined = pvalues <= self.decline_rate
        else:
            declined = is_flat | (scores > gross_cutoff(self.calibration_, self.decline_rate))
        reasons = np.where(is_flat, _FLAT, _REASONS[evidence.argmax(axis=1)])
        return pd.DataFrame(
            {
                "outlier_pvalue": pvalues,
                "declined": declined,
                "reason": np.where(declined, reasons, ""),
            },
            index=sample_names(X),
        )

    def deviations(self, X: Any, n_genes: int = 20) -> pd.DataFrame:
        """List the genes in which each new sample lies farthest from its nearest class.

        Parameters
        ----------
        X : array-like of shape (n_new, n_genes)
            Samples on the cohort's scale. NaN marks a gap.
        n_genes : int, default=20
            How many genes to list for a sample.

        Returns
        -------
        DataFrame
            A row for each listed gene, strongest first in each sample: the positions of the
            `sample`, the `gene` and the `nearest_class` among the sorted classes, then `value`,
            `class_mean`, and `z`, their difference in standard deviations.
        """
        check_is_fitted(self, "calibration_")
        values = self._check_values(X, reset=False)
        labels = nearest_classes(self.reference_, values)
        means = self.reference_.means[labels]
        z = (values - means) / self.reference_.scales
        strongest = np.argsort(-np.abs(z), axis=1, kind="stable")[:, :n_genes]
        rows = np.repeat(np.arange(len(values)), strongest.shape[1])
        genes = strongest.ravel()
        return pd.DataFrame(
            {
                "sample": rows,
                "gene": genes,
                "nearest_class": labels[rows],
                "value": values[rows, genes],
                "class_mean": means[rows, genes],
                "z": z[rows, genes],
            }
        ).dropna()

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Export the fitted state.

        Returns
        -------
        dict of ndarray
            Numeric arrays, from which `from_arrays` rebuilds the guard.
        """
        check_is_fitted(self, "calibration_")
        return {
            **self.reference_._asdict(),
            **self.yardstick_._asdict(),
            **self.calibration_._asdict(),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], decline_rate: float = 0.05) -> Self:
        """Rebuild a fitted guard.

        Parameters
        ----------
        arrays : mapping of ndarray
            What `to_arrays` gave.
        decline_rate : float, default=0.05
            The guard's parameter.

        Returns
        -------
        NewSampleGuard
            A guard that takes arrays with the genes in their fitted order.
        """
        guard = cls(decline_rate)
        guard.reference_ = Reference(*(arrays[name] for name in Reference._fields))
        guard.yardstick_ = Yardstick(*(arrays[name] for name in Yardstick._fields))
        guard.calibration_ = Calibration(*(arrays[name] for name in Calibration._fields))
        guard.n_features_in_ = len(guard.reference_.scales)
        return guard

    def _check_values(self, X: Any, reset: bool) -> np.ndarray:
        values = check_expression(self, X, reset=reset, finite=False, keep_float32=True)
        if np.isinf(values).any():
            check_finite(np.where(np.isnan(values), 0, values), X)
        return values

    def _warn_of_small_cohort(self) -> None:
        n_independent = round(self.calibration_.weights.sum())
        needed = math.ceil(round(1 / self.decline_rate, 9)) - 1
        warn_user(
            f"A decline rate of {self.decline_rate:g} needs {needed} independent samples or "
            f"donors, and the cohort has {n_independent}. No p-value can reach that rate, so only "
            "new samples that lie grossly beyond the whole cohort will be declined.",
            SmallCohortWarning,
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
