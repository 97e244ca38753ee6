"""A summary of each class that holds no sample: means, shared scales, shared axes and markers.

With class means m_c and pooled within-class variances v, a sample x of class c has the
standardised deviation z = (x - m_c) / s, where s² = v + median(v) / 2. The axes are the leading
principal components of the cohort's z. The markers are the genes in which a class lies highest
above the other classes, in units of s.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

# The share of the median variance that is added to each gene's, so that a gene which happens to
# be nearly constant in the cohort does not decide. Shares from 0.5 to 2 gave similar power.
_VARIANCE_FLOOR = 0.5
# Ten axes take up the subtypes and batches of a real cohort; twenty gave no more power.
_MOST_AXES = 10
# An axis needs this many samples, and this many genes, to be more than their noise.
_SAMPLES_AN_AXIS = 4
# The axes are sought among the most variable genes, which bounds the cost, and then extended.
_GENES_FOR_AXES = 2000
# Markers of each class. From 20 to 50 gave similar power; more dilute a short signature.
_MARKERS_A_CLASS = 25
# An axis with less than this share of the first one's variance is float32's rounding error.
_NEGLIGIBLE = 1e-5


class Reference(NamedTuple):
    """What new samples are compared with."""

    sizes: np.ndarray
    """The number of samples behind each class's mean, which may be 0."""
    means: np.ndarray
    """Classes × genes."""
    scales: np.ndarray
    """Each gene's standard deviation within classes, with a floor."""
    axes: np.ndarray
    """Axes × genes, orthonormal: the directions in which standardised samples commonly vary."""
    markers: np.ndarray
    """Positions of the genes that mark some class. Empty for one class."""


class CentredCohort:
    """A cohort's deviations from its class means, from which any subset's reference is quick.

    Parameters
    ----------
    values : ndarray of shape (n_samples, n_genes)
        Log values. A NaN counts as its class's mean.
    labels : ndarray of shape (n_samples,)
        Classes, numbered from 0.
    trusted : ndarray of shape (n_samples,)
        False for the samples that no reference may use.
    """

    def __init__(self, values: np.ndarray, labels: np.ndarray, trusted: np.ndarray) -> None:
        self.labels = labels
        self.trusted = trusted
        self.means = np.zeros((labels.max() + 1, values.shape[1]))
        self.deviations = np.zeros(values.shape, dtype=np.float32)
        for label in np.unique(labels[trusted]):
            rows = np.flatnonzero(trusted & (labels == label))
            members = values[rows].astype(np.float64, copy=False)
            self.means[label] = members.mean(axis=0)
            gappy = np.flatnonzero(np.isnan(self.means[label]))
            if len(gappy):
                self.means[label, gappy] = _means_over_gaps(values, rows, gappy)
                np.copyto(members, self.means[label], where=np.isnan(members))
            members -= self.means[label]
            self.deviations[rows] = members
        # Each gene's sum of squares, over all trusted samples.
        self.squares = _sums_of_squares(self.deviations)
        # Every subset gets equally many axes, so that their scores can be compared.
        self.n_axes = min(_MOST_AXES, min(trusted.sum(), values.shape[1]) // _SAMPLES_AN_AXIS)

    def reference(self, left_out: np.ndarray) -> Reference:
        """Summarise the trusted samples outside a mask.

        Parameters
        ----------
        left_out : ndarray of shape (n_samples,)
            True for the samples to leave out.

        Returns
        -------
        Reference
            The summary, which does not depend on the values of those samples.
        """
        used = self.trusted & ~left_out
        membership = (self.labels == np.arange(len(self.means))[:, None]) & used
        sizes = membership.sum(axis=1)
        # The deviations of a whole class sum to zero, so those left out tell how its mean moves.
        absent = self.deviations[left_out]
        absent_membership = self.labels[left_out] == np.arange(len(self.means))[:, None]
        shifts = -(absent_membership.astype(np.float32) @ absent) / np.maximum(sizes, 1)[:, None]
        squares = self.squares - _sums_of_squares(absent) - sizes @ shifts**2
        squares[squares < _NEGLIGIBLE * self.squares] = 0
        variances = squares / max(used.sum() - np.count_nonzero(sizes), 1)
        typical = np.median(variances[variances > 0]) if variances.any() else 1.0
        scales = np.sqrt(variances + _VARIANCE_FLOOR * typical)

        means = self.means + shifts
        axes = self._axes(used, shifts, scales)
        return Reference(sizes, means, scales, axes, _markers(means[sizes > 0], scales))

    def _axes(self, used: np.ndarray, shifts: np.ndarray, scales: np.ndarray) -> np.ndarray:
        n_used = int(used.sum())
        n_axes = min(self.n_axes, n_used - 1)
        if n_axes < 1:
            return np.empty((0, len(scales)))
        genes = np.sort(_largest(scales, _GENES_FOR_AXES))
        standard = self.deviations.take(genes, axis=1)[used]
        standard -= shifts[:, genes][self.labels[used]]
        standard /= scales[genes]
        mixtures = np.zeros((n_axes, len(used)), dtype=np.float32)
        mixtures[:, used] = _leading_mixtures(standard, n_axes)
        # The mixtures sum to zero in each class, so the shifts of the means drop out here.
        directions = (mixtures @ self.deviations) / scales
        variances, turns = np.linalg.eigh(directions @ directions.T)
        real = variances > _NEGLIGIBLE * variances[-1]
        return (turns[:, real] / np.sqrt(variances[real])).T @ directions


def _leading_mixtures(centred: np.ndarray, n_axes: int) -> np.ndarray:
    """Find the weights of the rows that give the leading axes, on the smaller side."""
    is_tall = len(centred) > centred.shape[1]
    products = centred.T @ centred if is_tall else centred @ centred.T
    last = len(products) - 1
    variances, vectors = eigh(products, subset_by_index=(last - n_axes + 1, last))
    vectors[:, variances <= _NEGLIGIBLE * variances[-1]] = 0
    return (centred @ vectors).T if is_tall else vectors.T


def _markers(means: np.ndarray, scales: np.ndarray) -> np.ndarray:
    if len(means) < 2:
        return np.empty(0, dtype=np.intp)
    heights = (means - means.mean(axis=0)) / scales
    return np.unique([_largest(height, _MARKERS_A_CLASS) for height in heights])


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    count = min(count, len(values))
    return np.argpartition(values, -count)[-count:]


def _sums_of_squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", rows, rows).astype(np.float64)


def _means_over_gaps(values: np.ndarray, rows: np.ndarray, genes: np.ndarray) -> np.ndarray:
    """Average the rows' known values; for a gene without any, those of all samples."""
    known = np.ma.masked_invalid(values[:, genes])
    overall = known.mean(axis=0).filled(0)
    return np.ma.where(known[rows].count(axis=0) > 0, known[rows].mean(axis=0), overall).data
