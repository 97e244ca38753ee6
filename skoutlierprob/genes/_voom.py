"""RNA-seq counts to log counts per million."""

from numbers import Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._containers import KeepsSampleNamesMixin, as_frame
from .._kernels.limma.tmm import reference_sample, tmm_factors
from .._kernels.limma.voom import library_sizes, log_cpm, voom_weights
from .._kernels.statistics.value_scale import looks_logged
from .._validation import check_expression, describe_cell, describe_samples
from ._columns import keep_columns
from ._design import encode_design

_LARGEST_WEIGHT = 1e20  # Only rounding errors vary less.


class Voom(KeepsSampleNamesMixin, OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Drop unexpressed genes, and turn RNA-seq counts into log2 counts per million.

    The values are ``log2((count + 0.5) / (library size + 1) * 1e6)``, those of limma's ``voom``
    [1]_. A sample's library size is its total over the genes that are kept. All that involves
    other samples is learned in :meth:`fit`, so a test sample never depends on other test samples.

    Parameters
    ----------
    min_cpm : float, default=1
        Genes whose largest count per million in the training data is below this are dropped.
        These CPM values are relative to the total over all genes. 0 keeps every gene.

    normalization : {"tmm", None}, default="tmm"
        With "tmm", library sizes are multiplied by the trimmed mean of M-values [2]_ against one
        training sample, as by edgeR's ``calcNormFactors``. With None, a few genes that take
        many of a sample's reads make all its other genes seem lower.

    Attributes
    ----------
    support_ : ndarray of shape (n_genes,)
        True for the genes that are kept.

    norm_factors_ : ndarray of shape (n_samples,)
        The training samples' factors, whose product is 1. All are 1 without normalization.

    reference_ : ndarray of shape (n_kept_genes,) or None
        Counts of the TMM reference sample. None without normalization.

    n_features_in_ : int
        Number of genes seen in :meth:`fit`.

    feature_names_in_ : ndarray of shape (n_genes,)
        Gene names seen in :meth:`fit`. Defined only if `X` has names.

    See Also
    --------
    LogExpression : Prepares values of any kind, with gaps too.
    ModeratedTSelector : Selects genes from the values, and can use the precision weights.

    References
    ----------
    .. [1] Law, Chen, Shi and Smyth (2014). voom: precision weights unlock linear model analysis
       tools for RNA-seq read counts. Genome Biology 15, R29.
    .. [2] Robinson and Oshlack (2010). A scaling normalization method for differential expression
       analysis of RNA-seq data. Genome Biology 11, R25.

    Examples
    --------
    >>> from skoutlierprob.genes import Voom
    >>> counts = [[900, 0, 99], [1500, 0, 499]]
    >>> voom = Voom(normalization=None).fit(counts)
    >>> voom.support_
    array([ True, False,  True])
    >>> voom.transform(counts).round(2)
    array([[19.78, 16.6 ],
           [19.52, 17.93]])
    """

    support_: np.ndarray
    reference_: np.ndarray | None
    _factor_scale: float

    def __init__(self, min_cpm: float = 1, normalization: Literal["tmm"] | None = "tmm") -> None:
        self.min_cpm = min_cpm
        self.normalization = normalization

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the gene filter and the TMM reference.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Read counts. Estimated, fractional counts are fine.

        y : None
            Ignored.

        Returns
        -------
        Voom
            The fitted transformer.
        """
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit to `X` and transform it, normalizing it only once.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Read counts.

        y : None
            Ignored.

        Returns
        -------
        ndarray of shape (n_samples, n_kept_genes)
            The same as ``fit(X).transform(X)``.
        """
        return log_cpm(*self._fit(X))

    def transform(self, X: Any) -> np.ndarray:
        """Compute log-CPM values of the kept genes, for each sample on its own.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Read counts.

        Returns
        -------
        ndarray of shape (n_samples, n_kept_genes)
            Log2 counts per million.
        """
        return log_cpm(*self._libraries(X))

    def precision_weights(self, X: Any, y: Any) -> np.ndarray | pd.DataFrame:
        """Estimate the inverse variance of each value of ``transform(X)``.

        The mean-variance trend is fitted to these samples and uses their labels, so pass training
        data only.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Read counts.

        y : array-like of shape (n_samples,)
            Class labels.

        Returns
        -------
        ndarray or DataFrame of shape (n_samples, n_kept_genes)
            For :meth:`ModeratedTSelector.fit`. A DataFrame if `X` has names.
        """
        X = as_frame(X)
        counts, sizes = self._libraries(X)
        _, labels = encode_design(y, X)
        seen = counts.max(axis=0) > 0
        if seen.sum() < 2:
            raise ValueError("A mean-variance trend needs at least two kept genes with reads.")
        weights = voom_weights(log_cpm(counts, sizes), sizes, labels, seen)
        if weights.max() > _LARGEST_WEIGHT:
            raise ValueError(
                "The counts do not vary within classes, so precision weights would be infinite. "
                "Are the samples copies of each other?"
            )
        if isinstance(X, pd.DataFrame):
            return pd.DataFrame(weights, X.index, X.columns[self.support_], copy=False)
        return weights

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

    def _fit(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """Fit, and return what `_libraries` would."""
        if not (isinstance(self.min_cpm, Real) and float(self.min_cpm) >= 0):
            raise ValueError(f"min_cpm must be a number of at least 0, not {self.min_cpm!r}.")
        if self.normalization not in (None, "tmm"):
            raise ValueError(f'normalization must be None or "tmm", not {self.normalization!r}.')
        values = self._check_counts(X, reset=True)
        least = self.min_cpm * library_sizes(values) / 1e6
        support = (values >= least[:, None]).any(axis=0)
        if not support.any():
            raise ValueError(f"No gene reaches min_cpm={self.min_cpm} in any sample.")

        counts, sizes = _kept_counts(values, support, X)
        self.reference_ = None
        if self.normalization == "tmm":
            self.reference_ = counts[reference_sample(counts, sizes)].copy()
        factors = self._raw_factors(counts, sizes)
        self._factor_scale = np.exp(np.log(factors).mean())
        self.norm_factors_ = factors / self._factor_scale
        self.support_ = support
        return counts, sizes * self.norm_factors_

    def _libraries(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """A copy of the kept genes' counts, and the effective library sizes."""
        check_is_fitted(self)
        counts, sizes = _kept_counts(self._check_counts(X, reset=False), self.support_, X)
        return counts, sizes * (self._raw_factors(counts, sizes) / self._factor_scale)

    def _raw_factors(self, counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        if self.reference_ is None:
            return np.ones(len(counts))
        reference_size = library_sizes(self.reference_[None])[0]
        return tmm_factors(counts, sizes, self.reference_, reference_size)

    def _check_counts(self, X: Any, *, reset: bool) -> np.ndarray:
        values = check_expression(self, X, reset=reset)
        if values.min() < 0:
            row, column = np.argwhere(values < 0)[0]
            raise ValueError(
                f"Negative values in data passed to Voom, first at {describe_cell(X, row, column)}"
                ". Read counts are never negative; these values may be logged already."
            )
        if values.shape[1] == 1:
            raise ValueError("X has 1 feature(s), but counts per million need several genes.")
        _refuse(values.max(axis=1) == 0, X, "has no reads", "Drop such samples.")
        _refuse(
            looks_logged(values),
            X,
            "looks already logged: its values are small and fractional, with no long upper tail",
            "Logs need no further transformation; if these are counts, round them.",
        )
        return values

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags


def _kept_counts(values: np.ndarray, support: np.ndarray, X: Any) -> tuple[np.ndarray, np.ndarray]:
    counts = keep_columns(np.array(values, order="C"), support)
    sizes = library_sizes(counts)
    _refuse(sizes == 0, X, "has no reads in the genes that pass min_cpm", "Drop such samples.")
    return counts, sizes


def _refuse(faulty: np.ndarray, X: Any, fault: str, advice: str) -> None:
    if faulty.any():
        raise ValueError(f"{describe_samples(X, faulty)} {fault}. {advice}")
