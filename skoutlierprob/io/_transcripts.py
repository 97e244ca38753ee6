"""Sums transcripts to genes."""

import re

import numpy as np
import pandas as pd

from .._phrases import listing
from ._matrix import Matrix, find_symbols
from ._messages import note_dropped
from ._source import Source
from ._text_table import TextTable

# An id's version, and the other fields that GENCODE's FASTA files put behind it.
_DECORATION = re.compile(r"(\.\d+)?(\|.*)?$")


def read_transcript_table(source: Source) -> pd.DataFrame:
    """Read every row of a table of transcripts and genes. A header is a row that matches none."""
    table = TextTable(source.data, source.notes, skip=0)
    table.load(set(range(len(table.header))))
    return pd.DataFrame([table.header, *table.cells.to_numpy().tolist()])


def sum_to_genes(matrix: Matrix, table: pd.DataFrame, notes: list[str]) -> Matrix:
    """Add up the transcripts of each gene."""
    if matrix.kind == "log" or (matrix.X < 0).any(axis=None):
        raise ValueError("Logs cannot be summed to genes. Pass the transcripts' counts or TPM.")
    transcripts = matrix.X.columns
    # Some ids differ only in what looks like a version, so exact matches come first.
    if not table.isin(transcripts).sum().max() > len(transcripts) / 2:
        transcripts = transcripts.str.replace(_DECORATION, "", n=1, regex=True)
        ids = table.replace(_DECORATION, "", regex=True)
    else:
        ids = table
    matches = [transcripts.isin(ids[column]).sum() for column in ids]
    if max(matches) <= len(transcripts) / 2:
        raise ValueError(
            f"The table lacks most of the matrix's transcripts, such as "
            f"{listing(matrix.X.columns[~transcripts.isin(ids.stack())], 3)}. Use the annotation "
            "from which the index was built."
        )
    key = int(np.argmax(matches))
    # R numbers the rows that it writes.
    others = [column for column in table if column != key and table.loc[0, column]]
    if not others:
        raise ValueError("The table has no column of genes beside the transcripts. Add one.")
    rows = table[others].set_axis(ids[key])
    rows = rows[rows[others[0]] != ""]

    genes = _gene_of_each(rows[others[0]]).reindex(transcripts)
    note_dropped(notes, "transcripts without a gene", matrix.X.columns[genes.isna()])
    X = matrix.X.T.groupby(genes.to_numpy(), sort=False).sum(min_count=1).T
    notes.append(f"Summed {genes.count():,} transcripts to {X.shape[1]:,} genes.")
    about_genes = rows.drop_duplicates(others[0]).set_index(others[0]).loc[X.columns]
    symbols = find_symbols(("name", cells) for _, cells in about_genes.items())
    return matrix._replace(X=X, symbols=symbols)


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
