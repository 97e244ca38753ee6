"""The file formats. A new one is a module here with a `FORMAT`, and a line in `FORMATS`."""

import pandas as pd

from .._matrix import Matrix
from .._request import Request
from .._source import Format, Source
from . import cls, count_files, gct, geo, h5ad, parquet, r_objects, text, unread

# The first that recognises a file reads it. The first two are not read whole, and the last
# takes any file.
FORMATS = [
    h5ad.FORMAT,
    count_files.FORMAT,
    parquet.FORMAT,
    r_objects.FORMAT,
    unread.FORMAT,
    geo.FORMAT,
    gct.FORMAT,
    cls.FORMAT,
    text.FORMAT,
]


def read_matrix(source: Source, request: Request) -> Matrix:
    """Read a matrix in any format."""
    found = _recognise(source)
    if found.read_matrix is None:
        raise ValueError(f"This is {found.name}, which holds no expression values.")
    return found.read_matrix(source, request)


def read_labels(source: Source) -> pd.DataFrame | list[str]:
    """Read a sample sheet, or the classes in the order of the matrix, in any format."""
    found = _recognise(source)
    if found.read_labels is None:
        raise ValueError(f"Cannot be read as labels: this is {found.name}. Pass a sample sheet.")
    return found.read_labels(source)


def _recognise(source: Source) -> Format:
    return next(known for known in FORMATS if known.recognises(source))
