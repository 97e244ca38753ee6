"""The work of one split: preprocess, remove, rank genes once, and fit every model."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest

from .._kernels.statistics.metrics import Predictions
from .._parallel import run_tasks
from ..detection import BootstrapOutlierProbability, kept_rows
from ._scorer import predict

Split = tuple[np.ndarray, np.ndarray]


class Removal(NamedTuple):
    """What a strategy leaves out."""

    excluded: np.ndarray
    """A mask of the samples that leave both sides of every split."""
    threshold: float | None = None
    """If set, outliers at this probability are also detected in, and leave, each training set."""


class Outcome(NamedTuple):
    """One strategy in one split."""

    predictions: Predictions
    """Classifiers × gene counts, for the whole test set, excluded samples too."""
    genes: np.ndarray
    """Names of the selected genes, best first."""
    train: np.ndarray
    errors: list[tuple[str, int, str]]
    """The classifier, gene count and message of each failure."""


@dataclass(frozen=True)
class Recipe:
    """The unfitted steps that every training set goes through."""

    preprocessor: Any
    detector: BootstrapOutlierProbability
    selector: Any
    classifiers: dict[str, Any]
    n_genes: tuple[int, ...]


class Data(NamedTuple):
    """Checked input. `genes` is None if `X` was no DataFrame."""

    values: np.ndarray
    genes: pd.Index | None
    samples: pd.Index
    labels: np.ndarray
    classes: np.ndarray

    def table(self, rows: np.ndarray) -> Any:
        """Some samples in the kind of container that the user gave."""
        if self.genes is None:
            return self.values[rows]
        return pd.DataFrame(self.values[rows], self.samples[rows], self.genes, copy=False)


class _Raised(NamedTuple):
    """A warning in parts. Pickling it whole would call its constructor, which may take anything."""

    category: type[Warning]
    text: str
    args: tuple[Any, ...]
    attributes: dict[str, Any]

    @classmethod
    def of(cls, warning: Any) -> "_Raised":
        return cls(type(warning), str(warning), warning.args, vars(warning))

    def rebuilt(self) -> Warning:
        warning = Warning.__new__(self.category, *self.args)
        vars(warning).update(self.attributes)
        return warning


def training_fault(labels: np.ndarray) -> str | None:
    """Why no genes can be ranked in a training set, if that is so."""
    if (n_classes := len(np.unique(labels))) < 2:
        return "The training set has fewer than two classes."
    return "The training set has only one sample a class." if n_classes == len(labels) else None


def run_splits(
    data: Data,
    recipe: Recipe,
    removals: Mapping[Any, Removal],
    splits: Sequence[Split],
    n_jobs: int | None,
    verbose: bool,
) -> dict[Any, list[Outcome]]:
    """Each removal's outcome in each split. A warning that many splits raise is given once."""
    with warnings.catch_warnings():  # Undoes whatever workers that are threads leave behind.
        results = run_tasks(
            _run_split,
            (*data, recipe, removals),
            splits,
            n_jobs=n_jobs,
            verbose=verbose,
            unit="split",
        )
    distinct = {(seen.category, seen.text): seen for _, raised in results for seen in raised}
    for seen in distinct.values():
        warnings.warn(seen.rebuilt(), stacklevel=3)
    return {key: [outcomes[key] for outcomes, _ in results] for key in removals}


def _run_split(*arguments: Any) -> tuple[dict[Hashable, Outcome], list[_Raised]]:
    *parts, recipe, removals, (train, test) = arguments
    data = Data(*parts)
    outcomes: dict[Hashable, Outcome] = {}
    training_sets: dict[bytes, _TrainingSet] = {}
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        # Strategies that come to the same training rows share their models.
        rows_of = {key: train[~removal.excluded[train]] for key, removal in removals.items()}
        for key in sorted(removals, key=lambda key: rows_of[key].tobytes()):
            if fault := training_fault(data.labels[rows_of[key]]):
                outcomes[key] = _failure(fault, recipe, rows_of[key], len(test), data.classes)
                continue
            if (identity := rows_of[key].tobytes()) not in training_sets:
                training_sets = {identity: _TrainingSet(data, recipe, rows_of[key], test)}
            outcomes[key] = training_sets[identity].outcome(removals[key].threshold)
    return outcomes, [_Raised.of(warning.message) for warning in raised]


