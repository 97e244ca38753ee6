"""Rows of a matrix that are sample annotation, and genes that only look like it."""

import numpy as np
import pandas as pd
import pytest

from skoutlierprob.io import read_study


@pytest.fixture
def read(write):
    """Reads a study whose matrix has one more row, in the middle unless `at` says where."""

    def read(row, name="G999", kind="logs", at=150, sheet=None, transposed=False):
        rng = np.random.default_rng(0)
        shape = (len(row), 300)
        values = {"logs": rng.normal(8, 1, shape), "low counts": rng.poisson(0.3, shape)}[kind]
        X = pd.DataFrame(values).add_prefix("G").add_prefix("S", axis=0)
        X.insert(at, name, row)
        classes = np.repeat(["ill", "well"], len(row) // 2)
        sheet = pd.DataFrame({"class": classes, **(sheet or {})}, X.index)
        matrix = write((X if transposed else X.T).to_csv())
        return read_study(matrix, write(sheet.to_csv(), "sheet.csv"), "class")

    return read


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("kind", ["logs", "low counts"])
@pytest.mark.parametrize("codes", [(0, 1), (2, 1), (-1, 1), (0.5, 7.25)])
def test_a_copy_of_the_labels_is_set_aside_whatever_its_name(read, codes, kind, transposed):
    study = read(np.repeat(codes, 15), kind=kind, transposed=transposed)
    assert study.X.shape == (30, 300)
    assert study.notes == ("Set aside 'G999' of the matrix: the values copy 'class'.",)


@pytest.mark.parametrize(("name", "at"), [("G999", 0), ("G999", 300), ("is_ill", 150)])
def test_a_small_study_of_low_counts_goes_by_place_or_name(read, name, at):
    assert name not in read([2] * 3 + [1] * 3, name, "low counts", at).X


@pytest.mark.parametrize("odd_one", [0, np.nan])
def test_a_copy_with_a_slip(read, odd_one):
    assert "G999" not in read([odd_one] + [1] * 19 + [0] * 20).X


@pytest.mark.parametrize("name", ["diagnosis", "Status", "AGE", "batch"])
def test_a_row_named_like_annotation_becomes_annotation(read, name):
    study = read([0, 1] * 6, name)
    assert name not in study.X
    assert study.samples[name].tolist() == ["0", "1"] * 6
    assert repr(name) in study.notes[0]


def test_such_a_row_can_be_the_labels(write):
    study = read_study(write("gene,S1,S2,S3\nStatus,0,1,1\nTP53,5,6,7\n"), "status")
    assert (study.X.columns.tolist(), study.y.tolist()) == (["TP53"], ["0", "1", "1"])


@pytest.mark.parametrize(
    ("row", "annotation"),
    [
        (np.arange(40.5, 52), np.arange(40.5, 52)),
        ([1, 2, 3] * 4, list("abc") * 4),
        ([1, 1, 2] * 4, list("abc") * 4),
    ],
    ids=["numbers", "codes", "merged levels"],
)
def test_a_copy_of_another_annotation(read, row, annotation):
    study = read(row, sheet={"other": annotation})
    assert study.notes == ("Set aside 'G999' of the matrix: the values copy 'other'.",)


@pytest.mark.parametrize(
    ("row", "name", "kind"),
    [
        ([9.1, 9.4, 8.8, 9.0, 9.3, 9.2] + [0] * 6, "XIST", "logs"),
        ([31, 40, 40, 52, 28, 33] + [0] * 6, "XIST", "low counts"),
        ([1] * 4 + [0] * 4, "G999", "low counts"),
        ([1, 1, 2, 1, 3, 1] * 3 + [0] * 18, "XIST", "low counts"),
        ([3, 0, 1, 7, 2, 2] * 2, "y", "low counts"),
        (np.linspace(5.1, 6.3, 12), "SEX", "logs"),
    ],
)
def test_true_genes_stay(read, row, name, kind):
    study = read(row, name, kind, sheet={name: ["mutant", "wild"] * (len(row) // 2)})
    assert (study.X.shape[1], study.notes) == (301, ())


def test_samples_that_are_present_twice_lose_no_gene(write):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 30)).repeat(2, axis=0))
    X = X.add_prefix("G").add_prefix("S", axis=0)
    sheet = pd.DataFrame({"class": np.repeat(["a", "b"], 8), "mouse": np.arange(16) // 2}, X.index)
    assert read_study(write(X.T.to_csv()), write(sheet.to_csv(), "sheet.csv")).X.shape == (16, 30)


@pytest.mark.parametrize("size", [5, 7, 10])
def test_an_exact_code_of_the_labels_needs_no_odd_name_or_place(read, size):
    assert "G999" not in read([1] * size + [0] * size, kind="low counts").X


def test_a_matrix_of_annotation_only_is_refused(write):
    with pytest.raises(ValueError, match="no genes, only sample annotation: 'Status'"):
        read_study(write("gene,S1,S2,S3\nStatus,0,1,1\n"))
