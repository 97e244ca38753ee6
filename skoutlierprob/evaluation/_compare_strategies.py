"""The function that runs the whole evaluation. What it returns is in `_result`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._containers import as_frame
from .._kernels.linalg.geometry import geometry_bytes
from .._memory import check_memory
from .._parallel import local_workers
from .._positive_class import positive_position
from .._seeding import as_seed, seed_unseeded
from .._validation import check_count, check_finite, check_mask, check_share, is_view
from ..detection import (
    BootstrapOutlierProbability,
    as_bootstrap,
    as_strategy,
    kept_rows,
    replicate_groups,
)
from ..genes import LogExpression
from . import _arguments
from ._all_splits import each_warning_once, run_splits
from ._costs import check_costs
from ._one_split import Task
from ._recipe import Data, Recipe, Removal, gappy_mask, names_out, removal_of_c
from ._repetitions import find_repetitions
from ._result import StrategyComparison
from ._run import Run
from ._split_choice import choose_splits


def compare_strategies(
    X: Any,
    y: Any,
    *,
    detector: Any = "combined",
    known_outliers: Any = None,
    preprocessor: Any = None,
    selector: Any = None,
    classifiers: Any = ("svm", "rf", "lda"),
    class_weight: Any = None,
    n_genes: int | Iterable[int] = range(10, 201, 10),
    strategies: Iterable[str] | None = None,
    decline_rate: float = 0.05,
    cv: Any = None,
    n_repeats: int | None = None,
    groups: Any = None,
    batch: Any = None,
    pos_label: Any = None,
    costs: Any = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> StrategyComparison:
    """Measure classifiers with and without outliers, on the same splits.

    ========  ==============================================  ===========================
    Strategy  Training samples                                Test samples
    ========  ==============================================  ===========================
    A         all                                             all
    B         without known outliers                          without known outliers
    C         without outliers detected in the whole data     without those outliers
    D         without outliers detected in that training set  all
    E         as D                                            those that are not declined
    ========  ==============================================  ===========================

    D against A is what removal buys on future samples. C uses the test samples' labels to leave
    hard ones out, and can look better than A when no sample is bad. It never leaves out a sample
    for looking like another class, whereas D does. E declines test samples without their labels.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_genes)
        Expression values on a log scale, or whatever `preprocessor` turns into those.
    y : array-like of shape (n_samples,)
        Two or more classes.
    detector : str, estimator or BootstrapOutlierProbability, default="combined"
        As for `OutlierRemover`.
    known_outliers : array-like of bool of shape (n_samples,), default=None
        The samples that B leaves out.
    preprocessor : transformer, default=None
        Such as `LogExpression()`. It is fitted in each training set, before D's detector.
        The samples that it finds gappy count as detected, unless they are most of their class.
    selector : estimator, default=None
        Ranks genes by its `scores_` in each training set. None is `ModeratedTSelector()`.
    classifiers : sequence of str, or dict of name to classifier, default=("svm", "rf", "lda")
        Names for `classifiers.make_preset`, or any scikit-learn classifiers.
    class_weight : "balanced" or dict of class to float, default=None
        The `class_weight` of each classifier that has none of its own. With "balanced", every
        class counts the same, however few samples it has.
    n_genes : int or iterable of int, default=range(10, 201, 10)
        How many of the best genes to use. Counts beyond the genes of `X` become all genes.
    strategies : iterable of {"A", "B", "C", "D", "E"}, default=None
        By default those of A to D that apply. C always brings A with it.
    decline_rate : float, default=0.05
        The largest share of sound test samples that E should decline.
    cv : splitter, int or iterable of splits, default=None
        None is `RepeatedHoldout()`, and a number is that many stratified folds. Both keep
        samples that look like replicates on one side. Any other splitter is used as it is, with a
        `ReplicateLeakWarning` if it parts them.
    n_repeats : int, default=None
        The number of default splits, which is otherwise 100. It cannot be given with `cv`.
    groups : array-like of shape (n_samples,), default=None
        Donors. They also go to the detector, and to searches inside the classifiers. A split with
        one donor on both sides is an error.
    batch : array-like of shape (n_samples,), default=None
        Batches, for the detector and for `StrategyComparison.leave_batches_out`.
    pos_label : label, default=None
        The positive class of two; see `StrategyScorer` for the default.
    costs : DataFrame, dict of dicts or array-like of shape (n_classes, n_classes), default=None
        What each prediction (columns) costs for each true class (rows). It adds the measure
        `cost`, and does not change the predictions.
    random_state : int, RandomState or None, default=None
        The seed of every splitter, detector and estimator that has none of its own.
    n_jobs : int, default=None
        Number of joblib workers, which take a split each. It never changes the result.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    StrategyComparison
        Every score, and the tables that are made from them.

    Examples
    --------
    >>> from skoutlierprob import compare_strategies
    >>> from skoutlierprob.datasets import make_expression_outliers
    >>> X, y, known = make_expression_outliers(random_state=0)
    >>> result = compare_strategies(
    ...     X, y, known_outliers=known, n_genes=[50], n_repeats=3, random_state=0
    ... )
    >>> result.summary("accuracy", classifier="svm").index.unique("strategy").tolist()
    ['A', 'B', 'C', 'D']
    """
    X = as_frame(X)
    data = _arguments.checked_data(X, y, groups, batch)
    positive = positive_position(data.classes, pos_label)
    cost_matrix = check_costs(costs, data.classes)
    check_share(decline_rate, "decline_rate")
    if n_repeats is not None and cv is not None:
        raise ValueError("n_repeats is the number of default splits, so it cannot go with cv.")
    known = None
    if known_outliers is not None:
        known = check_mask(known_outliers, X, "known_outliers").copy()

    seed = as_seed(random_state)
    recipe = Recipe(
        preprocessor=None if preprocessor is None else seed_unseeded(clone(preprocessor), seed),
        detector=as_bootstrap(detector, seed).set_params(n_jobs=1, verbose=False),
        selector=_arguments.ranking_selector(selector, seed),
        classifiers=_arguments.named_classifiers(classifiers, class_weight, seed),
        n_genes=_arguments.gene_counts(n_genes, data.values.shape[1]),
    )
    chosen = _arguments.chosen_strategies(strategies, known is not None, recipe.detector)
    detects = bool(set("CDE") & set(chosen))
    _check_memory(data, recipe, detects, n_jobs)
    if preprocessor is None:  # It may be there to impute, and the steps after it check again.
        check_finite(data.values, X)

    with each_warning_once():
        logs, gappy = _preprocess_cohort(data, recipe)
        replicates = replicate_groups(logs, data.donors, data.y)
        splitting = choose_splits(cv, n_repeats, X, data, replicates, seed)
        data = data._replace(groups=splitting.groups)
        found = _detect(logs, data, recipe) if detects else None
        del logs
        removals = _removals(chosen, data, known, found, gappy, decline_rate)
        tasks = [Task(train, test) for train, test in splitting.splits]
        outcomes = run_splits(data, recipe, removals, tasks, n_jobs, verbose)

    run = Run(
        data=_with_own_values(data, X, found),
        recipe=recipe,
        removals=removals,
        splits=splitting.splits,
        outcomes=outcomes,
        repetitions=find_repetitions(splitting.splits, data.labels),
        positive=positive,
        costs=cost_matrix,
        gappy=gappy,
    )
    return StrategyComparison(run, splitting.cv, found, seed)


def _check_memory(data: Data, recipe: Recipe, detects: bool, n_jobs: int | None) -> None:
    """The call holds the data and its detection, and each worker those of a training set."""
    n_samples, n_genes = data.values.shape
    kept, building = geometry_bytes(n_samples, n_genes)
    each = float(data.values.nbytes + kept)
    if recipe.preprocessor is not None:
        each += 8.0 * n_samples * n_genes
    if detects:
        strategy = as_strategy(recipe.detector.detector)
        n_resamples = check_count(recipe.detector.n_bootstrap, "n_bootstrap")
        class_sizes = np.bincount(data.labels)
        each += max(building, strategy.judging_bytes(n_resamples, 1, class_sizes, n_genes))
    check_memory(
        each * (1 + local_workers(n_jobs)),
        f"Comparing strategies on {n_samples:,} samples × {n_genes:,} genes",
        "A lower n_jobs, or fewer genes, needs less.",
    )


def _preprocess_cohort(data: Data, recipe: Recipe) -> tuple[pd.DataFrame, np.ndarray]:
    """The logs of the whole data, which no model is fitted to, and a mask of its gappy samples."""
    logs = data.values
    genes = data.gene_index
    gappy = np.zeros(len(logs), dtype=bool)
    if recipe.preprocessor is not None:
        step = clone(recipe.preprocessor)
        # Another step may write to its input.
        table = data.table(None if type(step) is LogExpression else np.arange(len(logs)))
        logs = np.asarray(step.fit_transform(table, data.y))
        genes = names_out(step, genes, logs.shape[1])
        gappy = gappy_mask(step, len(logs))
    return pd.DataFrame(logs, data.samples, genes, copy=False), gappy


def _detect(logs: pd.DataFrame, data: Data, recipe: Recipe) -> BootstrapOutlierProbability:
    """Detection in the whole data, which only C may act on."""
    found = clone(recipe.detector).set_params(copy=False)
    found.fit(logs, data.classes[data.labels], groups=data.donors, batch=data.batch)
    return found.set_params(copy=recipe.detector.copy)


def _removals(
    chosen: list[str],
    data: Data,
    known: np.ndarray | None,
    found: BootstrapOutlierProbability | None,
    gappy: np.ndarray,
    decline_rate: float,
) -> dict[str, Removal]:
    nobody = np.zeros(len(data.labels), dtype=bool)
    possible = {"A": Removal(nobody)}
    if known is not None:
        possible["B"] = Removal(known)
    if found is not None:
        possible["C"] = removal_of_c(found, found.threshold, gappy, data.labels)
        possible["D"] = Removal(nobody, found.threshold)
        possible["E"] = Removal(nobody, found.threshold, decline_rate)
    for strategy in chosen:
        kept_rows(possible[strategy].excluded, data.labels, data.classes)  # No class may vanish.
    return {strategy: possible[strategy] for strategy in chosen}


def _with_own_values(data: Data, X: Any, found: BootstrapOutlierProbability | None) -> Data:
    """Make the result safe from later changes to `X`, with one copy that the detector shares.

    This comes last, so that the copy and a training set are never in memory together.
    """
    if not is_view(data.values, X):
        return data
    values = data.values.copy("K")
    if found is not None and np.may_share_memory(found.cohort_.values, data.values):
        found.cohort_ = found.cohort_._replace(values=values)
    if found is not None and np.may_share_memory(found.cohort_.geometry.values, data.values):
        found.cohort_.geometry.values = values
    return data._replace(values=values)
