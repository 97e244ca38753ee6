"""Finds the rows of a matrix that code an annotation: one number for each of its levels.

A gene that merely separates the levels varies within them, and is no code. A gene with low counts,
however, can be 0 in one level and 1 in another by chance. A Poisson count takes a given value above
zero with a probability of at most 1/e, so r repeats of such values within the levels have a
probability of at most exp(-r). A row is a code if chance would hardly give any gene its repeats.
"""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from ._headings import shape

# A row is a code if fewer genes than this would be expected to repeat as often. It is set so that
# four repeats suffice where one row is in question.
_EXPECTED_BY_CHANCE = 0.02
# An exact code of the labels gives them away whatever made it, so it needs no such proof in a
# study of this many samples, with this many to each number. In a smaller one, chance gives several
# genes of low counts such a pattern; at five against five, it gives about one.
_FEWEST_SAMPLES = 10
_FEWEST_TO_A_NUMBER = 3
# A code may disagree with this share of the samples, as when only the sheet was corrected.
_MOST_MISMATCHES = 0.1
# If more rows than this number and this share follow an annotation, they are the data: samples
# that are present twice agree in every gene.
_MOST_CODED = 10
_MOST_CODED_SHARE = 0.02
# An annotation with more levels than this share of the samples is a name or a measurement.
_MOST_LEVELS = 2 / 3
# People add annotation within this many rows of the top or the bottom of a table.
_EDGE = 3
# A name is unlike the genes' if at most this many are built as it is.
_RARE_SHAPE = 10
# A quick look at this many pairs of samples rules out most genes.
_SCREENING_PAIRS = 32


class CodeFinder:
    """Searches samples × genes for codes. What all annotations share is worked out once."""

    def __init__(self, values: np.ndarray, names: pd.Index) -> None:
        self._values = values
        self._names = names

    def find(self, cells: pd.Series, is_label: bool) -> list[int]:
        """Find the genes that have one value in each level of an annotation, not all the same."""
        levels, distinct = pd.factorize(cells)
        known = np.flatnonzero(levels >= 0)
        levels = levels[known]
        if not 2 <= len(distinct) <= _MOST_LEVELS * len(levels):
            return []
        genes = _screen(self._values, known, levels)
        if not len(genes):
            return []
        rows = self._values[np.ix_(known, genes)]
        codes = pd.DataFrame(rows).groupby(levels).median().to_numpy()
        agrees = rows == codes[levels]
        is_present = ~np.isnan(rows)
        mismatches = (is_present & ~agrees).sum(axis=0)
        n_codes = count_distinct(codes)
        is_coded = (n_codes > 1) & (mismatches <= _MOST_MISMATCHES * is_present.sum(axis=0))
        if is_coded.sum() > max(_MOST_CODED, _MOST_CODED_SHARE * len(self._names)):
            return []

        found = []
        for at in np.flatnonzero(is_coded):
            row = rows[agrees[:, at], at]
            row_levels = levels[agrees[:, at]]
            is_exact = is_label and not mismatches[at] and _is_large_enough(row)
            if is_exact or self._beats_chance(genes[at], row, row_levels, mismatches[at]):
                found.append(genes[at])
        return found

    def _beats_chance(
        self, gene: int, row: np.ndarray, levels: np.ndarray, n_mismatches: int
    ) -> bool:
        """Judge a gene by the values, and their levels, of the samples that follow its code."""
        n_codes = len(np.unique(row))
        if n_mismatches and self._n_distinct[gene] > n_codes:
            return False  # Its other values are measurements, not wrong codes.
        # The other genes with about as few values could have formed the same pattern.
        n_alike = int(((self._n_distinct > 1) & (self._n_distinct <= n_codes + 1)).sum())
        if n_alike > 1:  # Zeros are no evidence then.
            levels = levels[row != 0]
        n_repeats = len(levels) - len(np.unique(levels))
        # Any of the samples could have been one of the mismatches.
        n_ways = math.comb(len(row) + n_mismatches, n_mismatches)
        surplus = n_repeats - math.log(n_ways) + math.log(_EXPECTED_BY_CHANCE)
        if surplus < 0:
            return False
        return surplus >= math.log(max(n_alike, 1)) or self._stands_out(gene)

    def _stands_out(self, gene: int) -> bool:
        """Tell whether a row is at an edge of the table, or is named unlike the genes."""
        if gene < _EDGE or gene >= len(self._names) - _EDGE:
            return True
        return self._shape_counts[shape(self._names[gene])] <= _RARE_SHAPE

    @cached_property
    def _n_distinct(self) -> np.ndarray:
        return count_distinct(self._values)

    @cached_property
    def _shape_counts(self) -> pd.Series:
        return self._names.map(shape).value_counts()


def count_distinct(values: np.ndarray) -> np.ndarray:
    """Count the distinct numbers in each column."""
    ordered = np.sort(values, axis=0)
    return 1 + np.count_nonzero(ordered[1:] > ordered[:-1], axis=0)


def _is_large_enough(row: np.ndarray) -> bool:
    _, counts = np.unique(row, return_counts=True)
    return len(row) >= _FEWEST_SAMPLES and counts.min() >= _FEWEST_TO_A_NUMBER


def _screen(values: np.ndarray, known: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Find the genes that are mostly equal in neighbouring samples of one level."""
    order = np.argsort(levels, kind="stable")
    pairs = np.flatnonzero(np.diff(levels[order]) == 0)
    firsts = known[order[pairs]]
    seconds = known[order[pairs + 1]]
    step = math.ceil(len(pairs) / _SCREENING_PAIRS)
    differ = _differ(values[firsts[::step]], values[seconds[::step]])
    genes = np.flatnonzero(differ.mean(axis=0) <= 0.5)

    # Genes that are mostly zero are left. In a code the other values repeat too, since a mismatch
    # spoils at most two pairs.
    rows = values.take(genes, axis=1)
    first = rows[firsts]
    second = rows[seconds]
    n_repeats = np.count_nonzero((first == second) & (first != 0), axis=0)
    n_spoilt = np.count_nonzero(_differ(first, second), axis=0)
    return genes[(n_repeats > 0) & (n_spoilt <= 2 * n_repeats)]


def _differ(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Unlike ``!=``, this is False where a value is missing."""
    return (first < second) | (first > second)
