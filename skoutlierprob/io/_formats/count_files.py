"""A folder or tar archive of one count file a sample."""

import posixpath
import re
from typing import NamedTuple

import pandas as pd

from ..._errors import OptionError
from ..._phrases import listing
from .._files import Member, folder_members, is_tar, tar_members, unpack, unpacked_size
from .._headings import describes_genes, is_identifier
from .._matching import pairings, short_names
from .._matrix import READ_SUMMARIES, Matrix, find_symbols, unique_genes
from .._measurements import kind_of, preferred
from .._messages import naming, note_dropped
from .._request import Request
from .._source import Format, Source
from .._text_table import TextTable
from .unread import refuse_unread

_HIDDEN = re.compile(r"(^|/)(\.[^./]|__MACOSX/|Thumbs\.db|desktop\.ini)")
_NO_COUNTS = re.compile(
    r"""(^|/)(readme[^/]*
        |(licen[cs]e|md5(sums?)?|manifest|filelist|samples|sample_?sheet|metadata|coldata
        |annotations?|(\w*_)?tx2gene)(\.[a-z]+)*)$
    |(^|/)logs?/
    |(\.(md|md5|json|log|html|pdf|png|summary|bam|bai|xlsx|sh|py|r|parcel|partial)
        |series_matrix\.txt)(\.gz)?$""",
    re.IGNORECASE | re.VERBOSE,
)
# salmon, kallisto, RSEM, STAR and Cufflinks write several tables a sample.
_OF_GENES = [
    r"quant\.genes\.sf", r"genes\.results", r"ReadsPerGene\.out\.tab", r"star_gene_counts\.tsv",
    r"genes\.fpkm_tracking",
]  # fmt: skip
_OF_TRANSCRIPTS = [r"quant\.sf", r"abundance\.tsv", r"isoforms\.results"]


class Counts(NamedTuple):
    """What one file holds."""

    values: pd.Series
    table: TextTable
    annotation: list[int]


def _is_collection(source: Source) -> bool:
    return source.path.is_dir() or is_tar(source.data)


def _read_matrix(source: Source, request: Request) -> Matrix:
    if source.path.is_dir():
        members = folder_members(source.path, without=request.sheet_path)
    else:
        members = tar_members(source.data)
    files = _keep_listed(_select_files(members, request), request)
    sizes = _measure_files(files, source.max_bytes)

    first_name, *other_names = files
    first = _read_file(first_name, files[first_name], sizes[first_name], request)
    genes = first.values.index
    columns = {first_name: first.values}
    for name in other_names:
        values = _read_file(name, files[name], sizes[name], request).values
        # One list of names for all files takes far less memory than one for each.
        columns[name] = values.set_axis(genes) if genes.equals(values.index) else values

    X = _join(columns, request)
    symbols = _symbols(first, X.columns)
    kind = kind_of(str(first.values.name))
    return Matrix(X, pd.DataFrame(index=X.index), symbols, kind, names_are_files=True)


def _select_files(members: dict[str, Member], request: Request) -> dict[str, Member]:
    """Keep the count files, under their paths below the folder that holds them all."""
    visible = sorted(name for name in members if not _HIDDEN.search(name))
    candidates = [name for name in visible if not _NO_COUNTS.search(name)]
    outputs = _OF_TRANSCRIPTS if request.wants_transcripts else _OF_GENES + _OF_TRANSCRIPTS
    files = _of_one_tool(visible, outputs) or candidates
    if len(files) < 2:
        raise ValueError(
            f"Expected one count file a sample, but found {listing(files)}. Pass a matrix as a "
            "file of its own."
        )
    note_dropped(request.notes, "files that are not count files", sorted(set(visible) - set(files)))
    folder = posixpath.commonpath([posixpath.dirname(file).strip("/") for file in files])
    return {posixpath.relpath(file.strip("/"), folder or "."): members[file] for file in files}


def _of_one_tool(names: list[str], endings: list[str]) -> list[str]:
    """Give the names with the first of these endings that any of them has."""
    for ending in endings:
        found = [name for name in names if re.search(rf"{ending}(\.gz)?$", name)]
        if found:
            return found
    return []


