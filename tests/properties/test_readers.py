"""Studies are written in every format and read back, whole or after a mishap."""

import csv
import gzip
import io
import re
import tarfile
from dataclasses import dataclass

import numpy as np
import openpyxl
import pandas as pd
import pytest
import rdata
from numpy.testing import assert_allclose

from skoutlierprob.io import read_dataset, read_expression, read_study

pytestmark = pytest.mark.filterwarnings("ignore::skoutlierprob.io.ReadingWarning")

ODD_NAMES = [
    "NA", "001", "7", "1e5", "nan", "None", "True", "=1+1", "<b>x</b>", "a b", "a b c", "a,b",
    "a;b", 'a"b', "5'UTR", "#1", "Größe", "样本", "1-Mar", "-x", "a.1", "inf", "a|b", "a\\b",
]  # fmt: skip
CLASSES = ["normal", "tumour, late", "0", "1", "01", "True", "None", "größer", "a b", "+", "#2"]


@dataclass
class Written:
    X: pd.DataFrame
    y: pd.Series
    rng: np.random.Generator

    def pick(self, *options):
        return options[self.rng.integers(len(options))]


def make_study(seed, odd_share=0.3):
    rng = np.random.default_rng(seed)
    shape = rng.choice([1, 2, 3, 6, 12]), rng.choice([1, 2, 3, 9, 60])
    values = [
        rng.poisson(rng.choice([0.2, 50, 1e9]), shape),
        rng.normal(size=shape) * rng.choice([1e-8, 1, 1e8]),
        rng.normal(8, 3, shape).round(rng.integers(1, 5)),
        rng.poisson(20, shape) + 0.25 * (rng.random(shape) < 0.02),
        np.zeros(shape, int),
    ][rng.integers(5)]
    if rng.random() < 0.3:  # The first row and column stay, so that nothing is wholly missing.
        values = values.astype(float)
        values[1:, 1:][rng.random((shape[0] - 1, shape[1] - 1)) < 0.4] = np.nan
    odd, share = iter(rng.permutation(ODD_NAMES).tolist()), rng.choice([0, odd_share])
    samples, genes = (
        [next(odd, f"{prefix}{i}") if rng.random() < share else f"{prefix}{i}" for i in range(n)]
        for prefix, n in zip("Sg", shape, strict=True)
    )
    labels = rng.choice(rng.choice(CLASSES, 3), len(samples)).tolist()
    return Written(pd.DataFrame(values, samples, genes), pd.Series(labels, samples), rng)


def cells(table, missing="", decimal="."):
    """Each row's name and values, as text."""

    def text(value):
        return missing if value != value else str(value).removesuffix(".0").replace(".", decimal)

    rows = zip(table.index, table.to_numpy().tolist(), strict=True)
    return [[name, *map(text, row)] for name, row in rows]


def delimited(study, rows, separator="\t"):
    text = io.StringIO()
    quoting = study.pick(csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    ending = study.pick("\n", "\n", "\r\n", "\r")
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=ending).writerows(rows)
    whole = text.getvalue().removesuffix(study.pick("", ending))
    return whole.encode(study.pick("utf-8", "utf-8-sig"))


def workbook(rows):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([None if cell != cell else cell for cell in row])
    for row in book.active:
        for cell in row:
            cell.data_type = cell.data_type.replace("f", "s")  # =1+1 is a name here.
    book.save(data)
    return data.getvalue()


def as_table(study):
    separator = study.pick(*"\t\t,,; ")
    decimal = study.pick(".", ",") if separator in "\t;" else "."
    corner = study.pick(["gene"], ["Gene ID"], [], [""] if separator != " " else ["id"])
    missing = study.pick("NA", "NaN", "" if separator != " " else "NA")
    rows = [[*corner, *study.X.index], *cells(study.X.T, missing, decimal)]
    return delimited(study, rows, separator)


def as_transposed(study):
    rows = [[study.pick("sample", ""), *study.X.columns], *cells(study.X)]
    return delimited(study, rows, study.pick(*"\t,"))


def as_workbook(study):
    return workbook([["gene", *study.X.index], *study.X.T.itertuples()])


def as_featurecounts(study):
    header = ["Geneid", "Chr", "Start", "End", "Strand", "Length", *study.X.index]
    rows = [[gene, "1;1", "5;90", "40;99", "+;+", "46", *row] for gene, *row in cells(study.X.T)]
    return delimited(study, [["# Program:featureCounts v2.0.1; Command:-p -a"], header, *rows])


def as_gct(study):
    n, p = study.X.shape
    head = study.pick(
        [["#1.2"], [p, n], ["Name", "Description", *study.X.index]],
        [["#1.3"], [p, n, 1, 1], ["id", "note", *study.X.index], ["class", "na", *study.y]],
    )
    return delimited(study, head + [[gene, "na", *row] for gene, *row in cells(study.X.T)])


def as_series_matrix(study):
    rows = [
        ["!Series_title", "A study"],
        ["!Sample_geo_accession", *study.X.index],
        ["!Sample_characteristics_ch1", *(f"class: {label}" for label in study.y)],
        ["!series_matrix_table_begin"],
        ["ID_REF", *study.X.index],
        *cells(study.X.T, "null"),
        ["!series_matrix_table_end"],
    ]
    return delimited(study, rows)


