"""The main patterns of expression, and how much of its variance each annotation explains."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

from .._validation import check_expression, sample_names
from ._annotations import is_categorical, typed_annotations

# The other genes add mostly noise, and a wide sheet stays cheap to check.
_N_VARIABLE_GENES = 2000


def variance_explained(X: Any, annotations: pd.DataFrame) -> pd.Series:
    """Give the share of the variance in expression that each annotation explains on its own.

    This is the adjusted R² of a linear model, with sums of squares pooled over the 2,000 most
    variable genes: ``1 - (residual / (n - k)) / (total / (n - 1))`` for n samples and k parameters.
    Categories have a mean each, and a measurement has a line in its ranks. The adjustment keeps an
    annotation with many categories from explaining variance by chance.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_genes)
        Expression values on a log scale.
    annotations : DataFrame
        The sample sheet. Samples without a value are left out for that annotation.

    Returns
    -------
    Series
        Shares from 0 to 1, the largest first. Annotations that go together explain the same
        variance, so the shares do not add up.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from skoutlierprob.design import variance_explained
    >>> X = np.random.default_rng(0).normal(size=(40, 200))
    >>> X[20:] += 2
    >>> sheet = pd.DataFrame({"plate": np.repeat([1, 2], 20), "sex": ["F", "M"] * 20})
    >>> variance_explained(X, sheet).round(1).to_dict()
    {'plate': 0.5, 'sex': 0.0}
    """
    values = variable_genes(X)
    typed = typed_annotations(annotations, sample_names(X))
    shares = {name: _adjusted_share(values, column) for name, column in typed.items()}
    explained = pd.Series(shares, dtype=float, name="variance_explained").rename_axis("annotation")
    return explained.sort_values(ascending=False, kind="stable")


def sample_map(X: Any) -> tuple[pd.DataFrame, np.ndarray]:
    """Place the samples on the first two principal components of the 2,000 most variable genes.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_genes)
        Expression values on a log scale.

    Returns
    -------
    points : DataFrame
        `pc1` and `pc2` by sample.
    shares : ndarray of shape (2,)
        The share of the variance along each.

    Examples
    --------
    >>> from skoutlierprob.design import sample_map
    >>> sample_map([[0, 0], [1, 1], [2, 2]])[1].round(2).tolist()
    [1.0, 0.0]
    """
    values = variable_genes(X)
    n_components = min(2, *values.shape)
    axes, lengths, _ = randomized_svd(values, n_components, random_state=0)
    points = np.zeros((len(values), 2))
    points[:, :n_components] = axes * lengths
    shares = (points**2).sum(axis=0) / ((values**2).sum() or 1)
    return pd.DataFrame(points, sample_names(X), ["pc1", "pc2"]), shares


def variable_genes(X: Any) -> np.ndarray:
    """The most variable genes, centred, and scaled as a whole so that no square overflows."""
    values = check_expression(None, X, keep_float32=True)
    with np.errstate(over="ignore", invalid="ignore"):
        variances = values.var(axis=0)
    chosen = np.argsort(-variances, kind="stable")[:_N_VARIABLE_GENES]
    centred = values[:, chosen].astype(float)
    centred -= centred.mean(axis=0)
    return centred / (np.abs(centred).max() or 1)


def between_sums(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Each centred gene's sum of squares between levels, which are numbered without a gap."""
    members = csr_array((np.ones(len(levels)), (levels, np.arange(len(levels)))))
    sums = members @ values
    return (sums**2 / np.bincount(levels)[:, None]).sum(axis=0)


def _adjusted_share(values: np.ndarray, column: pd.Series) -> float:
    if column.hasnans:
        values = values[column.notna().to_numpy()]
        values = values - values.mean(axis=0)
        column = column.dropna()
    if is_categorical(column):
        levels = pd.factorize(column)[0]
        n_parameters = levels.max() + 1
        explained = between_sums(values, levels).sum()
    else:
        ranks = column.rank().to_numpy() - (len(column) + 1) / 2
        n_parameters = 2
        explained = ((ranks @ values) ** 2).sum() / (ranks @ ranks or 1)
    n = len(values)
    total = np.vdot(values, values)
    if total == 0 or n <= n_parameters:
        return 0.0
    return max(1 - (1 - explained / total) * (n - 1) / (n - n_parameters), 0.0)
