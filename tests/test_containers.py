"""Every estimator takes AnnData, polars frames, masked arrays and integer ids."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score, permutation_test_score
from sklearn.pipeline import make_pipeline

import skoutlierprob as sop
from skoutlierprob import LogExpression, classifiers

rng = np.random.default_rng(0)
SAMPLES = [f"s{i}" for i in range(24)]
Y = pd.Series(np.tile(["ill", "well"], 12), SAMPLES)
LOGS = pd.DataFrame(rng.normal(8, 1, (24, 30)), SAMPLES, [f"g{i}" for i in range(30)])
LOGS.iloc[::2, :10] += 2
LOGS.iloc[5] += rng.normal(0, 3, 30)
COUNTS = (2**LOGS).round()

QUICK = sop.BootstrapOutlierProbability(n_bootstrap=15, random_state=0)
ESTIMATORS = [
    sop.LogExpression(),
    sop.Voom(),
    sop.ModeratedTSelector(5),
    sop.Bagplot(),
    sop.PCAGrid(),
    QUICK,
    sop.NewSampleGuard(),
    sop.OutlierRemover(QUICK),
    sop.OutlierRemovingClassifier(LogisticRegression(), QUICK),
    sop.DiagnosticModel("dlda", 5, random_state=0),
    classifiers.CompoundCovariate(),
    classifiers.DiagonalLDA(),
    classifiers.PooledLDA(),
    classifiers.PlattSVM(),
    classifiers.SmallSampleForest(n_estimators=10, random_state=0),
]
each_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)


def anndata(X):
    module = pytest.importorskip("anndata")
    return module.AnnData(X.to_numpy(), X.iloc[:, :0], X.T.iloc[:, :0])


def sparse_anndata(X):
    data = anndata(X)
    data.X = pytest.importorskip("scipy.sparse").csr_matrix(data.X)
    return data


def polars(X):
    return pytest.importorskip("polars").DataFrame(X.to_dict("list"))


def polars_with_ids(X):
    return pytest.importorskip("polars").DataFrame({"id": list(X.index), **X.to_dict("list")})


def numbered(data):
    """With integers for the names of samples and genes."""
    data = data.set_axis([int(name[1:]) + 101 for name in data.index])
    if data.ndim == 1:
        return data
    return data.set_axis([int(name[1:]) * 7 + 3 for name in data.columns], axis=1)


def values_for(estimator):
    return COUNTS if isinstance(estimator, sop.Voom) else LOGS


def result(fitted, X):
    """What the estimator is for, as numbers."""
    if hasattr(fitted, "outlier_scores_"):
        return fitted.outlier_scores_
    for method in ("predict_proba", "transform", "pvalues"):
        if hasattr(fitted, method):
            return getattr(fitted, method)(X)
    return fitted.sample_indices_


def fit(estimator, X, y):
    fitted = clone(estimator)
    (fitted.fit_resample if hasattr(fitted, "fit_resample") else fitted.fit)(X, y)
    return fitted


@each_estimator
def test_each_container_gives_a_frames_result_and_names(estimator):
    X = values_for(estimator)
    expected = result(fit(estimator, X, Y), X)
    for container in (anndata, sparse_anndata, polars, polars_with_ids):
        fitted = fit(estimator, container(X), Y)
        assert list(fitted.feature_names_in_) == list(X.columns)
        assert_allclose(result(fitted, container(X)), expected, atol=1e-9)


@each_estimator
def test_integer_ids_are_names(estimator):
    X, y = numbered(values_for(estimator)), numbered(Y)
    fitted = fit(estimator, X, y)
    assert list(fitted.feature_names_in_) == [str(gene) for gene in X.columns]
    if not isinstance(estimator, sop.LogExpression | sop.Voom):  # These do not use y.
        with pytest.raises(ValueError, match="row 0 is 124 in y and 101 in X"):
            fit(estimator, X, y[::-1])

    reordered = X.iloc[:, ::-1]
    if isinstance(estimator, sop.DiagnosticModel):
        assert_allclose(result(fitted, reordered), result(fitted, X))
    elif any(hasattr(fitted, method) for method in ("predict", "transform", "pvalues")):
        with pytest.raises(ValueError, match="same order"):
            result(fitted, reordered)


@each_estimator
def test_a_masked_value_is_a_gap(estimator):
    X = values_for(estimator).to_numpy()
    masked = np.ma.masked_array(X, np.arange(X.size).reshape(X.shape) == 67)
    if isinstance(estimator, sop.LogExpression | sop.DiagnosticModel | sop.NewSampleGuard):
        gappy = masked.filled(np.nan)
        expected = result(fit(estimator, gappy, Y), gappy)
        assert_allclose(result(fit(estimator, masked, Y), masked), expected)
    else:
        with pytest.raises(ValueError, match="NaN at sample 2, gene 7"):
            fit(estimator, masked, Y)


@pytest.mark.parametrize("container", [anndata, polars_with_ids])
def test_results_carry_the_names(container):
    X = container(LOGS)
    for step in ESTIMATORS[:3]:
        step = clone(step).set_output(transform="pandas")
        table = step.fit_transform(container(values_for(step)), Y)
        assert list(table.index) == SAMPLES
        assert set(table.columns) <= set(LOGS.columns)
    found = fit(QUICK, X, Y)
    assert list(found.summary().index) == list(fit(QUICK, LOGS, Y).summary().index)
    assert set(found.explain("s5").index) <= set(LOGS.columns)
    assert list(fit(ESTIMATORS[9], X, Y).assess(X).index) == SAMPLES
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 300)), SAMPLES).add_prefix("g")
    twice = container(pd.concat([wide, (wide[:1] + 0.01).set_axis(["copy"])]))
    assert set(sop.find_replicates(twice).loc[0, ["sample", "other"]]) == {"s0", "copy"}
    with pytest.raises(ValueError, match="list their samples differently"):
        fit(QUICK, X, Y[::-1])


@pytest.mark.parametrize("container", [anndata, polars, polars_with_ids])
def test_evaluation_takes_each_container(container):
    model = make_pipeline(sop.LogExpression(), sop.ModeratedTSelector(5), classifiers.DiagonalLDA())
    cv = sop.RepeatedHoldout(2, random_state=0)
    options = {"classifiers": ["dlda"], "n_genes": 5, "detector": QUICK, "cv": cv}
    for evaluate in (
        lambda X: cross_val_score(model, X, Y, cv=cv, error_score="raise"),
        lambda X: sop.point632_score(model, X, Y, cv=2, random_state=0)[:2],
        lambda X: sop.compare_strategies(X, Y, **options).scores.select_dtypes("number"),
    ):
        assert_allclose(evaluate(container(LOGS)), evaluate(LOGS))


def test_positions_are_no_names():
    selector = sop.ModeratedTSelector()
    expected = selector.fit(LOGS, Y).scores_
    plain = pd.DataFrame(LOGS.to_numpy())
    assert_allclose(selector.fit(plain, Y.set_axis(range(23, -1, -1))).scores_, expected)
    assert not hasattr(selector, "feature_names_in_")


def test_genes_that_sort_to_a_plain_range_are_still_names():
    X = LOGS.set_axis(range(29, -1, -1), axis=1)
    with pytest.raises(ValueError, match="same order"):
        sop.ModeratedTSelector().fit(X, Y).transform(X.sort_index(axis=1))


def test_a_masked_label_is_missing():
    with pytest.raises(ValueError, match=r"y is missing .* sample 's3'"):
        sop.ModeratedTSelector().fit(LOGS, np.ma.masked_array(Y, np.arange(24) == 3))


@pytest.mark.parametrize("named", [lambda data: data, numbered], ids=["text", "integers"])
def test_a_permutation_test_shuffles_labels_but_refuses_misordered_ones(named):
    X, y = named(LOGS), named(Y)
    options = {"cv": sop.RepeatedHoldout(2, random_state=0), "n_permutations": 5}
    model = classifiers.DiagonalLDA()
    score, permuted, _ = permutation_test_score(model, X, y, **options)
    assert_allclose(permuted, permutation_test_score(model, X, y.to_numpy(), **options)[1])
    assert score > permuted.mean() + 0.2
    for evaluate in (permutation_test_score, cross_val_score):
        with pytest.raises(ValueError, match="list their samples differently"):
            evaluate(model, X, y[::-1], cv=3)


@pytest.mark.parametrize("ids", [[101, 205, 7], ["a", "b", "c"]])
def test_polars_ids_may_be_numbers_or_categories(ids):
    polars = pytest.importorskip("polars")
    column = polars.Series("sample_id", ids, polars.Categorical if ids[0] == "a" else None)
    X = polars.DataFrame({"sample_id": column, "TP53": [900, 70, 80], "MYC": [60, 500, 99]})
    logs = LogExpression("counts").set_output(transform="pandas").fit_transform(X)
    assert (logs.index.tolist(), logs.columns.tolist()) == (ids, ["TP53", "MYC"])
