"""The fitted state of LogExpression, as a model file holds it."""

from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from .._kernels.statistics.value_scale import ValueScale

# What transform needs with each one's type and number of dimensions.
STATE = {
    "normalization": ("U", 0),
    "values_": ("U", 0),
    "support_": ("b", 1),
    "anchor_genes_": ("i", 1),
    "anchor_logs_": ("f", 1),
    "mean_total_": ("f", 0),
    "pseudo_count_": ("f", 0),
    "gene_means_": ("f", 1),
    "undetected_level_": ("f", 0),
    "gap_limit_": ("f", 0),
    "has_large_values_": ("b", 0),
}


def checked_state(arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """The attributes that the arrays stand for, or an error if they are damaged."""
    state: dict[str, Any] = {}
    for name, form in STATE.items():
        array = np.asarray(arrays.get(name))
        has_form = (array.dtype.kind, array.ndim) == form
        if not has_form or (array.dtype.kind == "f" and not np.isfinite(array).all()):
            raise ValueError(f"The array {name!r} of LogExpression is missing or damaged.")
        state[name] = array if array.ndim else array.item()
    if not (
        state["values_"] in get_args(ValueScale)
        and len(state["gene_means_"]) == state["support_"].sum()
        and len(state["anchor_genes_"]) == len(state["anchor_logs_"])
        and np.isin(state["anchor_genes_"], np.arange(len(state["support_"]))).all()
    ):
        raise ValueError("The arrays of LogExpression do not fit each other.")
    return state
