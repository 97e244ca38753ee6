"""Samples that are too alike to be independent."""

from typing import Any

import numpy as np
import pandas as pd

from .._kernels.cohort.mutual_neighbours import Pairs, join_groups, replicate_pairs
from .._kernels.linalg.geometry import Geometry, geometry_bytes
from .._memory import check_memory
from .._validation import check_expression, encode_labels, sample_names
from ._cautions import warn_of_unlogged
from ._cohort import number_levels


def find_replicates(X: Any, y: Any = None) -> pd.DataFrame:
    """Find the pairs of samples that are too alike to be independent.

    Such twins are the same material run twice, lanes of one library, or cell lines of one origin.
    They are each other's nearest neighbours, and share variation that no other sample has.
    The search needs 8 samples and 20 genes, and finds sets of up to eight. With under 100 genes,
    it finds only those that are all but copies.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_genes)
        Expression values on a log scale.
    y : array-like of shape (n_samples,), default=None
        Classes. They keep a small, tight class from being taken for one sample's replicates.

    Returns
    -------
    DataFrame
        One row a pair, the closest first: `sample`, `other`, and `distance_ratio`, their
        correlation distance over that to their next neighbours. With `y`, also `same_class`.

    See Also
    --------
    BootstrapOutlierProbability : Finds the same pairs, as `replicates_`.

    Examples
    --------
    >>> import numpy as np
    >>> from skoutlierprob import find_replicates
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(20, 500))
    >>> X[12] = X[3] + rng.normal(0, 0.3, 500)
    >>> find_replicates(X)[["sample", "other"]]
       sample  other
    0       3     12
    """
    labels = None if y is None else encode_labels(y, X)[1]
    values = check_expression(None, X, keep_float32=True)
    warn_of_unlogged(values)
    return replicate_table(_pairs(values, labels), sample_names(X), labels)


def replicate_groups(X: Any, groups: Any = None, y: Any = None) -> np.ndarray:
    """Number the independent units of a cohort: its donors, joined where they hold replicates.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_genes)
        Expression values on a log scale.
    groups : array-like of shape (n_samples,), default=None
        Known donors or replicates.
    y : array-like of shape (n_samples,), default=None
        Classes, as for `find_replicates`.

    Returns
    -------
    ndarray of shape (n_samples,)
        A number from 0 for each sample, to pass as `groups` to a splitter.
    """
    labels = None if y is None else encode_labels(y, X)[1]
    values = check_expression(None, X, keep_float32=True)
    return join_groups(number_levels(groups, X, "groups"), _pairs(values, labels))


def replicate_table(pairs: Pairs, names: pd.Index, labels: np.ndarray | None) -> pd.DataFrame:
    names = names.to_flat_index()
    table = pd.DataFrame(
        {"sample": names[pairs.first], "other": names[pairs.second], "distance_ratio": pairs.ratios}
    )
    if labels is not None:
        table["same_class"] = labels[pairs.first] == labels[pairs.second]
    return table.sort_values("distance_ratio", kind="stable", ignore_index=True)


def _pairs(values: np.ndarray, labels: np.ndarray | None) -> Pairs:
    n_samples, n_genes = values.shape
    check_memory(
        sum(geometry_bytes(n_samples, n_genes)),
        f"Looking for replicates among {n_samples:,} samples × {n_genes:,} genes",
        "Check that samples are in rows.",
    )
    return replicate_pairs(Geometry(values, labels), labels)
