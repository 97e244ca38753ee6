"""Separates the expression values of a table from its annotation and summary rows."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._phrases import listing
from ._headings import COUNT_COLUMNS, describes_genes, describes_samples, is_identifier, is_label
from ._matching import has_samples_in_rows
from ._messages import note_dropped
from ._numbers import NUMBER_LIKE
from ._table import Table, as_text, is_row_numbers

_HTSEQ_ROWS = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"]
_SUMMARY_ROWS = [
    *_HTSEQ_ROWS, *(f"__{name}" for name in _HTSEQ_ROWS),
    "N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous",  # STAR
    "Total", "total", "TOTAL", "Totals", "Grand Total", "Sum", "sum", "SUM",
]  # fmt: skip


class Matrix(NamedTuple):
    """Samples × genes, with the sample annotation that the same file holds, row for row."""

    X: pd.DataFrame
    samples: pd.DataFrame
    names_are_files: bool = False


def read_matrix(
    table: Table,
    notes: list[str],
    decimal: str | None,
    samples_in: str | None,
    sheet: pd.DataFrame | None,
    label: str | None,
) -> Matrix:
    """Read a plain table, in the orientation that is given or that the labels imply."""
    table.require_header()
    header = table.header
    if len(header) <= 10 and any(name.lower() in COUNT_COLUMNS for name in header):
        raise ValueError(
            "This is a list of counts, not a matrix. Pass a column for each sample, or the "
            "folder that holds a file for each."
        )
    label = label and label.casefold()
    identifiers = {column for column, name in enumerate(header) if is_identifier(name)} | {0}
    of_genes = {column for column, name in enumerate(header) if describes_genes(name)}
    of_samples = {
        column
        for column, name in enumerate(header)
        if describes_samples(name) or name.casefold() == label
    }
    frame = table.read_values(identifiers | of_genes | of_samples, decimal)
    key = _find_names(table, frame, sorted(identifiers - {0}))
    if key and not is_identifier(header[0] or "id") and not is_row_numbers(header[0], frame[0]):
        identifiers.remove(0)

    columns = [name for column, name in enumerate(header) if column not in identifiers]
    if samples_in is not None:
        in_rows = samples_in == "rows"
    elif sheet is not None:
        in_rows = has_samples_in_rows(frame[key].tolist(), columns, sheet)
    else:
        in_rows = any(name.casefold() == label for name in header)
    if sheet is not None:  # GC and FC can be samples too.
        of_genes = {column for column in of_genes if header[column] not in sheet.to_numpy()}
    annotation = identifiers | (of_samples if in_rows else of_genes)
    values, others = split_values(table, frame, key, annotation)
    others = [column for column in others if header[column] or any(frame[column])]
    described = [header[column] or f"column {column + 1}" for column in others]
    if in_rows:
        samples = frame[others].apply(as_text).set_axis(described, axis=1)
        if others:
            notes.append(f"Took these columns as sample annotation: {listing(described)}.")
        return Matrix(values, samples)
    note_dropped(notes, "annotation columns", described)
    return Matrix(values.T, pd.DataFrame(index=values.columns))


def _find_names(table: Table, frame: pd.DataFrame, identifiers: list[int]) -> int:
    """The column of row names: the first, unless that holds labels, row numbers or values."""
    first = table.header[0]
    if identifiers and (is_label(first) or is_row_numbers(first, frame[0])):
        return identifiers[0]
    if table.has_row_names and 1 in identifiers and _are_numbers(frame[1]):
        raise ValueError(
            f"The header is one cell short, which puts {table.header[1]!r} above numbers. Give "
            "every column a name."
        )
    if not any(frame[0]):
        if not identifiers:
            raise ValueError("The first column is empty. Put the names of the rows there.")
    elif is_identifier(first or "id") or first == "Unnamed: 0" or not _are_numbers(frame[0]):
        return 0
    if not identifiers:
        raise ValueError(
            f"The first column, {first!r}, holds numbers where names are expected. Add a column "
            "of names; if those numbers are the names, call the column 'id'."
        )
    return identifiers[0]


def _are_numbers(cells: pd.Series) -> bool:
    return 2 * sum(bool(NUMBER_LIKE.fullmatch(cell)) for cell in cells[:100]) > len(cells[:100])


def split_values(
    table: Table, frame: pd.DataFrame, key: int, annotation: set[int]
) -> tuple[pd.DataFrame, list[int]]:
    """The numbers under their row and column names, and the positions of the other columns."""
    others = annotation - {key}
    for column, dtype in enumerate(frame.dtypes):
        if column == key or column in others:
            continue
        if dtype.kind not in "iuf":
            if (numbers := table.to_numbers(frame[column], frame[key])) is None:
                others.add(column)
                continue
            frame[column] = numbers
        if not table.header[column] and frame[column].notna().any():
            raise ValueError(f"Column {column + 1} has values but no name. Name or delete it.")
    kept = [
        column
        for column, name in enumerate(table.header)
        if name and column != key and column not in others
    ]
    if not kept:
        raise ValueError(
            f"No column holds expression values; the first row is {listing(frame.iloc[0], 4)}. "
            "Pass a table of numbers with one header row, and names in its first column."
        )
    names = [table.header[column] for column in kept]
    # A slice saves a copy of the table.
    span = slice(kept[0], kept[-1] + 1) if kept[-1] - kept[0] < len(kept) else kept
    values = pd.DataFrame(frame.iloc[:, span].to_numpy(), frame[key].tolist(), names, copy=False)
    return values, sorted(others)


def tidy(matrix: Matrix, notes: list[str]) -> Matrix:
    """Drop what is neither sample nor gene, and leave every name unique."""
    X, samples = matrix.X, matrix.samples.set_axis(matrix.X.index)
    samples.columns = make_unique(samples.columns)
    missing = np.isnan(X.to_numpy())
    is_sample = _kept(X.index, missing.all(axis=1), "samples", notes)
    is_gene = _kept(X.columns, missing.all(axis=0), "genes", notes)
    if not (is_sample.all() and is_gene.all()):
        X, samples = X.loc[is_sample, is_gene], samples.loc[is_sample]
    if X.empty:
        raise ValueError("The table is empty: no named gene has a value. Export it again.")
    if X.index.has_duplicates:
        raise ValueError(
            f"Duplicate sample names: {listing(X.index[X.index.duplicated()].unique())}. Give "
            "each sample a name of its own."
        )
    X.columns = unique_genes(X.columns, notes)
    return matrix._replace(X=X, samples=samples)


def _kept(names: pd.Index, is_empty: np.ndarray, kind: str, notes: list[str]) -> np.ndarray:
    is_summary = names.isin(_SUMMARY_ROWS)
    is_unnamed = np.asarray(names == "")
    note_dropped(notes, "summary rows", names[is_summary])
    note_dropped(notes, f"{kind} without any value", names[is_empty & ~is_unnamed])
    if is_unnamed.any():
        notes.append(f"Dropped {kind} without a name: {is_unnamed.sum():,} in all.")
    return ~(is_summary | is_empty | is_unnamed)


def unique_genes(names: pd.Index, notes: list[str]) -> pd.Index:
    if not names.has_duplicates:
        return names
    repeated = listing(names[names.duplicated()].unique())
    notes.append(f"Added .1, .2 and so on to duplicate gene names: {repeated}.")
    return pd.Index(make_unique(names))


def make_unique(names: Iterable[str]) -> list[str]:
    """Number the repeats of a name, as R's make.unique does."""
    unique = list(names)
    taken, seen = set(unique), set()
    repeats: Counter[str] = Counter()
    for position, name in enumerate(unique):
        if name in seen:
            while unique[position] in taken:
                repeats[name] += 1
                unique[position] = f"{name}.{repeats[name]}"
            taken.add(unique[position])
        seen.add(name)
    return unique
