"""Outlier probabilities from a detector's verdicts on bootstrap resamples."""

from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OutlierMixin, clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from .._kernels.cohort.mutual_neighbours import replicate_pairs
from .._kernels.statistics.binomial import exceedance_pvalue, lower_bound
from .._validation import (
    check_count,
    check_expression,
    check_per_sample,
    check_share,
    gene_names,
    quoted,
    sample_names,
)
from ._cautions import check_enough_resamples, warn_of_held_back, warn_of_unjudged, warn_of_unlogged
from ._cohort import check_cohort
from ._explanation import COLUMNS, explain_samples, find_sample
from ._lookup import as_strategy
from ._new_samples import new_sample_probabilities
from ._protocol import LABEL_CONFLICT, UNLIKE_CLASS, Judgement
from ._replicates import replicate_table


class BootstrapOutlierProbability(OutlierMixin, BaseEstimator):
    """Give each sample the probability that a detector calls it an outlier.

    Each resample draws as many samples as there are, with replacement and ignoring classes; with
    `groups`, it draws whole groups. The detector then judges samples within their classes. A
    sample that is detected in d of the m resamples that judge it has the outlier probability
    d / m, and is flagged when the exact binomial test finds

        P(Binomial(m, threshold) >= d) < alpha.

    This is Algorithm 1 of Kircher et al. [1]_.

    Parameters
    ----------
    detector : str or estimator, default="combined"
        "combined"; its halves "residual" and "label_conflict"; the paper's "bagplot" and
        "pca_grid"; an instance of one of these; or any scikit-learn outlier detector, which is
        then fitted to the distinct drawn rows of each class.
    n_bootstrap : int, default=100
        Number of resamples.
    threshold : float, default=0.5
        The outlier probability that a sample must significantly exceed.
    alpha : float, default=0.05
        Level of the test and of the interval. It bounds the noise of resampling, and is not the
        rate of false alarms.
    random_state : int, RandomState or None, default=None
        Seeds the resamples, and a detector that has no seed of its own.
    n_jobs : int, default=None
        Number of joblib workers for a detector that is fitted to each resample, which never
        changes the result. With None, the paper's detectors share a large cohort's resamples among
        the threads that BLAS is allowed. A job too small to gain from workers runs without them.
    verbose : bool, default=False
        Whether such a detector shows a progress bar.
    copy : bool, default=True
        Whether to keep a copy of `X`, rather than `X` itself, for `explain` and for new samples.

    Attributes
    ----------
    n_occurrences_ : ndarray of shape (n_samples,)
        In how many resamples each sample was judged.
    n_detections_ : ndarray of shape (n_samples,)
        In how many of those it was an outlier.
    outlier_probability_ : ndarray of shape (n_samples,)
        Detections over occurrences; NaN for a sample that was never judged.
    confidence_interval_ : ndarray of shape (n_samples, 2)
        One-sided Clopper-Pearson interval of that probability.
    pvalues_ : ndarray of shape (n_samples,)
        P-value for a probability above `threshold`.
    outlier_mask_ : ndarray of shape (n_samples,)
        True where the p-value is below `alpha`.
    outlier_scores_ : ndarray of shape (n_samples,)
        Mean outlyingness. Larger is worse, and 1 is the detector's cut-off.
    outlier_kind_ : ndarray of shape (n_samples,)
        "unlike_class" or "label_conflict" for a flagged sample, and None for the others.
    conflicting_class_ : ndarray of shape (n_samples,) or None
        The other class that a sample resembles, or None if it resembles none. The attribute is
        None for a detector that does not compare classes.
    replicates_ : DataFrame
        The pairs of samples that `find_replicates` sees.
    resample_counts_ : ndarray of shape (n_bootstrap, n_samples)
        How often each resample drew each sample.
    judged_, detections_ : ndarray of shape (n_bootstrap, n_samples)
        Whether each resample judged, and whether it detected, each sample.
    detector_ : BaseDetector
        The detector that was run.
    cohort_ : Cohort
        The fitted samples' `values` and `geometry`, numbered `labels` and `groups`, and `classes`.
    sample_names_, gene_names_ : pandas.Index
        Names from a DataFrame, or positions.
    n_features_in_ : int
        Number of genes seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Gene names, when `X` has them.

    See Also
    --------
    OutlierRemover : Drops the flagged samples from a Pipeline's training set.

    References
    ----------
    .. [1] M. Kircher, J. Säurich, M. Selle and K. Jung. Assessing Outlier Probabilities in
       Transcriptomics Data When Evaluating a Classifier. Genes 14(2), 387, 2023.

    Examples
    --------
    >>> import numpy as np
    >>> from skoutlierprob import BootstrapOutlierProbability
    >>> X = np.random.default_rng(0).normal(size=(40, 200))
    >>> X[7] += 2
    >>> found = BootstrapOutlierProbability(random_state=0).fit(X)
    >>> found.summary()[["outlier_probability", "outlier", "kind"]].head(1)
            outlier_probability  outlier          kind
    sample
    7                       1.0     True  unlike_class
    """

    # With metadata routing, the study's design is taken without being asked for, as splitters do.
    __metadata_request__fit: ClassVar = {"groups": True, "batch": True}

    def __init__(
        self,
        detector: Any = "combined",
        *,
        n_bootstrap: int = 100,
        threshold: float = 0.5,
        alpha: float = 0.05,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        copy: bool = True,
    ) -> None:
        self.detector = detector
        self.n_bootstrap = n_bootstrap
        self.threshold = threshold
        self.alpha = alpha
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.copy = copy

    def fit(self, X: Any, y: Any = None, groups: Any = None, batch: Any = None) -> Self:
        """Estimate each sample's outlier probability.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on a log scale.
        y : array-like of shape (n_samples,), default=None
            Classes. Without them, all samples are one class.
        groups : array-like of shape (n_samples,), default=None
            Donors or replicates. Samples of one group are drawn together.
        batch : array-like of shape (n_samples,), default=None
            Batches. The offset of each batch of three or more samples is removed before judging.

        Returns
        -------
        self
            The fitted estimator.
        """
        # Until the end, a fit that fails leaves neither its own results nor an earlier fit's.
        self.__dict__.pop("outlier_mask_", None)
        check_count(self.n_bootstrap, "n_bootstrap")
        check_share(self.threshold, "threshold")
        check_share(self.alpha, "alpha")
        detector = as_strategy(self.detector)
        memory = partial(detector.judging_bytes, self.n_bootstrap, self.n_jobs)
        cohort = check_cohort(
            self, detector, X, y, groups, batch, judging_bytes=memory, copy=self.copy
        )
        self.detector_ = detector
        self.cohort_ = cohort
        self.sample_names_ = sample_names(X)
        self.gene_names_ = gene_names(X)

        self.resample_counts_ = _draw_resamples(cohort.groups, self.n_bootstrap, self.random_state)
        judgement = detector.judge(cohort, self.resample_counts_, self.n_jobs, self.verbose)
        self._count_detections(judgement.scores)
        flagged = self._flags(self.threshold)
        self._name_kinds(judgement, flagged)
        self.outlier_mask_ = flagged
        warn_of_unjudged(cohort, self.n_occurrences_ > 0, detector.smallest_class)
        return self

    def fit_predict(
        self, X: Any, y: Any = None, groups: Any = None, batch: Any = None
    ) -> np.ndarray:
        """Fit, and return the flags as scikit-learn's outlier detectors do.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on a log scale.
        y : array-like of shape (n_samples,), default=None
            Classes. Without them, all samples are one class.
        groups : array-like of shape (n_samples,), default=None
            Donors or replicates. Samples of one group are drawn together.
        batch : array-like of shape (n_samples,), default=None
            Batches. The offset of each batch of three or more samples is removed before judging.

        Returns
        -------
        ndarray of shape (n_samples,)
            -1 for each flagged sample, and +1 for each other.
        """
        return np.where(self.fit(X, y, groups, batch).outlier_mask_, -1, 1)

    @property
    def replicates_(self) -> pd.DataFrame:
        """The pairs of samples that `find_replicates` sees."""
        check_is_fitted(self)
        labels = None if self.cohort_.classes is None else self.cohort_.labels
        pairs = replicate_pairs(self.cohort_.geometry, labels)
        return replicate_table(pairs, self.sample_names_, labels)

    def mask_at(self, threshold: float, kind: str | None = None) -> np.ndarray:
        """Give the flags at another threshold, without resampling again.

        Parameters
        ----------
        threshold : float
            The outlier probability that a sample must significantly exceed.
        kind : {"unlike_class", "label_conflict"}, default=None
            Flag only outliers of this kind.

        Returns
        -------
        ndarray of shape (n_samples,)
            True for flagged samples. A warning names those that too few resamples judged.
        """
        check_is_fitted(self)
        check_share(threshold, "threshold")
        if kind not in (None, UNLIKE_CLASS, LABEL_CONFLICT):
            raise ValueError(
                f"kind must be {UNLIKE_CLASS!r}, {LABEL_CONFLICT!r} or None, not {kind!r}."
            )
        flagged = self._flags(threshold)
        if kind is None:
            return flagged
        return flagged & (self._kind_if_flagged == kind)

    def summary(self) -> pd.DataFrame:
        """List the samples by name, with the likeliest outliers first.

        Returns
        -------
        DataFrame
            `class` (if fitted with labels), `occurrences`, `detections`, `outlier_probability`,
            `ci_low`, `ci_high`, `pvalue`, `score`, `outlier` and `kind`; and `conflicting_class`
            for a detector that compares classes.
        """
        check_is_fitted(self)
        index = self.sample_names_.to_flat_index().rename("sample")
        table = pd.DataFrame(
            {
                "occurrences": self.n_occurrences_,
                "detections": self.n_detections_,
                "outlier_probability": self.outlier_probability_,
                "ci_low": self.confidence_interval_[:, 0],
                "ci_high": self.confidence_interval_[:, 1],
                "pvalue": self.pvalues_,
                "score": self.outlier_scores_,
                "outlier": self.outlier_mask_,
                # As objects, so that None stays None.
                "kind": pd.Series(self.outlier_kind_, index, dtype=object),
            },
            index=index,
        )
        if self.cohort_.classes is not None:
            table.insert(0, "class", self.cohort_.classes[self.cohort_.labels])
        if self.conflicting_class_ is not None:
            table["conflicting_class"] = self.conflicting_class_
        return table.sort_values(["outlier_probability", "score"], ascending=False)

    def predict_outlier_probability(self, X_new: Any, y: Any = None) -> np.ndarray:
        """Score unseen samples against the fitted cohort, each on its own.

        The evidence is that of `NewSampleGuard`, whatever the detector. A clean new sample passes
        `threshold` about as seldom as the cohort's own samples are flagged.

        Parameters
        ----------
        X_new : array-like of shape (n_new, n_genes)
            Samples on the cohort's scale, such as from the cohort's fitted `Voom`.
        y : array-like of shape (n_new,), default=None
            Their classes. Without them, a sample is an outlier when it fits no class.

        Returns
        -------
        ndarray of shape (n_new,)
            The share of resamples that detect each sample; NaN if its class cannot be judged.
        """
        check_is_fitted(self)
        new_values = check_expression(self, X_new, reset=False)
        warn_of_unlogged(new_values)
        new_labels = None if y is None else self._known_labels(y, X_new)
        cohort = self.cohort_
        return new_sample_probabilities(
            cohort.values,
            cohort.labels,
            cohort.groups,
            self.outlier_mask_,
            self.resample_counts_,
            new_values,
            new_labels,
        )

    def explain(self, sample: Any, n_genes: int = 20) -> pd.DataFrame:
        """List the genes that set a sample apart from the unflagged samples of its class.

        Parameters
        ----------
        sample : name or int
            A sample of the cohort.
        n_genes : int, default=20
            How many genes to list.

        Returns
        -------
        DataFrame
            By gene, strongest first: the sample's `value`, the `class_median`, their `difference`,
            and `z`, the difference in robust standard deviations. For a sample with a conflicting
            class, genes that move towards that class lead, with its `conflicting_median`.
        """
        check_is_fitted(self)
        check_count(n_genes, "n_genes")
        row = find_sample(self.sample_names_, sample)
        tables = self._explain_rows([row], n_genes)
        if not tables:
            raise ValueError(f"The class of {quoted(sample)} has too few samples to compare with.")
        return tables[row]

    def explain_outliers(self, n_genes: int = 20) -> pd.DataFrame:
        """List the genes that set each flagged sample apart, faster than `explain` on each.

        Parameters
        ----------
        n_genes : int, default=20
            How many genes to list for each.

        Returns
        -------
        DataFrame
            The tables of `explain`, by sample and gene. A sample whose class has under two
            unflagged samples is left out.
        """
        check_is_fitted(self)
        check_count(n_genes, "n_genes")
        tables = self._explain_rows(np.flatnonzero(self.outlier_mask_), n_genes)
        if not tables:
            index = pd.MultiIndex.from_arrays([[], []], names=["sample", "gene"])
            return pd.DataFrame(np.empty((0, len(COLUMNS))), index, COLUMNS)
        names = self.sample_names_.to_flat_index()[list(tables)]
        return pd.concat(tables.values(), keys=list(names), names=["sample", "gene"])

    def _explain_rows(self, rows: Iterable[int], n_genes: int) -> dict[int, pd.DataFrame]:
        rivals = self.conflicting_class_
        rival_of_row = {int(row): None if rivals is None else rivals[row] for row in rows}
        return explain_samples(
            self.cohort_, self.outlier_mask_, rival_of_row, self.gene_names_, n_genes
        )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "outlier_mask_")

    def _count_detections(self, scores: np.ndarray) -> None:
        self.judged_ = ~np.isnan(scores)
        self.detections_ = scores > 1
        trials = self.judged_.sum(axis=0)
        hits = self.detections_.sum(axis=0)
        check_enough_resamples(trials, self.threshold, self.alpha)
        self.n_occurrences_ = trials
        self.n_detections_ = hits
        with np.errstate(invalid="ignore"):
            self.outlier_probability_ = hits / trials
            self.outlier_scores_ = np.nansum(scores, axis=0) / trials
        upper_bounds = np.where(trials > 0, 1.0, np.nan)
        lower_bounds = lower_bound(hits, trials, self.alpha)
        self.confidence_interval_ = np.column_stack([lower_bounds, upper_bounds])
        self.pvalues_ = exceedance_pvalue(hits, trials, self.threshold)

    def _flags(self, threshold: float) -> np.ndarray:
        hits = self.n_detections_
        trials = self.n_occurrences_
        flagged = exceedance_pvalue(hits, trials, threshold) < self.alpha
        held_back = ~flagged & (hits == trials) & (trials > 0)
        warn_of_held_back(self.sample_names_[held_back], threshold, self.alpha)
        return flagged

    def _name_kinds(self, judgement: Judgement, flagged: np.ndarray) -> None:
        self._kind_if_flagged = np.where(judgement.in_conflict, LABEL_CONFLICT, UNLIKE_CLASS)
        self.outlier_kind_ = self._kind_if_flagged.astype(object)
        self.outlier_kind_[~flagged] = None
        self.conflicting_class_ = None
        classes = self.cohort_.classes
        if judgement.rivals is not None and classes is not None:
            resembles = np.where(flagged, judgement.in_conflict, judgement.leans_to_rival)
            self.conflicting_class_ = np.array(classes.tolist(), dtype=object)[judgement.rivals]
            self.conflicting_class_[~resembles] = None

    def _known_labels(self, y: Any, X: Any) -> np.ndarray:
        classes = self.cohort_.classes
        if classes is None:
            raise ValueError("The cohort was fitted without labels, so y has no meaning here.")
        given = check_per_sample(y, X, "y")
        positions = pd.Index(classes).get_indexer(given)
        unknown = given[positions < 0]
        if len(unknown):
            raise ValueError(f"Class {quoted(unknown[0])} is not one of {classes.tolist()}.")
        return positions


def _draw_resamples(groups: np.ndarray, n_resamples: int, random_state: Any) -> np.ndarray:
    """Resamples × samples: how often each sample's group was drawn."""
    n_groups = groups.max() + 1
    draws = check_random_state(random_state).randint(n_groups, size=(n_resamples, n_groups))
    counts = np.array([np.bincount(drawn, minlength=n_groups) for drawn in draws])
    return np.ascontiguousarray(counts[:, groups])


def as_bootstrap(detector: Any, random_state: Any) -> BootstrapOutlierProbability:
    """Make an unfitted bootstrap from whatever the removers take as a detector.

    Parameters
    ----------
    detector : BootstrapOutlierProbability, str, estimator or None
        The bootstrap, or the detector to put in a default one. None is the default detector.
    random_state : int, RandomState or None
        Seeds a bootstrap that has no seed of its own.

    Returns
    -------
    BootstrapOutlierProbability
        A new object; `detector` is left as it is.
    """
    if detector is None:
        detector = BootstrapOutlierProbability()
    elif not isinstance(detector, BootstrapOutlierProbability):
        detector = BootstrapOutlierProbability(detector)
    bootstrap = clone(detector)
    if bootstrap.random_state is None:
        bootstrap.random_state = random_state
    return bootstrap
