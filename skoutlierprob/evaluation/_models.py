"""Rank the genes of one training set, and fit every classifier to each count of the best."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest

from .._kernels.statistics.metrics import Predictions
from .._nested import groups_parameters
from ..classifiers import Answers, predict_path
from ._predictions import as_predictions, nan_error
from ._recipe import Recipe


class Failure(NamedTuple):
    """A model that could not be fitted, or could not predict."""

    classifier: str
    n_genes: int
    error: str


class Problem(NamedTuple):
    """A training set and its test set, in the selected genes."""

    known: np.ndarray
    y: np.ndarray
    groups: np.ndarray | None
    new: np.ndarray
    ranking: np.ndarray
    """The columns, best first."""
    classes: np.ndarray


def best_genes(selector: Any, values: np.ndarray, y: np.ndarray, n_genes: int) -> np.ndarray:
    """The positions of the genes that a selector ranks highest, best first."""
    fitted = clone(selector).fit(values, y)
    if not hasattr(fitted, "scores_"):
        raise ValueError(
            f"The selector must rank genes by `scores_`, as ModeratedTSelector and SelectKBest "
            f"do; {type(selector).__name__} has none. Put it in the classifier's Pipeline instead."
        )
    scores = np.where(np.isnan(fitted.scores_), -np.inf, fitted.scores_)
    n_genes = min(n_genes, len(scores))
    candidates = np.flatnonzero(scores >= np.partition(scores, -n_genes)[-n_genes])
    if isinstance(fitted, SelectKBest):  # It gives a tie to the later gene.
        candidates = candidates[::-1]
    return candidates[np.argsort(-scores[candidates], kind="stable")[:n_genes]]


def fit_models(recipe: Recipe, problem: Problem) -> tuple[Predictions, list[Failure]]:
    """Classifiers × gene counts of predictions, and the models that failed."""
    predictions = blank_predictions(recipe, len(problem.new), len(problem.classes))
    failures = []
    for row, (name, classifier) in enumerate(recipe.classifiers.items()):
        path = predict_path(
            classifier,
            problem.known,
            problem.y,
            problem.new,
            problem.ranking,
            recipe.n_genes,
            **groups_parameters(classifier, problem.groups),
        )
        # Converting the answers of all gene counts together is several times faster. Only a search
        # can give answers of different forms, by choosing different models.
        by_form: dict[tuple[Any, ...], dict[int, Answers]] = {}
        for column, answers in enumerate(path):
            error = answers if isinstance(answers, Exception) else nan_error(answers, classifier)
            if error is not None:
                message = f"{type(error).__name__}: {error}"
                failures.append(Failure(name, recipe.n_genes[column], message))
            elif isinstance(answers, Answers):
                form = tuple(None if part is None else np.shape(part) for part in answers)
                by_form.setdefault(form, {})[column] = answers
        for alike in by_form.values():
            converted = as_predictions(_joined(list(alike.values())), classifier, problem.classes)
            for table, values in zip(predictions, converted, strict=True):
                table[row, list(alike)] = values.reshape(len(alike), *table.shape[2:])
    return predictions, failures


def _joined(path: list[Answers]) -> Answers:
    """Several models' answers, as if one model had given them for a longer test set."""
    _, labels, probabilities, decisions = zip(*path, strict=True)
    return Answers(
        path[0].classes,
        np.concatenate(labels),
        None if probabilities[0] is None else np.concatenate(probabilities),
        None if decisions[0] is None else np.concatenate(decisions),
    )


def blank_predictions(recipe: Recipe, n_test: int, n_classes: int) -> Predictions:
    """Classifiers × gene counts of predictions that have all failed."""
    return Predictions.blank((len(recipe.classifiers), len(recipe.n_genes), n_test), n_classes)
