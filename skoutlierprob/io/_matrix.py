"""What every format is read into, and the tidying that all of them need."""

from collections import Counter
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from .._phrases import listing
from ._headings import SYMBOL_HEADINGS
from ._messages import note_dropped
from ._numbers import MISSING

_HTSEQ_ROWS = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"]
# What HTSeq and STAR say about the reads that they gave to no gene.
READ_SUMMARIES = [
    *_HTSEQ_ROWS, *(f"__{name}" for name in _HTSEQ_ROWS),
    "N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous",
]  # fmt: skip
_TOTALS = ["Total", "total", "TOTAL", "Totals", "Grand Total", "Sum", "sum", "SUM"]
# A word with a letter that is no Ensembl id, or several of them as in "HBA1;HBA2" and "A /// B".
_SYMBOL = r"(?!ENS[A-Z]*\d{6})\S*[^\W\d_]\S*(( ?///|[;,]) ?\S+)*"
# Cufflinks and Affymetrix mark a missing symbol with dashes.
_NO_SYMBOL = [*MISSING, "-", "---"]


class Matrix(NamedTuple):
    """Samples × genes, with what the same file says about them."""

    X: pd.DataFrame
    samples: pd.DataFrame  # Text, with a row for each row of X.
    symbols: list[str] | None = None  # One for each column of X, empty where it has none.
    kind: str | None = None  # The kind of values, in the words of `Study.values`.
    names_are_files: bool = False

    def keep_genes(self, is_kept: np.ndarray) -> "Matrix":
        """Keep the genes of a mask."""
        if is_kept.all():
            return self
        symbols = None if self.symbols is None else list(compress(self.symbols, is_kept))
        return self._replace(X=self.X.loc[:, is_kept], symbols=symbols)


def find_symbols(annotation: Iterable[tuple[str, pd.Series]]) -> list[str] | None:
    """Pick the gene symbols out of named columns of text, if one is named and filled like them."""
    columns = list(annotation)
    for is_heading in SYMBOL_HEADINGS:
        for name, cells in columns:
            if not is_heading(name):
                continue
            symbols = cells.mask(cells.isin(_NO_SYMBOL), "")
            distinct = symbols[symbols != ""].drop_duplicates()
            # Symbols repeat for the probes of a gene, but far less than biotypes do.
            is_varied = len(distinct) > np.sqrt(len(cells))
            if is_varied and distinct[:200].str.fullmatch(_SYMBOL).mean() > 0.8:
                return symbols.tolist()
    return None


def tidy(matrix: Matrix, notes: list[str]) -> Matrix:
    """Drop what is neither sample nor gene, and leave every name unique."""
    X = matrix.X
    samples = matrix.samples.set_axis(X.index).set_axis(make_unique(matrix.samples), axis=1)
    kind = matrix.kind
    if kind is None and X.columns.isin(READ_SUMMARIES).any():
        kind = "counts"
    missing = np.isnan(X.to_numpy())
    is_sample = _are_kept(X.index, missing.all(axis=1), "samples", notes)
    is_gene = _are_kept(X.columns, missing.all(axis=0), "genes", notes)
    if not is_sample.all():
        X = X.loc[is_sample]
        samples = samples.loc[is_sample]
    matrix = matrix._replace(X=X, samples=samples, kind=kind).keep_genes(is_gene)
    if matrix.X.empty:
        raise ValueError("The table is empty: no named gene has a value. Export it again.")
    if X.index.has_duplicates:
        raise ValueError(
            f"Duplicate sample names: {listing(X.index[X.index.duplicated()].unique())}. Give "
            "each sample a name of its own."
        )
    matrix.X.columns = unique_genes(matrix.X.columns, notes)
    return matrix


def _are_kept(names: pd.Index, is_empty: np.ndarray, what: str, notes: list[str]) -> np.ndarray:
    is_summary = names.isin([*READ_SUMMARIES, *_TOTALS])
    is_unnamed = np.asarray(names == "")
    note_dropped(notes, "summary rows", names[is_summary])
    note_dropped(notes, f"{what} without any value", names[is_empty & ~is_unnamed])
    if is_unnamed.any():
        notes.append(f"Dropped {what} without a name: {is_unnamed.sum():,} in all.")
    return ~(is_summary | is_empty | is_unnamed)


def unique_genes(names: pd.Index, notes: list[str]) -> pd.Index:
    """Number the repeats of gene names, with a note."""
    if not names.has_duplicates:
        return names
    repeated = listing(names[names.duplicated()].unique())
    notes.append(f"Added .1, .2 and so on to duplicate gene names: {repeated}.")
    return pd.Index(make_unique(names))


def make_unique(names: Iterable[str]) -> list[str]:
    """Number the repeats of a name, as R's make.unique does."""
    unique = list(names)
    taken = set(unique)
    seen = set()
    repeats: Counter[str] = Counter()
    for position, name in enumerate(unique):
        if name in seen:
            while unique[position] in taken:
                repeats[name] += 1
                unique[position] = f"{name}.{repeats[name]}"
            taken.add(unique[position])
        seen.add(name)
    return unique
