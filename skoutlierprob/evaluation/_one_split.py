"""The work of one split: preprocess, detect, remove, fit every model, and decline."""

import warnings
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._gap_rule import removed_for_gaps
from .._kernels.statistics.metrics import Predictions
from ..detection import NewSampleGuard, TooFewResamplesWarning, kept_rows
from ._models import Failure, Problem, best_genes, blank_predictions, fit_models
from ._recipe import (
    Data,
    Recipe,
    Removal,
    copy_rows,
    entries,
    gappy_mask,
    names_out,
    training_fault,
)

# Each training set's outliers are also recorded at these thresholds, which are the default ones of
# `threshold_path`, so that it does not have to detect again.
PATH_THRESHOLDS = (0.1, 0.3, 0.5, 0.7, 0.9)

# The predictions and failures of one split, by the exact input that the classifiers were given.
_Solved = dict[tuple[bytes, ...], tuple[Predictions, list[Failure]]]


class Judgement(NamedTuple):
    """What the detector made of one training set."""

    masks: dict[float, np.ndarray]
    """The outliers at each threshold."""
    n_judged: int


class Screening(NamedTuple):
    """What the guard made of one test set."""

    pvalues: np.ndarray
    declined: np.ndarray


class Outcome(NamedTuple):
    """One strategy in one split."""

    predictions: Predictions
    """Classifiers × gene counts, for the whole test set, excluded and declined samples too."""
    genes: np.ndarray
    """Names of the selected genes, best first."""
    failures: list[Failure]
    offered: np.ndarray
    """The training rows before detection, to which the preprocessor was fitted."""
    train: np.ndarray
    """The rows to which the selector and the classifiers were fitted."""
    judgement: Judgement | None = None
    screening: Screening | None = None


class _Prepared(NamedTuple):
    """What a preprocessor made of one split."""

    known: np.ndarray
    new: np.ndarray
    genes: pd.Index
    gappy: np.ndarray
    """A mask of the training rows."""


class Task(NamedTuple):
    """A split to run."""

    train: np.ndarray
    test: np.ndarray
    earlier: Sequence[Outcome] = ()
    """Outcomes of the same recipe in this split, whose work is not done again."""


def run_split(
    data: Data, recipe: Recipe, removals: Mapping[Hashable, Removal], task: Task
) -> dict[Hashable, Outcome]:
    """Each removal's outcome. Those that come to the same training rows share their models."""
    sharing: dict[bytes, dict[Hashable, Removal]] = {}
    for key, removal in removals.items():
        sharing.setdefault(removal.excluded[task.train].tobytes(), {})[key] = removal

    outcomes = {}
    solved: _Solved = {}
    for alike in sharing.values():
        training_set = _TrainingSet(data, recipe, task, alike.values(), solved)
        for key, removal in alike.items():
            outcomes[key] = training_set.outcome(removal)
    return outcomes


