"""The simulated expression data of the method's paper."""

from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state

from ._validation import check_count

__all__ = ["make_expression_outliers"]

_BASELINE_RANGE = (4, 12)  # The usual span of log2 expression values.


def make_expression_outliers(
    n_classes: int = 2,
    *,
    n_regular: int = 50,
    n_outliers: int = 5,
    n_genes: int = 1000,
    n_class_genes: int = 100,
    n_outlier_genes: int = 50,
    class_effect: float = 0.1,
    outlier_effect: float = 0.37,
    outlier_position: float | Literal["baseline"] = 0.5,
    shared_shift: bool = True,
    noise: float = 1.0,
    as_frame: bool = False,
    random_state: Any = None,
) -> tuple[Any, Any, Any]:
    """Simulate classes of samples, each with a small cluster of outliers.

    Each gene has a baseline mean between 4 and 12. Every class after the first multiplies the
    means of some random genes by 2 to the power of a normal log2 fold change. The outliers of a
    class start from the means at `outlier_position`, and change some random genes in the same
    way. Values are normal around their means.

    The paper fixes the sizes, and leaves open the effects and where the outliers start. The
    defaults were chosen, after seeing results, to fit what it describes: the outliers of both
    classes lie together between the classes, removing them raises accuracy, and the bagplot flags
    nothing in about one data set of ten.

    Parameters
    ----------
    n_classes : int, default=2
        The paper uses 2 and 4.
    n_regular, n_outliers : int, default=50 and 5
        Regular samples and outliers in each class.
    n_genes : int, default=1000
        Number of genes.
    n_class_genes, n_outlier_genes : int, default=100 and 50
        How many genes set a class apart from the first, and how many the outliers change.
    class_effect, outlier_effect : float, default=0.1 and 0.37
        Standard deviation of the log2 fold changes of those genes.
    outlier_position : float or "baseline", default=0.5
        Where the outliers lie in the genes that tell the classes apart: 0 is inside their own
        class, 0.5 is halfway to the next class, and 1 is inside it. The first class follows the
        last. With "baseline", the outliers of every class lie inside the first class.
    shared_shift : bool, default=True
        Whether the outliers of all classes have the same fold changes in the same genes, as one
        technical fault would give them. Otherwise each class's outliers have genes of their own,
        by which a classifier can recognise their class.
    noise : float, default=1.0
        Standard deviation of a value around its mean.
    as_frame : bool, default=False
        Whether to return pandas objects with sample, gene and class names.
    random_state : int, RandomState or None, default=None
        Seed.

    Returns
    -------
    X : ndarray or DataFrame of shape (n_samples, n_genes)
        Expression values on a log scale.
    y : ndarray or Series of shape (n_samples,)
        Each sample's class.
    is_outlier : ndarray or Series of shape (n_samples,)
        True for the outliers, which are the last samples of each class.

    References
    ----------
    "Assessing Outlier Probabilities in Transcriptomics Data When Evaluating a Classifier",
    sections 2.3.1 and 3.1.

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
    is_share = isinstance(outlier_position, Real) and 0 <= float(outlier_position) <= 1
    if not is_share and outlier_position != "baseline":
        raise ValueError(
            f"outlier_position must be a number from 0 to 1, or 'baseline', not "
            f"{outlier_position!r}."
        )

    rng = check_random_state(random_state)
    baseline = rng.uniform(*_BASELINE_RANGE, n_genes)
    X = rng.normal(0, noise, (n_classes * size, n_genes))
    class_means = np.tile(baseline, (n_classes, 1))
    outlier_folds = np.empty((n_classes, n_genes))
    # Every reading makes the same draws in the same order, so that one seed gives data sets that
    # differ only in their outliers.
    for label in range(n_classes):
        if label > 0:
            class_means[label] *= _fold_changes(n_genes, n_class_genes, class_effect, rng)
        outlier_folds[label] = _fold_changes(n_genes, n_outlier_genes, outlier_effect, rng)
    if shared_shift:
        outlier_folds[:] = outlier_folds[0]
    outlier_means = _starting_means(class_means, outlier_position) * outlier_folds

    y = np.repeat(np.arange(n_classes), size)
    is_outlier = np.tile(np.arange(size) >= n_regular, n_classes)
    X[~is_outlier] += class_means[y[~is_outlier]]
    X[is_outlier] += outlier_means[y[is_outlier]]
    if not as_frame:
        return X, y, is_outlier

    samples = pd.Index([f"sample_{row + 1:03}" for row in range(len(y))], name="sample")
    genes = pd.Index([f"gene_{column + 1:04}" for column in range(n_genes)], name="gene")
    return (
        pd.DataFrame(X, samples, genes),
        pd.Series([f"group_{label + 1}" for label in y], samples, name="class"),
        pd.Series(is_outlier, samples, name="is_outlier"),
    )


def _fold_changes(
    n_genes: int, n_changed: int, effect: float, rng: np.random.RandomState
) -> np.ndarray:
    """A factor for each gene's mean: 1, but for some random genes."""
    log_ratios = np.zeros(n_genes)
    sizes = rng.normal(0, effect, n_changed)
    log_ratios[rng.choice(n_genes, n_changed, replace=False)] = sizes
    return 2**log_ratios


def _starting_means(class_means: np.ndarray, position: float | str) -> np.ndarray:
    """The means of each class's outliers, before their own genes are changed."""
    if isinstance(position, str):
        return class_means[:1]
    next_means = np.roll(class_means, -1, axis=0)
    return class_means + position * (next_means - class_means)
