import numpy as np
import pandas as pd
import pytest

from skoutlierprob import design


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_categories_numbers_and_dates_can_decide_the_class(rng):
    y = np.repeat(["a", "b"], 20)
    sheet = pd.DataFrame(
        {
            "plate": np.repeat([1, 2, 3, 4], 10),
            "RIN": np.r_[rng.uniform(8, 10, 20), rng.uniform(4, 7, 20)].round(2).astype(str),
            "scan_date": pd.date_range("2020-01-01", periods=40).astype(str),
            "kit": ["old"] * 20 + [None] * 10 + ["new"] * 10,
            "stage": y,
            "site": list("x" * 16 + "y" * 4 + "x" * 4 + "y" * 16),
            "lane": rng.integers(8, size=40),
            "run": [f"SRR{number}" for number in range(40)],
        }
    )
    table = design.class_associations(sheet, y)
    deciding = dict.fromkeys(["plate", "RIN", "scan_date", "kit", "stage"], "decides")
    assert table["link"].to_dict() == {**deciding, "site": "partly", "lane": "none"}
    assert table.loc["site", "balanced_accuracy"] == pytest.approx(0.8)
    assert table.index[~table["technical"]].tolist() == ["stage"]


@pytest.mark.parametrize(
    "layout", ["%m/%d/%Y", "%d.%m.%Y", "%b %d %Y", "%d-%b-%y", "%m/%d/%y %H:%M:%S", "%Y/%m/%d"]
)
def test_dates_are_read_however_they_are_written(layout):
    dates = pd.date_range("2020-11-01", periods=20, freq="5D").strftime(layout)
    typed = design.typed_annotations(pd.DataFrame({"scanned": [*dates, None]}))
    np.testing.assert_array_equal(typed["scanned"], [*range(0, 100, 5), np.nan])


def test_samples_without_a_batch_join_the_nearest_or_form_their_own(rng):
    truth = np.repeat(["a", "b", "unknown"], [8, 8, 4])
    X = rng.normal(size=(20, 100)) + rng.normal(size=(3, 100))[pd.factorize(truth)[0]]
    given = pd.Series(truth, name="plate").drop([0, 9, 16, 17, 18, 19]).reindex(range(20))
    filled = design.fill_batches(X, given)
    assert (filled.name, filled.tolist()) == ("plate", truth.tolist())


def test_unequal_classes_and_many_batches_raise_no_false_alarm(rng):
    y = np.repeat(["a", "b"], [99, 15])
    sheet = pd.DataFrame({f"batch_{k}": rng.integers(k, size=114) for k in range(2, 60)})
    assert "decides" not in set(design.class_associations(sheet, y)["link"])


def test_one_class_of_several_in_its_own_batch_is_named(rng):
    y = np.repeat(list("abcd"), 10)
    sheet = pd.DataFrame({"batch": np.r_[rng.integers(2, size=30), [2] * 10]})
    row = design.class_associations(sheet, y).loc["batch"]
    assert (row["link"], row["decided_class"]) == ("decides", "d")


def test_the_sheet_is_matched_by_name():
    y = pd.Series(list("aaabbb"), list("uvwxyz"))
    sheet = pd.DataFrame({"batch": [1, 2, 1, 2, 1, 2]}, list("uxvywz"))
    assert design.class_associations(sheet, y).loc["batch", "link"] == "decides"
    with pytest.raises(ValueError, match="no row for 'z'"):
        design.class_associations(sheet[:5], y)


def test_variance_explained_is_the_adjusted_r_squared(rng):
    gene = rng.normal(size=30) + np.repeat([0, 1, 3], 10)
    sheet = pd.DataFrame({"plate": np.repeat(list("abc"), 10), "age": np.arange(30.0)})
    shares = design.variance_explained(gene[:, None], sheet)
    within = pd.Series(gene).groupby(sheet["plate"]).var().mean()
    assert shares["plate"] == pytest.approx(1 - within / gene.var(ddof=1))
    r_squared = np.corrcoef(gene, sheet["age"])[0, 1] ** 2
    assert shares["age"] == pytest.approx(1 - (1 - r_squared) * 29 / 28)


def test_wrong_sexes_are_named_in_a_wide_sheet(rng):
    X = rng.normal(size=(80, 500))
    is_male = np.arange(80) % 2 == 1
    X[is_male, :4] += 5
    X[:40, 100:130] += 0.3  # Too weak for any sample to contradict it.
    sheet = pd.DataFrame(rng.integers(2, size=(80, 30))).add_prefix("answer_")
    sheet["smoker"] = np.arange(80) < 40
    sheet["sex"] = np.where(is_male ^ np.isin(np.arange(80), [3, 10, 41]), "M", "F")
    sheet["patient"] = sheet["sex"]
    sheet.loc[5, "sex"] = None
    found = design.find_contradictions(X, sheet)
    assert set(found["annotation"]) == {"sex"}
    assert found["resembles"].to_dict() == {3: "M", 10: "F", 41: "M"}
    assert design.find_contradictions(X, sheet[["sex"]], sheet["sex"].fillna("M")).empty


def test_suspects_form_groups_only_where_they_resemble_each_other(rng):
    X = rng.normal(size=(60, 300))
    X[:8, :60] += 4
    X[30:34, 100:160] += 4
    X[40:44] *= 3
    sheet = pd.DataFrame({"RIN": rng.uniform(7, 10, 60), "sex": ["F", "M"] * 30})
    sheet.loc[:7, "RIN"] -= 4
    suspects = np.isin(np.arange(60), [*range(8), *range(30, 34), *range(40, 44)])
    degraded, other = design.group_suspects(X, np.arange(60) % 2, suspects, sheet)
    assert (list(degraded.samples), *degraded[1:]) == (list(range(8)), "RIN", "low")
    assert (list(other.samples), other.annotation) == ([30, 31, 32, 33], None)


def test_the_three_wrong_sexes_of_the_leukaemia_cohort(real_data):
    X, sheet = real_data("all_sex")
    found = design.find_contradictions(X, sheet[["class", "mol_biol"]], sheet["lineage"])
    named = set(found.index[found["annotation"] == "class"]) - set(sheet.query("unsure == 1").index)
    assert named == set(sheet.query("listed_outlier == 1").index)
