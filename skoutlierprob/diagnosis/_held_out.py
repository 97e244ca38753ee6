"""Cross-validation of a whole diagnostic model: strategy E, for the model that is handed on."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.utils import check_random_state

from .._containers import as_frame
from .._parallel import run_tasks
from .._seeding import as_seed, seed_unseeded
from .._validation import (
    check_count,
    check_expression,
    check_per_sample,
    encode_labels,
    gene_names,
    quoted,
    sample_names,
)
from ..detection import replicate_groups
from ..genes import LogExpression
from ._model import DiagnosticModel
from ._performance import Validation


def validate_by_folds(
    model: DiagnosticModel,
    X: Any,
    y: Any,
    groups: Any = None,
    batch: Any = None,
    *,
    n_folds: int = 10,
    n_repeats: int = 1,
    pos_label: Any = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> Validation:
    """Assess each sample by a copy of the model that was trained without it.

    Every step is fitted anew in each fold. The samples of a donor, and replicates that are found,
    stay in one fold. In the result, "all" samples is strategy D, and "accepted" is strategy E.

    Parameters
    ----------
    model : DiagnosticModel
        The recipe. It need not be fitted, and is not changed.
    X : array-like of shape (n_samples, n_genes)
        Values as they were read.
    y : array-like of shape (n_samples,)
        Classes.
    groups : array-like of shape (n_samples,), default=None
        Donors.
    batch : array-like of shape (n_samples,), default=None
        Batches, as for `DiagnosticModel.fit`.
    n_folds : int, default=10
        The number of folds, or as many as the cohort allows.
    n_repeats : int, default=1
        How often the cohort is divided anew.
    pos_label : label, default=None
        The positive class of two. By default, the one that is not named like a control.
    random_state : int, RandomState or None, default=None
        Seeds the folds, and a model that has no seed of its own.
    n_jobs : int, default=None
        Number of joblib workers.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    Validation
        Its `assessment` lists each sample once for each repeat, with the number of its `fold`.

    Examples
    --------
    >>> from skoutlierprob import DiagnosticModel, datasets, diagnosis
    >>> X, y, _ = datasets.make_expression_outliers(random_state=0)
    >>> result = diagnosis.validate_by_folds(DiagnosticModel(), X, y, n_folds=2, random_state=0)
    >>> len(result.assessment)
    110
    """
    check_count(n_folds, "n_folds", minimum=2)
    check_count(n_repeats, "n_repeats")
    X = as_frame(X)
    values = check_expression(None, X, finite=False, keep_float32=True)
    classes, labels = encode_labels(y, X)
    batches = None if batch is None else check_per_sample(batch, X, "batch")
    # What the values are is a fact about the file, and must not change from fold to fold.
    preparation = LogExpression(model.values).set_output(transform="pandas")
    donors = replicate_groups(preparation.fit_transform(X), groups, y)
    seed = as_seed(random_state)
    recipe = seed_unseeded(clone(model), seed).set_params(values=preparation.values_)

    splits = _splits(classes, labels, np.asarray(donors), n_folds, n_repeats, seed)
    names = (sample_names(X), gene_names(X))
    shared = (recipe, values, names, classes[labels], np.asarray(donors), batches)
    tables = run_tasks(_assess_fold, shared, splits, n_jobs=n_jobs, verbose=verbose, unit="fold")
    assessment = pd.concat(table.assign(fold=fold) for fold, table in enumerate(tables))
    tested = np.concatenate([test for _, test in splits])
    in_order = np.argsort(tested, kind="stable")
    return Validation(
        assessment.iloc[in_order],
        classes[labels[tested[in_order]]],
        classes,
        pos_label=pos_label,
        n_repeats=n_repeats,
    )


def _splits(
    classes: np.ndarray,
    labels: np.ndarray,
    donors: np.ndarray,
    n_folds: int,
    n_repeats: int,
    seed: int,
) -> list[tuple[np.ndarray, np.ndarray]]:
    n_folds = min(n_folds, len(np.unique(donors)), np.bincount(labels).max())
    generator = check_random_state(seed)
    splitter = StratifiedGroupKFold(max(n_folds, 2), shuffle=True, random_state=generator)
    splits = []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")  # Some folds then lack it.
        for _ in range(n_repeats):
            splits += [split for split in splitter.split(labels, labels, donors) if len(split[1])]
    for train, _ in splits:
        is_lost = np.bincount(labels[train], minlength=len(classes)) == 0
        if is_lost.any():
            raise ValueError(
                f"The class {quoted(classes[is_lost][0])} comes from too few donors to be both "
                "learned and tested."
            )
    return splits


def _assess_fold(
    recipe: DiagnosticModel,
    values: np.ndarray,
    names: tuple[pd.Index, pd.Index],
    y: np.ndarray,
    donors: np.ndarray,
    batches: np.ndarray | None,
    split: tuple[np.ndarray, np.ndarray],
) -> pd.DataFrame:
    train, test = split
    X = pd.DataFrame(values, *names, copy=False)
    batch = None if batches is None else batches[train]
    with warnings.catch_warnings():
        # Cautions about a part of the cohort would only repeat or contradict those about the whole.
        warnings.simplefilter("ignore", UserWarning)
        model = clone(recipe).fit(X.iloc[train], y[train], donors[train], batch)
        return model.assess(X.iloc[test])
