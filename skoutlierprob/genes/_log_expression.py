"""From counts, abundances, intensities or logs, with or without gaps, to complete logs."""

from collections.abc import Mapping
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._containers import KeepsSampleNamesMixin
from .._kernels.statistics.size_factors import MILLION, average_profile, resolutions, trimmed_sizes
from .._kernels.statistics.value_scale import LARGEST_LOG, ValueScale
from ._columns import narrower
from ._description import describe_preparation
from ._gaps import find_gaps, gap_limit, gap_shares, genes_missing_in_class
from ._measured import Measured, check_scale, decide_kind, read_values
from ._stored_state import STATE, checked_state

_KINDS = get_args(ValueScale)
_NORMALIZATIONS = ("tmm", "total", "none")

# One part per million is the customary pseudo-count, and the paper's limit of expression.
_LEAST_EXPRESSION = 1.0
# With a pseudo-count of four reads, a gene's first read moves its log2 by a third, less than sound
# samples differ by. Set on libraries thinned at random: with fewer, a sound library of a tenth of
# the usual depth stands out, and with more, one of a hundredth no longer does.
_READS_ADDED = 4


class LogExpression(KeepsSampleNamesMixin, OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Turn counts, abundances, intensities or logs into complete, normalised logs.

    Unlogged values become ``log2(value / size + pseudo_count_)``, where a sample's size puts it
    in parts per million. The result does not depend on the unit, so counts, counts per million
    and percentages of the same data give the same logs. Logs are kept as they are.

    Gaps are NaN, masked values, and zeros among intensities or their logs. They get the gene's
    mean, except in a sample with far more gaps than the others, where they count as not detected,
    so that a detector finds it. A few samples on another scale than the rest are kept for the same
    reason, with a `MixedScaleWarning`. All that involves other samples is learned in :meth:`fit`.

    Parameters
    ----------
    values : {"auto", "counts", "abundances", "intensities", "log"}, default="auto"
        What `X` holds. Abundances are TPM, FPKM, percentages or fractions. "auto" tells from the
        values, and raises a ValueError where it cannot.

    normalization : {"tmm", "total", "none"}, default="tmm"
        The size of an unlogged sample. "tmm" is a trimmed mean of its log ratios [1]_ to the
        average training sample, which corrects for depth and for a few genes that take much of
        the total. "total" corrects for depth only. "none" gives all samples one size.

    drop_unexpressed : bool, default=True
        Drop the genes that have no value in any training sample and, of counts and abundances,
        those that never reach one part per million.

    Attributes
    ----------
    values_ : {"counts", "abundances", "intensities", "log"}
        What the values were taken for.

    support_ : ndarray of shape (n_genes,)
        True for the genes that are kept.

    pseudo_count_ : float
        In parts per million: 1, or more if the data cannot resolve so little. 0 for logs.

    anchor_genes_ : ndarray of shape (n_anchors,)
        Positions of the abundant genes that "tmm" compares. Empty if it is not used.

    anchor_logs_ : ndarray of shape (n_anchors,)
        Their mean natural logs in the training samples, in parts per million.

    mean_total_ : float
        The mean total of the training samples, which "none" divides by. 0 for logs.

    gene_means_ : ndarray of shape (n_kept_genes,)
        The mean logs in the training samples, which fill gaps.

    undetected_level_ : float
        The mean of the training samples' lowest logs, which fills the gaps of a gappy sample.

    gap_limit_ : float
        The share of gaps above which a sample is gappy.

    is_gappy_ : ndarray of shape (n_samples,)
        True for the training samples that are gappy.

    has_large_values_ : bool
        Whether most training samples have a value too large for a log.

    genes_missing_in_class_ : dict
        For each class of three or more samples that has some, the genes with no value in that
        class but with values elsewhere. Empty without `y`.

    n_features_in_ : int
        Number of genes seen in :meth:`fit`.

    feature_names_in_ : ndarray of shape (n_genes,)
        Gene names seen in :meth:`fit`. Defined only if `X` has names.

    See Also
    --------
    Voom : The log counts per million of limma, with their precision weights.

    References
    ----------
    .. [1] Robinson and Oshlack (2010). A scaling normalization method for differential expression
       analysis of RNA-seq data. Genome Biology 11, R25.

    Examples
    --------
    >>> from skoutlierprob import LogExpression
    >>> counts = [[900, 60, 40], [1800, 120, 80]]
    >>> step = LogExpression()
    >>> step.fit_transform(counts).round(1)
    array([[19.8, 15.9, 15.3],
           [19.8, 15.9, 15.3]])
    >>> step.values_
    'counts'
    """

    gene_means_: np.ndarray

    def __init__(
        self,
        values: ValueScale | Literal["auto"] = "auto",
        *,
        normalization: Literal["tmm", "total", "none"] = "tmm",
        drop_unexpressed: bool = True,
    ) -> None:
        self.values = values
        self.normalization = normalization
        self.drop_unexpressed = drop_unexpressed

    def fit(self, X: Any, y: Any = None) -> Self:
        """Decide what the values are, and learn how to normalise and complete them.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values, as they were read.

        y : array-like of shape (n_samples,), default=None
            Class labels. They only serve to name genes that a whole class lacks, and never
            change the result.

        Returns
        -------
        LogExpression
            The fitted transformer.
        """
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit to `X` and transform it, taking the logs only once.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values, as they were read.

        y : array-like of shape (n_samples,), default=None
            Class labels, as for :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_kept_genes)
            The same as ``fit(X).transform(X)``.
        """
        return self._fit(X, y)

    def transform(self, X: Any) -> np.ndarray:
        """Give complete logs of the kept genes, for each sample on its own.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values of the kind seen in :meth:`fit`. Unlogged ones may be in any unit.

        Returns
        -------
        ndarray of shape (n_samples, n_kept_genes)
            Logs, as float32 if `X` is, and otherwise as float64.
        """
        check_is_fitted(self)
        measured = read_values(self, X, reset=False)
        check_scale(measured, self.values_, self.has_large_values_, X)
        gaps = find_gaps(measured, self.values_)
        signal = self._signal(measured, gaps)
        scales = self._scales(signal)
        one_read = self._one_read(signal, measured) * scales
        return self._fill(self._kept_logs(signal, scales, one_read), gaps)

    def gappy_samples(self, X: Any) -> np.ndarray:
        """Tell which samples have far more gaps than the training samples.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values, as for :meth:`transform`.

        Returns
        -------
        ndarray of shape (n_samples,)
            True where the share of gaps is above `gap_limit_`, as it is in an unlogged sample
            with nothing but zeros.
        """
        check_is_fitted(self)
        gaps = find_gaps(read_values(self, X, reset=False), self.values_)
        return gap_shares(gaps) > self.gap_limit_

    def describe(self) -> list[str]:
        """Say what was done to the training values, for a methods paragraph.

        Returns
        -------
        list of str
            Whole sentences.
        """
        check_is_fitted(self)
        return describe_preparation(self, self._n_gaps)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Name the kept genes.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Names of all genes. By default `feature_names_in_`, or else "x0", "x1" and so on.

        Returns
        -------
        ndarray of str objects
            Names of the kept genes.
        """
        check_is_fitted(self)
        return super().get_feature_names_out(input_features)[self.support_]

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Give what :meth:`transform` needs as plain arrays, without gene names.

        Returns
        -------
        dict of ndarray
            Arrays that need no pickle, and hold only averages over the training samples.
        """
        check_is_fitted(self)
        return {name: np.asarray(getattr(self, name)) for name in STATE}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        """Rebuild a fitted transformer, which takes arrays with the genes in their old order.

        Parameters
        ----------
        arrays : mapping of ndarray
            The result of :meth:`to_arrays`.

        Returns
        -------
        LogExpression
            A transformer that gives the same logs.
        """
        state = checked_state(arrays)
        step = cls(state["values_"])
        for name, value in state.items():
            setattr(step, name, value)
        step._check_parameters()
        step.n_features_in_ = len(step.support_)
        step.genes_missing_in_class_ = {}
        step._n_gaps = 0
        step.is_gappy_ = np.zeros(0, dtype=bool)
        return step

    def _fit(self, X: Any, y: Any) -> np.ndarray:
        """Fit, and return the training samples' logs."""
        if self.__sklearn_is_fitted__():
            del self.gene_means_  # A failed fit leaves the step unfitted.
        self._check_parameters()
        measured = read_values(self, X, reset=True)
        self.values_ = decide_kind(measured.values) if self.values == "auto" else self.values
        self.has_large_values_ = bool((measured.highest > LARGEST_LOG).mean() > 0.5)
        is_stray = check_scale(measured, self.values_, self.has_large_values_, X)
        gaps = find_gaps(measured, self.values_)
        self._learn_gaps(gaps, X, y)

        signal = self._signal(measured, gaps)
        self._learn_sizes(signal)
        scales = self._scales(signal)
        one_read = self._one_read(signal, measured) * scales
        self.pseudo_count_ = self._choose_pseudo_count(one_read, measured)
        self.support_ = self._choose_genes(signal, scales, gaps)
        logs = self._kept_logs(signal, scales, one_read)
        self._learn_fillings(logs, gaps, is_stray)
        return self._fill(logs, gaps)

    def _check_parameters(self) -> None:
        if self.values not in ("auto", *_KINDS):
            raise ValueError(f'values must be "auto" or one of {_KINDS}, not {self.values!r}.')
        if self.normalization not in _NORMALIZATIONS:
            raise ValueError(
                f"normalization must be one of {_NORMALIZATIONS}, not {self.normalization!r}."
            )
        if not isinstance(self.drop_unexpressed, bool | np.bool_):
            raise ValueError(
                f"drop_unexpressed must be True or False, not {self.drop_unexpressed!r}."
            )

    def _learn_gaps(self, gaps: np.ndarray, X: Any, y: Any) -> None:
        if gaps.all():
            raise ValueError("X holds no measurement: every value is missing or zero.")
        shares = gap_shares(gaps)
        self.gap_limit_ = gap_limit(shares, gaps.shape[1])
        self._n_gaps = int(np.count_nonzero(gaps))
        self.is_gappy_ = shares > self.gap_limit_
        self.genes_missing_in_class_: dict[Any, pd.Index] = {}
        if y is not None and self._n_gaps:
            self.genes_missing_in_class_ = genes_missing_in_class(gaps, X, y)

    def _signal(self, measured: Measured, gaps: np.ndarray) -> np.ndarray:
        """The values in C order, with zeros for gaps and for unlogged values below zero.

        If nothing has to change, this is a read-only view, and otherwise the one working copy.
        """
        has_gaps = gaps.any()
        has_negatives = self.values_ != "log" and (measured.lowest < 0).any()
        if measured.values.flags.c_contiguous and not has_gaps and not has_negatives:
            view = measured.values.view()
            view.flags.writeable = False
            return view
        signal = np.array(measured.values, order="C")
        if has_gaps:
            signal[gaps] = 0
        if has_negatives:
            np.maximum(signal, 0, out=signal)
        return signal

    def _learn_sizes(self, signal: np.ndarray) -> None:
        self.anchor_genes_ = np.empty(0, dtype=int)
        self.anchor_logs_ = np.empty(0)
        self.mean_total_ = 0.0
        if self.values_ == "log":
            return
        self.mean_total_ = float(signal.sum()) / len(signal)
        if self.normalization == "tmm":
            self.anchor_genes_, self.anchor_logs_ = average_profile(signal)

    def _scales(self, signal: np.ndarray) -> np.ndarray:
        """The factor that puts each sample in parts per million; 1 for logs."""
        if self.values_ == "log":
            return np.ones(len(signal), signal.dtype)
        if self.normalization == "none":
            sizes = np.full(len(signal), self.mean_total_ / MILLION)
        else:
            sizes = trimmed_sizes(signal, self.anchor_genes_, self.anchor_logs_)
        sizes[sizes == 0] = 1  # Such a sample is all zeros.
        return (1 / sizes).astype(signal.dtype)

    def _one_read(self, signal: np.ndarray, measured: Measured) -> np.ndarray:
        """The value of one read in each sample, or 0 where that cannot be seen."""
        if self.values_ not in ("counts", "abundances"):
            return np.zeros(len(signal))
        return resolutions(signal, has_zeros=measured.lowest <= 0)

    def _choose_pseudo_count(self, one_read: np.ndarray, measured: Measured) -> float:
        """The level below which differences are noise, in parts per million."""
        if self.values_ == "log":
            return 0.0
        if self.values_ != "intensities":
            # Up to a quarter of the libraries can fail without raising this quartile.
            shallow_read = float(np.quantile(one_read, 0.75, method="lower"))
            return max(_LEAST_EXPRESSION, _READS_ADDED * shallow_read)
        # Negative intensities are pure noise, and so show how large the noise is.
        negative = measured.values[measured.values < 0]
        noise = -negative.mean(dtype=np.float64) if negative.size else 0.0
        return max(_LEAST_EXPRESSION, float(noise) / self.mean_total_ * MILLION)

    def _choose_genes(self, signal: np.ndarray, scales: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        if not self.drop_unexpressed:
            return np.ones(signal.shape[1], dtype=bool)
        if self.values_ not in ("counts", "abundances"):
            return np.logical_not(gaps.all(axis=0))
        is_expressed = np.zeros(signal.shape[1], dtype=bool)
        for sample, scale in zip(signal, scales, strict=True):
            is_expressed |= sample * scale >= _LEAST_EXPRESSION
        return is_expressed

    def _kept_logs(
        self, signal: np.ndarray, scales: np.ndarray, one_read: np.ndarray
    ) -> np.ndarray:
        """Logs of the kept genes, written over `signal` if that is a working copy."""
        columns = np.flatnonzero(self.support_)
        if signal.flags.writeable:
            logs = narrower(signal, len(columns))
        else:
            logs = np.empty((len(signal), len(columns)), signal.dtype)
        keeps_all = self.support_.all()
        # One sample stays in the cache through all of these steps.
        for row, sample in enumerate(signal):
            kept = sample if keeps_all else sample[columns]
            if self.values_ == "log":
                logs[row] = kept
                continue
            per_million = kept * scales[row]
            per_million += self.pseudo_count_
            # A zero says only "less than one read". In a failed library that is far above the
            # pseudo-count, and taking its zeros for silent genes would make it look ordinary.
            half_a_read = float(one_read[row]) / 2
            if half_a_read > self.pseudo_count_:
                np.maximum(per_million, half_a_read, out=per_million)
            np.log2(per_million, out=logs[row])
        return logs

    def _learn_fillings(self, logs: np.ndarray, gaps: np.ndarray, is_stray: np.ndarray) -> None:
        """Learn from the measured values of the samples that are on the cohort's scale.

        Gaps become NaN in `logs`.
        """
        is_usual = ~is_stray | is_stray.all()
        if self._n_gaps or not is_usual.all():
            is_gap = gaps[:, self.support_]
            logs[is_gap] = np.nan
            is_counted = ~is_gap & is_usual[:, None]
            n_measured = is_counted.sum(axis=0)
            sums = logs.sum(axis=0, dtype=np.float64, where=is_counted)
        else:
            n_measured = np.full(logs.shape[1], len(logs))
            sums = logs.sum(axis=0, dtype=np.float64)
        lowest = np.fmin.reduce(logs, axis=1)
        self.undetected_level_ = float(np.nanmean(lowest[is_usual]))
        means = np.full(len(sums), self.undetected_level_)
        self.gene_means_ = np.divide(sums, n_measured, out=means, where=n_measured > 0)

    def _fill(self, logs: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        if not gaps.any():
            return logs
        shares = gap_shares(gaps)
        for row in np.flatnonzero(shares):
            missing = gaps[row, self.support_]
            is_gappy = shares[row] > self.gap_limit_
            logs[row, missing] = self.undetected_level_ if is_gappy else self.gene_means_[missing]
        return logs

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "gene_means_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
