"""Library size factors by the trimmed mean of M-values (Robinson and Oshlack 2010)."""

import math

import numpy as np

from ..compiled import compiled

_RATIO_TRIM = 0.3
_ABUNDANCE_TRIM = 0.05


def reference_sample(counts: np.ndarray, sizes: np.ndarray) -> int:
    """The row whose upper quartile, as a share of its library, is nearest the mean one."""
    seen = counts.any(axis=0)
    quartiles = np.array([np.quantile(np.sort(row[seen]), 0.75) for row in counts]) / sizes
    if np.median(quartiles) == 0:  # Too sparse for quartiles; edgeR then takes the richest row.
        return int(np.sqrt(counts).sum(axis=1).argmax())
    return int(np.abs(quartiles - quartiles.mean()).argmin())


def tmm_factors(
    counts: np.ndarray, sizes: np.ndarray, reference: np.ndarray, reference_size: float
) -> np.ndarray:
    """Each row's factor against the `reference` counts, whatever the other rows are."""
    genes = np.flatnonzero(reference)
    shares = reference[genes] / reference_size
    log_shares = np.array([math.log2(share) for share in shares.tolist()])
    work = np.empty((3, len(genes)))
    factors = np.ones(len(counts))
    for i, size in enumerate(sizes):
        n = _compare(counts[i, genes], size, shares, log_shares, reference_size, work)
        ratios, abundances, variances = work[:, :n]
        if n == 0 or np.abs(ratios).max() < 1e-6:
            continue
        kept = np.flatnonzero(_central(ratios, _RATIO_TRIM) & _central(abundances, _ABUNDANCE_TRIM))
        if len(kept):
            precisions = 1 / variances[kept]
            factors[i] = 2 ** ((ratios[kept] * precisions).sum() / precisions.sum())
    return factors


@compiled
def _compare(
    counts: np.ndarray,
    size: float,
    shares: np.ndarray,
    log_shares: np.ndarray,
    reference_size: float,
    out: np.ndarray,
) -> int:
    """Write M, A and the variance of M for the genes with reads, and return their number.

    Rounding decides which genes tie at a cut, so the logarithm is the C library's, as in R,
    and not NumPy's, which varies with the processor.
    """
    n = 0
    for g in range(len(counts)):
        if counts[g] > 0:
            share = counts[g] / size
            out[0, n] = math.log2(share / shares[g])
            out[1, n] = math.log2(share) + log_shares[g]
            out[2, n] = (1 - share) / counts[g] + (1 / shares[g] - 1) / reference_size
            n += 1
    return n


def _central(values: np.ndarray, trim: float) -> np.ndarray:
    """What is left after trimming each tail by rank, where ties share their mean rank."""
    ordered = np.sort(values)
    first = int(len(values) * trim)
    last = len(values) - 1 - first
    low, high = cuts = ordered[[first, last]]
    ranks = (ordered.searchsorted(cuts) + ordered.searchsorted(cuts, side="right") - 1) / 2
    above = values >= low if ranks[0] >= first else values > low
    return above & (values <= high if ranks[1] <= last else values < high)