def as_blocks(study):
    """Several columns a sample, beside columns of numbers that describe the genes."""
    fields = study.pick(
        ["{}.AVG_Signal", "{}.Detection Pval"],
        ["LFQ intensity {}", "Intensity {}", "Peptides {}"],
        ["{}_count", "{}_FPKM"],
    )
    columns = [(field, sample) for field in fields for sample in range(len(study.X))]
    if study.pick(True, False):
        columns.sort(key=lambda column: column[1])
    rows = [["gene", "Entrez ID", *(field.format(study.X.index[at]) for field, at in columns)]]
    for gene, *row in cells(study.X.T, "NA"):
        values = (row[at] if field == fields[0] else "0.125" for field, at in columns)
        rows.append([gene, "7157", *values])
    return delimited(study, rows)


def as_parquet(study):
    table = study.X.T
    return study.pick(table, table.rename_axis("gene").reset_index()).to_parquet()


def as_rds(study):
    data = io.BytesIO()
    table = study.X.T.astype(float)
    table.index = table.index.astype(object)  # rdata cannot write pandas' own type of text.
    rdata.unparser.unparse_fileobj(data, rdata.conversion.convert_python_to_r_data(table))
    return data.getvalue()


def count_files(study):
    header = study.pick([], [["gene_id", "count"]])
    return {
        f"{name}.txt": delimited(study, header + cells(study.X.loc[[name]].T, "NA"))
        for name in study.X.index
    }


def as_tar(study):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in count_files(study).items():
            entry = tarfile.TarInfo(f"counts/{name}")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


FORMATS = {
    "table": as_table,
    "transposed": as_transposed,
    "xlsx": as_workbook,
    "featurecounts": as_featurecounts,
    "gct": as_gct,
    "geo": as_series_matrix,
    "tar": as_tar,
    "blocks": as_blocks,
    "parquet": as_parquet,
    "rds": as_rds,
}


def write_matrix(study, kind, folder):
    path = folder / f"matrix.{kind}"
    if kind in ("tar", "folder"):  # A file's name holds no folder.
        study.X.index = study.y.index = study.X.index.str.replace(r"[/\\]", "_", regex=True)
    if kind == "folder":
        path.mkdir()
        for name, content in count_files(study).items():
            (path / name).write_bytes(content)
    elif kind == "h5ad":
        anndata, sparse = pytest.importorskip("anndata"), pytest.importorskip("scipy.sparse")
        stored = study.pick(np.array, sparse.csr_matrix, sparse.csc_matrix)(study.X.to_numpy())
        obs, var = study.y.to_frame("class"), pd.DataFrame(index=study.X.columns)
        anndata.AnnData(stored, obs, var).write_h5ad(path)
    else:
        path.write_bytes(study.pick(bytes, bytes, gzip.compress)(FORMATS[kind](study)))
    return path


def write_labels(study, kind, folder):
    """The `labels` argument: a shuffled sample sheet, a CLS file, or an annotation's name."""
    if kind in ("geo", "h5ad") and study.pick(True, False):
        return "class"
    path = folder / "labels"
    if kind == "gct" and " " not in "".join(study.y):
        classes = study.y.unique()
        sizes = f"{len(study.y)} {len(classes)} 1"
        path.write_text(f"{sizes}\n# {' '.join(classes)}\n{' '.join(study.y)}\n", "utf-8")
        return path
    rows = [[name, label, "40"] for name, label in study.y.sample(frac=1, random_state=0).items()]
    order = study.rng.permutation(3)
    rows = [[row[column] for column in order] for row in [["sample", "class", "age"], *rows]]
    separator = study.pick(*"\t,;", None)
    path.write_bytes(delimited(study, rows, separator) if separator else workbook(rows))
    return path


def are_numbers(names):
    """Whether at least half of the names could be values."""
    return 2 * sum(name in ("001", "7", "1e5", "#1", "NA", "nan") for name in names) >= len(names)


def allowed_refusals(study, kind):
    values = study.X.to_numpy()
    three_decimals = (np.abs(values) >= 1) & (values.round(3) == values) & (values % 1 != 0)
    in_header = study.X.columns if kind == "transposed" else study.X.index
    return {
        "may be a decimal mark or a thousands": three_decimals.any(),
        "No header fits": are_numbers(in_header),
        "Expected one count file a sample": kind in ("tar", "folder") and len(values) == 1,
    }


def assert_same(X, expected):
    assert X.index.tolist() == expected.index.tolist()
    assert X.columns.tolist() == expected.columns.tolist()
    assert_allclose(X, expected, rtol=1e-12)


