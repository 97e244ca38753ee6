"""Formats that are not read. Each is named for what it is, with the way in."""

import re
from typing import NoReturn

from .._source import Format, Source

# The pattern of a format's first bytes, and what to do with such a file.
_ADVICE = {
    rb"\s*\^(DATABASE|DATASET|SERIES|PLATFORM|SAMPLE) ?=": (
        "This is a GEO SOFT file. Pass the series matrix of the same study, which GEO offers in a "
        "file whose name ends in _series_matrix.txt.gz."
    ),
    rb"(\xef\xbb\xbf)?\s*<Header>": (
        "This is a NanoString RCC file. Export the counts of all samples as one CSV table, as "
        "nSolver does, and pass that."
    ),
    rb"%%MatrixMarket": (
        "This is a Matrix Market file, which has no names. Join it with its names in R or scanpy, "
        "and pass the result as an .rds or .h5ad file."
    ),
    rb"\[CEL\]|@\0\0\0\x04\0\0\0|;\x01\0\0\0|IDAT\x01?\x03?\0": (
        "This is a scanner's raw CEL or IDAT file. Summarise the arrays in R, and pass the result "
        "as an .rds file."
    ),
    rb"\xd0\xcf\x11\xe0": "This is an old xls workbook, or an encrypted one. Save it as xlsx.",
    rb"ARROW1": "This is a Feather file. Save the table as Parquet.",
}


def refuse_unread(data: bytes) -> None:
    """Refuse the content of a file in one of these formats."""
    advice = _advice(data)
    if advice:
        raise ValueError(advice)


def _advice(data: bytes) -> str | None:
    return next((text for start, text in _ADVICE.items() if re.match(start, data[:200])), None)


def _is_unread(source: Source) -> bool:
    return _advice(source.data) is not None


def _refuse(source: Source, *_: object) -> NoReturn:
    raise ValueError(_advice(source.data))


FORMAT = Format("a format that is not read", _is_unread, _refuse, _refuse)
