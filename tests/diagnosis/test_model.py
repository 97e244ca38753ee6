import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.stats import norm
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import LinearSVC

from skoutlierprob import DiagnosticModel
from skoutlierprob._kernels.statistics.normal_scores import normal_scores, rank_scores
from skoutlierprob.diagnosis import MissingGenesWarning, UnlikeCohortWarning


def test_ties_share_their_scores_and_a_gap_keeps_its_usual_place():
    places = norm.ppf([0.1, 0.3, 0.5, 0.7, 0.9])
    values = np.array([[0, 9, 0, 5, 7], [np.nan, 9, 2, 5, 7]])
    found = normal_scores(values, rank_scores(5), usual_ranks=np.array([0, 4, 1, 2, 3]))
    tied = places[:2].mean()
    expected = [[tied, places[4], tied, *places[2:4]], [np.nan, places[4], *places[1:4]]]
    assert_allclose(found, expected, atol=1e-6)


def test_a_sample_gets_the_same_answer_alone_as_in_a_batch(model, draw):
    X, y = draw(6, seed=1)
    X.iloc[0] = X.iloc[0].to_numpy()[::-1]
    X.iloc[1, 100:110] = np.nan
    found = model.assess(X)
    assert found.columns.tolist() == [
        "prediction",
        "probability_normal",
        "probability_tumour",
        "outlier_pvalue",
        "declined",
        "reason",
    ]
    assert found["declined"].iloc[0]
    assert_array_equal(found["prediction"][1:], y[1:])
    assert_array_equal(found["prediction"], model.predict(X))
    assert_frame_equal(found, pd.concat(model.assess(row) for _, row in X.iterrows()))


def test_logs_units_gene_order_and_extra_genes_change_nothing(model, draw):
    X, _ = draw(5, seed=1)
    other = (2**X).mul(np.arange(1, 6), axis=0).iloc[:, ::-1].assign(extra=1e9, note="text")
    assert_frame_equal(model.assess(other), model.assess(X))


def test_integer_gene_ids_are_matched_too(draw):
    X, y = draw(30)
    X.columns = np.arange(300)[::-1]
    model = DiagnosticModel(random_state=0).fit(X, y)
    expected = model.predict_proba(X)
    assert_allclose(model.predict_proba(X.sort_index(axis=1)), expected)
    assert_allclose(model.predict_proba(X.rename(columns=str)), expected)


def test_a_few_missing_genes_are_named_and_too_many_are_refused(model, draw):
    X, y = draw(40, seed=1)
    used = model.selected_genes_
    lowest = X.mean().drop(used).nsmallest(40).index
    with pytest.warns(MissingGenesWarning, match=f"lacks 41 .* uses 1 of them \\('{used[0]}'\\)"):
        found = model.assess(X.drop(columns=[used[0], *lowest]))
    assert_array_equal(found["prediction"], y)
    assert found["declined"].mean() < 0.15
    for fewer in (X.drop(columns=used[:5]), X.iloc[:, :200]):
        with pytest.raises(ValueError, match="Too many are missing"):
            model.predict(fewer)
    with pytest.raises(ValueError, match=r"named like 'g0'.* like 'G0'"):
        model.predict(X.rename(columns=str.upper))
    with pytest.raises(ValueError, match="transposed"):
        model.predict(X.T)
    with pytest.raises(ValueError, match="several genes named 'g3'"):
        model.predict(pd.concat([X, X["g3"]], axis=1))


def test_a_sample_with_too_many_gaps_is_declined(model, draw):
    X, _ = draw(4, seed=1)
    X.iloc[0] = np.nan
    X.iloc[1, 150:] = np.nan
    X.loc[X.index[2], model.selected_genes_] = np.nan
    assert model.assess(X)["reason"].tolist() == [*["too many values are missing"] * 3, ""]


def test_the_log_of_zero_is_the_lowest_value_and_infinity_is_refused(model, draw):
    X, _ = draw(2, seed=1)
    assert_frame_equal(model.assess(X.mask(X < 5, -np.inf)), model.assess(X.mask(X < 5, 0)))
    X.iloc[1, 7] = np.inf
    with pytest.raises(ValueError, match="'patient1x1', gene 'g7' is infinite"):
        model.predict(X.iloc[:, ::-1])


def test_another_platform_is_one_finding_and_still_gets_predictions(model, draw):
    X, y = draw(40, seed=1)
    probes = np.random.default_rng(0).normal(0, 0.8, 300)
    with pytest.warns(UnlikeCohortWarning, match="40 of its 40 samples") as caught:
        found = model.assess(2 ** (0.7 * (X + probes)) + 20)
    assert len(caught) == 1
    assert caught[0].filename == __file__
    assert (found["prediction"] == y).mean() > 0.95


