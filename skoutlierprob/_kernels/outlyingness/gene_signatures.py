"""Held-out scores of samples on each class's best 2, 4, 8, ... genes.

A ridge on all genes misses classes that differ in only a few. So each fold of the samples is also
scored by diagonal LDA of one class against the rest, on the genes that the other folds rank best.
With the class's mean a, the other samples' mean b and the pooled variance v, a sample scores

    Σ (x - b) (a - b) / v  /  Σ (a - b)² / v,

which is about 1 in the class and 0 outside it.
"""

import numpy as np

from ..cohort.sample_order import renumber
from ..linalg.geometry import Geometry
from ..statistics.medians import median
from .comparison_plan import Plan

_SIZES = 2 ** np.arange(1, 11)
_N_FOLDS = 10
# The share of the typical variance that keeps a nearly constant gene from ranking first.
_VARIANCE_FLOOR = 0.5
_NEGLIGIBLE = 1e-12


class SignatureScorer:
    """Scores a cohort again and again, as fewer of its `usable` samples are trusted."""

    def __init__(self, geometry: Geometry, plan: Plan, usable: np.ndarray) -> None:
        self.geometry = geometry
        self.usable = usable
        self.indicators = (plan.labels[:, None] == plan.classes).astype(float)
        self.sizes = np.unique(np.minimum(_SIZES, geometry.n_genes))
        self.folds = _deal_folds(plan)
        self.fold_sums = [self._sums(rows[usable[rows]]) for rows in self.folds]

    def scores(self, trusted: np.ndarray) -> np.ndarray:
        """Samples × judged classes × signature sizes; zero for samples of other classes."""
        dropped = self.usable & ~trusted
        fold_sums = []
        for rows, sums in zip(self.folds, self.fold_sums, strict=True):
            if dropped[rows].any():
                sums = sums - self._sums(rows[dropped[rows]])
            fold_sums.append(sums)
        total = sum(fold_sums)

        scores = np.zeros((*self.indicators.shape, len(self.sizes)))
        for rows, sums in zip(self.folds, fold_sums, strict=True):
            counts = trusted @ self.indicators - trusted[rows] @ self.indicators[rows]
            scores[rows] = self._score_fold(rows, total - sums, counts)
        return scores

    def _sums(self, rows: np.ndarray) -> np.ndarray:
        """Each class's sums of the genes, and in a last row the sums of squares of all."""
        centred = self.geometry.values[rows].astype(float, copy=False)
        centred -= self.geometry.centre
        squares = np.einsum("ij,ij->j", centred, centred)
        return np.vstack([self.indicators[rows].T @ centred, squares])

    def _score_fold(self, rows: np.ndarray, sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Score some samples from the `sums` and the class `counts` of the others."""
        class_sums = sums[:-1]
        means = class_sums / np.maximum(counts, 1)[:, None]
        variances = np.maximum(sums[-1] - np.einsum("cg,cg->g", class_sums, means), 0)
        variances += _VARIANCE_FLOOR * median(variances) + _NEGLIGIBLE * self.geometry.unit**2
        total = class_sums.sum(axis=0)

        scores = np.zeros((len(rows), len(counts), len(self.sizes)))
        for column in range(len(counts)):
            if column == 1 and len(counts) == 2:
                # The second of two classes is the first one's mirror.
                scores[:, 1] = 1 - scores[:, 0]
            else:
                rest = (total - class_sums[column]) / max(counts.sum() - counts[column], 1)
                scores[:, column] = self._score_class(rows, means[column], rest, variances)
        return scores

    def _score_class(
        self, rows: np.ndarray, own: np.ndarray, rest: np.ndarray, variances: np.ndarray
    ) -> np.ndarray:
        differences = own - rest
        merits = differences**2 / variances
        most = self.sizes[-1]
        best = np.argpartition(-merits, most - 1)[:most]
        best = best[np.argsort(-merits[best], kind="stable")]
        offsets = self.geometry.values[np.ix_(rows, best)] - (self.geometry.centre + rest)[best]
        sums = np.cumsum(offsets * (differences[best] / variances[best]), axis=1)
        full_scales = np.maximum(merits[best].cumsum(), _NEGLIGIBLE)
        return (sums / full_scales)[:, self.sizes - 1]


def _deal_folds(plan: Plan) -> list[np.ndarray]:
    """Deal whole groups to the folds in turn, class after class, so that the folds are alike."""
    rows = np.concatenate([plan.members[label] for label in plan.classes])
    folds = renumber(plan.groups[rows], np.arange(len(rows))) % _N_FOLDS
    return [rows[folds == fold] for fold in range(folds.max() + 1)]
