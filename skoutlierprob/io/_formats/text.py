"""Delimited text and worksheets: what a file is taken for if it is nothing else."""

import pandas as pd

from .._layout import read_table
from .._matrix import Matrix
from .._request import Request
from .._sheet import table_as_sheet
from .._source import Format, Source
from .._text_table import TextTable


def _read_matrix(source: Source, request: Request) -> Matrix:
    table = TextTable(source.data, source.notes, request.decimal)
    table.require_header()
    return read_table(table, request)


def _read_labels(source: Source) -> pd.DataFrame:
    table = TextTable(source.data, source.notes)
    table.require_header()
    return table_as_sheet(table)


FORMAT = Format("a table", lambda source: True, _read_matrix, _read_labels)
