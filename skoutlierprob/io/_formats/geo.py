"""GEO series matrices."""

import re
from collections import defaultdict

import pandas as pd

from .._layout import with_samples_in_columns
from .._matrix import Matrix
from .._messages import CUT_SHORT
from .._request import Request
from .._source import Format, Source
from .._table import trim
from .._text_table import TextTable

_TABLE_BEGIN = b"!series_matrix_table_begin"
_TABLE_END = b"!series_matrix_table_end"
_FIELDS = re.compile(r"!Sample_(title|geo_accession|source_name_ch\d|characteristics_ch(\d))\b")
# Submitters leave line breaks inside cells, so a record ends only where the next one begins.
_RECORD_END = re.compile(r'[\r\n][\s"]*(?=!)')


def _is_series_matrix(source: Source) -> bool:
    return bool(re.search(rb'!(Series|Sample)_(title|geo_accession)"?\s', source.data[:4096]))


def _read_matrix(source: Source, request: Request) -> Matrix:
    samples = _read_labels(source)
    data = source.data
    end = data.rfind(_TABLE_END)
    if end < 0:
        raise ValueError(f"The series matrix is truncated: its table has no end mark. {CUT_SHORT}")
    n_lines = len(data[: data.find(_TABLE_BEGIN) + 1].splitlines())
    table = TextTable(data[:end].rstrip(b'"'), source.notes, request.decimal or ".", skip=n_lines)
    if table.is_empty:
        raise ValueError(
            "The series matrix has an empty table, as is usual for RNA-seq: the counts are in "
            "GEO's supplementary files. Pass those as the matrix, and this file as the labels."
        )
    table.load({0})
    columns = table.with_numbers(range(1, len(table.header)))
    matrix = with_samples_in_columns(table, 0, columns, [], source.notes)
    return matrix._replace(samples=samples.set_index("geo_accession").reindex(matrix.X.index))


def _read_labels(source: Source) -> pd.DataFrame:
    """Read the accession, title, source and characteristics of each sample."""
    end = source.data.find(_TABLE_BEGIN)
    if end < 0:
        raise ValueError(f"The series matrix is truncated: it ends before its table. {CUT_SHORT}")
    fields: dict[str, dict[int, str]] = defaultdict(dict)
    spellings: dict[str, str] = {}  # One series can have both Tissue and tissue.
    widths = set()
    for record in _RECORD_END.split(source.data[: end + 1].decode("utf-8-sig")):
        field = _FIELDS.match(record.lstrip('" '))
        if not field:
            continue
        cells = list(map(_unquote, record.split("\t")[1:]))
        widths.add(len(cells))
        for sample, cell in enumerate(cells):
            name, value = _name_and_value(field, cell)
            if value:
                values = fields[spellings.setdefault(name.casefold(), name)]
                values[sample] = f"{values[sample]}; {value}" if sample in values else value
    if "geo_accession" not in fields or len(widths) > 1:
        raise ValueError(f"The !Sample lines do not list the same samples. {CUT_SHORT}")
    return pd.DataFrame(fields).sort_index()


def _unquote(cell: str) -> str:
    """Remove the quotes around a cell. Inside it GEO escapes none, and spreadsheets double them."""
    cell = re.sub(r"[\r\n]+", " ", cell).strip()
    if len(cell) < 2 or cell[0] != '"' or cell[-1] != '"':
        return cell
    inner = cell[1:-1]
    return inner if '"' in inner.replace('""', "") else inner.replace('""', '"')


def _name_and_value(field: re.Match[str], cell: str) -> tuple[str, str]:
    """Split "tissue: liver". One line can hold different characteristics for different samples."""
    name, channel = field.groups()
    if channel and ":" in cell:
        tag, cell = cell.split(":", maxsplit=1)
        name = trim(tag) if channel == "1" else f"{trim(tag)}_ch{channel}"
    return name, trim(cell)


FORMAT = Format("a GEO series matrix", _is_series_matrix, _read_matrix, _read_labels)
