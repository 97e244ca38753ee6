"""The result of `compare_strategies`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._kernels.statistics.metrics import METRICS, measure
from .._validation import check_share, quoted
from ..detection import BootstrapOutlierProbability
from . import _gene_tables, _model_tables
from ._intervals import corrected_test, describe, overlap_term
from ._model_tables import Scored
from ._recipe import Data, Outcome, Recipe, Removal, Split, run_splits

_MODEL = ["strategy", "classifier", "n_genes"]
_DEFAULT_N_GENES = 50


class StrategyComparison:
    """Classifiers' performance under each way of handling outliers, from `compare_strategies`.

    Methods that describe one model take `classifier` and `n_genes`. Their defaults are fixed
    beforehand, never the best of the grid: the first classifier, and the gene count nearest 50.

    Attributes
    ----------
    scores : DataFrame
        Columns `strategy`, `classifier`, `n_genes`, `repeat`, and one for each measure of
        `StrategyScorer`, with the losses positive: `brier`, `rmse` and `mae`.
    failures : DataFrame
        `strategy`, `classifier`, `n_genes`, `repeat` and `error` of each fit that failed.
    detector : BootstrapOutlierProbability or None
        Fitted to the whole preprocessed data, if C or D was run. C leaves out its flags.
    strategies, classifiers, n_genes : tuple
        What was compared.
    classes : ndarray
        The sorted classes.
    pos_label : label or None
        The positive class; None for more than two classes.
    y : Series
        Each sample's class, by name.
    cv : splitter
    splits : list of (train, test)
        Positions of the samples on each side, before any removal.
    recipe : Recipe
        The unfitted, seeded `preprocessor`, `detector`, `selector` and `classifiers`.
    random_state : int
        The seed that was used.
    """

    def __init__(
        self,
        data: Data,
        recipe: Recipe,
        removals: Mapping[str, Removal],
        cv: Any,
        splits: Sequence[Split],
        outcomes: Mapping[str, Sequence[Outcome]],
        detector: BootstrapOutlierProbability | None,
        positive: int | None,
        random_state: int,
    ) -> None:
        self._data, self._removals, self._outcomes = data, removals, outcomes
        self._positive = positive
        self.recipe, self.cv, self.splits = recipe, cv, splits
        self.detector, self.random_state = detector, random_state
        self.strategies, self.classifiers = tuple(removals), tuple(recipe.classifiers)
        self.n_genes, self.classes = recipe.n_genes, data.classes
        self.pos_label = None if positive is None else data.classes.tolist()[positive]
        samples = data.samples.to_flat_index().rename("sample")
        self.y = pd.Series(data.classes[data.labels], samples, name="class")

        self._measured = {
            strategy: self._measure(outcomes[strategy], removal.excluded)
            for strategy, removal in removals.items()
        }
        keys = [self.strategies, self.classifiers, self.n_genes, range(len(splits))]
        values = np.array(list(self._measured.values())).swapaxes(-1, -2).reshape(-1, len(METRICS))
        index = pd.MultiIndex.from_product(keys, names=[*_MODEL, "repeat"])
        self.scores = pd.DataFrame(values, index, METRICS).reset_index()
        self.failures = pd.DataFrame(
            [
                (strategy, classifier, n_genes, repeat, error)
                for strategy in removals
                for repeat, outcome in enumerate(outcomes[strategy])
                for classifier, n_genes, error in outcome.errors
            ],
            columns=[*_MODEL, "repeat", "error"],
        )

    def summary(
        self,
        metric: str | None = None,
        *,
        classifier: str | None = None,
        n_genes: int | None = None,
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """Each measure's mean over the splits, for all models or those asked for.

        Returns
        -------
        DataFrame
            Indexed by strategy, classifier, gene count and metric. `low` and `high` hold the
            central `confidence` of the splits' values. `monte_carlo_se` is the paper's standard
            error: it shrinks with more splits, and says nothing of another cohort. `n_repeats`
            counts the splits in which the measure is defined. If any fit failed (`n_failed`),
            the statistics are NaN.
        """
        repeats = self._rows(self._measured, metric, classifier, n_genes)
        return describe(repeats, self._n_failed(repeats.index), confidence)

    def differences(
        self,
        metric: str | None = None,
        *,
        classifier: str | None = None,
        n_genes: int | None = None,
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """Each other strategy minus A, paired by split.

        Returns
        -------
        DataFrame
            Indexed as `summary`. The interval (`low`, `high`) and `pvalue` allow for overlapping
            training sets (Nadeau and Bengio 2003). They are NaN unless the splitter is a random
            holdout or k-fold. Only D's difference is free of bias.
        """
        base = self._measured[self._require("A")]
        paired = {name: values - base for name, values in self._measured.items() if name != "A"}
        repeats = self._rows(paired, metric, classifier, n_genes)
        overlap = overlap_term(self.cv, self.splits)
        return corrected_test(repeats, self._n_failed(repeats.index, "A"), overlap, confidence)

    def gain_sources(
        self,
        metric: str | None = None,
        *,
        classifier: str | None = None,
        n_genes: int | None = None,
    ) -> pd.DataFrame:
        """Split the gains of B and C over A in two, by scoring A's models on their test sets.

        Returns
        -------
        DataFrame
            Indexed as `summary`. `easier_test_set` is what A's models gain from losing the test
            outliers, `cleaner_training_set` the rest, and `total` their sum.
        """
        base, outcomes = self._measured[self._require("A")], self._outcomes["A"]
        parts = {}
        for strategy in sorted({"B", "C"} & set(self.strategies)):
            between = self._measure(outcomes, self._removals[strategy].excluded)
            gains = np.array([between - base, self._measured[strategy] - between])
            defined = ~np.isnan(gains).any(axis=0)
            with np.errstate(invalid="ignore"):
                means = np.where(defined, gains, 0).sum(axis=-1) / defined.sum(axis=-1)
            parts[strategy] = np.stack([*means, means.sum(axis=0)], axis=-1)
        table = self._rows(parts, metric, classifier, n_genes, width=3)
        table.columns = ["easier_test_set", "cleaner_training_set", "total"]
        table.loc[self._n_failed(table.index, "A").to_numpy() > 0] = np.nan
        return table

    def roc_curves(self, classifier: str | None = None, n_genes: int | None = None) -> pd.DataFrame:
        """Mean sensitivity by false positive rate (rows) and strategy (columns), for one model.

        With more than two classes, it is the mean of each class against the rest.
        """
        judged = range(len(self.classes)) if self._positive is None else [self._positive]
        scored = self._scored(classifier, n_genes)
        curves = {name: _model_tables.mean_roc(splits, judged) for name, splits in scored.items()}
        return pd.concat(curves, axis=1, names=["strategy"])

    def confusion(self, classifier: str | None = None, n_genes: int | None = None) -> pd.DataFrame:
        """One model's counts over all splits: strategy and true class by predicted class."""
        counts = {
            strategy: _model_tables.confusion_counts(splits, self.classes)
            for strategy, splits in self._scored(classifier, n_genes).items()
        }
        return pd.concat(counts, names=["strategy"])

    def misclassification(
        self, classifier: str | None = None, n_genes: int | None = None
    ) -> pd.DataFrame:
        """How often one model gets each sample wrong, by strategy; NaN where it is never tested."""
        table = self.y.to_frame()
        for strategy, splits in self._scored(classifier, n_genes).items():
            table[strategy] = _model_tables.error_rates(splits, len(table))
        return table.sort_values(self.strategies[0], ascending=False, kind="stable")

    def removal_frequency(self) -> pd.Series:
        """The share of a sample's training sets from which D removed it."""
        kept = [outcome.train for outcome in self._outcomes[self._require("D")]]
        n_kept, n_offered = (
            sum(np.bincount(rows, minlength=len(self.y)) > 0 for rows in sets)
            for sets in (kept, [train for train, _ in self.splits])
        )
        return (1 - pd.Series(n_kept, self.y.index) / n_offered).rename("removed")

    def gene_frequency(self, n_genes: int | None = None) -> pd.DataFrame:
        """The share of splits with each gene among the best `n_genes`, by strategy.

        Here and in the next two methods, `n_genes` defaults to the largest count.
        """
        return _gene_tables.frequency_table(self._frequencies(n_genes))

    def gene_overlap(self, n_genes: int | None = None) -> pd.DataFrame:
        """How each strategy's `n_genes` most often selected genes overlap with A's.

        Returns
        -------
        DataFrame
            `shared`, `only_A`, `only_other` and `jaccard`, by strategy.
        """
        self._require("A")
        return _gene_tables.overlap_table(self._frequencies(n_genes), n_genes or self.n_genes[-1])

    def rank_shifts(self, strategy: str | None = None, n_genes: int | None = None) -> pd.DataFrame:
        """The most often selected genes of A and another strategy (C, or else the last).

        Returns
        -------
        DataFrame
            By gene, largest change first: `frequency_A`, `rank_A`, `frequency_other`, `rank_other`,
            `frequency_shift` and `rank_shift`. A positive shift is a rise. Genes are ranked by
            frequency, and one that was never selected has no rank.
        """
        strategy = strategy or ("C" if "C" in self.strategies else self.strategies[-1])
        shares = self._frequencies(n_genes)
        base, other = shares[self._require("A")], shares[self._require(strategy)]
        return _gene_tables.shift_table(base, other, n_genes or self.n_genes[-1])

    def threshold_path(
        self,
        thresholds: Iterable[float] = (0.1, 0.3, 0.5, 0.7, 0.9),
        *,
        classifier: str | None = None,
        n_genes: int | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> pd.DataFrame:
        """Fit one model again on the same splits, as the probability threshold for removal moves.

        This shows how far the conclusion rests on the threshold. Choosing the best one from it
        would make that score optimistic.

        Returns
        -------
        DataFrame
            Indexed by strategy (A, and C and D if they were run) and threshold. Each measure's
            mean, `n_removed` (from the data under C, from a mean training set under D) and
            `n_failed`.
        """
        if self.detector is None:
            raise ValueError("The threshold matters only to strategies C and D; neither was run.")
        classifier, n_genes = self.reference_model(classifier, n_genes)
        nobody = np.zeros(len(self.y), dtype=bool)
        removals = {}
        for threshold in thresholds:
            check_share(threshold, "Each threshold")
            removals["A", threshold] = Removal(nobody)
            if "C" in self.strategies:
                removals["C", threshold] = Removal(self.detector.mask_at(threshold))
            if "D" in self.strategies:
                removals["D", threshold] = Removal(nobody, threshold)
        model = {classifier: self.recipe.classifiers[classifier]}
        recipe = replace(self.recipe, classifiers=model, n_genes=(n_genes,))
        n_train = np.mean([len(train) for train, _ in self.splits])

        rows = {}
        for key, runs in run_splits(
            self._data, recipe, removals, self.splits, n_jobs, verbose
        ).items():
            excluded, threshold_in_training = removals[key]
            means = pd.DataFrame(self._measure(runs, excluded)[0, 0], METRICS).mean(axis=1)
            n_failed = sum(bool(run.errors) for run in runs)
            n_lost = n_train - np.mean([len(run.train) for run in runs])
            rows[key] = {
                "n_removed": excluded.sum() if threshold_in_training is None else n_lost,
                **(means * np.nan if n_failed else means),
                "n_failed": n_failed,
            }
        table = pd.DataFrame.from_dict(rows, orient="index")
        return table.rename_axis(["strategy", "threshold"]).sort_index()

    def reference_model(
        self, classifier: str | None = None, n_genes: int | None = None
    ) -> tuple[str, int]:
        """The classifier and the gene count that these arguments, or their defaults, stand for."""
        nearest = min(self.n_genes, key=lambda count: abs(count - _DEFAULT_N_GENES))
        classifier = self.classifiers[0] if classifier is None else classifier
        n_genes = nearest if n_genes is None else n_genes
        return (
            _one_of(classifier, self.classifiers, "classifier"),
            _one_of(n_genes, self.n_genes, "n_genes"),
        )

    def __repr__(self) -> str:
        classifier, n_genes = self.reference_model()
        means = self.summary(classifier=classifier, n_genes=n_genes)["mean"].unstack("metric")
        table = means.droplevel(["classifier", "n_genes"]).dropna(how="all")[list(METRICS)]
        positive = "" if self._positive is None else f", positive class {quoted(self.pos_label)}"
        failed = f"\n{len(self.failures)} fits failed; see `failures`." * bool(len(self.failures))
        return (
            f"StrategyComparison of {len(self.y)} samples on {len(self.splits)} splits{positive}\n"
            f"Means for {classifier} with {n_genes} genes:\n{table.round(3).to_string()}{failed}"
        )

    def _measure(self, outcomes: Sequence[Outcome], excluded: np.ndarray) -> np.ndarray:
        """Classifiers × gene counts × metrics × splits."""
        tested = self._tested(outcomes, excluded)
        return np.stack([measure(*scored[1:], self._positive) for scored in tested], axis=-1)

    def _tested(self, outcomes: Sequence[Outcome], excluded: np.ndarray) -> Iterable[Scored]:
        for (_, test), outcome in zip(self.splits, outcomes, strict=True):
            kept = ~excluded[test]
            rows = test[kept]
            yield Scored(rows, self._data.labels[rows], outcome.predictions.of_samples(kept))

    def _scored(self, classifier: str | None, n_genes: int | None) -> dict[str, list[Scored]]:
        """One model's predictions in each split, by strategy."""
        classifier, n_genes = self.reference_model(classifier, n_genes)
        failed = self.failures.query("classifier == @classifier and n_genes == @n_genes")
        if len(failed):
            raise ValueError(
                f"Classifier {classifier!r} with {n_genes} genes failed in {len(failed)} fits, "
                f"first with {failed['error'].iloc[0]}"
            )
        model = self.classifiers.index(classifier), self.n_genes.index(n_genes)
        return {
            strategy: [
                scored._replace(predictions=scored.predictions.of_model(model))
                for scored in self._tested(self._outcomes[strategy], removal.excluded)
            ]
            for strategy, removal in self._removals.items()
        }

    def _rows(
        self,
        by_strategy: Mapping[str, np.ndarray],
        metric: str | None,
        classifier: str | None,
        n_genes: int | None,
        width: int | None = None,
    ) -> pd.DataFrame:
        """Arrays shaped as `_measure` gives them, as a table of the rows asked for."""
        levels = [list(by_strategy), self.classifiers, self.n_genes, METRICS]
        index = pd.MultiIndex.from_product(levels, names=[*_MODEL, "metric"])
        values = np.reshape(list(by_strategy.values()), (len(index), width or len(self.splits)))
        kept = np.ones(len(index), dtype=bool)
        for level, wanted in enumerate((classifier, n_genes, metric), start=1):
            if wanted is not None:
                _one_of(wanted, levels[level], index.names[level])
                kept &= index.get_level_values(level) == wanted
        return pd.DataFrame(values, index)[kept].sort_index()

    def _n_failed(self, index: pd.MultiIndex, *also: str) -> pd.Series:
        """In how many splits each row's model failed, under its own strategy or `also` one."""
        splits = self.failures.groupby(_MODEL)["repeat"].agg(set).to_dict()
        counts = [
            len(set().union(*(splits.get((name, *model), ()) for name in (strategy, *also))))
            for strategy, *model, _ in index
        ]
        return pd.Series(counts, index, dtype=int)

    def _frequencies(self, n_genes: int | None) -> dict[str, pd.Series]:
        if n_genes is not None and not 0 < n_genes <= self.n_genes[-1]:
            raise ValueError(f"n_genes must lie between 1 and {self.n_genes[-1]}, not {n_genes}.")
        return {
            strategy: _gene_tables.selection_frequency(outcomes, n_genes or self.n_genes[-1])
            for strategy, outcomes in self._outcomes.items()
        }

    def _require(self, strategy: str) -> str:
        if strategy not in self.strategies:
            raise ValueError(f"This needs strategy {strategy}, which was not run.")
        return strategy


def _one_of(value: Any, options: Sequence[Any], name: str) -> Any:
    if value not in options:
        raise ValueError(f"{name} must be one of {list(options)}, not {value!r}.")
    return value
