"""GEO series matrices, GCT and CLS, featureCounts, xlsx, Parquet, h5ad, and what is not read."""

import sys
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from skoutlierprob.io import read_dataset, read_expression, read_study

GEO_ROWS = '"1007_s_at"\t6.471\t7\n"001"\tnull\t4.497\n'
GEO = f"""\
!Series_title\t"A study"

!Sample_title\t"first"\t"second"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_characteristics_ch1\t"tissue: liver"\t"genotype/variation: KO"
!Sample_characteristics_ch1\t"genotype/variation: WT"\t"tissue: lung: left"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
{GEO_ROWS}!series_matrix_table_end
"""
GCT = "#1.2\n2\t3\nName\tDescription\tS1\tS2\tS3\nA\t11\t1\t2\t3\nB\t12\t4\t5\t6\n"
GCT_13 = (
    "#1.3\n2\t3\t1\t2\nid\tscore\tS1\tS2\tS3\ndose\tna\t1\t1\t2\ntissue\tna\ta\tb\ta\n"
    "A\t0.5\t1\t2\t3\nB\t0.7\t4\t5\t6\n"
)


def test_series_matrix(write):
    path = write(GEO, "series.txt.gz")
    study = read_study(path, "Tissue")
    assert study.X.columns.tolist() == ["1007_s_at", "001"]
    np.testing.assert_array_equal(study.X, [[6.471, np.nan], [7, 4.497]])
    assert study.y.to_dict() == {"GSM1": "liver", "GSM2": "lung: left"}
    assert study.samples["title"].tolist() == ["first", "second"]
    assert read_dataset(path, "genotype/variation")[1].tolist() == ["WT", "KO"]
    with pytest.raises(ValueError, match=r"'age'.*'tissue'"):
        read_study(path, "age")


def test_series_matrix_labels_its_supplementary_files(write):
    series = write(GEO.replace(GEO_ROWS, ""), "series.txt")
    X, y = read_dataset(write("gene,second,first\nA,1,2\n"), series, "genotype/variation")
    assert (X["A"].tolist(), y.tolist()) == ([1, 2], ["KO", "WT"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GEO.replace(GEO_ROWS, ""), "supplementary files"),
        (GEO[: GEO.index('"001"')], "truncated"),
        (GEO[:100], "truncated"),
        (GCT.replace("2\t3\nName", "3\t3\nName"), "declares 3 genes and 3 samples.*2 and 3"),
        (GCT.replace("2\t3\nName", "2\t4\nName"), "declares 2 genes and 4 samples"),
        (GCT.replace("2\t3\nName", "Name"), "no dimensions"),
        (GCT_13[: GCT_13.index("B")], "truncated"),
    ],
)
def test_incomplete_files(write, content, message):
    with pytest.raises(ValueError, match=message):
        read_study(write(content, "matrix.txt"))


@pytest.mark.parametrize("content", [GCT, GCT_13])
@pytest.mark.parametrize("labels", ["0 1 0", "1\t2\t1", "tumour normal tumour"])
def test_gct_with_cls(write, content, labels):
    study = read_study(write(content), write(f"3 2 1\n# tumour normal\n{labels}\n", "labels.txt"))
    assert study.X.to_dict("list") == {"A": [1, 2, 3], "B": [4, 5, 6]}
    assert study.y.to_dict() == {"S1": "tumour", "S2": "normal", "S3": "tumour"}


def test_gct_with_its_own_labels(write):
    study = read_study(write(GCT_13), "tissue")
    assert study.samples.to_dict("list") == {"dose": ["1", "1", "2"], "tissue": ["a", "b", "a"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("3 2 1\n# a b\n1 0 1\n", "ambiguous"),
        ("3 2 1\n# a b\n0 1\n", "declares 3 samples"),
        ("2 2 1\n# a b\n0 1\n", "2 labels, but the matrix has 3"),
        ("#numeric\n#age\n1 2 3\n", "no CLS file of classes"),
    ],
)
def test_bad_cls(write, content, message):
    with pytest.raises(ValueError, match=message):
        read_study(write(GCT), write(content, "labels.cls"))


