"""Library size factors by the trimmed mean of M-values (Robinson and Oshlack 2010).

Let p and q be a gene's shares of the reads in a sample and in the reference, whose libraries hold
N and R reads. Over the genes with reads in both,

    M = log2(p / q),   A = (log2 p + log2 q) / 2,   v = (1 - p) / (p N) + (1 - q) / (q R),

where v is proportional to the binomial variance of M. The factor is 2 to the mean of M, weighted
by 1 / v, over the genes that are left when both tails of M and of A are trimmed.

Trimming needs only ranks, and those of M and A are those of p / q and p q. So logs are taken only
of the genes that are left, and of those at a cut, where rounding decides which of them tie.
"""

import math

import numpy as np

from ..compiled import compiled

# The share of each tail that is trimmed, as by default in edgeR's calcNormFactors.
_RATIO_TRIM = 0.3
_ABUNDANCE_TRIM = 0.05
# Values this close to a cut, relative to it, may change places with it when they are logged.
_NEAR = 1e-12
# As in edgeR, a sample whose every M is below this is the reference itself, and has factor 1.
_NEGLIGIBLE_M = 1e-6


def reference_sample(counts: np.ndarray, sizes: np.ndarray) -> int:
    """The row whose upper quartile, as a share of its library, is nearest the mean one."""
    seen = counts.max(axis=0) > 0
    quartiles = np.array([_upper_quartile(row[seen]) for row in counts]) / sizes
    if np.median(quartiles) == 0:  # Too sparse for quartiles; edgeR then takes the richest row.
        return int(np.sqrt(counts).sum(axis=1).argmax())
    return int(np.abs(quartiles - quartiles.mean()).argmin())


def tmm_factors(
    counts: np.ndarray, sizes: np.ndarray, reference: np.ndarray, reference_size: float
) -> np.ndarray:
    """Each row's factor against the `reference` counts, whatever the other rows are."""
    reference_shares = reference / reference_size
    work = np.empty((4, len(reference)))
    factors = np.ones(len(counts))
    for row, size in enumerate(sizes):
        n_shared = _shared_genes(counts[row], size, reference_shares, work)
        if n_shared == 0:
            continue
        p, q, ratios, products = work[:, :n_shared]
        if max(ratios.max(), 1 / ratios.min()) < 2**_NEGLIGIBLE_M:
            continue
        is_kept = _central(ratios, _RATIO_TRIM, p, q, by_ratio=True)
        is_kept &= _central(products, _ABUNDANCE_TRIM, p, q, by_ratio=False)
        kept = np.flatnonzero(is_kept)
        if len(kept):
            factors[row] = 2 ** _weighted_mean_m(p, q, kept, size, reference_size)
    return factors


def _upper_quartile(values: np.ndarray) -> float:
    """np.quantile(values, 0.75) by one partition, in place, which is several times faster."""
    below, fraction = divmod(0.75 * (len(values) - 1), 1)
    below = int(below)
    values.partition(below)
    above = values[below + 1 :].min() if fraction else values[below]
    return values[below] + fraction * (above - values[below])


def _central(
    keys: np.ndarray, trim: float, p: np.ndarray, q: np.ndarray, *, by_ratio: bool
) -> np.ndarray:
    """What is left after trimming each tail by rank, where ties share their mean rank."""
    first = int(len(keys) * trim)
    last = len(keys) - 1 - first
    rest = np.partition(keys, first)[first:]
    low = rest[0]
    rest.partition(last - first)
    high = rest[last - first]

    is_kept = (keys > low) & (keys < high)
    for cut in (low, high):
        is_below = keys < cut * (1 - _NEAR)
        near = np.flatnonzero(~is_below & (keys <= cut * (1 + _NEAR)))
        ranks = np.count_nonzero(is_below) + _mean_ranks(p, q, near, by_ratio)
        is_kept[near] = (ranks >= first) & (ranks <= last)
    return is_kept


@compiled
def _shared_genes(
    counts: np.ndarray, size: float, reference_shares: np.ndarray, out: np.ndarray
) -> int:
    """Write p, q, p / q and p q of the genes with reads in both, and return their number."""
    n = 0
    for gene in range(len(counts)):
        # Writing every gene and counting only some avoids a branch that cannot be predicted.
        out[0, n] = counts[gene]
        out[1, n] = reference_shares[gene]
        n += (counts[gene] > 0) & (reference_shares[gene] > 0)
    for gene in range(n):
        out[0, gene] /= size
        out[2, gene] = out[0, gene] / out[1, gene]
        out[3, gene] = out[0, gene] * out[1, gene]
    return n


@compiled
def _mean_ranks(p: np.ndarray, q: np.ndarray, genes: np.ndarray, by_ratio: bool) -> np.ndarray:
    """The ranks of some genes among themselves, from 0, by M or else by A.

    The logarithm is the C library's, as in R, and not NumPy's, which varies with the processor.
    The genes differ only by rounding, so there are few distinct values to go through.
    """
    logs = np.empty(len(genes))
    for i, gene in enumerate(genes):
        if by_ratio:
            logs[i] = math.log2(p[gene] / q[gene])
        else:
            logs[i] = math.log2(p[gene]) + math.log2(q[gene])
    ranks = np.full(len(genes), -1.0)
    for i in range(len(genes)):
        if ranks[i] >= 0:
            continue
        rank = -0.5
        for other in logs:
            rank += (other < logs[i]) + 0.5 * (other == logs[i])
        for j in range(i, len(genes)):
            if logs[j] == logs[i]:
                ranks[j] = rank
    return ranks


@compiled
def _weighted_mean_m(
    p: np.ndarray, q: np.ndarray, genes: np.ndarray, size: float, reference_size: float
) -> float:
    weighted_sum = 0.0
    total_weight = 0.0
    for gene in genes:
        variance = (1 / p[gene] - 1) / size + (1 / q[gene] - 1) / reference_size
        weighted_sum += math.log2(p[gene] / q[gene]) / variance
        total_weight += 1 / variance
    return weighted_sum / total_weight
