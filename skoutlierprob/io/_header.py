"""Finds the separator and the header of delimited text, from its first rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ._files import open_text
from ._headings import describes_genes, is_identifier
from ._numbers import MISSING, NUMBER_LIKE
from ._table import trim

# Spaces also occur in names and after other separators, so their evidence weighs less.
_SEPARATOR_WEIGHTS = {"\t": 1, ";": 1, ",": 1, " ": 0.4}
# The head of a table must reach past its titles. Long rows are no titles, and are slow to split.
_HEAD_ROWS = 40
_HEAD_ROWS_IF_LONG = 10
_LONG_ROW = 100


class Row(NamedTuple):
    """The cells of a row, and the number of the line on which it ends."""

    line: int
    cells: list[str]


def split_rows(data: bytes, separator: str, skip: int) -> Iterator[Row]:
    """Give each row after `skip` lines that is neither empty nor a comment."""
    lines = ("" if _is_comment(line) else line for line in open_text(data, skip))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for padded in reader:
            cells = list(map(trim, padded))
            if any(cells):
                yield Row(skip + reader.line_num, cells)
    except csv.Error:  # A huge cell: not this separator, or an open quote that pandas reports.
        return


def find_separator(data: bytes, skip: int) -> tuple[str, list[Row]]:
    """Give the separator that splits most of the first rows alike, and those rows."""
    heads = {mark: _take_head(split_rows(data, mark, skip)) for mark in _SEPARATOR_WEIGHTS}
    if not any(heads.values()):
        raise ValueError("The file is empty. Export or download it again.")
    n_compared = max(_HEAD_ROWS_IF_LONG, min(map(len, heads.values())))
    support = {}
    for mark, head in heads.items():
        widths = [len(row.cells) for row in head[:n_compared]]
        width = usual_width(head[:n_compared]) if head else 0
        if width > 1:
            support[mark] = widths.count(width) * _SEPARATOR_WEIGHTS[mark]
    if not support:
        raise ValueError(
            "The file has no table of two or more columns. Separate the cells with tabs, "
            "commas or semicolons."
        )
    separator = max(support, key=support.__getitem__)
    return separator, heads[separator]


def usual_width(rows: list[Row]) -> int:
    """Give the most common number of cells; in a tie, that of the lower rows."""
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def find_header(rows: list[Row], width: int) -> int:
    """Find the first row that names the id column, or else the first too full to be a title."""
    filled = [_count_filled(row.cells, width) for row in rows]
    full = [
        position
        for position, row in enumerate(rows)
        if len(row.cells) >= width - 1 and 2 * filled[position] > max(filled)
    ]
    if not full:
        raise ValueError("The table has names but no values. Export it again.")
    # cBioPortal describes the columns in rows that start with #, above the header proper.
    plain = [position for position in full if not rows[position].cells[0].startswith("#")]
    if plain and plain[0] != full[0] and _names_ids(rows[plain[0]].cells):
        return plain[0]
    for position in full:
        cells = rows[position].cells
        if is_identifier(cells[0]) and (position == full[0] or _are_names(cells[1:])):
            return position
    # HTSeq names only its columns of counts, so that its header can look like a title.
    first = full[0]
    if first > 0 and looks_like_values(rows[first:]):
        above = rows[first - 1].cells
        if len(above) == width and above[-1] and not above[0]:
            return first - 1
    return first


def looks_like_values(rows: list[Row]) -> bool:
    """Tell whether the first of these rows holds values, so that it is no header."""
    first, *rest = rows[0].cells
    if is_identifier(first or "id") or describes_genes(first):
        return False
    cells = list(filter(None, rest))
    if cells and 2 * sum(map(_is_value, cells)) >= len(cells):
        return True
    # After several columns of annotation, values are a minority. They end each row, however.
    endings = [row.cells[-1] for row in rows]
    return len(rows) > 1 and all(map(NUMBER_LIKE.fullmatch, endings))


def _count_filled(cells: list[str], width: int) -> int:
    """Count the filled cells of a row, apart from its name."""
    values = cells[1:] if len(cells) >= width else cells
    return sum(map(bool, values))


def _names_ids(cells: list[str]) -> bool:
    """Tell whether a row has the name of an id column, in front or as in SAMPLE_ID."""
    has_id = is_identifier(cells[0]) or any(cell.upper().endswith("_ID") for cell in cells)
    return has_id and _are_names(cells)


def _are_names(cells: list[str]) -> bool:
    """Tell whether the filled cells all differ, and none is a number."""
    names = list(filter(None, cells))
    return len(set(names)) == len(names) and not any(map(NUMBER_LIKE.fullmatch, names))


def _is_value(cell: str) -> bool:
    return bool(NUMBER_LIKE.fullmatch(cell)) or cell in MISSING


def _is_comment(line: str) -> bool:
    """Tell whether a line starts with #, other than a header (#, #gene) or a name (#12)."""
    if not re.match(r"#(?!\d)", line):
        return False
    first = re.split("[\t;,]", line, maxsplit=1)[0]
    return not is_identifier(first) and first.lower() not in ("#", "#chr", "#chrom")


def _take_head(rows: Iterator[Row]) -> list[Row]:
    head = list(islice(rows, _HEAD_ROWS_IF_LONG))
    if head and len(head[-1].cells) > _LONG_ROW:
        return head
    return head + list(islice(rows, _HEAD_ROWS - len(head)))
