import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

from skoutlierprob import BootstrapOutlierProbability, LogExpression, ModeratedTSelector, Voom
from skoutlierprob._errors import OptionError
from skoutlierprob.genes import MixedScaleWarning

SAMPLES = [f"s{i}" for i in range(24)]
LABELS = np.repeat(["ill", "well"], 12)


def frame(values):
    return pd.DataFrame(values, SAMPLES, [f"g{i}" for i in range(values.shape[1])])


def simulate():
    rng = np.random.default_rng(0)
    logs = rng.normal(7, 3, 1500) + rng.normal(0, 0.3, (24, 1500))
    counts = rng.poisson(2**logs * rng.uniform(2, 6, (24, 1)))
    counts[:, :20] = 0
    lfq = np.round(2 ** (logs + 18)) * (rng.random(logs.shape) > 0.25)
    return frame(logs), frame(counts), frame(lfq)


LOGS, COUNTS, LFQ = simulate()
SHARES = COUNTS.div(COUNTS.sum(axis=1), axis=0)
EXPRESSED = COUNTS.loc[:, COUNTS.min() > 0]
KINDS = {
    "counts": (COUNTS, "counts"),
    "estimated counts": (COUNTS * 0.93, "counts"),
    "estimated counts of expressed genes": (EXPRESSED * 0.93, "counts"),
    "counts with gaps": (COUNTS.mask(LFQ == 0), "counts"),
    "a few reads a gene": (frame(np.random.default_rng(0).poisson(1, (24, 500))), "counts"),
    "per million": (SHARES * 1e6, "abundances"),
    "percent": (SHARES * 100, "abundances"),
    "fractions": (SHARES, "abundances"),
    "fractions of some genes": (SHARES.iloc[:, :300], "abundances"),
    "RPKM": ((SHARES * 1e6 / np.linspace(0.5, 5, 1500)).round(2), "abundances"),
    "percent of each protein": ((100 * 2**LOGS / (2**LOGS).sum()).round(2), "abundances"),
    "array": (2**LOGS, "intensities"),
    "array less its background": (2**LOGS - 40, "intensities"),
    "LFQ": (LFQ, "intensities"),
    "logs": (LOGS, "log"),
    "log ratios": (LOGS - LOGS.mean(), "log"),
    "logs in another unit": (LOGS * 1e8, "log"),
    "logs of counts": (np.log2(COUNTS + 1), "log"),
    "logs of mostly low TPM": (np.log2(SHARES * 2e4 + 1), "log"),
    "logs with a floor": (LOGS.clip(lower=7) - 5, "log"),
    "logs of LFQ": (np.log2(LFQ + 1), "log"),
}


