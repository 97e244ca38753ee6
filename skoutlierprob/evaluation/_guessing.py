"""Whether a model can be told from guessing.

A guess that ignores the sample has an expected balanced accuracy of 1/k for k classes, whatever
the class sizes. Repeated splits test the same samples again, so neither their number nor their
summed counts say how sure an estimate is. The test therefore counts samples:

1. Each sample has a rate r of right predictions, and the balanced accuracy b is the mean over
   classes of their mean r. A donor's part in b's error is the sum, over the donor's samples, of
   (r - class mean) / (k × class size). The squares of these parts add up to a variance V.
2. With more than one split, each sample also trains the models that are tested on the others. Two
   samples that happen to share a label and a pattern then help each other, and V counts that pair
   as two independent events. It is one, so the variance is 2V. That factor is exact for a rule
   that is linear in meaningless labels, and the tests check the level on the presets.
3. b is taken as a binomial share of n = b (1 - b) / 2V trials, but never of more than there are
   independent samples. The p-value and the Clopper-Pearson interval follow.
"""

import numpy as np
import pandas as pd
from scipy.special import betainc

from .._kernels.statistics.metrics import binomial_ends, effective_trials
from . import _intervals
from ._model_tables import error_rates
from ._run import Run


def guessing_table(run: Run, confidence: float) -> pd.DataFrame:
    """One row for each strategy that is tested on all samples."""
    strategies = [strategy for strategy in "AD" if strategy in run.removals]
    if not strategies:
        raise ValueError("This needs strategy A or D, which are tested on all samples.")
    rows = [_against_guessing(run, strategy, confidence) for strategy in strategies]
    return pd.DataFrame(rows, pd.Index(strategies, name="strategy"))


@np.errstate(divide="ignore", invalid="ignore")
def _against_guessing(run: Run, strategy: str, confidence: float) -> dict[str, float | bool]:
    means = dict(zip(run.metrics, _intervals.mean(run.estimates[strategy][0, 0]), strict=True))
    if run.failed[strategy].any():
        means = dict.fromkeys(means, np.nan)
    n_classes = len(run.data.classes)
    splits = run.pooled(run.scored(strategy))
    sizes = np.array([np.bincount(split.truth, minlength=n_classes) for split in splits])
    largest_class = np.bincount(run.data.labels).argmax()
    n_tested_classes = np.count_nonzero(sizes, axis=1)
    chance = _intervals.mean(np.where(n_tested_classes > 1, 1 / n_tested_classes, np.nan))

    balanced = means["balanced_accuracy"]
    trials = _independent_trials(run, strategy, balanced)
    low, high = binomial_ends(np.asarray(balanced), np.asarray(trials), confidence)
    hits = balanced * trials
    pvalue = 1.0 if hits == 0 else betainc(hits, trials - hits + 1, chance)
    return {
        "accuracy": means["accuracy"],
        "guessing_accuracy": float(_intervals.mean(sizes[:, largest_class] / sizes.sum(axis=1))),
        "balanced_accuracy": balanced,
        "guessing_balanced_accuracy": float(chance),
        "low": float(low),
        "high": float(high),
        "pvalue": float(pvalue),
        "beats_guessing": bool(low > chance),
    }


def _independent_trials(run: Run, strategy: str, balanced: float) -> float:
    """The number of independent predictions that would make the estimate as sure as it is."""
    data = run.data
    samples = pd.DataFrame(
        {
            "right": 1 - error_rates(run, strategy),
            "label": data.labels,
            "donor": np.arange(len(data.labels)) if data.groups is None else data.groups,
        }
    ).dropna()
    by_class = samples.groupby("label")
    n_samples = float(effective_trials(by_class["donor"].nunique().to_numpy()))

    deviations = samples["right"] - by_class["right"].transform("mean")
    parts = deviations / (by_class.ngroups * by_class["right"].transform("size"))
    variance = (parts.groupby(samples["donor"], sort=False).sum() ** 2).sum()
    if len(run.splits) > 1:
        variance *= 2
    return min(n_samples, balanced * (1 - balanced) / variance) if variance > 0 else n_samples
