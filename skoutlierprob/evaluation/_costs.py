"""A user's cost matrix, checked and put in the order of the classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .._validation import quoted


def check_costs(costs: Any, classes: np.ndarray) -> np.ndarray | None:
    """True classes × predicted classes, from a DataFrame, a dict of dicts or an array."""
    if costs is None:
        return None
    if isinstance(costs, Mapping):
        costs = _from_dicts(costs)
    if isinstance(costs, pd.DataFrame):
        costs = _in_class_order(costs, classes)
    try:
        matrix = np.array(costs, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"costs must be a table of numbers: {error}") from error
    if matrix.shape != (len(classes), len(classes)):
        raise ValueError(
            f"costs must have a row for each true class and a column for each predicted class, "
            f"in the order {classes.tolist()}, but has shape {matrix.shape}."
        )
    gaps = np.argwhere(~np.isfinite(matrix))
    if len(gaps):
        true, predicted = classes[gaps[0]]
        raise ValueError(
            f"costs has no finite cost for predicting {quoted(predicted)} when the class is "
            f"{quoted(true)}."
        )
    return matrix


def _from_dicts(costs: Mapping[Any, Any]) -> pd.DataFrame:
    """A right prediction costs nothing, unless it is listed."""
    if not all(isinstance(row, Mapping) for row in costs.values()):
        raise ValueError(
            "costs as a dict must give each true class the costs of its predictions, such as "
            "{'tumour': {'normal': 5}, 'normal': {'tumour': 1}}."
        )
    rows = {true: {true: 0, **row} for true, row in costs.items()}
    return pd.DataFrame.from_dict(rows, orient="index")


def _in_class_order(costs: pd.DataFrame, classes: np.ndarray) -> pd.DataFrame:
    # A table that was read from a file has text for its column names, even if classes are numbers.
    names = [str(name) for name in classes.tolist()]
    table = costs.rename(index=str, columns=str)
    for side, listed in (("row", table.index), ("column", table.columns)):
        misfits = [name for name in names if list(listed).count(name) != 1]
        if misfits:
            raise ValueError(
                f"costs needs one {side} for class {quoted(misfits[0])}, but its {side}s are "
                f"{listed.tolist()}."
            )
    return table.loc[names, names]
