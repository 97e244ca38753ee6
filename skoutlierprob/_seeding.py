"""Handing one seed on to the estimators inside another."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state


def as_seed(random_state: Any) -> int:
    """An integer seed: the one given, or else one drawn from `random_state`."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(np.iinfo(np.int32).max))


def seed_unseeded(estimator: Any, seed: Any) -> Any:
    """Set each `random_state` of `estimator`, nested ones too, that was left at None."""
    unseeded = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unseeded, seed))
