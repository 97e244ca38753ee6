"""Telling counts, abundances, intensities and logs apart.

The first question, whether values are logged, decides their treatment, and may have no answer.
The second, what unlogged values are called, only decides what a zero means and whether
unexpressed genes are dropped, so it always gets the likeliest answer.
"""

import math
from typing import Literal

import numpy as np

ValueScale = Literal["counts", "abundances", "intensities", "log"]

# log2 of the largest intensities of mass spectrometers, and the last cycle of a qPCR.
LARGEST_LOG = 40
# Counts and microarrays stay below this. Larger logs come from proteins, and have a shorter tail.
_LARGEST_LOG_OF_RNA = 22
# So many evenly spaced samples show the shape of the values, at a small share of one fit's cost.
_SAMPLES_INSPECTED = 16
# Fewer genes show no shape, so small values are then taken as they are.
_FEWEST_GENES = 12
# One sample shows its shape only with this many positive values.
_FEWEST_POSITIVE = 50
# A sample's largest value over its mean positive one. Logs of counts and of intensities have 1.5
# to 4, log(1 + TPM) has up to about 15, and unlogged transcriptomes have hundreds.
_SHORT_TAIL = 5
_EXTREME_TAIL = 50
# Libraries with a read or two a gene also have a short tail, but a lower mean than this.
_LOWEST_MEAN_LOG = 2
# Among highly expressed genes, the standard deviation grows as the mean to a power: 0 for logs,
# 0.5 for Poisson noise and 1 for biological variation. Public data gave -1.8 to 0.4 for log2, and
# 0.4 to 1.5 unlogged. A higher power comes from a floor, where values do not vary at all.
_POWER_OF_LOGS = 0.4
_POWERS_OF_UNLOGGED = (0.6, 1.6)
# Sequencing gives some genes a handful of reads; detectors of light or ions never report so little.
_LOWEST_INTENSITY = 100
# TPM add up to a million, FPKM seldom to twice that, and libraries to several million reads.
_LARGEST_ABUNDANCE_TOTAL = 2e6
# Totals of normalised arrays differ by a few percent, and depths of libraries by far more.
_EVEN_TOTALS = 0.1
# The relative error of a total of shares that were printed with two or three digits.
_ROUNDING = 0.005


def guess_scale(values: np.ndarray) -> ValueScale | None:
    """What a samples × genes matrix holds, or None if it cannot be told. NaN is ignored."""
    if _are_shares_of_each_gene(values):
        return "abundances"
    step = math.ceil(len(values) / _SAMPLES_INSPECTED)
    samples = values[::step].astype(np.float64)
    samples = samples[(np.nan_to_num(samples) != 0).any(axis=1)]
    if not samples.size:
        return "log"
    samples = _without_strays(samples)
    logged = _is_logged(samples)
    if logged is None:
        return None
    return "log" if logged else _name_unlogged(samples)


def looks_logged(values: np.ndarray) -> np.ndarray:
    """Which samples are plainly logs, each judged on its own."""
    logged = np.zeros(len(values), dtype=bool)
    for row in np.flatnonzero(largest_values(values) <= LARGEST_LOG):
        sample = values[[row]]
        if _shows_a_shape(sample):
            logged[row] = _is_logged(sample) is True
    return logged


def looks_unlogged(values: np.ndarray) -> np.ndarray:
    """Which samples are too large and too skewed to be logs, each judged on its own."""
    unlogged = np.zeros(len(values), dtype=bool)
    for row in np.flatnonzero(largest_values(values) > LARGEST_LOG):
        sample = values[[row]]
        if _shows_a_shape(sample):
            unlogged[row] = _is_logged(sample) is False
    return unlogged


def largest_values(values: np.ndarray) -> np.ndarray:
    """Each sample's largest value; NaN only if it has none."""
    return np.fmax.reduce(values, axis=1)


def _without_strays(samples: np.ndarray) -> np.ndarray:
    """Leave out a minority on another scale, whose values would be pooled with the others."""
    tops = largest_values(samples)
    is_stray = looks_logged(samples) if np.median(tops) > LARGEST_LOG else looks_unlogged(samples)
    return samples if is_stray.mean() >= 0.5 else samples[~is_stray]


def _shows_a_shape(sample: np.ndarray) -> bool:
    positive = sample[sample > 0]
    return len(positive) >= _FEWEST_POSITIVE and positive.min() < positive.max()


