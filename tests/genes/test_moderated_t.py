import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import f_classif
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from skoutlierprob.genes import ModeratedTSelector


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    y = np.tile([0, 1], 6)
    X = rng.normal(size=(12, 300)) * rng.lognormal(0, 0.4, 300)
    X[y == 1, :3] += [10, -20, 15]
    return X, y


def named(X):
    genes = ["NA", "001", "=1+1", *(f"g{i}" for i in range(3, X.shape[1]))]
    return pd.DataFrame(X, [f"s{i}" for i in range(len(X))], genes)


def test_support_is_the_head_of_one_stable_ranking(data):
    X, y = data
    X = np.column_stack([X[:, :10], np.ones((12, 4)), X[:, :10]])
    selector = ModeratedTSelector().fit(X, y)
    order = np.argsort(-selector.scores_, kind="stable")
    for k in range(1, 27):
        assert_array_equal(selector.set_params(k=k).get_support(indices=True), np.sort(order[:k]))
        assert_array_equal(selector.transform(X), X[:, np.sort(order[:k])])
    assert selector.set_params(k="all").get_support().all()


@pytest.mark.parametrize("trend", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_constant_genes_rank_last(data, trend, weighted):
    X, y = data
    X[:, :2] = [0.1, 1e6 / 3]
    X[:, 2] = np.repeat(np.arange(6), 2)  # varies, but with equal class means
    weights = np.random.default_rng(0).uniform(1, 2, X.shape) if weighted else None
    selector = ModeratedTSelector(298, trend=trend).fit(X, y, weights)
    assert_array_equal(np.flatnonzero(~selector.get_support()), [0, 1])
    assert_array_equal(selector.t_[:2], 0)
    assert_array_equal(selector.pvalues_[:2], 1)
    assert np.isfinite(selector.scores_).all()


@pytest.mark.parametrize("trend", [False, True])
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("n_genes", [1, 2, 40])
def test_no_residual_variance_at_all(n_genes, n_classes, trend):
    y = np.arange(6) % n_classes
    X = np.ones((6, n_genes))
    assert_array_equal(ModeratedTSelector(trend=trend).fit(X, y).pvalues_, 1)
    X[:, -1] = y
    selector = ModeratedTSelector(1, trend=trend).fit(X, y)
    assert selector.get_support()[-1]
    assert selector.pvalues_[-1] < 1e-6


def test_ranking_follows_the_statistic_when_pvalues_underflow():
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 50))
    X[:, :3] += np.outer(y, [1e3, -1e5, 1e4])
    table = ModeratedTSelector().fit(X, y).top_table(3)
    assert list(table.index) == [1, 2, 0]
    assert (table["pvalue"] == 0).all()


def test_a_lone_gene_gets_the_ordinary_f(data):
    X, y = data[0][:, :1], np.arange(12) % 3
    selector = ModeratedTSelector().fit(X, y)
    assert_allclose([selector.scores_, selector.pvalues_], f_classif(X, y))


