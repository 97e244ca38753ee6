"""Samples whose expression contradicts an annotation, such as their sex."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from .._validation import check_expression, sample_names
from ..classifiers import DiagonalLDA
from ..detection import BootstrapOutlierProbability, UnjudgedClassWarning
from ..genes import ModeratedTSelector
from ._annotations import is_categorical, rows_of, typed_annotations
from ._names import names_donors
from ._variance import between_sums, variable_genes

# Each of the folds needs a sample of each category. Rarer categories are not checked.
_N_FOLDS = 5
# An annotation with more categories is no trait that genes could show.
_MOST_CATEGORIES = 8
# Only so many annotations are cross-validated: those that a single gene follows most closely.
_MOST_CANDIDATES = 8
# Thirty independent genes with this share of their variance explained reach an accuracy of 0.9.
_LEAST_GENE_SHARE = 0.05
# Sex shows in a handful of genes, and a tissue in many.
_GENE_COUNTS = (3, 30)
# Expression predicts an annotation almost perfectly when it errs for at most one sample in ten.
_LEAST_ACCURACY = 0.9
_COLUMNS = ["sample", "annotation", "recorded", "resembles", "balanced_accuracy"]


def find_contradictions(
    X: Any, annotations: pd.DataFrame, y: Any = None, *, random_state: Any = 0
) -> pd.DataFrame:
    """Name the samples that contradict an annotation which expression predicts almost perfectly.

    An annotation counts if diagonal LDA on its best 3 or 30 genes reaches a balanced accuracy of
    0.9 in five-fold cross-validation. A sample contradicts it if that classifier gives it another
    value, and the "label_conflict" detector flags it too. Such a sample may have been swapped.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_genes)
        Expression values on a log scale.
    annotations : DataFrame
        The sample sheet. Categories of five or more samples are checked, in at most eight
        annotations: those that a single gene follows most closely.
    y : array-like of shape (n_samples,), default=None
        The classes. An annotation that only repeats them is left to the outlier detector.
    random_state : int, RandomState or None, default=0
        Seeds the folds and the detector.

    Returns
    -------
    DataFrame
        By sample: the `annotation`, the `recorded` value, the value that the sample `resembles`,
        and the `balanced_accuracy` with which expression predicts that annotation.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from skoutlierprob.design import find_contradictions
    >>> X = np.random.default_rng(0).normal(size=(60, 100))
    >>> X[:30, :5] += 6
    >>> sheet = pd.DataFrame({"sex": ["F"] * 29 + ["M"] * 31})
    >>> find_contradictions(X, sheet)[["annotation", "recorded", "resembles"]]
           annotation recorded resembles
    sample
    29            sex        M         F
    """
    values = check_expression(None, X, keep_float32=True)
    samples = sample_names(X)
    traits = _traits(typed_annotations(annotations, samples))
    if y is not None:
        classes = rows_of(pd.Series(y).to_frame(), samples).iloc[:, 0].to_numpy()
        traits = [trait for trait in traits if not _repeats(trait, classes)]
    rows = []
    for trait in _likeliest(traits, values):
        rows += _contradictions(values, trait, random_state)
    return pd.DataFrame(rows, columns=_COLUMNS).set_index("sample")


def _traits(typed: pd.DataFrame) -> list[pd.Series]:
    """The annotations with a few common categories. Their rare ones become missing."""
    traits = []
    for name, column in typed.items():
        # Donors often differ in tissue or date too, so resembling another one is no sign of a swap.
        if not is_categorical(column) or names_donors(name):
            continue
        sizes = column.value_counts()
        trait = column.cat.remove_categories(sizes.index[sizes < _N_FOLDS].tolist())
        if 2 <= trait.nunique() <= _MOST_CATEGORIES:
            traits.append(trait)
    return traits


def _repeats(trait: pd.Series, classes: np.ndarray) -> bool:
    """Whether all the samples of each class have one value."""
    return bool(trait.groupby(classes).nunique().max() <= 1)


def _likeliest(traits: list[pd.Series], values: np.ndarray) -> list[pd.Series]:
    """The traits that explain most of one gene's variance."""
    if not traits:
        return []
    genes = variable_genes(values)
    shares = []
    for trait in traits:
        known = genes[trait.notna().to_numpy()]
        known -= known.mean(axis=0)
        total = (known**2).sum(axis=0)
        between = between_sums(known, pd.factorize(trait.dropna())[0])
        shares.append(np.max(between[total > 0] / total[total > 0], initial=0))
    best = np.argsort(shares)[::-1][:_MOST_CANDIDATES]
    return [traits[position] for position in best if shares[position] >= _LEAST_GENE_SHARE]


def _contradictions(values: np.ndarray, trait: pd.Series, random_state: Any) -> list[tuple]:
    if trait.hasnans:
        values = values[trait.notna().to_numpy()]
        trait = trait.dropna()
    levels, names = pd.factorize(trait)
    predicted, accuracy = _cross_validated(values, levels, random_state)
    is_missed = predicted != levels
    if accuracy < _LEAST_ACCURACY or not is_missed.any():
        return []
    found = BootstrapOutlierProbability("label_conflict", random_state=random_state)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UnjudgedClassWarning)  # These are not the user's classes.
        found.fit(values, levels)
    return [
        (trait.index[row], trait.name, names[levels[row]], names[predicted[row]], accuracy)
        for row in np.flatnonzero(is_missed & found.outlier_mask_)
    ]


def _cross_validated(
    values: np.ndarray, levels: np.ndarray, random_state: Any
) -> tuple[np.ndarray, float]:
    """Each sample's predicted level and the balanced accuracy, for the better gene count."""
    predicted = np.empty((len(_GENE_COUNTS), len(levels)), dtype=int)
    folds = StratifiedKFold(_N_FOLDS, shuffle=True, random_state=random_state)
    for train, test in folds.split(values, levels):
        scores = ModeratedTSelector("all").fit(values[train], levels[train]).scores_
        ranking = np.argsort(-scores, kind="stable")
        for position, n_genes in enumerate(_GENE_COUNTS):
            best = values[:, ranking[:n_genes]]
            model = DiagonalLDA().fit(best[train], levels[train])
            predicted[position, test] = model.predict(best[test])
    weights = 1 / np.bincount(levels)[levels]
    accuracies = np.average(predicted == levels, axis=1, weights=weights)
    return predicted[accuracies.argmax()], float(accuracies.max())