@pytest.mark.parametrize("kind", [*FORMATS, "folder", "h5ad"])
def test_a_study_is_read_as_it_was_written(seed, kind, tmp_path, unless_refused):
    study = make_study(seed)
    if kind == "blocks" and len(study.X) == 1:  # A block needs two samples to repeat.
        study.X.loc["other"], study.y["other"] = study.X.iloc[0], study.y.iloc[0]
    path, labels = write_matrix(study, kind, tmp_path), write_labels(study, kind, tmp_path)
    may = allowed_refusals(study, kind)
    options = {"samples_in": "rows"} if kind == "transposed" else {}
    X = unless_refused(lambda: read_expression(path, **options), may=may)
    if X is None:
        return
    expected = study.X.loc[X.index] if kind in ("tar", "folder") else study.X
    assert len(X) == len(study.X)
    assert_same(X, expected)
    may = {"orientation is ambiguous": study.y.isin(study.X.columns).any()}
    if found := unless_refused(lambda: read_dataset(path, labels), may=may):
        assert_same(found[0], expected)
        assert list(found[1].items()) == list(study.y[X.index].items())


CAUSES = re.compile(
    "truncated|damaged|is empty|not UTF-8|stray separator|quotation mark|is not a number|no name"
    "|no table of two|No header fits|no values|No column holds expression|no dimensions"
    "|holds numbers where names|one cell short|a thousands separator|one count file a sample"
    "|Duplicate sample names"
)


def read_or_explain(path, **options):
    """The study, or None after an error that names the file and one of the known causes."""
    try:
        return read_study(path, **options)
    except ValueError as error:
        if str(error).startswith(str(path)) and CAUSES.search(str(error)):
            return None
        raise


@pytest.mark.parametrize("kind", ["table", "xlsx", "gct", "geo", "tar", "h5ad", "parquet", "rds"])
def test_a_cut_or_damaged_file_is_never_misread(seed, kind, tmp_path):
    study = make_study(seed, odd_share=0)
    path = write_matrix(study, kind, tmp_path)
    if (whole := read_or_explain(path)) is None:
        return
    data = path.read_bytes()
    has_checksum = data.startswith((b"\x1f\x8b", b"PK"))
    is_plain = not has_checksum and kind in ("table", "gct")
    # Nothing shows how long the first row of a plain table was.
    first = (data + b"g1").index(b"g1") if is_plain else 2
    for place in study.rng.permutation(np.arange(first, len(data)))[:4]:
        changed = bytes([data[place] ^ study.pick(1, 16, 255)]) + data[place + 1 :]
        path.write_bytes(data[:place] + (study.pick(b"", changed) if has_checksum else b""))
        if (found := read_or_explain(path)) is None:
            continue
        if not is_plain:
            assert_same(found.X, whole.X)
        else:  # Plain text can look complete, but only its last cell may then be wrong.
            kept = found.X.shape[1]
            assert_same(found.X.iloc[:, :-1], whole.X.iloc[:, : kept - 1])
            assert_same(found.X.iloc[:-1], whole.X.iloc[:-1, :kept])


def edit(lines, separator, study):
    """Change a table's lines as a slip of the hand or a careless tool does, and say how."""
    row = study.rng.integers(1, len(lines))
    parts = lines[row].split(separator)
    cell = study.rng.integers(1, len(parts))

    def with_cell(*new):
        return [separator.join([*parts[:cell], *new, *parts[cell + 1 :]])]

    edits = {
        "blank line": ["", lines[row]],
        "empty row": [lines[row], separator * (len(parts) - 1)],
        "spaces": with_cell(f" {parts[cell]} "),
        "trailing separator": [lines[row] + separator],
        "repeated header": [lines[0], lines[row]],
        "comment": ["# checked", lines[row]],
        "lost cell": with_cell(),
        "extra cell": with_cell("5", parts[cell]),
        "stray quote": with_cell('"' + parts[cell]),
        "word": with_cell(study.pick("failed", "#DIV/0!", "<5", "TRUE", "1.2.3")),
        "joined lines": [lines[row] + lines[row]],
        "broken line": with_cell("\n" + parts[cell]),
    }
    name = study.pick(*edits)
    lines[row : row + 1] = edits[name]
    return name


@pytest.mark.parametrize("separator", "\t,;")
def test_a_slip_in_one_line_is_harmless_or_explained(seed, separator, tmp_path):
    study, path = make_study(seed, odd_share=0), tmp_path / "matrix.txt"
    # R's header is one cell short, so that its only row could lose a cell unnoticed.
    corner = study.pick(["gene"], [""], [] if study.X.shape[1] > 1 else ["id"])
    rows = [[*corner, *study.X.index], *cells(study.X.T, "NA")]
    lines = [separator.join(row) for row in rows]
    slip = edit(lines, separator, study)
    encoding = study.pick(*["utf-8"] * 9, "utf-16")
    path.write_text("\n".join(lines) + "\n", encoding)
    found = read_or_explain(path, decimal=".")
    if found is None:
        assert encoding == "utf-16" or slip not in ("blank line", "empty row", "spaces")
        return
    lost = study.X.index.difference(found.X.index)
    if slip == "word" and len(lost) == 1 and study.X.loc[lost[0]].count() == 1:
        # A column without any number is annotation.
        assert found.notes == (f"Dropped annotation columns: {lost[0]!r}.",)
        study.X = study.X.drop(lost)
    assert_same(found.X, study.X)
