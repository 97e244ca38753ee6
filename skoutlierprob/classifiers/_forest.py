"""A random forest without the per-tree overhead that dominates at small sample sizes."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from .._kernels.trees.random_forest import forest_probabilities, grow_forest
from .._seeding import as_seed
from .._validation import check_count, check_per_sample
from ._base import ProbabilityClassifier


class SmallSampleForest(ProbabilityClassifier):
    """Breiman's random forest, fast for up to a few thousand samples.

    It is the model of :class:`~sklearn.ensemble.RandomForestClassifier`: fully grown Gini trees
    on bootstrap resamples, with thresholds halfway between neighbouring values.

    Parameters
    ----------
    n_estimators : int, default=500
        Number of trees.
    max_features : {"sqrt", "log2"}, int, float or None, default="sqrt"
        Genes tried at each node: a rule, a number, a share, or None for all.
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
        self, n_estimators: int = 500, *, max_features: Any = "sqrt", random_state: Any = None
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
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
        """
        n_trees = check_count(self.n_estimators, "n_estimators")
        values, labels = self._check_training(X, y)
        chances = np.ones(len(labels))
        if sample_weight is not None:
            chances = check_per_sample(sample_weight, X, "sample_weight").astype(float)
            if chances.min() < 0 or not 0 < chances.sum() < np.inf:
                raise ValueError("sample_weight must be finite, not negative and not all zero.")
        n_tried, seed = self._n_tried(), as_seed(self.random_state)
        self.trees_ = grow_forest(
            values, labels, len(self.classes_), chances, n_trees, n_tried, seed
        )
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The mean over trees of the class shares in each sample's leaf."""
        values = self._check_new(X)
        return forest_probabilities(self.trees_, values)

    @property
    def feature_importances_(self) -> np.ndarray:
        _, child, gene, _, class_weights = self.trees_
        purity = np.square(class_weights, dtype=float).sum(axis=1) / class_weights.sum(axis=1)
        split = np.flatnonzero(child != np.arange(len(child)))
        gains = purity[child[split]] + purity[child[split] + 1] - purity[split]
        return np.bincount(gene[split], gains, self.n_features_in_) / (gains.sum() or 1.0)

    def _n_tried(self) -> int:
        rule, n_genes = self.max_features, self.n_features_in_
        if isinstance(rule, Integral):
            return check_count(rule, "max_features")
        if isinstance(rule, Real) and 0 < float(rule) <= 1:
            return max(1, int(rule * n_genes))
        if rule in ("sqrt", "log2", None):
            return max(
                1, int({"sqrt": np.sqrt(n_genes), "log2": np.log2(n_genes), None: n_genes}[rule])
            )
        raise ValueError(
            f"max_features must be 'sqrt', 'log2', None, a count or a share, not {rule!r}."
        )