def _is_logged(samples: np.ndarray) -> bool | None:
    """The one rule, for samples of which each has a value other than zero."""
    seen = samples[np.isfinite(samples)]
    top = np.median(largest_values(samples))
    has_few_genes = samples.shape[1] < _FEWEST_GENES
    if top > LARGEST_LOG and _is_skewed(seen):
        return False
    if seen.min() < 0:
        return True
    if _add_up_to(np.nansum(samples, axis=1), (1, 100, 1e6)):
        return False
    if _share_of_whole_numbers(seen) == 1:
        if top > LARGEST_LOG:
            return False
        if has_few_genes:
            return True
        # Small whole numbers without zeros may be rounded logs.
        return False if (seen == 0).mean() > 0.1 else None
    if has_few_genes:
        return True

    mean = seen[seen > 0].mean()
    if top > _EXTREME_TAIL * mean:
        return False
    short_tail = _SHORT_TAIL if top <= _LARGEST_LOG_OF_RNA else _SHORT_TAIL / 2
    if top <= LARGEST_LOG and mean > _LOWEST_MEAN_LOG and top <= short_tail * mean:
        return True
    power = _power_of_spread(samples)
    if _POWERS_OF_UNLOGGED[0] < power < _POWERS_OF_UNLOGGED[1]:
        return False
    if top <= LARGEST_LOG and power < _POWER_OF_LOGS:
        return True
    return None


def _name_unlogged(samples: np.ndarray) -> ValueScale:
    seen = samples[np.isfinite(samples)]
    positive = seen[seen > 0]
    totals = np.nansum(samples, axis=1)
    has_zeros = (seen == 0).any()
    if seen.min() < 0:  # A background was subtracted.
        return "intensities"
    if _add_up_to(totals, (1, 100, 1e6)):
        return "abundances"
    if np.quantile(positive, 0.01) > 10 * _LOWEST_INTENSITY:
        return "intensities"
    if has_zeros and positive.min() > _LOWEST_INTENSITY:
        return "intensities"
    if _share_of_whole_numbers(positive) > 0.3:  # Estimated counts are whole for unique genes.
        return "counts"
    if not has_zeros and np.ptp(totals) < 2 * _EVEN_TOTALS * totals.mean():
        return "intensities"
    if np.median(totals) > _LARGEST_ABUNDANCE_TOTAL:
        is_above_background = positive.min() > np.median(positive) / 10
        return "intensities" if is_above_background else "counts"
    return "abundances" if has_zeros or positive.min() < 1 else "intensities"


def _is_skewed(seen: np.ndarray) -> bool:
    """Whether the upper tail is three times as long as the lower."""
    low, middle, high = np.quantile(seen, [0.01, 0.5, 0.99])
    return high - middle > 3 * (middle - low)


def _share_of_whole_numbers(seen: np.ndarray) -> float:
    return float((seen == np.round(seen)).mean())


def _add_up_to(totals: np.ndarray, wholes: tuple[float, ...]) -> bool:
    """Whether several totals all equal one of `wholes`."""
    if len(totals) < 2:
        return False
    return any(np.allclose(totals, whole, rtol=_ROUNDING, atol=0) for whole in wholes)


def _are_shares_of_each_gene(values: np.ndarray) -> bool:
    """Whether each gene is divided among the samples, as in tables of isobaric tags."""
    genes = values[:, :100]
    genes = genes[:, (genes > 0).any(axis=0)]
    if len(values) < 2 or genes.shape[1] < _FEWEST_GENES or (genes < 0).any():
        return False
    return _add_up_to(np.nansum(genes, axis=0), (1, 100, 100 * len(values)))


def _power_of_spread(samples: np.ndarray) -> float:
    """The power of the mean by which the standard deviation grows, or NaN if it cannot be seen.

    The top hundredth of the genes is compared with those at an eighth to a half of their level.
    """
    fewest = 3
    complete = samples[:, np.isfinite(samples).all(axis=0)]
    if min(complete.shape) < fewest:
        return np.nan
    means = complete.mean(axis=0)
    spreads = complete.std(axis=0)
    high = np.argsort(means)[-max(fewest, len(means) // 100) :]
    high_mean = np.median(means[high])
    lower = (means > high_mean / 8) & (means < high_mean / 2)
    if lower.sum() < fewest:
        return np.nan
    with np.errstate(divide="ignore", invalid="ignore"):
        growth = np.log(np.median(spreads[high]) / np.median(spreads[lower]))
    return growth / np.log(high_mean / np.median(means[lower]))