def test_feature_counts(write):
    content = (
        '# Program:featureCounts v2; Command:"featureCounts" "-p"\n'
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\t/run/S1.bam\t/run/S2.bam\n"
        "A\t22\t1\t9\t-\t9\t0\t5\nB\t22;22\t1;5\t3;9\t-;-\t8\t12\t3\n"
    )
    X = read_study(write(content)).X
    assert X.to_dict("index") == {"S1": {"A": 0, "B": 12}, "S2": {"A": 5, "B": 3}}


def test_workbook(tmp_path):
    path = tmp_path / "study.xlsx"
    table = pd.DataFrame({"001": [1.234, 2], "S2": [3, np.nan]}, index=["NA", "MYC"])
    with pd.ExcelWriter(path) as book:
        table.to_excel(book, sheet_name="values", startrow=2)
        pd.DataFrame({"class": [1, 0]}, index=["S2", "001"]).to_excel(book, sheet_name="samples")
    with pytest.raises(ValueError, match=r"'values', 'samples'\. Set the worksheet option"):
        read_expression(path)
    X, y = read_dataset(path, path, worksheet="values", labels_worksheet="samples")
    pd.testing.assert_frame_equal(X, table.T)
    assert y.tolist() == ["0", "1"]
    with pytest.raises(ValueError, match="size limit"):
        read_expression(path, worksheet="values", max_bytes=path.stat().st_size)


