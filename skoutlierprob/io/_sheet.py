"""Joins a matrix's samples to their annotation, and chooses the column of labels."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

import pandas as pd

from .._phrases import listing
from ._headings import is_identifier, is_label
from ._matching import match_samples, short_names, upright
from ._matrix import Matrix, make_unique
from ._messages import choice_error, note_dropped
from ._numbers import MISSING
from ._table import Table, is_row_numbers

# Beside these words, null is a genotype and no missing value.
_GENOTYPE = re.compile(r"geno|allel|variation|mutant|mutation|\bwt\b|wild|\bhet|flox|\+/", re.I)


class Listed(NamedTuple):
    """What the labels say about the samples that they list, under the matrix's names."""

    names: dict[str, str]  # The name that each sample is to bear.
    annotation: pd.DataFrame
    disputed: dict[str, list[str]]  # By column, the samples whose several rows disagree in it.


def table_as_sheet(table: Table) -> pd.DataFrame:
    """Give a table as text under unique names, without blank columns and row numbers."""
    columns = list(range(len(table.header)))
    table.load(set(columns))
    if is_row_numbers(table.header[0], table.text(0)) and any(map(is_identifier, table.header[1:])):
        del columns[0]
    columns = [column for column in columns if not table.is_blank(column)]
    return table.cells[columns].set_axis(make_unique(map(table.title, columns)), axis=1)


def annotate(
    matrix: Matrix, labels: pd.DataFrame | list[str] | None, column: str | None, notes: list[str]
) -> tuple[Matrix, str | None]:
    """Give the labelled samples under their final names, and the column of their labels."""
    listed = _list_samples(matrix, labels, notes)
    own = matrix.samples.drop(columns=listed.annotation.columns, errors="ignore")
    samples = listed.annotation.join(own)
    samples = samples.mask(samples.isin(MISSING) & ~_null_is_a_class(samples))
    if column is not None:
        column = find_column(samples, column)
    elif labels is not None:
        column = _guess_column(samples[listed.annotation.columns], list(listed.disputed), notes)
    if column in listed.disputed:
        raise ValueError(
            f"Duplicate ids with different labels in {column!r}: "
            f"{listing(listed.disputed[column])}. Give each sample one label."
        )
    if column is not None:
        samples = _keep_labelled(samples, column, notes)

    X = matrix.X if len(samples) == len(matrix.X) else matrix.X.loc[samples.index]
    renamed = [name for name in X.index if listed.names[name] != name]
    if renamed:
        notes.append(
            f"Renamed {len(renamed):,} of the samples, such as {renamed[0]!r} to "
            f"{listed.names[renamed[0]]!r}."
        )
    X.index = pd.Index([listed.names[name] for name in X.index])
    return matrix._replace(X=X, samples=samples.set_axis(X.index)), column


def find_column(samples: pd.DataFrame, name: str) -> str:
    """Find the column of this name, or else the only one that differs from it in case."""
    if name in samples:
        return name
    alike = [column for column in samples if column.casefold() == name.casefold()]
    if len(alike) != 1:
        raise ValueError(
            f"There is no label column or characteristic {name!r}. Choose one of: "
            f"{listing(samples, 40)}."
        )
    return alike[0]


def _list_samples(
    matrix: Matrix, labels: pd.DataFrame | list[str] | None, notes: list[str]
) -> Listed:
    names = matrix.X.index.tolist()
    if isinstance(labels, pd.DataFrame):
        return _list_by_sheet(names, upright(labels, names), matrix.names_are_files, notes)
    annotation = pd.DataFrame(index=names)
    if labels is not None:
        if matrix.names_are_files:
            raise ValueError(
                "Count files have no order for a CLS file to follow. Use a sample sheet."
            )
        if len(labels) != len(names):
            raise ValueError(
                f"The CLS file has {len(labels)} labels, but the matrix has {len(names)} samples. "
                "Give one label a sample, or use a sample sheet."
            )
        annotation["class"] = labels
    return Listed(dict(zip(names, short_names(names), strict=True)), annotation, {})


