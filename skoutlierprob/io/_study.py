"""The public readers."""

import warnings
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from ._copies import set_aside_copies, set_aside_named
from ._formats import MatrixReader
from ._labels import (
    attach_classes,
    attach_sheet,
    find_column,
    guess_column,
    keep_labelled,
    read_labels,
)
from ._matching import short_names
from ._matrix import tidy
from ._messages import naming
from ._numbers import MISSING

FilePath = str | PathLike[str]


class ReadingWarning(UserWarning):
    """Something in a file was dropped or changed."""


@dataclass(frozen=True, eq=False)
class Study:
    """Expression values with their labels, their annotation and an account of the reading.

    Attributes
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
        """The column of `samples` with this name, or else the only one that differs in case."""
        return self.samples[find_column(self.samples, name)]


def read_study(
    path: FilePath,
    labels: FilePath | None = None,
    column: str | None = None,
    *,
    samples_in: Literal["rows", "columns"] | None = None,
    decimal: Literal[".", ","] | None = None,
    worksheet: str | None = None,
    labels_worksheet: str | None = None,
    count_column: str | None = None,
    shared_genes: bool = False,
    layer: str | None = None,
    max_bytes: int = 2**30,
) -> Study:
    """Read an expression matrix, and match its samples to their labels by name.

    Parameters
    ----------
    path : str or path-like
        A CSV, TSV, featureCounts, GCT or GEO series matrix file, plain or gzipped; an xlsx or
        h5ad file; or a folder or tar archive of one count file a sample.
    labels : str or path-like, optional
        A sample sheet, a CLS file or a GEO series matrix; or the name of an annotation in the
        matrix file, such as a GEO characteristic or an `obs` column. Samples without a label
        are dropped. Those that a sheet lists take its ids as their names.
    column : str, optional
        The sheet's column of labels. By default the only one that is named like labels (class,
        group, condition and so on), or else the only one that forms classes.
    samples_in : {"rows", "columns"}, optional
        The orientation of a plain table. By default the labels settle it; without labels,
        samples are in columns.
    decimal : {".", ","}, optional
        The decimal mark, by default inferred. Thousands separators are read only if it is given.
    worksheet, labels_worksheet : str, optional
        The worksheets of the matrix and of the sample sheet, in workbooks that have several.
    count_column : str, optional
        The column to take from each count file; in files without a header, its number from 1.
        By default the only one, or the counts of salmon, kallisto, RSEM or STAR (unstranded).
    shared_genes : bool, default=False
        Whether to keep the shared genes of count files that differ, rather than refuse them.
    layer : str, optional
        The layer of an h5ad file to read in place of `X`.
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
    path, sheet_path = _existing(path), None
    if labels is not None:
        if _is_file_name(labels) or column is not None:
            sheet_path = _existing(labels)
        else:
            column = str(labels)

    notes: list[str] = []
    with naming(sheet_path):
        given = read_labels(sheet_path, notes, labels_worksheet, max_bytes) if sheet_path else None
    sheet = given if isinstance(given, pd.DataFrame) else None
    reader = MatrixReader(
        samples_in, decimal, worksheet, count_column, shared_genes, layer, max_bytes
    )
    with naming(path):
        matrix = tidy(reader.read(path, notes, sheet, sheet_path, column), notes)
    X, named = set_aside_named(matrix.X, notes)
    matrix = matrix._replace(X=X, samples=matrix.samples.join(named, rsuffix=" (matrix)"))

    with naming(sheet_path or path):
        if sheet is not None:
            names, listed = attach_sheet(matrix, sheet, notes)
        else:
            original = matrix.X.index.tolist()
            names = dict(zip(original, short_names(original), strict=True))
            listed = matrix.samples if given is None else attach_classes(matrix, given)
        samples = listed.join(matrix.samples.drop(columns=listed.columns, errors="ignore"))
        samples = samples.mask(samples.isin(MISSING))
        if column is not None:
            column = find_column(samples, column)
        elif given is not None:
            column = guess_column(samples[listed.columns], notes)
        if column is not None:
            samples = keep_labelled(samples, column, notes)

    X = matrix.X if len(samples) == len(matrix.X) else matrix.X.loc[samples.index]
    X, _ = set_aside_copies(X, samples, notes)
    if renamed := [name for name in X.index if names[name] != name]:
        notes.append(
            f"Renamed {len(renamed):,} of the samples, such as {renamed[0]!r} to "
            f"{names[renamed[0]]!r}."
        )
    X.index = samples.index = pd.Index([names[name] for name in X.index])
    y = None if column is None else samples[column].copy()
    return Study(X, y, samples, tuple(dict.fromkeys(notes)))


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
        warnings.warn(note, ReadingWarning, stacklevel=3)
    return study


def _is_file_name(labels: FilePath) -> bool:
    """Whether `labels` means a file; annotations have names like genotype/variation too."""
    path = Path(labels)
    suffixes = (".csv", ".tsv", ".txt", ".tab", ".cls", ".xlsx", ".gz")
    return not isinstance(labels, str) or path.is_file() or path.suffix.lower() in suffixes


def _existing(file: FilePath) -> Path:
    if not (path := Path(file).expanduser()).exists():
        raise FileNotFoundError(f"{file}: There is no such file or folder. Check the path.")
    return path
