"""Which column of a table names its rows."""

import re
from itertools import combinations

import pandas as pd

from .._headings import describes_genes, is_identifier, is_label
from .._measurements import preferred
from .._numbers import NUMBER_LIKE
from .._table import Table, is_row_numbers

# Names may repeat, as the symbols of probes do. A column with a smaller share of distinct cells
# than this only groups the rows.
_FEWEST_DISTINCT = 0.5
# The reports of DIA-NN and Spectronaut, among the widest long tables, stay below this width.
_WIDEST_LONG_TABLE = 150


def find_row_names(table: Table, identifiers: list[int]) -> int:
    """Find the first column of names that tells all rows apart, or else most of them."""
    if table.has_row_names and 1 in identifiers and _are_numbers(table.text(1)):
        first = table.text(0)
        if not is_row_numbers("", first):
            raise ValueError(
                f"The header is one cell short, which puts {table.header[1]!r} above numbers. "
                "Give every column a name."
            )
    later = [column for column in identifiers if column > 0 and any(table.text(column))]
    candidates = [0, *later] if _first_may_name_rows(table, bool(later)) else later
    shares = {column: _distinct_share(table, column) for column in candidates}
    if max(shares.values(), default=0) <= _FEWEST_DISTINCT:
        shares |= {column: _distinct_share(table, column) for column in _word_columns(table)}
    complete = [column for column, share in shares.items() if share == 1]
    varied = [column for column, share in shares.items() if share > _FEWEST_DISTINCT]
    best_first = [*complete, *varied, *candidates]
    if best_first:
        return best_first[0]
    if not any(table.text(0)):
        raise ValueError("The first column is empty. Put the names of the rows there.")
    raise ValueError(
        f"The first column, {table.header[0]!r}, holds numbers where names are expected. Add a "
        "column of names; if those numbers are the names, call the column 'id'."
    )


def refuse_long_table(table: Table, key: int) -> None:
    """Refuse a table with a row for each pair of a sample and a gene."""
    if len(table.header) > _WIDEST_LONG_TABLE:
        return
    names = table.text(key)
    if _distinct_share(table, key) > _FEWEST_DISTINCT and not is_row_numbers("", names):
        return
    identifiers = [column for column, name in enumerate(table.header) if is_identifier(name)]
    columns = sorted({key, *identifiers, *_word_columns(table)})
    repeating = [
        column for column in columns if 1 < table.cells[column].nunique() <= len(names) / 2
    ]
    pairs = combinations(repeating, 2)
    crossed = next((pair for pair in pairs if not table.cells.duplicated(list(pair)).any()), None)
    if crossed is None:
        return
    genes, samples = sorted(crossed, key=lambda column: _sample_likeness(table, column))
    value = preferred(table.header) or table.header[-1]
    raise ValueError(
        f"This is a long table, with a row for each {table.title(samples)!r} and "
        f"{table.title(genes)!r}. Make it wide, with a row a gene and a column a sample: in "
        f"pandas, table.pivot(index={table.title(genes)!r}, columns={table.title(samples)!r}, "
        f"values={value!r}); in R, tidyr::pivot_wider."
    )


def _sample_likeness(table: Table, column: int) -> tuple[bool, int]:
    """Order the two columns of a long table: the samples are named so, or are the fewer."""
    is_named = re.search("sample|patient|subject|run|file", table.header[column], re.IGNORECASE)
    return bool(is_named), -table.cells[column].nunique()


def _first_may_name_rows(table: Table, has_other_names: bool) -> bool:
    """Tell whether the first column may hold names rather than labels, row numbers or values."""
    name = table.header[0]
    cells = table.text(0)
    if has_other_names and (is_label(name) or describes_genes(name)):
        return False
    if is_row_numbers(name, cells) and (has_other_names or 1 in _word_columns(table)):
        return not has_other_names and _distinct_share(table, 1) < 1
    if not any(cells):
        return False
    return is_identifier(name or "id") or name == "Unnamed: 0" or not _are_numbers(cells)


def _word_columns(table: Table) -> list[int]:
    columns = range(len(table.header))
    return sorted(set(columns) - set(table.with_numbers(columns)))


def _distinct_share(table: Table, column: int) -> float:
    return len(set(table.text(column)) - {""}) / len(table.cells)


def _are_numbers(cells: pd.Series) -> bool:
    first = cells.iloc[:100]
    return 2 * sum(bool(NUMBER_LIKE.fullmatch(cell)) for cell in first) > len(first)
