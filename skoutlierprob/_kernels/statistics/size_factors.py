"""Each sample's size against the cohort's average profile, and the pseudo-count for its zeros.

The size of sample i is a trimmed mean of M-values (Robinson and Oshlack 2010),

    log s_i = the mean of the middle half of log(x_ig / r_g) over the anchor genes g,

where r is the geometric mean profile of the training samples in parts per million, so that
x / s is in parts per million too. Unlike edgeR's TMM (`limma/tmm.py`), this takes no weights from
the counts, and so gives the same result in any unit, and it keeps no sample as a reference.

All matrices are samples × genes, with no negative value, and with zeros for gaps.
"""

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

    logs = values[np.ix_(has_signal, candidates)].astype(np.float64, copy=False)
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
    sizes = np.empty(len(values))
    for row, sample in enumerate(values):
        anchor_values = sample[anchors]
        detected = np.flatnonzero(anchor_values)
        if not len(detected):
            sizes[row] = sample.sum() / MILLION
            continue
        trusted_share = (len(detected) / len(anchors)) ** _TRUST_POWER
        trusted = detected[: max(_FEWEST_ANCHORS, round(trusted_share * len(detected)))]
        ratios = np.sort(np.log(anchor_values[trusted], dtype=np.float64) - anchor_logs[trusted])
        quarter = len(ratios) // 4
        sizes[row] = np.exp(ratios[quarter : len(ratios) - quarter].mean())
    return sizes


def resolution(per_million: np.ndarray, has_zeros: np.ndarray) -> float:
    """The least value that most samples can tell from zero: one read, if these were counts.

    It is the upper quartile of the samples' smallest positive values, where a sample without
    zeros counts as 0. So up to a quarter of the libraries can fail without raising it.
    """
    smallest = np.zeros(len(per_million))
    for row in np.flatnonzero(has_zeros):
        sample = per_million[row]
        # Lifting the zeros to the top is several times faster than selecting the others.
        smallest[row] = (sample + (sample == 0) * sample.max()).min()
    return float(np.quantile(smallest, 0.75, method="lower"))
