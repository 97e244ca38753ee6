import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from skoutlierprob._kernels.limma.lowess import lowess
from skoutlierprob.genes import ModeratedTSelector, Voom

both_normalizations = pytest.mark.parametrize("normalization", [None, "tmm"])
LABELS = np.arange(10) % 2


@pytest.fixture
def counts():
    rng = np.random.default_rng(0)
    means = rng.lognormal(4, 2, 400) * rng.uniform(0.5, 2, (10, 1)) * rng.gamma(5, 0.2, (10, 400))
    means[:, 3] = 0
    return pd.DataFrame(
        rng.poisson(means), [f"s{i}" for i in range(10)], [f"g{i}" for i in range(400)]
    )


def estimated(counts):
    return counts * np.random.default_rng(0).uniform(0.6, 1.2, counts.shape)


def test_filter_and_library_size():
    voom = Voom(min_cpm=2).fit([[999_997, 2, 1], [1_999_997, 0, 3]])
    assert_array_equal(voom.support_, [True, True, False])
    assert_array_equal(voom.get_feature_names_out(), ["x0", "x1"])
    assert_allclose(voom.transform([[9, 0, 500]]), np.log2([[9.5e5, 0.5e5]]))


@both_normalizations
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_sample_does_not_depend_on_its_batch(counts, normalization, order):
    X = np.array(estimated(counts), order=order)
    voom = Voom(normalization=normalization).fit(X[:6])
    assert_array_equal(voom.transform(X), [voom.transform([row])[0] for row in X.tolist()])


@both_normalizations
@pytest.mark.parametrize("dtype", [int, np.float32, float])
def test_fit_transform_equals_transform_and_keeps_the_input(counts, normalization, dtype):
    X = counts.to_numpy().astype(dtype)
    X.flags.writeable = False
    voom = Voom(0, normalization)
    assert_array_equal(voom.fit_transform(X), Voom(0, normalization).fit(counts).transform(counts))
    voom.precision_weights(X, LABELS)
    assert_array_equal(X, counts)


def test_tmm_undoes_a_gene_that_takes_half_the_reads(counts):
    voom = Voom(normalization="tmm").fit(counts)
    sample = counts.iloc[[0]]
    swamped = sample.assign(g0=sample.to_numpy().sum())
    assert_allclose(voom.transform(swamped)[:, 1:], voom.transform(sample)[:, 1:], atol=0.05)
    assert voom.norm_factors_.prod() == pytest.approx(1)


def test_tmm_of_samples_with_no_gene_in_common():
    assert_array_equal(Voom(normalization="tmm").fit([[5, 0], [0, 7]]).norm_factors_, 1)


@both_normalizations
def test_names_survive(counts, normalization):
    voom = Voom(normalization=normalization).set_output(transform="pandas")
    logs = voom.fit_transform(counts)
    weights = voom.precision_weights(counts, LABELS)
    for frame in (logs, weights):
        assert_array_equal(frame.index, counts.index)
        assert_array_equal(frame.columns, counts.columns[voom.support_])
    assert "g3" not in logs
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(voom)).transform(counts), logs)
    assert set(ModeratedTSelector().fit(logs, LABELS, weights).top_table().index) == set(logs)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: row - 1, "Negative values .* sample 's4', gene"),
        (lambda row: row * np.nan, "NaN at sample 's4', gene 'g0'"),
        (lambda row: row * 0, "Sample 's4' has no reads"),
        (lambda row: np.log2(row + 1), "Sample 's4' looks already logged"),
        (lambda row: np.log1p(row), "Sample 's4' looks already logged"),
        (lambda row: np.log2(row / row.sum() * 1e6 + 1), "Sample 's4' looks already logged"),
        (lambda row: np.log10(row / row.sum() * 1e6 + 1), "Sample 's4' looks already logged"),
    ],
)
def test_values_that_are_not_counts(counts, change, message):
    voom = Voom().fit(counts)
    X = counts.astype(float)
    X.loc["s4"] = change(X.loc["s4"])
    for call in (Voom().fit, voom.transform, lambda X: voom.transform(X.loc[["s4"]])):
        with pytest.raises(ValueError, match=message):
            call(X)


def test_a_sample_with_reads_only_in_dropped_genes():
    with pytest.raises(ValueError, match="Sample 0 has no reads in the genes that pass min_cpm"):
        Voom().fit([[5, 7, 0]]).transform([[0, 0, 9]])


@both_normalizations
@pytest.mark.parametrize("top", [3, 10, 25, 1000])
def test_shallow_fractional_counts_are_fine(counts, normalization, top):
    scaled = counts.to_numpy() / counts.to_numpy().max(axis=1, keepdims=True) * top
    for X in (scaled, estimated(np.random.default_rng(0).poisson(scaled))):
        assert np.isfinite(Voom(normalization=normalization).fit_transform(X)).all()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"min_cpm": -1}, "min_cpm must be"),
        ({"min_cpm": np.nan}, "min_cpm must be"),
        ({"min_cpm": "1"}, "min_cpm must be"),
        ({"min_cpm": 1e6}, "No gene reaches"),
        ({"normalization": "TMM"}, "normalization must be"),
    ],
)
def test_bad_parameters(counts, params, message):
    with pytest.raises(ValueError, match=message):
        Voom(**params).fit(counts)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2], [3, 4]], [0, 1], "no residual degrees of freedom"),
        ([[1, 0], [3, 0]], [0, 0], "at least two kept genes"),
        ([[1, 2, 9], [1, 2, 9]], [0, 0], "do not vary"),
    ],
)
def test_weights_without_a_trend(X, y, message):
    with pytest.raises(ValueError, match=message):
        Voom().fit(X).precision_weights(X, y)


@pytest.mark.parametrize("name", ["yeast48", "cervical_mirna", "hapmap"])
def test_real_counts_classify_and_their_logs_are_refused(real_data, name):
    X, sheet = real_data(name)
    model = make_pipeline(
        Voom(normalization="tmm"), ModeratedTSelector(trend=True), SVC(kernel="linear")
    )
    assert cross_val_score(model, X, sheet["class"], cv=3).mean() > 0.85
    with pytest.raises(ValueError, match="already logged"):
        Voom().fit(np.log2(X + 1))


def test_weights_that_rounding_alone_keeps_finite_are_refused():
    counts = np.tile([3.0, 50, 700, 41, 9], (4, 1))
    counts[0] *= 1 + 1e-13
    with pytest.raises(ValueError, match="do not vary within classes"):
        Voom().fit(counts).precision_weights(counts, np.zeros(4))


def test_the_trend_at_tied_genes_that_are_all_outliers_is_their_mean():
    x = np.repeat([0.0, 1, 2, 3], [8, 8, 8, 2])
    y = np.r_[np.tile([0.99, 1.01], 12), 5, 9]
    for order in (slice(None), slice(None, None, -1)):
        assert lowess(x[order], y[order], 0.1)[1] == pytest.approx([1, 1, 1, 7])
