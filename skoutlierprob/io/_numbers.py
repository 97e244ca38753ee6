"""Numbers as text: missing values, decimal marks and thousands separators."""

import re
from collections.abc import Iterable

import pandas as pd

from .._errors import OptionError

MISSING = [
    "", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "null", "NULL",
]  # fmt: skip
# Spectronaut writes Filtered for a value that failed its threshold.
MISSING_NUMBERS = [*MISSING, "Filtered"]

# Digits without words: a number in some notation, though perhaps not in one that can be read.
NUMBER_LIKE = re.compile(r"[\W_]*\d[\W\d]*(?:[eE][+-]?\d+)?")
# Several numbers in one cell: a date, a place on a chromosome, or a list.
COMPOUND = re.compile(r"\d[-/:;|]+\d|^\d\d?\.\d\d?\.\d+$")
MARKED = re.compile(r"[+\-−]?\d*[.,]\d+(?:[eE][+-]?\d+)?")
PERHAPS_THOUSANDS = re.compile(r"[+\-−]?[1-9]\d{0,2}[.,]\d{3}")
# After this many values such as 1.234, the rest of the file is unlikely to settle the mark.
_MOST_DOUBTFUL = 5000


def infer_decimal(cells: Iterable[str], separator: str) -> str:
    """Find the decimal mark that the cells prove; 1.234 and 1,234 alone prove nothing."""
    doubtful = []
    has_whole_numbers = False
    for cell in cells:
        if PERHAPS_THOUSANDS.fullmatch(cell):
            doubtful.append(cell)
            if len(doubtful) == _MOST_DOUBTFUL:
                break
        elif MARKED.fullmatch(cell):
            return "," if "," in cell else "."
        else:
            has_whole_numbers |= cell.isdigit()
    # Where points group thousands, commas do not separate cells; and counts written that way
    # would have some values under 1,000.
    points_may_group = separator == ";" or (separator != "," and has_whole_numbers)
    ambiguous = [cell for cell in doubtful if "," in cell or points_may_group]
    if ambiguous:
        raise OptionError(
            f"The value {ambiguous[0]!r} is ambiguous: its mark may be a decimal mark or a "
            "thousands separator. Set",
            "decimal",
            " to '.' or ','.",
        )
    return "."


def parse_numbers(cells: pd.Series, decimal: str, grouped: bool) -> pd.Series:
    """Convert text to numbers, NaN where it is none. Only `grouped` ones may separate thousands."""
    other = "," if decimal == "." else "."
    cells = cells.str.replace("−", "-")
    if grouped:
        separator = f"[{other} '’\u00a0\u202f]"
        valid = cells.str.fullmatch(rf"[+-]?[1-9]\d{{0,2}}({separator}\d{{3}})+([{decimal}]\d*)?")
        cells = cells.mask(valid, cells.str.replace(separator, "", regex=True))
    cells = cells.mask(cells.str.contains(other, regex=False), "")
    return pd.to_numeric(cells.str.replace(decimal, "."), errors="coerce")
