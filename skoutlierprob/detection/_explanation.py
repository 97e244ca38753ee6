"""The genes that set a sample apart."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from .._kernels.statistics.medians import median, median_and_scale
from .._validation import quoted


def find_sample(names: pd.Index, sample: Any) -> int:
    """The position of a sample given by name or, where names are not numbers, by position."""
    rows = np.flatnonzero(names.isin([sample]))
    if len(rows) == 1:
        return int(rows[0])
    if len(rows):
        raise ValueError(f"{len(rows)} samples are named {quoted(sample)}.")
    is_position = isinstance(sample, Integral) and 0 <= int(sample) < len(names)
    if is_position and names.inferred_type != "integer":
        return int(sample)
    raise ValueError(f"No sample is named {quoted(sample)}; the first is {quoted(names[0])}.")


def gene_deviations(
    values: np.ndarray, peers: np.ndarray, rivals: np.ndarray | None, genes: pd.Index, n_genes: int
) -> pd.DataFrame:
    """The genes in which one sample's `values` lie farthest from its peers'."""
    values = values.astype(float)
    centres, scales = median_and_scale(peers.T.astype(float, copy=False))
    # Averaging with the typical variance keeps a gene that is nearly constant from leading.
    typical = median(scales[scales > 0]) if scales.any() else 1.0
    z = (values - centres) / np.sqrt((scales**2 + typical**2) / 2)
    table = pd.DataFrame(
        {"value": values, "class_median": centres, "difference": values - centres, "z": z},
        genes.to_flat_index().rename("gene"),
    )
    strength = np.abs(z)
    if rivals is not None:
        table["conflicting_median"] = rival_centres = median(np.array(rivals.T, float, order="C"))
        # Only the part of a deviation that goes towards the other class explains a conflict.
        gaps = rival_centres - centres
        with np.errstate(divide="ignore", invalid="ignore"):
            strength *= np.nan_to_num(gaps / (values - centres)).clip(0, 1)
    return table.iloc[np.argsort(-strength, kind="stable")[:n_genes]]
