"""Splits that leave whole batches out, and why a design may allow none."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from .._phrases import listing
from ._all_splits import run_splits
from ._one_split import Task
from ._recipe import Data, Split
from ._repetitions import Repetitions
from ._run import Run

# More batches than this, such as scan dates, are left out several at a time. Each training set
# then still has about 95% of the samples, and the work stays below a fifth of the default splits.
_MOST_FOLDS = 20
# A class needs this many training samples for its spread to be known.
_FEWEST_IN_TRAINING = 2


def batch_splits(data: Data) -> list[Split]:
    """Each batch as a test set, as far as the other batches can teach its classes."""
    if data.batch is None:
        return []
    batches = pd.factorize(data.batch)[0]
    if batches.max() == 0:
        return []
    groups = np.arange(len(batches)) if data.groups is None else pd.factorize(data.groups)[0]
    folds = GroupKFold(min(batches.max() + 1, _MOST_FOLDS))
    splits = []
    for others, left_out in folds.split(batches, groups=batches):
        train = others[~np.isin(groups[others], groups[left_out])]  # No donor is on both sides.
        class_sizes = np.bincount(data.labels[train], minlength=len(data.classes))
        is_learned = class_sizes >= _FEWEST_IN_TRAINING
        test = left_out[is_learned[data.labels[left_out]]]
        if is_learned.sum() >= 2 and len(test):
            splits.append((train, test))
    return splits


def batch_obstacle(data: Data) -> str | None:
    """Why performance on unseen batches cannot be measured, if that is so."""
    if data.batch is None:
        return "No batches were given."
    batches = pd.Series(data.batch)
    if batches.nunique() == 1:
        return "All samples are in one batch."
    if _tests_two_classes(data):
        return None

    is_confined = batches.groupby(data.labels).nunique().to_numpy() == 1
    if is_confined.any():
        return (
            f"All samples of class {listing(data.classes[is_confined][:1])} are in one batch, so "
            "a model that is trained without that batch never sees the class."
        )
    if not _tests_two_classes(data._replace(groups=None)):
        return "Without any one batch, too few samples of a class are left to train on."
    return (
        "The batches share their donors or replicates, so too few independent samples are left "
        "to train on when a batch is left out."
    )


def _tests_two_classes(data: Data) -> bool:
    tested = {label for _, test in batch_splits(data) for label in data.labels[test]}
    return len(tested) >= 2


def run_by_batch(run: Run, n_jobs: int | None, verbose: bool) -> Run:
    """Fit a run's models again, under A and D, with each batch left out in turn."""
    obstacle = batch_obstacle(run.data)
    if obstacle:
        raise ValueError(f"Whole batches cannot be left out. {obstacle}")
    removals = {key: removal for key, removal in run.removals.items() if key in ("A", "D")}
    if not removals:
        raise ValueError("This needs strategy A or D, which are tested on all samples.")
    splits = batch_splits(run.data)
    tasks = [Task(train, test) for train, test in splits]
    return replace(
        run,
        removals=removals,
        splits=splits,
        outcomes=run_splits(run.data, run.recipe, removals, tasks, n_jobs, verbose),
        # Batches differ in size and may hold one class each, so their predictions are pooled.
        repetitions=Repetitions([list(range(len(splits)))], is_pooled=True),
    )
