"""Delimited text. pandas parses the body, and this module notices what pandas would let pass."""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pandas as pd

from .._phrases import listing
from ._files import open_text
from ._header import find_header, find_separator, looks_like_values, split_rows, usual_width
from ._headings import is_identifier
from ._numbers import MARKED, MISSING_NUMBERS, infer_decimal
from ._table import Table, as_text, trim


class TextTable(Table):
    """A table in text. Its `cells` are there once it has been loaded.

    With `skip`, the header is the first row after that many lines. Otherwise it is searched for,
    and the columns of a table without one are named by their numbers from 1.
    """

    def __init__(
        self, data: bytes, notes: list[str], decimal: str | None = None, skip: int | None = None
    ) -> None:
        if b"\0" in data:  # pandas would silently end a cell there.
            raise ValueError("The file holds NUL bytes, so is not UTF-8 text. Save it as UTF-8.")
        self._data = data
        self._has_quotes = b'"' in data
        self._is_decimal_given = decimal is not None
        self.groups_thousands = decimal is not None
        self.decimal = decimal or "."
        self._separator, head = find_separator(data, skip or 0)
        width = usual_width(head)
        position = find_header(head, width) if skip is None else 0
        titles = [next(filter(None, row.cells)) for row in head[:position]]
        if titles:
            notes.append(f"Skipped the lines above the header: {listing(titles)}.")
        line, header = head[position]
        below = [row.cells for row in head[position + 1 :]]

        # R writes no cell above the row names; a trailing separator only looks the same. Below a
        # title, a short row is no proof of a header, since the title may be the header.
        is_short = len(header) < width and any(cells[-1] for cells in below)
        self.has_header = (
            skip is not None or (is_short and not titles) or not looks_like_values(head[position:])
        )
        if self.has_header:
            self._lines_above_body = line
            self._head = below
        else:
            self._lines_above_body = line - 1 - "".join(header).count("\n")
            self._head = [header, *below]
            header = [str(number) if cell else "" for number, cell in enumerate(header, 1)]
        self.has_row_names = is_short and len(header) == width - 1
        if self.has_row_names:
            header = ["", *header]
        self.header = header + [""] * (width - len(header))
        self._named_width = max(number for number, name in enumerate(self.header, 1) if name)

    @property
    def is_empty(self) -> bool:
        """Whether there is no row below the header."""
        return not self._head

    def require_header(self) -> None:
        """Refuse a table whose header is missing or shifted."""
        if not self.has_header:
            raise ValueError(
                f"No header fits the table: line {self._lines_above_body + 1} holds numbers. Add "
                "one name for each column; if those numbers are names, call the first column 'id'."
            )
        unnamed = self._named_width
        has_unnamed_values = any(any(row[unnamed : unnamed + 1]) for row in self._head)
        if has_unnamed_values and not is_identifier(self.header[0] or "id"):
            raise ValueError(
                f"Column {unnamed + 1} has no name, so the header may be shifted one cell to the "
                "left, as when a spreadsheet opens R's output. Name every column."
            )

    def take_rows(self, count: int) -> list[list[str]]:
        """Remove the first rows from the body, and return them."""
        rows = list(islice(split_rows(self._data, self._separator, self._lines_above_body), count))
        if rows:
            self._lines_above_body = rows[-1].line
        self._head = self._head[count:]
        return [row.cells for row in rows]

    def load(self, text: set[int]) -> None:
        """Parse the body: these columns as text, and the others as numbers where all cells are."""
        self._text_columns = set(text)
        if not self._is_decimal_given:
            others = [column for column in range(len(self.header)) if column not in text]
            marked = list(filter(MARKED.fullmatch, _cells_of(self._head, others)))
            n_commas = sum("," in cell for cell in marked)
            self.decimal = "," if 2 * n_commas > len(marked) else "."
        self._parse()

    def _settle_decimal(self, columns: list[int]) -> None:
        # Counts have no decimal mark, and searching all their text for one would be slow.
        if self._is_decimal_given or not self._shows_marks(columns):
            return
        body = split_rows(self._data, self._separator, self._lines_above_body)
        decimal = infer_decimal(_cells_of((row.cells for row in body), columns), self._separator)
        if decimal != self.decimal:
            self.decimal = decimal
            self._parse()

    def _shows_marks(self, columns: list[int]) -> bool:
        """Tell whether a number in these columns has a point or a comma."""
        if any(map(MARKED.fullmatch, _cells_of(self._head, columns))):
            return True
        kinds = [dtype.kind for dtype in self.cells.dtypes]
        floats = self.cells[[column for column in columns if kinds[column] == "f"]].to_numpy()
        return bool((floats > np.floor(floats)).any()) or any(
            any(map(MARKED.fullmatch, as_text(self.cells[column].drop_duplicates())))
            for column in columns
            if kinds[column] not in "iuf"
        )

    def _parse(self) -> None:
        if self.is_empty:
            raise ValueError("The table is empty below its header. Export it again.")
        first_line = next(filter(str.strip, open_text(self._data, self._lines_above_body)))
        first_width = max(first_line.count(self._separator) + 1, len(self._head[0]))
        if first_width > len(self.header):
            self._check_widths()  # pandas would take the surplus for an index.
        cells = self._read_csv()
        self._check_quotes(cells)
        for column in self._text_columns:
            cells[column] = list(map(trim, cells[column].tolist()))
        # pandas fills up short rows, which then look like rows with missing values.
        last = cells[self._named_width - 1]
        if (last.isna() | (last == "")).any():
            self._check_widths()
        is_unnamed = cells[0] == ""
        if is_unnamed.any():
            unnamed = cells[is_unnamed]
            is_blank = [all(map(_is_blank, row)) for row in unnamed.to_numpy()]
            cells = cells.drop(unnamed.index[is_blank])
        self.cells = cells

    def _read_csv(self) -> pd.DataFrame:
        # Skipping spaces slows the parser, and matters only between cells and before quotes.
        is_padded = self._separator == " " or (self._has_quotes and b' "' in self._data)
        try:
            # Columns of mixed types are converted later; low_memory=False is far slower.
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                return pd.read_csv(
                    open_text(self._data, self._lines_above_body),
                    sep=self._separator,
                    names=range(len(self.header)),
                    # The space keeps a name like NA from counting as missing, and is trimmed
                    # later. A list of missing values for each column would be slower.
                    converters=dict.fromkeys(self._text_columns, " {}".format),
                    na_values=MISSING_NUMBERS,
                    keep_default_na=False,
                    skipinitialspace=is_padded,
                    decimal=self.decimal,
                )
        except pd.errors.ParserError as error:
            if "out of memory" in str(error):
                raise MemoryError from error
            self._check_widths()
            raise ValueError(
                "A quotation mark is never closed. Remove it, or export a truncated file again."
            ) from error

    def _check_quotes(self, cells: pd.DataFrame) -> None:
        """Refuse two stray quotation marks, which turn all the rows between them into one cell."""
        if not self._has_quotes:
            return
        text = map(str, cells.select_dtypes(exclude="number").to_numpy().flat)
        joined = [
            cell
            for cell in text
            if "\n" in cell and cell.count(self._separator) >= len(self.header) - 1
        ]
        if joined:
            raise ValueError(
                f"The quotation mark before {joined[0][:30]!r} is not closed in its row. Remove it."
            )

    def _check_widths(self) -> None:
        """Refuse the first line that has too few or too many cells."""
        separator = self._separator
        width = len(self.header)
        quoted = rf'"(?<![^{separator}\n ]")[^"]*(?:""[^"]*)*"'
        body = re.sub(quoted, "_", open_text(self._data, self._lines_above_body).read())
        for number, line in enumerate(body.split("\n"), self._lines_above_body + 1):
            count = len(line.split()) if separator == " " else line.count(separator) + 1
            if not self._named_width <= count <= width and line.strip(separator + " \t"):
                cause = "is truncated or lacks a cell" if count < width else "has a stray separator"
                raise ValueError(
                    f"Line {number} {cause}: the table has {width} columns, and the line "
                    f"{count}. Correct or delete the line, or export the file again."
                )


def _cells_of(rows: Iterable[list[str]], columns: list[int]) -> Iterator[str]:
    return (row[column] for row in rows for column in columns if column < len(row))


def _is_blank(cell: object) -> bool:
    return pd.isna(cell) or not str(cell).strip()
