"""How the selected genes differ between strategies."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ._one_split import Outcome


def selection_frequency(outcomes: Sequence[Outcome], n_genes: int) -> pd.Series:
    """The share of splits that select each gene; most often first, and then best placed."""
    lists = [outcome.genes[:n_genes] for outcome in outcomes if len(outcome.genes)]
    if not lists:  # Every training set failed.
        lists = [np.empty(0)]
    places = pd.Series(np.concatenate([np.arange(len(genes)) for genes in lists]))
    table = places.groupby(np.concatenate(lists), sort=False).agg(["size", "mean"])
    table = table.sort_values(["size", "mean"], ascending=[False, True])
    return (table["size"] / len(outcomes)).rename_axis("gene")


def frequency_table(frequencies: Mapping[str, pd.Series]) -> pd.DataFrame:
    """Genes by strategies, with the most often selected genes first."""
    table = pd.concat(frequencies, axis=1, names=["strategy"], sort=False).fillna(0.0)
    return table.iloc[np.argsort(-table.sum(axis=1).to_numpy(), kind="stable")]


def overlap_table(frequencies: Mapping[str, pd.Series], n_genes: int) -> pd.DataFrame:
    """How the most often selected genes of each strategy overlap with A's."""
    tops = {strategy: set(share.index[:n_genes]) for strategy, share in frequencies.items()}
    base = tops.pop("A")
    rows = []
    for top in tops.values():
        jaccard = len(base & top) / len(base | top) if base | top else np.nan
        rows.append((len(base & top), len(base - top), len(top - base), jaccard))
    index = pd.Index(list(tops), name="strategy")
    return pd.DataFrame(rows, index, ["shared", "only_A", "only_other", "jaccard"])


def shift_table(base: pd.Series, other: pd.Series, n_genes: int) -> pd.DataFrame:
    """How the most often selected genes move between A and another strategy."""
    genes = base.index[:n_genes].union(other.index[:n_genes], sort=False)
    table = pd.DataFrame(index=genes)
    for suffix, share in (("A", base), ("other", other)):
        table[f"frequency_{suffix}"] = share.reindex(genes, fill_value=0.0)
        table[f"rank_{suffix}"] = pd.Series(np.arange(len(share)) + 1.0, share.index).reindex(genes)
    table["frequency_shift"] = table["frequency_other"] - table["frequency_A"]
    table["rank_shift"] = table["rank_A"] - table["rank_other"]
    return table.sort_values("frequency_shift", key=np.abs, ascending=False, kind="stable")
