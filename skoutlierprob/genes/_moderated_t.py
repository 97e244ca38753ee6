"""Gene selection by moderated t and F statistics."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import chdtrc, fdtrc, stdtr
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from .._containers import KeepsSampleNamesMixin, are_names, as_frame, as_text
from .._kernels.limma.class_moments import class_moments
from .._kernels.limma.empirical_bayes import contrast_t, fit_prior, overall_f, posterior_variances
from .._validation import (
    check_aligned,
    check_count,
    check_expression,
    check_finite,
    describe_cell,
    gene_names,
    quoted,
)
from ._design import encode_design

# A gene that varies scores at least this, so that constant genes rank behind it.
_LEAST_SCORE = 1e-300


class ModeratedTSelector(KeepsSampleNamesMixin, SelectorMixin, BaseEstimator):
    """Select the genes that differ most between classes, by moderated t or F.

    Each gene's variance is shrunk towards a prior that is estimated from all genes [1]_, so that
    few samples still give a stable ranking. The results are those of limma's
    ``eBayes(lmFit(...))``. `X` holds log expression values; see :class:`LogExpression` for others.

    Parameters
    ----------
    k : int or "all", default=50
        Number of genes to keep. All are kept if there are fewer.

    trend : bool, default=False
        Let the prior variance depend on a gene's average expression (limma-trend [2]_). Use it
        for log-CPM values in a Pipeline, where precision weights cannot be passed on.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted class labels.

    scores_ : ndarray of shape (n_genes,)
        Moderated F, which for two classes is ``t_ ** 2``. Never NaN; constant genes, and no
        others, score 0. The genes kept are ``np.argsort(-scores_, kind="stable")[:k]``.

    pvalues_ : ndarray of shape (n_genes,)
        Two-sided p-values of t for two classes, otherwise those of F. Computed on access.

    t_ : ndarray of shape (n_genes,)
        Moderated t of ``classes_[1]`` minus ``classes_[0]``. Defined for two classes only.

    df_prior_ : float
        Degrees of freedom of the prior. Infinite if the genes seem to share one variance.

    s2_prior_ : float, or ndarray of shape (n_genes,) with `trend`
        The prior variance.

    n_features_in_ : int
        Number of genes seen in :meth:`fit`.

    feature_names_in_ : ndarray of shape (n_genes,)
        Gene names seen in :meth:`fit`. Defined only if `X` has names.

    See Also
    --------
    Voom : Turns counts into log-CPM values and precision weights.

    References
    ----------
    .. [1] Smyth (2004). Linear models and empirical Bayes methods for assessing differential
       expression in microarray experiments. Stat Appl Genet Mol Biol 3, Article 3.
    .. [2] Law, Chen, Shi and Smyth (2014). voom: precision weights unlock linear model analysis
       tools for RNA-seq read counts. Genome Biology 15, R29.

    Examples
    --------
    >>> import numpy as np
    >>> from skoutlierprob.genes import ModeratedTSelector
    >>> X = np.random.default_rng(0).normal(size=(10, 200))
    >>> y = np.repeat(["normal", "tumour"], 5)
    >>> X[y == "tumour", :3] += 4
    >>> selector = ModeratedTSelector(k=3).fit(X, y)
    >>> selector.get_support(indices=True)
    array([0, 1, 2])
    >>> selector.transform(X).shape
    (10, 3)
    """

    def __init__(self, k: int | Literal["all"] = 50, *, trend: bool = False) -> None:
        self.k = k
        self.trend = trend

    def fit(self, X: Any, y: Any, weights: Any = None) -> Self:
        """Score every gene.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Log expression values.

        y : array-like of shape (n_samples,)
            Class labels.

        weights : array-like of shape (n_samples, n_genes), default=None
            Positive precision weights, such as those of :meth:`Voom.precision_weights`.

        Returns
        -------
        ModeratedTSelector
            The fitted selector.
        """
        self._checked_k()
        if not isinstance(self.trend, bool | np.bool_):
            raise ValueError(f"trend must be True or False, not {self.trend!r}.")
        values = check_expression(self, X, finite=False, keep_float32=True)
        classes, labels = encode_design(y, X)
        if len(classes) == 1:
            raise ValueError(f"y has only one class, {quoted(classes[0])}: nothing to compare.")
        if weights is not None:
            weights = _check_weights(weights, X, values.shape)

        means, differences, totals, variances, df = class_moments(values, labels, weights)
        if not np.isfinite(variances).all():  # This spares valid input a pass of its own.
            check_finite(values, X)
            raise ValueError("X is so large that its variances overflow. Pass log values.")
        sizes = np.bincount(labels)
        # The average ignores the weights, as limma's does.
        if weights is None:
            self._averages = sizes @ means / len(labels)
        else:
            self._averages = values.mean(axis=0, dtype=np.float64)
        self.df_prior_, self.s2_prior_ = fit_prior(
            variances, df, self._averages if self.trend else None
        )
        moderated = posterior_variances(variances, df, self.df_prior_, self.s2_prior_)
        self._t = contrast_t(differences, totals, moderated)
        least_scores = np.where(variances > 0, _LEAST_SCORE, 0)
        self.scores_ = np.maximum(overall_f(self._t, sizes), least_scores)
        self.classes_ = classes
        self._differences = differences
        self._df_residual = df
        self._genes = gene_names(X)
        return self

    @property
    def t_(self) -> np.ndarray:
        """Moderated t of the second class minus the first."""
        check_is_fitted(self)
        if len(self.classes_) > 2:
            raise AttributeError("t_ is defined for two classes only; scores_ holds moderated F.")
        return self._t[0]

    @property
    def pvalues_(self) -> np.ndarray:
        """The p-values of moderated t or F."""
        # These cost more than the whole fit, and selection does not need them.
        check_is_fitted(self)
        n_contrasts, n_genes = self._t.shape
        df = self._df_residual + self.df_prior_
        if n_contrasts == 1:  # limma caps t's degrees of freedom at those of all genes pooled.
            return 2 * stdtr(min(df, n_genes * self._df_residual), -np.abs(self.t_))
        if np.isinf(df):
            return chdtrc(n_contrasts, n_contrasts * self.scores_)
        return fdtrc(n_contrasts, df, self.scores_)

    def transform(self, X: Any) -> np.ndarray:
        """Reduce `X` to the selected genes, in their original order.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Log expression values.

        Returns
        -------
        ndarray of shape (n_samples, n_selected_genes)
            The selected columns, as float64.
        """
        # The inherited method inspects a frame column by column, which is slow for wide ones.
        selected = self.get_support(indices=True)
        values = check_expression(self, X, reset=False, keep_float32=True)
        return values[:, selected].astype(np.float64, copy=False)

    def top_table(self, n: int | None = None) -> pd.DataFrame:
        """Tabulate the best genes, whatever `k` is.

        Parameters
        ----------
        n : int, default=None
            Number of genes to list. By default all.

        Returns
        -------
        DataFrame
            Indexed by gene, best first, with the columns ``log_fold_change``,
            ``average_expression``, ``t``, ``pvalue`` and ``adjusted_pvalue`` (Benjamini-Hochberg,
            over all genes). With more than two classes, ``F`` replaces ``t``, and each class but
            the first has a column ``log_fold_change_<class>`` against the first.
        """
        pvalues = self.pvalues_
        if len(self.classes_) == 2:
            changes = ["log_fold_change"]
            statistic = {"t": self.t_}
        else:
            changes = [f"log_fold_change_{name}" for name in self.classes_[1:]]
            statistic = {"F": self.scores_}
        columns = {
            **dict(zip(changes, self._differences, strict=True)),
            "average_expression": self._averages,
            **statistic,
            "pvalue": pvalues,
            "adjusted_pvalue": stats.false_discovery_control(pvalues),
        }
        best = np.argsort(-self.scores_, kind="stable")
        if n is not None:
            best = best[: check_count(n, "n")]
        return pd.DataFrame(columns, index=self._genes).iloc[best]

    def _checked_k(self) -> float:
        return np.inf if self.k == "all" else check_count(self.k, 'k, unless it is "all",')

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        k = int(min(self._checked_k(), len(self.scores_)))
        # The first k of a stable sort, without sorting: ties at the cut go to earlier genes.
        cut = np.partition(self.scores_, -k)[-k]
        mask = self.scores_ > cut
        mask[np.flatnonzero(self.scores_ == cut)[: k - mask.sum()]] = True
        return mask

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "scores_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _check_weights(weights: Any, X: Any, shape: tuple[int, ...]) -> np.ndarray:
    weights = as_frame(weights)
    if np.shape(weights) != shape:
        raise ValueError(
            f"weights has shape {np.shape(weights)}, but X has {shape}: precision weights are "
            "samples × genes, one for each value of X."
        )
    check_aligned(weights, X, "weights")
    genes = gene_names(X)
    given = gene_names(weights)
    if are_names(genes) and are_names(given) and not as_text(given).equals(as_text(genes)):
        raise ValueError("weights and X list their genes differently. Use weights[X.columns].")
    values = check_array(np.asarray(weights), dtype=np.float64, ensure_all_finite=False)
    if not (values.min() > 0 and values.max() < np.inf):
        row, column = np.argwhere(~((values > 0) & (values < np.inf)))[0]
        raise ValueError(
            f"weights must be positive and finite, but is {values[row, column]} at "
            f"{describe_cell(X, row, column)}."
        )
    return values
