"""Public files, as their tools wrote them."""

import pandas as pd
import pytest

from skoutlierprob.io import read_dataset, read_study


@pytest.mark.parametrize(
    ("matrix", "labels", "column", "shape", "first_value", "first_label"),
    [
        (
            "GSE14520-GPL571_series_matrix.txt.gz", None, "Tissue",
            (43, 22268), 6.471, "Liver Tumor Tissue",
        ),
        ("featureCounts.txt", None, None, (6, 1378), 0, None),
        ("yeast_WT_htseq.tar.gz", None, None, (48, 7126), 2, None),
        ("Leukemia_hgu95av2.gct", "Leukemia.cls", None, (48, 12564), -161.8, "ALL"),
        ("SRP029880.raw_counts.tsv", "SRP029880.colData.tsv", None, (10, 19719), 776426, "CASE"),
        (
            "COREAD_CMS13_gex.csv", "COREAD_CMS13_subtypes.csv", "cms_label",
            (121, 500), 21.1956703099278, "CMS1",
        ),
    ],
)  # fmt: skip
def test_formats(data_folder, matrix, labels, column, shape, first_value, first_label):
    folder = data_folder / "formats"
    study = read_study(folder / matrix, labels and folder / labels, column)
    assert study.X.shape == shape
    assert study.X.iloc[0, 0] == pytest.approx(first_value)
    assert (None if study.y is None else study.y.iloc[0]) == first_label


def test_series_without_a_table(data_folder):
    with pytest.raises(ValueError, match="counts are in GEO's supplementary files"):
        read_study(data_folder / "formats" / "GSE99709_series_matrix.txt.gz")


@pytest.mark.parametrize("name", ["yeast48", "alon_colon", "cervical_mirna", "hapmap"])
def test_data_sets(data_folder, real_data, name):
    folder = data_folder / name
    X, y = read_dataset(next(folder.glob("*.tsv.gz")), folder / "samples.csv")
    expected, sheet = real_data(name)
    pd.testing.assert_frame_equal(X.loc[expected.index], expected, check_names=False)
    assert y.to_dict() == sheet["class"].to_dict()


def test_htseq_files_equal_the_published_matrix(data_folder, real_data):
    archive = data_folder / "formats" / "yeast_WT_htseq.tar.gz"
    X = read_study(archive, data_folder / "yeast48" / "samples.csv").X
    expected = real_data("yeast48")[0].filter(like="WT", axis=0)
    pd.testing.assert_frame_equal(X, expected, check_names=False)