class _TrainingSet:
    """A preprocessed training set, with the models fitted to what detection leaves of it."""

    def __init__(self, data: Data, recipe: Recipe, train: np.ndarray, test: np.ndarray) -> None:
        self.recipe, self.train, self.classes = recipe, train, data.classes
        self.labels = data.labels[train]
        self.y = np.array(data.classes.tolist())[self.labels]  # Objects are slow to sort.
        self.found: BootstrapOutlierProbability | None = None
        self.outcomes: dict[bytes, Outcome] = {}
        self.genes = np.arange(data.values.shape[1]) if data.genes is None else data.genes
        if recipe.preprocessor is None:
            self.known, self.new, self.test = data.values[train], data.values, test
        else:
            step = clone(recipe.preprocessor)
            self.known = np.asarray(step.fit_transform(data.table(train), self.y))
            self.new, self.test = np.asarray(step.transform(data.table(test))), np.arange(len(test))
            self.genes = names_out(step, pd.Index(self.genes), self.known.shape[1])

    def outcome(self, threshold: float | None) -> Outcome:
        removed = np.zeros(len(self.train), dtype=bool)
        if threshold is not None:
            if self.found is None:
                self.found = clone(self.recipe.detector).fit(self.known, self.y)
            removed = self.found.mask_at(threshold)
        if (identity := removed.tobytes()) not in self.outcomes:
            self.outcomes[identity] = self._fit(removed)
        return self.outcomes[identity]

    def _fit(self, removed: np.ndarray) -> Outcome:
        try:
            kept = kept_rows(removed, self.labels, self.classes)
            fault = training_fault(self.labels[kept])
        except ValueError as error:
            fault = str(error)
        if fault:
            return _failure(fault, self.recipe, self.train[~removed], len(self.test), self.classes)
        classifiers, n_genes = self.recipe.classifiers, self.recipe.n_genes
        predictions, errors = _blank(self.recipe, len(self.test), self.classes), []
        known, y = self.known[kept] if removed.any() else self.known, self.y[kept]
        best = _rank_genes(self.recipe.selector, known, y)[: max(n_genes)]
        known, new = known[:, best], self.new[np.ix_(self.test, best)]

        for row, (name, classifier) in enumerate(classifiers.items()):
            for column, k in enumerate(n_genes):
                chosen = best[:k].argsort()  # A selector keeps genes in their order in X.
                try:
                    model = clone(classifier).fit(known.take(chosen, axis=1), y)
                    predicted = predict(model, new.take(chosen, axis=1), self.classes)
                except Exception as error:
                    errors.append((name, k, f"{type(error).__name__}: {error}"))
                    continue
                for part, values in zip(predictions, predicted, strict=True):
                    part[row, column] = values
        return Outcome(predictions, np.asarray(self.genes[best]), self.train[kept], errors)


def _blank(recipe: Recipe, n_test: int, classes: np.ndarray) -> Predictions:
    return Predictions.blank((len(recipe.classifiers), len(recipe.n_genes), n_test), len(classes))


def _failure(
    fault: str, recipe: Recipe, train: np.ndarray, n_test: int, classes: np.ndarray
) -> Outcome:
    """A training set that no model can be fitted to fails them all, but not the other splits."""
    errors = [
        (name, k, f"ValueError: {fault}") for name in recipe.classifiers for k in recipe.n_genes
    ]
    return Outcome(_blank(recipe, n_test, classes), np.array([]), train, errors)


def _rank_genes(selector: Any, values: np.ndarray, y: np.ndarray) -> np.ndarray:
    fitted = clone(selector).fit(values, y)
    if not hasattr(fitted, "scores_"):
        raise ValueError(
            f"The selector must rank genes by `scores_`, as ModeratedTSelector and SelectKBest "
            f"do; {type(selector).__name__} has none. Put it in the classifier's Pipeline instead."
        )
    scores = np.nan_to_num(fitted.scores_, nan=-np.inf)
    if isinstance(fitted, SelectKBest):  # It gives a tie to the later gene.
        return scores.argsort(kind="stable")[::-1]
    return np.argsort(-scores, kind="stable")


def names_out(step: Any, genes: pd.Index, width: int) -> pd.Index:
    """The names of a fitted transformer's columns, which stay the genes' where it keeps genes."""
    try:
        names = pd.Index(step.get_feature_names_out())
    except AttributeError:
        return genes if width == len(genes) else pd.Index([f"feature_{i}" for i in range(width)])
    if genes.inferred_type == "string":
        return names
    # scikit-learn takes only text as names, and calls other columns x0, x1, ...
    positions = pd.Index([f"x{i}" for i in range(len(genes))]).get_indexer(names)
    return genes[positions] if positions.min() >= 0 else names