def test_explain_names_a_new_samples_odd_genes(model, draw):
    X, _ = draw(3, seed=1)
    planted = X.mean().nsmallest(3).index
    X.loc["patient1x1", planted] = 20
    table = model.explain(X, "patient1x1", n_genes=5)
    assert set(table.index[:3]) == set(planted)
    assert table["value"].iloc[:3].tolist() == [20, 20, 20]
    assert set(table["nearest_class"]) == {"tumour"}
    assert_frame_equal(model.explain(X, n_genes=5).loc["patient1x1"], table)
    assert_frame_equal(model.explain(X.iloc[1], n_genes=5), table)


def test_bad_training_samples_are_removed(draw):
    X, y = draw(40)
    X.iloc[2] = X.iloc[2].to_numpy()[::-1]
    X.iloc[4, 30:] = np.nan
    y.iloc[7] = "normal"
    removed = DiagnosticModel(random_state=0).fit(X, y).removed_samples_
    assert set(X.index[[2, 4, 7]]) <= set(removed)
    assert len(removed) <= 4


def test_replicates_count_once_whether_or_not_they_are_declared(draw):
    X, y = draw(24)
    rows = np.arange(24).repeat(2)
    twice = X.to_numpy()[rows] + np.random.default_rng(0).normal(0, 0.03, (48, 300))
    for groups in (rows, None):
        model = DiagnosticModel(random_state=0).fit(twice, y.to_numpy()[rows], groups)
        assert model.guard_.smallest_pvalue_ == 1 / 25


def test_every_class_gets_genes_and_weakly_expressed_markers_are_used(draw):
    X, y = draw(45, classes=("a", "b", "c"))
    X.iloc[:, :15] += 4 * (y == "a").to_numpy()[:, None]
    X.iloc[:, 30:45] -= X.iloc[:, 30:45].mean() - 4
    model = DiagnosticModel(n_genes=9, random_state=0).fit(X, y)
    blocks = X.columns.get_indexer(model.selected_genes_) // 15
    assert blocks.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def weak_cohort(effect):
    """99 against 15 samples to learn from, and then 100 of each class."""
    rng = np.random.default_rng(0)
    y = np.r_[np.arange(114) >= 99, np.arange(200) % 2 == 1]
    X = rng.normal(8, 2, 1500) + rng.normal(size=(len(y), 1500))
    X[y, :60] += effect * rng.choice([-1, 1], 60)
    return X[:114], y[:114], X[114:], y[114:]


def test_a_rare_class_weighs_as_much_as_a_common_one():
    X, y, new, is_rare = weak_cohort(0.6)
    recalls = [
        DiagnosticModel(balanced=balanced, random_state=0).fit(X, y).predict(new[is_rare]).mean()
        for balanced in (True, False)
    ]
    assert recalls[0] > 0.6 > recalls[1]


def test_genes_selected_from_noise_give_no_confident_probabilities():
    X, y, new, _ = weak_cohort(0)
    probabilities = DiagnosticModel(random_state=0).fit(X, y).predict_proba(new)
    assert probabilities.max(axis=1).mean() < 0.65


def test_a_small_panel_of_counts_is_normalised_and_not_ranked(draw):
    X, y = draw(60, n_genes=60)
    counts = (2**X).round()
    model = DiagnosticModel(random_state=0).fit(counts[:40], y[:40])
    assert not model.uses_ranks_
    assert model.score(counts[40:] * 30, y[40:]) == 1
    with pytest.raises(ValueError, match=r"the kind that it was trained on \(counts\)"):
        model.predict(X[40:])


def test_any_classifier_serves_but_only_a_preset_is_saved(draw, tmp_path):
    X, y = draw(36)
    model = DiagnosticModel(LinearSVC(), random_state=0).fit(X[:30], y[:30])
    found = model.assess(X[30:])
    assert_array_equal(found["prediction"], y[30:])
    assert found["probability_tumour"].isna().all()
    assert not hasattr(model, "predict_proba")
    with pytest.raises(ValueError, match="Only the presets"):
        model.save(tmp_path / "model.npz")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("study", ["Golub1999", "Armstrong2002"])
def test_it_carries_between_the_leukaemia_studies(real_data, study):
    X, sheet = real_data("two_leukaemia_studies")
    known = sheet["cohort"] == study
    model = DiagnosticModel(random_state=0).fit(X[known], sheet["class"][known])
    for new in (X[~known], np.log2(X[~known].clip(lower=20))):
        assert balanced_accuracy_score(sheet["class"][~known], model.predict(new)) >= 0.93


def test_it_declines_the_kidneys_that_hold_pancreas(real_data):
    X, sheet = real_data("kidney")
    listed = sheet["listed_outlier"] == 1
    model = DiagnosticModel(random_state=0).fit(X[~listed], sheet["class"][~listed])
    assert model.assess(X[listed])["declined"].all()


def test_a_class_in_which_most_samples_have_gaps_is_kept(draw):
    X, y = draw(60, seed=2)
    y = np.array(y, dtype=object)
    y[:6] = "blank"
    X.iloc[:6, 100:] = np.nan
    model = DiagnosticModel(random_state=0).fit(X, y)
    assert "blank" in model.classes_
    assert model.removed_samples_.isin(X.index[:6]).sum() < 3
