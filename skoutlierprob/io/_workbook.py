"""An xlsx worksheet as CSV, so that one parser finds titles, headers and numbers in both."""

import csv
import warnings
import zipfile
import zlib
from datetime import datetime, time, timedelta
from io import BytesIO, StringIO
from statistics import median
from typing import Any

from .._errors import OptionError
from .._phrases import listing
from ._files import check_cells, check_size
from ._messages import note_dropped
from ._numbers import PERHAPS_THOUSANDS

# zipfile takes a changed byte for encryption or a newer version, which are RuntimeErrors.
_DAMAGED = (
    zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, SyntaxError,
)  # fmt: skip
# The number of 1 January 1930, the earliest date that Excel makes of a typed value such as 1.30.
_EARLIEST_TYPED_DATE = 10_959
# A later date stands for its number if that is within this factor of the others in its row.
_LIKE_ITS_ROW = 5
# A date is kept to the millisecond, which leaves this many decimals of its number.
_DATE_DECIMALS = 7
# Excel counts 29 February 1900, which never was, so that openpyxl gives 59 and 60 the same date.
_DATE_OF_TWO_NUMBERS = datetime(1900, 2, 28).toordinal()


def is_workbook(data: bytes) -> bool:
    """Tell whether the data is a zip archive, as every xlsx file is."""
    return data.startswith(b"PK\x03\x04")


def worksheet_as_csv(
    data: bytes, notes: list[str], name: str | None, is_matrix: bool, max_bytes: int
) -> bytes:
    """Convert the named worksheet, or the only one with a table."""
    import openpyxl

    option = "worksheet" if is_matrix else "labels_worksheet"
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            check_size(sum(entry.file_size for entry in archive.infolist()), max_bytes)
        # openpyxl warns of styles and validation rules that it would not save.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
            rows = _filled_rows(_choose_worksheet(book, notes, name, option), max_bytes)
    except _DAMAGED as error:
        raise ValueError(
            "The file is a truncated or damaged xlsx workbook, or another kind of zip archive. "
            "Save the workbook again, or unpack the archive."
        ) from error
    if is_matrix:
        _restore_numbers(rows, book.epoch, notes)
    text = StringIO()
    # Between commas, 1.234 is taken for a decimal number. That holds for a cell that is a number,
    # but one that is text is as ambiguous as it is between tabs.
    is_doubtful = any(
        isinstance(cell, str) and PERHAPS_THOUSANDS.fullmatch(cell) for row in rows for cell in row
    )
    csv.writer(text, delimiter="\t" if is_doubtful else ",").writerows(rows)
    return text.getvalue().encode()


def _choose_worksheet(book: Any, notes: list[str], name: str | None, option: str) -> Any:
    tables = []
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some writers state them wrongly.
        if any(len(row) - row.count(None) > 1 for row in sheet.values):
            tables.append(sheet.title)
    if not tables:
        raise ValueError("The workbook is empty, or has no table of two columns. Export it again.")
    if name is None and len(tables) == 1:
        name = tables[0]
        note_dropped(notes, "worksheets without a table", sorted(set(book.sheetnames) - {name}))
    if name not in tables:
        problem = f"The workbook has tables in {listing(tables)}. Set"
        raise OptionError(problem, option, " to one of them.")
    return book[name]


def _filled_rows(sheet: Any, max_bytes: int) -> list[list[Any]]:
    """Read the rectangle that holds values. Cells that only have a format lie outside it."""
    rows = []
    width = 0
    for cells in sheet.values:
        if cells.count(None) == len(cells):
            continue
        row = list(cells)
        while row[-1] is None:
            row.pop()
        rows.append(row)
        width = max(width, len(row))
        check_cells(len(rows), width, max_bytes)
    rows = [row + [None] * (width - len(row)) for row in rows]
    margin = next(left for left in range(width) if any(row[left] is not None for row in rows))
    return [row[margin:] for row in rows]


def _restore_numbers(rows: list[list[Any]], epoch: datetime, notes: list[str]) -> None:
    """Turn values that only have the format of a date back into their numbers.

    A date that Excel made of something typed, such as 1.5 or the gene MARCH1, has lost what was
    typed. It stays a date, so that it is never taken for a value.
    """
    from openpyxl.utils.datetime import to_excel

    has_values: dict[int, bool] = {}
    n_restored = 0
    for row in rows:
        dates = [at for at, cell in enumerate(row) if isinstance(cell, datetime | time | timedelta)]
        if not dates:
            continue
        usual = median([cell for cell in row if isinstance(cell, int | float)] or [0])
        for column in dates:
            if column not in has_values:
                n_words = sum(isinstance(other[column], str) for other in rows)
                has_values[column] = 2 * n_words <= len(rows)
            cell = row[column]
            if isinstance(cell, datetime) and cell.toordinal() == _DATE_OF_TWO_NUMBERS:
                continue
            number = to_excel(cell, epoch)
            fits_row = number / _LIKE_ITS_ROW < usual < number * _LIKE_ITS_ROW
            if has_values[column] and (number < _EARLIEST_TYPED_DATE or fits_row):
                row[column] = int(number) if number % 1 == 0 else round(number, _DATE_DECIMALS)
                n_restored += 1
    if n_restored:
        notes.append(f"Read cells with the format of a date as numbers: {n_restored:,} in all.")
