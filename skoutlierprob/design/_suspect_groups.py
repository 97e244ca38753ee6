"""Suspects that resemble each other, and the annotation that explains them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import hypergeom, mannwhitneyu

from .._validation import check_mask, encode_labels, sample_names
from ._annotations import is_categorical, typed_annotations
from ._variance import variable_genes

_SMALLEST_GROUP = 3
# Two samples whose shared deviation is as large as the rest of it correlate at 0.5. Unrelated
# faults lie near 0.
_LEAST_CORRELATION = 0.4
# An annotation explains a group if it fits this share of the members, and if chance is ruled out at
# this level, after Bonferroni's correction for the number of annotations.
_LEAST_COVERAGE = 0.8
_LEVEL = 0.01


class SuspectGroup(NamedTuple):
    """Suspect samples that deviate from their classes in the same way.

    Parameters
    ----------
    samples : Index
        The members.
    annotation : str or None
        The annotation that sets them apart from the rest of their classes, if any does.
    value : str or None
        Their category, or "low" or "high" for a measurement.
    """

    samples: pd.Index
    annotation: str | None
    value: str | None


class _Explanation(NamedTuple):
    pvalue: float
    annotation: str
    value: str


def group_suspects(
    X: Any, y: Any, suspects: Any, annotations: pd.DataFrame | None = None
) -> list[SuspectGroup]:
    """Find groups among the suspects, since a batch or a subtype is one finding and not many.

    A suspect's deviation is its difference from the mean of the unflagged samples of its class, in
    the 2,000 most variable genes. Average linkage joins three or more suspects whose deviations
    correlate at 0.4 or more.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_genes)
        Expression values on a log scale.
    y : array-like of shape (n_samples,) or None
        The classes.
    suspects : array-like of bool of shape (n_samples,)
        The flagged samples, such as `outlier_mask_`.
    annotations : DataFrame, default=None
        The sample sheet, in which an explanation is sought.

    Returns
    -------
    list of SuspectGroup
        The largest first.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from skoutlierprob.design import group_suspects
    >>> X = np.random.default_rng(0).normal(size=(40, 200))
    >>> X[:6, :50] += 4
    >>> sheet = pd.DataFrame({"kit": ["old"] * 6 + ["new"] * 34})
    >>> (group,) = group_suspects(X, None, np.arange(40) < 6, sheet)
    >>> len(group.samples), group.annotation, group.value
    (6, 'kit', 'old')
    """
    samples = sample_names(X)
    flagged = check_mask(suspects, X, "suspects")
    if flagged.sum() < _SMALLEST_GROUP:
        return []
    labels = np.zeros(len(samples), dtype=int) if y is None else encode_labels(y, X)[1]
    typed = pd.DataFrame() if annotations is None else typed_annotations(annotations, samples)
    clusters = np.zeros(len(samples), dtype=int)
    clusters[flagged] = _clusters(_deviations(variable_genes(X), labels, flagged))

    groups = []
    for cluster in np.unique(clusters[flagged]):
        members = clusters == cluster
        if members.sum() < _SMALLEST_GROUP:
            continue
        peers = np.isin(labels, labels[members]) & ~members
        best = min(_explanations(typed, members, peers), key=lambda e: e.pvalue, default=None)
        if best is not None and best.pvalue * typed.shape[1] < _LEVEL:
            groups.append(SuspectGroup(samples[members], best.annotation, best.value))
        else:
            groups.append(SuspectGroup(samples[members], None, None))
    return sorted(groups, key=lambda group: -len(group.samples))


def _deviations(values: np.ndarray, labels: np.ndarray, flagged: np.ndarray) -> np.ndarray:
    deviations = values[flagged]
    for label in np.unique(labels[flagged]):
        trusted = (labels == label) & ~flagged
        if trusted.any():
            deviations[labels[flagged] == label] -= values[trusted].mean(axis=0)
    return deviations


def _clusters(deviations: np.ndarray) -> np.ndarray:
    """Number the suspects from 1, by the direction of their deviations."""
    lengths = np.linalg.norm(deviations, axis=1, keepdims=True)
    directions = deviations / np.where(lengths > 0, lengths, 1)
    distances = (1 - directions @ directions.T).clip(min=0)
    tree = linkage(distances[np.triu_indices(len(distances), 1)], "average")
    return fcluster(tree, 1 - _LEAST_CORRELATION, "distance")


def _explanations(
    typed: pd.DataFrame, members: np.ndarray, peers: np.ndarray
) -> Iterator[_Explanation]:
    """Each annotation that fits most of the members, with its p-value against their peers."""
    for name, column in typed.items():
        own = column[members].dropna()
        others = column[peers].dropna()
        if len(own) < _LEAST_COVERAGE * members.sum() or others.empty:
            continue
        if is_categorical(column):
            value = own.mode().iloc[0]
            n_own = (own == value).sum()
            n_all = n_own + (others == value).sum()
            pvalue = hypergeom.sf(n_own - 1, len(own) + len(others), n_all, len(own))
            coverage = n_own / members.sum()
        else:
            test = mannwhitneyu(own, others, method="asymptotic")
            share_above = test.statistic / (len(own) * len(others))
            value = "high" if share_above > 0.5 else "low"
            pvalue = test.pvalue
            coverage = abs(2 * share_above - 1)
        if coverage >= _LEAST_COVERAGE:
            yield _Explanation(pvalue, name, str(value))
