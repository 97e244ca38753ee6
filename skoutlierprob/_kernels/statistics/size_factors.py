"""Each sample's size against the cohort's average profile, and the least that it can measure.

The size of sample i is a trimmed mean of M-values (Robinson and Oshlack 2010),

    log s_i = the mean of the middle half of log(x_ig / r_g) over the anchor genes g,

where r is the geometric mean profile of the training samples in parts per million, so that
x / s is in parts per million too. Unlike edgeR's TMM (`limma/tmm.py`), this takes no weights from
the counts, and so gives the same result in any unit, and it keeps no sample as a reference.

All matrices are samples × genes, with no negative value, and with zeros for gaps.
"""

import math

import numpy as np

MILLION = 1e6

# The anchors are the most abundant genes, where sampling noise is least. With 2,000 the standard
# error of a size is about 1%, and sorting their ratios costs less than taking the logs.
_MOST_ANCHORS = 2000
# An anchor is detected in this share of the samples: leaving out a shallow library's zeros would
# overstate its size.
_DETECTED_SHARE = 0.9
# If fewer genes are detected so often, this many of the most often detected serve.
_FEWEST_ANCHORS = 20
# Where a sample lacks anchors, its weak ones are those that chance raised above zero. So only its
# strongest are used: the share that it has, to this power. Set on libraries thinned at random.
_TRUST_POWER = 2


def average_profile(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The anchor genes' positions and natural logs in parts per million, highest first."""
    totals = values.sum(axis=1)
    has_signal = totals > 0
    weights = np.divide(1, totals, out=np.zeros_like(totals), where=has_signal)
    mean_shares = weights @ values
    candidates = np.sort(np.argsort(-mean_shares, kind="stable")[:_MOST_ANCHORS])

    logs = values.take(candidates, axis=1)[has_signal].astype(np.float64, copy=False)
    logs[logs == 0] = np.nan
    np.log(logs, out=logs)
    n_detected = np.isfinite(logs).sum(axis=0)
    among_the_best = np.sort(n_detected)[-_FEWEST_ANCHORS:][0]
    is_anchor = n_detected >= max(1, min(_DETECTED_SHARE * len(logs), among_the_best))
    logs -= np.log(totals[has_signal, None] / MILLION)
    levels = np.nansum(logs, axis=0)[is_anchor] / n_detected[is_anchor]
    order = np.argsort(-levels, kind="stable")
    return candidates[is_anchor][order], levels[order]


def trimmed_sizes(values: np.ndarray, anchors: np.ndarray, anchor_logs: np.ndarray) -> np.ndarray:
    """Each sample's size, whatever the other samples are. Without anchors its total decides."""
    profile = np.exp(anchor_logs)
    # Fetching the anchors in the order of the memory, and then reordering them, is faster.
    in_memory_order, back = np.unique(anchors, return_inverse=True)
    sizes = np.empty(len(values))
    for row, sample in enumerate(values):
        ratios = sample[in_memory_order][back] / profile
        ratios = ratios[ratios > 0]
        if not len(ratios):
            sizes[row] = sample.sum() / MILLION
            continue
        trusted_share = (len(ratios) / len(anchors)) ** _TRUST_POWER
        ratios = ratios[: max(_FEWEST_ANCHORS, round(trusted_share * len(ratios)))]
        ratios.sort()
        quarter = len(ratios) // 4
        middle = ratios[quarter : len(ratios) - quarter]
        sizes[row] = math.exp(np.log(middle).sum() / len(middle))
    return sizes


def resolutions(values: np.ndarray, has_zeros: np.ndarray) -> np.ndarray:
    """The least value that each sample tells from zero: one read, if these were counts.

    That is its smallest positive value. It is 0 for a sample with no zeros, or with nothing else.
    """
    # The bits of positive floats sort as the floats do. Taking 1 off wraps zero around to the top,
    # which is several times faster than selecting the positive values.
    bits = values.view(f"u{values.itemsize}")
    smallest = np.zeros(len(values))
    for row in np.flatnonzero(has_zeros):
        smallest[row] = values[row, (bits[row] - 1).argmin()]
    return smallest
