"""The paper's whole evaluation in one call."""

import copy
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.exceptions import FitFailedWarning
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import StratifiedGroupKFold, check_cv

from .._kernels.linalg.geometry import geometry_bytes
from .._memory import check_memory
from .._parallel import local_workers
from .._seeding import as_seed, seed_unseeded
from .._validation import (
    check_count,
    check_expression,
    check_finite,
    check_mask,
    check_per_sample,
    check_unique_genes,
    encode_labels,
    quoted,
    sample_names,
)
from ..classifiers import make_preset
from ..detection import (
    BootstrapOutlierProbability,
    as_bootstrap,
    as_strategy,
    judging_bytes,
    kept_rows,
)
from ..genes import ModeratedTSelector
from ._recipe import Data, Recipe, Removal, Split, names_out, run_splits, training_fault
from ._result import StrategyComparison
from ._scorer import positive_position
from ._splitters import RepeatedHoldout


def compare_strategies(
    X: Any,
    y: Any,
    *,
    detector: Any = "bagplot",
    known_outliers: Any = None,
    preprocessor: Any = None,
    selector: Any = None,
    classifiers: Any = ("svm", "rf", "lda"),
    n_genes: int | Iterable[int] = range(10, 201, 10),
    strategies: Iterable[str] | None = None,
    cv: Any = None,
    groups: Any = None,
    pos_label: Any = None,
    random_state: Any = None,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> StrategyComparison:
    """Measure classifiers with and without outliers, on the same splits.

    ========  ==============================================  =========================
    Strategy  Training samples                                Test samples
    ========  ==============================================  =========================
    A         all                                             all
    B         without known outliers                          without known outliers
    C         without outliers detected in the whole data     without those outliers
    D         without outliers detected in that training set  all
    ========  ==============================================  =========================

    D against A is what removal buys on future samples. C uses the test samples' labels to leave
    hard ones out, and can look better than A when no sample is bad.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_genes)
        Expression values on a log scale, or whatever `preprocessor` turns into those.
    y : array-like of shape (n_samples,)
        Two or more classes.
    detector : str, estimator or BootstrapOutlierProbability, default="bagplot"
        As for `OutlierRemover`.
    known_outliers : boolean array of shape (n_samples,), default=None
        The samples that B leaves out.
    preprocessor : transformer, default=None
        Such as `Voom()`. Fitted in each training set, before D's detector.
    selector : estimator, default=None
        Ranks genes by its `scores_` in each training set. None is `ModeratedTSelector()`.
    classifiers : sequence of str, or dict of name to classifier, default=("svm", "rf", "lda")
        Names for `classifiers.make_preset`, or any scikit-learn classifiers.
    n_genes : int or iterable of int, default=range(10, 201, 10)
        How many of the best genes to use. Counts beyond the genes of `X` become all genes.
    strategies : iterable of {"A", "B", "C", "D"}, default=None
        By default all that apply. C always brings A with it.
    cv : splitter, int or iterable of splits, default=None
        None is `RepeatedHoldout()`; a number is that many stratified folds.
    groups : array-like of shape (n_samples,), default=None
        Donors. A split with one donor on both sides is an error.
    pos_label : label, default=None
        The positive class of two; by default the second in sorted order.
    random_state : int, RandomState or None, default=None
        The seed of every splitter, detector and estimator that has none of its own.
    n_jobs : int, default=None
        Number of joblib workers, which take a split each. It never changes the result.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    StrategyComparison

    Examples
    --------
    >>> from skoutlierprob import RepeatedHoldout, compare_strategies
    >>> from skoutlierprob.datasets import make_expression_outliers
    >>> X, y, known = make_expression_outliers(random_state=0)
    >>> result = compare_strategies(
    ...     X, y, known_outliers=known, n_genes=[50], cv=RepeatedHoldout(3), random_state=0
    ... )
    >>> result.summary("accuracy", classifier="svm").index.unique("strategy").tolist()
    ['A', 'B', 'C', 'D']
    """
    values = check_expression(None, X, finite=False, keep_float32=True)
    classes, labels = encode_labels(y, X)
    if len(classes) < 2:
        raise ValueError(f"y must have at least two classes, but has only {quoted(classes[0])}.")
    positive = positive_position(classes, pos_label)
    genes = X.columns if isinstance(X, pd.DataFrame) else None
    if genes is not None:
        check_unique_genes(genes)

    seed = as_seed(random_state)
    bootstrap = as_bootstrap(detector, seed).set_params(n_jobs=1, verbose=False)
    chosen = _choose_strategies(strategies, known_outliers is not None, bootstrap)
    recipe = Recipe(
        None if preprocessor is None else seed_unseeded(clone(preprocessor), seed),
        bootstrap,
        _ranking_selector(selector, seed),
        _named_classifiers(classifiers, seed),
        _gene_counts(n_genes, values.shape[1]),
    )
    detects = bool({"C", "D"} & set(chosen))
    _check_memory(values.shape, labels, bootstrap if detects else None, n_jobs)
    if preprocessor is None:  # It may be there to impute, and the steps after it check again.
        check_finite(values, X)
    data = Data(np.array(values, float, order="C"), genes, sample_names(X), labels, classes)
    splitter = _splitter(cv, groups is not None, classes[labels], seed)
    splits = _checked_splits(splitter, X, classes[labels], groups)

    nobody = np.zeros(len(labels), dtype=bool)
    removals = {"A": Removal(nobody), "D": Removal(nobody, bootstrap.threshold)}
    if known_outliers is not None:
        removals["B"] = Removal(check_mask(known_outliers, X, "known_outliers").copy())
    found = _detect(data, recipe) if detects else None
    if found is not None:
        removals["C"] = Removal(found.outlier_mask_)
    removals = {strategy: removals[strategy] for strategy in chosen}
    for removal in removals.values():
        kept_rows(removal.excluded, labels, classes)

    outcomes = run_splits(data, recipe, removals, splits, n_jobs, verbose)
    result = StrategyComparison(
        data, recipe, removals, splitter, splits, outcomes, found, positive, seed
    )
    for name, failed in result.failures.groupby("classifier", sort=False):
        warnings.warn(
            f"Classifier {name!r} failed in {len(failed)} fits, in {failed['repeat'].nunique()} of "
            f"{len(splits)} splits. Those means are NaN; see `failures`. The first error was "
            f"{failed['error'].iloc[0]}",
            FitFailedWarning,
            stacklevel=2,
        )
    return result


def _check_memory(
    shape: tuple[int, ...],
    labels: np.ndarray,
    bootstrap: BootstrapOutlierProbability | None,
    n_jobs: int | None,
) -> None:
    """The call holds the data and its detection, and each worker those of a training set."""
    n, n_genes = shape
    each = 8.0 * n * n_genes
    if bootstrap is not None:
        strategy = as_strategy(bootstrap.detector)
        each += 8.0 * n * n_genes + geometry_bytes(n, n_genes)[0]
        n_resamples = check_count(bootstrap.n_bootstrap, "n_bootstrap")
        each += judging_bytes(strategy, n_resamples, 1, np.bincount(labels), n_genes)
    check_memory(
        each * (1 + local_workers(n_jobs)),
        f"Comparing strategies on {n:,} samples × {n_genes:,} genes",
        "A lower n_jobs, or fewer genes, needs less.",
    )


def _detect(data: Data, recipe: Recipe) -> BootstrapOutlierProbability:
    """Detection in the whole data, which only C may act on."""
    values, y = data.values, data.classes[data.labels]
    genes = pd.RangeIndex(values.shape[1]) if data.genes is None else data.genes
    if recipe.preprocessor is not None:
        step = clone(recipe.preprocessor)
        values = np.asarray(step.fit_transform(data.table(np.arange(len(y))), y))
        genes = names_out(step, genes, values.shape[1])
    return clone(recipe.detector).fit(pd.DataFrame(values, data.samples, genes, copy=False), y)


def _choose_strategies(
    wanted: Iterable[str] | None, has_known: bool, bootstrap: BootstrapOutlierProbability
) -> list[str]:
    refusals = {}
    if not has_known:
        refusals["B"] = "Strategy B leaves out known outliers, so it needs known_outliers."
    if (strategy := as_strategy(bootstrap.detector)).uses_other_classes:
        refusals["C"] = (
            f"Strategy C cannot run with {type(strategy).__name__}: it flags samples that look "
            "like another class, and removing those from a test set raises accuracy by "
            "construction. Use strategy D."
        )
    chosen = set("ABCD") - set(refusals) if wanted is None else set(wanted)
    if not chosen or chosen - set("ABCD"):
        raise ValueError(f"strategies must be some of 'A', 'B', 'C' and 'D', not {wanted!r}.")
    for refused in sorted(chosen & set(refusals)):
        raise ValueError(refusals[refused])
    return sorted(chosen | {"A"} if "C" in chosen else chosen)


def _ranking_selector(selector: Any, seed: int) -> Any:
    selector = ModeratedTSelector() if selector is None else seed_unseeded(clone(selector), seed)
    return selector.set_params(k="all") if isinstance(selector, SelectKBest) else selector


def _named_classifiers(classifiers: Any, seed: int) -> dict[str, Any]:
    if isinstance(classifiers, str):
        classifiers = [classifiers]
    if isinstance(classifiers, list | tuple) and all(isinstance(c, str) for c in classifiers):
        classifiers = {name: name for name in classifiers}
    if not isinstance(classifiers, Mapping) or not classifiers:
        raise ValueError(
            "classifiers must be preset names, or a dict such as {'knn': KNeighborsClassifier()}, "
            f"not {classifiers!r}."
        )
    named = {}
    for name, model in classifiers.items():
        model = make_preset(model) if isinstance(model, str) else clone(model)
        if not is_classifier(model):
            raise ValueError(f"classifiers[{name!r}] is not a classifier: {model!r}.")
        named[name] = seed_unseeded(model, seed)
    return named


def _gene_counts(n_genes: int | Iterable[int], available: int) -> tuple[int, ...]:
    counts = list(n_genes) if isinstance(n_genes, Iterable) else [n_genes]
    if not counts:
        raise ValueError("n_genes must hold at least one count.")
    return tuple(sorted({min(check_count(count, "n_genes"), available) for count in counts}))


def _splitter(cv: Any, has_groups: bool, y: np.ndarray, seed: int) -> Any:
    if cv is None:
        cv = RepeatedHoldout()
    elif isinstance(cv, int | np.integer) and has_groups:
        cv = StratifiedGroupKFold(cv)
    splitter = copy.copy(check_cv(cv, y, classifier=True))
    if getattr(splitter, "random_state", seed) is None:
        splitter.random_state = seed
    return splitter


def _checked_splits(splitter: Any, X: Any, y: np.ndarray, groups: Any) -> list[Split]:
    donors = None if groups is None else check_per_sample(groups, X, "groups")
    rows = np.arange(len(y))
    splits = [(rows[train], rows[test]) for train, test in splitter.split(X, y, donors)]
    if not splits:
        raise ValueError("cv gave no splits.")
    if all(fault := training_fault(y[train]) for train, _ in splits):
        raise ValueError(f"No split can be learned from. {fault}")
    for train, test in splits:
        if donors is not None and (shared := set(donors[train]) & set(donors[test])):
            raise ValueError(
                f"cv puts samples of group {quoted(min(shared))} in both the training and the "
                "test set. Use a splitter that keeps groups whole, such as RepeatedHoldout."
            )
    return splits
