"""Columns of numbers that describe the genes, where no sample sheet tells them from samples.

A bad sample is unlike the others too, and finding it is the point of this package. So a column is
judged by its values only if its name is unlike those of the samples, and it is
dropped only if it is plainly no measurement.
"""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._headings import describes_genes, is_identifier, is_statistic, is_summary, shape
from .._measurements import find_meaning
from .._numbers import COMPOUND
from .._table import Table

# Smaller tables do not show what a sample looks like.
_FEWEST_GENES = 20
_FEWEST_SAMPLES = 3
# The samples are compared with at most this many columns.
_MOST_REFERENCES = 30
# Samples share their genes' levels if their median rank correlation reaches this. A column with
# less than half of that correlation is then unlike them.
_SHARED_LEVELS = 0.5
# A column is also unlike the samples if its median is in a tail of their values of this size.
_TAIL = 0.005
# Chromosomes, strands and flags are whole numbers up to this.
_LARGEST_CODE = 100
# The statistics of limma's and edgeR's result tables. Samples have these names too.
_LETTER_STATISTICS = {"t", "B", "F", "LR"}


class Verdict(NamedTuple):
    """The columns that are samples, and those that may or may not be."""

    samples: list[int]
    doubtful: list[int]


def is_named_annotation(name: str) -> bool:
    """Tell whether a name alone shows that a column is no sample."""
    return is_identifier(name) or describes_genes(name) or is_statistic(name)


def are_probabilities(values: np.ndarray) -> bool:
    """Tell whether numbers lie between 0 and 1, as p-values do, and not only at the ends."""
    return bool(((values >= 0) & (values <= 1)).all() and (values % 1 != 0).any())


def tell_samples(table: Table, numeric: list[int]) -> Verdict:
    """Tell the samples among the columns of numbers."""
    columns = without_paired_probabilities(table, _without_named(table.header, numeric))
    odd = _oddly_named(table.header, columns)
    if not odd or len(table.cells) < _FEWEST_GENES or len(columns) <= _FEWEST_SAMPLES:
        return Verdict(columns, [])
    usual = [column for column in columns if column not in odd]
    references = usual if len(usual) >= _FEWEST_SAMPLES else columns
    references = references[:: 1 + len(references) // _MOST_REFERENCES]
    values = table.preview(sorted({*references, *odd}))
    odd = [column for column in odd if values[column].count() >= _FEWEST_GENES / 2]
    unlike = _unlike_samples(values, odd, references)
    samples = values[references]
    doubtful = [column for column in unlike if not _is_no_measurement(table, column, samples)]
    return Verdict([column for column in columns if column not in unlike], doubtful)


def _without_named(header: list[str], numeric: list[int]) -> list[int]:
    """Leave out the columns whose names show that they are no samples."""
    statistics = [column for column in numeric if is_statistic(header[column])]
    beside_statistics = {column + step for column in statistics for step in (-1, 1)}
    columns = [
        column
        for column in numeric
        if not is_named_annotation(header[column])
        and not (column in beside_statistics and header[column] in _LETTER_STATISTICS)
    ]
    # A few names such as mean_WT or ReferenceIntensity summarise the samples.
    summaries = {
        column for column in columns if is_summary(header[column]) or find_meaning(header[column])
    }
    if 2 * len(summaries) >= len(columns):
        return columns
    return [column for column in columns if column not in summaries]


def without_paired_probabilities(table: Table, columns: list[int]) -> list[int]:
    """Leave out every second column if it holds the p-values of the one before it."""
    if len(columns) < 4 or len(columns) % 2:
        return columns
    for position, column in enumerate(columns):
        values = table.preview([column])[column].dropna().to_numpy()
        if are_probabilities(values) != (position % 2 == 1) or len(values) < _FEWEST_GENES:
            return columns
    return columns[::2]


def _oddly_named(header: list[str], columns: list[int]) -> list[int]:
    """Find the columns whose names are no part of a series such as S1, S2 or A1, B1."""
    stems = {column: re.sub(r"\d+", "", header[column]) for column in columns}
    n_with_stem = Counter(stems.values())
    n_with_shape = Counter(shape(header[column]) for column in columns)
    odd = []
    for column in columns:
        is_numbered = stems[column] != header[column]
        has_twin = is_numbered and n_with_shape[shape(header[column])] > 1
        if n_with_stem[stems[column]] == 1 and not has_twin:
            odd.append(column)
    return odd


def _unlike_samples(values: pd.DataFrame, columns: list[int], references: list[int]) -> list[int]:
    """Find the columns that follow the samples neither from gene to gene nor in their range."""
    ranks = values.rank()
    correlations = pd.DataFrame(
        {column: _correlations(ranks, ranks[column]).drop(column) for column in references}
    ).median(axis=1)
    usual = correlations.reindex(references).median()
    if usual >= _SHARED_LEVELS:
        return [column for column in columns if not correlations[column] >= usual / 2]
    low, high = values[references].quantile([_TAIL, 1 - _TAIL]).quantile(0.5, axis=1)
    medians = values[columns].quantile(0.5)
    return medians.index[(medians < low) | (medians > high)].tolist()


def _correlations(ranks: pd.DataFrame, other: pd.Series) -> pd.Series:
    with np.errstate(invalid="ignore", divide="ignore"):  # A constant column has none.
        return ranks.corrwith(other).fillna(0)


def _is_no_measurement(table: Table, column: int, samples: pd.DataFrame) -> bool:
    """Tell whether a column holds lists, probabilities, ids or codes, and the samples do not."""
    if any(map(COMPOUND.search, table.text(column))):
        return True
    values = table.preview([column])[column].dropna()
    if (values % 1 != 0).any():
        return are_probabilities(values.to_numpy()) and bool(samples.max().median() > 1)
    # A failed library has many zeros. Ids and chromosomes have none.
    if (values == 0).sum() > 1:
        return False
    return values.is_unique or values.nunique() == 1 or bool(values.abs().max() <= _LARGEST_CODE)
