"""The public readers."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from .._warnings import warn_user
from ._copies import find_copies, find_named, set_aside
from ._formats import read_labels, read_matrix
from ._matrix import Matrix, tidy
from ._measurements import stated_kind
from ._messages import naming
from ._request import Request
from ._sheet import annotate, find_column
from ._source import Source
from ._transcripts import read_transcript_table, sum_to_genes

FilePath = str | PathLike[str]

# Labels with one of these endings are a file, even if it does not exist.
_SHEET_SUFFIXES = (
    ".csv", ".tsv", ".txt", ".tab", ".cls", ".xlsx", ".gz", ".parquet", ".rds", ".rdata", ".rda",
)  # fmt: skip


class ReadingWarning(UserWarning):
    """Something in a file was dropped or changed."""


@dataclass(frozen=True, eq=False)
class Study:
    """Expression values with their labels, their annotation and an account of the reading.

    Parameters
    ----------
    X : DataFrame of shape (n_samples, n_genes)
        Numbers, NaN where missing, under unique names that are text.
    y : Series of shape (n_samples,) or None
        Labels as text, named after their column. None if no labels were asked for.
    samples : DataFrame of shape (n_samples, n_fields)
        The columns of the sample sheet and the matrix file's own annotation: text, NaN where
        missing.
    notes : tuple of str
        A sentence for each thing that was dropped or changed.
    gene_symbols : Series of shape (n_genes,) or None
        The symbol of each column of `X`, where the file has symbols beside its ids. A gene without
        a symbol keeps its id. Symbols need not be unique.
    values : {"counts", "abundances", "intensities", "log"} or None
        What the file says that its values are, such as by a column called TPM. None if it does
        not say.
    """

    X: pd.DataFrame
    y: pd.Series | None
    samples: pd.DataFrame
    notes: tuple[str, ...]
    gene_symbols: pd.Series | None = None
    values: str | None = None

    def annotation(self, name: str) -> pd.Series:
        """Find a column of `samples`, whatever the case of its name.

        Parameters
        ----------
        name : str
            The column's name. A column with exactly this name comes first.

        Returns
        -------
        Series of shape (n_samples,)
            The annotation as text, NaN where missing.
        """
        return self.samples[find_column(self.samples, name)]


def read_study(
    path: FilePath,
    labels: FilePath | None = None,
    column: str | None = None,
    *,
    samples_in: Literal["rows", "columns"] | None = None,
    decimal: Literal[".", ","] | None = None,
    measurement: str | None = None,
    sample_columns: str | Sequence[str] | None = None,
    worksheet: str | None = None,
    labels_worksheet: str | None = None,
    count_column: str | None = None,
    shared_genes: bool = False,
    tx2gene: FilePath | None = None,
    layer: str | None = None,
    r_object: str | None = None,
    max_bytes: int = 2**30,
) -> Study:
    """Read an expression matrix, and match its samples to their labels by name.

    Parameters
    ----------
    path : str or path-like
        A table (CSV, TSV, xlsx or Parquet), a GCT file, a GEO series matrix, an .rds, .RData or
        .h5ad file, or a folder or tar archive of one count file a sample.
    labels : str or path-like, optional
        A sample sheet, a CLS file or a GEO series matrix; or the name of an annotation in the
        matrix file, such as a GEO characteristic or a column of `colData` or `obs`. Samples
        without a label are dropped. Those that a sheet lists take its ids as their names.
    column : str, optional
        The sheet's column of labels. By default the only one that is named like labels (class,
        group, condition and so on), or else the only one that forms classes.
    samples_in : {"rows", "columns"}, optional
        The orientation of a plain table. By default the labels settle it. Without labels,
        samples are in columns, unless the header and the values show otherwise.
    decimal : {".", ","}, optional
        The decimal mark, by default inferred. Thousands separators are read only if it is given.
    measurement : str, optional
        In a table with several columns a sample, the one to take, such as "iBAQ" or "FPKM". By
        default the best known one.
    sample_columns : str or sequence of str, optional
        The names of the columns that are samples, or shell patterns such as "S*". By default
        those that the sheet lists, or else all that hold measurements.
    worksheet : str, optional
        The worksheet of the matrix, in a workbook that has several.
    labels_worksheet : str, optional
        The worksheet of the sample sheet, in a workbook that has several.
    count_column : str, optional
        The column to take from each count file; in files without a header, its number from 1.
        By default the only one, or the counts of salmon, kallisto, RSEM or STAR (unstranded).
    shared_genes : bool, default=False
        Whether to keep the shared genes of count files that differ, rather than refuse them.
    tx2gene : str or path-like, optional
        A table of transcripts and their genes, by which the values are summed to genes. A third
        column may hold the genes' symbols.
    layer : str, optional
        The matrix to read from an object that has several: a layer or "raw" of an h5ad file, by
        default `X`; or an assay of an R object, by default its counts or else its first.
    r_object : str, optional
        The object to read from an .RData file. By default the only one that can be the matrix.
    max_bytes : int, default=2**30
        The size limit of each input, once decompressed.

    Returns
    -------
    Study
        The values, labels and annotation, and notes on all that was dropped or changed.

    Raises
    ------
    FileNotFoundError
        If a file does not exist.
    ValueError
        If a file is empty, truncated, ambiguous or too large, or the samples cannot be matched.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     counts, sheet = Path(folder, "counts.csv"), Path(folder, "samples.csv")
    ...     _ = counts.write_text("gene,length,S1,S2\\nTP53,2512,10,30\\nMYC,4518,7,2\\n")
    ...     _ = sheet.write_text("sample,class\\nS2,tumour\\nS1,normal\\n")
    ...     study = read_study(counts, sheet)
    >>> study.X
        TP53  MYC
    S1    10    7
    S2    30    2
    >>> study.y.tolist()
    ['normal', 'tumour']
    >>> study.notes
    ("Dropped annotation columns: 'length'.",)
    """
    if samples_in not in (None, "rows", "columns"):
        raise ValueError(f"samples_in must be 'rows' or 'columns', not {samples_in!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    notes: list[str] = []
    source = Source(_existing(path), max_bytes, notes, worksheet)
    sheet_path = None
    given = None
    if labels is not None and (column is not None or _is_file_name(labels)):
        sheet_path = _existing(labels)
        with naming(sheet_path):
            given = read_labels(
                Source(sheet_path, max_bytes, notes, labels_worksheet, is_matrix=False)
            )
    elif labels is not None:
        column = str(labels)

    if isinstance(sample_columns, str):
        sample_columns = [sample_columns]
    request = Request(
        notes=notes,
        samples_in=samples_in,
        decimal=decimal,
        measurement=measurement,
        sample_columns=[] if sample_columns is None else list(sample_columns),
        count_column=count_column,
        shared_genes=shared_genes,
        layer=layer,
        r_object=r_object,
        wants_transcripts=tx2gene is not None,
        label=column,
        sheet=given if isinstance(given, pd.DataFrame) else None,
        sheet_path=sheet_path,
    )
    with naming(source.path):
        matrix = tidy(read_matrix(source, request), notes)
        matrix = set_aside(matrix, find_named(matrix.X, notes))
    if tx2gene is not None:
        table = Source(_existing(tx2gene), max_bytes, notes, is_matrix=False)
        with naming(table.path):
            matrix = sum_to_genes(matrix, read_transcript_table(table), notes)
    with naming(sheet_path or source.path):
        matrix, column = annotate(matrix, given, column, notes)
    with naming(source.path):
        matrix = set_aside(matrix, find_copies(matrix.X, matrix.samples, column, notes))
    return Study(
        X=matrix.X,
        y=None if column is None else matrix.samples[column].copy(),
        samples=matrix.samples,
        notes=tuple(dict.fromkeys(notes)),
        gene_symbols=_gene_symbols(matrix),
        values=stated_kind(matrix.kind, source.path.name, matrix.X.to_numpy()),
    )


def read_expression(path: FilePath, **options: Any) -> pd.DataFrame:
    """Read an expression matrix, with a `ReadingWarning` for all that is dropped or changed.

    Parameters
    ----------
    path : str or path-like
        A file or folder in any format of `read_study`. The rows of a table are genes, unless
        `samples_in="rows"`.
    **options
        The keyword options of `read_study`.

    Returns
    -------
    X : DataFrame of shape (n_samples, n_genes)
        Numbers, NaN where missing.
    """
    return _warn(read_study(path, None, None, **options)).X


def read_dataset(
    path: FilePath, labels: FilePath, column: str | None = None, **options: Any
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a matrix and its labels, with a `ReadingWarning` for all that is dropped or changed.

    Parameters
    ----------
    path : str or path-like
        A file or folder in any format of `read_study`.
    labels : str or path-like
        A sample sheet, a CLS file, or the name of an annotation in the matrix file, such as a
        GEO characteristic.
    column : str, optional
        The sheet's column of labels, if it is not obvious.
    **options
        The keyword options of `read_study`.

    Returns
    -------
    X : DataFrame of shape (n_samples, n_genes)
        The samples that have a label.
    y : Series of shape (n_samples,)
        Their labels, on the index of `X`.
    """
    study = _warn(read_study(path, labels, column, **options))
    return study.X, study.y


def _warn(study: Study) -> Study:
    for note in study.notes:
        warn_user(note, ReadingWarning)
    return study


def _gene_symbols(matrix: Matrix) -> pd.Series | None:
    if matrix.symbols is None:
        return None
    genes = matrix.X.columns
    symbols = [symbol or gene for symbol, gene in zip(matrix.symbols, genes, strict=True)]
    return None if symbols == genes.tolist() else pd.Series(symbols, genes, name="symbol")


def _is_file_name(labels: FilePath) -> bool:
    """Tell whether `labels` means a file; annotations have names like genotype/variation too."""
    path = Path(labels)
    return not isinstance(labels, str) or path.is_file() or path.suffix.lower() in _SHEET_SUFFIXES


def _existing(file: FilePath) -> Path:
    path = Path(file).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"{file}: There is no such file or folder. Check the path.")
    return path
