"""Strategies that also work without the bootstrap."""

from typing import Any, Self

import numpy as np
from sklearn.base import OutlierMixin

from ._cautions import warn_of_unjudged
from ._cohort import check_cohort
from ._strategy import DetectorStrategy


class StandaloneStrategy(OutlierMixin, DetectorStrategy):
    """A strategy that can also judge the cohort as it is."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Judge each sample once, within its class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on a log scale.
        y : array-like of shape (n_samples,), default=None
            Classes. Without them, all samples are one class.

        Returns
        -------
        self
            The fitted detector.
        """
        cohort = check_cohort(self, self, X, y, judging_bytes=self.working_bytes, copy=False)
        counts = np.ones_like(cohort.labels)
        self.outlier_scores_ = self.outlyingness(cohort.geometry, cohort.labels, counts)
        self.outlier_mask_ = self.outlier_scores_ > 1
        warn_of_unjudged(cohort, ~np.isnan(self.outlier_scores_), self.smallest_class)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> np.ndarray:
        """Judge each sample once, and return the verdicts.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Expression values on a log scale.
        y : array-like of shape (n_samples,), default=None
            Classes. Without them, all samples are one class.

        Returns
        -------
        ndarray of shape (n_samples,)
            -1 for each outlier, and +1 for each other sample.
        """
        return np.where(self.fit(X, y).outlier_mask_, -1, 1)
