"""The simulated expression data of the method's paper."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from ._validation import check_count

__all__ = ["make_expression_outliers"]


def make_expression_outliers(
    n_classes: int = 2,
    *,
    n_regular: int = 50,
    n_outliers: int = 5,
    n_genes: int = 1000,
    n_class_genes: int = 100,
    n_outlier_genes: int = 50,
    class_effect: float = 0.07,
    outlier_effect: float = 0.5,
    noise: float = 1.0,
    as_frame: bool = False,
    random_state: Any = None,
) -> tuple[Any, Any, Any]:
    """Simulate classes of samples, each with a small cluster of outliers.

    Each gene has a baseline mean between 4 and 12. Every class after the first multiplies the
    means of some random genes by 2 to the power of a normal log2 fold change. Each class's
    outliers change that class's means in the same way, in random genes of their own. Values are
    normal around their means.

    The paper fixes the sizes and leaves the effects open. The defaults move a class gene by
    about 0.4 standard deviations, so that classes overlap a little, and an outlier gene by about
    3, so that outliers show in two principal components without being found in every resample.

    Parameters
    ----------
    n_classes : int, default=2
        The paper uses 2 and 4.
    n_regular, n_outliers : int, default=50 and 5
        Regular samples and outliers in each class.
    n_genes : int, default=1000
        Number of genes.
    n_class_genes, n_outlier_genes : int, default=100 and 50
        How many genes set a class apart from the first, and outliers from their class.
    class_effect, outlier_effect : float, default=0.07 and 0.5
        Standard deviation of the log2 fold changes of those genes.
    noise : float, default=1.0
        Standard deviation of a value around its mean.
    as_frame : bool, default=False
        Whether to return pandas objects with sample, gene and class names.
    random_state : int, RandomState or None, default=None
        Seed.

    Returns
    -------
    X : array of shape (n_samples, n_genes)
    y : array of shape (n_samples,)
    is_outlier : boolean array of shape (n_samples,)

    Examples
    --------
    >>> from skoutlierprob.datasets import make_expression_outliers
    >>> X, y, is_outlier = make_expression_outliers(random_state=0)
    >>> X.shape, int(is_outlier.sum())
    ((110, 1000), 10)
    """
    check_count(n_classes, "n_classes")
    size = check_count(n_regular, "n_regular") + check_count(n_outliers, "n_outliers", 0)
    changed = check_count(n_class_genes, "n_class_genes", 0)
    changed = max(changed, check_count(n_outlier_genes, "n_outlier_genes", 0))
    if check_count(n_genes, "n_genes") < changed:
        raise ValueError(
            f"n_genes is {n_genes}, too few to change {changed} of them. Lower n_class_genes "
            "and n_outlier_genes as well."
        )
    rng = check_random_state(random_state)

    def fold_change(means: np.ndarray, count: int, effect: float) -> np.ndarray:
        log_ratios = np.zeros(n_genes)
        log_ratios[rng.choice(n_genes, count, replace=False)] = rng.normal(0, effect, count)
        return means * 2**log_ratios

    baseline = rng.uniform(4, 12, n_genes)
    y = np.repeat(np.arange(n_classes), size)
    is_outlier = np.tile(np.arange(size) >= n_regular, n_classes)
    X = rng.normal(0, noise, (len(y), n_genes))
    for label in range(n_classes):
        means = fold_change(baseline, n_class_genes, class_effect) if label else baseline
        X[(y == label) & ~is_outlier] += means
        X[(y == label) & is_outlier] += fold_change(means, n_outlier_genes, outlier_effect)
    if not as_frame:
        return X, y, is_outlier

    samples = pd.Index([f"sample_{row + 1:03}" for row in range(len(y))], name="sample")
    genes = pd.Index([f"gene_{column + 1:04}" for column in range(n_genes)], name="gene")
    return (
        pd.DataFrame(X, samples, genes),
        pd.Series([f"group_{label + 1}" for label in y], samples, name="class"),
        pd.Series(is_outlier, samples, name="is_outlier"),
    )
