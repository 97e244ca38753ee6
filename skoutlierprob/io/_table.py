"""A header above columns of cells, from text or from a data frame, and the numbers in them."""

import math
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._errors import OptionError
from .._phrases import listing
from ._numbers import COMPOUND, MISSING_NUMBERS, NUMBER_LIKE, parse_numbers

# What a column holds is judged from at most this many rows, spread evenly.
_PREVIEW_ROWS = 2000
_ROW_NUMBER_HEADINGS = ("", "unnamed: 0", "x", "...1", "index", "row", "no", "no.", "nr", "#")


class Numbers(NamedTuple):
    """Some columns of a table, under the names of their rows and columns."""

    values: pd.DataFrame
    word_rows: pd.DataFrame  # The rows that hold only words in these columns.


class Table:
    """Columns under a header. Names may repeat or be empty, so columns go by their positions."""

    has_row_names = False  # Whether the header has no cell above the first column.
    decimal = "."
    groups_thousands = False

    def __init__(self, header: list[str], cells: pd.DataFrame) -> None:
        self.header = header
        self.cells = cells
        self._text_columns: set[int] = set()

    def load(self, text: set[int]) -> None:
        """Make the cells ready, with these columns as text."""
        for column in text:
            self.cells[column] = self.text(column)
        self._text_columns = set(text)

    def title(self, column: int) -> str:
        """Give a column's name, or its number if it has none."""
        return self.header[column] or f"column {column + 1}"

    def text(self, column: int) -> pd.Series:
        """Give a column as text, which is empty where a value is missing."""
        cells = self.cells[column]
        return cells if column in self._text_columns else as_text(cells, self.decimal)

    def is_blank(self, column: int) -> bool:
        """Tell whether a column has neither a name nor a value."""
        return not self.header[column] and not any(self.text(column))

    def with_numbers(self, columns: Iterable[int]) -> list[int]:
        """Keep the columns that are not blank and hold numbers, even if a few cells are wrong."""
        kinds = [dtype.kind for dtype in self.cells.dtypes]
        return [
            column
            for column in columns
            if not self.is_blank(column)
            and (kinds[column] in "iuf" or _are_mostly_numbers(self._spread(self.cells[column])))
        ]

    def preview(self, columns: list[int]) -> pd.DataFrame:
        """Give some rows of these columns as numbers, NaN for whatever is no number."""
        rows = self._spread(self.cells)[columns]
        for column in rows.select_dtypes(exclude="number"):
            rows = rows.astype({column: object})
            rows[column] = self._parse_column(rows[column])
        return rows.astype(float)

    def numbers(self, columns: list[int], key: int) -> Numbers:
        """Give these columns as numbers, with the rows named by the column `key`."""
        if not columns:
            raise ValueError(
                "No column holds expression values; the first row is "
                f"{listing(self.cells.iloc[0], 4)}. Pass a table of numbers with one header row, "
                "and names in its first column."
            )
        unnamed = [column + 1 for column in columns if not self.header[column]]
        if unnamed:
            raise ValueError(f"Column {unnamed[0]} has values but no name. Name or delete it.")
        self._settle_decimal(columns)
        names = self.text(key)
        titles = [self.header[column] for column in columns]

        kinds = [dtype.kind for dtype in self.cells.dtypes]
        mixed = [column for column in columns if kinds[column] not in "iuf"]
        unread = pd.DataFrame({column: self._convert(column) for column in mixed})
        unread = unread.reindex(columns=columns).sort_index()
        # A slice saves a copy of the table.
        is_run = columns == list(range(columns[0], columns[-1] + 1))
        values = self.cells.iloc[:, slice(columns[0], columns[-1] + 1) if is_run else columns]
        if len(unread):
            self._require_word_rows(unread, values, names)
            values = values.drop(unread.index)
        return Numbers(
            pd.DataFrame(values.to_numpy(), names[values.index].tolist(), titles, copy=False),
            pd.DataFrame(unread.to_numpy(object), names[unread.index].tolist(), titles),
        )

    def _settle_decimal(self, columns: list[int]) -> None:
        """Make sure that these columns were read with the right decimal mark."""

    def _spread(self, cells: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
        return cells.iloc[:: max(1, math.ceil(len(cells) / _PREVIEW_ROWS))]

    def _parse_column(self, cells: pd.Series) -> pd.Series:
        """Convert a column of numbers and text, with NaN for text that is no number."""
        is_number = cells.map(type).isin([int, float])
        text = as_text(cells[~is_number], self.decimal)
        parsed = parse_numbers(text, self.decimal, self.groups_thousands)
        return pd.to_numeric(cells.astype(object).mask(~is_number, parsed.astype(object)))

    def _convert(self, column: int) -> pd.Series:
        """Convert a column to numbers in place, and return the text that is no number."""
        numbers = self._parse_column(self.cells[column])
        rest = as_text(self.cells[column][numbers.isna()])
        self.cells[column] = numbers
        self._text_columns.discard(column)
        return rest[~rest.isin(MISSING_NUMBERS)]

    def _require_word_rows(
        self, unread: pd.DataFrame, values: pd.DataFrame, names: pd.Series
    ) -> None:
        """Refuse text among numbers. Only a whole row of words, such as classes, may stand."""
        for row, cells in unread.iterrows():
            cells = cells.dropna()
            is_number = cells.map(_is_one_number)
            if len(cells) > 1 and not is_number.any() and values.loc[row].isna().all():
                continue
            message = (
                f"{cells.iloc[0]!r} in row {names[row]!r}, column {self.header[cells.index[0]]!r} "
                "is not a number. Correct it, write NA, or delete the row or column if it holds "
                "no expression values"
            )
            if is_number.iloc[0]:
                raise OptionError(f"{message}; for thousands separators, set", "decimal")
            raise ValueError(f"{message}.")


def frame_as_table(frame: pd.DataFrame) -> Table:
    """Lay out a data frame as a table, with its index in front unless that only counts rows."""
    if frame.empty:
        raise ValueError("The table is empty. Export it again.")
    # Filtering and sorting leave the numbers of the rows behind, before a column of names.
    is_counter = frame.index.name is None and frame.index.dtype.kind == "i"
    has_names = frame.dtypes.iloc[0].kind not in "iuf"
    if not is_counter or not (has_names or frame.index.equals(pd.RangeIndex(len(frame)))):
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    header = [trim(str(name)) for name in frame.columns]
    cells = frame.set_axis(range(len(header)), axis=1).reset_index(drop=True)
    # pandas' own types of numbers and categories would give arrays of objects.
    plain_types = {
        column: float if dtype.kind in "iuf" else object
        for column, dtype in cells.dtypes.items()
        if not isinstance(dtype, np.dtype)
    }
    return Table(header, cells.astype(plain_types) if plain_types else cells)


def as_text(cells: pd.Series, decimal: str = ".") -> pd.Series:
    """Convert cells to text, which is empty where a value is missing."""
    filled = cells.astype(object).where(cells.notna(), "")
    text = [
        trim(cell) if isinstance(cell, str) else str(cell).replace(".", decimal)
        for cell in filled.tolist()
    ]
    return pd.Series(text, cells.index, dtype=object, name=cells.name)


def trim(cell: str) -> str:
    """Remove the spaces around a cell, and spell its accents in one way."""
    # macOS stores accents as separate characters, which look the same but would not match.
    return unicodedata.normalize("NFC", cell.strip())


def is_row_numbers(name: str, cells: pd.Series) -> bool:
    """Tell whether a column is the default index that R and pandas write."""
    if name.lower() not in _ROW_NUMBER_HEADINGS:
        return False
    return any(
        all(cell == str(number) for number, cell in enumerate(cells, first)) for first in (0, 1)
    )


def _is_one_number(cell: str) -> bool:
    return bool(NUMBER_LIKE.fullmatch(cell)) and not COMPOUND.search(cell)


def _are_mostly_numbers(cells: pd.Series) -> bool:
    """Tell whether a column has at least as many numbers as it has different words."""
    counts = as_text(cells).value_counts().drop(MISSING_NUMBERS, errors="ignore")
    is_number = np.array([_is_one_number(cell) for cell in counts.index], dtype=bool)
    return bool(counts[is_number].sum() >= np.count_nonzero(~is_number))
