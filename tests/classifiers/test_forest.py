import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from skoutlierprob import ModeratedTSelector, Voom
from skoutlierprob.classifiers import SmallSampleForest


def gap_over_seed_noise(X, y, n_trees=150, n_seeds=5):
    """How far our probabilities lie from scikit-learn's, over how far its seeds lie apart."""
    ours, theirs = (
        [
            kind(n_trees, random_state=seed).fit(X[::2], y[::2]).predict_proba(X[1::2])
            for seed in range(n_seeds)
        ]
        for kind in (SmallSampleForest, RandomForestClassifier)
    )
    between = [np.mean((a - b) ** 2) for a in ours for b in theirs]
    within = [np.mean((a - b) ** 2) for a in theirs for b in theirs if a is not b]
    return np.sqrt(np.mean(between) / np.mean(within))


@pytest.mark.parametrize("load", [load_wine, load_digits])  # Digits are full of ties and constants.
def test_probabilities_match_scikit_learns_forest(load):
    X, y = load(return_X_y=True)
    assert gap_over_seed_noise(X[:200], y[:200]) < 1.15


def test_probabilities_match_on_tied_expression_data(real_data):
    counts, sheet = real_data("cervical_mirna")
    chosen = ModeratedTSelector(300).fit(Voom(0).fit_transform(counts), sheet["class"])
    assert gap_over_seed_noise(counts.to_numpy()[:, chosen.get_support()], sheet["class"]) < 1.2


@pytest.mark.parametrize("seed", range(12))
def test_the_root_split_is_the_best_of_all_genes(seed):
    rng = np.random.default_rng(seed)
    n_classes = 2 + seed % 3

    X, y = rng.normal(size=(60, 37)).round(1), np.arange(60) % n_classes
    # With each sample in a class of its own, the root shows the resample of this seed.
    copies = SmallSampleForest(1, random_state=seed).fit(X, np.arange(60)).trees_.class_weights[0]
    trees = SmallSampleForest(1, max_features=None, random_state=seed).fit(X, y).trees_
    stump = DecisionTreeClassifier(max_depth=1).fit(X, y, sample_weight=copies).tree_
    sides = trees.class_weights[1:3]
    impurity = 60 - ((sides**2).sum(axis=1) / sides.sum(axis=1)).sum()
    assert impurity == pytest.approx(stump.impurity[1:] @ stump.weighted_n_node_samples[1:])
    goes_left = X[:, trees.gene[0]] <= trees.threshold[0]
    assert_array_equal(np.bincount(y, copies * goes_left), sides[0])


def test_inseparable_rows_give_their_class_shares():
    forest = SmallSampleForest(2000, random_state=0).fit(np.ones((8, 3)), [0] * 6 + [1] * 2)
    assert_allclose(forest.predict_proba(np.ones((1, 3))), [[0.75, 0.25]], atol=0.02)


def test_weights_are_chances_to_be_drawn():
    forest = SmallSampleForest(2000, random_state=0)
    forest.fit(np.ones((4, 1)), list("abcd"), sample_weight=[0, 1, 3, 0])
    assert_allclose(forest.predict_proba([[1]]), [[0, 0.25, 0.75, 0]], atol=0.02)


def test_importances_find_the_informative_gene():
    X = np.random.default_rng(0).normal(size=(100, 10))
    importances = SmallSampleForest(random_state=0).fit(X, X[:, 4] > 0).feature_importances_
    assert importances.sum() == pytest.approx(1)
    assert importances[4] > 0.5


@pytest.mark.parametrize("bad", [{"n_estimators": 0}, {"max_features": "half"}])
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        SmallSampleForest(**bad).fit(np.eye(4), [0, 0, 1, 1])
