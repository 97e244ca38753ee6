"""A random forest without the per-tree overhead that dominates at small sample sizes."""

from collections.abc import Iterator, Sequence
from math import isqrt, log2
from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from .._kernels.trees.random_forest import ForestGrower
from .._kernels.trees.voting import Trees, count_votes, forms_trees
from .._seeding import as_seed
from .._validation import check_count, check_per_sample
from ._base import ProbabilityClassifier, Training
from ._stored_arrays import StoredArrays, damaged


class SmallSampleForest(ProbabilityClassifier):
    """Breiman's random forest, fast for up to a few thousand samples.

    It is the model of :class:`~sklearn.ensemble.RandomForestClassifier`: fully grown Gini trees
    on bootstrap resamples, each with one vote. A threshold is a round number near the middle of
    the gap between two samples, since exact midpoints would give their values away.

    Parameters
    ----------
    n_estimators : int, default=500
        Number of trees.
    max_features : {"sqrt", "log2"}, int, float or None, default="sqrt"
        Genes tried at each node: a rule, a number, a share, or None for all.
    class_weight : "balanced", dict or None, default=None
        Each tree resamples a random part of each class, whose share is that class's weight over
        the largest weight. With "balanced", a tree sees on average as many samples of each class
        as the smallest has.
    random_state : int, RandomState or None, default=None
        Seed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        Class labels.
    feature_importances_ : ndarray of shape (n_features_in_,)
        Each gene's share of the forest's total decrease in Gini impurity.
    trees_ : Trees
        The nodes of all trees, as flat arrays.
    n_features_in_ : int
        Number of genes seen in `fit`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Gene names, when `X` has them.

    Examples
    --------
    >>> from skoutlierprob.classifiers import SmallSampleForest
    >>> X, y = [[0], [1], [2], [7], [8], [9]], list("aaabbb")
    >>> forest = SmallSampleForest(random_state=0).fit(X, y)
    >>> forest.predict([[3], [6]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        max_features: Any = "sqrt",
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the trees.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_genes)
            Training samples.
        y : array-like of shape (n_samples,)
            Classes.
        sample_weight : array-like of shape (n_samples,), default=None
            Each sample's relative chance to be drawn for a tree.

        Returns
        -------
        self
            The fitted forest.
        """
        training = self._check_training(X, y)
        if sample_weight is not None:
            sample_weight = check_per_sample(sample_weight, X, "sample_weight").astype(float)
            if sample_weight.min() < 0 or not 0 < sample_weight.sum() < np.inf:
                raise ValueError("sample_weight must be finite, not negative and not all zero.")
        next(self._fit_path(training, [self.n_features_in_], sample_weight))
        return self

    def _fit_path(
        self, training: Training, counts: Sequence[int], sample_weight: np.ndarray | None = None
    ) -> Iterator[None]:
        chances = np.ones(len(training.labels)) if sample_weight is None else sample_weight
        admissions = training.weights[training.labels] / training.weights.max()
        grower = ForestGrower(
            training.values,
            training.labels,
            chances,
            admissions,
            n_trees=check_count(self.n_estimators, "n_estimators"),
            seed=as_seed(self.random_state),
        )
        for count in counts:
            # Genes are drawn by their place in the user's matrix, as in a fit to these alone.
            genes = training.columns[:count].argsort()
            self.trees_, gains = grower.grow(genes, self._n_tried(count))
            self.feature_importances_ = gains / (gains.sum() or 1.0)
            yield

    def _n_tried(self, n_genes: int) -> int:
        rule = self.max_features
        if rule is None:
            return n_genes
        if rule == "sqrt":
            return isqrt(n_genes)
        if rule == "log2":
            return max(1, int(log2(n_genes)))
        if isinstance(rule, Integral):
            return min(check_count(rule, "max_features"), n_genes)
        if isinstance(rule, Real) and 0 < float(rule) <= 1:
            return max(1, int(float(rule) * n_genes))
        raise ValueError(
            f"max_features must be 'sqrt', 'log2', None, a count or a share, not {rule!r}."
        )

    def _probabilities(self, values: np.ndarray) -> np.ndarray:
        return count_votes(self.trees_, values, len(self.classes_)) / len(self.trees_.roots)

    def _export(self) -> dict[str, np.ndarray]:
        return {
            "roots": self.trees_.roots.astype(np.int32),
            "children": self.trees_.children.astype(np.int32),
            "genes": self.trees_.genes.astype(np.int32),
            "thresholds": self.trees_.thresholds.copy(),
            "importances": self.feature_importances_.copy(),
        }

    def _restore(self, stored: StoredArrays) -> None:
        self.feature_importances_ = stored.numbers("importances", (self.n_features_in_,))
        thresholds = stored.numbers("thresholds", (None,))
        n_nodes = len(thresholds)
        self.trees_ = Trees(
            roots=stored.positions("roots", (None,), n_nodes),
            children=stored.positions("children", (n_nodes, 2), n_nodes),
            genes=stored.positions("genes", (n_nodes,), self.n_features_in_),
            thresholds=thresholds,
        )
        if not forms_trees(self.trees_, len(self.classes_)):
            raise damaged("the nodes of its forest do not form trees")
