"""The protocol between the bootstrap and a detector strategy."""

import warnings
from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, OutlierMixin

from .._kernels.linalg.geometry import Geometry, geometry_bytes
from .._kernels.statistics.value_scale import guess_scale
from .._memory import check_memory
from .._validation import check_expression, check_finite, encode_labels, is_view, quoted

SMALLEST_CLASS = 5
_FEWEST_DRAWN = 4
_FEWEST_GENES_TO_WARN = 20  # Fewer columns may as well be scores or other measurements.


class UnjudgedClassWarning(UserWarning):
    """A class is too small or too uniform for its samples to be judged."""


class UnloggedValuesWarning(UserWarning):
    """A detector was given what look like raw counts or unlogged intensities."""


class DetectorStrategy(BaseEstimator, metaclass=ABCMeta):
    """Base class of the detectors that `BootstrapOutlierProbability` runs on each resample.

    A subclass implements `class_outlyingness`. The bootstrap only draws and counts.

    Attributes
    ----------
    judges_left_out : bool
        Whether a resample judges the samples it left out, rather than those it drew.
    scores_any_sample : bool
        Whether `class_outlyingness` also covers the samples that are not judged, and guests.
        New samples can be scored only then.
    uses_other_classes : bool
        Whether a sample is flagged for resembling another class. Such samples must not be
        removed from a test set, since that raises accuracy by construction.
    releases_gil : bool
        Whether large resamples should be judged in threads, rather than in processes.
    """

    judges_left_out: ClassVar[bool] = False
    scores_any_sample: ClassVar[bool] = True
    uses_other_classes: ClassVar[bool] = False
    releases_gil: ClassVar[bool] = False

    @abstractmethod
    def class_outlyingness(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """Score every sample as if it were a member of each class, in one resample.

        Parameters
        ----------
        geometry : Geometry
            The cohort's samples, followed by any guests.
        labels : ndarray of shape (n_cohort,)
            Classes, numbered from 0.
        counts : ndarray of shape (n_cohort,)
            How often each sample was drawn.

        Returns
        -------
        ndarray of shape (n_cohort + n_guests, n_classes)
            Above 1 is a detection. NaN where there is no verdict.
        """

    def outlyingness(
        self, geometry: Geometry, labels: np.ndarray, counts: np.ndarray
    ) -> np.ndarray:
        """Each sample's outlyingness in its own class; NaN if this resample does not judge it."""
        return self.verdicts(self.class_outlyingness(geometry, labels, counts), labels, counts)

    def verdicts(self, by_class: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Pick the judged samples' own classes from the scores of one or many resamples."""
        own = by_class[..., np.arange(len(labels)), labels]
        return np.where((counts == 0) == self.judges_left_out, own, np.nan)

    def check_parameters(self, n_classes: int) -> None:
        """Raise a ValueError if the parameters are invalid, or do not suit this many classes."""

    def working_bytes(self, n_drawn: np.ndarray, n_genes: int) -> float:
        """The memory that one resample takes, with so many distinct samples of each class.

        A job that would not fit is refused before it starts. The built-in strategies' factors
        are fitted to measured peaks.
        """
        return 0


class StandaloneStrategy(OutlierMixin, DetectorStrategy):
    """A strategy that also works without the bootstrap, on the cohort as it is."""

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
        """
        cohort = check_cohort(self, self, X, y, self.working_bytes)
        counts = np.ones_like(cohort.labels)
        self.outlier_scores_ = self.outlyingness(cohort.geometry, cohort.labels, counts)
        self.outlier_mask_ = self.outlier_scores_ > 1
        warn_of_unjudged(cohort, ~np.isnan(self.outlier_scores_))
        return self

    def fit_predict(self, X: Any, y: Any = None) -> np.ndarray:
        """Fit, and return -1 for each outlier and +1 for each other sample."""
        return np.where(self.fit(X, y).outlier_mask_, -1, 1)


class Cohort(NamedTuple):
    """Checked samples. `classes` is None when no labels were given."""

    geometry: Geometry
    labels: np.ndarray
    classes: np.ndarray | None


def check_cohort(
    estimator: BaseEstimator,
    strategy: DetectorStrategy,
    X: Any,
    y: Any,
    judging_bytes: Callable[[np.ndarray, int], float],
) -> Cohort:
    """`judging_bytes` gives the memory that judging will take, from class sizes and genes."""
    values = check_expression(estimator, X, finite=False, keep_float32=True)
    classes, labels = (None, np.zeros(len(values), int)) if y is None else encode_labels(y, X)
    strategy.check_parameters(labels.max() + 1)
    (n, n_genes), needs_copy = values.shape, is_view(values, X)
    kept, building = geometry_bytes(n, n_genes)
    check_memory(
        needs_copy * values.nbytes
        + kept
        + max(building, judging_bytes(np.bincount(labels), n_genes)),
        f"{estimator!r} on {n:,} samples × {n_genes:,} genes",
        "Check that samples are in rows. Fewer samples at a time, a lower n_jobs or n_bootstrap, "
        "and float32 values all need less.",
    )
    check_finite(values, X)
    warn_of_unlogged(values)
    return Cohort(Geometry(values.copy("K") if needs_copy else values, labels), labels, classes)


def drawn_classes(labels: np.ndarray, counts: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each class that is large enough to judge in this resample, with its distinct drawn rows."""
    for label, size in enumerate(np.bincount(labels)):
        rows = np.flatnonzero((labels == label) & (counts > 0))
        if size >= SMALLEST_CLASS and len(rows) >= _FEWEST_DRAWN:
            yield label, rows


def undrawn(geometry: Geometry, labels: np.ndarray, counts: np.ndarray, label: int) -> np.ndarray:
    """The samples of a class that a resample left out, followed by the guests."""
    guests = np.arange(len(labels), len(geometry.squared_norms))
    return np.append(np.flatnonzero((labels == label) & (counts == 0)), guests)


def no_verdicts(geometry: Geometry, labels: np.ndarray) -> np.ndarray:
    """The table that `class_outlyingness` fills in."""
    return np.full((len(geometry.squared_norms), labels.max() + 1), np.nan)


def warn_of_unlogged(values: np.ndarray) -> None:
    if values.shape[1] >= _FEWEST_GENES_TO_WARN and (scale := guess_scale(values)) not in (
        "log",
        None,
    ):
        cause, remedy = {
            "counts": ("raw counts", "Transform them with Voom first, or take a log."),
            "abundances": ("unlogged abundances", "Transform them with LogExpression first."),
            "intensities": ("unlogged intensities", "Take a log first (for counts, use Voom)."),
        }[scale]
        warnings.warn(
            f"X looks like {cause}, so a few highly expressed genes will decide which samples "
            f"are outliers. {remedy}",
            UnloggedValuesWarning,
            stacklevel=4,
        )


def warn_of_unjudged(cohort: Cohort, judged: np.ndarray) -> None:
    for label in np.unique(cohort.labels[~judged]):
        members = cohort.labels == label
        name = "the data" if cohort.classes is None else f"class {quoted(cohort.classes[label])}"
        cause = (
            f"a class needs at least {SMALLEST_CLASS} samples"
            if members.sum() < SMALLEST_CLASS
            else "too many of its samples are identical, too few resamples could judge them, or "
            "no other class is large enough to compare with"
        )
        warnings.warn(
            f"{(members & ~judged).sum()} of the {members.sum()} samples of {name} were never "
            f"judged and are not flagged: {cause}.",
            UnjudgedClassWarning,
            stacklevel=3,
        )
