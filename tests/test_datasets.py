import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skoutlierprob import compare_strategies
from skoutlierprob.datasets import make_expression_outliers


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_papers_sizes(n_classes):
    X, y, is_outlier = make_expression_outliers(n_classes, random_state=0)
    assert X.shape == (55 * n_classes, 1000)
    assert_array_equal(np.bincount(y[is_outlier]), [5] * n_classes)
    assert_array_equal(make_expression_outliers(n_classes, as_frame=True, random_state=0)[0], X)


def test_how_many_genes_change():
    X, _, _ = make_expression_outliers(noise=0, outlier_position=0, random_state=0)
    regular, outlier, other_regular, other_outlier = X[[0, 50, 55, 105]]
    assert (regular != other_regular).sum() == 100
    assert (regular != outlier).sum() == (other_regular != other_outlier).sum() == 50


def test_too_few_genes():
    with pytest.raises(ValueError, match="n_genes is 20"):
        make_expression_outliers(n_genes=20)


def test_the_upgrade_step_gives_the_data_of_the_first_release():
    X, _, _ = make_expression_outliers(
        4,
        outlier_position=0,
        shared_shift=False,
        class_effect=0.07,
        outlier_effect=0.5,
        random_state=0,
    )
    assert_allclose(X[[0, 54, -1], 0], [8.288810756863727, 10.527867643299682, 8.986724269196912])
    assert_allclose(X.sum(), 1753757.2302315738, rtol=1e-12)


@pytest.mark.parametrize(
    ("position", "mixtures"),
    [
        (0, [[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
        (0.25, [[0.75, 0.25, 0], [0, 0.75, 0.25], [0.25, 0, 0.75]]),
        (1, [[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
        ("baseline", [[1, 0, 0], [1, 0, 0], [1, 0, 0]]),
    ],
)
def test_where_outliers_start(position, mixtures):
    X, _, _ = make_expression_outliers(
        3, outlier_position=position, outlier_effect=0, noise=0, random_state=0
    )
    assert_allclose(X[50::55], np.array(mixtures) @ X[::55])


@pytest.mark.parametrize("shared", [True, False])
def test_a_shared_shift_changes_the_same_genes_alike(shared):
    X, _, _ = make_expression_outliers(
        outlier_position=0, shared_shift=shared, noise=0, random_state=0
    )
    assert np.allclose(X[50] / X[0], X[105] / X[55]) == shared


def test_a_reading_changes_only_the_outliers():
    X, _, is_outlier = make_expression_outliers(random_state=0)
    moved, _, _ = make_expression_outliers(outlier_position=1, shared_shift=False, random_state=0)
    assert_array_equal((moved != X).any(axis=1), is_outlier)


@pytest.mark.parametrize("position", [-0.1, 1.5, np.nan, "between", None])
def test_an_unknown_position_is_refused(position):
    with pytest.raises(ValueError, match="outlier_position must be a number from 0 to 1"):
        make_expression_outliers(outlier_position=position)


def test_the_default_gives_the_papers_order_of_strategies():
    means = []
    for seed in range(8):
        X, y, known = make_expression_outliers(random_state=seed)
        model = {"classifiers": "svm", "n_genes": 50, "n_repeats": 5, "random_state": seed}
        result = compare_strategies(
            X, y, detector="bagplot", known_outliers=known, strategies="ABC", **model
        )
        means.append(result.scores.groupby("strategy")["accuracy"].mean())
    a, b, c = np.mean(means, axis=0)
    assert b > c > a + 0.01
