"""Classical estimates of one classifier's accuracy."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri
from sklearn.base import clone
from sklearn.utils import get_tags

from .._containers import as_frame
from .._nested import groups_parameters
from .._parallel import run_tasks
from .._validation import check_count, check_per_sample, check_share, take_rows
from ._recipe import Split, entries
from ._scorer import StrategyScorer
from ._splitters import BootstrapSplit

# The shares of the samples that a large resample leaves out and draws: 1/e and 1 - 1/e.
_LEFT_OUT = 0.368
_DRAWN = 0.632


class BootstrapAccuracy(NamedTuple):
    """Estimates of accuracy. The error rate is one minus each."""

    point632_plus: float
    point632: float
    out_of_bag: float
    """The mean accuracy on the samples that resamples left out."""
    apparent: float
    """The accuracy on the training data itself."""
    no_information: float
    """The accuracy that the same predictions would have if labels were shuffled."""
    interval: tuple[float, float]
    """The central 95% of the resamples' out-of-bag accuracies."""


def apparent_score(estimator: Any, X: Any, y: Any, *, pos_label: Any = None) -> dict[str, float]:
    """Fit a clone to all samples and score it on the same ones, which is optimistic.

    Parameters
    ----------
    estimator : classifier
        A classifier or Pipeline.
    X : array-like of shape (n_samples, n_genes)
        The samples, as `estimator` takes them.
    y : array-like of shape (n_samples,)
        Their classes.
    pos_label : label, default=None
        As for `StrategyScorer`.

    Returns
    -------
    dict
        The measures of `StrategyScorer`. The apparent error is one minus `accuracy`.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from skoutlierprob import apparent_score
    >>> apparent_score(DecisionTreeClassifier(), [[0], [1], [2], [3]], [0, 1, 0, 1])["accuracy"]
    1.0
    """
    X = as_frame(X)
    return StrategyScorer(pos_label)(clone(estimator).fit(X, y), X, y)


def point632_score(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    cv: int | BootstrapSplit = 100,
    groups: Any = None,
    random_state: Any = None,
    n_jobs: int | None = None,
) -> BootstrapAccuracy:
    """Estimate accuracy by the .632 and .632+ bootstrap (Efron and Tibshirani 1997).

    Both mix the apparent accuracy with the out-of-bag one. Prefer .632+ on expression data: .632
    rates a classifier that merely memorises two random classes at 68%.

    With the apparent accuracy a, the out-of-bag one b and the no-information one g, the .632
    estimate is ``0.368 a + 0.632 b``. The .632+ estimate takes from it
    ``0.368 × 0.632 × d R / (1 - 0.368 R)``, where ``d = a - max(b, g)`` is the drop, and
    ``R = d / (a - g)`` is the relative overfitting.

    Parameters
    ----------
    estimator : classifier
        A classifier, or a Pipeline that holds every step that learns from data.
    X : array-like of shape (n_samples, n_genes)
        The samples, as `estimator` takes them.
    y : array-like of shape (n_samples,)
        Their classes.
    cv : int or BootstrapSplit, default=100
        The number of resamples, or the splitter.
    groups : array-like of shape (n_samples,), default=None
        Donors, which are resampled whole. They also go to searches inside `estimator`.
    random_state : int, RandomState or None, default=None
        Seeds the resamples when `cv` is a number.
    n_jobs : int, default=None
        Number of joblib workers.

    Returns
    -------
    BootstrapAccuracy
        `point632_plus`, `point632`, `out_of_bag`, `apparent`, `no_information` and `interval`.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from skoutlierprob import point632_score
    >>> X, y = [[0], [1], [2], [7], [8], [9]], [0, 0, 0, 1, 1, 1]
    >>> point632_score(KNeighborsClassifier(1), X, y, cv=10, random_state=0).point632_plus
    1.0
    """
    if not isinstance(cv, BootstrapSplit):
        cv = BootstrapSplit(check_count(cv, "cv"), random_state=random_state)
    if cv.exclude is not None:
        raise ValueError("The apparent accuracy would keep what cv excludes: drop it from X and y.")
    X = as_frame(X)
    actual = check_per_sample(y, X, "y")
    splits = list(cv.split(X, y, groups))
    donors = None if groups is None else check_per_sample(groups, X, "groups")
    shared = (estimator, X, actual, donors)
    accuracies = np.array(
        run_tasks(_accuracy, shared, splits, n_jobs=n_jobs, verbose=False, unit="resample")
    )
    predicted = clone(estimator).fit(X, y, **groups_parameters(estimator, donors)).predict(X)
    apparent = float(np.mean(predicted == actual))
    out_of_bag = float(accuracies.mean())
    chance = float(sum(np.mean(actual == c) * np.mean(predicted == c) for c in np.unique(actual)))

    point632 = _LEFT_OUT * apparent + _DRAWN * out_of_bag
    drop = apparent - max(out_of_bag, chance)
    overfitting = drop / (apparent - chance) if drop > 0 else 0.0
    plus = point632 - drop * _LEFT_OUT * _DRAWN * overfitting / (1 - _LEFT_OUT * overfitting)
    low, high = np.quantile(accuracies, [0.025, 0.975]).tolist()
    return BootstrapAccuracy(plus, point632, out_of_bag, apparent, chance, (low, high))


def _accuracy(
    estimator: Any, X: Any, y: np.ndarray, donors: np.ndarray | None, split: Split
) -> float:
    train, test = split
    known = take_rows(X, train)
    new = take_rows(X, test)
    if get_tags(estimator).input_tags.pairwise:
        known = np.asarray(known)[:, train]
        new = np.asarray(new)[:, train]
    parameters = groups_parameters(estimator, entries(donors, train))
    model = clone(estimator).fit(known, y[train], **parameters)
    return float(np.mean(model.predict(new) == y[test]))


def binomial_interval(rate: float, n: int, *, confidence: float = 0.95) -> tuple[float, float]:
    """Give the normal interval for an error rate or an accuracy, with continuity correction.

    Parameters
    ----------
    rate : float
        The measured share.
    n : int
        The number of samples in the data, not multiplied by any repeats.
    confidence : float, default=0.95
        Two-sided coverage. It falls short for rates near 0 and 1.

    Returns
    -------
    tuple of float
        ``rate ± (0.5 / n + z sqrt(rate (1 - rate) / n))``, cut off at 0 and 1.

    Examples
    --------
    >>> from skoutlierprob import binomial_interval
    >>> [round(end, 3) for end in binomial_interval(0.2, 100)]
    [0.117, 0.283]
    """
    check_share(confidence, "confidence")
    if not 0 <= rate <= 1:
        raise ValueError(f"rate must lie between 0 and 1, not {rate!r}.")
    z = ndtri((1 + confidence) / 2)
    margin = float(0.5 / check_count(n, "n") + z * np.sqrt(rate * (1 - rate) / n))
    return max(rate - margin, 0.0), min(rate + margin, 1.0)
