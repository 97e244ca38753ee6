"""Tables of every model's measures: by split, summed up, and against strategy A."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from .._kernels.statistics.metrics import binomial_ends
from . import _intervals
from ._repetitions import Repetitions
from ._run import Run

MODEL_KEYS = ["strategy", "classifier", "n_genes"]

# Column name to classifiers × gene counts × metrics.
_Columns = dict[str, np.ndarray]


def score_table(run: Run) -> pd.DataFrame:
    """One row for each strategy, model and split."""
    levels = [run.removals, run.recipe.classifiers, run.recipe.n_genes, range(len(run.splits))]
    index = pd.MultiIndex.from_product(list(map(list, levels)), names=[*MODEL_KEYS, "repeat"])
    values = np.array(list(run.by_split.values())).swapaxes(-1, -2)
    return pd.DataFrame(values.reshape(len(index), -1), index, run.metrics).reset_index()


def failure_table(run: Run) -> pd.DataFrame:
    """One row for each fit that failed."""
    rows = [
        (strategy, failure.classifier, failure.n_genes, repeat, failure.error)
        for strategy, outcomes in run.outcomes.items()
        for repeat, outcome in enumerate(outcomes)
        for failure in outcome.failures
    ]
    return pd.DataFrame(rows, columns=[*MODEL_KEYS, "repeat", "error"])


def summary_table(run: Run, confidence: float) -> pd.DataFrame:
    """Each measure's mean and spread."""
    parts = {}
    for strategy, values in run.estimates.items():
        trials = run.trials(strategy) if run.repetitions.spread == "binomial" else None
        statistics = describe(values, trials, run.repetitions, confidence)
        parts[strategy] = _with_counts(statistics, values, run.failed[strategy], run.repetitions)
    names = ["mean", "low", "high", "monte_carlo_se", "n_repeats", "n_failed"]
    return _table(run, parts, names)


def describe(
    values: np.ndarray, trials: np.ndarray | None, repetitions: Repetitions, confidence: float
) -> _Columns:
    """The mean and spread of estimates, or with `trials` the binomial interval of the mean."""
    mean = _intervals.mean(values)
    if trials is not None:
        low, high = binomial_ends(mean, trials, confidence)
    else:
        if repetitions.spread == "repetitions" and not repetitions.is_pooled:
            passes = [_intervals.mean(values[..., folds]) for folds in repetitions.members]
            values = np.stack(passes, axis=-1)
        low, high = _intervals.central_range(values, confidence)
    error = _intervals.standard_error(values)
    return {"mean": mean, "low": low, "high": high, "monte_carlo_se": error}


def difference_table(run: Run, overlap: float, confidence: float) -> pd.DataFrame:
    """Each other strategy minus A, with the corrected test."""
    parts = {}
    for strategy in sorted(set(run.removals) - {"A"}):
        differences = run.estimates[strategy] - run.estimates["A"]
        mean = _intervals.mean(differences)
        by_split = run.by_split[strategy] - run.by_split["A"]
        test = _intervals.corrected_test(mean, by_split, overlap, confidence)
        failed = run.failed[strategy] | run.failed["A"]
        parts[strategy] = _with_counts({"mean": mean, **test}, differences, failed, run.repetitions)
    return _table(run, parts, ["mean", "low", "high", "pvalue", "n_repeats", "n_failed"])


def gain_table(run: Run) -> pd.DataFrame:
    """The gains of B and C over A, in the parts that are due to testing and to training."""
    parts = {}
    for strategy in sorted({"B", "C"} & set(run.removals)):
        between = run.estimate(run.scored("A", run.removals[strategy].excluded))
        easier = between - run.estimates["A"]
        cleaner = run.estimates[strategy] - between
        has_failed = (run.failed[strategy] | run.failed["A"]).any(axis=-1)
        is_undefined = np.isnan(easier + cleaner) | has_failed[..., None, None]
        easier = _intervals.mean(np.where(is_undefined, np.nan, easier))
        cleaner = _intervals.mean(np.where(is_undefined, np.nan, cleaner))
        parts[strategy] = {
            "easier_test_set": easier,
            "cleaner_training_set": cleaner,
            "total": easier + cleaner,
        }
    return _table(run, parts, ["easier_test_set", "cleaner_training_set", "total"])


def _with_counts(
    statistics: _Columns, values: np.ndarray, failed: np.ndarray, repetitions: Repetitions
) -> _Columns:
    n_failed = np.broadcast_to(failed.sum(axis=-1)[..., None], values.shape[:-1])
    # The splits that a model survives are no random sample, so their mean would mislead.
    columns = {name: np.where(n_failed > 0, np.nan, part) for name, part in statistics.items()}
    n_splits = np.array([len(splits) for splits in repetitions.measured_together])
    return {**columns, "n_repeats": ~np.isnan(values) @ n_splits, "n_failed": n_failed}


def _table(run: Run, parts: Mapping[str, _Columns], names: list[str]) -> pd.DataFrame:
    levels = [list(parts), list(run.recipe.classifiers), run.recipe.n_genes, run.metrics]
    index = pd.MultiIndex.from_product(levels, names=[*MODEL_KEYS, "metric"])
    columns = {name: np.ravel([part[name] for part in parts.values()]) for name in names}
    return pd.DataFrame(columns, index)
