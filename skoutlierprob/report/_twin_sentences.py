"""The opening's sentences on samples that are too alike to be independent."""

import numpy as np
import pandas as pd

from .._kernels.cohort.mutual_neighbours import Pairs, join_groups
from .._phrases import counted
from ._sample_evidence import SampleEvidence
from ._wording import MOST_NAMED, series

# Wrong labels among replicates are rare, and come singly. Mixed sets that are this large, or this
# many and over this share of the cohort, are more likely the study's donors or batches.
_LARGE_SET = 4
_MANY_SETS = 3
_WIDE_SHARE = 1 / 3


def twin_sentences(evidence: SampleEvidence) -> list[str]:
    """A sentence on the twins that have different labels, and one on the others."""
    twins = evidence.twins
    if twins.empty:
        return []
    mixed = _mixed_sets(evidence)
    agreeing = twins[twins["same_class"]]
    sentences = []
    if _are_systematic(mixed, len(evidence.names)):
        sentences.append(_systematic(mixed, evidence))
        agreeing = agreeing[~agreeing["sample"].isin(mixed.index)]
    elif not mixed.empty:
        sentences.append(_at_odds(twins[~twins["same_class"]]))
    if not agreeing.empty:
        sentences.append(_agreeing(agreeing))
    return sentences


def _mixed_sets(evidence: SampleEvidence) -> pd.Series:
    """The number of each sample's set of twins, for the sets that hold several classes."""
    if evidence.y is None:
        return pd.Series(dtype=int)
    twins = evidence.twins
    pairs = Pairs(
        evidence.names.get_indexer(twins["sample"]),
        evidence.names.get_indexer(twins["other"]),
        twins["distance_ratio"].to_numpy(),
    )
    sets = pd.Series(join_groups(np.arange(len(evidence.names)), pairs), evidence.names)
    n_classes = evidence.y.groupby(sets).transform("nunique")
    return sets[n_classes > 1]


def _are_systematic(mixed: pd.Series, n_samples: int) -> bool:
    sizes = mixed.value_counts()
    are_widespread = len(sizes) >= _MANY_SETS and len(mixed) >= _WIDE_SHARE * n_samples
    return are_widespread or bool((sizes >= _LARGE_SET).any())


def _systematic(mixed: pd.Series, evidence: SampleEvidence) -> str:
    example = mixed.index[mixed == mixed.iloc[0]]
    finding = (
        "Too alike to be independent, though of different classes: "
        f"{counted(mixed.nunique(), 'set')} of samples, such as {series(example, MOST_NAMED)}."
    )
    for name, values in evidence.annotations.loc[mixed.index].items():
        is_alike_within = (values.groupby(mixed).nunique() == 1).all()
        if is_alike_within and values.nunique() == mixed.nunique() > 1:
            return f"{finding} The annotation {name!r} explains them."
    return (
        f"{finding} Donors or small batches look like this. If they are replicates, some of their "
        "labels are wrong."
    )


def _at_odds(twins: pd.DataFrame) -> str:
    pairs = [
        f"{pair['sample']} ({pair['class']}) with {pair['other']} ({pair['other_class']})"
        for _, pair in twins.iterrows()
    ]
    return (
        "Alike enough to be replicates of one sample, but with different labels: "
        f"{series(pairs, MOST_NAMED)}."
    )


def _agreeing(twins: pd.DataFrame) -> str:
    subject = f"{twins['sample'].iloc[0]} and {twins['other'].iloc[0]}"
    if len(twins) > 1:
        subject = f"{len(twins):,} pairs of samples, such as {subject},"
    return (
        f"{subject} are too alike to be independent, as with replicates, a small batch or a shared "
        "fault."
    )