def flags(logs, y=LABELS):
    found = BootstrapOutlierProbability(n_bootstrap=30, random_state=0).fit(logs, y)
    return set(np.flatnonzero(found.outlier_mask_))


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_is_named_and_a_sample_does_not_depend_on_its_batch(name):
    X, kind = KINDS[name]
    before = X.copy()
    step = LogExpression()
    logs = step.fit_transform(X)
    assert step.values_ == kind
    assert np.isfinite(logs).all()
    assert X.equals(before)
    assert_array_equal(step.transform(X), logs)
    assert_array_equal(step.transform(X.iloc[[5]]), logs[[5]])
    assert_array_equal(LogExpression.from_arrays(step.to_arrays()).transform(X.to_numpy()), logs)
    assert_allclose(LogExpression().fit_transform(X[::-1])[::-1], logs, atol=1e-9)

    single = LogExpression(kind).fit_transform(X.astype(np.float32))
    assert single.dtype == np.float32
    assert_allclose(single, logs, rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize(
    "values",
    [LOGS.abs().round() + 1, LOGS + 1000, frame(np.random.default_rng(0).random((24, 99)))],
    ids=["rounded", "large and symmetric", "between 0 and 1"],
)
def test_what_cannot_be_told_is_asked(values):
    with pytest.raises(OptionError, match="could be logs or unlogged") as caught:
        LogExpression().fit(values)
    assert caught.value.option == "values"
    assert_array_equal(LogExpression("log").fit_transform(values), values)


@pytest.mark.parametrize("normalization", ["tmm", "total"])
def test_the_unit_does_not_matter(normalization):
    step = LogExpression(normalization=normalization)
    expected = step.fit_transform(COUNTS)
    for values in (SHARES * 1e6, SHARES * 100, SHARES):
        assert_allclose(step.transform(values), expected, atol=1e-9)
        assert_allclose(step.fit_transform(values), expected, atol=1e-9)


def test_total_and_none_follow_their_formulas():
    X = np.array([[900, 60, 40], [2400, 450, 150]])
    expected = np.log2(X * [[1000], [1000 / 3]] + 1)
    assert_allclose(LogExpression(normalization="total").fit_transform(X), expected)
    assert_allclose(LogExpression(normalization="none").fit_transform(X), np.log2(X * 500 + 1))


@pytest.mark.parametrize(
    ("step", "is_balanced"),
    [(LogExpression(), True), (Voom(), True), (LogExpression(normalization="total"), False)],
    ids=repr,
)
def test_a_few_genes_that_take_half_of_a_class_make_no_others_differ(step, is_balanced):
    X = COUNTS.copy()
    X.iloc[:12, 20:25] += (X.iloc[:12].sum(axis=1) // 5).to_numpy()[:, None]
    table = ModeratedTSelector().fit(step.fit_transform(X), LABELS).top_table()
    assert ((table["adjusted_pvalue"] < 0.05).sum() < 20) == is_balanced


def test_a_failed_library_is_flagged_and_a_shallower_one_is_not():
    rng = np.random.default_rng(0)
    X = rng.binomial(COUNTS, 0.05)
    X[3] = rng.binomial(X[3], 0.5)
    X[4] = rng.binomial(X[4], 0.01)
    X[5] = 0
    step = LogExpression()
    assert flags(step.fit_transform(X)) == {4, 5}
    assert np.flatnonzero(step.gappy_samples(X)).tolist() == [5]


def test_a_zero_is_the_pseudo_count_except_in_a_failed_library():
    step = LogExpression(normalization="total").fit([[9000, 999, 1, 0], [9000, 999, 0, 1]])
    assert step.pseudo_count_ == pytest.approx(400)
    new = [[90_000, 9999, 1, 0], [1800, 199, 1, 0], [90, 9, 1, 0]]
    assert_allclose(2 ** step.transform(new)[:, 3], [400, 400, 5000])


def test_unexpressed_genes_are_dropped_unless_asked():
    logs = LogExpression().set_output(transform="pandas").fit_transform(COUNTS)
    assert "g0" not in logs
    assert set(COUNTS.columns[SHARES.max() > 2e-6]) <= set(logs)
    assert LogExpression(drop_unexpressed=False).fit_transform(COUNTS).shape == COUNTS.shape


@pytest.mark.parametrize("X", [LFQ, np.log2(LFQ + 1)], ids=["intensities", "their logs"])
def test_a_zero_among_proteins_is_a_gap(X):
    logs = LogExpression().fit_transform(X)
    assert_allclose(logs, LogExpression().fit_transform(X.mask(X == 0)))
    is_zero = X["g7"].to_numpy() == 0
    assert_allclose(logs[is_zero, 7], logs[~is_zero, 7].mean())
    assert not LogExpression().fit(X).gappy_samples(X).any()


@pytest.mark.parametrize("X", [np.log2(COUNTS + 1), (2**LOGS - 40).round()])
def test_a_zero_among_its_neighbours_is_a_value(X):
    assert (X == 0).any(axis=None)
    assert "Missing" not in " ".join(LogExpression().fit(X).describe())


@pytest.mark.parametrize("X", [LOGS, LOGS - LOGS.mean(), COUNTS], ids=["log", "ratio", "counts"])
def test_a_sample_that_is_mostly_missing_is_not_made_average(X):
    X = X.iloc[:, 20:80].astype(float)
    X.iloc[4, 3:] = np.nan
    X.iloc[6, :2] = np.nan
    step = LogExpression()
    logs = step.fit_transform(X)
    distances = np.linalg.norm(logs - np.median(logs, axis=0), axis=1)
    assert distances[4] > 1.5 * np.delete(distances, 4).max()
    assert 4 in flags(logs)
    assert np.flatnonzero(step.gappy_samples(X)).tolist() == [4]
    assert "In 1 sample with more than 20%" in " ".join(step.describe())
    complete = LogExpression().fit(X.drop(["s4", "s6"]))
    assert np.flatnonzero(complete.gappy_samples(X)).tolist() == [4]


def test_genes_missing_in_a_class_are_named_and_tell_nothing_of_the_label():
    X = LOGS.copy()
    X.loc[LABELS == "ill", ["g3", "g9"]] = np.nan
    X["g11"] = np.nan
    step = LogExpression().set_output(transform="pandas")
    logs = step.fit_transform(X, LABELS)
    assert {name: list(genes) for name, genes in step.genes_missing_in_class_.items()} == {
        "ill": ["g3", "g9"]
    }
    assert "'g3', 'g9'" in step.describe()[-1]
    assert "g11" not in logs
    assert logs.equals(step.fit_transform(X))
    assert ModeratedTSelector().fit(logs, LABELS).scores_[[3, 9]].max() < 1e-20


@pytest.mark.parametrize(
    ("known", "new", "message"),
    [
        (COUNTS, np.log2(COUNTS + 1), "Sample 's0' .* looks already logged"),
        (2**LOGS, LOGS, "Sample 's0' .* looks already logged"),
        (LOGS, 2**LOGS, "Sample 's0' .* looks unlogged"),
        (COUNTS, COUNTS - 1, "sample 's0', gene 'g0' is negative"),
        (LOGS, LOGS.assign(g4=-np.inf), "sample 's0', gene 'g4' is infinite"),
    ],
)
def test_samples_on_another_scale_are_refused(known, new, message):
    with pytest.raises(ValueError, match=message):
        LogExpression().fit(known).transform(new)


@pytest.mark.parametrize("row", [0, 1])
@pytest.mark.parametrize(
    ("cohort", "stray"),
    [(LOGS, 2**LOGS), (COUNTS, np.log2(COUNTS + 1)), (COUNTS, np.log2(COUNTS + 0.5) - 3)],
    ids=["unlogged", "logged", "logged and negative"],
)
def test_one_sample_on_another_scale_is_left_for_the_detector(cohort, stray, row):
    X = cohort.astype(float)
    X.iloc[row] = stray.iloc[row]
    step = LogExpression()
    with pytest.warns(MixedScaleWarning, match=f"'s{row}' looks"):
        logs = step.fit_transform(X)
    with pytest.warns(MixedScaleWarning):
        assert np.array_equal(step.transform(X.iloc[[row]])[0], logs[row])
    assert step.values_ == LogExpression().fit(cohort).values_
    assert np.allclose(step.gene_means_, np.delete(logs, row, axis=0).mean(axis=0))
    assert np.abs(logs - step.gene_means_).mean(axis=1).argmax() == row


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"values": "tpm"}, COUNTS, "values must be"),
        ({"normalization": None}, COUNTS, "normalization must be"),
        ({"drop_unexpressed": 1.5}, COUNTS, "drop_unexpressed must be"),
        ({"values": "counts"}, np.log2(COUNTS + 1), "If these are not counts, set the values"),
        ({"values": "counts"}, COUNTS * 0, "no measurement"),
        ({}, COUNTS * np.nan, "no measurement"),
    ],
)
def test_a_failed_fit_names_the_cause_and_leaves_no_fit(options, X, message):
    step = LogExpression().fit(COUNTS).set_params(**options)
    with pytest.raises(ValueError, match=message):
        step.fit(X)
    with pytest.raises(NotFittedError):
        step.transform(COUNTS)


