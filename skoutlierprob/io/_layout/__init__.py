"""Finds the samples and the genes in a plain table, whichever file it came from.

The steps are: the column that names the rows (`row_names`), whether those are genes or samples
(`orientation`), and which columns are the samples (`samples`). That last step draws on `blocks`,
for tables with several columns a sample, and on `annotation`, for numbers that describe genes.
"""

import pandas as pd

from ..._phrases import listing
from .._headings import describes_genes, describes_samples, is_identifier
from .._matching import upright
from .._matrix import Matrix, find_symbols
from .._measurements import kind_of
from .._messages import note_dropped
from .._request import Request
from .._table import Table, is_row_numbers
from .orientation import has_samples_in_rows
from .row_names import find_row_names, refuse_long_table
from .samples import find_samples


def read_table(table: Table, request: Request) -> Matrix:
    """Read a table as a matrix."""
    header = table.header
    label = None if request.label is None else request.label.casefold()
    identifiers = {column for column, name in enumerate(header) if is_identifier(name)}
    of_genes = {column for column, name in enumerate(header) if describes_genes(name)}
    of_samples = {
        column
        for column, name in enumerate(header)
        if describes_samples(name) or name.casefold() == label
    }
    table.load({0} | identifiers | of_genes | of_samples)
    key = find_row_names(table, sorted(identifiers))
    refuse_long_table(table, key)

    others = [column for column in range(len(header)) if column != key]
    if key > 0 and is_row_numbers(header[0], table.text(0)):
        others.remove(0)
    numeric = table.with_numbers(others)
    sheet = request.sheet
    if sheet is not None:
        sheet = upright(sheet, header)
    if has_samples_in_rows(table, key, numeric, sheet, request):
        genes = [column for column in numeric if column not in identifiers | of_samples]
        return _with_samples_in_rows(table, key, genes, request.notes)

    found = find_samples(table, key, numeric, sheet, request)
    matrix = with_samples_in_columns(table, key, list(found.names), found.unlisted, request.notes)
    matrix.X.index = pd.Index(found.names.values())
    return matrix._replace(kind=kind_of(found.measurement) or _kind_in_header(header))


def with_samples_in_columns(
    table: Table, key: int, samples: list[int], unlisted: list[int], notes: list[str]
) -> Matrix:
    """Take these columns as the samples, and the others but `unlisted` as gene annotation."""
    values, word_rows = table.numbers(samples, key)
    others = _other_columns(table, [key, *samples, *unlisted])
    note_dropped(notes, "annotation columns", map(table.title, others))
    note_dropped(notes, "samples that the sheet does not list", map(table.title, unlisted))
    if len(word_rows):
        notes.append(f"Took these rows as sample annotation: {listing(word_rows.index)}.")

    is_gene = ~table.text(key).isin(word_rows.index) if len(word_rows) else slice(None)
    with_words = set(others) - set(table.with_numbers(others))
    described = (
        (table.header[column], table.text(column)[is_gene]) for column in sorted(with_words)
    )
    symbols = None if _are_symbols(table.header[key]) else find_symbols(described)
    return Matrix(values.T, word_rows.T, symbols)


def _with_samples_in_rows(table: Table, key: int, genes: list[int], notes: list[str]) -> Matrix:
    values, word_rows = table.numbers(genes, key)
    note_dropped(notes, "rows that describe the genes", word_rows.index)
    others = _other_columns(table, [key, *genes])
    if others:
        titles = listing(map(table.title, others))
        notes.append(f"Took these columns as sample annotation: {titles}.")
    samples = pd.DataFrame({column: table.text(column) for column in others}, table.cells.index)
    samples = samples[~table.text(key).isin(word_rows.index)]
    return Matrix(values, samples.set_axis(list(map(table.title, others)), axis=1))


def _other_columns(table: Table, taken: list[int]) -> list[int]:
    rest = sorted(set(range(len(table.header))) - set(taken))
    return [column for column in rest if not table.is_blank(column)]


def _are_symbols(name: str) -> bool:
    return "symbol" in name.lower()


def _kind_in_header(header: list[str]) -> str | None:
    """Recognise featureCounts by its columns, and a unit in the corner cell."""
    if header[:6] == ["Geneid", "Chr", "Start", "End", "Strand", "Length"]:
        return "counts"
    return kind_of(header[0])
