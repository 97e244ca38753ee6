"""Outlier probabilities from a detector's verdicts on bootstrap resamples."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OutlierMixin, clone, is_outlier_detector
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from .._kernels.linalg.geometry import Geometry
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
from ._bagplot import Bagplot
from ._explanation import find_sample, gene_deviations
from ._label_conflict import LabelConflict, rival_classes
from ._new_samples import calibrated_cutoffs, guest_probabilities
from ._pca_grid import PCAGrid
from ._resampling import judge_resamples, judging_bytes
from ._residual import ResidualDistance
from ._strategy import DetectorStrategy, check_cohort, warn_of_unjudged, warn_of_unlogged
from ._wrapped import WrappedDetector

STRATEGIES: dict[str, type[DetectorStrategy]] = {
    "bagplot": Bagplot,
    "pca_grid": PCAGrid,
    "residual": ResidualDistance,
    "label_conflict": LabelConflict,
}


class BootstrapOutlierProbability(OutlierMixin, BaseEstimator):
    """Give each sample the probability that a detector calls it an outlier.

    Each resample draws as many samples as there are, with replacement and ignoring classes.
    The detector then judges samples within their classes. A sample is flagged when its share of
    detections is above `threshold` by an exact one-sided binomial test.

    Parameters
    ----------
    detector : str or estimator, default="bagplot"
        "bagplot", "pca_grid", "residual" or "label_conflict"; an instance of one of these
        strategies; or any scikit-learn outlier detector, which is then fitted to the distinct
        drawn rows of each class.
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
        Number of joblib workers, which never changes the result. With None, a built-in detector
        shares a large cohort's resamples among the threads that BLAS is allowed. A job that is too
        small to gain from workers runs without them.
    verbose : bool, default=False
        Whether to show a progress bar.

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
    conflicting_class_ : ndarray of shape (n_samples,) or None
        With `LabelConflict`, the other class that each sample fits best, and None for an
        unflagged sample that fits its own class best.
    resample_counts_ : ndarray of shape (n_bootstrap, n_samples)
        How often each resample drew each sample.
    judged_, detections_ : ndarray of shape (n_bootstrap, n_samples)
        Whether each resample judged, and whether it detected, each sample.
    detector_ : DetectorStrategy
        The strategy that was run.
    cohort_ : Cohort
        The fitted samples' `geometry` (with a copy of `X`), numbered `labels` and `classes`.
    sample_names_, gene_names_ : pandas.Index
        Names from a DataFrame, or positions.
    n_features_in_ : int
        Number of genes seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Gene names, when `X` has them.

    See Also
    --------
    OutlierRemover : Drops the flagged samples from a Pipeline's training set.

    Examples
    --------
    >>> import numpy as np
    >>> from skoutlierprob import BootstrapOutlierProbability
    >>> X = np.random.default_rng(0).normal(size=(40, 200))
    >>> X[7] += 2
    >>> found = BootstrapOutlierProbability("pca_grid", random_state=0).fit(X)
    >>> found.summary()[["outlier_probability", "outlier"]].head(1)
            outlier_probability  outlier
    sample
    7                       1.0     True
    """

    def __init__(
        self,
        detector: Any = "bagplot",
        *,
        n_bootstrap: int = 100,
        threshold: float = 0.5,
        alpha: float = 0.05,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.detector = detector
        self.n_bootstrap = n_bootstrap
        self.threshold = threshold
        self.alpha = alpha
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None) -> Self:
        """Estimate each sample's outlier probability.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on a log scale.
        y : array-like of shape (n_samples,), default=None
            Classes. Without them, all samples are one class.

        Returns
        -------
        self
        """
        check_count(self.n_bootstrap, "n_bootstrap")
        check_share(self.threshold, "threshold")
        check_share(self.alpha, "alpha")
        self.detector_ = as_strategy(self.detector)
        memory = partial(judging_bytes, self.detector_, self.n_bootstrap, self.n_jobs)
        self.cohort_ = check_cohort(self, self.detector_, X, y, memory)
        self.sample_names_, self.gene_names_ = sample_names(X), gene_names(X)

        n = len(self.cohort_.labels)
        draws = check_random_state(self.random_state).randint(n, size=(self.n_bootstrap, n))
        self.resample_counts_ = np.array([np.bincount(drawn, minlength=n) for drawn in draws])
        by_class = self._judge(self.detector_, self.cohort_.geometry)
        scores = self.detector_.verdicts(by_class, self.cohort_.labels, self.resample_counts_)
        self.judged_, self.detections_ = ~np.isnan(scores), scores > 1

        trials = self.n_occurrences_ = self.judged_.sum(axis=0)
        hits = self.n_detections_ = self.detections_.sum(axis=0)
        with np.errstate(invalid="ignore"):
            self.outlier_probability_ = hits / trials
            self.outlier_scores_ = np.nansum(scores, axis=0) / trials
        self.confidence_interval_ = np.column_stack(
            [lower_bound(hits, trials, self.alpha), np.where(trials > 0, 1.0, np.nan)]
        )
        self.pvalues_ = exceedance_pvalue(hits, trials, self.threshold)
        self.outlier_mask_ = self.mask_at(self.threshold)
        self.conflicting_class_ = None
        _, labels, classes = self.cohort_
        if self.detector_.uses_other_classes and classes is not None:
            self.conflicting_class_ = rival_classes(
                by_class, self.judged_, self.outlier_mask_, labels, classes
            )
        warn_of_unjudged(self.cohort_, trials > 0)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return -1 for each flagged sample and +1 for each other."""
        return np.where(self.fit(X, y).outlier_mask_, -1, 1)

    def mask_at(self, threshold: float) -> np.ndarray:
        """The `outlier_mask_` that another `threshold` would give, without resampling again."""
        check_is_fitted(self)
        return exceedance_pvalue(self.n_detections_, self.n_occurrences_, threshold) < self.alpha

    def summary(self) -> pd.DataFrame:
        """One row a sample, by name, with the likeliest outliers first.

        Returns
        -------
        DataFrame
            `class` (if fitted with labels), `occurrences`, `detections`, `outlier_probability`,
            `ci_low`, `ci_high`, `pvalue`, `score` and `outlier`; and for `LabelConflict` the
            `conflicting_class`.
        """
        check_is_fitted(self)
        _, labels, classes = self.cohort_
        table = pd.DataFrame(
            {
                **({} if classes is None else {"class": classes[labels]}),
                "occurrences": self.n_occurrences_,
                "detections": self.n_detections_,
                "outlier_probability": self.outlier_probability_,
                "ci_low": self.confidence_interval_[:, 0],
                "ci_high": self.confidence_interval_[:, 1],
                "pvalue": self.pvalues_,
                "score": self.outlier_scores_,
                "outlier": self.outlier_mask_,
            },
            index=self.sample_names_.to_flat_index().rename("sample"),
        )
        if self.conflicting_class_ is not None:
            table["conflicting_class"] = self.conflicting_class_
        return table.sort_values(["outlier_probability", "score"], ascending=False)

    def predict_outlier_probability(self, X_new: Any, y: Any = None) -> np.ndarray:
        """Score unseen samples against the fitted cohort, each on its own.

        The fitted resamples are run again, which takes about as long as `fit`. Cut-offs are set
        from the cohort's out-of-bag scores, so that a clean new sample passes `threshold` no more
        often than the cohort's own samples are flagged.

        Parameters
        ----------
        X_new : array-like of shape (n_new, n_genes)
            Samples on the cohort's scale, such as from the cohort's fitted `Voom`.
        y : array-like of shape (n_new,), default=None
            Their classes. Without them, a sample is an outlier when it fits no class. No label
            can then be in conflict, so `ResidualDistance` stands in for `LabelConflict`.

        Returns
        -------
        ndarray of shape (n_new,)
            The share of resamples that detect each sample; NaN if its class cannot be judged.
        """
        check_is_fitted(self)
        strategy, (geometry, labels, _) = self.detector_, self.cohort_
        if not strategy.scores_any_sample:
            raise ValueError(
                f"Only the built-in detectors can score new samples, not {self.detector!r}."
            )
        guests = check_expression(self, X_new, reset=False)
        warn_of_unlogged(guests)
        guest_labels = None if y is None else self._known_labels(y, X_new)
        stands_in = y is None and strategy.uses_other_classes
        strategy = ResidualDistance() if stands_in else strategy

        by_class = self._judge(strategy, geometry.with_guests(guests))
        own = by_class[:, np.arange(len(labels)), labels]
        left_out = np.where(self.resample_counts_ == 0, own, np.nan)
        flagged = self.outlier_mask_
        if stands_in:
            hits, trials = (left_out > 1).sum(axis=0), np.isfinite(left_out).sum(axis=0)
            flagged = exceedance_pvalue(hits, trials, self.threshold) < self.alpha
        cutoffs = calibrated_cutoffs(
            left_out, labels, flagged, self.threshold, strategy.judges_left_out
        )
        return guest_probabilities(by_class[:, len(labels) :], cutoffs, guest_labels)

    def explain(self, sample: Any, n_genes: int = 20) -> pd.DataFrame:
        """The genes that set a sample apart from the unflagged samples of its class.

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
        geometry, labels, classes = self.cohort_
        row = find_sample(self.sample_names_, sample)
        trusted = ~self.outlier_mask_ & (np.arange(len(labels)) != row)
        peers = geometry.values[trusted & (labels == labels[row])]
        if len(peers) < 2:
            raise ValueError(f"The class of {quoted(sample)} has too few samples to compare with.")
        rival = None if self.conflicting_class_ is None else self.conflicting_class_[row]
        rivals = None
        if rival is not None and classes is not None:
            theirs = classes[labels] == rival
            rivals = geometry.values[theirs & trusted if (theirs & trusted).any() else theirs]
        return gene_deviations(
            geometry.values[row], peers, rivals, self.gene_names_, check_count(n_genes, "n_genes")
        )

    def _known_labels(self, y: Any, X: Any) -> np.ndarray:
        if self.cohort_.classes is None:
            raise ValueError("The cohort was fitted without labels, so y has no meaning here.")
        given, classes = check_per_sample(y, X, "y"), self.cohort_.classes
        positions = pd.Index(classes).get_indexer(given)
        for unknown in given[positions < 0]:
            raise ValueError(f"Class {quoted(unknown)} is not one of {classes.tolist()}.")
        return positions

    def _judge(self, strategy: DetectorStrategy, geometry: Geometry) -> np.ndarray:
        labels, resamples = self.cohort_.labels, self.resample_counts_
        return judge_resamples(strategy, geometry, labels, resamples, self.n_jobs, self.verbose)


def as_strategy(detector: Any) -> DetectorStrategy:
    """A fresh strategy from a name, a strategy or a scikit-learn outlier detector."""
    if isinstance(detector, str) and detector in STRATEGIES:
        return STRATEGIES[detector]()
    if isinstance(detector, DetectorStrategy):
        return clone(detector)
    if isinstance(detector, BaseEstimator) and is_outlier_detector(detector):
        return WrappedDetector(clone(detector))
    raise ValueError(
        f"detector must be one of {', '.join(map(repr, STRATEGIES))}, a detector strategy or a "
        f"scikit-learn outlier detector, not {detector!r}."
    )


def as_bootstrap(detector: Any, random_state: Any) -> BootstrapOutlierProbability:
    """An unfitted bootstrap around `detector`, which takes `random_state` if it has no seed."""
    if not isinstance(detector, BootstrapOutlierProbability):
        detector = BootstrapOutlierProbability("bagplot" if detector is None else detector)
    bootstrap = clone(detector)
    if bootstrap.random_state is None:
        bootstrap.random_state = random_state
    return bootstrap
