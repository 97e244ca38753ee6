"""Tables of the genes that the classifiers were given."""

import pandas as pd

from .._model_evidence import ModelEvidence


def selection_frequency(model: ModelEvidence) -> pd.DataFrame:
    """The share of splits that select each gene, by strategy."""
    return model.samples.with_symbols(model.comparison.gene_frequency())


def overlap(model: ModelEvidence) -> pd.DataFrame | None:
    """How many of the genes selected most often each strategy shares with A."""
    return None if model.shifted_strategy is None else model.comparison.gene_overlap()


def rank_shifts(model: ModelEvidence) -> pd.DataFrame | None:
    """The ranks of those genes with and without outliers."""
    if model.shifted_strategy is None:
        return None
    return model.samples.with_symbols(model.comparison.rank_shifts(model.shifted_strategy))
