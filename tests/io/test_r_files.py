"""R's files. They were written by R itself, with r_files/make.R."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skoutlierprob._errors import OptionError
from skoutlierprob.io import read_study

FILES = Path(__file__).with_name("r_files")
COUNTS = pd.DataFrame(
    (np.arange(1, 25) * 37 % 101 + 5).reshape(6, 4),
    [f"S{sample}" for sample in range(1, 7)],
    [f"ENSG{gene}" for gene in range(1, 5)],
)
CLASSES = ["größer", "ctrl"] * 3


def assert_values(study, expected):
    pd.testing.assert_frame_equal(study.X, expected, check_dtype=False)


@pytest.mark.parametrize(
    "name",
    ["matrix", "matrix_ascii_v2", "transposed", "sparse", "data_frame", "tibble", "tximport"],
)
def test_matrices_and_data_frames(name):
    study = read_study(FILES / f"{name}.rds", FILES / "sheet.rds")
    assert_values(study, COUNTS)
    assert study.y.tolist() == CLASSES


@pytest.mark.parametrize("name", ["deseq.rds", "workspace.RData"])
def test_an_objects_annotation_labels_another_matrix(name):
    assert read_study(FILES / "matrix.rds", FILES / name).y.tolist() == CLASSES


@pytest.mark.parametrize(
    ("name", "kind", "has_symbols"),
    [
        ("dgelist.rds", "counts", True),
        ("experiment.rds", "counts", True),
        ("deseq.rds", "counts", True),
        ("expression_set.rds", None, True),
        ("workspace.RData", "counts", False),
        ("list.rds", None, False),
    ],
)
def test_objects_bring_their_own_sheet(name, kind, has_symbols):
    study = read_study(FILES / name, "condition")
    assert_values(study, COUNTS)
    assert study.y.tolist() == CLASSES
    assert study.values == kind
    assert study.samples.loc["S1", ["age", "smoker", "day"]].tolist() == [
        "61.5", "TRUE", "2020-03-01",
    ]  # fmt: skip
    assert study.samples.loc["S3", ["age", "smoker"]].isna().all()
    if has_symbols:
        assert study.gene_symbols.tolist() == ["TP53", "MYC", "ENSG3", "XIST"]


def test_objects_of_logs():
    study = read_study(FILES / "elist.rds", "condition")
    assert_values(study, np.log2((COUNTS + 0.5).div(COUNTS.sum(axis=1) + 1, axis=0) * 1e6))
    assert study.values == read_study(FILES / "deseq_logs.rds").values == "log"


def test_another_assay():
    study = read_study(FILES / "experiment.rds", layer="tpm")
    assert_values(study, COUNTS / 2)
    assert study.values == "abundances"
    with pytest.raises(OptionError, match="layer option to one of: 'tpm', 'counts'"):
        read_study(FILES / "experiment.rds", layer="vst")


def test_several_objects():
    with pytest.raises(OptionError, match="r_object option to one of: 'counts', 'halves'"):
        read_study(FILES / "two_matrices.RData")
    assert_values(read_study(FILES / "two_matrices.RData", r_object="halves"), COUNTS / 2)


@pytest.mark.parametrize("name", ["missing_integer.rds", "missing_double.rds"])
def test_missing_values(name):
    assert_values(read_study(FILES / name), COUNTS.mask(COUNTS.iloc[0, 1] == COUNTS))


def test_a_matrix_without_names():
    study = read_study(FILES / "unnamed.rds")
    assert_values(study, pd.DataFrame(COUNTS.to_numpy(), list("123456"), list("1234")))
    assert "Numbered" in study.notes[0]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("fit.rds", r"class 'MArrayLM'.*write\.csv"),
        ("raw_vector.rds", r"cannot be parsed.*readRDS.*write\.csv"),
        ("deseq_results.rds", "No column holds expression values"),
        ("too_large_once_dense.rds", "size limit"),
        ("too_long_sequence.rds", "size limit"),
    ],
)
def test_what_cannot_be_read(name, message):
    with pytest.raises(ValueError, match=message):
        read_study(FILES / name)


@pytest.mark.parametrize("name", ["matrix.rds", "dgelist.rds"])
def test_a_cut_file_is_never_misread(write, name):
    data = gzip.decompress((FILES / name).read_bytes())
    for length in [*range(6, len(data), 23), *range(len(data) - 5, len(data))]:
        with pytest.raises(ValueError, match="truncated"):
            read_study(write(data[:length], name))