class _TrainingSet:
    """The training rows of some removals, with the models fitted to what detection leaves.

    Only one copy of the rows is alive at a time, which bounds the memory.
    """

    def __init__(
        self, data: Data, recipe: Recipe, task: Task, removals: Collection[Removal], solved: _Solved
    ) -> None:
        self.data = data
        self.recipe = recipe
        self.solved = solved
        self.rows = task.train[~next(iter(removals)).excluded[task.train]]
        self.test = task.test
        self.y = data.y[self.rows]
        self.thresholds = {each.threshold for each in removals if each.threshold is not None}
        self.earlier = [each for each in task.earlier if np.array_equal(each.offered, self.rows)]
        self.fitted = {each.train.tobytes(): each for each in self.earlier}

    def outcome(self, removal: Removal) -> Outcome:
        fault = training_fault(self.data.labels[self.rows])
        if fault:
            return self._failure(fault, self.rows)
        if removal.threshold is None:
            return self._fit_without(np.zeros(len(self.rows), dtype=bool))

        try:
            judgement = self._judgement
        except ValueError as error:  # Such as too few verdicts to flag any sample of this set.
            return self._failure(str(error), self.rows)
        removed = judgement.masks[removal.threshold]
        outcome = self._fit_without(removed)._replace(judgement=judgement)
        if removal.decline_rate is None or not len(outcome.genes):
            return outcome
        return outcome._replace(screening=self._screen(removed, removal.decline_rate))

    @cached_property
    def _prepared(self) -> _Prepared:
        step = clone(self.recipe.preprocessor)
        known = np.asarray(step.fit_transform(self.data.table(self.rows), self.y))
        new = np.asarray(step.transform(self.data.table(self.test)))
        genes = names_out(step, self.data.gene_index, known.shape[1])
        return _Prepared(known, new, genes, gappy_mask(step, len(known)))

    def _known(self, kept: np.ndarray | None = None) -> np.ndarray:
        """The logs of all training rows, or of those at the positions `kept`."""
        if self.recipe.preprocessor is None:
            return copy_rows(self.data.values, self.rows if kept is None else self.rows[kept])
        known = self._prepared.known
        return known if kept is None or len(kept) == len(known) else copy_rows(known, kept)

    def _new(self, genes: np.ndarray | None = None) -> np.ndarray:
        """The logs of the test rows, for all genes or for those at some positions."""
        if self.recipe.preprocessor is not None:
            new = self._prepared.new
            return new if genes is None else new[:, genes]
        if genes is None:
            return copy_rows(self.data.values, self.test)
        return self.data.values[np.ix_(self.test, genes)]

    def _gene_names(self, genes: np.ndarray) -> np.ndarray:
        if self.recipe.preprocessor is None:
            return np.asarray(self.data.gene_index[genes])
        return np.asarray(self._prepared.genes[genes])

    @cached_property
    def _judgement(self) -> Judgement:
        for outcome in self.earlier:
            if outcome.judgement and self.thresholds <= outcome.judgement.masks.keys():
                return outcome.judgement
        found = clone(self.recipe.detector).set_params(copy=False)
        found.fit(
            pd.DataFrame(self._known(), self.data.samples[self.rows], copy=False),
            self.y,
            groups=entries(self.data.donors, self.rows),
            batch=entries(self.data.batch, self.rows),
        )
        masks = {threshold: found.mask_at(threshold) for threshold in self.thresholds}
        with warnings.catch_warnings():  # Nobody has asked for these thresholds yet.
            warnings.simplefilter("ignore", TooFewResamplesWarning)
            masks |= {threshold: found.mask_at(threshold) for threshold in PATH_THRESHOLDS}
        if self.recipe.preprocessor is not None:
            gappy = removed_for_gaps(self._prepared.gappy, self.data.labels[self.rows])
            masks = {threshold: mask | gappy for threshold, mask in masks.items()}
        return Judgement(masks, int(np.count_nonzero(found.n_occurrences_)))

    def _screen(self, removed: np.ndarray, decline_rate: float) -> Screening:
        groups = entries(self.data.groups, self.rows)
        guard = NewSampleGuard(decline_rate=decline_rate)
        guard.fit(self._known(), self.y, groups, outliers=removed)
        verdicts = guard.assess(self._new())
        return Screening(verdicts["outlier_pvalue"].to_numpy(), verdicts["declined"].to_numpy())

    def _fit_without(self, removed: np.ndarray) -> Outcome:
        train = self.rows[~removed]
        if train.tobytes() not in self.fitted:
            self.fitted[train.tobytes()] = self._fit(removed)
        return self.fitted[train.tobytes()]

    def _fit(self, removed: np.ndarray) -> Outcome:
        train = self.rows[~removed]
        try:
            kept = kept_rows(removed, self.data.labels[self.rows], self.data.classes)
        except ValueError as error:
            return self._failure(str(error), train)
        fault = training_fault(self.data.labels[train])
        if fault:
            return self._failure(fault, train)

        known = self._known(kept)
        y = self.y[kept]
        best = best_genes(self.recipe.selector, known, y, max(self.recipe.n_genes))
        # A selector in a Pipeline keeps the genes in their order in X, and so do we.
        columns = np.sort(best)
        problem = Problem(
            known=np.ascontiguousarray(known[:, columns], dtype=np.float64),
            y=y,
            groups=entries(self.data.groups, train),
            new=np.ascontiguousarray(self._new(columns), dtype=np.float64),
            ranking=columns.searchsorted(best),
            classes=self.data.classes,
        )
        del known
        # C and D often keep the same rows. Their models are then the same too, unless the
        # preprocessor learned something from the rows that only D was offered.
        content = (train, problem.ranking, problem.known, problem.new)
        identity = tuple(part.tobytes() for part in content)
        if identity not in self.solved:
            self.solved[identity] = fit_models(self.recipe, problem)
        predictions, failures = self.solved[identity]
        return Outcome(predictions, self._gene_names(best), failures, self.rows, train)

    def _failure(self, fault: str, train: np.ndarray) -> Outcome:
        """A training set that no model can be fitted to fails them all, but not other splits."""
        models = product(self.recipe.classifiers, self.recipe.n_genes)
        failures = [Failure(name, n_genes, f"ValueError: {fault}") for name, n_genes in models]
        predictions = blank_predictions(self.recipe, len(self.test), len(self.data.classes))
        return Outcome(predictions, np.array([]), failures, self.rows, train)
