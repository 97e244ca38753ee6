"""Fitting one classifier to the best 10, 20, 30, ... genes, and predicting with each model."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import clone

from .._validation import check_count
from ._base import Answers
from ._presets import preset_name


def predict_path(
    classifier: Any,
    X: Any,
    y: Any,
    X_new: Any,
    ranking: Any,
    n_genes: Sequence[int],
    **fit_params: Any,
) -> list[Answers | Exception]:
    """Fit a classifier to nested sets of genes, and predict new samples with each model.

    The result is that of a separate fit to each set, with the genes in their order in `X`, as a
    selector in a Pipeline passes them on. The presets share work between the sets.

    Parameters
    ----------
    classifier : estimator
        Any classifier. It is cloned, and stays unfitted.
    X : array-like of shape (n_samples, n_all_genes)
        Training samples.
    y : array-like of shape (n_samples,)
        Their classes.
    X_new : array-like of shape (n_new_samples, n_all_genes)
        Samples to predict, with the columns of `X`.
    ranking : array-like of int
        Positions of columns, best first.
    n_genes : sequence of int
        The size of each set, in any order. A set is the start of `ranking`, or all of it.
    **fit_params : dict
        Passed to the classifier's `fit`, such as `groups` for a search.

    Returns
    -------
    list of Answers or Exception
        For each of `n_genes`, the model's answers, or else the error that it raised.

    Examples
    --------
    >>> from skoutlierprob.classifiers import DiagonalLDA, predict_path
    >>> X, y = [[5, 0], [4, 2], [5, 7], [3, 9]], list("aabb")
    >>> path = predict_path(DiagonalLDA(), X, y, [[4, 1], [4, 8]], ranking=[1, 0], n_genes=[1, 2])
    >>> [answers.labels.tolist() for answers in path]
    [['a', 'b'], ['a', 'b']]
    """
    known = np.asarray(X)
    new = np.asarray(X_new)
    ranking = _check_ranking(ranking, known, new)
    sizes = [min(check_count(count, "n_genes"), len(ranking)) for count in n_genes]
    counts = sorted(set(sizes))

    results: dict[int, Answers | Exception] = {}
    if preset_name(classifier) is not None and not fit_params:
        # After a failure, the remaining sets are fitted one by one, and each gets its own error.
        with suppress(Exception):
            results.update(_shared_fits(clone(classifier), known, y, new, ranking, counts))
    for count in counts[len(results) :]:
        genes = np.sort(ranking[:count])
        try:
            model = clone(classifier).fit(known.take(genes, axis=1), y, **fit_params)
            results[count] = predict_answers(model, new.take(genes, axis=1))
        except Exception as error:
            results[count] = error
    return [results[size] for size in sizes]


def predict_answers(classifier: Any, X: Any) -> Answers:
    """Ask a fitted classifier for its labels, probabilities and decision values.

    Parameters
    ----------
    classifier : estimator
        Any fitted classifier. A preset checks `X` and computes its probabilities only once.
    X : array-like of shape (n_samples, n_genes)
        Samples.

    Returns
    -------
    Answers
        The results of those of its three methods that the classifier has.
    """
    if preset_name(classifier) is not None:
        return classifier._answers(classifier._check_new(X))
    probabilities = None
    if hasattr(classifier, "predict_proba"):
        probabilities = np.asarray(classifier.predict_proba(X))
    decisions = None
    if hasattr(classifier, "decision_function"):
        decisions = np.asarray(classifier.decision_function(X))
    return Answers(classifier.classes_, np.asarray(classifier.predict(X)), probabilities, decisions)


def _shared_fits(
    preset: Any, known: np.ndarray, y: Any, new: np.ndarray, ranking: np.ndarray, counts: list[int]
) -> Iterator[tuple[int, Answers]]:
    columns = ranking[: counts[-1]]
    training = preset._check_training(known.take(columns, axis=1), y)._replace(columns=columns)
    new = preset._check_new(new.take(columns, axis=1))
    for count, _ in zip(counts, preset._fit_path(training, counts), strict=True):
        yield count, preset._answers(new[:, :count])


def _check_ranking(ranking: Any, known: np.ndarray, new: np.ndarray) -> np.ndarray:
    if known.ndim != 2 or new.ndim != 2 or known.shape[1] != new.shape[1]:
        raise ValueError(
            f"X and X_new must be matrices of the same genes, not {known.shape} and {new.shape}."
        )
    ranking = np.asarray(ranking)
    is_list = ranking.ndim == 1 and ranking.size > 0 and ranking.dtype.kind in "iu"
    if not is_list or ranking.min() < 0 or ranking.max() >= known.shape[1]:
        raise ValueError(f"ranking must list positions among the {known.shape[1]} columns of X.")
    if len(np.unique(ranking)) < len(ranking):
        raise ValueError("ranking lists a column twice.")
    return ranking