def _list_by_sheet(
    names: list[str], sheet: pd.DataFrame, are_files: bool, notes: list[str]
) -> Listed:
    column, ids, _ = match_samples(names, sheet, are_files)
    listed = [name for name in names if name in ids]
    is_used = sheet[column].isin(ids.values())
    note_dropped(notes, "samples that the sheet does not list", (n for n in names if n not in ids))
    note_dropped(notes, "sheet rows that match no sample", sheet[column][~is_used].unique())

    rows = sheet[is_used].set_index(column)
    disputed = {}
    if rows.index.has_duplicates:  # Pipelines list a sample once for each lane.
        repeated = rows.index[rows.index.duplicated()].unique()
        notes.append(f"Merged the sheet's several rows for each of {listing(repeated)}.")
        differs = rows.mask(rows == "").groupby(level=0).nunique() > 1
        disputed = {name: list(cells.index[cells]) for name, cells in differs.items() if any(cells)}
        rows = rows.groupby(level=0).agg(_join_distinct)
    return Listed(ids, rows.loc[[ids[name] for name in listed]].set_axis(listed), disputed)


def _join_distinct(cells: pd.Series) -> str:
    return "; ".join(sorted(filter(None, cells.dropna().unique())))


def _null_is_a_class(samples: pd.DataFrame) -> pd.DataFrame:
    """Mark the cells in which null is a class: among genotypes, or beside only one other class."""
    is_null = samples.isin(["null"])
    for column in samples.columns[is_null.any()]:
        others = samples[column][~samples[column].isin(MISSING)].dropna().unique()
        is_genotype = any(map(_GENOTYPE.search, [column, *others]))
        is_null[column] &= is_genotype or len(others) == 1
    return is_null


def _guess_column(sheet: pd.DataFrame, disputed: list[str], notes: list[str]) -> str:
    """Take the only column that is named like labels, or else the only one that forms classes."""
    named = list(filter(is_label, sheet))
    if len(named) == 1:
        return named[0]
    if sheet.shape[1] == 1:
        return sheet.columns[0]
    if named:
        candidates = _named_for_the_purpose(named)
        reason = f"not from {listing(name for name in named if name not in candidates)}"
    else:
        candidates = _forming_classes(sheet.drop(columns=disputed))
        reason = "the only column that forms classes"
    if len(candidates) != 1:
        raise choice_error("It is not clear which column holds the labels.", "column", sheet)
    notes.append(f"Took the labels from {candidates[0]!r}, {reason}.")
    return candidates[0]


def _named_for_the_purpose(names: list[str]) -> list[str]:
    """Prefer class or label to a clinical field such as outcome, but not to group or condition."""
    explicit = [name for name in names if name.lower() in ("class", "label")]
    of_design = [name for name in names if re.search("group|condition", name, re.IGNORECASE)]
    return explicit + of_design if explicit else names


def _forming_classes(sheet: pd.DataFrame) -> list[str]:
    grouping = [column for column in sheet if 1 < sheet[column].nunique() < sheet[column].count()]
    # A column such as PATIENT_ID groups the samples by donor.
    return [column for column in grouping if not is_identifier(column)] or grouping


def _keep_labelled(samples: pd.DataFrame, column: str, notes: list[str]) -> pd.DataFrame:
    labels = samples[column]
    if labels.isna().all():
        raise ValueError(f"The column {column!r} holds no labels. Choose another.")
    note_dropped(notes, "samples without a label", samples.index[labels.isna()])
    spellings = {
        label: unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        for label in labels.dropna()
    }
    counts = Counter(spellings.values())
    alike = [label for label, spelling in spellings.items() if counts[spelling] > 1]
    if alike:
        notes.append(f"Kept labels that look alike as separate classes: {listing(alike)}.")
    return samples[labels.notna()]
