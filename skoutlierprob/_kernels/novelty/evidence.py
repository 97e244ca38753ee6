"""Three measures of how unlike a class a sample is, and the one score that they make.

With z the sample's standardised deviation from the class (see `class_reference`), they are:

- the residual: log of the root mean square of z, without its part along the cohort's axes. It
  shows noise, shuffled genes and foreign tissue.
- the extremes: log of the root mean square of the 20 largest entries of z. It shows contamination.
- the signature: 1 - cos, between the sample and the class, both seen in the marker genes
  from the middle of the classes. It shows a sample that lacks the markers of every class.

Each is standardised among the cohort's own samples, to u. The score is the length of the vector
log(1 + exp(u)), a smooth form of u's positive part. So one high measure is enough, several add up,
and a low one excuses nothing. Model files store a reference and the cohort's scores, so a change to
anything here needs a new format version.
"""

from typing import NamedTuple

import numpy as np

from .class_reference import Reference

# A contaminating tissue shows in a few dozen genes; 10 to 100 gave similar power.
_N_EXTREMES = 20
# Among fewer genes, a sound sample can have equal values by chance.
_FEWEST_GENES_NEVER_FLAT = 20
# The least spread of a measure: a hundredth of a distance, or of a cosine, is no evidence.
_LEAST_SPREAD = 0.01
_MEAN_DEVIATION_TO_SD = np.sqrt(np.pi / 2)
_TINY = 1e-12
# So many values at a time stay in the processor's cache.
_BLOCK_VALUES = 2**16


class Yardstick(NamedTuple):
    """The usual value and the spread of each measure, among the cohort's own samples."""

    centres: np.ndarray
    spreads: np.ndarray


def nearest_classes(reference: Reference, values: np.ndarray) -> np.ndarray:
    """Find each sample's nearest class, by standardised distance in the marker genes."""
    classes = np.flatnonzero(reference.sizes)
    markers = reference.markers
    samples = values[:, markers]
    distances = np.empty((len(values), len(classes)))
    for column, label in enumerate(classes):
        deviations = (samples - reference.means[label, markers]) / reference.scales[markers]
        distances[:, column] = np.nansum(deviations**2, axis=1)
    distances /= _inflation(reference, classes)
    return classes[distances.argmin(axis=1)]


def measure(reference: Reference, values: np.ndarray, labels: np.ndarray | None) -> np.ndarray:
    """Take the three measures of each sample, in its given class or else in the nearest one.

    Genes that are NaN in a sample do not count. A sample whose values are all equal has infinite
    measures, and one whose class has no reference has NaN.
    """
    measures = np.full((len(values), 3), np.nan)
    if not reference.sizes.any():
        return measures
    if labels is None:
        labels = nearest_classes(reference, values)
    step = max(1, _BLOCK_VALUES // values.shape[1])
    for start in range(0, len(values), step):
        block = slice(start, start + step)
        measures[block, :2] = _distances(reference, values[block], labels[block])
    measures[:, 2] = _signature(reference, values, labels)
    measures[_is_flat(values)] = np.inf
    measures[reference.sizes[labels] == 0] = np.nan
    return measures


def fit_yardstick(measures: np.ndarray) -> Yardstick:
    """Find each measure's median, and its spread from the mean absolute deviation."""
    finite = measures[np.isfinite(measures).all(axis=1)]
    if not len(finite):
        return Yardstick(np.zeros(3), np.ones(3))
    centres = np.median(finite, axis=0)
    spreads = _MEAN_DEVIATION_TO_SD * np.abs(finite - centres).mean(axis=0)
    return Yardstick(centres, np.maximum(spreads, _LEAST_SPREAD))


def standardise(measures: np.ndarray, yardstick: Yardstick) -> np.ndarray:
    """Turn measures into z-scores."""
    return (measures - yardstick.centres) / yardstick.spreads


def combine(evidence: np.ndarray) -> np.ndarray:
    """Make one score of each sample's standardised measures."""
    with np.errstate(invalid="ignore"):  # A sample that could not be measured stays NaN.
        return np.linalg.norm(np.logaddexp(0, evidence), axis=1)


def _distances(reference: Reference, samples: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Take the residual and the extremes."""
    n_genes = samples.shape[1]
    deviations = np.subtract(samples, reference.means[labels], order="C")
    deviations /= reference.scales
    gaps = np.isnan(deviations)
    known_share = np.ones(len(samples))
    if gaps.any():
        deviations[gaps] = 0
        known_share = np.maximum(1 - gaps.mean(axis=1), 1 / n_genes)
    # Gaps shrink each coordinate on an axis, and the sum of squares, by the known share.
    along_axes = ((deviations @ reference.axes.T) ** 2).sum(axis=1) / known_share**2
    squares = np.square(deviations, out=deviations)
    residual = (squares.sum(axis=1) / known_share - along_axes) / n_genes
    count = min(_N_EXTREMES, n_genes)
    squares.partition(-count, axis=1)
    extremes = squares[:, -count:].mean(axis=1)
    mean_squares = np.column_stack([residual, extremes]) / _inflation(reference, labels)[:, None]
    return np.log(np.maximum(mean_squares, _TINY)) / 2


def _signature(reference: Reference, values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    markers = reference.markers
    means = reference.means[:, markers]
    middle = means[reference.sizes > 0].mean(axis=0)
    samples = (values[:, markers] - middle) / reference.scales[markers]
    classes = (means[labels] - middle) / reference.scales[markers]
    gaps = np.isnan(samples)
    samples[gaps] = 0
    classes[gaps] = 0
    lengths = np.linalg.norm(samples, axis=1) * np.linalg.norm(classes, axis=1)
    cosines = (samples * classes).sum(axis=1) / np.maximum(lengths, _TINY)
    return 1 - cosines


def _inflation(reference: Reference, labels: np.ndarray) -> np.ndarray:
    """Give the factor by which the error of a class's mean adds to squared distances from it."""
    return 1 + 1 / np.maximum(reference.sizes[labels], 1)


def _is_flat(samples: np.ndarray) -> np.ndarray:
    if samples.shape[1] < _FEWEST_GENES_NEVER_FLAT:
        return np.zeros(len(samples), dtype=bool)
    return ~(np.fmax.reduce(samples, axis=1) > np.fmin.reduce(samples, axis=1))