def test_workbook_with_an_offset_table_and_an_empty_worksheet(tmp_path):
    table = pd.DataFrame({"gene": ["A", "B"], "S1": [1, 2], "S2": [3, 4]})
    with pd.ExcelWriter(tmp_path / "study.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="empty")
        table.to_excel(book, sheet_name="values", startrow=1, startcol=1, index=False)
    study = read_study(tmp_path / "study.xlsx")
    assert study.X.to_dict("list") == {"A": [1, 3], "B": [2, 4]}
    assert study.notes == ("Dropped worksheets without a table: 'empty'.",)


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_h5ad(tmp_path, container):
    anndata = pytest.importorskip("anndata")
    path, values = tmp_path / "study.h5ad", np.array([[1.0, 0], [0, 2], [3, 0]])
    anndata.AnnData(
        container(values),
        obs=pd.DataFrame({"state": pd.Categorical(["a", None, "b"])}, index=["S1", "S2", "001"]),
        var=pd.DataFrame(index=["NA", "MYC"]),
        layers={"counts": container(10 * values)},
    ).write_h5ad(path)
    study = read_study(path, "state")
    assert study.X.to_dict("list") == {"NA": [1, 3], "MYC": [0, 0]}
    assert study.y.to_dict() == {"S1": "a", "001": "b"}
    np.testing.assert_array_equal(read_expression(path, layer="counts"), 10 * values)
    with pytest.raises(ValueError, match="layers: 'counts'"):
        read_expression(path, layer="raw")
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(ValueError, match="truncated"):
        read_expression(path)


def test_h5ad_too_large_once_dense(tmp_path):
    anndata = pytest.importorskip("anndata")
    anndata.AnnData(sparse.csr_matrix((20_000, 20_000))).write_h5ad(tmp_path / "cells.h5ad")
    with pytest.raises(ValueError, match="size limit"):
        read_expression(tmp_path / "cells.h5ad")


def test_h5ad_without_the_extra(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata.io", None)
    with pytest.raises(ValueError, match=r"skoutlierprob\[h5ad\]"):
        read_expression(write("", "study.h5ad"))


@pytest.mark.parametrize("field", [6, 8, 10], ids=["version", "encryption", "compression"])
def test_a_changed_byte_in_a_workbooks_directory_is_called_damage(tmp_path, field):
    path = tmp_path / "study.xlsx"
    pd.DataFrame({"S1": [1], "S2": [2]}, ["TP53"]).to_excel(path)
    data = bytearray(path.read_bytes())
    data[data.rindex(b"PK\x01\x02") + field] ^= 0xFF
    path.write_bytes(data)
    with pytest.raises(ValueError, match="damaged xlsx"):
        read_expression(path)


def test_a_series_matrix_has_one_spelling_of_each_accent(write):
    text = (
        "!Sample_geo_accession\tS1\tS2\n!Sample_characteristics_ch1\tsite: \u00e9\tsite: e\u0301\n"
        "!series_matrix_table_begin\nID_REF\tS1\tS2\nA\t1\t2\n!series_matrix_table_end\n"
    )
    assert read_study(write(text), "site").y.tolist() == ["é", "é"]


def test_a_series_matrix_as_submitters_type_it(write):
    lines = [
        '!Sample_geo_accession\t"GSM1"\t"GSM2"',
        '!Sample_characteristics_ch1\t"Tissue: T"\t"tissue: N"',
        '!Sample_characteristics_ch1\t"height: 5\'6""\t"height: 6\'1""',
        '!Sample_characteristics_ch1\t"remark: one\rtwo"\t"remark: three\nfour"',
        '!Sample_characteristics_ch1\t"genotype: null"\t"genotype: het"',
        GEO[GEO.index("!series_matrix_table_begin") :],
    ]
    study = read_study(write("\n".join(lines)), "genotype")
    assert study.samples.to_dict("list") == {
        "Tissue": ["T", "N"],
        "height": ["5'6\"", "6'1\""],
        "remark": ["one two", "three four"],
        "genotype": ["null", "het"],
    }
    assert study.X["1007_s_at"].tolist() == [6.471, 7]


def test_the_missing_mark_of_gct(write):
    study = read_study(write(GCT_13.replace("a\tb\ta", "a\t-666\tb")), "tissue")
    assert study.y.to_dict() == {"S1": "a", "S3": "b"}


@pytest.mark.parametrize(("descriptions", "symbols"), [("TP53|MYC", True), ("p 53|c myc", False)])
def test_gct_descriptions_can_be_symbols(write, descriptions, symbols):
    first, second = descriptions.split("|")
    study = read_study(write(GCT.replace("\t11", f"\t{first}").replace("\t12", f"\t{second}")))
    assert (study.gene_symbols is not None) == symbols


def save_workbook(path, rows, formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in formats.items():
        book.active[cell].number_format = number_format
    book.save(path)
    return path


def test_formats_of_cells_change_no_value(tmp_path):
    rows = [["gene", "S1", "S2", "S3"], ["A", 2500, 0.25, 7], ["B", 45000, 44000, 50000]]
    formats = {"B2": "d-mmm", "C2": "h:mm", "B3": "yyyy-mm-dd", "XFD100000": "0.00"}
    study = read_study(save_workbook(tmp_path / "counts.xlsx", rows, formats))
    assert study.X.to_dict("list") == {"A": [2500, 0.25, 7], "B": [45000, 44000, 50000]}


def test_a_typed_value_that_became_a_date_is_refused(tmp_path):
    rows = [["gene", "S1", "S2"], ["A", datetime(2024, 5, 1), 2.25], ["B", 3.5, 4.5]]
    with pytest.raises(ValueError, match=r"'2024-05-01.*row 'A', column 'S1' is not a number"):
        read_study(save_workbook(tmp_path / "logs.xlsx", rows, {}))


TABLE = pd.DataFrame({"S1": [0.1 + 0.2, np.nan], "S2": [3, 4]}, ["NA", "001"])


@pytest.mark.parametrize(
    "frame",
    [
        TABLE,
        TABLE.T,
        TABLE.rename_axis("gene").reset_index(),
        TABLE.rename_axis("gene").reset_index().set_axis([7, 3]).astype({"gene": "category"}),
        TABLE.convert_dtypes().assign(length=[900, 800], coding=[True, False]),
    ],
    ids=["index", "transposed", "column", "filtered", "nullable"],
)
def test_parquet(tmp_path, frame):
    frame.to_parquet(tmp_path / "matrix.parquet")
    pd.DataFrame({"id": ["S2", "S1"], "class": [1, 0]}).to_parquet(tmp_path / "sheet.parquet")
    study = read_study(tmp_path / "matrix.parquet", tmp_path / "sheet.parquet")
    pd.testing.assert_frame_equal(study.X, TABLE.T, check_exact=True)
    assert study.y.tolist() == ["0", "1"]


def test_parquet_too_large_once_unpacked(tmp_path):
    pd.DataFrame(np.zeros((20_000, 2)), columns=["S1", "S2"]).to_parquet(tmp_path / "m.parquet")
    with pytest.raises(ValueError, match="size limit"):
        read_study(tmp_path / "m.parquet", max_bytes=100_000)


def test_h5ad_raw_has_its_own_genes(tmp_path):
    anndata = pytest.importorskip("anndata")
    var = pd.DataFrame({"feature_name": ["A", "B", "C"]}, ["g1", "g2", "g3"])
    data = anndata.AnnData(np.arange(6.0).reshape(2, 3), pd.DataFrame(index=["S1", "S2"]), var)
    scaled = data[:, :1].copy()
    scaled.raw = data
    scaled.write_h5ad(tmp_path / "study.h5ad")
    assert read_study(tmp_path / "study.h5ad").X.shape == (2, 1)
    study = read_study(tmp_path / "study.h5ad", layer="raw")
    pd.testing.assert_frame_equal(study.X, data.to_df())
    assert study.gene_symbols.to_dict() == {"g1": "A", "g2": "B", "g3": "C"}


@pytest.mark.parametrize("is_sparse", [False, True])
def test_h5ad_of_anndata_before_0_7(tmp_path, is_sparse):
    h5py = pytest.importorskip("h5py")
    pytest.importorskip("anndata")
    values = sparse.csr_matrix(np.array([[1, 0], [0, 2]], "f4"))
    with h5py.File(tmp_path / "old.h5ad", "w") as file:
        if is_sparse:
            for part in ("data", "indices", "indptr"):
                file[f"X/{part}"] = getattr(values, part)
            file["X"].attrs.update(h5sparse_format="csr", h5sparse_shape=values.shape)
        else:
            file["X"] = values.toarray()
        file["obs"] = np.array([("S1", 1), ("S2", 0)], [("index", "S2"), ("state", "i1")])
        file["var"] = np.array([("A",), ("B",)], [("index", "S1")])
        file["uns/state_categories"] = np.array([b"well", b"ill"])
    study = read_study(tmp_path / "old.h5ad", "state")
    assert study.X.to_dict("list") == {"A": [1, 0], "B": [0, 2]}
    assert study.y.to_dict() == {"S1": "ill", "S2": "well"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "^DATABASE = Geo\n!Database_name = x\n^SAMPLE = GSM1\n!Sample_title = a\n",
            "SOFT.*series",
        ),
        ("<Header>\nFileVersion,1.7\n</Header>\n", "RCC file.*CSV"),
        ("%%MatrixMarket matrix coordinate integer general\n2 2 1\n1 1 5\n", "Matrix Market"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", "xls workbook.*xlsx"),
        ("[CEL]\nVersion=3\n", "CEL"),
        ("3 2 1\n# a b\n0 1 0\n", "CLS file, which holds no expression values"),
    ],
)
def test_other_formats_are_named(write, content, message):
    with pytest.raises(ValueError, match=message):
        read_study(write(content, "input.gz"))


def test_text_with_a_point_among_a_worksheets_counts_is_ambiguous(tmp_path):
    path = save_workbook(tmp_path / "counts.xlsx", [["gene", "S1", "S2"], ["A", "1.121", 828]], {})
    with pytest.raises(ValueError, match=r"'1\.121' is ambiguous"):
        read_study(path)
    assert read_study(path, decimal=",").X["A"].tolist() == [1121, 828]
