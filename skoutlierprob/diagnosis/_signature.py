"""The genes that a model's classifier uses, and the form in which it sees them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

# The score above which a gene is in the top third of its sample. Lower ranks are mostly background,
# whose order belongs to the platform. Between two leukaemia studies, floors at the top quarter to
# the top half carried well, and lower ones less reliably.
_FLOOR = float(ndtri(2 / 3))
# The floor is used only if each contrast's best genes keep this share of their squared t. Most
# public cohorts keep more; classes that differ in weakly expressed genes keep about 0.6.
_LEAST_STRENGTH_KEPT = 0.8
# Ranks tell expression levels if genes' mean scores hold this share of the scores' variance. It is
# above 0.7 in public cohorts, and under 0.1 in log ratios and other values centred by gene.
_LEAST_VARIANCE_OF_LEVELS = 0.5
# Beyond the largest share of gaps in the training samples, a new sample may lack this much more.
MOST_MISSING = 0.2


class Signature(NamedTuple):
    """The classifier's genes, and how a sample's scores become its input."""

    genes: np.ndarray
    """Positions, in rising order."""
    floor: float
    """Lower scores are raised to this, which may be minus infinity."""
    fillings: np.ndarray
    """What stands in for a gap: the mean of the class means, which favours no class."""
    gap_limits: np.ndarray
    """The largest share of gaps that a sample may have among all genes, and among these."""

    def features(self, scores: np.ndarray) -> np.ndarray:
        """Give the classifier's input."""
        chosen = np.maximum(scores[:, self.genes].astype(np.float64), self.floor)
        return np.where(np.isnan(chosen), self.fillings, chosen)

    def has_too_many_gaps(self, scores: np.ndarray) -> np.ndarray:
        """Tell which samples lack too much for their prediction to be trusted."""
        excess = _gap_shares(scores, self.genes) - self.gap_limits
        return excess.max(axis=1) > 0


def choose_signature(
    scores: np.ndarray, labels: np.ndarray, n_genes: int, *, are_ranks: bool
) -> Signature:
    """Choose the genes, among the highly expressed ones if that costs little signal."""
    gaps = np.isnan(scores)
    means = np.nansum(scores, axis=0) / np.maximum(len(scores) - gaps.sum(axis=0), 1)
    complete = np.where(gaps, means, scores).astype(np.float64)
    floor = -np.inf
    genes, strengths = _best_genes(complete, labels, n_genes)
    if are_ranks and means.var() > _LEAST_VARIANCE_OF_LEVELS:
        high_genes, high_strengths = _best_genes(np.maximum(complete, _FLOOR), labels, n_genes)
        if (high_strengths >= _LEAST_STRENGTH_KEPT * strengths).all():
            floor = _FLOOR
            genes = high_genes

    chosen = pd.DataFrame(np.maximum(complete[:, genes], floor))
    fillings = chosen.groupby(labels).mean().mean().to_numpy()
    gap_limits = _gap_shares(scores, genes).max(axis=0) + MOST_MISSING
    return Signature(genes, floor, fillings, gap_limits)


def _best_genes(
    scores: np.ndarray, labels: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Let each class in turn take its best gene, by moderated t against the other classes.

    Ranking by |t| or F alone can spend nearly all genes on one class's markers, and a sample that
    lacks those is then taken for another class on no evidence. The second result is the mean
    squared t of each contrast's genes.
    """
    from ..genes import ModeratedTSelector  # It loads Numba, which predicting never needs.

    n_classes = labels.max() + 1
    if n_classes == 2:
        t = ModeratedTSelector().fit(scores, labels).t_
        merits = np.array([-t, t])
    else:
        contrasts = (labels == label for label in range(n_classes))
        merits = np.array([ModeratedTSelector().fit(scores, members).t_ for members in contrasts])
    rankings = np.argsort(-merits, axis=1, kind="stable")[:, :count]
    strongest_first = np.argsort(-merits.max(axis=1), kind="stable")
    genes = np.sort(pd.unique(rankings[strongest_first].T.ravel())[:count])

    own_genes = rankings[:, : max(count // n_classes, 1)]
    strengths = (np.take_along_axis(merits, own_genes, axis=1) ** 2).mean(axis=1)
    # Two classes are one contrast, and one of them may have no markers at all.
    return genes, strengths.mean(keepdims=True) if n_classes == 2 else strengths


def _gap_shares(scores: np.ndarray, genes: np.ndarray) -> np.ndarray:
    gaps = np.isnan(scores)
    return np.column_stack([gaps.mean(axis=1), gaps[:, genes].mean(axis=1)])
