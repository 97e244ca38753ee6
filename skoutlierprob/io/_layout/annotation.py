"""Columns of numbers that describe the genes, where no sample sheet tells them from samples.

A bad sample is unlike the others too, and finding it is the point of this package. So a column is
judged by its values only if it stands beside the samples, under a name unlike theirs, and it is
dropped only if it is plainly no measurement.
"""

import re
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._headings import describes_genes, is_identifier, is_statistic, is_summary, shape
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
    header = table.header
    columns = [column for column in numeric if not is_named_annotation(header[column])]
    if any(is_statistic(header[column]) for column in numeric):
        letters = [column for column in columns if header[column] in _LETTER_STATISTICS]
        beside = {column + step for column in numeric if column not in columns for step in (-1, 1)}
        columns = [column for column in columns if column not in beside.intersection(letters)]
    summaries = [column for column in columns if is_summary(header[column])]
    if 2 * len(summaries) < len(columns):
        columns = [column for column in columns if column not in summaries]

    odd = _oddly_named(header, columns)
    if not odd or len(table.cells) < _FEWEST_GENES or len(columns) <= _FEWEST_SAMPLES:
        return Verdict(columns, [])
    usual = [column for column in columns if column not in odd]
    references = usual if len(usual) >= _FEWEST_SAMPLES else columns
    references = references[:: 1 + len(references) // _MOST_REFERENCES]
    values = table.preview(sorted({*references, *odd}))
    unlike = _unlike_samples(values, odd, references)
    samples = values[references]
    doubtful = [column for column in unlike if not _is_no_measurement(table, column, samples)]
    return Verdict([column for column in columns if column not in unlike], doubtful)


def _oddly_named(header: list[str], columns: list[int]) -> list[int]:
    """Find the columns at either end whose names are built like no other, or like few."""
    stems = Counter(re.sub(r"\d+", "", header[column]) for column in columns)
    shapes = Counter(shape(header[column]) for column in columns)
    odd = {
        column
        for column in columns
        if stems[re.sub(r"\d+", "", header[column])] == 1
        and (not re.search(r"\d", header[column]) or shapes[shape(header[column])] == 1)
    }
    leading = takewhile(odd.__contains__, columns)
    trailing = takewhile(odd.__contains__, reversed(columns))
    return sorted({*leading, *trailing})


def _unlike_samples(values: pd.DataFrame, columns: list[int], references: list[int]) -> list[int]:
    """Find the columns that follow the samples neither from gene to gene nor in their range."""
    ranks = values.rank()
    correlations = pd.DataFrame(
        {column: _correlations(ranks, ranks[column]).drop(column) for column in references}
    ).median(axis=1)
    usual = correlations.reindex(references).median()
    if usual >= _SHARED_LEVELS:
        return [column for column in columns if not correlations[column] >= usual / 2]
    low = values[references].quantile(_TAIL).median()
    high = values[references].quantile(1 - _TAIL).median()
    medians = values[columns].median()
    return medians.index[(medians < low) | (medians > high)].tolist()


def _correlations(ranks: pd.DataFrame, other: pd.Series) -> pd.Series:
    with np.errstate(invalid="ignore", divide="ignore"):  # A constant column has none.
        return ranks.corrwith(other)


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
    return values.is_unique or bool(values.abs().max() <= _LARGEST_CODE)
