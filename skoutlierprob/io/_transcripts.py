"""Sums transcripts to genes."""

import re

import pandas as pd

from .._phrases import listing
from ._matrix import Matrix, find_symbols
from ._messages import note_dropped
from ._source import Source
from ._text_table import TextTable

# An id's version, and the other fields that GENCODE's FASTA files put behind it.
_DECORATION = re.compile(r"(\.\d+)?(\|.*)?$")
_NOTHING = re.compile("")


def read_transcript_table(source: Source) -> pd.DataFrame:
    """Read every row of a table of transcripts and genes. A header is a row that matches none."""
    table = TextTable(source.data, source.notes)
    table.load(set(range(len(table.header))))
    # R writes the numbers of the rows without a name.
    named = [column for column, name in enumerate(table.header) if name]
    if len(named) < 2:
        raise ValueError("The table needs a column of transcripts and one of genes.")
    first_row = pd.DataFrame([table.header] if table.has_header else [])
    return pd.concat([first_row, table.cells], ignore_index=True)[named]


def sum_to_genes(matrix: Matrix, table: pd.DataFrame, notes: list[str]) -> Matrix:
    """Add up the transcripts of each gene."""
    if matrix.kind == "log" or (matrix.X < 0).any(axis=None):
        raise ValueError("Logs cannot be summed to genes. Pass the transcripts' counts or TPM.")
    transcripts, ids, key = _match_transcripts(matrix.X.columns, table)
    about = table.drop(columns=key).set_axis(ids)
    gene_column = about.columns[0]
    about = about[about[gene_column] != ""]

    genes = _gene_of_each(about[gene_column]).reindex(transcripts)
    note_dropped(notes, "transcripts without a gene", matrix.X.columns[genes.isna()])
    X = matrix.X.T.groupby(genes.to_numpy(), sort=False).sum(min_count=1).T
    notes.append(f"Summed {genes.count():,} transcripts to {X.shape[1]:,} genes.")
    about_genes = about.drop_duplicates(gene_column).set_index(gene_column).loc[X.columns]
    symbols = find_symbols(("name", cells) for _, cells in about_genes.items())
    return matrix._replace(X=X, symbols=symbols)


def _match_transcripts(names: pd.Index, table: pd.DataFrame) -> tuple[pd.Index, pd.Series, int]:
    """Find the column with most of the names, and give both in the spelling in which they match.

    The names are tried as they are first, since some differ only in what looks like a version.
    """
    best = None
    most = len(names) / 2
    for pattern in (_NOTHING, _DECORATION):
        transcripts = names.str.replace(pattern, "", n=1, regex=True)
        for column, cells in table.items():
            ids = cells.str.replace(pattern, "", n=1, regex=True)
            n_matches = transcripts.isin(ids).sum()
            # Transcripts that differ only in their last number must not become one.
            if n_matches > most and transcripts.is_unique:
                best = transcripts, ids, column
                most = n_matches
        if most == len(names):
            break
    if best is None:
        raise ValueError(
            f"The table lacks most of the matrix's transcripts, which are {listing(names, 3)}. Use "
            "the annotation from which the index was built."
        )
    return best


def _gene_of_each(genes: pd.Series) -> pd.Series:
    """Leave one row for each transcript."""
    pairs = pd.MultiIndex.from_arrays([genes.index, genes])
    genes = genes[~pairs.duplicated()]
    if genes.index.has_duplicates:
        raise ValueError(
            f"The transcripts {listing(genes.index[genes.index.duplicated()].unique(), 3)} belong "
            "to several genes. Give each transcript one gene."
        )
    return genes
