"""GCT files, the matrices of GenePattern and GSEA."""

import re
from itertools import islice

import pandas as pd

from .._files import open_text
from .._layout import with_samples_in_columns
from .._matrix import Matrix
from .._request import Request
from .._source import Format, Source
from .._text_table import TextTable

_VERSION = re.compile(r'"?#1\.[23]\b')
# How the Connectivity Map's tools write a missing annotation.
_MISSING_MARKS = ["-666", "-666.0"]


def _is_gct(source: Source) -> bool:
    return any(map(_VERSION.match, islice(open_text(source.data), 10)))


def _read_matrix(source: Source, request: Request) -> Matrix:
    line, sizes = _read_dimensions(source.data)
    if len(sizes) == 2:  # Version 1.2 has one column of descriptions, and no sample annotation.
        sizes += [1, 0]
    n_genes, n_samples, n_gene_fields, n_sample_fields = sizes
    first_sample = 1 + n_gene_fields

    table = TextTable(source.data, source.notes, request.decimal, skip=line)
    fields = table.take_rows(n_sample_fields)
    table.load(set(range(first_sample)))
    for column in range(1, first_sample):
        table.cells[column] = table.cells[column].replace(_MISSING_MARKS, "")
    columns = table.with_numbers(range(first_sample, len(table.header)))
    matrix = with_samples_in_columns(table, 0, columns, [], source.notes)
    if matrix.X.shape != (n_samples, n_genes):
        raise ValueError(
            f"The GCT file declares {n_genes} genes and {n_samples} samples, but holds "
            f"{matrix.X.shape[1]} and {len(matrix.X)}. It is truncated or was edited: download it "
            f"again, or correct the dimensions on line {line}."
        )
    samples = pd.DataFrame(
        {row[0]: pd.Series(row[first_sample:], dtype=object) for row in fields},
        index=range(n_samples),
    )
    return matrix._replace(samples=samples.mask(samples.isin(_MISSING_MARKS), ""))


def _read_dimensions(data: bytes) -> tuple[int, list[int]]:
    """Give the number of the line below the version, and the sizes on it."""
    below_version = False
    for number, line in enumerate(open_text(data), 1):
        if below_version and re.search(r"\w", line):
            sizes = [int(size) for size in re.findall(r"\d+", line)]
            if len(sizes) in (2, 4) and not re.search(r"[A-Za-z]", line):
                return number, sizes
            break
        below_version |= bool(_VERSION.match(line))
    raise ValueError("The GCT file has no dimensions below its version. Add that line.")


FORMAT = Format("a GCT file", _is_gct, _read_matrix, None)
