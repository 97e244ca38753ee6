"""What detection removed and the guard declined, and how performance moves with their settings."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._validation import check_share
from ..detection import BootstrapOutlierProbability
from . import _intervals
from ._all_splits import run_splits
from ._one_split import Outcome, Task
from ._recipe import Removal, removal_of_c
from ._run import Run


def removal_shares(run: Run, strategy: str) -> np.ndarray:
    """The share of each sample's training sets that it was removed from."""
    n_offered = np.zeros(len(run.data.labels))
    n_kept = np.zeros(len(run.data.labels))
    for outcome in run.outcomes[strategy]:
        n_offered[outcome.offered] += 1  # A sample that was drawn twice counts once.
        n_kept[outcome.train] += 1
    with np.errstate(invalid="ignore"):
        return 1 - n_kept / n_offered


def training_table(run: Run, key: Any) -> pd.DataFrame:
    """How many samples each training set had, and how many of them were judged and removed."""
    rows = [
        {
            "n_samples": len(outcome.offered),
            "n_judged": 0 if outcome.judgement is None else outcome.judgement.n_judged,
            "n_removed": len(outcome.offered) - len(outcome.train),
        }
        for outcome in run.outcomes[key]
    ]
    return pd.DataFrame(rows).rename_axis("repeat")


def threshold_table(
    run: Run,
    detector: BootstrapOutlierProbability,
    thresholds: Iterable[float],
    n_jobs: int | None,
    verbose: bool,
) -> pd.DataFrame:
    """The mean measures of a run of one model, at each threshold."""
    nobody = np.zeros(len(run.data.labels), dtype=bool)
    removals = {}
    for threshold in thresholds:
        check_share(threshold, "Each threshold")
        removals["A", threshold] = Removal(nobody)
        if "C" in run.removals:
            removals["C", threshold] = removal_of_c(detector, threshold, run.gappy, run.data.labels)
        if {"D", "E"} & set(run.removals):
            removals["D", threshold] = Removal(nobody, threshold)
    if not removals:
        raise ValueError("thresholds must hold at least one threshold.")

    tasks = []
    for repeat, (train, test) in enumerate(run.splits):
        earlier = [outcomes[repeat]._replace(screening=None) for outcomes in run.outcomes.values()]
        tasks.append(Task(train, test, earlier))
    outcomes = run_splits(run.data, run.recipe, removals, tasks, n_jobs, verbose)
    path = replace(run, removals=removals, outcomes=outcomes)

    rows = {}
    for key, removal in removals.items():
        n_removed = removal.excluded.sum() + training_table(path, key)["n_removed"].mean()
        rows[key] = {
            "n_removed": n_removed,
            **_means(path, key),
            "n_failed": path.failed[key].sum(),
        }
    table = pd.DataFrame.from_dict(rows, orient="index")
    return table.rename_axis(["strategy", "threshold"]).sort_index()


def decline_table(run: Run, rates: Iterable[float]) -> pd.DataFrame:
    """The mean measures of a run of one model under E, at each decline rate."""
    rows = {}
    for rate in sorted(set(rates)):
        if rate != 0:
            check_share(rate, "Each rate but 0")
        outcomes = run.outcomes["E"]
        if rate != run.removals["E"].decline_rate:
            outcomes = [_declining_at(outcome, rate) for outcome in outcomes]
        at_rate = replace(run.of_keys(["E"]), outcomes={"E": outcomes})
        means = _means(at_rate, "E")
        rows[rate] = {"declined": means.pop("declined"), **means}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("decline_rate")


def _declining_at(outcome: Outcome, rate: float) -> Outcome:
    if outcome.screening is None:
        return outcome
    declined = (outcome.screening.pvalues <= rate) & (rate > 0)
    return outcome._replace(screening=outcome.screening._replace(declined=declined))


def _means(run: Run, key: Any) -> dict[str, float]:
    means = _intervals.mean(run.estimates[key][0, 0])
    if run.failed[key].any():
        means[:] = np.nan
    return dict(zip(run.metrics, means.tolist(), strict=True))
