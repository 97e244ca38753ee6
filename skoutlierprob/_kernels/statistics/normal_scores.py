"""Normal scores of each sample's own gene ranks.

The gene of rank r among p gets the score Φ⁻¹((r - 1/2) / p), and tied genes share the mean of
their scores. So no rising function of a sample's values, such as a log, a change of depth or of
unit, changes its scores. Model files rest on this, so a change needs a new format version.
"""

import numpy as np
from scipy.special import ndtri


def rank_scores(n_genes: int) -> np.ndarray:
    """Give the scores of the ranks 1 to `n_genes`."""
    return ndtri((np.arange(n_genes) + 0.5) / n_genes)


def normal_scores(
    values: np.ndarray, scores_by_rank: np.ndarray, usual_ranks: np.ndarray | None = None
) -> np.ndarray:
    """Score each row on its own, as float32. NaN stays NaN.

    Genes often go missing because they are low, which would move all others down. So a missing
    gene keeps its place in `usual_ranks` (from 0), and the others share out the remaining places.
    """
    scores = np.full(values.shape, np.nan, dtype=np.float32)
    for row, sample in enumerate(np.ascontiguousarray(values)):
        gaps = np.isnan(sample)
        if not gaps.any():
            scores[row] = _share_out(sample, scores_by_rank)
        elif not gaps.all():
            if usual_ranks is None:
                places = rank_scores(int((~gaps).sum()))
            else:
                places = np.delete(scores_by_rank, usual_ranks[gaps])
            scores[row, ~gaps] = _share_out(sample[~gaps], places)
    return scores


def _share_out(sample: np.ndarray, places: np.ndarray) -> np.ndarray:
    order = np.argsort(sample)
    rising = sample[order]
    differs = rising[1:] != rising[:-1]
    if not differs.all():
        starts = np.flatnonzero(np.append(True, differs))
        n_tied = np.diff(starts, append=len(sample))
        places = np.repeat(np.add.reduceat(places, starts) / n_tied, n_tied)
    scores = np.empty(len(sample), dtype=np.float32)
    scores[order] = places
    return scores
