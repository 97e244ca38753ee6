"""Dates as laboratories write them."""

import pandas as pd

# Without their separators. A column in which day and month could be swapped is read month first.
_FORMATS = (
    *("%m %d %Y", "%d %m %Y", "%m %d %y", "%d %m %y"),
    *("%b %d %Y", "%d %b %Y", "%d %b %y", "%B %d %Y", "%d %B %Y"),
)
_TIME_OF_DAY = r"\s+\d+:\d+.*"
_SEPARATORS = r"[-/.,\s]+"


def days_since_first(text: pd.Series) -> pd.Series | None:
    """The days since a column's earliest date; None unless all are dates in one format."""
    dates = _in_format(text, "ISO8601")
    if dates is None:
        parts = text.str.replace(_TIME_OF_DAY, "", regex=True)
        parts = parts.str.replace(_SEPARATORS, " ", regex=True)
        readings = (_in_format(parts, layout) for layout in _FORMATS)
        dates = next((reading for reading in readings if reading is not None), None)
    if dates is None:
        return None
    return (dates - dates.min()) / pd.Timedelta(days=1)


def _in_format(text: pd.Series, layout: str) -> pd.Series | None:
    try:
        return pd.to_datetime(text, format=layout, utc=True)
    except ValueError:
        return None
