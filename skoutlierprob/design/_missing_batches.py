"""Samples whose batch the sample sheet does not give."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances

from .._validation import sample_names
from ._annotations import rows_of
from ._variance import variable_genes

_OWN_BATCH = "unknown"


def fill_batches(X: Any, batch: Any) -> pd.Series:
    """Put each sample without a batch into the batch that it resembles most.

    Left on its own, such a sample would keep its batch's offset while all others lose theirs, and
    be flagged for a blank cell. Resemblance is the mean distance to a batch's samples, in the 2,000
    most variable genes. No label is used.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_genes)
        Expression values on a log scale.
    batch : array-like of shape (n_samples,)
        The batches, with missing values. A Series is matched to the samples by name.

    Returns
    -------
    Series
        Each sample's batch, as text. Samples that are most like the others without a batch form
        the batch "unknown".

    Examples
    --------
    >>> from skoutlierprob.design import fill_batches
    >>> fill_batches([[0], [1], [8], [9], [7]], ["a", "a", "b", "b", None]).tolist()
    ['a', 'a', 'b', 'b', 'b']
    """
    given = pd.Series(batch)
    given = rows_of(given.to_frame(), sample_names(X)).iloc[:, 0].rename(given.name)
    unknown = np.flatnonzero(given.isna())
    filled = given.astype(str).mask(given.isna(), _OWN_BATCH)
    if not len(unknown):
        return filled
    values = variable_genes(X)
    distances = pairwise_distances(values, values[unknown])
    distances[unknown, np.arange(len(unknown))] = np.nan  # A sample is no evidence for itself.
    to_batches = pd.DataFrame(distances).groupby(filled.to_numpy()).mean()
    filled.iloc[unknown] = to_batches.idxmin().to_numpy()
    return filled
