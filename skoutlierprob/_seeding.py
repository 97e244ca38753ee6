"""Handing one seed on to the estimators and splitters inside another estimator."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_random_state


def as_seed(random_state: Any) -> int:
    """An integer seed: the one given, or else one drawn from `random_state`."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(np.iinfo(np.int32).max))


def seed_unseeded(step: Any, seed: Any) -> Any:
    """Set each `random_state` of an estimator or a splitter that was left at None, in place.

    It reaches nested estimators, a search's splitter, and the candidates in its grid.
    """
    parts: Any = ()
    if isinstance(step, type | FrozenEstimator):  # A clone shares these with the user's original.
        return step
    if hasattr(step, "get_params"):
        parameters = step.get_params(deep=False)
        if parameters.get("random_state", 0) is None:
            step.set_params(random_state=seed)
        parts = parameters.values()
    elif hasattr(step, "get_n_splits"):
        # scikit-learn's k-fold splitters refuse a seed unless they shuffle.
        if getattr(step, "random_state", 0) is None and getattr(step, "shuffle", True):
            step.random_state = seed
    elif isinstance(step, Mapping):
        parts = step.values()
    elif isinstance(step, list | tuple):
        parts = step
    for part in parts:
        seed_unseeded(part, seed)
    return step
