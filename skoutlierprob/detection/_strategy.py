"""The base class of detectors that are fitted anew to each resample."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from .._kernels.linalg.geometry import Geometry
from ._protocol import LABEL_CONFLICT, UNLIKE_CLASS, BaseDetector, Cohort, Judgement
from ._workers import judge_resamples, workers_bytes

_FEWEST_DRAWN = 4  # A bag and a robust plane need more than three distinct points.
_DRAWN_SHARE = 0.66  # A resample draws 1 - 1/e of the samples; the rest is a margin.


class DetectorStrategy(BaseDetector):
    """Base class of detectors that `BootstrapOutlierProbability` fits to each resample.

    A subclass implements `class_outlyingness`. The bootstrap only draws and counts.

    Attributes
    ----------
    judges_left_out : bool
        Whether a resample judges the samples it left out, rather than those it drew.
    uses_other_classes : bool
        Whether a sample is flagged for resembling another class. Such samples must not be
        removed from a test set, since that raises accuracy by construction.
    releases_gil : bool
        Whether large resamples should be judged in threads, rather than in processes.
    """

    judges_left_out: ClassVar[bool] = False
    uses_other_classes: ClassVar[bool] = False
    releases_gil: ClassVar[bool] = False

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of outlier that this detector finds."""
        return (LABEL_CONFLICT,) if self.uses_other_classes else (UNLIKE_CLASS,)

    @abstractmethod
    def class_outlyingness(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """Score samples as members of each class, in one resample.

        Parameters
        ----------
        geometry : Geometry
            The cohort's samples.
        labels : ndarray of shape (n_samples,)
            Classes, numbered from 0.
        counts : ndarray of shape (n_samples,)
            How often each sample was drawn.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Above 1 is a detection, and NaN is no verdict. Only a sample's own class needs one.
        """

    def outlyingness(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """Score each sample in its own class, in one resample.

        Parameters
        ----------
        geometry : Geometry
            The cohort's samples.
        labels : ndarray of shape (n_samples,)
            Classes, numbered from 0.
        counts : ndarray of shape (n_samples,)
            How often each sample was drawn.

        Returns
        -------
        ndarray of shape (n_samples,)
            NaN for a sample that this resample does not judge.
        """
        by_class = self.class_outlyingness(geometry, labels, counts)
        return self._own_scores(by_class, labels, counts)

    def working_bytes(self, n_drawn: np.ndarray, n_genes: int) -> float:
        """Estimate the memory that one resample takes, so that a job too large is refused.

        The built-in strategies' factors are fitted to measured peaks.

        Parameters
        ----------
        n_drawn : ndarray of shape (n_classes,)
            Number of distinct drawn samples in each class.
        n_genes : int
            Number of genes.

        Returns
        -------
        float
            Bytes.
        """
        return 0

    def judge(
        self, cohort: Cohort, resamples: np.ndarray, n_jobs: int | None, verbose: bool
    ) -> Judgement:
        labels = cohort.labels
        bytes_each = self._bytes_each(np.bincount(labels), cohort.geometry.n_genes)
        by_class = judge_resamples(
            self.class_outlyingness,
            cohort,
            resamples,
            releases_gil=self.releases_gil,
            bytes_each=bytes_each,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        scores = self._own_scores(by_class, labels, resamples)
        if not self.uses_other_classes:
            return Judgement.within_classes(scores)
        rivals, leans_to_rival = _best_rivals(by_class, ~np.isnan(scores), labels)
        in_conflict = np.ones(len(labels), dtype=bool)
        return Judgement(scores, in_conflict, leans_to_rival, rivals)

    def judging_bytes(
        self, n_resamples: int, n_jobs: int | None, class_sizes: np.ndarray, n_genes: int
    ) -> float:
        bytes_each = self._bytes_each(class_sizes, n_genes)
        tables = float(n_resamples) * class_sizes.sum() * (16 * len(class_sizes) + 32)
        return workers_bytes(self.releases_gil, bytes_each, n_jobs) + tables

    def _bytes_each(self, class_sizes: np.ndarray, n_genes: int) -> float:
        return self.working_bytes(np.ceil(_DRAWN_SHARE * class_sizes).astype(int), n_genes)

    def _own_scores(
        self, by_class: np.ndarray, labels: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """Pick the judged samples' own classes from the scores of one or many resamples."""
        own = by_class[..., np.arange(len(labels)), labels]
        is_judged = (counts == 0) if self.judges_left_out else (counts > 0)
        return np.where(is_judged, own, np.nan)


def _best_rivals(
    by_class: np.ndarray, judged: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The other class that each sample fits best, and whether it fits better than its own."""
    counted = judged[..., None] & ~np.isnan(by_class)
    with np.errstate(invalid="ignore"):
        means = np.where(counted, by_class, 0).sum(axis=0) / counted.sum(axis=0)
    rows = np.arange(len(labels))
    own = means[rows, labels]
    means[rows, labels] = np.inf
    means[np.isnan(means)] = np.inf
    return means.argmin(axis=1), means.min(axis=1) < own


def drawn_classes(labels: np.ndarray, counts: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each class that is large enough to judge in this resample, with its distinct drawn rows."""
    drawn = counts.nonzero()[0]
    drawn_labels = labels[drawn]
    for label, size in enumerate(np.bincount(labels).tolist()):
        rows = drawn[drawn_labels == label]
        if size >= DetectorStrategy.smallest_class and len(rows) >= _FEWEST_DRAWN:
            yield label, rows


def undrawn(labels: np.ndarray, counts: np.ndarray, label: int) -> np.ndarray:
    """The samples of a class that a resample left out."""
    return np.flatnonzero((labels == label) & (counts == 0))


def no_verdicts(labels: np.ndarray) -> np.ndarray:
    """The table that `class_outlyingness` fills in."""
    return np.full((len(labels), labels.max() + 1), np.nan)
