"""What passes between the bootstrap and a detector."""

from abc import ABCMeta, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from .._kernels.cohort.mutual_neighbours import Pairs
from .._kernels.linalg.geometry import Geometry

UNLIKE_CLASS = "unlike_class"
LABEL_CONFLICT = "label_conflict"


class Cohort(NamedTuple):
    """Checked samples, as a detector sees them."""

    geometry: Geometry
    """The samples, without their batches' offsets."""
    labels: np.ndarray
    """Classes, numbered from 0."""
    classes: np.ndarray | None
    """The labels behind those numbers; None when none were given."""
    groups: np.ndarray
    """Samples that are not independent share a number. The numbers follow `order`."""
    in_batch: np.ndarray
    """Samples × batches: the members of each batch whose offset was removed."""
    order: np.ndarray
    """The samples in an order that depends on their values alone."""
    values: np.ndarray
    """The values as they were given."""
    undeclared_twins: Pairs
    """The replicates that were found in different groups, if the detector has them sought."""


class Judgement(NamedTuple):
    """A detector's verdicts on a cohort."""

    scores: np.ndarray
    """Resamples × samples of outlyingness. Above 1 is a detection, and NaN is no verdict."""
    in_conflict: np.ndarray
    """For each sample, whether a flag would mean that it resembles another class."""
    leans_to_rival: np.ndarray
    """Whether each sample is so like another class that this class is worth naming."""
    rivals: np.ndarray | None = None
    """The other class that each sample fits best; None if classes were not compared."""

    @classmethod
    def within_classes(cls, scores: np.ndarray) -> "Judgement":
        """The verdicts of a detector that does not compare classes."""
        nobody = np.zeros(scores.shape[1], dtype=bool)
        return cls(scores, in_conflict=nobody, leans_to_rival=nobody)


class BaseDetector(BaseEstimator, metaclass=ABCMeta):
    """What `BootstrapOutlierProbability` needs of a detector.

    To write a detector that is fitted to each resample, subclass `DetectorStrategy`.

    Attributes
    ----------
    title, meaning, method : str
        For reports: the detector's name, what a flag says of a sample, and how it is found.
    smallest_class : int
        Samples of smaller classes are not judged.
    kinds : tuple of str
        The kinds of outlier that it finds: "unlike_class", "label_conflict" or both.
    groups_replicates : bool
        Whether replicates that nobody declared are found, and treated as one group.
    """

    title: ClassVar[str] = ""
    meaning: ClassVar[str] = "is unusual for its class"
    method: ClassVar[str] = ""
    smallest_class: ClassVar[int] = 5
    groups_replicates: ClassVar[bool] = False

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of outlier that this detector finds."""
        return (UNLIKE_CLASS,)

    @abstractmethod
    def judge(
        self, cohort: Cohort, resamples: np.ndarray, n_jobs: int | None, verbose: bool
    ) -> Judgement:
        """Judge a cohort in each of its resamples.

        Parameters
        ----------
        cohort : Cohort
            The samples.
        resamples : ndarray of shape (n_resamples, n_samples)
            How often each resample drew each sample.
        n_jobs : int or None
            Number of joblib workers.
        verbose : bool
            Whether to show a progress bar.

        Returns
        -------
        Judgement
            The verdicts.
        """

    @abstractmethod
    def judging_bytes(
        self, n_resamples: int, n_jobs: int | None, class_sizes: np.ndarray, n_genes: int
    ) -> float:
        """Estimate the memory that `judge` takes, so that a job too large is refused.

        Parameters
        ----------
        n_resamples : int
            Number of resamples.
        n_jobs : int or None
            Number of joblib workers.
        class_sizes : ndarray of shape (n_classes,)
            Number of samples in each class.
        n_genes : int
            Number of genes.

        Returns
        -------
        float
            Bytes, beside the data and their inner products.
        """

    def check_parameters(self, n_classes: int) -> None:
        """Raise a ValueError if the parameters are invalid, or do not suit this many classes.

        Parameters
        ----------
        n_classes : int
            Number of classes in the cohort.
        """
