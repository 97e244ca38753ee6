from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from skoutlierprob import ModeratedTSelector, Voom
from skoutlierprob.classifiers import SmallSampleForest


def gap_over_seed_noise(X, y, n_trees=50, n_seeds=6):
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


def purity(y, copies, *sides):
    """What a cut maximises: the weight of its sides less their Gini impurity."""
    tallies = [np.bincount(y, copies * side) for side in sides]
    return sum((tally**2).sum() / tally.sum() for tally in tallies)


@pytest.mark.parametrize("seed", range(9))
def test_every_split_is_the_best_of_all_genes_and_every_leaf_is_pure(seed):
    rng = np.random.default_rng(seed)
    n_classes = 2 + seed % 3
    X, y = rng.normal(size=(90, 37)).round(1), np.sort(np.arange(90) % n_classes)
    copies = np.random.default_rng(seed).multinomial(90, np.full(90, 1 / 90))  # The forest's draw.
    forest = SmallSampleForest(1, max_features=None, random_state=seed).fit(X, y)
    roots, children, genes, thresholds = forest.trees_

    waiting, gains = [(roots[0], copies > 0)], np.zeros(37)
    while waiting:
        node, here = waiting.pop()
        if node < n_classes:
            assert set(y[here]) == {node}
            continue
        stump = DecisionTreeClassifier(max_depth=1).fit(X[here], y[here], copies[here])
        theirs, ours = stump.apply(X) == 1, X[:, genes[node]] <= thresholds[node]
        reached = purity(y, copies, here & ours, here & ~ours)
        assert reached == pytest.approx(purity(y, copies, here & theirs, here & ~theirs))
        below, above = X[here & ours, genes[node]].max(), X[here & ~ours, genes[node]].min()
        assert abs(thresholds[node] - (below + above) / 2) <= (above - below) / 8
        gains[genes[node]] += reached - purity(y, copies, here)
        waiting += zip(children[node], [here & ours, here & ~ours], strict=True)
    assert_allclose(forest.feature_importances_, gains / gains.sum(), atol=1e-5)


@pytest.mark.parametrize(("n_classes", "n_new"), [(2, 1), (2, 64), (3, 65), (9, 600), (300, 9)])
def test_votes_equal_those_of_walking_down_each_tree(n_classes, n_new):
    rng = np.random.default_rng(n_new)
    X, y = rng.normal(size=(300, 40)).round(1), np.arange(300) % n_classes
    X[:, :3] = 0  # Genes that no split uses.
    forest = SmallSampleForest(4, random_state=0).fit(X, y)
    roots, children, genes, thresholds = forest.trees_
    new = rng.choice(thresholds, (n_new, 40))
    votes = np.zeros((n_new, n_classes))
    for row, node in product(range(n_new), roots):
        while node >= n_classes:
            node = children[node, int(new[row, genes[node]] > thresholds[node])]
        votes[row, node] += 1
    assert_array_equal(forest.predict_proba(new), votes / 4)


def test_ranks_beyond_sixteen_bits_keep_their_order():
    X = np.arange(33_000.0)[:, None]
    y = (X[:, 0] > 32_900) | (X[:, 0] < 5)
    forest = SmallSampleForest(5, random_state=0).fit(X, y)
    assert_array_equal(forest.predict([[0], [100], [32_800], [32_950]]), [1, 0, 0, 1])


def test_a_node_draws_more_genes_while_all_are_constant():
    X = np.zeros((20, 50))
    X[10:, 31] = 1
    forest = SmallSampleForest(50, max_features=1, random_state=0).fit(X, X[:, 31])
    assert_array_equal(forest.predict_proba(X)[:, 1], X[:, 31])


@pytest.mark.parametrize("pair", [(1, np.nextafter(1, 2)), (-1e308, 1e308), (0, 5e-324)])
def test_thresholds_divide_extreme_values(pair):
    X, y = np.repeat(pair, 10)[:, None], np.repeat([0, 1], 10)
    assert SmallSampleForest(20, random_state=0).fit(X, y).score(X, y) == 1


def test_inseparable_rows_give_their_class_shares():
    forest = SmallSampleForest(10_000, random_state=0).fit(np.ones((8, 3)), [0] * 6 + [1] * 2)
    assert_allclose(forest.predict_proba(np.ones((1, 3))), [[0.75, 0.25]], atol=0.02)


def test_balanced_weights_give_inseparable_classes_even_odds():
    forest = SmallSampleForest(10_000, class_weight="balanced", random_state=0)
    forest.fit(np.ones((114, 3)), [0] * 99 + [1] * 15)
    assert_allclose(forest.predict_proba(np.ones((1, 3))), 0.5, atol=0.02)


def test_weights_are_chances_to_be_drawn():
    forest = SmallSampleForest(10_000, random_state=0)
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
