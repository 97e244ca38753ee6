"""Finds the rows of a matrix that are sample annotation rather than genes.

A row that copies the labels gives the classes away, so that a classifier scores well on anything.
A row counts as annotation if it is named like one, if it holds the numbers of an annotation, or
if it codes an annotation's levels (see `_codes`).
"""

import re

import numpy as np
import pandas as pd

from .._phrases import listing
from ._codes import CodeFinder, count_distinct
from ._headings import describes_samples
from ._matrix import Matrix

# Two columns with this many distinct numbers are not equal by chance.
_DISTINCT_NUMBERS = 5
# If more rows than this copy one annotation, they are the data: samples that are present twice
# agree in every gene.
_MOST_COPIES = 10


def find_copies(
    X: pd.DataFrame, samples: pd.DataFrame, label: str | None, notes: list[str]
) -> list[str]:
    """Find the genes that copy a column of `samples`, of which `label` holds the classes."""
    values = X.to_numpy()
    codes = CodeFinder(values, X.columns)
    copies: list[str] = []
    for annotation, cells in samples.items():
        is_label = annotation == label
        genes = [*_equal_numbers(values, cells), *codes.find(cells, is_label)]
        names = [name for name in X.columns[genes].unique() if name not in copies]
        # Classes can be coded with a row for each.
        most = max(_MOST_COPIES, cells.nunique()) if is_label else _MOST_COPIES
        if 0 < len(names) <= most:
            copies += names
            notes.append(
                f"Set aside {listing(names)} of the matrix: the values copy {annotation!r}."
            )
    return copies


def find_named(X: pd.DataFrame, notes: list[str]) -> list[str]:
    """Find the genes with names such as class or age."""
    # Most genes have a digit in their name, which is far quicker to see.
    without_digits = filter(re.compile(r"\D+").fullmatch, X.columns.tolist())
    names = [
        name for name in without_digits if describes_samples(name) and not _may_be_gene(X[name])
    ]
    if names:
        notes.append(f"Set aside {listing(names)} of the matrix: no gene, but sample annotation.")
    return names


def set_aside(matrix: Matrix, genes: list[str]) -> Matrix:
    """Move these genes to the annotation, where they replace none."""
    if not genes:
        return matrix
    if len(genes) == matrix.X.shape[1]:
        raise ValueError(
            f"The matrix has no genes, only sample annotation: {listing(genes)}. Pass the table "
            "of expression values."
        )
    new = [gene for gene in genes if gene not in matrix.samples]
    text = matrix.X[new].map("{:.15g}".format, na_action="ignore").astype(object)
    matrix = matrix._replace(samples=matrix.samples.join(text))
    return matrix.keep_genes(~matrix.X.columns.isin(genes))


def _may_be_gene(row: pd.Series) -> bool:
    """Tell whether a row that is named like annotation may be a gene all the same."""
    if row.name == "y":  # The fruit fly's gene yellow.
        return True
    is_whole = (row.dropna() % 1 == 0).all()
    return row.name.isupper() and not is_whole


def _equal_numbers(values: np.ndarray, cells: pd.Series) -> list[int]:
    """Find the genes that hold the numbers of an annotation such as age."""
    text = cells.astype(str).str.replace(",", ".")
    numbers = pd.to_numeric(text, errors="coerce").to_numpy(float)
    known = np.flatnonzero(np.isfinite(numbers))
    if len(np.unique(numbers[known])) < _DISTINCT_NUMBERS:
        return []
    genes = np.arange(values.shape[1])
    for sample in known:
        row = values[sample, genes]
        genes = genes[np.isclose(row, numbers[sample]) | np.isnan(row)]
        if not len(genes):
            return []
    return genes[count_distinct(values[np.ix_(known, genes)]) >= _DISTINCT_NUMBERS].tolist()
