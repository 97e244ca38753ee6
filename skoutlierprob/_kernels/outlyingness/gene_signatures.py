"""Held-out scores of samples on each class's best 2, 4, 8, ... genes.

A ridge on all genes misses classes that differ in only a few. So each fold of the samples is also
scored by diagonal LDA of one class against the rest, on the genes that the other folds rank best.
With class mean a, the other samples' mean b and pooled variance v, a sample scores

    Σ (x - b) (a - b) / v  /  Σ (a - b)² / v,

which is about 1 in the class and 0 outside it.
"""

import numpy as np

from ..linalg.geometry import Geometry
from ..statistics.medians import median
from .comparison_plan import Plan

_SIZES = 2 ** np.arange(1, 11)
_N_FOLDS = 10
# The share of the typical variance that keeps a nearly constant gene from ranking first.
_VARIANCE_FLOOR = 0.5


class SignatureScorer:
    """Scores a cohort for its classes, again and again as fewer samples are trusted."""

    def __init__(self, geometry: Geometry, plan: Plan) -> None:
        self.geometry = geometry
        self.indicators = (plan.labels[:, None] == plan.classes).astype(float)
        self.sizes = np.unique(np.minimum(_SIZES, geometry.n_genes))
        self.folds = _deal_folds(plan)
        self.fold_sums = [self._sums(rows) for rows in self.folds]

    def scores(self, trusted: np.ndarray) -> np.ndarray:
        """Samples × classes × signature sizes; zero for samples of other classes."""
        parts = [
            sums - self._sums(rows[~trusted[rows]]) if not trusted[rows].all() else sums
            for rows, sums in zip(self.folds, self.fold_sums, strict=True)
        ]
        total = np.sum(parts, axis=0)
        scores = np.zeros((*self.indicators.shape, len(self.sizes)))
        for rows, part in zip(self.folds, parts, strict=True):
            counts = trusted @ self.indicators - trusted[rows] @ self.indicators[rows]
            scores[rows] = self._score_fold(rows, total - part, counts)
        return scores

    def _sums(self, rows: np.ndarray) -> np.ndarray:
        """Each class's sums of the genes, and in a last row the sums of squares of all."""
        centred = self.geometry.values[rows] - self.geometry.centre
        squares = np.einsum("ij,ij->j", centred, centred)
        return np.vstack([self.indicators[rows].T @ centred, squares])

    def _score_fold(self, rows: np.ndarray, sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
        class_sums, squares = sums[:-1], sums[-1]
        means = class_sums / np.maximum(counts, 1)[:, None]
        variances = np.maximum(squares - np.einsum("cg,cg->g", class_sums, means), 0)
        variances += _VARIANCE_FLOOR * median(variances) + 1e-9 * squares.mean() + 1e-300
        total = class_sums.sum(axis=0)

        scores = np.zeros((len(rows), len(counts), len(self.sizes)))
        for column in range(len(counts)):
            if column == 1 and len(counts) == 2:  # The second of two is the first one's mirror.
                scores[:, 1] = 1 - scores[:, 0]
                break
            rest = (total - class_sums[column]) / max(counts.sum() - counts[column], 1)
            differences = means[column] - rest
            merits = differences**2 / variances
            best = np.argpartition(-merits, self.sizes[-1] - 1)[: self.sizes[-1]]
            best = best[np.argsort(-merits[best], kind="stable")]
            offsets = self.geometry.values[np.ix_(rows, best)] - self.geometry.centre[best]
            terms = (offsets - rest[best]) * (differences[best] / variances[best])
            full_scale = np.maximum(merits[best].cumsum(), 1e-300)
            scores[:, column] = (terms.cumsum(axis=1) / full_scale)[:, self.sizes - 1]
        return scores


def _deal_folds(plan: Plan) -> list[np.ndarray]:
    """Deal whole groups to the folds in turn, class after class, so that the folds are alike."""
    rows = np.concatenate([plan.members[label] for label in plan.classes])
    _, first_places, inverse = np.unique(plan.groups[rows], return_index=True, return_inverse=True)
    folds = first_places.argsort().argsort()[inverse] % _N_FOLDS
    return [rows[folds == fold] for fold in range(folds.max() + 1)]
