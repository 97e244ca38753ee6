"""Finds the rows of a matrix that are sample annotation rather than genes.

A row that copies the labels gives the classes away, so that a classifier scores well on anything.
A row counts as annotation if it is named like one, if it holds the numbers of an annotation, or
if it codes an annotation's levels. A gene that merely separates the classes varies within them,
and is none of these.
"""

import math
import re

import numpy as np
import pandas as pd

from .._phrases import listing
from ._headings import describes_samples, shape
from ._matrix import Matrix

# A gene with low counts can be 0 in one class and 1 in another by chance. A Poisson count takes a
# given value above zero with a probability of at most 1/e, so r repeats of such values within the
# classes have a probability of at most exp(-r). A row is a code if fewer genes than this would be
# expected to repeat as often. It is set so that four repeats suffice where one row is in question.
_EXPECTED_BY_CHANCE = 0.02
# A code may disagree with this share of the samples, as when only the sheet was corrected.
_MOST_MISMATCHES = 0.1
# Two columns with this many distinct numbers are not equal by chance.
_DISTINCT_NUMBERS = 5
# People add annotation within this many rows of the top or the bottom of a table.
_EDGE = 3
# A name is unlike the genes' if at most this many are built as it is.
_RARE_SHAPE = 10
# If more rows than this copy one annotation, or more than this share follows it at all, they are
# the data: samples that are present twice agree in every gene.
_MOST_COPIES = 10
_MOST_CODED = 0.02
# A quick look at this many pairs of samples rules out most genes.
_SCREENING_PAIRS = 32


def find_copies(X: pd.DataFrame, samples: pd.DataFrame, notes: list[str]) -> list[str]:
    """Find the genes that copy a column of `samples`."""
    values = X.to_numpy()
    copies: list[str] = []
    for annotation, cells in samples.items():
        genes = X.columns[[*_equal_numbers(values, cells), *_codes(values, X.columns, cells)]]
        names = [name for name in dict.fromkeys(genes) if name not in copies]
        if 0 < len(names) <= _MOST_COPIES:
            copies += names
            notes.append(
                f"Set aside {listing(names)} of the matrix: no gene, but a copy of {annotation!r}."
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
    numbers = pd.to_numeric(cells.astype(str).str.replace(",", "."), errors="coerce").to_numpy(
        float
    )
    known = np.flatnonzero(np.isfinite(numbers))
    if len(np.unique(numbers[known])) < _DISTINCT_NUMBERS:
        return []
    genes = np.arange(values.shape[1])
    for sample in known:
        row = values[sample, genes]
        genes = genes[np.isclose(row, numbers[sample]) | np.isnan(row)]
    return genes[_count_distinct(values[np.ix_(known, genes)]) >= _DISTINCT_NUMBERS].tolist()


def _codes(values: np.ndarray, names: pd.Index, cells: pd.Series) -> list[int]:
    """Find the genes that have one value in each level of an annotation, not all the same."""
    levels = pd.factorize(cells)[0]
    known = np.flatnonzero(levels >= 0)
    levels = levels[known]
    genes = _screen(values, known, levels)
    if not len(genes):
        return []
    rows = pd.DataFrame(values[np.ix_(known, genes)])
    codes = rows.groupby(levels).median()
    mismatches = ((rows != codes.to_numpy()[levels]) & rows.notna()).sum()
    is_coded = (codes.max() > codes.min()) & (mismatches <= _MOST_MISMATCHES * rows.count())
    coded = np.flatnonzero(is_coded)
    if not 0 < len(coded) <= max(_MOST_COPIES, _MOST_CODED * len(names)):
        return []

    n_distinct = _count_distinct(values)
    stands_out = _stand_out(names)
    found = []
    for position in coded:
        gene = genes[position]
        n_codes = codes[position].nunique()
        if n_distinct[gene] > n_codes and mismatches[position]:
            continue  # Its other values are measurements, not wrong codes.
        # The other genes with about as few values could have formed the same pattern.
        n_rivals = int(np.count_nonzero((n_distinct > 1) & (n_distinct <= n_codes + 1))) - 1
        n_chances = 1 if stands_out[gene] else n_rivals + 1
        # Any of the samples could have been one of the mismatches.
        n_ways = math.comb(len(known), int(mismatches[position]))
        row = rows[position].where(rows[position] == codes[position].to_numpy()[levels])
        repeats = _count_repeats(row, levels, zeros_count=n_rivals == 0)
        if math.log(n_chances * n_ways) - repeats <= math.log(_EXPECTED_BY_CHANCE):
            found.append(gene)
    return found


def _screen(values: np.ndarray, known: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Find the genes that are equal in at least half of some pairs of samples of one level."""
    order = np.argsort(levels, kind="stable")
    pairs = np.flatnonzero(np.diff(levels[order]) == 0)
    if not len(pairs) or levels.max() == 0:
        return np.array([], dtype=int)
    pairs = pairs[:: math.ceil(len(pairs) / _SCREENING_PAIRS)]
    first = values[known[order[pairs]]]
    second = values[known[order[pairs + 1]]]
    differ = (first < second) | (first > second)
    return np.flatnonzero(differ.mean(axis=0) <= 0.5)


def _count_distinct(values: np.ndarray) -> np.ndarray:
    """Count the distinct numbers in each column."""
    return 1 + np.count_nonzero(np.diff(np.sort(values, axis=0), axis=0) > 0, axis=0)


def _count_repeats(row: pd.Series, levels: np.ndarray, zeros_count: bool) -> int:
    """Count the values that repeat an earlier one of their level.

    Zeros are no evidence in a matrix where other genes have few values too.
    """
    is_repeat = pd.DataFrame({"level": levels, "value": row}).duplicated() & row.notna()
    if not zeros_count:
        is_repeat &= row != 0
    return int(is_repeat.sum())


def _stand_out(names: pd.Index) -> np.ndarray:
    """Mark the rows at the edges of the table, and those named unlike the genes."""
    shapes = names.map(shape)
    is_rare = np.asarray(shapes.map(shapes.value_counts()) <= _RARE_SHAPE)
    positions = np.arange(len(names))
    return is_rare | (positions < _EDGE) | (positions >= len(names) - _EDGE)
