"""Finding a model's genes in new data, by name."""

import numpy as np
import pandas as pd

from .._containers import as_text
from .._phrases import counted, listing
from .._validation import check_expression, check_unique_genes
from .._warnings import warn_user
from ._signature import MOST_MISSING


class MissingGenesWarning(UserWarning):
    """New data lacks a few of a model's genes, which were imputed."""


def values_by_name(X: pd.DataFrame, genes: pd.Index, used: np.ndarray) -> np.ndarray:
    """Put the values of `X` in the order of `genes`, with NaN for those that it lacks.

    `used` has the positions of the classifier's genes. Other columns of `X` are ignored.
    """
    columns = as_text(X.columns)
    if columns.equals(genes):
        return check_expression(None, X, finite=False, keep_float32=True)

    places = genes.get_indexer(columns)
    is_wanted = places >= 0
    n_found = np.bincount(places[is_wanted], minlength=len(genes))
    if n_found.max() > 1:
        check_unique_genes(columns[is_wanted])
    if not n_found.all():
        _report_missing(n_found == 0, genes, used, X)
    wanted = X if is_wanted.all() else X.loc[:, is_wanted]
    given = check_expression(None, wanted, finite=False, keep_float32=True)
    sources = np.zeros(len(genes), dtype=np.intp)
    sources[places[is_wanted]] = np.arange(given.shape[1])
    values = np.ascontiguousarray(given).take(sources, axis=1)
    values[:, n_found == 0] = np.nan
    return values


def _report_missing(
    is_missing: np.ndarray, genes: pd.Index, used: np.ndarray, X: pd.DataFrame
) -> None:
    """Warn of a few missing genes, and refuse too many."""
    n_missing = is_missing.sum()
    missing_used = genes[used[is_missing[used]]]
    if n_missing == len(genes):
        advice = "Give the genes the same kind of name as in training."
        if as_text(X.index).isin(genes).any():
            advice = "Its samples have those names, so it seems to be transposed."
        raise ValueError(
            f"The data has none of the model's genes. The model's are named like "
            f"{listing(genes[:3])}, and the data's like {listing(X.columns[:3])}. {advice}"
        )

    finding = (
        f"The data lacks {n_missing:,} of the model's {counted(len(genes), 'gene')} "
        f"({listing(genes[is_missing])}). The classifier uses {len(missing_used) or 'none'} of them"
    )
    if len(missing_used):
        finding += f" ({listing(missing_used, 20)})"
    if n_missing > MOST_MISSING * len(genes) or len(missing_used) > MOST_MISSING * len(used):
        raise ValueError(
            f"{finding}, among its {len(used):,}. Too many are missing: at most {MOST_MISSING:.0%} "
            "of either can be imputed. Train a model on the genes that both data sets have."
        )
    warn_user(f"{finding}. The missing genes were imputed from training.", MissingGenesWarning)
