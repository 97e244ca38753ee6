"""How far each annotation decides the class."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from ._annotations import is_categorical, typed_annotations
from ._names import is_technical

# An annotation all but decides the class when it errs for at most one sample in ten.
_DECIDING_ACCURACY = 0.9
# It goes with the class when it gets this share of the way from guessing to no error, which is 70%
# for two classes, and when chance is ruled out at this level.
_LINKED_GAIN = 0.4
_LINKED_LEVEL = 0.01
# Among many classes, a smaller one falls into a single batch by chance too easily.
_SMALLEST_SINGLED_CLASS = 5
# Numbers are cut into bins of equal size, and a bin needs a few samples to have a usual class.
_MOST_BINS = 10
_SMALLEST_BIN = 3
_COLUMNS = ["technical", "balanced_accuracy", "pvalue", "link", "decided_class"]


def class_associations(
    annotations: pd.DataFrame, y: Any, technical: Iterable[str] = ()
) -> pd.DataFrame:
    """Check every annotation against the class.

    Each sample's class is predicted from the other samples that share its value of the annotation,
    with the classes weighed equally. The balanced accuracy of this rule is what a classifier could
    reach by learning the annotation and nothing of the classes. It is never put below guessing.

    Parameters
    ----------
    annotations : DataFrame
        The sample sheet, without the column of labels. A missing value is a value of its own.
    y : array-like of shape (n_samples,)
        The classes. A Series is matched to the sheet by name.
    technical : iterable of str, default=()
        Columns that are technical whatever their names. Names such as batch, plate, date, site and
        platform count anyway.

    Returns
    -------
    DataFrame
        By annotation, the strongest first: `technical`, `balanced_accuracy`, the `pvalue` of
        Pearson's chi-squared test, and `link`. That is "decides" from a balanced accuracy of 0.9,
        "partly" for a weaker link that is no chance, and otherwise "none". If the annotation
        decides only one class of several, `decided_class` names it.

    Examples
    --------
    >>> import pandas as pd
    >>> from skoutlierprob.design import class_associations
    >>> sheet = pd.DataFrame({"plate": list("11112222"), "sex": list("FMFMFMFM")})
    >>> class_associations(sheet, ["normal"] * 4 + ["tumour"] * 4)[["technical", "link"]]
                technical     link
    annotation
    plate            True  decides
    sex             False     none
    """
    y = pd.Series(y)
    labels, classes = pd.factorize(y, sort=True)
    technical = set(technical)
    rows = {}
    if len(classes) > 1:
        for name, values in typed_annotations(annotations, y.index).items():
            counts = _cross_table(values, labels, len(classes))
            rows[name] = (name in technical or is_technical(name), *_association(counts, classes))
    table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="annotation"), _COLUMNS)
    table = table.astype({"technical": bool, "balanced_accuracy": float, "pvalue": float})
    return table.sort_values("balanced_accuracy", ascending=False, kind="stable")


def _cross_table(values: pd.Series, labels: np.ndarray, n_classes: int) -> np.ndarray:
    """How many samples of each class (across) have each value (down)."""
    if not is_categorical(values):
        n_bins = int(np.clip(values.count() // _SMALLEST_BIN, 2, _MOST_BINS))
        values = (values.rank(method="min") - 1) * n_bins // values.count()
    levels = pd.factorize(values, use_na_sentinel=False)[0]
    counts = np.zeros((levels.max() + 1, n_classes))
    np.add.at(counts, (levels, labels), 1)
    return counts


def _association(counts: np.ndarray, classes: pd.Index) -> tuple[float, float, str, Any]:
    guessing = 1 / len(classes)
    # Leaving a sample out of a balanced design tips it against that sample, which means nothing.
    accuracy = max(_left_out_accuracy(counts), guessing)
    pvalue = _chi_squared_pvalue(counts)
    if accuracy >= _DECIDING_ACCURACY:
        return accuracy, pvalue, "decides", None
    for position in np.flatnonzero(counts.sum(axis=0) >= _SMALLEST_SINGLED_CLASS):
        own = counts[:, position]
        against_rest = np.column_stack([own, counts.sum(axis=1) - own])
        if _left_out_accuracy(against_rest) >= _DECIDING_ACCURACY:
            return accuracy, pvalue, "decides", classes[position]
    gain = (accuracy - guessing) / (1 - guessing)
    is_linked = gain >= _LINKED_GAIN and pvalue < _LINKED_LEVEL
    return accuracy, pvalue, "partly" if is_linked else "none", None


def _left_out_accuracy(counts: np.ndarray) -> float:
    """The balanced accuracy of naming the class that is commonest among others of the same value.

    Classes that tie share the credit, so a sample that is alone with its value is a guess.
    """
    sizes = counts.sum(axis=0)
    recalls = []
    for label, size in enumerate(sizes):
        is_own = np.arange(len(sizes)) == label
        shares = (counts - is_own) / np.maximum(sizes - is_own, 1)
        is_best = np.isclose(shares, shares.max(axis=1, keepdims=True))
        credit = is_best[:, label] / is_best.sum(axis=1)
        recalls.append(counts[:, label] @ credit / size)
    return float(np.mean(recalls))


def _chi_squared_pvalue(counts: np.ndarray) -> float:
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    statistic = ((counts - expected) ** 2 / expected).sum()
    degrees = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return float(chdtrc(degrees, statistic)) if degrees else 1.0
