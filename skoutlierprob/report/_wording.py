"""Numbers and lists in running text."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

MOST_NAMED = 8  # Samples in one sentence of an opening.


def number(value: float, spec: str = ".3f") -> str:
    """A dash for what is not defined, a true minus sign, and no sign on a rounded zero."""
    if pd.isna(value):
        return "–"
    text = format(value, spec)
    is_zero = not text.strip("+-0.%")
    return text.lstrip("+-") if is_zero else text.replace("-", "−")


def percent(share: float) -> str:
    """A share, such as 82.9%."""
    return number(share, ".1%")


def points(difference: float) -> str:
    """A difference of shares in percentage points, with its sign."""
    return number(100 * difference, "+.1f")


def series(items: Iterable[Any], most: int = 12) -> str:
    """Items as in "a, b and c". Those after the first `most` are only counted."""
    names = [str(item) for item in items]
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} others"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} and {names[-1]}"