def _keep_listed(files: dict[str, Member], request: Request) -> dict[str, Member]:
    """Pass over the files that a sheet does not list, so that they cannot refuse the rest."""
    if request.sheet is None:
        return files
    match = pairings(list(files), request.sheet, are_files=True)[0]
    if match.conflicts or not match.ids or match.column in short_names(list(files)):
        return files
    unlisted = [name for name in files if name not in match.ids]
    note_dropped(request.notes, "files that the sheet does not list", unlisted)
    return {name: member for name, member in files.items() if name in match.ids}


def _measure_files(files: dict[str, Member], max_bytes: int) -> dict[str, int]:
    """Give each file's unpacked size, unless they pass the limit together."""
    sizes: dict[str, int] = {}
    for name, open_file in files.items():
        with naming(name), open_file() as file:
            sizes[name] = unpacked_size(file, max_bytes - sum(sizes.values()))
    return sizes


def _read_file(name: str, open_file: Member, size: int, request: Request) -> Counts:
    with naming(name), open_file() as file:
        return _read_counts(unpack(file, size), request)


def _read_counts(data: bytes, request: Request) -> Counts:
    refuse_unread(data)
    table = TextTable(data, request.notes, request.decimal)
    header = table.header
    if not table.has_header and len(header) == 4 and b"N_unmapped" in data[:20]:
        header[1:] = ["unstranded", "stranded_first", "stranded_second"]  # STAR
    if table.has_header and not is_identifier(header[0] or "id"):
        # A first gene whose count is no number looks the same.
        request.notes.append(f"Took the row {header[0]!r} for the header of a count file.")
    named = [
        column
        for column, name in enumerate(header[:-1])
        if column == 0 or is_identifier(name) or describes_genes(name)
    ]
    table.load(set(named))
    genes = table.cells[0]
    if not all(genes):
        raise ValueError("A row has no gene name. Name or delete it.")

    numeric = table.with_numbers(column for column in range(len(header)) if column not in named)
    # HTSeq's attributes, such as chromosomes, are blank in its summary rows.
    summaries = table.cells[genes.isin(READ_SUMMARIES)]
    if len(summaries) and not any(map(is_identifier, header)):
        numeric = [column for column in numeric if summaries[column].notna().any()]
    values = table.numbers(_choose_column(table, numeric, request), key=0).values
    counts = values.iloc[:, 0]
    annotation = [column for column in range(1, len(header)) if column not in numeric]
    return Counts(counts.set_axis(unique_genes(counts.index, request.notes)), table, annotation)


def _choose_column(table: TextTable, numeric: list[int], request: Request) -> list[int]:
    """Keep the column that is asked for, the only one, or the best known measurement."""
    names = [table.title(column) for column in numeric]
    wanted = request.count_column or request.measurement
    if not names or (wanted is None and len(names) == 1):
        return numeric
    name = wanted or preferred(names) or ""
    found = [column for column in numeric if table.title(column).lower() == name.lower()]
    if len(found) != 1:
        problem = f"The file has numbers in the columns {listing(names)}. Set"
        raise OptionError(problem, "count_column", " to one of them.")
    if wanted is None:
        request.notes.append(f"Took the column {name!r} out of {listing(names)}.")
    return found


def _join(columns: dict[str, pd.Series], request: Request) -> pd.DataFrame:
    """Put the files side by side, as samples × the genes that all of them list."""
    X = pd.concat(columns, axis=1, join="inner").T
    if all(len(column) == X.shape[1] for column in columns.values()):
        return X
    genes = pd.concat(columns, axis=1).index
    if not request.shared_genes:
        shortest = min(columns, key=lambda name: len(columns[name]))
        raise OptionError(
            f"The files list different genes: {shortest!r} lacks "
            f"{listing(genes.difference(columns[shortest].index), 3)}. Replace files that are "
            "truncated or from another annotation, or set",
            "shared_genes",
        )
    note_dropped(request.notes, "genes that some files lack", genes.difference(X.columns))
    return X


def _symbols(counts: Counts, genes: pd.Index) -> list[str] | None:
    table = counts.table
    symbols = find_symbols((table.header[at], table.text(at)) for at in counts.annotation)
    if symbols is None:
        return None
    return pd.Series(symbols, counts.values.index)[genes].tolist()


FORMAT = Format("a folder or an archive", _is_collection, _read_matrix, None)
