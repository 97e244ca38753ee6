"""The record of a comparison's splits, and the measures that follow from its predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._kernels.statistics.metrics import METRICS, Predictions, count_trials, measure
from ._one_split import Outcome
from ._recipe import Data, Recipe, Removal, Split
from ._repetitions import Repetitions


class Scored(NamedTuple):
    """The test samples that count under a strategy, with what the models said of them."""

    rows: np.ndarray
    truth: np.ndarray
    predictions: Predictions
    n_declined: int


def pool(splits: Sequence[Scored]) -> Scored:
    """The test samples of several splits, as if they were one test set."""
    if len(splits) == 1:
        return splits[0]
    predictions = Predictions(
        np.concatenate([split.predictions.labels for split in splits], axis=-1),
        np.concatenate([split.predictions.probabilities for split in splits], axis=-2),
        np.concatenate([split.predictions.evidence for split in splits], axis=-2),
    )
    return Scored(
        rows=np.concatenate([split.rows for split in splits]),
        truth=np.concatenate([split.truth for split in splits]),
        predictions=predictions,
        n_declined=sum(split.n_declined for split in splits),
    )


@dataclass(frozen=True)
class Run:
    """Everything that was fitted and predicted. A key is a strategy, or a point on a path."""

    data: Data
    recipe: Recipe
    removals: Mapping[Any, Removal]
    splits: Sequence[Split]
    outcomes: Mapping[Any, Sequence[Outcome]]
    repetitions: Repetitions
    positive: int | None
    costs: np.ndarray | None
    gappy: np.ndarray
    """A mask of the samples in which the preprocessor found far more gaps than in the others."""

    @property
    def metrics(self) -> list[str]:
        """The names of the measures that apply."""
        return [name for name in METRICS if name != "cost" or self.costs is not None]

    @cached_property
    def by_split(self) -> dict[Any, np.ndarray]:
        """Classifiers × gene counts × metrics × splits, by key."""
        return {key: self.measure(self.scored(key)) for key in self.removals}

    @cached_property
    def estimates(self) -> dict[Any, np.ndarray]:
        """The values that enter a mean: as `by_split`, but with any pooled folds as one."""
        if not self.repetitions.is_pooled:
            return self.by_split
        return {key: self.estimate(self.scored(key)) for key in self.removals}

    @cached_property
    def failed(self) -> dict[Any, np.ndarray]:
        """Classifiers × gene counts × splits of whether a model failed, by key."""
        classifiers = list(self.recipe.classifiers)
        n_genes = self.recipe.n_genes
        masks = {}
        for key, outcomes in self.outcomes.items():
            masks[key] = np.zeros((len(classifiers), len(n_genes), len(outcomes)), dtype=bool)
            for split, outcome in enumerate(outcomes):
                for classifier, count, _ in outcome.failures:
                    masks[key][classifiers.index(classifier), n_genes.index(count), split] = True
        return masks

    def scored(self, key: Any, excluded: np.ndarray | None = None) -> list[Scored]:
        """Each split's test samples under a key, or else without the `excluded` ones."""
        if excluded is None:
            excluded = self.removals[key].excluded
        splits = []
        for (_, test), outcome in zip(self.splits, self.outcomes[key], strict=True):
            declined = np.zeros(len(test), dtype=bool)
            if outcome.screening is not None:
                declined = outcome.screening.declined
            kept = ~excluded[test] & ~declined
            predictions = outcome.predictions
            if not kept.all():
                predictions = predictions.of_samples(kept)
            rows = test[kept]
            splits.append(Scored(rows, self.data.labels[rows], predictions, int(declined.sum())))
        return splits

    def measure(self, splits: Sequence[Scored]) -> np.ndarray:
        """Classifiers × gene counts × metrics × splits."""
        values = [
            measure(split.truth, split.predictions, self.positive, self.costs, split.n_declined)
            for split in splits
        ]
        return np.stack(values, axis=-1)[..., self._metric_positions, :]

    def estimate(self, splits: Sequence[Scored]) -> np.ndarray:
        """As `measure`, but with any pooled folds as one."""
        return self.measure(self.pooled(splits))

    def pooled(self, splits: Sequence[Scored]) -> list[Scored]:
        """The test sets that are measured: the splits' own, or those of whole passes."""
        together = self.repetitions.measured_together
        return [pool([splits[member] for member in members]) for members in together]

    def trials(self, key: Any) -> np.ndarray:
        """Classifiers × gene counts × metrics of the independent samples behind each share."""
        tested = pool(self.scored(key))
        n_classes = len(self.data.classes)
        labels = tested.predictions.labels
        trials = count_trials(tested.truth, labels, n_classes, self.positive, tested.n_declined)
        return trials[..., self._metric_positions] * self.independent_share(tested.rows)

    def independent_share(self, rows: np.ndarray) -> float:
        """The share of some samples that is left if a donor's samples of one class count once."""
        if not len(rows):
            return 1.0
        groups = rows if self.data.groups is None else self.data.groups[rows]
        return len(set(zip(groups, self.data.labels[rows], strict=True))) / len(rows)

    def of_model(self, classifier: str, n_genes: int) -> "Run":
        """The same run, as if it had fitted only one model."""
        row = list(self.recipe.classifiers).index(classifier)
        column = self.recipe.n_genes.index(n_genes)
        model = (slice(row, row + 1), slice(column, column + 1))
        outcomes = {
            key: [
                outcome._replace(
                    predictions=outcome.predictions.of_model(model),
                    genes=outcome.genes[:n_genes],
                    failures=[
                        each for each in outcome.failures if each[:2] == (classifier, n_genes)
                    ],
                )
                for outcome in splits
            ]
            for key, splits in self.outcomes.items()
        }
        classifiers = {classifier: self.recipe.classifiers[classifier]}
        recipe = replace(self.recipe, classifiers=classifiers, n_genes=(n_genes,))
        return replace(self, recipe=recipe, outcomes=outcomes)

    def of_keys(self, keys: Sequence[Any]) -> "Run":
        """The same run, with only some of its strategies."""
        removals = {key: self.removals[key] for key in keys}
        return replace(self, removals=removals, outcomes={key: self.outcomes[key] for key in keys})

    @property
    def _metric_positions(self) -> list[int]:
        return [list(METRICS).index(name) for name in self.metrics]
