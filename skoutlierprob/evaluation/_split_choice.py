"""The splits of a comparison, with donors and replicates kept on one side."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv

from .._phrases import counted, listing
from .._seeding import seed_unseeded
from .._validation import quoted
from .._warnings import warn_user
from ._recipe import Data, Split, training_fault
from ._splitters import RepeatedHoldout


class ReplicateLeakWarning(UserWarning):
    """Samples that look like replicates are on both sides of a split, which flatters a model."""


class Splitting(NamedTuple):
    """A seeded splitter, the groups that it was given, and its splits."""

    cv: Any
    groups: np.ndarray | None
    splits: list[Split]


def choose_splits(
    cv: Any, n_repeats: int | None, X: Any, data: Data, replicates: np.ndarray, seed: int
) -> Splitting:
    """Split the samples. `replicates` numbers the groups of donors and found replicates."""
    is_default = cv is None or isinstance(cv, Integral)
    if cv is None:
        cv = RepeatedHoldout() if n_repeats is None else RepeatedHoldout(n_repeats)
    splitting = None
    if is_default:
        joined = _separable_groups(replicates, data)
        if len(np.unique(joined)) < len(np.unique(_donor_numbers(data))):
            with suppress(ValueError):  # Too few groups are left; the warning below says so.
                splitting = _split(cv, X, data, joined, seed)
    if splitting is None:
        splitting = _split(cv, X, data, data.donors, seed)
    _warn_of_leaks(splitting.splits, replicates, data.samples, is_default)
    return splitting


def _donor_numbers(data: Data) -> np.ndarray:
    return np.arange(len(data.labels)) if data.donors is None else pd.factorize(data.donors)[0]


def _separable_groups(replicates: np.ndarray, data: Data) -> np.ndarray:
    """The replicates' groups, but for one that holds a whole class, which could not be tested."""
    groups = replicates.copy()
    donors = _donor_numbers(data)
    for label in range(len(data.classes)):
        own = np.unique(replicates[data.labels == label])
        if len(own) == 1:
            members = replicates == own[0]
            groups[members] = replicates.max() + 1 + donors[members]
    return pd.factorize(groups)[0]


def _split(cv: Any, X: Any, data: Data, groups: np.ndarray | None, seed: int) -> Splitting:
    if isinstance(cv, Integral):
        if groups is not None and int(cv) > len(set(groups)):
            raise ValueError(
                f"cv asks for {cv} folds, but there are only {len(set(groups))} groups."
            )
        cv = StratifiedKFold(cv) if groups is None else StratifiedGroupKFold(cv)
    y = data.y
    splitter = seed_unseeded(copy.copy(check_cv(cv, y, classifier=True)), seed)
    rows = np.arange(len(y))
    splits = [(rows[train], rows[test]) for train, test in splitter.split(X, y, groups)]
    if not splits:
        raise ValueError("cv gave no splits.")
    if all(training_fault(data.labels[train]) for train, _ in splits):
        first_train, _ = splits[0]
        raise ValueError(f"No split can be learned from. {training_fault(y[first_train])}")
    if data.donors is not None:
        straddling = _straddling(splits, _donor_numbers(data))
        if straddling.any():
            raise ValueError(
                f"cv puts samples of group {quoted(data.donors[straddling][0])} in both the "
                "training and the test set. Use a splitter that keeps groups whole, such as "
                "RepeatedHoldout."
            )
    return Splitting(splitter, groups, splits)


def _straddling(splits: Sequence[Split], groups: np.ndarray) -> np.ndarray:
    """A mask of the samples whose numbered group is on both sides of some split."""
    n_groups = groups.max() + 1
    is_divided = np.zeros(n_groups, dtype=bool)
    for train, test in splits:
        in_training = np.bincount(groups[train], minlength=n_groups) > 0
        in_testing = np.bincount(groups[test], minlength=n_groups) > 0
        is_divided |= in_training & in_testing
    return is_divided[groups]


def _warn_of_leaks(
    splits: Sequence[Split], replicates: np.ndarray, samples: pd.Index, is_default: bool
) -> None:
    has_replicate = np.bincount(replicates)[replicates] > 1
    leaking = _straddling(splits, replicates) & has_replicate
    if not leaking.any():
        return
    example = samples[replicates == replicates[leaking][0]]
    if is_default:
        remedy = "Keeping them together would leave too few independent samples to test on."
    else:
        remedy = (
            "Leave cv at None or give a number of folds, which keep them together, or pass "
            "groups=replicate_groups(X) with a splitter that keeps groups whole."
        )
    warn_user(
        f"{counted(int(leaking.sum()), 'sample')} look like replicates (such as "
        f"{listing(example, 3)}) and are on both sides of a split, so the scores are too high. "
        f"{remedy}",
        ReplicateLeakWarning,
    )