@pytest.mark.parametrize(
    "change",
    [
        lambda X: X * 1e-8,
        lambda X: X * 1e8,
        lambda X: X + 1e12,
        lambda X: X.astype(np.float32),
        lambda X: X.astype(int),
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: np.broadcast_to(X, X.shape),  # read-only
        np.asfortranarray,
        np.ndarray.tolist,
        named,
    ],
)
def test_scale_offset_type_and_layout_do_not_matter(data, change):
    X, y = np.round(data[0] * 100), data[1]
    changed = change(X.copy())
    t = ModeratedTSelector().fit(changed, y).t_
    assert_allclose(t, ModeratedTSelector().fit(X, y).t_, rtol=1e-10, atol=1e-12)
    assert_array_equal(changed, change(X))


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, named])
def test_fit_does_not_copy_the_matrix(layout):
    X, y = layout(np.random.default_rng(0).normal(size=(400, 1000))), np.arange(400) % 2
    ModeratedTSelector().fit(X, y)
    tracemalloc.start()
    ModeratedTSelector().fit(X, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.size


@pytest.mark.parametrize(
    ("relabel", "sign"),
    [
        (lambda y: y == 1, 1),
        (lambda y: np.where(y, "case", "control"), -1),
        (lambda y: pd.Series(pd.Categorical.from_codes(y, ["a", "b", "unused"])), 1),
    ],
)
def test_t_is_the_second_sorted_class_minus_the_first(data, relabel, sign):
    X, y = data
    selector = ModeratedTSelector().fit(X, relabel(y))
    assert list(selector.classes_) == sorted(set(relabel(y)))
    assert_allclose(selector.t_, sign * ModeratedTSelector().fit(X, y).t_)
    assert np.sign(selector.t_[0]) == sign


def test_top_table(data):
    X, y = named(data[0]), data[1]
    selector = ModeratedTSelector(k=1).fit(X, y)
    table = selector.top_table()
    assert set(table.index[:3]) == {"NA", "001", "=1+1"}
    assert table["t"].abs().is_monotonic_decreasing
    assert_allclose(table["log_fold_change"], (X[y == 1].mean() - X[y == 0].mean())[table.index])
    assert_allclose(table["average_expression"], X.mean()[table.index])
    steps = table["pvalue"] * 300 / np.arange(1, 301)
    assert_allclose(table["adjusted_pvalue"], steps[::-1].cummin()[::-1])
    pd.testing.assert_frame_equal(selector.top_table(5), table.head(5))


def test_top_table_for_more_classes_and_numbered_genes(data):
    X, y = pd.DataFrame(data[0], columns=range(1000, 1300)), np.tile(["a", "b", "c"], 4)
    selector = ModeratedTSelector().fit(X, y)
    table = selector.top_table().sort_index()
    assert_array_equal(table.index, X.columns)
    assert_allclose(table["log_fold_change_c"], X[y == "c"].mean() - X[y == "a"].mean())
    assert_array_equal(table["F"], selector.scores_)
    assert not hasattr(selector, "t_")


def test_names_survive_set_output_and_pickling(data):
    X, y = named(data[0]), data[1]
    selector = ModeratedTSelector(3).set_output(transform="pandas").fit(X, y)
    copy = pickle.loads(pickle.dumps(selector))
    pd.testing.assert_frame_equal(copy.transform(X), X.iloc[:, :3])
    assert_array_equal(copy.pvalues_, selector.pvalues_)
    with pytest.raises(ValueError, match="same order"):
        selector.transform(X.iloc[:, ::-1])


def test_nothing_is_learned_from_noise():
    X, y = np.random.default_rng(0).normal(size=(40, 5000)), np.arange(40) % 2
    model = make_pipeline(ModeratedTSelector(), SVC(kernel="linear"))
    assert 0.3 < cross_val_score(model, X, y).mean() < 0.7


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("row", [0, 4])
def test_non_finite_values_are_named(data, value, row):
    X, y = named(data[0]), data[1]
    selector = ModeratedTSelector().fit(X, y)
    X.iloc[row, 7] = value
    for call in (lambda: selector.transform(X), lambda: selector.fit(X, y)):
        with pytest.raises(ValueError, match=f"sample 's{row}', gene 'g7'"):
            call()


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.arange(12), "no residual degrees of freedom"),
        (["a"] * 12, "only one class, 'a'"),
        (["a", "b", None] * 4, "missing .* sample 's2'"),
        (None, "requires y"),
    ],
)
def test_bad_labels(data, y, message):
    with pytest.raises(ValueError, match=message):
        ModeratedTSelector().fit(named(data[0]), y)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda w: w.T, "samples × genes"),
        (lambda w: w.iloc[:, 0], "samples × genes"),
        (lambda w: w.iloc[::-1], "list their samples differently"),
        (lambda w: w.iloc[:, ::-1], "list their genes differently"),
        (lambda w: w.assign(g5=0), "positive .* sample 's0', gene 'g5'"),
        (lambda w: w.assign(g5=np.nan), "positive .* sample 's0', gene 'g5'"),
    ],
)
def test_bad_weights(data, change, message):
    X, y = data
    with pytest.raises(ValueError, match=message):
        ModeratedTSelector().fit(named(X), y, change(named(np.ones(X.shape))))


@pytest.mark.parametrize("params", [{"k": 0}, {"k": 2.5}, {"k": "best"}, {"trend": "yes"}])
def test_bad_parameters(data, params):
    with pytest.raises(ValueError, match=f"^{next(iter(params))}.* must be"):
        ModeratedTSelector(**params).fit(*data)


def test_overflow_is_an_error(data):
    with pytest.raises(ValueError, match="overflow"):
        ModeratedTSelector().fit(data[0] * 1e200, data[1])


def test_unfitted():
    with pytest.raises(NotFittedError):
        ModeratedTSelector().top_table()