@pytest.mark.parametrize(
    "damage",
    [
        {"support_": None},
        {"values_": np.array("tpm")},
        {"values_": np.array("auto")},
        {"gene_means_": np.zeros(3)},
        {"pseudo_count_": np.array(np.nan)},
    ],
)
def test_damaged_arrays_are_refused(damage):
    with pytest.raises(ValueError, match=r"LogExpression|must be"):
        LogExpression.from_arrays(LogExpression().fit(COUNTS).to_arrays() | damage)


def test_nothing_is_compiled():
    script = "import sys; from skoutlierprob import LogExpression; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_yeast_gives_the_same_flags_in_any_form(real_data):
    counts, sheet = real_data("yeast48")
    shares = counts.div(counts.sum(axis=1), axis=0)
    expected = flags(LogExpression().fit_transform(counts), sheet["class"])
    assert len(expected) >= 5
    expressed = counts.loc[:, counts.min() > 0]
    for X in (expressed * 0.97, shares * 1e6, (shares * 100).round(5), shares):
        assert len(flags(LogExpression().fit_transform(X), sheet["class"]) ^ expected) <= 1


def test_one_gap_in_a_small_panel_is_not_far_more_than_none():
    X = LOGS.iloc[:, :3].copy()
    X.iloc[0, 0] = np.nan
    X.iloc[1, :2] = np.nan
    assert np.flatnonzero(LogExpression().fit(X).is_gappy_).tolist() == [1]
